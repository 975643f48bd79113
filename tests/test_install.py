"""The ways that people get the product, each from the last commit."""

import os
import subprocess
import sys
import zipfile

import pytest

from tests.support.files import ROOT

pytestmark = pytest.mark.acceptance


def run(*words, cwd, **env):
    clean = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith(("CANDY_", "MAKE", "PYTHONPATH"))
    }
    done = subprocess.run(words, cwd=cwd, env=clean | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_make_plan_works_in_a_fresh_clone(tmp_path):
    run("git", "clone", ROOT, "clone", cwd=tmp_path)
    shown = run(
        "make", "plan", f"PYTHON={sys.executable}", cwd=tmp_path / "clone", XDG_DATA_HOME=tmp_path
    )
    assert "$19,411,450" in shown
    assert run("git", "status", "--porcelain", cwd=tmp_path / "clone") == ""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_candy_plan_works_when_installed_outside_the_checkout(tmp_path, source):
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, cwd=tmp_path)
        (package,) = tmp_path.glob("*.whl")
        tops = {name.split("/")[0] for name in zipfile.ZipFile(package).namelist()}
        assert not tops & {"sql", "tests", "benchmarks"}
        needed = {"warehouse/bundled/us/zctas.parquet", "warehouse/fit/renewal.py"}
        assert needed <= set(zipfile.ZipFile(package).namelist())
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    run("env/bin/pip", "install", "--quiet", package, cwd=tmp_path)
    shown = run("env/bin/candy", "plan", "--map", "plan.html", cwd=tmp_path, XDG_DATA_HOME=tmp_path)
    assert "$19,411,450" in shown
    assert "1200" in run(
        "env/bin/candy",
        "sql",
        "--format",
        "csv",
        "SELECT count(*) FROM tracts",
        cwd=tmp_path,
        XDG_DATA_HOME=tmp_path,
    )
