"""`candy sweep`"""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from candy_engine.errors import InputError, check_range
from service.cli.app import app
from service.cli.brief_options import NO_BRIEF_FLAGS, BriefFlags
from service.cli.call import export_to, terminal
from service.cli.options import NO_FLAGS, Common, split_commas
from service.cli.output import say, show, show_caveats, show_json, show_table
from service.core.formatting import index_points, short_dollars

if TYPE_CHECKING:
    from service.features.planning.sweep.sweep import Sweep

_MOST_AREAS = 15


@app.command
def sweep(
    *,
    budget: str | None = None,
    vary: list[str] | None = None,
    samples: int | None = None,
    seed: int = 7,
    markets: list[str] | None = None,
    out: Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    brief: BriefFlags = NO_BRIEF_FLAGS,
    flags: Common = NO_FLAGS,
) -> None:
    """Plan again under other assumptions or in other markets, and see which picks hold up.

    Parameters
    ----------
    budget
        Dollars to spend. Default: 10M.
    vary
        An assumption's values, beta=1.5,2,2.5, or a span to sample, beta=1.5:2.5. Repeatable.
        Default for one market: all nine, a quarter either way.
    samples
        How many cases to draw. Default: the whole grid, or 32 where there is a span.
    seed
        The same seed draws the same cases. Default: 7.
    markets
        Several markets, separated by commas.
    out
        The folder for the Parquet files. Run the same command again to resume.
    workers
        How many processes. Default: one for each core.
    scheduler
        The address of a Dask scheduler to run on instead, such as tcp://127.0.0.1:8786.
    """
    from service.core.exports.sheets import Sheet
    from service.features.planning.plan import SitesRequest
    from service.features.planning.sweep.cases import parse_varied
    from service.features.planning.sweep.sweep import Sweep

    if markets and flags.market:
        raise InputError("Give --market or --markets, not both.")
    workers = (os.cpu_count() or 1) if workers is None else workers
    check_range("workers", workers, 1, 256)
    target, varied = flags.export_target(), parse_varied(vary or [])
    given = (
        flags.arguments()
        | brief.arguments(flags.market)
        | {"budget": budget, "effort": brief.effort or "quick"}
    )
    names = split_commas(markets or []) or [flags.market or ""]
    requests = [SitesRequest.parse(given | {"market": name}) for name in names]
    job = Sweep(requests, terminal(), varied, samples, seed, out)
    _run(job, workers, scheduler)
    summaries = job.finish()
    if flags.json:
        show_json({"folder": str(job.folder.path), "markets": summaries})
    else:
        for summary in summaries:
            _show(summary)
            show_caveats(job.caveats[summary["market"]])
            show()
        show(f"The cases, picks, areas and sites are in {job.folder.path}, as Parquet.")
    if target:
        columns = ["area", "cases", "share", "stores", "in_base_plan"]
        rows = [[s["market"], *map(area.get, columns)] for s in summaries for area in s["areas"]]
        export_to(target, [Sheet("areas", ["market", *columns], rows)])


def _run(job: "Sweep", workers: int, scheduler: str | None) -> None:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    total, saved = len(job.cases), job.folder.rows
    if saved:
        say(f"Resuming: {len(saved):,} of {total:,} cases are done.")
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    live = sys.stderr.isatty()
    try:
        with Progress(*columns, console=Console(stderr=True), disable=not live) as progress:
            bar = progress.add_task("Planning", total=total, completed=len(saved))
            for _ in job.run(workers, scheduler):
                progress.advance(bar)
                if not live and len(saved) % max(total // 10, 1) == 0:
                    say(f"Planned {len(saved):,} of {total:,} cases.")
    except KeyboardInterrupt:
        say(f"Stopped with {len(saved):,} of {total:,} cases saved. The same command resumes.")
        raise


def _show(summary: dict[str, Any]) -> None:
    base, in_dollars = summary["base_gain"], summary["unit"] == "dollars"

    def figure(key: str) -> str:
        if in_dollars:
            return short_dollars(summary[key])
        return index_points(100 * summary[key] / abs(base) if base else None)

    gain = f"gains {short_dollars(base)} a year" if in_dollars else "gains 100, as an index"
    show(f"{summary['market']}: the base plan {gain}", "bold")
    if summary["failed"]:
        show(f"{summary['failed']:,} cases could not be planned. First: {summary['first_error']}")
    if summary["failed"] == summary["cases"]:
        return
    show(
        f"Over {summary['cases'] - summary['failed']:,} cases it gains"
        f" {figure('lowest_gain')} to {figure('highest_gain')}."
    )
    if breaches := summary["base_plan_breaches"]:
        show(f"In {breaches:,} of them it breaks max_store_loss, so those are not compared.")
    if summary["mean_regret"] is not None:
        show(
            f"Against planning for the right assumptions, it loses"
            f" {figure('mean_regret')} on average"
            f" ({summary['mean_regret_share'] or 0:.1%}), and at worst"
            f" {figure('worst_regret')}."
        )
    listed = (a for n, a in enumerate(summary["areas"]) if n < _MOST_AREAS or a["in_base_plan"])
    show_table(
        ["Area", ">Picked in", "In the base plan"],
        ([a["area"], f"{a['share']:.0%}", "yes" * a["in_base_plan"]] for a in listed),
    )
