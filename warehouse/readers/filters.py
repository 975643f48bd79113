"""Choosing a table's rows by their cells, as `--where` does."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.readers.columns import header_key
from warehouse.readers.input_table import InputTable, Remark, counted, quoted_list
from warehouse.readers.target_schema import TargetSchema
from warehouse.readers.timeline import period_columns, timeline_of

_CONDITION = re.compile(r"(.+?)(!?)([=~])(.*)", re.S)


class Condition(NamedTuple):
    header: str
    negated: bool
    contains: bool
    value: str

    @classmethod
    def of(cls, text: str) -> "Condition":
        if not (parts := _CONDITION.fullmatch(text)):
            raise InputError(
                by_reader("--where takes", "A choice of rows takes")
                + f" COLUMN=VALUE, or ~ for contains, != or !~ in place of the =, not {text!r}."
            )
        return cls(parts[1].strip(), bool(parts[2]), parts[3] == "~", " ".join(parts[4].split()))

    def holds(self, cells: pl.Series) -> pl.Series:
        value = _folded(pl.Series([self.value]))[0]
        if self.contains:
            found = _folded(cells).str.contains(value, literal=True)
        else:
            found = _folded(cells) == value
            if value.isdigit():  # a spreadsheet drops leading zeros, and a data frame adds `.0`
                found |= cells.str.contains(rf"^0*{value.lstrip('0') or 0}(\.0+)?$")
        return ~found if self.negated else found


def keep_where(table: InputTable, conditions: Sequence[str], schema: TargetSchema) -> set[int]:
    """Keep the rows that meet them, and return the columns whose values were asked for by name.

    Values asked of one column are alternatives. All else must hold together.
    """
    if not conditions:
        return set()
    keep, wanted, cells = _meeting(table, conditions, schema)
    asked = " and ".join(map(repr, conditions))
    if not keep.any() and schema.private:
        raise InputError(f"No row meets {asked}.")
    if not keep.any():
        held = quoted_list((cell[:30] for cell in cells.unique(maintain_order=True).head(200)), 8)
        header = Condition.of(conditions[-1]).header
        raise InputError(f"No row meets {asked}. {header} holds {held}.")
    message = f"Kept {keep.sum():,} of {counted(len(keep), 'row')}, by {asked}."
    table.remarks.append(Remark("where", message))
    table.keep(keep)
    return wanted


def rows_meeting(table: InputTable, conditions: Sequence[str], schema: TargetSchema) -> pl.Series:
    """For one part of a file, which may well have no such row."""
    return _meeting(table, conditions, schema)[0]


def _meeting(
    table: InputTable, conditions: Sequence[str], schema: TargetSchema
) -> tuple[pl.Series, set[int], pl.Series]:
    """The rows, the columns asked for by name, and the last condition's cells."""
    keep = pl.repeat(True, len(table.lines), eager=True)
    wanted: dict[int | None, pl.Series] = defaultdict(lambda: keep & False)
    for condition in map(Condition.of, conditions):
        at = _column(table, condition.header, schema)
        cells = _years(table, condition) if at is None else table.text(at)
        if condition.negated:
            keep &= condition.holds(cells)
        else:
            wanted[at] |= condition.holds(cells)
    for rows in wanted.values():
        keep &= rows
    return keep, {at for at in wanted if at is not None}, cells


def _column(table: InputTable, name: str, schema: TargetSchema) -> int | None:
    """By its header, or by our name for it. None for a year that only dates show."""
    headers = table.headers
    ours = [column for column in schema.columns if header_key(column.name) == header_key(name)]
    found = (
        [at for at, header in enumerate(headers) if header == name]
        or [
            at
            for at, header in enumerate(headers)
            if header and header_key(header) == header_key(name)
        ]
        or [at for column in ours for at in schema.candidates(column, headers)]
    )
    if len(found) > 1:
        raise InputError(
            by_reader("--where cannot", "The choice of rows cannot")
            + f" tell which of several columns {name!r} means."
        )
    if not found and not (
        header_key(name) == "year" and (timeline_of(table) or period_columns(table))
    ):
        listed = quoted_list(filter(None, headers), 30)
        raise InputError(
            f"It has no column {name!r}"
            + by_reader(" for --where", " to choose rows by")
            + f", only {listed}."
        )
    return found[0] if found else None


def _years(table: InputTable, condition: Condition) -> pl.Series:
    """Each row's year. Where months run across the table, it is columns that are chosen."""
    if timeline := timeline_of(table):
        return timeline.ends.dt.year().cast(pl.String).fill_null("")
    for at, period in period_columns(table).items():
        if not condition.holds(pl.Series([str(period.end.year)]))[0]:
            table.headers[at] = ""
    same = bool(period_columns(table)) != condition.negated
    return pl.repeat(condition.value if same else "other years", len(table.lines), eager=True)


def _folded(text: pl.Series) -> pl.Series:
    return text.str.normalize("NFC").str.to_lowercase().str.replace_all("\u2019", "'")
