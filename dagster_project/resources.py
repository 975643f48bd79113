"""What the assets of one run share."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from warehouse.build.staging import Staging, staged
from warehouse.market.edits import Changes, latest
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import read_inputs
from warehouse.market.lock import build_lock
from warehouse.sources.refresh import Refresh, awaits_fetch

if TYPE_CHECKING:
    from dagster_project.steps import Selection

PARTITION_TAG = "dagster/partition"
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
    selection: "Selection | None" = None
    """What the run holds, if it may be less than a whole job."""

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
