"""The ways that people get the product, each from the last commit."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.files import ROOT

pytestmark = pytest.mark.acceptance
WINDOWS = sys.platform == "win32"
STORES = """name,lon,lat
Ames,-93.62,42.03
Boone,-93.88,42.06
Nevada,-93.45,42.02
"""


def run(*words, cwd):
    """With a home of its own. The variables that turn every source off are kept."""
    env = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith(("CANDY_", "MAKE", "PYTHONPATH", "VENV")) or value == "off"
    }
    env |= {"CANDY_HOME": str(cwd.parent / "home"), "PYTHONIOENCODING": "utf-8"}
    done = subprocess.run(words, cwd=cwd, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_readmes_first_command_plans_in_a_fresh_clone(tmp_path):
    clone = tmp_path / "my clone"
    # As Git for Windows clones by default.
    run("git", "clone", "--config", "core.autocrlf=true", ROOT, clone, cwd=tmp_path)
    readme = (clone / "README.md").read_text(encoding="utf-8")
    first = next(line for line in readme.splitlines() if line.startswith("./run plan"))
    shells = [] if WINDOWS else [["sh", "-c"]]
    if powershell := shutil.which("powershell") or shutil.which("pwsh"):
        shells.append([powershell, "-NoProfile", "-Command"])
    for shell in shells:
        assert "$19,411,450" in run(*shell, first, cwd=clone)
    if not WINDOWS:
        assert "$19,411,450" in run("make", "plan", cwd=clone)
    assert run("git", "status", "--porcelain", cwd=clone) == ""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT, cwd=folder)
    (file,) = folder.glob("*.whl")
    return file


def test_the_wheel_is_small_and_holds_the_country(wheel):
    assert wheel.stat().st_size < 10_000_000
    names = set(zipfile.ZipFile(wheel).namelist())
    assert not {name.split("/")[0] for name in names} & {"sql", "tests", "benchmarks"}
    assert {"warehouse/bundled/us/zctas.parquet", "warehouse/fit/renewal.py"} <= names


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_all_works_offline_when_installed_outside_the_checkout(tmp_path, source, request):
    package = request.getfixturevalue("wheel") if source == "wheel" else f"git+{ROOT.as_uri()}"
    (work := tmp_path / "work").mkdir()
    programs = work / "env" / ("Scripts" if WINDOWS else "bin")
    run(sys.executable, "-m", "venv", "env", cwd=work)
    run(programs / "pip", "install", "--quiet", package, cwd=work)

    def candy(*words):
        said = run(programs / "candy", *words, cwd=work)
        return json.loads(said) if "--json" in words else said

    assert "$19,411,450" in candy("plan", "--map", "plan.html")
    assert "1200" in candy("sql", "--format", "csv", "SELECT count(*) FROM tracts")

    (work / "stores.csv").write_text(STORES)
    made = candy("market", "new", "ours", "--stores", "stores.csv", "--trade", "coffee", "--json")
    assert {"19015", "19169"} <= set(made["counties"])
    made = candy("market", "new", "bluffs", "--counties", "Pottawattamie, IA", "--json")
    assert made["counties"] == ["19155"]
    made = candy("market", "new", "boise", "--around", "Boise, ID", "--km", "30", "--json")
    assert "16001" in made["counties"]

    candy("market", "use", "ours")
    plan = candy("plan", "--json")
    assert plan["gain"] > 0
    assert all(pick["place"] for pick in plan["picks"])
    assert candy("screen", "--market", "boise", "--json")["hexes"][0]["pop"] > 0
    assert "Council Bluffs" in candy("profile", "Council Bluffs, IA", "--market", "bluffs")
