"""A sheet's cells as typed columns."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from candy_engine.errors import InputError
from warehouse.files.columns import Column, plain
from warehouse.files.dates import read_dates, shows_day_first
from warehouse.files.delimited import read_delimited
from warehouse.files.layout import Layout
from warehouse.files.numbers import (
    finite,
    might_be_thousands,
    read_degrees,
    read_numbers,
    shows_decimal_comma,
)
from warehouse.files.sheet import Choices, Problem, Remark, Sheet, Unsettled
from warehouse.files.units import units_in

# Not "-" or "none", which may mean 0.
BLANKS = ["", "na", "n/a", "n.a.", "#n/a", "null", "tbd", "unknown"]
_IDS = ("id", "geoid", "dc", "zone", "to")
_MOST_REPORTED = 10
_TYPES = {"text": pl.String, "date": pl.Date}


class Table(NamedTuple):
    """`rows` has `line` and every column asked for; `ignored` lists the file's other headers."""

    rows: pl.DataFrame
    ignored: list[str]


def read_table(
    content: bytes,
    name: str,
    columns: Sequence[Column],
    needs: Sequence[Sequence[str]] = Layout.needs,
) -> Table:
    """Read a CSV file of a market's folder, or refuse it whole. `name` is for messages."""
    try:
        layout = Layout(columns, needs)
        sheet = read_delimited(content, layout, Choices())
        source = layout.match(sheet)
        rows = Typist(sheet, layout, source, Choices()).rows()
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if problems := sorted(sheet.problems)[:_MOST_REPORTED]:
        raise InputError("\n".join(f"{name}: {problem.worded()}" for problem in problems))
    return Table(rows, unused(sheet, source))


def unused(sheet: Sheet, source: dict[str, int]) -> list[str]:
    return [name for at, name in enumerate(sheet.headers) if name and at not in source.values()]


def conform(rows: pl.DataFrame, columns: Sequence[Column]) -> pl.DataFrame:
    """`line` and exactly these columns, with nulls for those that are absent."""
    if "line" not in rows.columns:
        rows = rows.with_row_index("line", offset=1)
    present = {plain(header): header for header in rows.columns}

    def of(column: Column) -> pl.Expr:
        found = next((present[key] for key in column.spellings() if key in present), None)
        values = pl.col(found) if found else pl.repeat(None, pl.len())
        return values.cast(_TYPES.get(column.kind, pl.Float64)).alias(column.name)

    return rows.select(pl.col("line").cast(pl.Int64), *map(of, columns))


class Typist:
    """Reads the matched columns. A cell that it cannot read is null, and a problem of the sheet."""

    def __init__(self, sheet: Sheet, layout: Layout, source: dict[str, int], choices: Choices):
        self._sheet, self._layout, self._source, self._choices = sheet, layout, source, choices
        self._columns = [column for column in layout.columns if column.name in source]
        self._text = {column.name: self._written(column) for column in self._columns}
        self._comma = self._decimal_comma()
        self._broken = [problem.line for problem in sheet.problems]

    def rows(self) -> pl.DataFrame:
        """`line` and every column of the layout. Blank cells are null."""
        if self._comma:
            self._sheet.remarks.append(Remark("decimal_commas", "Numbers have decimal commas."))
        typed = [self._typed(column).alias(column.name) for column in self._columns]
        return conform(
            pl.DataFrame([self._sheet.lines.alias("line"), *typed]), self._layout.columns
        )

    def _written(self, column: Column) -> pl.Series:
        at = self._source[column.name]
        text = self._sheet.text(at)
        if column.kind in _TYPES:
            return text
        return text.set(self._sheet.stored_numbers(at).is_finite().fill_null(False), "")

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
        values = self._dates(text) if column.kind == "date" else self._figures(column, text)
        unread = values.is_null() & ~text.str.to_lowercase().is_in([*BLANKS, *column.blanks])
        name = column.name.removeprefix("capacity:")
        wanted = "a date" if column.kind == "date" else "a number"
        if unread.sum() > 1 and values.is_null().all() and self._layout.chosen is not None:
            header = self._sheet.headers[self._source[column.name]]
            message = f"No cell of {header!r} is {wanted}. To leave it out, pass --column {name}=."
            self._sheet.remarks.append(Remark("unreadable_column", message, warning=True))
        for line, cell in self._cells(text, unread):
            cause = f"{name} should be {wanted}, not {cell[:40]!r}.{self._hint(column, cell)}"
            self._sheet.problems.append(Problem(line, cause))
        return values

    def _cells(self, text: pl.Series, where: pl.Series) -> list[tuple[int, str]]:
        where = where & ~self._sheet.lines.is_in(self._broken)
        return list(zip(self._sheet.lines.filter(where), text.filter(where), strict=True))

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
            text = text.str.replace(r"^(\d+)[.,]0+$", "${1}")
            for line, cell in self._cells(text, text.str.contains(r"^\d[.,]\d+E\+\d\d$")):
                cause = f"a spreadsheet has rounded the id to {cell}. Save that column as text."
                self._sheet.problems.append(Problem(line, cause))
        return text.replace("", None)

    def _dates(self, text: pl.Series) -> pl.Series:
        first = self._choices.day_first
        if first is None and (first := shows_day_first(text)) is None:
            first = self._comma or text.str.contains(r"^\d\d?\.\d\d?\.").any()
            order, flag = ("day", "month") if first else ("month", "day")
            message = (
                f"No date shows whether day or month comes first, so they were read {order} first."
                f" If that is wrong, pass --dates {flag}-first."
            )
            self._sheet.remarks.append(Remark("date_order", message, warning=True))
        return read_dates(text, day_first=first)

    def _figures(self, column: Column, text: pl.Series) -> pl.Series:
        at = self._source[column.name]
        header, stored = self._sheet.headers[at], finite(self._sheet.stored_numbers(at))
        if column.kind == "degrees":
            return stored.fill_null(read_degrees(text))
        units = units_in(header, column)
        if self._layout.chosen is not None and self._choices.decimal_comma is None and not units:
            self._check_mark(column, text)
        values = stored.fill_null(read_numbers(text, column.kind, decimal_comma=self._comma))
        if not units:
            return values
        factor = math.prod(unit.factor for unit in units)
        words = " and ".join(unit.words for unit in units)
        message = f"{header!r} is {words}, so it was multiplied by {factor:,.7g}."
        self._sheet.remarks.append(Remark("units", message))
        # `1.2M` under `Sales ($M)` has said its size already.
        again = math.prod(unit.factor for unit in units if unit.factor >= 1000)
        spelled = text.str.contains(r"(?i)\d\s*(k|mm?)$")
        return finite((values * factor / again).zip_with(spelled, values * factor).round(6))

    def _check_mark(self, column: Column, text: pl.Series) -> None:
        if (row := might_be_thousands(text, column.kind, decimal_comma=self._comma)) is not None:
            raise Unsettled(
                f"{self._sheet.unit} {self._sheet.lines[row]}: {column.name} is {text[row]!r},"
                " which may hold thousands or decimals.",
                "Say which mark the file has for decimals: --decimal point or --decimal comma.",
                "decimal",
                ("point", "comma"),
            )
