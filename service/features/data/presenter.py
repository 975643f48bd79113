"""The wording of a market's tables, settings and history."""

from __future__ import annotations

from typing import TYPE_CHECKING

from service.core.presentation import Blocks, Heading, Hint, Table
from service.core.presenters import presents

if TYPE_CHECKING:
    from service.features.data.operations.history import History, Undone
    from service.features.data.operations.settings import MarketSettings, SettingsSaved
    from service.features.data.operations.tables import Tables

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
    if not result.changes:
        yield "No change to this market is on record."
    rows = [
        {
            "#": str(one.number),
            "When": f"{one.time.astimezone():%Y-%m-%d %H:%M}",
            "Change": one.summary + " (undone)" * one.undone,
            "Files": ", ".join(one.files),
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
