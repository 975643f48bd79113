"""The monthly refresh of every market."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress

import dagster as dg

from candy_engine.errors import InputError
from dagster_project.assets import LIVE_TAG
from dagster_project.markets import register_markets
from warehouse.market.home import known_markets
from warehouse.market.inputs import read_inputs
from warehouse.sources.refresh import follows_sources

# Overture releases in the second half of each month.
_MONTHLY = "0 6 1 * *"
# Dagster accepts the 31st of a month that has none, and then never starts a run.
_NEVER = r"(?i)\S+\s+\S+\s+31\s+((0?[2469]|11|feb|apr|jun|sep|nov),?)+\s+\*"


def _runs(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest]:
    markets = known_markets()
    for name in register_markets(context.instance):
        try:
            live = follows_sources(read_inputs(markets[name]))
        except (ValueError, LookupError, AttributeError):
            live = False  # its own run will fail and say why, while the others go on
        yield dg.RunRequest(run_key=name, partition_key=name, tags={LIVE_TAG: str(live).lower()})


def _schedule(cron: str) -> dg.ScheduleDefinition:
    # Dagster only warns of a step such as */90, which it then runs too often.
    with (
        suppress(dg.DagsterInvalidDefinitionError, UserWarning),
        warnings.catch_warnings(action="error", category=UserWarning),
    ):
        if not re.fullmatch(_NEVER, cron):
            return dg.schedule(
                name="monthly_refresh",
                description="Fetches the markets that follow live sources, and rebuilds the rest.",
                job_name="refresh",
                cron_schedule=cron,
                default_status=dg.DefaultScheduleStatus.RUNNING,
            )(_runs)
    raise InputError(
        f"CANDY_SCHEDULE is {cron!r}; it must be a valid cron expression, such as {_MONTHLY!r}."
    )


monthly_refresh = _schedule(os.environ.get("CANDY_SCHEDULE", "").strip() or _MONTHLY)
