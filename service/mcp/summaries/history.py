"""The wording of a market's history."""

from collections.abc import Iterator

from service.features.market.history import History, Undone
from service.mcp.summaries.lines import lines_of, listed


@lines_of.register
def _history(result: History) -> Iterator[str]:
    if not result.changes:
        yield "No change to this market is on record."
    rows = (
        f"{one.number}, {one.time:%Y-%m-%d %H:%M} UTC: {one.summary}{' (undone)' * one.undone}"
        for one in result.changes
    )
    yield from listed("Changes, the newest first", rows)


@lines_of.register
def _undone(result: Undone) -> Iterator[str]:
    yield f"Undid change {result.change.number}: {result.change.summary}."
    yield f"To bring it back, undo change {result.number}."
