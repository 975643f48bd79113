"""Run a job in this process."""

import threading
from contextlib import ExitStack

import dagster as dg
from dagster._core.errors import DagsterAssetCheckFailedError

from candy_engine.errors import InputError
from dagster_project.definitions import defs
from dagster_project.resources import MarketRun
from warehouse.edits import Changes
from warehouse.home import MarketFolder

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
    offline = {"telemetry": {"enabled": False}}
    with _ONE_RUN, dg.DagsterInstance.ephemeral(settings=offline) as instance:
        instance.add_dynamic_partitions("markets", ["this"])
        try:
            defs.resolve_job_def(job).execute_in_process(
                config, instance=instance, partition_key="this", resources={"market": market}
            )
        except DagsterAssetCheckFailedError as error:
            raise InputError(_problems(instance)) from error
        except dg.Failure as failure:
            raise InputError(str(failure.description)) from None
        except dg.DagsterUserCodeExecutionError as error:
            raise error.user_exception from None


def _problems(instance: dg.DagsterInstance) -> str:
    evaluated = dg.DagsterEventType.ASSET_CHECK_EVALUATION
    entries = instance.all_logs(instance.get_run_ids()[0], evaluated)
    checks = [entry.get_dagster_event().asset_check_evaluation_data for entry in entries]
    return "\n".join(str(check.metadata["problems"].value) for check in checks if not check.passed)
