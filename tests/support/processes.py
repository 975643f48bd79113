"""The command, run in a process of its own."""

import os
import subprocess
import sys
from contextlib import suppress

import psutil

from tests.support.files import ROOT

CANDY = [sys.executable, "-m", "service"]
KILLED = 15 if sys.platform == "win32" else -9
"""The exit code of a process that psutil killed."""
_KILLED_HALF_WAY = """
import sys, psutil
from service.cli.main import main
from warehouse.build.staging import Staging

Staging.run_baseline = lambda _: psutil.Process().kill()
main(sys.argv[1:])
"""


def candy(*words, stdin=None, cwd=None, **env):
    return subprocess.run(
        [*CANDY, *map(str, words)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env=environment(**env),
        timeout=600,
    )


def killed_while_it_builds(*words):
    """Run a command, and kill it when the staging file is half written."""
    done = subprocess.run(
        [sys.executable, "-c", _KILLED_HALF_WAY, *map(str, words)], env=environment()
    )
    assert done.returncode == KILLED


def environment(**env):
    ours = {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8"}
    return os.environ | ours | {key: str(value) for key, value in env.items()}


def stop(process, seconds=20):
    """End a process and all that it started. On Windows, `terminate` leaves its children."""
    children = []
    if sys.platform == "win32" and process.poll() is None:
        children = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()
    psutil.wait_procs(children, seconds)
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
