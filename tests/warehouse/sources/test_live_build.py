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
from tests.support.refreshing import built_live, refreshed
from tests.support.source_server import KEY, REJECTED, Reply, always, at_first, hang_up
from tests.support.two_state_market import rows
from warehouse.build.run import BuildRun
from warehouse.market.home import find_market, home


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
    two_state_market.create(home() / "markets" / "forks")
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
    before = built_live(folder)
    fewer = [
        tract | {"pop": 2000} for tract in two_state_market.TRACTS[:4]
    ] + two_state_market.TRACTS[4:]
    sources.hold(fewer, two_state_market.SHOPS[:1])
    with pytest.raises(InputError) as refused:
        built_live(folder)
    assert "competitors fell by 80%, from 5 to 1" in str(refused.value)
    assert "population of county 20091 fell by 52%" in str(refused.value)
    assert rows(folder, "SELECT build FROM manifest") == [(before.id,)]
    assert built_live(folder, accept_drop=True).tables["competitors"].num_rows == 1


def test_one_command_outlasts_four_faults_and_a_second_downloads_nothing(sources, tmp_path, run):
    tracts = source_replies.bundled("19003")
    lon, lat = tracts[0]["lon"], tracts[0]["lat"]
    # The reach is 15 km, and the area ends within 2 km of its westernmost tract.
    west = min(tracts, key=lambda tract: tract["lon"])
    shops = [
        source_replies.shop("in", "Sugar Loft", lon, lat),
        source_replies.shop("buffer", "Edge Sweets", west["lon"] - 0.3, west["lat"]),
        source_replies.shop("far", "Distant Drops", west["lon"] - 0.45, west["lat"]),
    ]
    sources.hold(tracts, shops)
    [table] = [path for path in sources.files if path.endswith("2024-b01001.dat")]
    sources.files[table] += b"8600000US50841|1|1|1|1|1|1|1|1\n" * 40_000
    sources.faults = {
        "b19013": at_first(always(REJECTED), always(Reply(status=429))),
        "2024-b01001": at_first(hang_up(700_000)),
        "catalog": always(Reply(status=404)),
        "LODES8": always(Reply(status=403)),
    }
    folder = two_state_market.create(
        tmp_path / "m", ["19003"], area__buffer=True, trade__assumptions__max_km=15
    )
    points = "SELECT geoid, lon, lat, in_area FROM tracts"
    assert "no_segments" in codes(folder)
    before = rows(folder, points)

    said = run("build", "--live", "--market", folder.path)
    assert "Not fetched: LEHD LODES: it answered 403" in said
    assert f'candy build --live --market "{folder.path}"' in said
    found = codes(folder)
    assert "could not fetch these: jobs in Iowa. " in found["not_fetched"]
    assert not {"no_segments", "competitors_assumed"} & set(found)
    assert "competitors_assumed" in codes(folder, max_km=60)  # past where shops were looked for
    assert rows(folder, points) == before
    assert not all(row[-1] for row in before)
    assert rows(folder, "SELECT pop, share_25_34 > 0, jobs FROM tracts WHERE in_area") == [
        (tract["pop"], True, None) for tract in tracts
    ]
    assert rows(folder, "SELECT id FROM competitors ORDER BY id") == [("buffer",), ("in",)]
    ranges = [headers["Range"] for path, _, headers in sources.asked if path == table]
    assert ranges[-1] == f"bytes={2**19}-"

    sources.asked.clear()
    refreshed(folder)
    assert [path.partition("/")[0] for path, *_ in sources.asked] == ["catalog.json", "LODES8"]


def test_a_scheduled_run_waits_for_an_outage_to_pass(sources, tmp_path):
    sources.faults = {"mo_wac": at_first(*[always(Reply(status=503))] * 5)}
    with BuildRun(two_state_market.create(tmp_path / "m"), live=True, outage_waits=(0, 0)) as run:
        run.fetch("boundaries")
        assert sum(run.fetch("jobs")["jobs"].to_pylist()) == 6 * 700
    assert [path[7:9] for path, *_ in sources.asked if "wac" in path] == ["ks", *["mo"] * 6]


def test_puerto_rico_builds_beside_a_mainland_county(sources, tmp_path):
    island = source_replies.grid({"72127": "San Juan"}, -66.1, 18.4)
    shops = [source_replies.shop("a", "Dulces", -66.09, 18.41)]
    sources.hold(source_replies.bundled("19003") + island, shops)
    folder = two_state_market.create(tmp_path / "m", ["19003", "72127"], area__buffer=True)
    assert "no_puerto_rico" in codes(folder)
    built_live(folder)
    found = codes(folder, add=[{"lon": -66.08, "lat": 18.41}])
    assert not {"no_puerto_rico", "no_segments", "not_fetched"} & set(found)
    assert found["segments_undercounted"].endswith(": mideast, africa.")
    assert "Puerto Rico has no buffer" in found["reach_past_edge"]
    shares = "SELECT DISTINCT share FROM segments WHERE segment = 'latam' AND geoid LIKE '72%'"
    assert rows(folder, shares) == [(0.1,)]


def test_with_the_census_down_competitors_are_added_to_the_bundled_tracts(sources, tmp_path):
    tracts = source_replies.bundled("19003")
    sources.hold(tracts, [source_replies.shop("a", "Loft", tracts[0]["lon"], tracts[0]["lat"])])
    sources.faults = dict.fromkeys(["acs/", "500k"], always(Reply(status=503)))
    folder = two_state_market.create(tmp_path / "m", ["19003"], area__buffer=True)
    figures = "SELECT geoid, lon, pop, households, median_income, ST_AsText(geometry) FROM tracts"
    rebuild(folder)
    before = rows(folder, figures)
    built_live(folder)
    assert rows(folder, figures) == before
    assert rows(folder, "SELECT sum(jobs) FROM tracts") == [(700 * (len(tracts) - 1),)]
    assert rows(folder, "SELECT name FROM competitors") == [("Loft",)]
    assert {"no_segments", "not_fetched"} <= set(codes(folder))


def test_a_market_of_own_zones_fetches_only_its_competitors(sources, tmp_path):
    folder = find_market(str(bakery(tmp_path / "m")))
    (folder.path / "competitors.csv").unlink(missing_ok=True)
    two_state_market.edit(
        folder, competitors__source="overpass", competitors__osm_tags=["shop=confectionery"]
    )
    sources.files["interpreter"] = source_replies.overpass_reply(
        [source_replies.shop("", "Crumb", -93.68, 41.52)]
    )
    built_live(folder)
    [(_, form, _)] = sources.asked
    assert 'nwr["shop"="confectionery"](41.' in form["data"]
    assert rows(folder, "SELECT id, name FROM competitors") == [("n1", "Crumb")]


def test_a_live_build_gives_houston_a_demand_model(sources, tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(tmp_path))
    shops = [
        source_replies.shop("a", "Bean", -94.69, 39.01, "coffee_shop"),
        source_replies.shop("b", "Chez Nous", -94.67, 39.01, "cafe"),
    ]
    sources.hold(source_replies.grid({"48201": "Harris"}), shops)
    built = built_live(find_market("houston"), accept_drop=True)
    assert built.folder.path == tmp_path / "markets" / "houston"
    assert call("store_performance", market="houston")["totals"]["market"] > 0
    assert built.tables["competitors"]["kind"].to_pylist() == ["coffee_shop", "cafe"]
    assert not any("transcribed" in source["credit"] for source in built.sources)
