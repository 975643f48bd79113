"""What the assets of one run share."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import dagster as dg

from candy_engine.errors import unknown
from warehouse.edits import Changes, latest
from warehouse.home import MarketFolder, known_markets
from warehouse.inputs import read_inputs
from warehouse.lock import build_lock
from warehouse.progress import progress_to
from warehouse.sources.refresh import STEPS, Refresh, awaits_fetch
from warehouse.staging import Staging, staged

LIVE_TAG = "candy/live"
ACCEPT_DROP_TAG = "candy/accept_drop"


@dataclass
class MarketRun:
    folder: MarketFolder
    closing: ExitStack
    """Closed when the run ends."""
    changes: Changes = field(default_factory=dict)
    """Files that reach the folder only if the run publishes."""
    locked: bool = False
    """Whether the caller holds the market's build lock."""
    watched: bool = False
    """Whether a UI will show the run, so that previews are worth making."""
    fetch: bool | None = False
    """Whether to fetch from the sources. None: only if there is nothing else to build from."""
    accept_drop: bool = False
    scheduled: bool = False

    @cached_property
    def live(self) -> bool:
        return awaits_fetch(read_inputs(self.folder)) if self.fetch is None else self.fetch

    @cached_property
    def refresh(self) -> Refresh:
        return Refresh(read_inputs(latest(self.folder)))

    @cached_property
    def staging(self) -> Staging:
        """Opened by the first step that needs it, so that a long download holds no lock."""
        if not self.locked:
            self.closing.enter_context(build_lock(self.folder))
        staging = self.closing.enter_context(staged(self.folder))
        staging.change(self.changes)
        return staging


class MarketResource(dg.ConfigurableResource[MarketRun]):
    """The market that the run's partition names."""

    whole: list[str]
    """The assets that a run has all of or none of."""

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[MarketRun]:
        run, log = context.run, context.log
        assert run is not None
        assert log is not None
        keys = run.asset_selection and [key.to_user_string() for key in run.asset_selection]
        if (chosen := run.step_keys_to_execute or keys) and not set(self.whole) <= set(chosen):
            raise dg.Failure(
                "A warehouse is built and published whole, so materialize all assets together."
            )
        markets, name = known_markets(), run.tags.get("dagster/partition", "")
        if name not in markets:
            raise unknown("market", name, markets)
        fetch = {"true": True, "false": False}.get(run.tags.get(LIVE_TAG, "").lower())
        if run.job_name == "build" or (chosen and not set(STEPS) <= set(chosen)):
            fetch = False
        with progress_to(log.info), ExitStack() as closing:
            yield MarketRun(
                markets[name],
                closing,
                watched=True,
                fetch=fetch,
                accept_drop=run.tags.get(ACCEPT_DROP_TAG, "").lower() == "true",
                scheduled="dagster/schedule_name" in run.tags,
            )
