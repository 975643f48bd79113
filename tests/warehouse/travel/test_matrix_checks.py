"""A matrix as other tools write it, and as it ages. Most run only the travel step of a build."""

import random

import polars as pl
import pytest

from candy_engine import InputError
from service import call
from service.cli.main import main
from tests.support.files import ROOT
from tests.support.importing import table
from tests.support.markets import BAKERY, PLAIN_HUFF
from tests.support.river_market import RIVALS, STORES, ZONES, crow_km
from warehouse.imports.kinds import KINDS, read_batch
from warehouse.imports.report import Report
from warehouse.market.inputs import Inputs
from warehouse.readers.formats import UserFile
from warehouse.readers.input_table import Choices, NeedsChoice
from warehouse.travel.matrix_trips import matrix_trips

DATA = ROOT / "tests" / "data" / "travel"
OUTLETS = STORES | RIVALS
PLACES = {"zone": ZONES, "store": STORES, "competitor": RIVALS}


def road_km(a, b):
    return crow_km(a, b) * random.Random(str(sorted([a, b]))).uniform(1.1, 1.5)


def minutes(a, b):
    return 1.5 * road_km(a, b)


def matrix(header="zone,to,minutes", length=minutes, starts=ZONES, ends=OUTLETS):
    lines = (f"{a},{b},{length(starts[a], ends[b])}" for a in starts for b in ends)
    return "\n".join([header, *lines])


def inputs_of(places=PLACES, settings=BAKERY, **files):
    for kind, points in places.items():
        lines = (f"{id},{lon},{lat},900" for id, (lon, lat) in points.items())
        files[f"{kind}s.csv"] = "\n".join(["id,lon,lat,pop", *lines])
    return Inputs(
        {name: text.encode() for name, text in {"market.toml": settings, **files}.items()}
    )


def imported(text, places=PLACES, **columns):
    """travel.csv, as an import would write it."""
    file = UserFile("trips.csv", text.encode())
    batch = read_batch("travel", file, inputs_of(places), Choices(columns))
    Report.of(batch).check(skip_bad=False)
    return KINDS["travel"].files(batch, None)["travel.csv"].decode()


def built(stored, places=PLACES, settings=BAKERY):
    """The km from each zone to each place, and the caveats."""
    rows = [(kind, id, None, *at) for kind in places for id, at in places[kind].items()]
    points = pl.DataFrame(rows, ["kind", "id", "name", "lon", "lat"], orient="row")
    trips, caveats = matrix_trips(inputs_of(places, settings, **{"travel.csv": stored}), points)
    km = {
        (rows[zone][1], *rows[at][:2]): km
        for at, found in trips.items()
        for zone, km in zip(found.zone, found.km, strict=True)
    }
    return km, {caveat["code"]: caveat["message"] for caveat in caveats}


def by_road(places=PLACES):
    kinds = [kind for kind in places if kind != "zone"]
    km = {
        (zone, kind, id): road_km(start, end)
        for zone, start in places["zone"].items()
        for kind in kinds
        for id, end in places[kind].items()
    }
    return pytest.approx(km, rel=1e-4), {}


def moved(kind, id, km):
    lon, lat = PLACES[kind][id]
    return PLACES | {kind: PLACES[kind] | {id: (lon, lat + km / 111.2)}}


@pytest.mark.acceptance
def test_a_store_to_zone_matrix_arcgis_and_seconds_give_the_same_sales(tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(tmp_path))
    monkeypatch.setenv("CANDY_MARKET", "tiny")
    assert main(["market", "new", "tiny", "--zones", str(DATA / "zones.csv")]) == 0
    assert main(["market", "set", *PLAIN_HUFF]) == 0
    (tmp_path / "markets/tiny/stores.csv").write_bytes((DATA / "stores.csv").read_bytes())
    for name in ("store-to-zone", "arcgis-headers", "seconds"):
        assert main(["import", "travel", str(DATA / f"{name}.csv")]) == 0
        assert call("what_if")["scenario"]["revenue"] == pytest.approx(595_000, abs=1_500)


@pytest.mark.parametrize(
    ("header", "per_km"),
    [
        ("from_id,to_id,travel_time_p50", 1.5),  # r5r
        ("fromId,toId,travel_time", 1.5),
        ("OriginName,DestinationName,Total_Minutes", 1.5),  # ArcGIS
        ("OriginID,DestinationID,Total_Kilometers", 1),
        ("OriginID,DestinationID,Total_Miles", 1 / 1.609344),
        ("source,destination,duration", 90),  # OSRM
        ("origin,destination,duration.value", 90),  # Google
        ("source_id,target_id,time", 90),  # Valhalla
        ("InputID,TargetID,Distance", 1000),  # QGIS
        ("FROM_ID,TO_ID,DURATION_H", 1.5 / 60),  # its openrouteservice plugin
        ("zone,to,Drive time (in seconds)", 90),
        ("zone,to,distance", 1 / 1.609344),
        ("zone,to,distance", 1000 / 0.3048),
    ],
)
def test_each_tools_headers_and_units_give_the_same_trips(header, per_km):
    assert built(imported(matrix(header, lambda a, b: per_km * road_km(a, b)))) == by_road()


@pytest.mark.parametrize(
    ("header", "per_km", "unit"),
    [
        ("time", 1.5 / 60, "hours"),
        ("distance", 1, "km"),  # or miles, on winding roads
        ("total_cost", 1000, "metres"),  # or seconds, on foot
        ("minutes", 90, "seconds"),
        ("km", 1 / 1.609344, "miles"),
    ],
)
def test_a_unit_in_doubt_is_a_question_whose_option_settles_it(header, per_km, unit):
    text = matrix(f"zone,to,{header}", lambda a, b: per_km * road_km(a, b))
    with pytest.raises(NeedsChoice, match=f'--column "{unit}={header}"'):
        imported(text)
    assert built(imported(text, **{unit: header})) == by_road()


def test_a_walk_in_minutes_is_not_taken_for_a_drive_in_seconds():
    walked = imported(matrix("zone,to,time", lambda a, b: 13 * road_km(a, b)))
    assert built(walked, settings=f"{BAKERY}[travel]\nreference_speed = {60 / 13}") == by_road()


def test_a_second_length_that_cannot_be_read_does_no_harm():
    text = matrix("zone,to,duration,distance", lambda a, b: f"{60 * minutes(a, b)},far")
    assert built(imported(text)) == by_road()


def test_a_matrix_of_everything_to_everything_gives_the_trips_to_the_outlets():
    def slower_home(a, b):
        return minutes(a, b) * (1.3 if a in OUTLETS.values() else 1)

    km, _ = built(
        imported(matrix(length=slower_home, starts=ZONES | OUTLETS, ends=ZONES | OUTLETS))
    )
    assert {trip: one for trip, one in km.items() if trip[1] != "zone"} == by_road()[0]


@pytest.mark.parametrize("stores", [2, len(ZONES)])
@pytest.mark.parametrize("from_stores", [True, False])
def test_the_direction_is_found_where_zones_and_stores_both_count_from_1(stores, from_stores):
    draw = random.Random(0).uniform
    places = {
        "zone": {str(n): at for n, at in enumerate(ZONES.values(), 1)},
        "store": {str(n + 1): (draw(-93.7, -93.6), draw(41.5, 41.55)) for n in range(stores)},
    }
    starts, ends = (places["store"], places["zone"])[:: 1 if from_stores else -1]
    text = matrix("from,to,minutes", starts=starts, ends=ends)
    assert built(imported(text, places), places) == by_road(places)


@pytest.mark.parametrize(
    ("kind", "id"), [("store", "east"), ("competitor", "r1"), ("zone", "0107")]
)
def test_a_place_that_has_moved_is_refused_by_name(kind, id):
    stored = imported(matrix())
    assert built(stored, moved(kind, id, 0.1)) == by_road()
    with pytest.raises(InputError, match=rf"moved: {kind} '{id}' by 0.5 km\. "):
        built(stored, moved(kind, id, 0.5))
    with pytest.raises(InputError, match=rf"moved: {kind} '{id}' by 0.5 km\. "):
        built(imported(stored, moved(kind, id, 0.5)), moved(kind, id, 0.5))

    assert built(matrix()) == by_road()  # with no positions, as in a folder of an earlier release
    for old in (matrix(), matrix("zone,to,km", road_km)):
        with pytest.raises(InputError, match=rf"where these stand: {kind} '{id}'\. "):
            built(old, moved(kind, id, 60))


def test_a_store_is_still_watched_when_the_first_zone_has_gone():
    fewer = {"zone": {id: at for id, at in ZONES.items() if id != "0100"}}
    assert "no zone '0100'" in built(imported(matrix()), PLACES | fewer)[1]["matrix_rows_unused"]
    with pytest.raises(InputError, match="store 'east'"):
        built(imported(matrix()), moved("store", "east", 1) | fewer)


def test_seconds_that_were_stored_as_minutes_are_read_as_seconds():
    km, caveats = built(matrix(length=lambda a, b: 60 * minutes(a, b)))
    assert km == by_road()[0]
    assert "read as seconds" in caveats["matrix_speed"]


@pytest.mark.parametrize("written", ["left out", "blank", "only for the outlets"])
def test_a_cutoff_short_of_the_reach_is_refused_however_it_is_written(written):
    def cut_at(km):
        text = matrix(length=lambda a, b: minutes(a, b) if road_km(a, b) <= km else "")
        if written == "only for the outlets":
            text += matrix("", ends=ZONES)
        lines = text.splitlines()
        return imported("\n".join(one for one in lines if written == "blank" or one[-1] != ","))

    with pytest.raises(InputError, match=r"stops at [23].* short of max_km 5"):
        built(cut_at(3))
    assert built(cut_at(5))[1].keys() <= {"matrix_lacks_zones"}
    for advised in (
        BAKERY.replace("max_km = 5", "max_km = 2.5"),
        f"{BAKERY}[travel]\nreach_km = 5",
    ):
        assert "matrix_short" not in built(cut_at(3), settings=advised)[1]


def test_a_zone_added_beside_a_store_needs_trips_of_its_own():
    more = PLACES | {"zone": ZONES | {"new": (-93.65, 41.512)}}
    with pytest.raises(InputError, match="no row for these zones, though an outlet is near: new"):
        built(imported(matrix()), more)
    assert built(imported(f"{matrix()}\nnew,east,", more), more)[0] == by_road()[0]


def clock(a, b):
    whole, seconds = divmod(60 * minutes(a, b), 60)
    return f"0:{whole:02.0f}:{seconds:06.3f}"


@pytest.mark.parametrize(
    ("header", "length"),
    [
        ("origin,destination,duration", clock),
        ("origin,destination,duration", lambda a, b: f"{60 * minutes(a, b)}s"),
        ("origin,destination,duration_text", lambda a, b: f"0 hours {minutes(a, b)} mins"),
        ("origin,destination,distance_text", lambda a, b: f"{road_km(a, b)} km"),
        ("from,to,duration_text,duration_value", lambda a, b: f"9 mins,{60 * minutes(a, b)}"),
    ],
)
def test_a_cell_may_name_its_own_units(header, length):
    assert built(imported(matrix(header, length))) == by_road()


def test_a_title_may_name_the_unit():
    text = matrix("zone,to,distance", lambda a, b: road_km(a, b) / 1.2)
    stored = imported(f"Distances in miles,,\n{text}")
    assert stored == imported(text, miles="distance") != imported(text, km="distance")


def test_a_grid_of_zones_by_outlets_is_a_trip_for_each_cell():
    rows = ([zone, *(minutes(at, end) for end in OUTLETS.values())] for zone, at in ZONES.items())
    text = table([["zone", *OUTLETS], *rows])
    assert built(imported(text, minutes=next(iter(OUTLETS)))) == by_road()
    assert built(imported(f"Drive times in minutes\n{text}")) == by_road()
    with pytest.raises(NeedsChoice, match="No header row names"):
        imported("zone,elm,oak\nz1,3,4")
