"""Imported travel matrices."""

import json
from functools import partial
from pathlib import Path

import pytest

from candy_engine import InputError
from service import call
from service.cli.main import main
from service.core.builds import current_build
from service.features.market.imports import importing, save_import
from tests.support.markets import copy_of_atlanta
from tests.support.processes import candy
from tests.support.river_market import RIVALS, STORES, ZONES, crow_km, town
from warehouse.imports.kinds import read_batch
from warehouse.imports.report import Report
from warehouse.market.home import find_market
from warehouse.market.inputs import read_inputs
from warehouse.market.settings import parse_settings
from warehouse.market.templates import STARTING_MAX_KM, settings_for
from warehouse.readers.formats import UserFile
from warehouse.readers.input_table import Choices

ENDS = ZONES | STORES | RIVALS
NEW = {"lon": -93.641, "lat": 41.531}


def matrix(length=crow_km, header="zone,to,km", ends=ENDS, most=99):
    rows = [(zone, to, length(ZONES[zone], ends[to])) for zone in ZONES for to in ends]
    lines = [f"{z},{to},{'' if km is None else km}" for z, to, km in rows if (km or 0) <= most]
    return "\n".join([header, *lines])


def read(text, inputs):
    return read_batch("travel", UserFile("trips.csv", text.encode()), inputs, Choices())


def batch(market, text):
    return read(text, read_inputs(find_market(market)))


def with_matrix(market, text):
    (file := Path(market).with_name("trips.csv")).write_text(text)
    with importing(folder := find_market(market), file, partial(read, text)) as one:
        Report.of(one.batch).check(skip_bad=False)
        save_import(one, folder)
    return market


def codes(result):
    return {note["code"]: note["message"] for note in result["caveats"] + result["sources"]}


def revenue(market, **arguments):
    return {s["id"]: s["revenue"] for s in call("what_if", market=market, **arguments)["stores"]}


@pytest.fixture(scope="module")
def straight(tmp_path_factory):
    return town(tmp_path_factory.mktemp("town") / "m")


@pytest.mark.acceptance
def test_straight_lines_as_minutes_give_the_straight_line_results(straight, tmp_path):
    market = town(tmp_path / "m", "reference_speed = 30")
    # As a spreadsheet saves it, without the zones' leading zeros.
    text = matrix(lambda a, b: 2 * crow_km(a, b), "Origin,Destination,Drive Time").replace(
        "\n0", "\n"
    )
    (file := tmp_path / "trips.csv").write_text(text)
    done = candy("import", "travel", file, "--market", market, "--json")
    assert json.loads(done.stdout)["good_rows"] == len(ZONES) * len(ENDS), done.stderr
    for reach in (2, 5, 30):
        assert revenue(market, max_km=reach) == pytest.approx(revenue(straight, max_km=reach))
    plans = [call("find_sites", market=m, budget=900_000) for m in (market, straight)]
    assert [p["geoid"] for p in plans[0]["picks"]] == [p["geoid"] for p in plans[1]["picks"]]
    assert plans[0]["gain"] == pytest.approx(plans[1]["gain"])
    assert "matrix" in codes(plans[0])["travel"]
    assert "straight" in codes(plans[1])["travel"]
    assert "snapped_to_zone" not in codes(plans[0])

    dragged = call("what_if", market=market, add=[NEW])
    assert "(0.1 km away)" in codes(dragged)["snapped_to_zone"]
    for new in (NEW, {"lon": -93.63, "lat": 41.522}):
        assert revenue(market, add=[new]) == pytest.approx(revenue(straight, add=[new]))


def test_trips_run_from_zone_to_outlet_and_blank_is_out_of_reach(tmp_path):
    def eastward_only(a, b):
        return crow_km(a, b) if a[0] <= b[0] else None

    market = with_matrix(town(tmp_path / "m"), matrix(eastward_only))
    areas = call("drive_time_areas", market=market, lon=-93.66, lat=41.515)["areas"]
    assert areas[-1]["zones"] == [id for id, (lon, _) in ZONES.items() if lon <= -93.66]
    query = "SELECT max(lon) FROM flows JOIN tracts USING (geoid) WHERE store_id = 'west'"
    assert call("run_sql", market=market, query=query)["rows"] == [[-93.7]]


def test_a_matrix_that_stops_short_is_never_taken_for_more(straight, tmp_path):
    market = with_matrix(town(tmp_path / "m"), matrix(most=5))
    assert revenue(market) == pytest.approx(revenue(straight))
    with pytest.raises(InputError, match=r"trips of up to 7 km .* cover 5"):
        revenue(market, max_km=7)
    areas = call("drive_time_areas", market=market, store="east")
    assert [int(area["minutes"]) for area in areas["areas"]] == [5, 7]
    assert "areas_cut_short" in codes(areas)
    assert "matrix_short" not in codes(areas)
    between_zones = [{"lon": -93.63, "lat": 41.522}]
    assert revenue(market, add=between_zones) == pytest.approx(revenue(straight, add=between_zones))

    with pytest.raises(InputError, match=r"stops at 3.* short of max_km 5.*max_km=3"):
        with_matrix(market, matrix(most=3))
    assert revenue(market) == pytest.approx(revenue(straight))
    Path(market, "travel.csv").write_text(matrix(most=3))  # as an earlier release stored it
    stored = call("what_if", market=market)
    assert "stops at 3" in codes(stored)["matrix_short"]
    assert current_build(find_market(market), print).market.trade.assumptions.max_km == 3
    assert (
        revenue(market) == revenue(market, max_km=5) == pytest.approx(revenue(straight, max_km=3))
    )


@pytest.mark.parametrize("trade", ["blank", "candy", "coffee"])
def test_every_new_market_starts_from_the_reach_that_gives_way(trade):
    settings = parse_settings(settings_for(trade, "New"))
    assert settings.to_trade().assumptions.max_km == STARTING_MAX_KM


@pytest.mark.acceptance
def test_a_new_markets_reach_gives_way_to_a_shorter_matrix(tmp_path):
    market, lines = town(tmp_path / "m"), town(tmp_path / "lines")
    for folder in (market, lines):
        Path(folder, "market.toml").write_bytes(settings_for("blank", "New"))

    def reach():
        return read_inputs(find_market(market)).settings.to_trade().assumptions.max_km

    with pytest.raises(InputError, match=r"stops at 3.* short of max_km 30"):
        with_matrix(market, matrix(most=3))
    with_matrix(market, matrix())
    assert reach() == 30

    (file := tmp_path / "short.csv").write_text(
        matrix(lambda a, b: 1.5 * crow_km(a, b), "zone,to,minutes", most=9)
    )
    done = candy("import", "travel", file, "--market", market, "--json")
    warnings = {one["code"]: one["message"] for one in json.loads(done.stdout)["warnings"]}
    assert "stops at 9 minutes, so max_km goes from 30 to 6." in warnings["reach_lowered"]
    assert reach() == 6
    assert revenue(market) == pytest.approx(revenue(lines, max_km=6))
    call("undo_change", market=market)
    assert reach() == 30


def test_a_fitted_market_takes_a_matrix_that_is_shorter_than_its_fit(tmp_path, run):
    market, places = town(tmp_path / "m"), dict(list(ZONES.items())[::4])
    sold = {f"s{n}": 400_000 + 30_000 * n for n in range(len(places))}
    stores = dict(zip(sold, ((lon + 0.002, lat) for lon, lat in places.values()), strict=True))
    lines = [f"{id},{lon},{lat},{sold[id]}" for id, (lon, lat) in stores.items()]
    Path(market, "stores.csv").write_text("\n".join(["id,lon,lat,sales", *lines]))
    call("apply_calibration", market=market, max_km=20, hold=["max_km"])
    short = matrix(ends=ZONES | stores | RIVALS, most=5)
    with pytest.raises(InputError, match=r"short of max_km 20.*max_km=5`"):
        with_matrix(market, short)
    run("market", "set", "trade.assumptions.max_km=5", "--market", market)
    assert revenue(with_matrix(market, short)) == pytest.approx(sold)


def test_an_outlet_keeps_its_own_rows_where_it_shares_a_point(tmp_path):
    market = town(tmp_path / "m", 'source = "straight"\nreach_km = 5')
    lon, lat = ZONES["0100"]
    (tmp_path / "m/stores.csv").write_text(f"id,lon,lat\na,{lon},{lat}\nb,{lon},{lat}")
    with_matrix(market, "zone,to,km\n0100,a,1\n0100,b,2\n0100,r1,\n0101,a,0\n0123,a,0")
    flows = (
        "SELECT captured FROM flows WHERE geoid = '0100' AND category = 'bread' ORDER BY store_id"
    )
    [[a], [b]] = call("run_sql", market=market, query=flows)["rows"]
    assert a == pytest.approx(4 * b)
    far = "SELECT count(*) FROM flows WHERE geoid = '0123'"
    assert call("run_sql", market=market, query=far)["rows"] == [[0]]
    assert {"matrix_zeros", "matrix_lacks_zones"} <= set(codes(call("what_if", market=market)))
    with pytest.raises(InputError, match="none between zones"):
        call("find_sites", market=market)


def test_a_moved_store_is_refused_by_name_and_the_advice_gets_it_moved(tmp_path, capsys):
    market = with_matrix(town(tmp_path / "m"), matrix())
    before, moved = revenue(market), STORES | {"west": (-93.66, 41.54)}
    stores, trips = tmp_path / "new.csv", tmp_path / "trips.csv"
    stores.write_text("id,lon,lat\n" + "".join(f"{n},{x},{y}\n" for n, (x, y) in moved.items()))
    trips.write_text(matrix(ends=ENDS | moved))

    def run(*words):
        return main([*map(str, words), "--market", market])

    assert run("import", "stores", stores) == 2
    said = " ".join(capsys.readouterr().err.split())
    assert "store 'west' by 3.1 km" in said
    assert "candy market set travel.source=straight" in said
    assert revenue(market) == before

    assert run("market", "set", "travel.source=straight") == 0
    assert run("import", "stores", stores) == 0
    as_the_crow_flies = revenue(market)
    assert run("import", "travel", trips) == 0
    assert revenue(market) == pytest.approx(as_the_crow_flies)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("0100,nowhere,1", "no store, competitor, candidate or zone 'nowhere'"),
        ("9,east,1", "no zone '9'"),
        ("0100,east,-1", "under 0"),
        ("0100,west,far", "should be a number"),
        ("0101,east,2", "two different lengths"),
    ],
)
def test_bad_rows_are_listed_by_line(rows, cause, straight):
    [bad] = Report.of(batch(straight, f"zone,to,minutes\n0101,east,1\n{rows}")).bad_rows
    assert (bad["line"], cause in bad["cause"]) == (3, True)


def test_the_ways_that_tools_write_no_route(straight):
    found = batch(straight, "zone,to,miles\n0100,east,inf\n0101,east,NaN\n0102,east,\n0103,east,2")
    assert found.good["km"].to_list() == [None, None, None, 2 * 1.609344]


def test_ids_that_zones_and_stores_share(tmp_path):
    market = town(tmp_path / "m")
    (tmp_path / "m/stores.csv").write_text("id,lon,lat\n0100,-93.66,41.5\ns,-93.6,41.5")
    head = "from;to;seconds;kind\n0101;0100;90,6"
    assert batch(market, f"{head}\n0101;s;1").good.select("kind", "minutes").row(0) == (
        "store",
        pytest.approx(1.51),
    )
    assert batch(market, f"{head}\n0101;0102;1").good["kind"].to_list() == ["zone", "zone"]
    mixed = "\n0101;s;1\n0101;0102;1"
    assert "could be a store or a zone" in Report.of(batch(market, head + mixed)).bad_lines()[0]
    assert batch(market, f"{head};Store{mixed}").good.height == 3


@pytest.mark.acceptance
def test_atlanta_as_a_full_matrix(tmp_path):
    market, file = str(copy_of_atlanta(tmp_path / "m")), tmp_path / "trips.csv"

    def points(query):
        return {id: at for id, *at in call("run_sql", query=query, max_rows=2000)["rows"]}

    zones = points("SELECT geoid, lon, lat FROM tracts")
    ends = zones | points(
        "SELECT id, lon, lat FROM stores UNION SELECT id, lon, lat FROM competitors"
    )
    lines = (f"{z},{to},{1.5 * crow_km(zones[z], ends[to])}\n" for z in zones for to in ends)
    file.write_text("zone,to,minutes\n" + "".join(lines))
    assert candy("import", "travel", file, "--market", market).returncode == 0
    assert revenue(market) == pytest.approx(revenue("atlanta"))
    gains = [call("find_sites", market=m, budget=10e6)["gain"] for m in (market, "atlanta")]
    assert gains[0] == pytest.approx(gains[1])
