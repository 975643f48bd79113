"""`candy doctor`"""

import sys
from itertools import chain

from service.cli.app import app
from service.cli.options import Json, Market
from service.cli.output import show, show_json
from warehouse.market.home import find_market

_STYLES = {"ok": "", "skipped": "dim", "failed": "bold red"}


@app.command
def doctor(*, market: Market = None, live: bool = False, json: Json = False) -> None:
    """Check the install and your markets. Exits 1 if anything fails.

    Parameters
    ----------
    live
        Also make a small request to each public source, and report any drift in its format.
    """
    from service.features.market.doctor import check_install, check_sources

    findings = []
    for found in chain(check_install(), check_sources(find_market(market)) if live else ()):
        findings.append(found)
        if not json:
            line = f"{found.state:<8}{found.check:<24} {found.detail}"
            show(line, _STYLES[found.state], wrap=False)
    if json:
        show_json([found._asdict() for found in findings])
    if any(found.state == "failed" for found in findings):
        sys.exit(1)
