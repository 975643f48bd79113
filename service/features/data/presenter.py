"""The wording of a market's tables, settings and history."""

from __future__ import annotations

from typing import TYPE_CHECKING

from candy_engine.wording import is_plain
from service.core.formatting import counted
from service.core.presentation import Blocks, Heading, Hint, Table
from service.core.presenters import presents

if TYPE_CHECKING:
    from service.core.exports.sheets import Sheet
    from service.features.data.operations.history import History, Undone
    from service.features.data.operations.markets import DeletedMarkets, MarketDeleted, Moved
    from service.features.data.operations.refresh import Refreshed
    from service.features.data.operations.rows import TableEdited, TablePage
    from service.features.data.operations.settings import MarketSettings, SettingsSaved
    from service.features.data.operations.tables import Tables

_MOST_IN_WORDS = 2_000
_ORIGINS = {"example": "Example", "default": "Default", "fitted": "Fitted", "empty": "Not set"}


@presents("market_settings", command="market settings")
def settings(result: MarketSettings) -> Blocks:
    """The usual settings of a market, and which are still examples."""
    yield Heading(f"Settings of {result.names.market or result.market}")
    for group in result.groups:
        rows = [
            {
                "key": one.key,
                "Setting": one.label,
                "Value": {c.value: c.label for c in one.choices}.get(one.text, one.text),
                "From": _ORIGINS.get(one.origin, "You"),
            }
            for one in group.settings
        ]
        yield Table(group.label, rows)
    yield Hint(for_assistants=f"To add a format, set {result.new_format}.")


@presents("set_market")
def settings_saved(result: SettingsSaved) -> Blocks:
    yield f"{result.summary}."


@presents("list_tables", command="market tables")
def tables(result: Tables) -> Blocks:
    """Which tables a market has, where each came from, and which are missing."""
    yield Heading(f"What {result.names.market or result.market} is built on")
    loaded = [
        {
            "kind": one.kind,
            "Table": one.label,
            "Holds": one.holds,
            "From": one.origin,
            "Note": one.missing,
        }
        for one in result.tables
        if one.loaded
    ]
    yield Table("Loaded", loaded)
    absent = [
        {"kind": one.kind, "Table": one.label, "What that means": one.missing}
        for one in result.tables
        if not one.loaded
    ]
    yield Table("Not loaded", absent)


@presents("market_history", command="market history")
def history(result: History) -> Blocks:
    """List the changes made to a market, the newest first."""
    yield Heading(f"Changes to {result.names.market or 'the market'}")
    if not result.changes:
        yield "No change to this market is on record."
    rows = [
        {
            "#": str(one.number),
            "When": f"{one.time.astimezone():%Y-%m-%d %H:%M}",
            "Change": one.summary + " (undone)" * one.undone,
            "Files": None if is_plain() else ", ".join(one.files),
        }
        for one in result.changes
    ]
    yield Table("", rows)


@presents("undo_change", command="market undo", positional=("change",))
def undone(result: Undone) -> Blocks:
    """Take back the last change to a market. Run it again to go further back."""
    yield Heading(f"Undid change {result.change.number}: {result.change.summary}")
    yield Hint(
        "To bring it back:",
        f"To bring it back, undo change {result.number}.",
        command=f"candy market undo {result.number}",
    )


def table_sheets(result: TablePage) -> list[Sheet]:
    from service.core.exports.sheets import Sheet

    kept = [at for at, one in enumerate(result.columns) if one.filled and one.key != "wkt"]
    headers = [result.columns[at].header for at in kept]
    rows = [([row.values[at] for at in kept], row.left_out) for row in result.records]
    # On a sheet of their own, so that they do not count once the first is loaded again.
    left_out = [[*cells, why] for cells, why in rows if why]
    return [
        Sheet(result.label, headers, [cells for cells, why in rows if not why]),
        *([Sheet("Left out", [*headers, "Why"], left_out)] if left_out else []),
    ]


@presents("read_table", sheets=table_sheets)
def table_page(result: TablePage) -> Blocks:
    yield Heading(" of ".join(filter(None, (result.label, result.names.market))))
    if not result.records:
        yield "No row matches." if result.total else "It has no rows."
        return
    last = result.offset + len(result.records)
    yield f"Rows {result.offset + 1:,} to {last:,} of {result.matching:,}."
    keys = ", ".join(one.key for one in result.columns)
    yield Hint(for_assistants=f"Its version is {result.version}. Column keys: {keys}.")
    # A header in lower case would be taken for an argument's, and so kept from people.
    headers = [one.label[:1].upper() + one.label[1:] for one in result.columns]
    headers = [f"{h} ({at + 1})" if h in headers[:at] else h for at, h in enumerate(headers)]
    rows = [
        {"number": str(row.number)}
        | {header: text or None for header, text in zip(headers, row.texts, strict=True)}
        | {"Left out": row.left_out}
        for row in result.records[:_MOST_IN_WORDS]
    ]
    more = len(result.records) - len(rows)
    yield Table("", rows, note=f"The data has {counted(more, 'more row')}." * bool(more))


@presents("edit_table")
def table_edited(result: TableEdited) -> Blocks:
    yield f"{result.summary}."
    yield Hint(for_assistants=f"The table's version is now {result.version}.")


@presents("refresh_market")
def refreshed(result: Refreshed) -> Blocks:
    yield result.summary
    yield from result.drops
    yield from (f"Not fetched: {cause}" for cause in result.not_fetched)
    if not result.saved:
        yield Hint(for_assistants="If the user says that the fall is real, pass accept_drop.")


@presents("rename_market")
def renamed(result: Moved) -> Blocks:
    yield f"Renamed {result.former} to {result.market}."


@presents("delete_market")
def market_deleted(result: MarketDeleted) -> Blocks:
    yield f"Deleted {result.market}."
    yield Hint(
        f"To bring it back: candy market restore {result.market}",
        f"restore_market brings it back, with number {result.number}.",
    )


@presents("list_deleted_markets")
def deleted_markets(result: DeletedMarkets) -> Blocks:
    if not result.markets:
        yield "No market has been deleted."
    rows = [
        {
            "#": str(one.number),
            "Market": one.name,
            "Deleted": f"{one.time.astimezone():%Y-%m-%d %H:%M}",
        }
        for one in result.markets
    ]
    yield Table("", rows)


@presents("restore_market")
def restored(result: Moved) -> Blocks:
    yield (
        f"Restored {result.former}"
        + f" as {result.market}" * (result.market != result.former)
        + "."
    )
