"""The CSV files of a market's folder."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from candy_engine.errors import InputError
from warehouse.readers.columns import Column
from warehouse.readers.delimited import read_delimited
from warehouse.readers.layout import Layout
from warehouse.readers.sheet import SECTION, Choices, Sheet
from warehouse.readers.status import LEFT_OUT, evidence_in, said_open
from warehouse.readers.typist import Typist, conform

__all__ = ["Table", "conform", "read_table", "unused"]

_MOST_REPORTED = 10


class Table(NamedTuple):
    """`rows` has `line` and every column asked for; `ignored` lists the file's other headers."""

    rows: pl.DataFrame
    ignored: list[str]
    closed: pl.DataFrame
    """The rows that the file marks as closed or gone, which are not among `rows`."""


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
    gone = _closed_rows(sheet, source, name.removesuffix(".csv"))
    if gone.any():
        sheet.keep(~gone)
    if problems := sorted(sheet.problems)[:_MOST_REPORTED]:
        raise InputError("\n".join(f"{name}: {problem.worded()}" for problem in problems))
    return Table(rows.filter(~gone), unused(sheet, source), rows.filter(gone))


def unused(sheet: Sheet, source: dict[str, int]) -> list[str]:
    used = {*source.values(), *sheet.consulted}
    named = ((at, name) for at, name in enumerate(sheet.headers) if name not in ("", SECTION))
    return [name for at, name in named if at not in used]


def _closed_rows(sheet: Sheet, source: dict[str, int], kind: str) -> pl.Series:
    """Nobody can be asked, so a row stays unless the evidence is plain and all of one side."""
    gone = pl.repeat(False, len(sheet.lines), eager=True)
    found = evidence_in(sheet, settled=source.values(), plainly=True) if kind in LEFT_OUT else []
    for evidence in found:
        gone |= evidence.states.is_in(LEFT_OUT[kind]).fill_null(False)
        sheet.consulted.add(evidence.at)
    return gone & ~said_open(found, len(gone))
