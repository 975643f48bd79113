"""What Dagster loads."""

import dagster as dg

from dagster_project.assets import ASSETS
from dagster_project.checks import CHECKS
from dagster_project.launched import MarketResource
from dagster_project.markets import market_list
from dagster_project.resources import LIVE_TAG
from dagster_project.schedule import monthly_refresh
from dagster_project.sources import SOURCES, no_large_drop, snapshot

_WAREHOUSE = [snapshot, *ASSETS]

defs = dg.Definitions(
    assets=[*SOURCES, *_WAREHOUSE],
    asset_checks=[no_large_drop, *CHECKS],
    jobs=[
        dg.define_asset_job(
            "build", _WAREHOUSE, description="Build and publish a market from its files, offline."
        ),
        dg.define_asset_job(
            "refresh",
            description="Fetch a market from the public sources, then build and publish it.",
            tags={LIVE_TAG: "true"},
        ),
    ],
    resources={"market": MarketResource()},
    schedules=[monthly_refresh],
    sensors=[market_list],
    # The steps share one staging file and one lock, so they share one process.
    executor=dg.in_process_executor,
)
