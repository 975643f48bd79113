import numpy as np
import pytest
import shapely
from shapely.geometry import shape

from candy_engine import InputError
from candy_engine.model.travel import haversine_km
from service import call
from tests.support.results import codes

POINT = {"lon": -84.3, "lat": 33.8}


def zones_of(market="atlanta"):
    query = (
        "SELECT geoid, lon, lat, pop, (SELECT coalesce(sum(demand), 0) FROM demand d"
        " WHERE d.geoid = t.geoid) AS demand FROM tracts t ORDER BY geoid"
    )
    rows = call("run_sql", market=market, query=query, max_rows=5000)["rows"]
    return [np.array(column) for column in zip(*rows, strict=True)]


def test_on_straight_lines_an_area_holds_the_zones_within_its_minutes_at_40_km_an_hour():
    geoid, lon, lat, pop, demand = zones_of()
    result = call("drive_time_areas", **POINT)
    assert [area["minutes"] for area in result["areas"]] == [5, 10, 15]
    assert result["travel"] == "straight"
    assert "straight_line_minutes" in codes(result)
    for area in result["areas"]:
        within = haversine_km(lon, lat, *POINT.values()) <= area["minutes"] * 40 / 60
        assert area["zones"] == geoid[within].tolist()
        assert area["population"] == pop[within].sum()
        assert area["demand"] == pytest.approx(demand[within].sum())
        outline = shape(area["outline"])
        assert outline.is_valid
        assert (shapely.contains_xy(outline, lon, lat) != within).sum() <= 2  # crescents


def test_a_store_takes_all_its_sales_from_the_area_that_holds_its_reach():
    added = {"add": [POINT]}
    near, far = call("drive_time_areas", store="new-0", minutes=[12, 3], **added)["areas"]
    sales = {store["id"]: store for store in call("store_performance", **added)["stores"]}
    assert far["captured"] == pytest.approx(sales["new-0"]["captured"])
    assert 0 < near["captured"] < far["captured"]


def test_zones_that_are_only_points_get_an_outline_around_them(built_bakery):
    market = str(built_bakery)
    geoid, lon, lat, *_ = zones_of(market)
    for area in call("drive_time_areas", market=market, store="b1")["areas"]:
        assert (
            geoid[shapely.contains_xy(shape(area["outline"]), lon, lat)].tolist() == area["zones"]
        )


def test_a_point_far_from_every_zone_has_empty_areas():
    result = call("drive_time_areas", lon=-80, lat=30)
    assert "empty_areas" in codes(result) - codes(call("drive_time_areas", **POINT))
    assert [(area["population"], area["outline"]) for area in result["areas"]] == [(0, None)] * 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either store, or both lon and lat"),
        ({"lon": -84.3}, "either store, or both lon and lat"),
        ({"store": "s1", **POINT}, "either store, or both lon and lat"),
        ({"store": "s99"}, "Unknown store 's99'"),
        ({"store": "s1", "remove": ["s1"]}, "closed in this scenario"),
        ({"lon": 33.8, "lat": -84.3}, "swapped"),
        ({"store": "s1", "minutes": [0]}, "greater than 0"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        call("drive_time_areas", **arguments)
