"""No address leaves the machine unasked."""

import os
import subprocess
import sys

import pytest

from service import call
from tests.support.files import saved
from tests.support.importing import batch_geocoder
from tests.support.markets import tiny
from tests.support.processes import CANDY, environment
from warehouse.market.consent import remember_geocoding

LIST = 'Name,Address\nMall,"2 Oak St, Atlanta, GA"\n'


@pytest.fixture
def town(tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CANDY_MARKET", str(folder := tiny(tmp_path / "town")))
    return folder


@pytest.fixture
def census(monkeypatch):
    with batch_geocoder({"2 Oak St": ("Exact", -84.35, 33.76)}) as service:
        monkeypatch.setenv("CANDY_CENSUS_GEOCODER_URL", service.url)
        yield service


def test_a_script_must_say_that_addresses_may_be_sent(run, town, census):
    file = saved(town, "broker.csv", LIST)
    for words in (
        ("evaluate", file),
        ("plan", "--candidates", file),
        ("import", "candidates", file, "--dry-run", "--skip-bad"),
    ):
        assert "--geocode" in run(*words, exits=2)
    assert call("read_sites", text=LIST)["question"]["about"] == "geocode"
    assert call("read_sites", text=LIST, geocode=False)["sites"] == []
    assert census.asked == []
    assert run("evaluate", file, "--geocode", "--json")["sites"][0]["lon"] == -84.35
    assert "--geocode" in run("evaluate", file, exits=2), "a flag is for one command"


@pytest.mark.parametrize("allowed", [True, False])
def test_the_markets_setting_outranks_the_remembered_answer(run, town, census, allowed):
    remember_geocoding(not allowed)
    with (town / "market.toml").open("a") as settings:
        settings.write(f"\n[privacy]\ngeocode = {str(allowed).lower()}\n")
    file = saved(town, "broker.csv", LIST)
    run("import", "candidates", file, "--dry-run", exits=0 if allowed else 2)
    assert len(census.asked) == allowed


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("answer", ["y", "n"])
def test_a_terminal_is_asked_once(run, town, census, answer):
    words = ["import", "candidates", saved(town, "broker.csv", LIST), "--dry-run"]
    code, (keyboard, terminal) = 0 if answer == "y" else 2, os.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    streams = {"stdin": terminal, "stderr": terminal, "stdout": subprocess.DEVNULL}
    assert subprocess.run([*CANDY, *words], env=environment(), **streams).returncode == code
    assert b"Census Bureau's geocoder" in os.read(keyboard, 4096)
    os.close(keyboard), os.close(terminal)
    assert "must be sent" not in run(*words, exits=code)
    assert len(census.asked) == (2 if answer == "y" else 0)
