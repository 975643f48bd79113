"""A column of figures in our units, from whatever units its file states and wherever it does."""

import math
import re
from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from warehouse.files.columns import Column
from warehouse.files.periods import words_of
from warehouse.files.sheet import Sheet
from warehouse.files.units import MONEY, Units, titled_units, units_alone, units_in

_SUFFIX = r"(?i)^(.*?\d\)?)\s*([a-z/(+$].*)$"
_UNIT_COLUMN = re.compile(r"(?:(\w+) .*?)?(units?|uom|period|basis|frequency|type|per|measure)")
_ROUGHLY = r"(?i)^(~|±|\+/-|approx\.?|about|ca?\.|est\.?)\s*|\s*(\*+|±|\+/-|\(est\.?\))$"


class Stated(NamedTuple):
    """The units that hold for a whole column."""

    units: Units
    inherited: dict[str, str]
    """By aspect, the title or upper header that gave it, and which may not mean this column."""
    doubtful: str = ""
    """A title that may or may not state a period."""


class Cells(NamedTuple):
    """A column's cells, each split into its figure and the units written after it."""

    text: pl.Series
    suffixes: pl.Series
    units: dict[str, Units]
    """By suffix."""

    def state(self, aspect: str) -> pl.Series:
        """Which cells have a unit of that aspect."""
        return self.suffixes.is_in([key for key, units in self.units.items() if aspect in units])

    def factors(self, stated: Units) -> pl.Series:
        """What each figure is multiplied by. `1.2M` under `Sales ($000)` has said its own size."""
        factors = {
            suffix: math.prod((unit.factor for unit in _merged(stated, own).values()), start=1.0)
            for suffix, own in self.units.items()
        }
        return self.suffixes.replace_strict(factors, return_dtype=pl.Float64)

    def by_area(self, stated: Units) -> pl.Series:
        keys = [key for key, own in self.units.items() if "per area" in _merged(stated, own)]
        return self.suffixes.is_in(keys)


def stated_units(sheet: Sheet, at: int, column: Column, chosen: Units) -> Stated:
    """The user's word counts most, then the header, an upper header, and a title."""
    titled, doubtful = titled_units(sheet.titles, column)
    group = sheet.groups.get(at, "")
    grouped, own = units_in(group, column.kind), units_in(sheet.headers[at], column.kind) | chosen
    if re.search(r"\(\s*(us ?)?(\$|usd)\s*\)", sheet.headers[at], re.I) or column.kind == "rate":
        titled.pop("scale", None)  # `Rent ($)` is the exception to a title's thousands
        grouped.pop("scale", None)
    inherited = dict.fromkeys(titled, "the title") | dict.fromkeys(grouped, repr(group))
    units = titled | grouped | own
    if "period" in chosen and "per area" not in chosen and "per area" in inherited:
        del units["per area"]
    return Stated(
        units,
        {aspect: by for aspect, by in inherited.items() if aspect in units and aspect not in own},
        "" if "period" in units else doubtful,
    )


def with_unit_column(sheet: Sheet, at: int, kind: str, used: Collection[int]) -> pl.Series:
    """A column's cells, with the units from one such as `Rent period` written after them."""
    text, first = sheet.text(at), words_of(sheet.headers[at]).partition(" ")[0]
    if kind not in (*MONEY, "area", "number"):
        return text
    for other, header in enumerate(sheet.headers):
        named = _UNIT_COLUMN.fullmatch(words_of(header))
        if other in used or not named or not (named[1] == first or (other == at + 1)):
            continue
        words = sheet.text(other)
        known = [cell for cell in words.unique() if units_alone(cell, kind)]
        if known:
            sheet.consulted.add(other)
            joined = words.is_in(known) & text.str.contains(r"\d$")
            return (text + " " + words).zip_with(joined, text)
    return text


def split_cells(text: pl.Series, kind: str) -> Cells:
    none = pl.repeat("", len(text), eager=True)
    if kind not in (*MONEY, "area", "number", "count"):
        return Cells(text, none, {"": {}})
    text = text.str.replace_all(_ROUGHLY, "")
    parts = text.str.extract_groups(_SUFFIX)
    figures, suffixes = parts.struct.field("1"), parts.struct.field("2")
    found = {suffix: units_alone(suffix, kind) for suffix in suffixes.drop_nulls().unique()}
    known = {suffix: units for suffix, units in found.items() if units is not None}
    split = suffixes.is_in(list(known)).fill_null(False)
    return Cells(figures.zip_with(split, text), suffixes.zip_with(split, none), known | {"": {}})


def _merged(stated: Units, own: Units) -> Units:
    # `$24/SF` and `$4,500/mo` are whole statements, in a column of thousands too.
    return {k: unit for k, unit in stated.items() if not (own and k == "scale")} | own
