"""In CI a skipped test fails the run, unless it needs a ../shared that the contributor lacks."""

import shutil
import subprocess
import sys

import pytest

from tests.support.files import ROOT
from tests.support.processes import environment

NEEDS_A_SAMPLE = "def test_it(): sample('reply.json')"


@pytest.mark.parametrize(
    ("test", "has_shared", "in_ci", "passes"),
    [
        (NEEDS_A_SAMPLE, False, True, True),
        (NEEDS_A_SAMPLE, True, True, False),
        (NEEDS_A_SAMPLE, True, False, True),
        ("@pytest.mark.skip\ndef test_it(): pass", True, True, False),
        ("@pytest.mark.xfail\ndef test_it(): assert False", True, True, False),
        ("pytest.importorskip('not_installed')", True, True, False),
    ],
    ids=["no shared folder", "a lost sample", "outside CI", "skip", "xfail", "a whole file"],
)
def test_only_the_want_of_a_shared_folder_excuses_a_skip(tmp_path, test, has_shared, in_ci, passes):
    tests = tmp_path / "clone" / "tests"
    shutil.copytree(ROOT / "tests/support", tests / "support")
    shutil.copy(ROOT / "tests/conftest.py", tests)
    imports = "import pytest\nfrom tests.support.prerequisites import sample\n"
    (tests / "test_it.py").write_text(imports + test)
    if has_shared:
        (tmp_path / "shared").mkdir()
    ci = "true" if in_ci else ""
    env = environment(CI=ci, PYTHONPATH=tests.parent, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
    env.pop("PYTEST_ADDOPTS", None)
    pytest_command = [sys.executable, "-m", "pytest"]
    done = subprocess.run(pytest_command, cwd=tests, env=env, capture_output=True, text=True)
    assert (done.returncode == 0) == passes, done.stdout
    assert ("1 skipped" if passes else "CI may skip no test") in done.stdout
