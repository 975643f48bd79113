"""A market has no edge: Pottawattamie County, Iowa, lies across the river from Omaha."""

import numpy as np
import polars as pl
import pytest

from service import call
from service.features.market import creation
from tests.support.chains import crow_km, huff
from tests.support.histories import rows_of
from tests.support.results import codes
from warehouse.market.edits import edited_settings
from warehouse.market.home import lay_out
from warehouse.national import tables

COUNCIL_BLUFFS = {"lon": -95.8608, "lat": 41.2619, "name": "Broadway"}
ATLANTAS_EDGE = {"lon": -84.72, "lat": 33.93, "name": "Paulding line"}
TRACTS = tables.tracts()
COUNTY = TRACTS.filter(pl.col("geoid").str.starts_with("19155"))
REGION = TRACTS.filter(pl.col("lon").is_between(-98, -93.5), pl.col("lat").is_between(39.8, 42.8))


def made(folder, area=None, settings=None, **tables):
    inputs = creation.in_area(creation.starting_files("x", "blank"), area or POTTAWATTAMIE)
    files = {"market.toml": edited_settings(inputs.files["market.toml"], settings or {})}
    lay_out(folder, files | {f"{k}.csv": v.write_csv().encode() for k, v in tables.items()})
    return str(folder)


POTTAWATTAMIE = creation.Area(counties="19155")


@pytest.fixture(scope="module")
def county(tmp_path_factory):
    return made(tmp_path_factory.mktemp("county"))


def opened(market, **more):
    return call("what_if", market=market, add=[COUNCIL_BLUFFS], **more)


def sales(market, **more):
    return opened(market, **more)["scenario"]["revenue"]


def shops_among(tracts, seed=0):
    """A shop for every 1,000 households, near where they live."""
    rng, so_far = np.random.default_rng(seed), tracts["households"].cum_sum().to_numpy() // 1000
    homes = tracts[np.repeat(np.arange(len(tracts)), np.diff(so_far, prepend=0))]
    return homes.select(pl.col(axis) + rng.normal(0, 0.004, len(homes)) for axis in ("lon", "lat"))


@pytest.mark.parametrize("max_km", [30, 110])
def test_a_store_sells_what_it_would_among_all_the_tracts(county, max_km):
    income = REGION["median_income"].fill_null(77_449).clip(10_000) / 77_449
    demand = (REGION["households"] * 120 * income**0.4).to_numpy()
    truth = {"beta": 1.2, "alpha": 1, "max_km": max_km, "outside_option": 0.15}
    truth |= {"weight": 1, "zone_spread": 1.5}
    store = np.array([[COUNCIL_BLUFFS["lon"], COUNCIL_BLUFFS["lat"], 1]])
    zones = REGION.select("lon", "lat").to_numpy()
    result = opened(county, max_km=max_km)
    expected = huff(zones, demand, store, np.empty((0, 3)), truth)[0]
    assert result["scenario"]["revenue"] == pytest.approx(expected, rel=1e-3)
    assert "reach_past_edge" not in codes(result)


def test_the_market_is_the_area_and_what_we_draw_into_it(county):
    area = call("describe_market", market=county)
    assert (area["zones"], area["population"]) == (len(COUNTY), COUNTY["pop"].sum())
    near, far = opened(county), opened(county, max_km=110)
    assert near["baseline"]["market"] == pytest.approx(area["demand"])
    assert far["baseline"]["market"] == pytest.approx(area["demand"])
    assert area["demand"] < near["scenario"]["market"] < area["demand"] + sales(county)
    inflow = near["scenario"]["market"] - area["demand"]
    assert near["scenario"]["share"] == pytest.approx((sales(county) - inflow) / area["demand"])
    assert sum(near["breakdown"].values()) == pytest.approx(near["scenario"]["market"])


def test_a_saved_scenario_with_a_long_reach_is_compared_with_all_its_demand(county):
    call("save_scenario", market=county, name="far", add=[COUNCIL_BLUFFS], max_km=110)
    compared = call("compare_scenarios", market=county, b="far")
    assert compared["b"]["totals"]["revenue"] == pytest.approx(sales(county, max_km=110))
    assert "reach_past_edge" not in codes(compared)


def test_picks_stay_in_the_area(county):
    plan = call("find_sites", market=county, budget=5e6, effort="quick")
    assert [pick["geoid"][:5] for pick in plan["picks"]] == ["19155"] * 5
    with pytest.raises(ValueError, match="outside the area"):
        call("find_sites", market=county, require=["31055001800"])


def test_a_site_past_the_area_has_its_whole_reach(county, tmp_path):
    site = {"sites": [{"lon": -96.2, "lat": 41.25}]}
    omaha = made(tmp_path, creation.Area(counties="31055"))
    here, there = (call("evaluate_sites", market=one, **site) for one in (county, omaha))
    assert here["sites"][0]["sales"] == pytest.approx(there["sites"][0]["sales"], rel=1e-3)


def test_a_national_list_of_stores_is_fitted_where_its_reach_is_whole(tmp_path):
    """Stores stand every 20 km due east of Council Bluffs."""
    east = np.arange(12)
    stores = pl.DataFrame({"id": east * 20, "lon": -95.86 + east * 0.24, "lat": 41.4, "sales": 2e5})
    market = made(tmp_path, stores=stores)
    fit = call("calibrate", market=market, max_km=30)
    fitted = {int(store["id"]) for store in fit["stores"]}
    assert fitted >= {0, 20, 40, 60, 80, 100, 120, 140}
    assert max(fitted) < 220
    call("apply_calibration", market=market, max_km=30)
    assert not codes(opened(market, max_km=150)) & {"stale_fit", "sales_beyond_demand"}
    found = call("store_performance", market=market, max_km=60)["stores"]
    assert max(store["reach_missing"] for store in found if int(store["id"]) in fitted) <= 0.05


def test_sales_from_a_history_widen_the_buffer_for_a_fit_too(tmp_path):
    stores = pl.DataFrame([COUNCIL_BLUFFS | {"id": "a"}])
    market = made(tmp_path, stores=stores)
    rows_of(np.full((1, 60), 4e3), ["a"]).write_parquet(tmp_path / "history.parquet")
    query = "SELECT min(lon) FROM tracts"
    assert call("run_sql", market=market, query=query)["rows"][0][0] < COUNCIL_BLUFFS["lon"] - 0.75


def test_own_tracts_get_the_same_buffer(county, run, tmp_path, monkeypatch):
    expected = sales(county)
    monkeypatch.setenv("CANDY_HOME", str(tmp_path))
    COUNTY.write_csv(tmp_path / "tracts.csv")
    run("market", "new", "own", "--zones", tmp_path / "tracts.csv")
    assert sales("own") == pytest.approx(expected)


def test_rivals_are_assumed_where_their_list_stops(county, tmp_path):
    every = shops_among(REGION.filter(pl.col("geoid").str.starts_with("31")))
    inside = shops_among(COUNTY)
    whole = opened(made(tmp_path / "whole", competitors=pl.concat([inside, every])))
    cut = opened(market := made(tmp_path / "cut", competitors=inside))
    off = {"competitors.assume_beyond": False}
    uncontested = sales(made(tmp_path / "off", settings=off, competitors=inside))
    truth = whole["scenario"]["revenue"]
    assert cut["scenario"]["revenue"] == pytest.approx(truth, rel=0.15)
    assert uncontested > 2 * truth
    said = {caveat["code"]: caveat["message"] for caveat in cut["caveats"]}
    assert "Douglas County (NE)" in said["competitors_assumed"]
    assert "(NE)" not in str(whole["caveats"])
    assert call("describe_market", market=market)["competitors"] == len(inside)
    for place in ("Omaha, NE", "Lincoln, NE"):
        ring = call("site_profile", market=market, place=place, miles=[2])["rings"][0]
        assert (ring["population"] > 10_000, ring["competitors"]) == (True, None)

    # Omaha is no more listed for being in the area, though one shop strays over the river.
    stray = pl.concat([inside, pl.DataFrame({"lon": [-95.93], "lat": [41.26]})])
    both = made(tmp_path / "both", creation.Area(counties="19155,31055"), competitors=stray)
    assert sales(both) == pytest.approx(truth, rel=0.2)


def test_a_matrix_takes_the_buffer_that_it_has_trips_from(county, run, tmp_path):
    store = pl.DataFrame([COUNCIL_BLUFFS | {"id": "s1"}])
    km = crow_km(REGION.select("lon", "lat").to_numpy(), store.select("lon", "lat").to_numpy())
    trips = REGION.select(zone="geoid", to=pl.lit("s1"), km=km.ravel())
    near = trips.filter((pl.col("km") < 35) | pl.col("zone").is_in(COUNTY["geoid"].implode()))
    market = made(tmp_path / "market", stores=store)
    for rows in (near, near.filter(pl.col("zone").str.starts_with("19155"))):
        rows.write_csv(tmp_path / "trips.csv")
        run("import", "travel", tmp_path / "trips.csv", "--market", market)
        found = call("store_performance", market=market)["stores"][0]
        if rows is near:
            assert found["revenue"] == pytest.approx(sales(county), rel=1e-3)
        else:
            assert found["reach_missing"] > 0.85


def missing_share(site, loaded, km):
    away = crow_km(TRACTS.select("lon", "lat").to_numpy(), np.array([[site["lon"], site["lat"]]]))
    near = TRACTS.filter(away.ravel() <= km)
    return (
        near.filter(~pl.col("geoid").is_in(loaded))["households"].sum() / near["households"].sum()
    )


def test_zones_with_their_own_demand_say_what_a_reach_misses(tmp_path):
    market = made(tmp_path, zones=COUNTY.select("geoid", "lon", "lat", demand=1e5))
    share = missing_share(COUNCIL_BLUFFS, COUNTY["geoid"].to_list(), 30)
    judged = call("evaluate_sites", market=market, sites=[COUNCIL_BLUFFS])
    assert judged["sites"][0]["reach_missing"] == pytest.approx(share, abs=1e-4)
    assert f"Broadway {share:.0%}" in str(judged["caveats"])
    assert opened(market)["stores"][0]["reach_missing"] == pytest.approx(share, abs=1e-4)
    plan = call("find_sites", market=market, budget=1e6, effort="quick", min_gain=0)
    assert plan["picks"][0]["reach_missing"] > 0.5


def test_atlanta_says_what_a_reach_misses(run):
    loaded = [
        row[0] for row in call("run_sql", query="FROM tracts SELECT geoid", max_rows=2000)["rows"]
    ]
    downtown = {"lon": -84.39, "lat": 33.755}
    sites = call("evaluate_sites", sites=[ATLANTAS_EDGE, downtown])["sites"]
    assert {site["lon"]: site["reach_missing"] for site in sites} == {
        -84.72: pytest.approx(missing_share(ATLANTAS_EDGE, loaded, 8), abs=1e-4),
        -84.39: 0,
    }
    assert "Reach missing" in run("what-if", "--add", "general@33.93,-84.72")


def test_a_stored_market_keeps_its_figures_until_it_asks_for_a_buffer(county, run, tmp_path):
    old = dict.fromkeys(("area", "trade.reference_income", "trade.reference_child_share"))
    market = made(tmp_path, settings=old, zones=COUNTY)
    before, demand = opened(market), call("describe_market", market=market)["demand"]
    assert before["scenario"]["revenue"] < 0.5 * sales(county)
    assert "candy market set area.buffer=true" in str(before["caveats"])
    run("market", "set", "area.buffer=true", "area.counties=Polk, Story, IA", "--market", market)
    assert '["19153", "19169"]' in (tmp_path / "market.toml").read_text()
    assert sales(market) == pytest.approx(sales(county), rel=0.05)
    assert call("describe_market", market=market)["demand"] == pytest.approx(demand)


@pytest.mark.acceptance
def test_a_county_sells_as_the_nation_does(county, tmp_path):
    nation = made(tmp_path, creation.Area(us=True))
    assert sales(county) == pytest.approx(sales(nation), rel=0.001)
