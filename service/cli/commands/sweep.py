"""`candy sweep`"""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from candy_engine.errors import InputError, check_range
from candy_engine.progress import retold
from service.cli.derived import command
from service.cli.options import NO_OUTPUT, Arguments, Output, split_commas
from service.cli.output import say, show, show_blocks, show_caveats, show_json
from service.cli.running import export_to, terminal
from service.cli.status import wipe_status
from service.features.planning import presenter

if TYPE_CHECKING:
    from service.features.planning.sweep.sweep import Sweep


@command("sweep", "find_sites")
def sweep(
    arguments: Arguments,
    *,
    vary: list[str] | None = None,
    samples: int | None = None,
    seed: int = 7,
    markets: list[str] | None = None,
    out: Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    output: Output = NO_OUTPUT,
) -> None:
    """Plan again under other assumptions or in other markets, and see which picks hold up.

    Here --effort is quick unless you give another.

    Parameters
    ----------
    vary
        An assumption's values, beta=1.5,2,2.5, or a span to sample, beta=1.5:2.5. Repeatable.
        Default for one market: all of them, a quarter either way.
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
    from service.features.planning.operations.plan import SitesRequest
    from service.features.planning.sweep.cases import parse_varied
    from service.features.planning.sweep.sweep import Sweep

    if markets and arguments["market"]:
        raise InputError("Give --market or --markets, not both.")
    workers = (os.cpu_count() or 1) if workers is None else workers
    check_range("workers", workers, 1, 256)
    target, varied = output.export_target(), parse_varied(vary or [])
    given = {"effort": "quick"} | arguments
    names = split_commas(markets or []) or [arguments["market"] or ""]
    requests = [SitesRequest.parse(given | {"market": name}) for name in names]
    job = Sweep(requests, terminal(), varied, samples, seed, out)
    _run(job, workers, scheduler)
    summaries = job.finish()
    if output.json:
        show_json({"folder": str(job.folder.path), "markets": summaries})
    else:
        for summary in summaries:
            show_blocks(presenter.sweep(summary, job.caveats[summary["market"]]))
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

    if job.folder.earlier:
        say(f"Checking whether the {len(job.folder.earlier):,} saved cases are this sweep's.")
        job.check_earlier(workers, scheduler)
    total, saved = len(job.cases), job.folder.rows
    if saved:
        say(f"Resuming: {len(saved):,} of {total:,} cases are done.")
    if not scheduler and (work := job.workload(workers)):  # a cluster's size is not known yet
        terminal().expect(work)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    live = sys.stderr.isatty()
    try:
        wipe_status()
        bars = Progress(*columns, console=Console(stderr=True), disable=not live)
        with bars as progress, retold(lambda _: None):
            bar = progress.add_task("Planning", total=total, completed=len(saved))
            for _ in job.run(workers, scheduler):
                progress.advance(bar)
                if not live and len(saved) % max(total // 10, 1) == 0:
                    say(f"Planned {len(saved):,} of {total:,} cases.")
    except KeyboardInterrupt:
        say(f"Stopped with {len(saved):,} of {total:,} cases saved. The same command resumes.")
        raise
