import numpy as np
import pytest
import shapely

from candy_engine import InputError
from service import call
from tests.support.results import codes

MIDTOWN, MILTON = {"lon": -84.383, "lat": 33.7816}, {"lon": -84.3, "lat": 34.15}


def test_a_ring_holds_what_dots_scattered_over_it_find():
    query = "SELECT pop, geometry FROM tracts WHERE abs(lon + 84.383) + abs(lat - 33.78) < 0.2"
    people, outlines = zip(*call("run_sql", query=query, max_rows=1200)["rows"], strict=True)
    shapes = shapely.from_wkt(outlines)
    per_square_degree = np.array(people) / shapely.area(shapes)
    north = 3 / 69.093
    east = north / np.cos(np.radians(MIDTOWN["lat"]))
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-1, 1, 201)] * 2))
    dots = shapely.points(MIDTOWN["lon"] + x * east, MIDTOWN["lat"] + y * north)[x**2 + y**2 <= 1]
    _, under = shapely.STRtree(shapes).query(dots, predicate="within")
    expected = per_square_degree[under].mean() * np.pi * east * north

    profile = call("site_profile", **MIDTOWN)
    assert [ring["miles"] for ring in profile["rings"]] == [1, 3, 5]
    assert profile["rings"][1]["population"] == pytest.approx(expected, rel=0.005)
    assert (profile["place"], profile["apportioned_by"]) == ("Atlanta", ["area"])


def test_a_ring_around_the_whole_market_holds_all_of_it():
    profile, market = call("site_profile", **MIDTOWN, miles=[100]), call("describe_market")
    (ring,) = profile["rings"]
    assert ring["population"] == pytest.approx(market["population"])
    assert ring["demand"] == pytest.approx(market["demand"])
    assert {key: ring[key] for key in profile["whole_market"]} == pytest.approx(
        profile["whole_market"]
    )


def test_shops_are_counted_by_ring_and_listed_nearest_first():
    profile = call("site_profile", **MIDTOWN, limit=100, remove=["s1"], add=[MILTON])
    miles = [shop["miles"] for shop in profile["competitors"]]
    assert miles == sorted(miles)
    assert len(miles) == 20
    for ring in profile["rings"]:
        assert ring["competitors"] == sum(one <= ring["miles"] for one in miles)
    assert [store["id"] for store in profile["stores"]] == ["s2", "s5", "s3", "s4", "new-0"]


def test_a_profile_says_how_zones_were_apportioned_and_where_the_market_ends(built_bakery):
    inside, edge = call("site_profile", **MIDTOWN), call("site_profile", **MILTON)
    points = call("site_profile", market=str(built_bakery), lon=-93.7, lat=41.5)
    assert "ring_past_market" in codes(edge) - codes(inside)
    assert "rings_by_area" in codes(inside) - codes(points)
    assert "rings_by_points" in codes(points) - codes(inside)
    assert 1500 < points["rings"][0]["population"] < 2000  # its own zone, and a part of the next


def test_swapped_coordinates_are_refused():
    with pytest.raises(InputError, match="swapped"):
        call("site_profile", lon=33.78, lat=-84.38)
