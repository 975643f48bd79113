"""A history being imported. Its rows are too many for `rows`, which holds only an example."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields

import numpy as np
import polars as pl

from warehouse.imports.batch import ImportBatch
from warehouse.readers.input_table import BadRow
from warehouse.tables.history.rows import Array

MOST_LISTED = 1000
"""Bad rows, for each kind of fault. The rest are only counted."""


@dataclass
class FileRows:
    """Every row with a figure of sales. `who`, `when` and `what` index its labels."""

    line: Array
    who: Array
    when: Array
    what: Array
    sales: Array
    units: Array
    """Empty if the file has none."""
    digest: Array
    """Of all of a row's cells, also those that are not used."""

    def keep(self, rows: Array) -> None:
        if not rows.all():
            for name in (one.name for one in fields(self) if len(getattr(self, one.name))):
                setattr(self, name, getattr(self, name)[rows])


@dataclass
class HistoryBatch(ImportBatch):
    labels: dict[str, pl.DataFrame] = field(default_factory=dict)
    """For `who`, `when` and `what`, the distinct cells of the columns that give it."""
    shown_headers: dict[str, str] = field(default_factory=dict)
    taken: int = 0
    refused: int = 0
    content: bytes = b""
    """The market's new history.parquet."""

    @property
    def counts(self) -> tuple[int, int]:
        return self.taken + self.refused, self.taken

    @property
    def good(self) -> pl.DataFrame:
        return self.rows.head(self.taken)

    def header(self, name: str) -> str:
        return self.shown_headers.get(name) or super().header(name)

    def refuse(self, rows: FileRows, bad: Array, cause: Callable[[int], str]) -> None:
        """Drop these rows as bad. `cause` is given a row's place."""
        places = np.flatnonzero(bad)
        self.refused += len(places)
        found = (BadRow(int(rows.line[at]), cause(int(at))) for at in places[:MOST_LISTED])
        self.table.problems += dict.fromkeys(found)
        rows.keep(~bad)

    def skip(self, rows: FileRows, skipped: Array, what: str) -> None:
        if skipped.any():
            self.remark("not_data", f"Skipped as {what}: {self.lines_of(rows.line[skipped])}.")
            rows.keep(~skipped)

    def lines_of(self, lines: Array) -> str:
        """Such as "lines 4, 9 and 2 more"."""
        lines = np.unique(lines)
        more = f" and {len(lines) - 5:,} more" * (len(lines) > 5)
        return self.table.name_lines(lines[:5]) + more
