"""`candy market use`"""

import os

from candy_engine.errors import InputError
from service.cli.app import app
from service.cli.output import show
from warehouse.market.home import choose_market, find_market


@app["market"].command
def use(market: str | None = None, /) -> None:
    """Make a market the default of later commands, in every terminal. With no name, show it.

    Parameters
    ----------
    market
        Its name or folder. The option --market and the variable CANDY_MARKET override it.
    """
    folder, setting = find_market(market), os.environ.get("CANDY_MARKET")
    if market:
        # Otherwise the next import would go to a market that the user believes they have left.
        if setting and setting != market:
            raise InputError(
                f"CANDY_MARKET is {setting!r}, which would override this. Unset it first."
            )
        choose_market(folder)
    show(f"The default market is {folder.name}{', from CANDY_MARKET' * bool(setting)}.")
