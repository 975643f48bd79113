"""Dagster's UI and daemon on this machine, with their history kept in `CANDY_HOME`."""

import math
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import dagster as dg
import httpx
from filelock import FileLock, Timeout

from candy_engine.errors import InputError
from dagster_project.markets import register_markets
from warehouse.market.home import home

HOST = "127.0.0.1"  # the UI has no sign-in, and can run code
_SETTINGS = """\
# Dagster's settings for `candy pipeline`. It keeps any change that you make here.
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
_STATE = """{
  instance { daemonHealth { daemonStatus(daemonType: "SCHEDULER") { required healthy } } }
  workspaceOrError { ... on Workspace { locationEntries { locationOrLoadError {
    ... on PythonError { message }
    ... on RepositoryLocation { repositories { schedules { scheduleState { status } } } }
  } } } }
}"""
_SECONDS_FOR_SCHEDULER = 60

Ready = Callable[[str, bool], None]
"""Gets the URL of the UI, and whether the schedule is running."""


def run_pipeline(port: int, starting: Callable[[], None], ready: Ready) -> int:
    """Serve until a signal, and return Dagster's exit code. A bad setting is refused first."""
    import_module("dagster_project.definitions")  # it reads the settings in the environment
    folder = home() / "dagster"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "pipeline.lock", timeout=0):
            _prepare(folder)
            starting()
            return _serve(folder, port, ready)
    except Timeout:
        raise InputError(f"`candy pipeline` is running already for {home()}.") from None


def _prepare(folder: Path) -> None:
    if not (settings := folder / "dagster.yaml").exists():
        settings.write_text(_SETTINGS, encoding="utf-8")
    try:
        instance = dg.DagsterInstance.from_config(str(folder))
    except Exception as error:  # YAML, Dagster and the classes that the file names each have theirs
        cause = " ".join(str(error).split())[:200]
        raise InputError(
            f"Dagster cannot start from {settings}. Correct it, or delete it for a new one: {cause}"
        ) from None
    with instance:
        register_markets(instance)
        # A run that was cut off would hold the queue for good.
        left = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]
        for run in instance.get_runs(
            dg.RunsFilter(statuses=[*left, dg.DagsterRunStatus.CANCELING])
        ):
            instance.report_run_failed(run, "The pipeline stopped before this run ended.")


def _serve(folder: Path, port: int, ready: Ready) -> int:
    words = ["dev", "--module-name", "dagster_project.definitions", "--log-level", "warning"]
    env = os.environ | {
        "CANDY_HOME": str(home()),
        "DAGSTER_HOME": str(folder),
        "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path),
        "PYTHONWARNINGS": "ignore",
    }
    command = [sys.executable, "-m", "dagster", *words, "--host", HOST, "--port", str(port)]
    # A background job inherits SIGINT as ignored, and Dagster would then ignore SIGTERM too.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with subprocess.Popen(command, cwd=folder, env=env, stdin=subprocess.DEVNULL) as dagster:
        try:
            url = f"http://{HOST}:{port}"
            if (running := _await_schedule(url, dagster)) is not None:
                ready(url, running)
            return dagster.wait() or 1  # it has no good reason to stop by itself
        except KeyboardInterrupt:
            return 0
        finally:
            dagster.terminate()
            dagster.wait()


def _await_schedule(url: str, dagster: "subprocess.Popen[bytes]") -> bool | None:
    """Whether the schedule runs, once the UI has loaded it. None if Dagster stops first."""
    give_up = math.inf
    while dagster.poll() is None:
        if (state := _state(url)) and (entries := state["workspaceOrError"]["locationEntries"]):
            location = entries[0]["locationOrLoadError"] or {}
            if "message" in location:
                raise InputError(f"Dagster could not load the pipeline: {location['message']}")
            if location:
                [schedule] = location["repositories"][0]["schedules"]
                daemon = state["instance"]["daemonHealth"]["daemonStatus"]
                on = daemon["required"] and schedule["scheduleState"]["status"] == "RUNNING"
                give_up = min(give_up, time.monotonic() + _SECONDS_FOR_SCHEDULER)
                if not on or daemon["healthy"] or time.monotonic() > give_up:
                    return bool(on and daemon["healthy"])
        time.sleep(0.25)
    return None


def _state(url: str) -> Any:
    with suppress(httpx.TransportError):
        reply = httpx.post(f"{url}/graphql", json={"query": _STATE}, trust_env=False)
        if reply.is_success:
            return reply.json()["data"]
    return None
