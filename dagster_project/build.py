"""Run the build job in this process."""

import threading

import dagster as dg
from dagster._core.errors import DagsterAssetCheckFailedError

from candy_engine.errors import InputError
from dagster_project.definitions import defs
from warehouse.edits import Changes
from warehouse.home import MarketFolder
from warehouse.staging import staged

_ONE_RUN = threading.Lock()  # Dagster's in-process runs share global state


def build_market(folder: MarketFolder, changes: Changes) -> None:
    """Build and publish a market, or raise and leave its folder and warehouse as they were."""
    config = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    offline = {"telemetry": {"enabled": False}}
    job = defs.resolve_job_def("build")
    with (
        staged(folder) as staging,
        _ONE_RUN,
        dg.DagsterInstance.ephemeral(settings=offline) as instance,
    ):
        staging.change(changes)
        try:
            job.execute_in_process(config, instance=instance, resources={"staging": staging})
        except DagsterAssetCheckFailedError as error:
            raise InputError(_problems(instance)) from error
        except dg.DagsterUserCodeExecutionError as error:
            raise error.user_exception from None


def _problems(instance: dg.DagsterInstance) -> str:
    evaluated = dg.DagsterEventType.ASSET_CHECK_EVALUATION
    entries = instance.all_logs(instance.get_run_ids()[0], evaluated)
    checks = [entry.get_dagster_event().asset_check_evaluation_data for entry in entries]
    return "\n".join(str(check.metadata["problems"].value) for check in checks if not check.passed)
