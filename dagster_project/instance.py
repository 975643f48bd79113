"""The Dagster instance in `CANDY_HOME`, which holds the history of runs."""

from pathlib import Path
from typing import Any

import dagster as dg
from filelock import FileLock

from candy_engine.errors import InputError
from warehouse.market.home import home

_SETTINGS = """\
# Dagster's settings for `candy build` and `candy pipeline`. Any change that you make here is kept.
telemetry:
  enabled: false
nux:
  enabled: false
concurrency:
  runs:
    # The public sources ask not to be called in parallel.
    max_concurrent_runs: 1
run_monitoring:
  enabled: true
"""


def dagster_home() -> Path:
    (folder := home() / "dagster").mkdir(parents=True, exist_ok=True)
    return folder


def setup_lock() -> FileLock:
    """Two processes must not both create the instance's tables, or both add one partition."""
    return FileLock(dagster_home() / "setup.lock")


def run_lock(run_id: str) -> FileLock:
    """`candy build` holds it while it runs. Its file, with no holder, marks a killed run."""
    return FileLock(dagster_home() / f"run-{run_id}.lock", timeout=0)


def open_instance(overrides: dict[str, Any] | None = None) -> dg.DagsterInstance:
    with setup_lock():
        if not (settings := dagster_home() / "dagster.yaml").exists():
            settings.write_text(_SETTINGS, encoding="utf-8")
        try:
            # Despite its name, this opens a lasting instance when it is given a folder.
            return dg.DagsterInstance.local_temp(str(settings.parent), overrides)
        except Exception as error:  # YAML, Dagster and the classes that the file names have theirs
            cause = " ".join(str(error).split())[:200]
    raise InputError(
        f"Dagster cannot start from {settings}. Correct it, or delete it for a new one: {cause}"
    )
