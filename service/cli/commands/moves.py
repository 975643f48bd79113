"""`candy market rename`, `delete` and `restore`"""

from typing import Annotated

from cyclopts import Parameter

from service.cli.app import app
from service.cli.options import Json, Output
from service.cli.running import run_and_show


@app["market"].command
def rename(market: str, name: str, /, *, json: Json = False) -> None:
    """Rename a market. Its history, its scenarios and the choice of default go with it.

    Parameters
    ----------
    market
        Its name now.
    name
        Its new name.
    """
    run_and_show("rename_market", {"market": market, "name": name}, Output(json=json))


@app["market"].command
def delete(market: str, /, *, json: Json = False) -> None:
    """Delete a market. It is kept whole, and `candy market restore` brings it back.

    Parameters
    ----------
    market
        Its name.
    """
    run_and_show("delete_market", {"market": market}, Output(json=json))


@app["market"].command
def restore(
    market: str | None = None,
    /,
    *,
    number: int | None = None,
    name: Annotated[str | None, Parameter(name="--as")] = None,
    json: Json = False,
) -> None:
    """Bring back a deleted market. With no name, list those that can be.

    Parameters
    ----------
    market
        The name that it had.
    number
        Its number in the list. Default: the last of that name to be deleted.
    name
        The name to give it. Default: its own, or one like it if that is in use.
    """
    if market is None:
        run_and_show("list_deleted_markets", {"market": None}, Output(json=json))
    else:
        arguments = {"market": market, "number": number, "name": name}
        run_and_show("restore_market", arguments, Output(json=json))
