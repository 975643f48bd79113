"""What a terminal shows of long work."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.processes import CANDY, environment

pytestmark = [
    pytest.mark.acceptance,
    pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminals"),
]


def interrupted_at(words, *command):
    """The exit code and all that the terminal got, if Ctrl-C is pressed when it shows `words`."""
    screen, terminal = os.openpty()
    process = subprocess.Popen(
        [*CANDY, *map(str, command)],
        stdin=subprocess.DEVNULL,
        stdout=terminal,
        stderr=terminal,
        env=environment(),
        start_new_session=True,
    )
    os.close(terminal)
    shown = b""
    try:
        while words.encode() not in shown:
            shown += os.read(screen, 4096)
        os.killpg(process.pid, signal.SIGINT)
        while more := read(screen):  # until every process that has the terminal is gone
            shown += more
        return process.wait(), shown.decode()
    finally:
        process.kill()
        os.close(screen)


def read(screen):
    try:
        return os.read(screen, 4096)
    except OSError:
        return b""


def test_long_work_shows_one_line_which_ctrl_c_wipes():
    command = "forecast", "--runs", 48_000, "--weeks", 520, "--demand-cv", 0.3
    code, shown = interrupted_at("%", *command)
    *_, last, wiped, after = filter(None, [*shown.split("\r"), "end"])
    assert code == 130
    assert last.startswith("Simulating the weeks: ")
    assert (wiped, after) == (" " * len(last.rstrip()), "end")


def test_a_long_sweep_is_announced_and_ctrl_c_ends_its_workers(tmp_path):
    command = "sweep", "--samples", 5000, "--workers", 2, "--out", tmp_path / "sweep"
    code, shown = interrupted_at("1/5000", *command)
    assert code == 130
    assert "5,000 plans over" in shown
    assert "ask for fewer cases" in shown
    assert "The same command resumes." in shown
    assert "Traceback" not in shown
