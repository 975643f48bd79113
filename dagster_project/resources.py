"""The staging warehouse that one run's assets share."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from dagster_project.assets import ASSETS
from warehouse.home import find_market
from warehouse.lock import build_lock
from warehouse.staging import Staging, staged


class StagingResource(dg.ConfigurableResource[Staging]):
    """Holds the market's lock and its staging file for the length of a run."""

    market: str = ""
    """A market's name or folder; by default `CANDY_MARKET`, or else Atlanta."""

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Staging]:
        chosen = context.run.asset_selection if context.run else None
        if chosen and not all(asset.key in chosen for asset in ASSETS):
            raise dg.Failure(
                "A warehouse is built and published whole, so materialize all assets together."
            )
        folder = find_market(self.market)
        with build_lock(folder), staged(folder) as staging:
            yield staging
