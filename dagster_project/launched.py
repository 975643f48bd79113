"""The market of a run that the UI, a schedule or the user's own Dagster launched."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import dagster as dg

from candy_engine.errors import unknown
from dagster_project.resources import ACCEPT_DROP_TAG, LIVE_TAG, PARTITION_TAG, MarketRun
from dagster_project.steps import Selection
from warehouse.market.home import known_markets
from warehouse.progress import progress_to
from warehouse.sources.refresh import STEPS


class MarketResource(dg.ConfigurableResource[MarketRun | None]):
    """The market that the run's partition names. None if it has none."""

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[MarketRun | None]:
        run, log = context.run, context.log
        assert run is not None
        assert log is not None
        markets, name = known_markets(), run.tags.get(PARTITION_TAG, "")
        if not name:
            yield None
            return
        if name not in markets:
            raise unknown("market", name, markets)
        selection = Selection.of(run)
        fetch = {"true": True, "false": False}.get(run.tags.get(LIVE_TAG, "").lower())
        if run.job_name == "build" or (fetch is None and not selection.assets & set(STEPS)):
            fetch = False
        with progress_to(log.info), ExitStack() as closing:
            yield MarketRun(
                markets[name],
                closing,
                watched=True,
                fetch=fetch,
                accept_drop=run.tags.get(ACCEPT_DROP_TAG, "").lower() == "true",
                scheduled="dagster/schedule_name" in run.tags,
                selection=selection,
            )
