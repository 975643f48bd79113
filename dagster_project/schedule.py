"""The monthly refresh of every market."""

import os
from collections.abc import Iterator

import dagster as dg

from dagster_project.markets import register_markets
from dagster_project.resources import LIVE_TAG
from warehouse.home import known_markets
from warehouse.inputs import read_inputs
from warehouse.sources.refresh import follows_sources

# Overture releases in the second half of each month.
_MONTHLY = "0 6 1 * *"


@dg.schedule(
    job_name="refresh",
    cron_schedule=os.environ.get("CANDY_SCHEDULE") or _MONTHLY,
    default_status=dg.DefaultScheduleStatus.RUNNING,
)
def monthly_refresh(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest]:
    """Fetches anew each market that came from live sources, and rebuilds the others."""
    markets = known_markets()
    for name in register_markets(context.instance):
        try:
            live = follows_sources(read_inputs(markets[name]))
        except (ValueError, LookupError, AttributeError):
            live = False  # its own run will fail and say why, while the others go on
        yield dg.RunRequest(run_key=name, partition_key=name, tags={LIVE_TAG: str(live).lower()})
