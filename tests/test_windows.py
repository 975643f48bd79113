"""The other tests, on a Windows build of Python under Wine. Wine is not Windows."""

import os
import subprocess
import sys

import pytest

from tests.support.files import ROOT
from tests.support.prerequisites import NO_SHARED_FOLDER, SHARED, need

pytestmark = pytest.mark.acceptance
FOLDERS = ["candy_engine", "compatibility", "dagster_project", "service", "warehouse"]


def windows_python(*words):
    need(SHARED.exists(), NO_SHARED_FOLDER)
    need(sys.platform == "linux", "Wine is set up on Linux only")
    python = SHARED / "tools/windows-python"
    need(python.exists(), "../shared/tools/windows-python is absent")
    # With CI set, the tests that Wine must skip would fail. PYTHON would name a Linux program.
    env = {k: v for k, v in os.environ.items() if k != "CI" and not k.startswith("PYT")}
    return subprocess.run(
        [python, *words], cwd=ROOT, env=env, capture_output=True, text=True, errors="replace"
    )


@pytest.mark.parametrize("folder", [*FOLDERS, "."])
def test_the_tests_pass_under_wine(folder):
    others = [f"--ignore=tests/{name}" for name in FOLDERS if name != folder]
    done = windows_python("-m", "pytest", "--quiet", "--tb=short", f"tests/{folder}", *others)
    assert done.returncode == 0, done.stdout[-20_000:] + done.stderr
    assert " passed" in done.stdout


def test_the_windows_launcher_finds_python_and_passes_on_its_exit_code():
    done = windows_python("-c", "import subprocess; print(subprocess.call('cmd /c run unknown'))")
    assert "./run plan" in done.stdout
    assert done.stdout.split()[-1] == "2"
