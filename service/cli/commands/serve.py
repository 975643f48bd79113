"""`candy serve` and `candy mcp`"""

import logging
import os
from typing import Annotated

from cyclopts import Parameter

from candy_engine.errors import check_range
from service.cli.app import app
from service.cli.browser import open_in_browser
from service.cli.options import Market, split_commas
from service.cli.output import say


@app.command
def serve(
    *,
    market: Market = None,
    host: str = "127.0.0.1",
    port: int = 8000,
    public: bool = False,
    allow_host: list[str] | None = None,
    queue: int | None = None,
    max_minutes: float | None = None,
    no_browser: Annotated[bool, Parameter(name="--no-browser")] = False,
) -> None:
    """Serve the dashboard, the HTTP API and MCP.

    Parameters
    ----------
    host
        The address to listen on. Any but loopback needs CANDY_TOKEN or --public.
        Default: 127.0.0.1.
    port
        Default: 8000. With 0, any free one.
    public
        Offer no SQL and nothing that writes, and so need no token.
    allow_host
        A host name that callers use, such as a proxy's. Repeatable.
    queue
        How many calls of one kind may wait before the next gets 503. Default: 32.
    max_minutes
        Refuse a call that is estimated to take longer. Default: 3, which holds for a caller who
        asks for progress only under --public.
    no_browser
        Do not open the dashboard, as is done at a terminal.
    """
    check_range("--port", port, 0, 65535)
    check_range("--queue", queue or 0, 0, 10_000)
    _check_minutes(max_minutes)
    chosen = _prepare(market)

    from service.core.dispatcher import Dispatcher
    from service.core.queues import QUEUE
    from service.http import server
    from service.http.access import Access

    address, token = server.resolve(host), os.environ.get("CANDY_TOKEN", "")
    access = Access.decide(address, split_commas(allow_host or []), token, public=public)

    def ready(url: str) -> None:
        say(f"Serving at {url} (API docs at /docs, MCP at /mcp). Ctrl-C stops it.")
        if not no_browser:
            open_in_browser(url)

    with server.bind(address, port) as listener:
        queue = QUEUE if queue is None else queue
        dispatcher = Dispatcher(public=public, queue=queue, max_minutes=max_minutes, chosen=chosen)
        server.run(listener, dispatcher, access, ready)


@app.command
def mcp(
    *,
    market: Market = None,
    read_only: bool = False,
    tools: list[str] | None = None,
    max_minutes: float | None = None,
) -> None:
    """Serve MCP over standard input and output, for an assistant on this machine.

    Parameters
    ----------
    read_only
        Offer nothing that writes, and take no paths.
    tools
        Offer only these, separated by commas. `core` names the nine that most questions need.
        Default: all.
    max_minutes
        Refuse a call that is estimated to take longer. Default: no limit.
    """
    _check_minutes(max_minutes)
    _prepare(market)

    import asyncio

    from service.core.dispatcher import Dispatcher
    from service.mcp.server import serve_stdio
    from service.mcp.tools import CORE

    dispatcher = Dispatcher(
        local=not read_only, writes=not read_only, max_minutes=max_minutes, one_caller=True
    )
    if (names := split_commas(tools or [])) and "all" not in names:
        dispatcher.offer_only(
            [one for name in names for one in (CORE if name == "core" else [name])]
        )
    asyncio.run(serve_stdio(dispatcher))


def _check_minutes(max_minutes: float | None) -> None:
    if max_minutes is not None:
        check_range("--max-minutes", max_minutes, 0.1, 1e6)


def _prepare(market: str | None) -> bool:
    """Make `market` the default, and log to stderr. Returns whether the user chose a default."""
    from warehouse.market.home import chosen_market, find_market

    find_market(market)
    chosen = market or chosen_market()
    # Fixed now, so that `candy market use` in another terminal cannot switch it under a caller.
    os.environ["CANDY_MARKET"] = chosen or find_market().name
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("candy").setLevel(logging.INFO)
    return bool(chosen)
