"""`market_history` and `undo_change`"""

from datetime import datetime

from pydantic import Field

from candy_engine.errors import InputError
from service.core.notes import Notes, notes
from service.core.operation import Context, Effect, operation
from service.core.paths import without_paths
from service.core.requests import Request
from service.core.results import Names, Note, Part, Result
from warehouse.market.history import Entry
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
    found = [_listed(*pair) for pair in changes_of(context.folder(request.market))]
    return History(**_notes(request, context), changes=found)


@operation(Effect.WRITES)
def undo_change(request: UndoRequest, context: Context) -> Undone:
    """Take back the last change to a market. Each further call goes one change further back."""
    entry, number = undo(context.folder(request.market), request.change, force=request.force)
    return Undone(**_notes(request, context), change=_listed(entry, True), number=number)


def _listed(entry: Entry, undone: bool) -> MarketChange:
    return MarketChange.of(entry, files=list(entry.after), undone=undone)


def _notes(request: Request, context: Context) -> Notes:
    """The history matters most when the market is broken, so that is only a caveat here."""
    try:
        return notes(context.build(request)) | {"sources": [], "caveats": []}
    except InputError as error:
        cause = str(error) if context.local else without_paths(str(error))
        broken = Note("does_not_build", f"The market does not build. {cause}")
        return Notes(
            build="", sources=[], checks=[], caveats=[broken], names=Names(), unfitted=None
        )
