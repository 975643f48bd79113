"""What Dagster loads."""

import dagster as dg

from dagster_project.assets import ASSETS
from dagster_project.checks import CHECKS
from dagster_project.markets import market_list
from dagster_project.resources import MarketResource

defs = dg.Definitions(
    assets=ASSETS,
    asset_checks=CHECKS,
    jobs=[dg.define_asset_job("build", description="Build and publish one market's warehouse.")],
    resources={"market": MarketResource(whole=[asset.key.to_user_string() for asset in ASSETS])},
    sensors=[market_list],
    # The steps share one staging file and one lock, so they share one process.
    executor=dg.in_process_executor,
)
