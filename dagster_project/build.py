"""`candy build`: run a job in this process, and record it in the history that the UI shows."""

from pathlib import Path
from uuid import uuid4

import dagster as dg

from candy_engine.errors import InputError
from dagster_project.assets import ACCEPT_DROP_TAG, FOLDER_TAG
from dagster_project.definitions import defs
from dagster_project.instance import open_instance, run_lock, setup_lock
from warehouse.market.home import MarketFolder, known_markets

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
# Capturing the output would take the terminal away from the progress bars.
_NO_CAPTURE = {
    "compute_logs": {
        "module": "dagster.core.storage.noop_compute_log_manager",
        "class": "NoOpComputeLogManager",
    }
}


def run_job(folder: MarketFolder, *, live: bool, accept_drop: bool) -> None:
    """Build and publish a market. If it raises, the folder and the warehouse are as they were."""
    partition, tags = folder.name, {ACCEPT_DROP_TAG: "true"} if accept_drop else {}
    if (namesake := known_markets().get(folder.name)) != folder:
        tags[FOLDER_TAG] = str(folder.path)
        partition = str(folder.path) if namesake else folder.name
    job, run_id = defs.resolve_job_def("refresh" if live else "build"), str(uuid4())
    with open_instance(_NO_CAPTURE) as instance:
        with setup_lock():
            instance.add_dynamic_partitions("markets", [partition])
        lock = run_lock(run_id)
        try:
            with lock:
                job.execute_in_process(_QUIET, instance, partition, tags=tags, run_id=run_id)
        except dg.Failure as failure:
            raise InputError(str(failure.description)) from None
        finally:
            Path(lock.lock_file).unlink(missing_ok=True)
