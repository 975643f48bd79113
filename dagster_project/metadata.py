"""What the UI shows of a step: its table's number of rows, its columns and a preview."""

from typing import Any

import dagster as dg

from warehouse.build.catalog import Column
from warehouse.build.run import BuildRun
from warehouse.build.steps import Output, Step

_PREVIEW_ROWS = 5
_LONGEST_CELL = 60


def metadata_of(run: BuildRun, step: Step, output: Output | None) -> dict[str, Any]:
    if isinstance(output, str):
        return {"note": output}
    if output is None:
        rows, head, columns = run.staging.preview(step.table or step.name, _PREVIEW_ROWS)
    else:
        rows, head = output.num_rows, output.slice(0, _PREVIEW_ROWS)
        columns = [Column(field.name, str(field.type), "") for field in output.schema]
    schema = dg.TableSchema([dg.TableColumn(*column) for column in columns])
    # Records, not Markdown, so that a shop's name stays text.
    records = [
        dg.TableRecord({name: _cell(value) for name, value in row.items()})
        for row in head.to_pylist()
    ]
    metadata = {
        "dagster/row_count": rows,
        "dagster/partition_row_count": rows,
        "dagster/column_schema": schema,
    }
    return metadata | ({"preview": dg.MetadataValue.table(records, schema)} if records else {})


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"
