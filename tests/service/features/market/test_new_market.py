"""`candy market new`, with every source off."""

import tomllib

import polars as pl
import pytest

from service import call
from tests.support.results import codes
from warehouse.market.home import find_market, market_names
from warehouse.national import tables

STORES = "name,lat,lon\nBoise,43.615,-116.202\nNampa,43.578,-116.56\n"


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


def settings_of(name):
    return tomllib.loads((find_market(name).path / "market.toml").read_text())


def test_a_list_of_stores_makes_a_market_that_plans_and_screens(run, tmp_path):
    (tmp_path / "stores.csv").write_text(STORES)
    said = run("market", "new", "idaho", "--stores", "stores.csv")
    assert "2 stores" in said
    assert "no competitors" in said
    assert {"16001", "16027"} <= set(settings_of("idaho")["area"]["counties"])
    plan = call("find_sites", market="idaho", budget=2e6, effort="quick")
    assert len(plan["picks"]) == 2
    assert "no_competitors" in codes(plan)
    assert "reach_past_edge" not in codes(plan)
    assert any("US Census Bureau" in source["message"] for source in plan["sources"])
    assert call("overlay_suitability", market="idaho")["cells"]


def test_a_circle_holds_the_tracts_within_it(run):
    run("market", "new", "boise", "--around", "Boise, ID", "--km", 20, "--trade", "candy")
    at = settings_of("boise")["area"]["around"]
    north, east = pl.col("lat") - at["lat"], (pl.col("lon") - at["lon"]) * 0.724
    near = tables.tracts().filter((north**2 + east**2).sqrt() * 111.195 <= 20)
    market = call("describe_market", market="boise")
    assert market["population"] == pytest.approx(near["pop"].sum(), rel=0.02)
    assert market["buffer"]["population"] > 100_000
    assert "no_segments" in codes(market)


def test_puerto_rico_is_made_and_waits_for_a_live_build(run):
    assert "candy build --live" in run("market", "new", "pr", "--states", "Puerto Rico")
    assert "do not cover Puerto Rico" in run("plan", "--market", "pr", exits=2)


@pytest.mark.parametrize(
    ("words", "stores", "cause"),
    [
        ([], "", "Give --stores"),
        (["--us", "--from", "atlanta"], "", "Give --stores"),
        (["--states", "IA", "--km", 5], "", "--km goes with"),
        (["--around", "Boise, ID", "--km", 0], "", "--km"),
        (["--around", "44.9,-114.9", "--km", 1], "", "No tract"),
        (["--states", "IA", "--skip-bad"], "", "File options"),
        (["--stores", "s.csv"], "lat,lon\n43.6,116.2\n", "the other sign on its longitude"),
        (["--stores", "s.csv"], "lon,lat\n43.6,-116.2\n", "swapped"),
        (["--stores", "s.csv"], "lon,lat\n-0.1,51.5\n", "None of the stores is in the United"),
    ],
)
def test_a_market_that_cannot_be_made_leaves_nothing(words, stores, cause, run, tmp_path):
    (tmp_path / "s.csv").write_text(stores)
    assert cause in " ".join(run("market", "new", "x", *words, exits=2).split())
    assert "x" not in market_names()
