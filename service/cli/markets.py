"""`candy market`"""

from typing import Annotated

from cyclopts import App, Parameter

from service.cli.app import app
from service.cli.options import Json
from service.cli.output import show, show_json, show_table
from warehouse.home import copy_market, find_market, market_names

market = App(name="market", help="List markets, or make one of your own.")
app.command(market)


@market.command(name="list")
def list_markets(*, json: Json = False) -> None:
    """The markets that can be named, and their folders."""
    folders = [find_market(name) for name in market_names()]
    if json:
        show_json([{"name": f.name, "folder": str(f.path), "bundled": f.bundled} for f in folders])
    else:
        rows = ([f.name, "bundled" if f.bundled else str(f.path)] for f in folders)
        show_table(["Market", "Folder"], rows)


@market.command
def new(name: str, /, *, source: Annotated[str, Parameter(name="--from")]) -> None:
    """Make a market to edit, as a copy of another.

    Parameters
    ----------
    name
        The new market's name.
    source
        The market to copy, by name or folder.
    """
    folder = copy_market(find_market(source), name)
    show(f"Made {folder.path}\nEdit its files, then run: candy plan --market {name}")
