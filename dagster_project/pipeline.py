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
from dagster_project.instance import dagster_home, open_instance, run_lock
from dagster_project.markets import register_markets, runs_in_progress
from warehouse.market.home import home

HOST = "127.0.0.1"  # the UI has no sign-in, and can run code
_STATE = """{
  instance { daemonHealth { daemonStatus(daemonType: "SCHEDULER") { required healthy } } }
  workspaceOrError { ... on Workspace { locationEntries { locationOrLoadError {
    ... on PythonError { message }
    ... on RepositoryLocation { repositories { schedules { scheduleState { status } } } }
  } } } }
}"""
_CANCEL = """mutation ($run: String!) {
  terminateRun(runId: $run, terminatePolicy: MARK_AS_CANCELED_IMMEDIATELY) { __typename }
}"""
_SECONDS_FOR_SCHEDULER = 60
_SECONDS_BETWEEN_CLEANUPS = 15
_SECONDS_TO_STOP = 10

Ready = Callable[[str, bool], None]
"""Gets the URL of the UI, and whether the schedule is running."""


def run_pipeline(port: int, starting: Callable[[], None], ready: Ready) -> int:
    """Serve until a signal, and return Dagster's exit code. A bad setting is refused first."""
    import_module("dagster_project.definitions")  # it reads the settings in the environment
    try:
        with FileLock(dagster_home() / "pipeline.lock", timeout=0), open_instance() as instance:
            register_markets(instance)
            starting()
            return _serve(instance, port, ready)
    except Timeout:
        raise InputError(f"`candy pipeline` is running already for {home()}.") from None


def _serve(instance: dg.DagsterInstance, port: int, ready: Ready) -> int:
    folder, earlier = dagster_home(), {run.run_id for run in runs_in_progress(instance)}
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
            while dagster.poll() is None:
                # A run that was cut off would hold the queue for good.
                for run_id in abandoned_runs(instance, earlier):
                    _graphql(url, _CANCEL, run=run_id)
                with suppress(subprocess.TimeoutExpired):
                    dagster.wait(_SECONDS_BETWEEN_CLEANUPS)
            return dagster.returncode or 1  # it has no good reason to stop by itself
        except KeyboardInterrupt:
            return 0
        finally:
            _stop(dagster)


def _stop(dagster: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32" and dagster.poll() is None:
        import psutil

        # Windows has no SIGTERM, and a killed Dagster would leave its UI and daemon running.
        # Ctrl-C reaches them all, so they first get time to stop by themselves.
        with suppress(psutil.NoSuchProcess):
            children = psutil.Process(dagster.pid).children(recursive=True)
            for child in psutil.wait_procs(children, _SECONDS_TO_STOP)[1]:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
    dagster.terminate()
    dagster.wait()


def abandoned_runs(instance: dg.DagsterInstance, earlier: set[str]) -> list[str]:
    """The ids of unfinished runs whose process is gone.

    They are those of a killed `candy build`, and those `earlier` ones that the last pipeline left.
    """
    abandoned = []
    for run in runs_in_progress(instance):
        lock = run_lock(run.run_id)
        if run.run_id in earlier or Path(lock.lock_file).exists():
            with suppress(Timeout), lock:
                abandoned.append(run.run_id)
    return abandoned


def _await_schedule(url: str, dagster: "subprocess.Popen[bytes]") -> bool | None:
    """Whether the schedule runs, once the UI has loaded it. None if Dagster stops first."""
    give_up = math.inf
    while dagster.poll() is None:
        state = _graphql(url, _STATE)
        if state and (entries := state["workspaceOrError"]["locationEntries"]):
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


def _graphql(url: str, query: str, **variables: str) -> Any:
    with suppress(httpx.TransportError):
        request = {"query": query, "variables": variables}
        reply = httpx.post(f"{url}/graphql", json=request, trust_env=False)
        if reply.is_success:
            return reply.json()["data"]
    return None
