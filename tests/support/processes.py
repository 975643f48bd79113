"""The command, run in a process of its own."""

import os
import subprocess
import sys

from tests.support.files import ROOT

CANDY = [sys.executable, "-m", "service"]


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


def environment(**env):
    return os.environ | {"PYTHONPATH": str(ROOT)} | {key: str(value) for key, value in env.items()}
