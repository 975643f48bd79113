"""Finding a column's units in its cells, header, titles or a column of units, to convert them."""

import math
import re
from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from warehouse.readers.columns import Column, header_key
from warehouse.readers.input_table import InputTable
from warehouse.readers.periods import period_in, words_of
from warehouse.readers.titles import titled_units
from warehouse.readers.units import MONEY, PossibleUnit, Units, units_alone, units_in, without_units

_SUFFIX = r"(?i)^(.*?\d\)?)\s*([a-z/(+$].*)$"
_UNIT_COLUMN = re.compile(
    r"(?P<of>.*?)(?P<what>per|uom|unitofmeasure|units?|period|basis|frequency|type)"
)
_ROUGHLY = r"(?i)^(~|±|\+/-|approx\.?|about|ca?\.|est\.?)\s*|\s*(\*+|±|\+/-|\(est\.?\))$"


class ColumnUnits(NamedTuple):
    """The units that hold for a whole column."""

    units: Units
    inherited: dict[str, str]
    """By aspect, the title or upper header that gave it, and which may not mean this column."""
    doubts: list[PossibleUnit]


class UnitColumn(NamedTuple):
    """A column such as `Rent period`, whose cells are the units of another's."""

    at: int
    units: dict[str, Units]
    """By cell."""
    is_sure: bool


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


def stated_units(
    table: InputTable, at: int, column: Column, chosen: Units, beside: UnitColumn | None
) -> ColumnUnits:
    """`--units` counts most, then the header, an upper header, and a title."""
    header, group = table.headers[at], table.groups.get(at, "")
    outer, sources, doubts = titled_units(table, at, column)
    grouped = units_alone(group, column.kind) or {}
    period = outer.get("period")
    if period and period.changes and (period_in(header) or "total" in words_of(header)):
        # Under `Monthly sales`, `FY24 Sales` may be the months' sum.
        doubts.append(PossibleUnit(outer.pop("period"), sources["period"]))
    outer, sources = outer | grouped, sources | dict.fromkeys(grouped, repr(group))
    if re.search(r"\(\s*(us ?)?(\$|usd)\s*\)", header, re.I) or column.kind == "rate":
        outer.pop("scale", None)  # `Rent ($)` is the exception to a title's thousands
        doubts = [doubt for doubt in doubts if doubt.unit.aspect != "scale"]
    if "period" in chosen:
        outer.pop("per area", None)
        doubts = [doubt for doubt in doubts if doubt.unit.aspect != "per area"]
    if beside and not beside.is_sure and not chosen:
        by = f"{table.headers[beside.at]!r} (name it {header + ' unit'!r} to convert each row)"
        said = (unit for units in beside.units.values() for unit in units.values())
        doubts += [PossibleUnit(unit, by) for unit in said if unit.changes]
    own = units_in(header, column.kind) | chosen
    units = outer | own
    inherited = {aspect: sources[aspect] for aspect in outer if aspect not in own}
    doubts = [doubt for doubt in doubts if doubt.unit.aspect not in units]
    if column.kind == "rate":
        doubts = [doubt for doubt in doubts if doubt.unit.aspect != "per area"]
    return ColumnUnits(units, inherited, doubts)


def unit_column(
    table: InputTable, at: int, kind: str, chosen: Units, used: Collection[int]
) -> UnitColumn | None:
    """The column that gives this one's units: `Rent period` anywhere, or `Per` just after it."""
    if kind not in (*MONEY, "area", "number"):
        return None
    header = table.headers[at]
    stated = set(units_in(header, kind) | chosen)
    names = {header_key(header), without_units(header, kind), *words_of(header).split()} - {""}
    for other, title in enumerate(table.headers):
        if other in used or not (named := _UNIT_COLUMN.fullmatch(header_key(title))):
            continue
        is_vague = named["what"] in ("frequency", "type")  # it may be how the rent is billed
        if named["of"] in names:
            is_sure = not is_vague
        elif not named["of"] and other == at + 1 and not is_vague:
            is_sure = named["what"] in ("per", "uom", "unitofmeasure")
        else:
            continue
        cells = table.text(other).unique(maintain_order=True)
        found = {cell: units_alone(cell, kind) for cell in cells if len(cell) > 1}  # not suite K
        if known := {cell: to for cell, to in found.items() if to and not stated & set(to)}:
            return UnitColumn(other, known, is_sure)
    return None


def may_give_units(header: str) -> bool:
    """Whether the header could be that of the units of a figure in a market's own file."""
    named = _UNIT_COLUMN.fullmatch(header_key(header))
    return bool(
        named and re.fullmatch("|size|sales|months|cost|rent|floor|(floor)?area", named["of"])
    )


def with_units(table: InputTable, at: int, beside: UnitColumn | None) -> pl.Series:
    """A column's cells, with those of its column of units written after them."""
    text = table.text(at)
    if beside is None or not beside.is_sure:
        return text
    table.consulted.add(beside.at)
    words = table.text(beside.at)
    joined = words.is_in(list(beside.units)) & text.str.contains(r"\d$")
    return (text + " " + words).zip_with(joined, text)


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
