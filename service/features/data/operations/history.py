"""`market_history` and `undo_change`"""

from datetime import datetime

from pydantic import Field

from service.core.operation import Context, Effect, operation
from service.core.requests import Request
from service.core.results import Part, Result
from service.features.data.notes import file_notes
from service.features.data.wording import summary_in_words
from warehouse.market.edits import current_content, latest
from warehouse.market.history import Entry, digest
from warehouse.market.undo import changes_of, undo


class UndoRequest(Request):
    change: int | None = Field(None, ge=1)
    """Its number in `market_history`. By default the last change that has not been undone."""
    force: bool = False
    """Undo it even if its files have changed again since."""


class MarketChange(Part):
    number: int
    time: datetime
    summary: str
    files: list[str]
    """The files that it wrote or deleted, relative to the market folder."""
    undone: bool
    undoes: int | None
    """The change that it took back, if it is an undo."""
    overtaken: bool = False
    """Whether its files have changed again, so that undoing it takes `force`."""


class History(Result):
    changes: list[MarketChange]
    """The newest first."""


class Undone(Result):
    change: MarketChange
    """The change that was taken back."""
    number: int
    """The undo's own number in the history. Undo that to bring the change back."""


@operation(Effect.PRIVATE)
def market_history(request: Request, context: Context) -> History:
    """The changes made to a market: imports, settings, fits, corrections and scenarios."""
    changes = changes_of(folder := context.folder(request.market))
    names = {name for entry, _ in changes for name in entry.after}
    now = {name: digest(current_content(latest(folder), name)) for name in names}
    found = [
        _listed(entry, undone, overtaken=not undone and not entry.after.items() <= now.items())
        for entry, undone in changes
    ]
    return History(**file_notes(request, context), changes=found)


@operation(Effect.WRITES)
def undo_change(request: UndoRequest, context: Context) -> Undone:
    """Take back the last change to a market. Each further call goes one change further back."""
    entry, number = undo(context.folder(request.market), request.change, force=request.force)
    return Undone(**file_notes(request, context), change=_listed(entry, True), number=number)


def _listed(entry: Entry, undone: bool, *, overtaken: bool = False) -> MarketChange:
    summary = summary_in_words(entry.summary)
    return MarketChange.of(
        entry, summary=summary, files=list(entry.after), undone=undone, overtaken=overtaken
    )
