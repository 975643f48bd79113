"""Live builds against synthetic sources on loopback."""

import json
import shutil

import pytest

from candy_engine import InputError
from service import call
from service.core.builds import build_with_dagster, rebuild
from tests.support import source_replies, two_state_market
from tests.support.markets import bakery, copy_of_atlanta
from tests.support.processes import candy
from tests.support.source_server import KEY, Reply
from tests.support.two_state_market import rows
from warehouse.market.home import find_market


def codes(folder, **arguments):
    result = call("what_if", market=str(folder.path), **arguments)
    return {caveat["code"]: caveat["message"] for caveat in result["caveats"]}


@pytest.mark.parametrize("key", ["", KEY], ids=["summary_file", "data_api"])
@pytest.mark.acceptance
def test_atlanta_in_wire_formats_gives_the_bundled_baseline(key, sources, tmp_path, monkeypatch):
    monkeypatch.setenv("CENSUS_API_KEY", key)
    sources.hold(*source_replies.atlanta())
    live = find_market(str(copy_of_atlanta(tmp_path / "live")))
    shutil.rmtree(live.path / "snapshot")
    build_with_dagster(live, live=True)
    assert any(".dat" in path for path, *_ in sources.asked) != bool(key)

    found, bundled = (call("store_performance", market=m) for m in (str(live.path), "atlanta"))
    assert found["totals"] == pytest.approx(bundled["totals"], rel=5e-4)
    revenue = [[store["revenue"] for store in result["stores"]] for result in (found, bundled)]
    assert revenue[0] == pytest.approx(revenue[1], rel=1e-3)
    same = "SELECT geoid, county, place, pop, median_income, pop_2019, pop_2019_basis FROM tracts"
    assert rows(live, same) == rows(find_market("atlanta"), same)


@pytest.mark.acceptance
def test_from_counties_to_a_plan_and_then_offline(sources):
    made = candy("market", "new", "forks", "--counties", "20091; Jackson, MO", "--trade", "candy")
    assert "candy build --live --market forks" in made.stdout, made.stderr
    built = candy("build", "--live", "--market", "forks")
    assert "tracts 8" in built.stdout, built.stderr
    assert "acsdt5y2024-b05006.dat" in built.stderr
    folder = find_market("forks")
    sources.asked.clear()
    rebuild(folder)
    assert sources.asked == []

    plan = call("find_sites", market="forks", budget=2e6)
    assert plan["picks"]
    assert any(source_replies.RELEASE in source["message"] for source in plan["sources"])
    assert "points_outside_market" not in codes(folder)
    assert rows(folder, "SELECT id, chain, beyond_edge FROM competitors") == [
        (id, id == "c", id == "near") for id in ("a", "b", "c", "d", "e", "near")
    ]
    assert rows(folder, "SELECT id, reason FROM dropped_competitors") == [
        ("a2", "duplicate"),
        ("doubt", "low_confidence"),
        ("gone", "closed"),
    ]
    assert rows(folder, "SELECT category FROM other_places") == [("other",)]
    assert rows(folder, "SELECT median_income, jobs, share_25_34 FROM tracts LIMIT 2") == [
        (None, 0, 0.16),
        (61_000, 700, 0.16),
    ]
    margins = "SELECT measure, margin FROM tract_margins WHERE geoid = '20091000100'"
    some = {"pop": 0, "median_income": None, "child_share": 30 / 4000, "share_25_34": 60 / 4000}
    assert some.items() <= dict(rows(folder, margins)).items()
    assert rows(folder, "SELECT round(sum(pop)), any_value(allocated_by) FROM hexes") == [
        (34_800, "blocks")
    ]
    rings = call("site_profile", market=str(folder.path), lon=-94.64, lat=39.03)
    assert rings["apportioned_by"] == ["blocks"]


@pytest.mark.acceptance
def test_corrections_survive_a_release_that_changes_every_id(sources, tmp_path):
    folder = two_state_market.create(tmp_path / "m", competitors__excluded_names=["fudge"])
    build_with_dagster(folder, live=True)
    (folder.path / "corrections.csv").write_text(
        "action,id,name,lon,lat,size\ndrop,a\nresize,b,,,,3\nadd,,Mine,-94.64,39.03\nkeep,doubt\n"
    )
    renamed = [shop | {"id": f"new-{shop['id']}"} for shop in two_state_market.SHOPS]
    sources.hold(two_state_market.TRACTS, renamed)
    for _ in range(2):
        build_with_dagster(folder, live=True)
        assert dict(rows(folder, "SELECT name, size FROM competitors")) == {
            **dict.fromkeys(["Mine", "Kilwins Forks", "Taffy Town", "Maybe Mints", "Edge Sweets"]),
            "Cocoa Corner": 3,
        }
    assert "corrections_unmatched" not in codes(folder)
    with (folder.path / "corrections.csv").open("a") as file:
        file.write("drop,,Nowhere Nougat\n")
    assert "line 6" in codes(folder)["corrections_unmatched"]


@pytest.mark.acceptance
def test_competitors_are_corrected_from_the_command_line(tmp_path):
    market = copy_of_atlanta(tmp_path / "m")
    assert "K Chocolat" in candy("competitors", "drop", "k chocolat", CANDY_MARKET=market).stdout
    listed = candy("competitors", "--dropped", "--json", CANDY_MARKET=market)
    assert [(row["id"], row["reason"]) for row in json.loads(listed.stdout)] == [
        ("n1387058173", "correction")
    ]
    refused = candy("competitors", "resize", "Nobody", "2", CANDY_MARKET=market)
    assert (refused.returncode, "'Nobody'" in refused.stderr) == (2, True)


def test_a_large_drop_blocks_the_publish_until_it_is_accepted(sources, tmp_path):
    folder = two_state_market.create(tmp_path / "m")
    before = build_with_dagster(folder, live=True)
    fewer = [
        tract | {"pop": 2000} for tract in two_state_market.TRACTS[:4]
    ] + two_state_market.TRACTS[4:]
    sources.hold(fewer, two_state_market.SHOPS[:1])
    with pytest.raises(InputError) as refused:
        build_with_dagster(folder, live=True)
    assert "competitors fell by 80%, from 5 to 1" in str(refused.value)
    assert "population of county 20091 fell by 52%" in str(refused.value)
    assert rows(folder, "SELECT build FROM manifest") == [(before.id,)]
    assert (
        build_with_dagster(folder, accept_drop=True, live=True).tables["competitors"].num_rows == 1
    )


def test_what_a_source_does_not_publish_becomes_a_caveat(sources, tmp_path):
    kansas = "LODES8/ks/wac/ks_wac_S000_JT00_{}.csv.gz"
    sources.files[kansas.format(2021)] = sources.files.pop(kansas.format(2023))
    sources.faults = {
        "LODES8/mo": lambda _: Reply(status=404),
        "y2019": lambda _: Reply(status=404),
    }
    folder = two_state_market.create(
        tmp_path / "m", competitors__categories=["candy_store", "chocolateer"]
    )
    build_with_dagster(folder, live=True)
    found = codes(folder)
    assert "Kansas are of 2021" in found["older_jobs"]
    assert "Missouri" in found["no_jobs"]
    assert "8" in found["no_2019_population"]
    assert "Did you mean 'chocolatier'?" in found["category_not_found"]
    assert rows(folder, "SELECT count(jobs), count(pop_2019) FROM tracts") == [(4, 0)]
    assert "counties_not_fetched" not in found
    two_state_market.edit(folder, area__counties=["20091"])
    assert "29095" in codes(folder)["counties_not_fetched"]


def test_connecticut_keeps_its_blocks_jobs_and_history(sources, tmp_path):
    sources.hold(source_replies.grid({"09110": "Capitol"}), two_state_market.SHOPS)
    build_with_dagster(folder := two_state_market.create(tmp_path / "m", ["09110"]), live=True)
    assert rows(folder, "SELECT sum(jobs), sum(pop_2019) FROM tracts") == [(2100, 4 * 3900)]
    assert rows(folder, "SELECT block, geoid FROM blocks LIMIT 1") == [
        ("090030001001000", "09110000100")
    ]


def test_a_market_of_own_zones_fetches_only_its_competitors(sources, tmp_path):
    folder = find_market(str(bakery(tmp_path / "m")))
    (folder.path / "competitors.csv").unlink(missing_ok=True)
    two_state_market.edit(
        folder, competitors__source="overpass", competitors__osm_tags=["shop=confectionery"]
    )
    sources.files["interpreter"] = source_replies.overpass_reply(
        [source_replies.shop("", "Crumb", -93.68, 41.52)]
    )
    build_with_dagster(folder, live=True)
    [(_, form, _)] = sources.asked
    assert 'nwr["shop"="confectionery"](41.' in form["data"]
    assert rows(folder, "SELECT id, name FROM competitors") == [("n1", "Crumb")]


def test_a_live_build_gives_houston_a_demand_model(sources, tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(tmp_path))
    shops = [source_replies.shop("a", "Bean", -94.69, 39.01, "coffee_shop")]
    sources.hold(source_replies.grid({"48201": "Harris"}), shops)
    built = build_with_dagster(find_market("houston"), live=True)
    assert built.folder.path == tmp_path / "markets" / "houston"
    assert call("store_performance", market="houston")["totals"]["market"] > 0
    assert not any("transcribed" in source["credit"] for source in built.sources)
