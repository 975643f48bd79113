"""Run a job in this process."""

import threading
from contextlib import ExitStack

import dagster as dg
from dagster._core.errors import DagsterAssetCheckFailedError

from candy_engine.errors import InputError
from dagster_project.definitions import defs
from dagster_project.resources import MarketRun
from dagster_project.unrecorded import PARTITION, Events, unrecorded
from warehouse.market.edits import Changes
from warehouse.market.home import MarketFolder

_ONE_RUN = threading.Lock()  # Dagster's in-process runs share global state


def build_market(folder: MarketFolder, changes: Changes) -> None:
    """Build and publish a market offline, for a caller that holds its build lock.

    If it raises, the folder and the warehouse are as they were.
    """
    with ExitStack() as closing:
        _execute("build", MarketRun(folder, closing, changes, locked=True))


def refresh_market(folder: MarketFolder, *, accept_drop: bool) -> None:
    """Fetch, build and publish a market. It takes the build lock once the downloads are done."""
    with ExitStack() as closing:
        _execute("refresh", MarketRun(folder, closing, fetch=True, accept_drop=accept_drop))


def _execute(job: str, market: MarketRun) -> None:
    config = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    with _ONE_RUN, unrecorded(events := Events()) as instance:
        try:
            defs.resolve_job_def(job).execute_in_process(
                config, instance=instance, partition_key=PARTITION, resources={"market": market}
            )
        except DagsterAssetCheckFailedError as error:
            raise InputError("\n".join(events.problems)) from error
        except dg.Failure as failure:
            raise InputError(str(failure.description)) from None
        except dg.DagsterUserCodeExecutionError as error:
            raise error.user_exception from None
