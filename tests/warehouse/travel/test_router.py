"""Road times from an OSRM server, here a stand-in on loopback."""

import json
import sys
import uuid
from importlib.util import find_spec
from pathlib import Path

import pytest

from candy_engine import InputError
from service import call
from service.core.builds import rebuild
from service.core.operation import Context
from service.features.planning.operations.plan import SitesRequest
from service.features.planning.sweep.solve import solve
from service.features.planning.sweep.sweep import Sweep
from tests.support.prerequisites import sample
from tests.support.river_market import RIVER, STORES, ZONES, crow_km, osrm, town
from warehouse.build import published
from warehouse.market.home import find_market
from warehouse.market.inputs import change_stamp, read_inputs
from warehouse.travel.osrm import Router

NEW = {"lon": -93.641, "lat": 41.531}


@pytest.fixture
def router():
    with osrm() as served:
        yield served


def by_road(folder, router):
    # Answers are cached by address, and ports are used again.
    return town(folder, f'url = "{router.url}"\nvintage = "{uuid.uuid4()}"')


def run(market, **arguments):
    result = call("what_if", market=market, **arguments)
    caveats = {note["code"]: note["message"] for note in result["caveats"]}
    return {store["id"]: store["revenue"] for store in result["stores"]}, caveats


@pytest.mark.acceptance
def test_a_store_behind_a_river_draws_less_by_road(router, tmp_path):
    router.most, router.statuses = 7, [503, 429]
    roads, straight = by_road(tmp_path / "a", router), town(tmp_path / "b")
    assert run(roads)[0]["east"] < 0.7 * run(straight)[0]["east"]
    areas = call("drive_time_areas", market=roads, store="east")
    assert areas["travel"] == "osrm"
    assert areas["areas"][-1]["zones"] == [id for id, (lon, _) in ZONES.items() if lon > RIVER]

    asked = router.pairs
    assert call("find_sites", market=roads, budget=900_000)["picks"]
    rebuild(find_market(roads))
    assert router.pairs == asked


def test_new_points_and_longer_reaches_are_routed_on_demand(router, tmp_path):
    router.km = crow_km
    roads, straight = by_road(tmp_path / "a", router), town(tmp_path / "b")
    for arguments in ({"add": [NEW]}, {"max_km": 25}, {"add_competitors": [NEW | {"lat": 41.52}]}):
        revenue, caveats = run(roads, **arguments)
        assert revenue == pytest.approx(run(straight, **arguments)[0])
        assert "snapped_to_zone" not in caveats


def test_a_sweep_values_an_added_store_by_road(router, tmp_path):
    beside_the_river = {"lon": -93.654, "lat": 41.53}
    asked = {"market": by_road(tmp_path / "m", router), "budget": 3e5, "add": [beside_the_river]}
    sweep = Sweep(
        [SitesRequest.parse(asked)], Context(), {"beta": [2.0]}, None, 0, tmp_path / "out"
    )
    gain = call("find_sites", beta=2, **asked)["gain"]
    assert solve(case := sweep.cases[0], sweep._markets[case.market])["gain"] == pytest.approx(gain)


def test_a_replaced_map_makes_the_warehouse_stale(tmp_path):
    folder, seen = find_market(town(tmp_path / "m", 'file = "roads.osm.pbf"')), []
    for roads in (b"old", b"newer"):
        (tmp_path / "m/roads.osm.pbf").write_bytes(roads)
        seen += [read_inputs(folder).fingerprint, change_stamp(folder)]
    assert len(set(seen)) == 4


def test_a_router_that_goes_down_leaves_the_last_good_times(router, tmp_path, monkeypatch):
    market = by_road(tmp_path / "m", router)
    before = run(market)
    router.statuses = [502] * 4
    assert "answered with status 502" in run(market, add=[NEW])[1]["snapped_to_zone"]
    assert run(market) == before
    monkeypatch.setattr(published, "_SECONDS_WITHOUT_ROUTER", 0)
    assert "snapped_to_zone" not in run(market, add=[NEW])[1]

    stores = Path(market) / "stores.csv"
    kept = stores.read_text()
    stores.write_text(f"{kept}\nthird,-93.62,41.54")
    router.km = lambda *_: None
    with pytest.raises(InputError, match="finds no route in this market"):
        run(market)
    stores.write_text(kept)
    assert run(market) == before


def test_a_reach_that_cannot_be_routed_is_refused(router, tmp_path):
    market = town(tmp_path / "m", f'url = "{router.url}"\nvintage = "short"\nreach_km = 1')
    (tmp_path / "m/zones.csv").write_text("id,lon,lat,pop\na,-93.7,41.5,9\nb,-93.3,41.5,9")
    run(market)
    router.statuses = [500] * 4
    with pytest.raises(InputError, match=r"trips of up to 30 km .* cover 5 km .* status 500"):
        run(market, max_km=30)


def test_points_with_no_road_are_flagged_and_reach_nothing(router, tmp_path):
    router.roadless, router.off_road = {ZONES["0104"]}, {STORES["west"]: 900}
    market = by_road(tmp_path / "m", router)
    assert "west, zone 0104" in run(market)[1]["far_from_road"]
    query = "SELECT \"to\" FROM travel_times WHERE zone = '0104'"
    assert call("run_sql", market=market, query=query)["rows"] == [["0104"]]


def test_a_router_that_is_not_there(tmp_path):
    with osrm() as router:
        market = by_road(tmp_path / "m", router)
    with pytest.raises(InputError, match=r"OSRM server at 127.0.0.1:\d+ could not be reached"):
        run(market)


@pytest.mark.skipif(find_spec("osrm") is not None, reason="the roads extra is installed")
def test_a_pbf_file_says_what_it_needs(tmp_path):
    market = town(tmp_path / "m", 'file = "roads.osm.pbf"')
    (tmp_path / "m/roads.osm.pbf").touch()
    needed = "Python 3.12" if sys.version_info < (3, 12) else "`roads` extra"
    with pytest.raises(InputError, match=needed):
        run(market)


def test_a_genuine_table_reply():
    reply = json.loads(sample("osrm_table.json").read_bytes())
    points = [tuple(one["location"]) for one in reply["sources"]]
    table = Router("OSRM", lambda *_: reply, 100).table(points, points)
    assert table.seconds.tolist() == reply["durations"]
    assert table.seconds[0, 1] != table.seconds[1, 0]
