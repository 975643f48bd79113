"""What Dagster loads."""

import dagster as dg

from dagster_project.assets import LIVE_TAG, warehouse
from dagster_project.markets import market_list
from dagster_project.schedule import monthly_refresh
from warehouse.build.steps import SOURCES, STEPS

defs = dg.Definitions(
    assets=[warehouse],
    jobs=[
        dg.define_asset_job(
            "build",
            [step.name for step in STEPS if step not in SOURCES],
            description="Build and publish a market from its files, offline.",
        ),
        dg.define_asset_job(
            "refresh",
            description="Fetch a market from the public sources, then build and publish it.",
            tags={LIVE_TAG: "true"},
        ),
    ],
    schedules=[monthly_refresh],
    sensors=[market_list],
    executor=dg.in_process_executor,  # a run has one op, so a child process would only be slower
)
