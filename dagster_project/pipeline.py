"""Dagster's UI and daemon on this machine, with their history kept in `CANDY_HOME`."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import dagster as dg
import httpx
from filelock import FileLock, Timeout

from candy_engine.errors import InputError
from dagster_project.markets import register_markets
from warehouse.home import home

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


def run_pipeline(port: int, ready: Callable[[str], None]) -> int:
    """Serve until a signal, and return Dagster's exit code. `ready` gets the URL of the UI."""
    folder = home() / "dagster"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "pipeline.lock", timeout=0):
            _prepare(folder)
            return _serve(folder, port, ready)
    except Timeout:
        raise InputError(f"`candy pipeline` is running already for {home()}.") from None


def _prepare(folder: Path) -> None:
    if not (settings := folder / "dagster.yaml").exists():
        settings.write_text(_SETTINGS, encoding="utf-8")
    with dg.DagsterInstance.from_config(str(folder)) as instance:
        register_markets(instance)
        # A run that was cut off would hold the queue for good.
        left = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]
        for run in instance.get_runs(
            dg.RunsFilter(statuses=[*left, dg.DagsterRunStatus.CANCELING])
        ):
            instance.report_run_failed(run, "The pipeline stopped before this run ended.")


def _serve(folder: Path, port: int, ready: Callable[[str], None]) -> int:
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
            if _answers(url := f"http://{HOST}:{port}", dagster):
                ready(url)
            return dagster.wait() or 1  # it has no good reason to stop by itself
        except KeyboardInterrupt:
            dagster.terminate()
            dagster.wait()
            return 0


def _answers(url: str, dagster: "subprocess.Popen[bytes]") -> bool:
    while dagster.poll() is None:
        with suppress(httpx.TransportError):
            if httpx.get(f"{url}/server_info", trust_env=False).is_success:
                return True
        time.sleep(0.25)
    return False
