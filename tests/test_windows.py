"""The other tests, on a Windows build of Python under Wine. Wine is not Windows."""

import os
import subprocess
import sys

import pytest

from tests.support.files import ROOT
from tests.support.prerequisites import NO_SHARED_FOLDER, SHARED, need

pytestmark = pytest.mark.acceptance
FOLDERS = ["candy_engine", "compatibility", "dagster_project", "service", "warehouse"]


@pytest.mark.parametrize("folder", [*FOLDERS, "."])
def test_the_tests_pass_under_wine(folder):
    need(SHARED.exists(), NO_SHARED_FOLDER)
    need(sys.platform == "linux", "Wine is set up on Linux only")
    python = SHARED / "tools/windows-python"
    need(python.exists(), "../shared/tools/windows-python is absent")
    others = [f"--ignore=tests/{name}" for name in FOLDERS if name != folder]
    # With CI set, the tests that Wine must skip would fail.
    env = {k: v for k, v in os.environ.items() if k != "CI" and not k.startswith("PYTEST_")}
    words = [python, "-m", "pytest", "--quiet", "--tb=short", f"tests/{folder}", *others]
    done = subprocess.run(
        words, cwd=ROOT, env=env, capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == 0, done.stdout[-20_000:] + done.stderr
    assert " passed" in done.stdout
