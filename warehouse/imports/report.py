"""What an import read, for people and for programs."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.imports.batch import ImportBatch
from warehouse.readers.input_table import BadRow, counted, short_list
from warehouse.readers.market_csv import unused

_ONE_BY_ONE = 20
_MOST_CAUSES = 50
_MOST_LINES = 200


@dataclass(frozen=True)
class Report:
    kind: str
    file: str
    format: str
    unit: str
    """What `line` counts in this file: line, row or feature."""
    rows: int
    good_rows: int
    headers: list[str]
    columns: dict[str, str]
    """The header that gave each column."""
    examples: dict[str, str]
    """Each column's first value, as it was understood."""
    unused_columns: list[str]
    bad_rows: list[dict[str, Any]]
    geocoded: list[dict[str, Any]]
    notes: list[dict[str, str]]
    warnings: list[dict[str, str]]

    @classmethod
    def of(cls, batch: ImportBatch) -> "Report":
        table, good, (rows, good_rows) = batch.table, batch.good, batch.counts
        columns = {name: batch.header(name) for name in batch.mapping}
        if table.shapes is not None and "lon" in good.columns:
            columns = dict.fromkeys(("lon", "lat"), "(the shapes)") | columns
        firsts = {name: good[name].drop_nulls().first() for name in columns if name in good.columns}
        remarks = [({"code": code, "message": text}, warns) for code, text, warns in table.remarks]
        return cls(
            kind=batch.kind,
            file=batch.file,
            format=table.form,
            unit=table.unit,
            rows=rows,
            good_rows=good_rows,
            headers=[header for header in table.headers if header],
            columns=columns,
            examples={name: _shown(value) for name, value in firsts.items() if value is not None},
            unused_columns=unused(table, batch.mapping),
            bad_rows=[problem._asdict() for problem in sorted(table.problems)],
            geocoded=list(batch.geocoded),
            notes=[remark for remark, warns in remarks if not warns],
            warnings=[remark for remark, warns in remarks if warns],
        )

    def bad_lines(self) -> list[str]:
        """The bad rows by line; or by cause, where they are many."""
        if len(self.bad_rows) <= _ONE_BY_ONE:
            return [BadRow(**row).worded(self.unit) for row in self.bad_rows]
        causes = defaultdict(list)
        for row in self.bad_rows:
            causes[row["cause"]].append(str(row["line"]))
        listed = [
            f"{self.unit}{'s' * (len(lines) > 1)} {short_list(lines, _MOST_LINES)}: {cause}"
            for cause, lines in causes.items()
        ]
        if (more := len(listed) - _MOST_CAUSES) > 0:
            listed[_MOST_CAUSES:] = [
                f"... and {more:,} more." + by_reader(" --json lists them all.")
            ]
        return listed

    def check(self, *, skip_bad: bool, advice: str = "") -> None:
        """Refuse a file with bad rows, unless they may be skipped and some are good."""
        if not self.bad_rows or (skip_bad and self.good_rows):
            return
        bad = self.rows - self.good_rows
        head = f"{self.file}: {bad:,} of {counted(self.rows, 'row')} cannot be used."
        lines = [head, *(f"  {line}" for line in self.bad_lines()), advice]
        raise InputError("\n".join(filter(None, lines)))


def _shown(value: object) -> str:
    text = f"{value:,.10g}" if isinstance(value, float) else str(value)
    return text if len(text) <= 40 else text[:37] + "..."
