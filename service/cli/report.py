"""`candy report`"""

from typing import Annotated

from cyclopts import App, Parameter, validators

from service.cli.app import app
from service.cli.call import terminal
from service.cli.options import Market, Overwrite, Weights, parse_weights
from service.cli.output import show
from service.files import page_target

report = App(name="report", help="Write a printable report as one HTML file that opens offline.")
app.command(report)

_MOST_AREAS = 100


@report.command
def screening(
    path: str | None = None,
    *,
    top: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=_MOST_AREAS))] = 10,
    exclude_existing: bool = False,
    weights: Weights = None,
    runs: Annotated[bool, Parameter(negative="--no-runs")] = True,
    market: Market = None,
    overwrite: Overwrite = False,
) -> None:
    """Areas to scout: score maps, the methods' agreement, hot spots and validation.

    Parameters
    ----------
    path
        The .html file to write, or a folder for it. Default: candy-screening-<timestamp>.html.
    top
        How many areas to list. Default: 10.
    exclude_existing
        List only the areas that have none of the target shops.
    runs
        Include the market's saved runs of `candy ask`.
    """
    from service.reports.screening import screening_report

    target = page_target(path, "candy-screening", overwrite=overwrite)
    page = screening_report(
        market,
        terminal(),
        weights=parse_weights(weights),
        top=top,
        exclude_existing=exclude_existing,
        with_runs=runs,
    )
    target.write(page)
    show(f"Wrote {target.path}")
