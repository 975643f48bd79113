"""The command, run in a process of its own."""

import os
import signal
import subprocess
import sys

from tests.support.files import ROOT

CANDY = [sys.executable, "-m", "service"]
_KILLED_HALF_WAY = """
import os, signal, sys
from service.cli.main import main
from warehouse.build.staging import Staging

Staging.run_baseline = lambda _: os.kill(os.getpid(), signal.SIGKILL)
main(sys.argv[1:])
"""


def candy(*words, stdin=None, cwd=None, **env):
    return subprocess.run(
        [*CANDY, *map(str, words)],
        input=stdin,
        capture_output=True,
        text=True,
        cwd=cwd,
        env=environment(**env),
        timeout=600,
    )


def killed_while_it_builds(*words):
    """Run a command, and kill it when the staging file is half written."""
    done = subprocess.run(
        [sys.executable, "-c", _KILLED_HALF_WAY, *map(str, words)], env=environment()
    )
    assert done.returncode == -signal.SIGKILL


def environment(**env):
    return os.environ | {"PYTHONPATH": str(ROOT)} | {key: str(value) for key, value in env.items()}
