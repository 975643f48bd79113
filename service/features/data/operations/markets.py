"""`rename_market`, `delete_market`, `list_deleted_markets` and `restore_market`"""

from contextlib import suppress
from datetime import datetime

from pydantic import Field

from candy_engine.errors import InputError
from service.core.operation import Context, Effect, operation
from service.core.requests import Request, Text
from service.core.results import Part, Result
from service.features.data.notes import no_notes
from warehouse.market import moves
from warehouse.market.home import find_market, folder_name, market_names


class NamedRequest(Request):
    market: Text = Field(min_length=1)
    """The market's name."""


class RenameRequest(NamedRequest):
    name: Text
    """Its new name, as people would write it."""


class RestoreRequest(NamedRequest):
    number: int | None = Field(None, ge=1)
    """Its number in `list_deleted_markets`. By default the last of that name to be deleted."""
    name: Text | None = None
    """The name to give it. By default its own, or one like it if that is in use."""


class Moved(Result):
    market: str
    """Its name now."""
    former: str


class MarketDeleted(Result):
    market: str
    number: int
    """For `restore_market`."""
    open_next: str
    """The example of the same name, if there is one, or else the default market."""


class DeletedMarket(Part):
    number: int
    name: str
    time: datetime


class DeletedMarkets(Result):
    markets: list[DeletedMarket]
    """The last to be deleted first."""


@operation(Effect.WRITES)
def rename_market(request: RenameRequest, context: Context) -> Moved:
    """Rename a market. Its history, its scenarios and the choice of default go with it."""
    folder = context.folder(request.market)
    typed = " ".join(request.name.split())
    renamed = moves.rename(folder, folder_name(typed), title=typed)
    return Moved(**no_notes(), market=renamed.name, former=folder.name)


@operation(Effect.WRITES)
def delete_market(request: NamedRequest, context: Context) -> MarketDeleted:
    """Delete a market. It is kept whole, and `restore_market` brings it back."""
    gone = moves.delete(context.folder(request.market))
    names = market_names()
    following = gone.name if gone.name in names else names[0]
    with suppress(InputError):
        following = following if gone.name in names else find_market().name
    return MarketDeleted(**no_notes(), market=gone.name, number=gone.number, open_next=following)


@operation(Effect.PRIVATE)
def list_deleted_markets(request: Request, context: Context) -> DeletedMarkets:
    """The markets that `restore_market` can bring back."""
    return DeletedMarkets(**no_notes(), markets=[DeletedMarket.of(one) for one in moves.deleted()])


@operation(Effect.WRITES)
def restore_market(request: RestoreRequest, context: Context) -> Moved:
    """Bring back a deleted market, with its history and its scenarios."""
    folder = moves.restore(request.market, request.number, request.name)
    return Moved(**no_notes(), market=folder.name, former=request.market)
