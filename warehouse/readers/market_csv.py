"""The CSV files of a market's folder."""

from collections.abc import Sequence
from copy import deepcopy
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from candy_engine.errors import InputError
from candy_engine.wording import for_both, message_of, named
from warehouse.readers.attributes import as_pairs, further_columns, read_attributes
from warehouse.readers.column_parser import ColumnParser
from warehouse.readers.columns import OPEN_STORES, STORES, Column
from warehouse.readers.delimited import read_delimited
from warehouse.readers.input_table import SECTION, BadRow, Choices, InputTable
from warehouse.readers.leases import read_exit_terms
from warehouse.readers.rival_details import read_rival_details
from warehouse.readers.status import LEFT_OUT, said_open, status_columns
from warehouse.readers.target_schema import TargetSchema

SITE_KINDS = ("stores", "candidates")
_MOST_REPORTED = 10
_MOST_BYTES_KEPT = 1_000_000


class MarketCsv(NamedTuple):
    """`rows` has `line` and every column asked for; `ignored` lists the file's other headers."""

    rows: pl.DataFrame
    ignored: list[str]
    closed: pl.DataFrame
    """The rows that the file marks as closed or gone, which are not among `rows`."""
    attributes: dict[str, str]
    """By key, the headers that are kept as attributes. They are among the `ignored`."""
    said_open: Sequence[int]
    """The lines that the file plainly marks as open."""
    unread: Sequence[BadRow] = ()
    """The open stores' exit costs and lease ends that were taken as unknown."""


def read_market_csv(
    content: bytes,
    name: str,
    columns: Sequence[Column],
    needs: Sequence[Sequence[str]] = TargetSchema.needs,
) -> MarketCsv:
    """Read a CSV file of a market's folder, or refuse it whole. `name` is the file's."""
    if len(content) > _MOST_BYTES_KEPT:
        return _read(content, name, columns, needs)
    kept = _kept(content, name, tuple(columns), tuple(map(tuple, needs)), date.today())
    return deepcopy(kept)  # which shares the frames' memory


@lru_cache(maxsize=32)
def _kept(
    content: bytes,
    name: str,
    columns: Sequence[Column],
    needs: Sequence[Sequence[str]],
    today: date,
) -> MarketCsv:
    """One build reads a file several times, and most files are the same in the next.

    `today` is part of the key, since it decides whether a store has closed.
    """
    return _read(content, name, columns, needs)


def _read(
    content: bytes, name: str, columns: Sequence[Column], needs: Sequence[Sequence[str]]
) -> MarketCsv:
    try:
        schema = TargetSchema(columns, needs)
        table = read_delimited(content, schema, Choices())
        mapping = schema.match(table)
        rows = ColumnParser(table, schema, mapping, Choices()).rows()
    except InputError as error:
        raise InputError(named(name, first=True) + ": " + message_of(error)) from None
    kind, headers = name.removesuffix(".csv"), {}
    gone, is_open = _closed_and_open(table, mapping, kind)
    unread: list[BadRow] = []
    if kind == "stores":
        terms, unread = read_exit_terms(table, mapping.values())
        rows = rows.with_columns(terms)
    if kind == "competitors":
        rows = rows.with_columns(read_rival_details(table, mapping.values()))
    elif kind in SITE_KINDS:
        known = OPEN_STORES if kind == "stores" else STORES
        found = read_attributes(table, further_columns(table, mapping.values(), known), Choices())
        rows = rows.with_columns(as_pairs({one.key: one.values for one in found}, len(rows)))
        headers = {one.key: table.headers[one.at] for one in found}
    if gone.any():
        table.keep(~gone)
    if problems := sorted(table.problems)[:_MOST_REPORTED]:
        raise InputError(
            for_both(
                lambda: "\n".join(f"{named(name, first=True)}: {one.worded()}" for one in problems)
            )
        )
    lines = rows["line"].filter(is_open).to_list()
    kept = set(table.lines) if unread else set()
    unread = sorted(one for one in unread if one.line in kept)
    ignored = unused(table, mapping)
    return MarketCsv(rows.filter(~gone), ignored, rows.filter(gone), headers, lines, unread)


def first_line(error: InputError) -> str:
    """Of the reasons why a file cannot be read, for a caveat."""
    return for_both(lambda: str(error).splitlines()[0])


def unused(table: InputTable, mapping: dict[str, int]) -> list[str]:
    used = {*mapping.values(), *table.consulted}
    named = ((at, name) for at, name in enumerate(table.headers) if name not in ("", SECTION))
    return [name for at, name in named if at not in used]


def _closed_and_open(
    table: InputTable, mapping: dict[str, int], kind: str
) -> tuple[pl.Series, pl.Series]:
    """A build cannot ask, so a row stays unless it is plainly closed and no column disagrees."""
    gone = pl.repeat(False, len(table.lines), eager=True)
    found = (
        status_columns(table, settled=mapping.values(), plainly=True) if kind in LEFT_OUT else []
    )
    for evidence in found:
        gone |= evidence.states.is_in(LEFT_OUT[kind]).fill_null(False)
        table.consulted.add(evidence.at)
    is_open = said_open(found, len(gone))
    return gone & ~is_open, is_open
