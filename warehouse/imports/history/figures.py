"""Reading columns of figures quickly. Only the unusual cells go to the careful parser."""

import math
import re
from dataclasses import replace

import polars as pl

from warehouse.imports.batch import ImportBatch
from warehouse.imports.history.columns import FIGURES
from warehouse.imports.table_checks import check_stated_units
from warehouse.readers.column_parser import ColumnParser
from warehouse.readers.input_table import BadRow, InputTable
from warehouse.readers.numbers import finite

_SAMPLE = 2000


class FigureReader:
    """Keeps what the first parts of a file showed of its units and its decimal mark."""

    def __init__(self, batch: ImportBatch) -> None:
        self._batch, self._choices = batch, batch.choices
        self._mapping = {name: at for name, at in batch.mapping.items() if name in FIGURES}
        self._factors: dict[str, float] = {}
        self._units_by_row = False

    def read(self, part: InputTable) -> tuple[dict[str, pl.Series], pl.Series, list[BadRow]]:
        """The figures by name, which rows have one that cannot be read, and why."""
        if not self._factors or part.notes or self._choices.decimal_comma is None:
            self._learn(part)
        values, unusual = {}, pl.repeat(self._units_by_row, len(part.lines), eager=True)
        for name, at in self._mapping.items():
            plain, rest = self._plain(part, at)
            factor = self._factors[name]
            values[name], unusual = (
                plain if factor == 1 else (plain * factor).round(6),
                unusual | rest,
            )
        bad, problems = unusual & False, []
        if len(rows := unusual.arg_true()):
            # A wide table's line has many cells, so each is told by its place instead.
            some = replace(_rows_of(part, rows), lines=rows.cast(pl.Int64))
            parsed = ColumnParser(some, self._batch.schema, self._mapping, self._choices).rows()
            for name, column in values.items():
                column.scatter(rows, parsed[name])
            bad.scatter(sorted({row for row, _ in some.problems}), True)
            lines = part.lines.gather([row for row, _ in some.problems])
            problems = [BadRow(n, why) for n, (_, why) in zip(lines, some.problems, strict=True)]
        return values, bad, problems

    def _learn(self, part: InputTable) -> None:
        batch, marked = self._batch, pl.repeat(False, len(part.lines), eager=True)
        for at in self._mapping.values():
            if (cells := part.columns[at]).dtype == pl.String:
                marked |= cells.str.contains(r"[.,]\d").fill_null(False)
        if self._factors and not part.notes and not marked.any():
            return
        rows = marked.arg_true() if marked.any() else pl.int_range(len(marked), eager=True)
        sample = _rows_of(part, rows.gather_every(len(rows) // _SAMPLE + 1))
        parser = ColumnParser(sample, batch.schema, self._mapping, self._choices)
        batch.rows, batch.parsed = parser.rows(), parser.parsed
        check_stated_units(batch)
        for name, parsed in parser.parsed.items():
            factor = math.prod(unit.factor for unit in parsed.stated.units.values())
            if self._factors.setdefault(name, factor) != factor:
                doubt = "may or may not be in the units that a note under the table gives"
                raise batch.ask_units(name, doubt, "ones", "thousands")
        if marked.any():
            self._choices = replace(self._choices, decimal_comma=sample.has_decimal_commas)
        self._units_by_row = bool(sample.consulted)
        batch.table.consulted |= sample.consulted
        batch.table.remarks += [one for one in sample.remarks if one not in batch.table.remarks]

    def _plain(self, part: InputTable, at: int) -> tuple[pl.Series, pl.Series]:
        """The figures that are written in a usual way, and which other cells are not blank."""
        if (cells := part.columns[at]).dtype.is_numeric():
            stored = part.stored_numbers(at)
            return stored.clone(), stored.is_infinite().fill_null(False)
        cells = cells.cast(pl.String).fill_null("")
        if not self._choices.decimal_comma:
            values = finite(cells.cast(pl.Float64, strict=False))
            if not (rest := values.is_null() & (cells != "")).any():
                return values, rest
        cells = cells.str.strip_chars()
        group, point = (".", ",") if self._choices.decimal_comma else (",", ".")
        digits = rf"(\d{{1,15}}|[1-9]\d{{0,2}}({re.escape(group)}\d{{3}}){{1,4}})"
        number = rf"{digits}({re.escape(point)}\d+)?"
        usual = cells.str.contains(rf"^(-?\$? ?-?{number}|\$? ?\(\$?{number}\))$")
        bare = cells.str.replace_many(
            [group, point, "$", " ", "(", ")"], ["", ".", "", "", "-", ""]
        )
        values = bare.cast(pl.Float64, strict=False).set(~usual, None)
        if at in part.numbers:
            values = values.set(part.numbers[at].is_not_null(), None)
            values = values.fill_null(part.numbers[at].set(~cells.str.contains(r"\d$"), None))
        return values, values.is_null() & (cells != "")


def _rows_of(table: InputTable, rows: pl.Series) -> InputTable:
    return replace(
        table,
        columns=[column.gather(rows) for column in table.columns],
        numbers={at: column.gather(rows) for at, column in table.numbers.items()},
        lines=table.lines.gather(rows),
        problems=[],
        remarks=[],
        consulted=set(),
        _texts={},
    )
