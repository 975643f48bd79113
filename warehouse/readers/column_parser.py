"""Parsing an input table's cells into typed columns, in our units."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from candy_engine.errors import InputError
from candy_engine.plain_names import plain_name
from candy_engine.wording import by_reader, labelled, named
from warehouse.readers.columns import Column, header_key
from warehouse.readers.dates import read_dates, shows_day_first
from warehouse.readers.input_table import BadRow, Choices, InputTable, NeedsChoice, Remark
from warehouse.readers.numbers import (
    finite,
    might_be_thousands,
    read_degrees,
    read_numbers,
    shows_decimal_comma,
)
from warehouse.readers.target_schema import TargetSchema
from warehouse.readers.unit_conversion import (
    ColumnUnits,
    split_cells,
    stated_units,
    unit_column,
    with_units,
)
from warehouse.readers.units import MONEY, Units, units_alone

# Not "-" or "none", which may mean 0.
BLANKS = ["", "na", "n/a", "n.a.", "#n/a", "null", "tbd", "unknown"]
LARGEST_SIZE = 50
"""No chain's store is this many times a usual one, so a larger size is a floor area."""
_NO_FIGURE = ["nan", "<na>", "\\n", "nat", "tba", "tbc", "not available", "(blank)", "?"]
NO_PRICE = r"(?i)^(neg(otiable|\.)?|(call|contact|inquire|ask)\b\D*|(up)?on request|poa|withheld)$"
_IDS = ("id", "geoid", "dc", "zone", "to")
_TYPES = {"text": pl.String, "date": pl.Date}
_NUMERIC_DATE = r"^\d\d?[/.-]\d\d?[/.-]\d\d(\d\d)?\b"


class ParsedColumn(NamedTuple):
    """How a column of figures or dates was read."""

    stated: ColumnUnits
    with_units: list[int]
    """The lines whose cell gave a period or an area of its own."""
    unread: list[int]


def conform(rows: pl.DataFrame, columns: Sequence[Column]) -> pl.DataFrame:
    """`line` and exactly these columns, with nulls for those that are absent."""
    if "line" not in rows.columns:
        rows = rows.with_row_index("line", offset=1)
    present = {header_key(header): header for header in rows.columns}

    def of(column: Column) -> pl.Expr:
        found = next((present[key] for key in column.spellings() if key in present), None)
        values = pl.col(found) if found else pl.repeat(None, pl.len())
        return values.cast(_TYPES.get(column.kind, pl.Float64)).alias(column.name)

    return rows.select(pl.col("line").cast(pl.Int64), *map(of, columns))


class ColumnParser:
    """Parses the mapped columns. A cell that does not parse is null, and makes its row bad."""

    def __init__(
        self, table: InputTable, schema: TargetSchema, mapping: dict[str, int], choices: Choices
    ):
        self._table, self._schema, self._mapping, self._choices = table, schema, mapping, choices
        self._columns = [column for column in schema.columns if column.name in mapping]
        self._cells, self._stated = {}, {}
        chosen = self._chosen_units()
        for column in self._columns:
            at, own = mapping[column.name], chosen.get(column.name, {})
            beside = unit_column(table, at, column.kind, own, mapping.values())
            self._cells[column.name] = split_cells(with_units(table, at, beside), column.kind)
            self._stated[column.name] = stated_units(table, at, column, own, beside)
        self._text = {column.name: self._written(column) for column in self._columns}
        self._comma = self._decimal_comma()
        self._broken = [problem.line for problem in table.problems]
        self.parsed: dict[str, ParsedColumn] = {}

    def rows(self) -> pl.DataFrame:
        """`line` and every column of the schema. Blank cells are null."""
        if self._comma:
            self._table.remarks.append(Remark("decimal_commas", "Numbers have decimal commas."))
        typed = [self._typed(column).alias(column.name) for column in self._columns]
        rows = pl.DataFrame([self._table.lines.alias("line"), *typed])
        return self._times_area(conform(rows, self._schema.columns))

    def _chosen_units(self) -> dict[str, Units]:
        chosen = {}
        for name, words in self._choices.units.items():
            column = self._schema.column(name)
            if column.apart:
                continue
            if column.name not in self._mapping:
                raise InputError(
                    by_reader(
                        f"--units names {column.name}",
                        f"Units were chosen for the {plain_name(column.name)}",
                    )
                    + ", which no column gives."
                )
            if not (units := units_alone(words, column.kind)):
                raise InputError(
                    f"{words!r} is no unit of {named(column.name)}. Units are such as ones,"
                    " thousands, millions, yearly, monthly, 9 months, per sq ft and sq m."
                )
            chosen[column.name] = units
        return chosen

    def _written(self, column: Column) -> pl.Series:
        text = self._cells[column.name].text
        if column.kind in _TYPES:
            return text
        stored = self._table.stored_numbers(self._mapping[column.name])
        return text.set(stored.is_finite().fill_null(False), "")

    def _decimal_comma(self) -> bool:
        if self._choices.decimal_comma is not None:
            return self._choices.decimal_comma
        figures = [(self._text[c.name], c.kind) for c in self._columns if c.kind not in _TYPES]
        # No coordinate has thousands, so its mark shows how the whole file writes decimals.
        for mark in ",.":
            degrees = (text for text, kind in figures if kind == "degrees")
            if any(text.str.contains(rf"^[^,.]*\d[{mark}]\d[^,.]*$").any() for text in degrees):
                return mark == ","
        return bool(shows_decimal_comma(figures))

    def _typed(self, column: Column) -> pl.Series:
        text = self._text[column.name]
        if column.kind == "text":
            return self._words(column, text)
        values = self._dates(column, text) if column.kind == "date" else self._figures(column, text)
        blanks = [*BLANKS, *column.blanks, *(_NO_FIGURE if column.kind != "degrees" else ())]
        unread = values.is_null() & ~text.str.to_lowercase().is_in(blanks)
        if column.kind in MONEY:
            unread &= ~text.str.contains(NO_PRICE)
        elif column.kind in ("date", "area"):  # neither can be 0
            unread &= ~text.str.contains("^[-\u2013\u2014]+$")
        name = column.name.removeprefix("capacity:")
        wanted = "a date" if column.kind == "date" else "a number"
        for line, cell in (unreadable := self._valid_cells(text, unread)):
            cause = (
                labelled(name)
                + f" should be {wanted}, not {cell[:40]!r}.{self._hint(column, cell)}"
            )
            self._table.problems.append(BadRow(line, cause))
        cells, lines = self._cells[column.name], self._table.lines
        timed = lines.filter(cells.state("period") | cells.state("per area"))
        self.parsed[column.name] = ParsedColumn(
            self._stated[column.name], timed.to_list(), [line for line, _ in unreadable]
        )
        return values

    def _valid_cells(self, text: pl.Series, where: pl.Series) -> list[tuple[int, str]]:
        where = where & ~self._table.lines.is_in(self._broken)
        return list(zip(self._table.lines.filter(where), text.filter(where), strict=True))

    def _hint(self, column: Column, cell: str) -> str:
        if column.kind in ("date", "degrees") or not {",", "."} & set(cell):
            return ""
        if read_numbers(pl.Series([cell]), column.kind, decimal_comma=not self._comma)[0] is None:
            return ""
        return (
            f" The file's numbers were read with decimal {'commas' if self._comma else 'points'}."
        )

    def _words(self, column: Column, text: pl.Series) -> pl.Series:
        # The ways that text is kept from being taken for a formula or a number.
        text = text.str.replace(r"^'([=+@-]|\d+$)", "${1}").str.replace(r'^="(.*)"$', "${1}")
        if column.name in _IDS:
            text = text.str.replace(r"^(\d+)[.,](00?|0{4,})$", "${1}")
            for line, cell in self._valid_cells(text, text.str.contains(r"^\d[.,]\d+E\+\d\d$")):
                cause = f"a spreadsheet has rounded the id to {cell}. Save that column as text."
                self._table.problems.append(BadRow(line, cause))
        return text.replace("", None)

    def _dates(self, column: Column, text: pl.Series) -> pl.Series:
        first = self._choices.day_first
        if first is None and (first := shows_day_first(text)) is None:
            first = self._day_first(column, text)
        return read_dates(text, day_first=first)

    def _day_first(self, column: Column, text: pl.Series) -> bool:
        """For a column whose every date could be read in either order."""
        table = self._table
        if self._schema.chosen is not None:
            others = pl.concat([table.text(at) for at in range(len(table.columns))])
            shown = shows_day_first(others.filter(others.str.contains(_NUMERIC_DATE)))
            if shown is not None:
                return shown
        if self._comma or text.str.contains(r"^\d\d?\.\d\d?\.").any():
            return True
        # These bear on a figure: whether a fit learns from a store, and when stock arrives.
        if self._schema.chosen is None or self._schema.title not in ("stores", "stock"):
            return False
        differ = read_dates(text, day_first=True) != read_dates(text, day_first=False)
        row = differ.arg_true()[0]
        raise NeedsChoice(
            f"{table.unit} {table.lines[row]}: {labelled(column.name)} is {text[row]!r}, and no"
            " date shows whether the day or the month comes first.",
            by_reader(
                "Say which: --dates month-first or --dates day-first.", "Say which comes first."
            ),
            "dates",
            ("month-first", "day-first"),
        )

    def _figures(self, column: Column, text: pl.Series) -> pl.Series:
        at = self._mapping[column.name]
        stored = finite(self._table.stored_numbers(at))
        if column.kind == "degrees":
            return stored.fill_null(read_degrees(text))
        cells, units = self._cells[column.name], self._stated[column.name].units
        may_ask = self._schema.chosen is not None and self._choices.decimal_comma is None
        if may_ask and "scale" not in units:
            self._check_mark(column, text.set(cells.state("scale"), ""))
        values = stored.fill_null(read_numbers(text, column.kind, decimal_comma=self._comma))
        self._tell_of_units(column)
        factors = cells.factors(units)
        return finite((values * factors).round(6)).zip_with(factors != 1, values)

    def _tell_of_units(self, column: Column) -> None:
        header, stated = self._table.headers[self._mapping[column.name]], self._stated[column.name]
        if changing := [unit for unit in stated.units.values() if unit.factor != 1]:
            words = " and ".join(unit.words for unit in changing)
            by = {stated.inherited.get(unit.aspect) for unit in changing} - {None}
            says = f", by {' and '.join(sorted(map(str, by)))}" if by else ""
            factor = math.prod(unit.factor for unit in changing)
            message = f"{header!r} is {words}{says}, so it was multiplied by {factor:,.7g}."
            self._table.remarks.append(Remark("units", message))
        own = (unit for units in self._cells[column.name].units.values() for unit in units.values())
        if said := sorted({unit.words for unit in own if unit.words and unit.aspect != "scale"}):
            message = f"Cells of {header!r} that are {' or '.join(said)} were converted."
            self._table.remarks.append(Remark("cell_units", message))

    def _times_area(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Multiply the amounts that are per square foot by the floor area."""
        area = pl.lit(None, pl.Float64)
        if "floor_area" in rows.columns:
            size = pl.when(pl.col("size") > LARGEST_SIZE).then("size")
            area = pl.coalesce(pl.when(pl.col("floor_area") > 0).then("floor_area"), size)
        for column in self._columns:
            if column.kind not in ("dollars", "yearly"):
                continue
            figure = pl.col(column.name)
            by_area = self._cells[column.name].by_area(self._stated[column.name].units)
            cause = f"its {labelled(column.name)} is by the square foot, and it has no floor area."
            lacking = rows.filter(by_area, figure.is_not_null(), area.is_null())["line"]
            self._table.problems += [BadRow(line, cause) for line in lacking]
            whole = pl.when(by_area).then((figure * area).round(2)).otherwise(figure)
            rows = rows.with_columns(whole.alias(column.name))
        return rows

    def _check_mark(self, column: Column, text: pl.Series) -> None:
        if (row := might_be_thousands(text, column.kind, decimal_comma=self._comma)) is not None:
            raise NeedsChoice(
                f"{self._table.unit} {self._table.lines[row]}: {labelled(column.name)} is"
                f" {text[row]!r}, which may hold thousands or decimals.",
                "Say which mark the file has for decimals"
                + by_reader(": --decimal point or --decimal comma.", ": a point or a comma."),
                "decimal",
                ("point", "comma"),
            )
