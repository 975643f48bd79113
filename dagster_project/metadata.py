"""What the UI shows of a table: its rows, its columns and a preview."""

from typing import Any

import dagster as dg
import pyarrow as pa

from warehouse.build.catalog import Column

PREVIEW_ROWS = 5
_LONGEST_CELL = 60


def described(
    rows: int, head: pa.Table, columns: list[Column] | None = None, **more: str
) -> dg.MaterializeResult[None]:
    columns = columns or [Column(field.name, str(field.type), "") for field in head.schema]
    schema = dg.TableSchema([dg.TableColumn(*column) for column in columns])
    # Records, not Markdown, so that a shop's name stays text.
    records = [
        dg.TableRecord({name: _cell(value) for name, value in row.items()})
        for row in head.slice(0, PREVIEW_ROWS).to_pylist()
    ]
    metadata: dict[str, Any] = {
        **more,
        "dagster/row_count": rows,
        "dagster/partition_row_count": rows,
        "dagster/column_schema": schema,
    }
    if records:
        metadata["preview"] = dg.MetadataValue.table(records, schema)
    return dg.MaterializeResult(metadata=metadata)


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"
