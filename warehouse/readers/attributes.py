"""Reading the further columns of stores and candidates, such as `Parking`, as attributes."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import product
from typing import NamedTuple

import polars as pl

from candy_engine import limits
from candy_engine.attributes import TICKS, attribute_key, attribute_value, attributes_in
from warehouse.readers.columns import ADDRESS_PARTS, OPEN_STORES, PAIR, STORES, WKT, Column
from warehouse.readers.dates import decimal_year, read_dates, shows_day_first
from warehouse.readers.input_table import SECTION, Choices, InputTable
from warehouse.readers.numbers import read_numbers
from warehouse.readers.status import may_give_status
from warehouse.readers.target_schema import TargetSchema
from warehouse.readers.timeline import period_columns
from warehouse.readers.unit_conversion import may_give_units

PREFIX = "attribute:"
"""Marks a header as an attribute's, where it would otherwise be read as something else."""
_PAIRS = pl.List(pl.Struct({"key": pl.String, "value": pl.String}))
_TYPED_NUMBER = re.compile(
    r"(?:~|±|approx\.? ?)?(?P<figure>[-+\u2212(]?(?:us)?[$€£]? ?[-(]?[\d.,][\d.,'\u2019 ]*?[)-]?"
    r"(?: ?[%€])?)(?: ?(?P<scale>k)|\+| (?:spaces?|spots?|stalls?|seats?|cars?|years?|yrs?))?"
    r"|(?P<dollars>\$[\d.,]+) ?(?:mm?|million)"
)
_MAY_BE_DATE = re.compile(r"(?=.*\d\d)(\w+[-/., ]+){1,4}\w+([t ]\d\d?:.*)?")
_OF_A_DATE = re.compile(r"(^|_)(date|dt|since|opened|built|remodell?ed|renovated)(_|$)")
_NUMERIC_DATE = r"^\d\d?[/.-]\d\d?[/.-]\d\d(\d\d)?\b"


class Attribute(NamedTuple):
    at: int
    """Its column in the input table."""
    key: str
    values: pl.Series
    """Plain numbers and words as text, with null for the unknown."""


def further_columns(
    table: InputTable, used: Collection[int], known: Iterable[Column] = STORES
) -> list[int]:
    """The columns that hold anything, and are no second copy of a place or of a known figure."""
    plain = [
        column._replace(guesses=column.guesses * (column.kind == "degrees"), further=())
        for column in (*known, *ADDRESS_PARTS, WKT, PAIR)
    ]
    schema, taken = TargetSchema(plain, chosen={}), {*used, *table.consulted}
    taken.update(period_columns(table))
    return [
        at
        for at, header in enumerate(table.headers)
        if at not in taken
        and header != SECTION
        and key_of(header)
        and not schema.knows(header)
        and (table.text(at) != "").any()
    ]


def read_attributes(table: InputTable, columns: Iterable[int], choices: Choices) -> list[Attribute]:
    """Those of the columns that hold a known value, up to the limit."""
    comma = table.has_decimal_commas
    day_first = _day_first(table, comma) if choices.day_first is None else choices.day_first
    found: dict[str, Attribute] = {}
    for at in columns:
        if len(found) == limits.ATTRIBUTES:
            break
        values = _values(table, at, comma, day_first)
        if values.is_not_null().any():
            key = first = key_of(table.headers[at])
            copies = 1
            while key in found:
                key = f"{first[: limits.ATTRIBUTE_LENGTH - 4]}_{(copies := copies + 1)}"
            found[key] = Attribute(at, key, values)
    return list(found.values())


def plain_values(
    cells: Iterable[str], *, comma: bool = False, day_first: bool = False
) -> dict[str, float | str | None]:
    """What each cell means. A cell is read alike in every column, so that files agree."""
    values = {cell: attribute_value(cell) for cell in cells}
    words = {cell: value for cell, value in values.items() if isinstance(value, str)}
    if comma:  # 1.200 is no plain number here
        words |= {cell: cell for cell in values if "." in cell and cell not in words}
    typed = {
        cell: found for cell, word in words.items() if (found := _TYPED_NUMBER.fullmatch(word))
    }
    if typed:
        figures = pl.Series([one["figure"] or one["dollars"] for one in typed.values()])
        for (cell, one), number in zip(typed.items(), _numbers(figures, comma), strict=True):
            if number is not None:
                scale = 1e6 if one["dollars"] else 1e3 if one["scale"] else 1
                values[cell] = float(f"{number * scale:.15g}")
    dated = [c for c in words if isinstance(values[c], str) and _MAY_BE_DATE.fullmatch(words[c])]
    if dated:
        days = read_dates(pl.Series(dated), day_first=day_first)
        values |= {cell: decimal_year(day) for cell, day in zip(dated, days, strict=True) if day}
    return values


def typed_attributes(given: object) -> dict[str, float | str]:
    """One site's attributes from a request, read as a file's cells would be."""
    found = attributes_in(given)
    meant = plain_values(value for value in found.values() if isinstance(value, str))
    return attributes_in(
        {key: meant[value] if isinstance(value, str) else value for key, value in found.items()}
    )


def key_of(header: str) -> str:
    """Our exports head an attribute `attributes.parking`."""
    return attribute_key(re.sub(r"(?i)^attributes?[:.](?=.)", "", header))


def header_for(key: str) -> str:
    """The header under which a market's file keeps an attribute, for a build to read it back."""
    schema = TargetSchema((*OPEN_STORES, *ADDRESS_PARTS, WKT, PAIR), chosen={})
    is_taken = schema.knows(key) or may_give_status(key) or may_give_units(key)
    return PREFIX + key if is_taken else key


def as_pairs(values: Mapping[str, pl.Series], rows: int) -> pl.Series:
    """One column that holds each row's known attributes, in the form that SQL makes a map of."""
    if not values:
        return pl.repeat([], rows, dtype=_PAIRS, eager=True).alias("attributes")
    pairs = [pl.struct(key=pl.lit(key), value=values[key]) for key in sorted(values)]
    known = pl.element().struct.field("value").is_not_null()
    return pl.select(attributes=pl.concat_list(pairs).list.filter(known)).to_series()


def _values(table: InputTable, at: int, comma: bool, day_first: bool) -> pl.Series:
    text = table.text(at).str.replace(r"^'([=+@-]|\d+$)", "${1}").str.replace(r'^="(.*)"$', "${1}")
    cells = text.unique().to_list()
    if _OF_A_DATE.search(key_of(table.headers[at])) and text.str.contains(r"^([1-5]\d{4})?$").all():
        days = read_dates(text, day_first=False)  # a spreadsheet's serial numbers
        return pl.Series([day and _written(decimal_year(day)) for day in days], dtype=pl.String)
    shown = shows_day_first(text.filter(text.str.contains(_NUMERIC_DATE)))
    has_order = shown is not None and text.str.contains(_NUMERIC_DATE).any()
    meant = plain_values(cells, comma=comma, day_first=bool(shown) if has_order else day_first)
    if any(cells) and all(cell.casefold() in ("", *TICKS) for cell in cells):
        meant[""] = 0.0
    written = {cell: _written(value) for cell, value in meant.items()}
    values = text.replace_strict(written, return_dtype=pl.String)
    stored = table.stored_numbers(at)
    exact = {number: _written(attribute_value(number)) for number in stored.drop_nulls().unique()}
    if not exact:
        return values
    return stored.replace_strict(exact, default=None, return_dtype=pl.String).fill_null(values)


def _numbers(figures: pl.Series, comma: bool) -> pl.Series:
    """By the file's decimal mark, or by the other where only that can be meant."""
    numbers = pl.repeat(None, len(figures), dtype=pl.Float64, eager=True)
    for mark, kind in product((comma, not comma), ("number", "share")):
        if numbers.has_nulls():
            numbers = numbers.fill_null(read_numbers(figures, kind, decimal_comma=mark))
    return numbers


def _day_first(table: InputTable, comma: bool) -> bool:
    """For a column whose own dates fit either order."""
    texts = (table.text(at) for at, cells in enumerate(table.columns) if cells.dtype == pl.String)
    dates = pl.concat([pl.Series([], dtype=pl.String), *texts], rechunk=False)
    dates = dates.filter(dates.str.contains(_NUMERIC_DATE))
    shown = shows_day_first(dates)
    return comma or dates.str.contains(r"^\d\d?\.").any() if shown is None else shown


def _written(value: float | str | None) -> str | None:
    return f"{value + 0:.15g}" if isinstance(value, float) else value
