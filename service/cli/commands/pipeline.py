"""`candy build` and `candy pipeline`"""

import os
import sys
from typing import Annotated

from cyclopts import Parameter

from candy_engine.errors import InputError, check_range
from service.cli.app import app
from service.cli.browser import open_in_browser
from service.cli.options import Market
from service.cli.output import say, show
from warehouse.market.home import find_market


@app.command
def build(*, market: Market = None, live: bool = False, accept_drop: bool = False) -> None:
    """Build and publish a market's warehouse through Dagster.

    Parameters
    ----------
    live
        First fetch its tracts, jobs and competitors from the public sources.
    accept_drop
        With --live: publish even if people, jobs or competitors fell sharply.
    """
    from service.core.builds import build_with_dagster
    from warehouse.market.inputs import read_inputs
    from warehouse.progress import progress_to
    from warehouse.tables.extracts import not_fetched

    folder = find_market(market)
    if accept_drop and not live:
        raise InputError("--accept-drop goes with --live.")
    origin = "the public sources" if live else folder.path
    say(f"Building the {folder.name} warehouse from {origin}...")
    with progress_to(say):
        built = build_with_dagster(folder, live=live, accept_drop=accept_drop)
    counts = ", ".join(
        f"{name} {table.num_rows:,}" for name, table in built.tables.items() if table.num_rows
    )
    show(f"Published build {built.id} to {folder.warehouse}\nRows: {counts}")
    for caveat in built.caveats:
        say(f"Caveat: {caveat['message']}")
    if live and (gaps := not_fetched(read_inputs(built.folder))):
        for cause in dict.fromkeys(gap["cause"] for gap in gaps):
            say(f"Not fetched: {cause}")
        where = f' --market "{market}"' if market else ""
        say(f"To try again, which downloads only what is missing: candy build --live{where}")


@app.command
def pipeline(
    *,
    market: Market = None,
    port: int = 3000,
    no_browser: Annotated[bool, Parameter(name="--no-browser")] = False,
) -> None:
    """Open the Dagster UI, and refresh your markets monthly for as long as it runs.

    Parameters
    ----------
    market
        A market's folder, to include one that is not in CANDY_HOME.
    port
        Default: 3000. With 0, any free one.
    no_browser
        Do not open the UI, as is done at a terminal.
    """
    check_range("--port", port, 0, 65535)
    folder = find_market(market)
    os.environ["CANDY_MARKET"] = folder.name if folder.bundled else str(folder.path)

    from dagster_project.pipeline import HOST, run_pipeline
    from service.http.server import bind

    def ready(url: str, running: bool) -> None:
        schedule = "running" if running else "stopped: see its Automation page"
        say(f"Serving at {url} (the Dagster UI, with its schedule {schedule}). Ctrl-C stops it.")
        if not no_browser:
            open_in_browser(url)

    with bind(HOST, port) as free:
        port = free.getsockname()[1]
    if code := run_pipeline(port, lambda: say("Starting Dagster..."), ready):
        sys.exit(code)
