"""What Dagster loads."""

import dagster as dg

from dagster_project.assets import ASSETS
from dagster_project.checks import CHECKS
from dagster_project.resources import StagingResource

defs = dg.Definitions(
    assets=ASSETS,
    asset_checks=CHECKS,
    jobs=[dg.define_asset_job("build", description="Build and publish one market's warehouse.")],
    resources={"staging": StagingResource.configure_at_launch()},
    # The steps share one staging file and one lock, so they share one process.
    executor=dg.in_process_executor,
)
