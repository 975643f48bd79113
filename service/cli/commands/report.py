"""`candy report`"""

from typing import Annotated

from cyclopts import Parameter, validators

from service.cli.derived import command
from service.cli.options import NO_OUTPUT, Arguments, Output, Overwrite
from service.cli.output import show, show_caveats, show_json
from service.cli.running import export_to, terminal
from service.cli.saving import SaveAs, check_name, save_plan
from service.core.files import Target, page_target

_MOST_AREAS = 100


@command("report screening", "overlay_suitability", omit=("top_n", "exclude_existing_independents"))
def screening(
    arguments: Arguments,
    path: str | None = None,
    *,
    top: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=_MOST_AREAS))] = 10,
    exclude_existing: bool = False,
    runs: Annotated[bool, Parameter(negative="--no-runs")] = False,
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
        arguments["market"],
        terminal(),
        weights=arguments.get("weights"),
        top=top,
        exclude_existing=exclude_existing,
        with_runs=runs,
    )
    target.write(page)
    show(f"Wrote {target.path}")


@command("report site", "evaluate_sites")
def site(
    arguments: Arguments,
    path: str | None = None,
    *,
    top: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    output: Output = NO_OUTPUT,
) -> None:
    """For the committee: the ranking, a page for each site, and an xlsx of the whole list.

    Parameters
    ----------
    path
        The .html file to write, or a folder for it. Default: candy-sites-<timestamp>.html.
        The .xlsx file goes beside it, unless --export names another.
    top
        Give pages only to the best so many. Default: all, up to 200.
    """
    from service.core.exports.sheets import sheet_in_words
    from service.features.sites.presenter import evaluation
    from service.features.sites.shortlist import shortlist
    from service.reports.sites import site_report

    target = page_target(path, "candy-sites", overwrite=output.overwrite)
    workbook = output.export_target() or Target.checked(
        target.path.with_suffix(".xlsx"), [".xlsx"], overwrite=output.overwrite
    )
    listed = shortlist(arguments, terminal())
    target.write(site_report(listed, top))
    export_to(workbook, [*listed.sheets(), sheet_in_words(evaluation(listed.evaluation))])
    if output.json:
        files = {"path": str(target.path), "workbook": str(workbook.path)}
        show_json(files | listed.evaluation.model_dump(mode="json"))
    else:
        pages, count = len(listed.detailed[:top]), len(listed.evaluation.sites)
        show(f"Wrote {target.path}, with a page for {pages:,} of {count:,} sites.", wrap=False)
        show_caveats(listed.evaluation.caveats)


@command("report plan", "find_sites")
def plan(
    arguments: Arguments,
    path: str | None = None,
    *,
    save: SaveAs = None,
    output: Output = NO_OUTPUT,
) -> None:
    """For the board: a plan's map, decisions, cash flows and proof, and an xlsx of live formulas.

    Parameters
    ----------
    path
        The .html file to write, or a folder for it. Default: candy-plan-<timestamp>.html.
        The .xlsx file goes beside it, unless --export names another.
    """
    from service.features.planning.pack import pack_of
    from service.features.planning.pack_sheets import pack_sheets
    from service.features.planning.pack_wording import title
    from service.reports.plan import plan_report

    target = page_target(path, "candy-plan", overwrite=output.overwrite)
    beside = output.export or target.path.with_suffix(".xlsx")
    workbook = Target.checked(beside, [".xlsx"], overwrite=output.overwrite)
    check_name(save, arguments, overwrite=output.overwrite)
    pack = pack_of(arguments, terminal())
    target.write(plan_report(pack))
    export_to(workbook, pack_sheets(pack))
    if output.json:
        files = {"path": str(target.path), "workbook": str(workbook.path)}
        show_json(files | pack.plan.model_dump(mode="json"))
    else:
        show(f"Wrote {target.path}: {title(pack.plan).lower()}.", wrap=False)
        show_caveats(pack.plan.caveats)
    save_plan(save, arguments, pack.plan, overwrite=output.overwrite)
