"""Territories, from a user's file to results."""

import json

import pytest
import shapely

from service import call
from service.core.builds import current_build
from service.core.territories.wording import owners_table
from service.features.maps.territories import territories_content
from service.features.planning.sweep.solve import _unpacked, packed
from service.features.scenarios.operations.what_if import WhatIf
from tests.support.importing import ATLANTA, SAVES, TINY, asked, read
from warehouse.imports.kinds import KINDS
from warehouse.market.home import find_market
from warehouse.tables.raw import read_raw
from warehouse.tables.territories import read_territories

KIND = "territories"
BOX = shapely.box(-84.4, 33.7, -84.3, 33.8)


def in_folder(content):
    inputs = ATLANTA.changed({"territories.csv": content})
    rows, caveats = read_territories(inputs, read_raw(inputs, "stores").rows)
    rows = [{k: v for k, v in row.items() if v is not None} for row in rows.drop("line").to_dicts()]
    return rows, [caveat["message"] for caveat in caveats]


def stored(content, **choices):
    found = read(content, KIND, **choices)
    assert not found.bad
    rows, caveats = in_folder(KINDS[KIND].files(found.batch, None)["territories.csv"])
    assert not caveats
    return rows


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize(
    "cells",
    [{"Radius (mi)": 5}, {"Miles": 5}, {"radius_km": 8.04672}, {"Protected radius": "5 miles"}],
)
def test_a_radius_is_around_its_store(cells, save):
    text = save([["Franchisee", "Store", *cells], ["Ada", "midtown", *cells.values()]])
    assert stored(text) == [
        {"owner": "Ada", "store_id": "s1", "lon": -84.383, "lat": 33.7816, "radius_km": 8.04672}
    ]


def test_a_radius_with_no_unit_is_asked_about():
    text = "owner,lon,lat,Radius\nAda,-84.3,33.8,5\n"
    assert '--column "radius_miles=Radius"' in str(asked(text, KIND, ATLANTA))
    assert stored(text, columns={"radius_km": "Radius"})[0]["radius_km"] == 5


def test_a_polygon_keeps_its_outline_and_may_name_several_stores():
    feature = {"type": "Feature", "geometry": BOX.__geo_interface__}
    rows = stored(json.dumps(feature | {"properties": {"Owner": "Ada", "Stores": "s1, s2"}}))
    assert [row["store_id"] for row in rows] == ["s1", "s2"]
    assert shapely.from_wkt(rows[0]["wkt"]).equals(BOX)
    assert (
        "store_id" not in stored(json.dumps(feature | {"properties": {"owner": "A", "id": 7}}))[0]
    )


def test_zip_codes_are_drawn_as_their_zones():
    [row] = stored('Owner,ZIP codes\nAda,"30309, 30030"\n')
    midtown, decatur, marietta = (-84.388, 33.798), (-84.2963, 33.7748), (-84.5499, 33.9526)
    inside = shapely.intersects_xy(shapely.from_wkt(row["wkt"]), [midtown, decatur, marietta])
    assert inside.tolist() == [True, True, False]


def test_zip_codes_need_no_outlines_of_zones():
    zones = b"id,lon,lat,pop\n30309,-84.388,33.798,9\n30030,-84.29,33.77,9\n"
    [row] = stored("Owner,ZIP\nAda,30309\n", inputs=TINY.changed({"zones.csv": zones}))
    inside = shapely.intersects_xy(shapely.from_wkt(row["wkt"]), [-84.388, -84.29], [33.798, 33.77])
    assert inside.tolist() == [True, False]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("owner,store,km\nAda,s9,5", "no open store of ours is 's9'"),
        ("owner,store,km\nTBD,s1,5", "names no owner"),
        ("owner,store,km,zip\nAda,s1,,30309", "needs a radius"),
        ("owner,store,km\nAda,s1,8000", "from 0 to 1,000"),
        ("owner,store,km\nAda,s1,5\nBo,s1,5", "line 2 gives the store 's1' another owner"),
        ("owner,lon,lat,km\nAda,33.8,-84.3,5", "swapped"),
        ("owner,zip\nAda,50010", "'50010' is no ZIP code"),
    ],
)
def test_a_row_that_protects_nothing_is_refused(text, cause):
    [found] = read(text, KIND).bad.values()
    assert cause in found


def test_a_folders_file_stops_no_build():
    rows, [caveat] = in_folder(b"owner,store_id,radius_miles\nAda,s1,5\nBo,gone,5\n")
    assert (len(rows), "On line 3" in caveat) == (1, True)
    assert in_folder(b"region,manager\nNorth,Ada\n")[0] == []


def test_results_name_the_owners(built_bakery, tmp_path, run):
    def result(operation, **arguments):
        return call(operation, market=str(built_bakery), **arguments)

    area = shapely.box(-93.71, 41.49, -93.66, 41.53)
    (mine := tmp_path / "mine.csv").write_text(f'owner,wkt\nAda,"{area.wkt}"\n')
    run("import", KIND, mine, "--market", built_bakery)
    site = {"id": "x", "name": "Elm", "lon": -93.68, "lat": 41.52}

    found = result("what_if", add=[site])
    [ada], [old] = found["owners"], [s for s in found["stores"] if s["id"] == "b1"]
    assert (ada["stores"], ada["encroaching"]) == (["b1"], [{"id": "x", "name": "Elm"}])
    assert ada["change"] == pytest.approx(old["change"])
    assert ada["share"] < 0

    weak = WhatIf.model_validate(found | {"unit": "index"})
    assert not {"change", "revenue_before"} & weak.for_people()["owners"][0].keys()
    assert "$" not in str(owners_table(weak.owners, weak))

    own = site | {"id": "y", "lon": -93.67, "attributes": {"owner": "Ada"}}
    sites = result("evaluate_sites", sites=[site, own])["sites"]
    assert {s["id"]: s.get("in_territory_of") for s in sites} == {"x": ["Ada"], "y": None}

    plan = result("find_sites", effort="quick", types=["shop"])
    assert plan["picks"]
    assert plan["ruled_out_by_territories"] == 4
    assert not any(shapely.intersects_xy(area, p["lon"], p["lat"]) for p in plan["picks"])

    build = current_build(find_market(str(built_bakery)), print)
    assert _unpacked(packed(build.market)).territories.all == build.market.territories.all
    drawn = shapely.geometry.shape(territories_content(build.market.territories)["territories"])
    assert drawn.equals(area.boundary)
