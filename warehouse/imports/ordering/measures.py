"""Quantities that come in several units, such as a lead time in days or weeks.

A header may state the unit, and so may a cell, as in `3 weeks` or `$500`, or a column beside it.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from candy_engine.plain_names import plain_name
from candy_engine.wording import by_reader, labelled
from warehouse.imports.batch import ImportBatch
from warehouse.readers.columns import Column, each, header_key
from warehouse.readers.input_table import InputTable

_FIGURE_AND_WORDS = r"^(.*\d)\s*([^\d\s][^\d]*)$"
_CURRENCY = r"(?i)\$|usd"
_UNIT_HEADER = "(units?|uom|unitofmeasure)"


class Unit(NamedTuple):
    """A figure in this unit, times `factor`, goes into the stored column `stored`.

    `column` is the one whose header states the unit, in any of the `words`.
    """

    column: str
    words: tuple[str, ...]
    stored: str
    factor: float = 1
    is_money: bool = False
    headers: tuple[str, ...] = ()


@dataclass(frozen=True)
class Measure:
    """`name` is the column whose header, one of `headers`, states no unit."""

    name: str
    headers: tuple[str, ...]
    units: Sequence[Unit]

    @property
    def columns(self) -> list[Column]:
        stated = [
            Column(unit.column, "dollars" if unit.is_money else "count", self._headers_in(unit))
            for unit in self.units
        ]
        return [*stated, Column(self.name, "count", self.headers, blanks=("none", "-"))]

    @property
    def names(self) -> list[str]:
        return [*(unit.column for unit in self.units), self.name]

    def unit_in(self, text: str) -> Unit | None:
        key = header_key(text)
        found = [unit for unit in self.units if key in map(header_key, unit.words)]
        if not found and re.search(_CURRENCY, text):
            found = [unit for unit in self.units if "dollars" in unit.words]
        return next(iter(found), None)

    def _headers_in(self, unit: Unit) -> tuple[str, ...]:
        forms = ("{0} {1}", "{0} in {1}", "{1} {0}")
        pairs = [(header, word) for header in self.headers for word in unit.words]
        return (*unit.headers, *(form.format(*pair) for pair in pairs for form in forms))


CASES = each("cases, case, cs, cartons, carton, ctn")
DOLLARS = each("dollars, usd, amount, value")


def split_off_units(
    measures: Sequence[Measure], table: InputTable, columns: Mapping[int, Column]
) -> None:
    """Leave only figures in the cells, and note what each said of its unit."""
    for at, column in columns.items():
        if measure := next((one for one in measures if column.name in one.names), None):
            text = table.text(at)
            parts = text.str.extract_groups(_FIGURE_AND_WORDS)
            figures, words = parts.struct.field("1"), parts.struct.field("2")
            known = [one for one in words.drop_nulls().unique() if measure.unit_in(one)]
            worded = words.is_in(known).fill_null(False)
            said = words.zip_with(worded, text.str.extract(_CURRENCY, 0))
            table.unit_words[at] = dict(zip(table.lines, said, strict=True))
            table.rewrite(at, figures.zip_with(worded, text), table.stored_numbers(at))


def resolve(batch: ImportBatch, measure: Measure) -> pl.Series:
    """Fill the measure's stored columns. Returns each row's figure that has no unit."""
    table, count = batch.table, len(batch.rows)
    stored: dict[str, list[float | None]] = {unit.stored: [None] * count for unit in measure.units}
    bare: list[float | None] = [None] * count
    # A header that was chosen for one unit gives no other.
    for name in (name for name in measure.names if name in batch.mapping):
        at = batch.mapping[name]
        stated = next((unit for unit in measure.units if unit.column == name), None)
        words = [table.unit_words[at][line] for line in batch.rows["line"]]
        if stated is None:
            stated = measure.unit_in("$") if "$" in table.headers[at] else None
        if stated is None:
            words = [
                own or beside for own, beside in zip(words, _beside(batch, measure), strict=True)
            ]
        units = {word: measure.unit_in(word) for word in set(words) if word}
        for word in sorted(word for word, unit in units.items() if not unit):
            known = " or ".join(unit.words[0] for unit in measure.units)
            is_odd = pl.Series([one == word for one in words]) & batch.rows[name].is_not_null()
            batch.reject(
                is_odd, f"{labelled(measure.name)} is in {word[:20]!r}. Give it in {known}."
            )
        for row, (figure, said) in enumerate(zip(batch.rows[name], words, strict=True)):
            unit = units.get(said or "") or stated
            if stated and unit and stated.is_money and unit.is_money:
                unit = stated  # a dollar sign does not say which dollars
            if figure is not None and unit is None:
                bare[row] = figure
            elif figure is not None and unit and stored[unit.stored][row] is None:
                stored[unit.stored][row] = round(figure * unit.factor, 6)
    batch.update(**{name: pl.Series(values, dtype=pl.Float64) for name, values in stored.items()})
    unsettled = batch.rows.select(pl.all_horizontal(pl.col(*stored).is_null())).to_series()
    return pl.Series(bare, dtype=pl.Float64).set(~unsettled, None)


def take_as_cases(batch: ImportBatch, measure: Measure) -> None:
    """A quantity with no unit is cases."""
    bare, (cases, dollars, *_) = resolve(batch, measure), measure.units
    if (bare > 0).any():
        header = batch.header(measure.name)
        message = (
            f"{header!r} states no unit, and was read as cases. If it is dollars, "
            + by_reader(
                f'say --column "{dollars.column}={header}".',
                f"choose it as the {plain_name(dollars.column)}.",
            )
        )
        batch.remark("taken_as_cases", message)
    batch.update(**{cases.stored: batch.rows[cases.stored].fill_null(bare)})


def _beside(batch: ImportBatch, measure: Measure) -> list[str]:
    """The cells of a column such as `Lead time unit`, or of a `UOM` that follows the figures."""
    table, at = batch.table, batch.mapping[measure.name]
    own = "|".join(map(header_key, measure.headers))
    for other, header in enumerate(table.headers):
        key = header_key(header)
        is_near = other == at + 1 or measure.name.startswith("on_")
        if other not in batch.mapping.values() and (
            re.fullmatch(f"({own}){_UNIT_HEADER}", key)
            or (is_near and re.fullmatch(_UNIT_HEADER, key))
        ):
            cells = table.text(other)
            if not cells.str.contains(r"\d").any():  # `Units` may as well be a count
                table.consulted.add(other)
                return cells.to_list()
    return [""] * len(batch.rows)
