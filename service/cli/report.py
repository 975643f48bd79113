"""`candy report`"""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter, validators

from service.cli.app import app
from service.cli.call import export_to, terminal
from service.cli.file_flags import NO_FILE_FLAGS, FileFlags, candidates_in
from service.cli.options import (
    NO_FLAGS,
    Common,
    Market,
    Overwrite,
    Weights,
    parse_weights,
    split_commas,
)
from service.cli.output import show, show_caveats, show_json
from service.core.files import Target, page_target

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
    runs: Annotated[bool, Parameter(negative="--no-runs")] = False,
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
        Add the market's saved runs of `candy ask`, with any sales that their tools gave.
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


@report.command
def site(
    path: str | None = None,
    *,
    top: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    ids: list[str] | None = None,
    candidates: Path | None = None,
    reading: FileFlags = NO_FILE_FLAGS,
    flags: Common = NO_FLAGS,
) -> None:
    """For the committee: the ranking, a page for each site, and an xlsx of the whole list.

    Parameters
    ----------
    path
        The .html file to write, or a folder for it. Default: candy-sites-<timestamp>.html.
        The .xlsx file goes beside it, unless --export names another.
    top
        Give pages only to the best so many. Default: all, up to 200.
    ids
        Report only on these sites, separated by commas.
    candidates
        A file of sites, with coordinates or addresses. Default: the market's imported candidates.
    """
    from service.reports.dossiers import shortlist
    from service.reports.sites import site_report, site_workbook

    target = page_target(path, "candy-sites", overwrite=flags.overwrite)
    workbook = flags.export_target() or Target.checked(
        target.path.with_suffix(".xlsx"), [".xlsx"], overwrite=flags.overwrite
    )
    sites = candidates_in(candidates, flags.market, reading) if candidates else None
    own = {"sites": sites, "ids": split_commas(ids or []) or None}
    listed = shortlist(flags.arguments() | own, terminal())
    target.write(site_report(listed, top))
    export_to(workbook, site_workbook(listed))
    if flags.json:
        files = {"path": str(target.path), "workbook": str(workbook.path)}
        show_json(files | listed.evaluation.model_dump(mode="json"))
    else:
        pages, judged = len(listed.dossiers[:top]), len(listed.evaluation.sites)
        show(f"Wrote {target.path}, with a page for {pages:,} of {judged:,} sites.", wrap=False)
        show_caveats(listed.evaluation.caveats)
