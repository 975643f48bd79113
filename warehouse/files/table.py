"""The CSV files of a market's folder."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from candy_engine.errors import InputError
from warehouse.files.columns import Column
from warehouse.files.delimited import read_delimited
from warehouse.files.layout import Layout
from warehouse.files.sheet import SECTION, Choices, Sheet
from warehouse.files.status import LEFT_OUT, evidence_in
from warehouse.files.typist import Typist, conform

__all__ = ["Table", "conform", "read_table", "unused"]

_MOST_REPORTED = 10
_ID_PREFIXES = {"stores": "store-", "candidates": "site-"}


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
    """Read a CSV file of a market's folder, or refuse it whole. `name` is the file's."""
    try:
        layout = Layout(columns, needs)
        sheet = read_delimited(content, layout, Choices())
        source = layout.match(sheet)
        rows = Typist(sheet, layout, source, Choices()).rows()
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if (kind := name.removesuffix(".csv")) in LEFT_OUT:
        rows = _without_closed(rows, sheet, source, kind)
    if problems := sorted(sheet.problems)[:_MOST_REPORTED]:
        raise InputError("\n".join(f"{name}: {problem.worded()}" for problem in problems))
    return Table(rows, unused(sheet, source))


def unused(sheet: Sheet, source: dict[str, int]) -> list[str]:
    used = {*source.values(), *sheet.consulted}
    named = ((at, name) for at, name in enumerate(sheet.headers) if name not in ("", SECTION))
    return [name for at, name in named if at not in used]


def _without_closed(
    rows: pl.DataFrame, sheet: Sheet, source: dict[str, int], kind: str
) -> pl.DataFrame:
    gone = pl.repeat(False, len(rows), eager=True)
    for evidence in evidence_in(sheet, settled=source.values()):
        gone |= evidence.states.is_in(LEFT_OUT[kind]).fill_null(False)
        sheet.consulted.add(evidence.at)
    if not gone.any():
        return rows
    if kind in _ID_PREFIXES:
        # Scenarios know a row with no id by its rank, which must not move when another closes.
        rank = pl.arg_sort_by("lon", "lat", "name", nulls_last=True).arg_sort() + 1
        made_up = _ID_PREFIXES[kind] + rank.cast(pl.String)
        free = pl.when(~made_up.is_in(rows["id"].drop_nulls().to_list())).then(made_up)
        rows = rows.with_columns(id=pl.coalesce("id", free))
    sheet.keep(~gone)
    return rows.filter(~gone)
