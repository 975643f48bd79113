"""Rings against areas that geometry gives exactly."""

import math

import numpy as np
import pyarrow as pa
import pytest
import shapely

from candy_engine import Format, Trade
from candy_engine.analysis.rings import ZoneGeometry, people_in
from candy_engine.model.travel import EARTH_KM
from candy_engine.model.zones import Zones

KM = math.degrees(1 / EARTH_KM)
TRADE = Trade(category="bread", formats={"shop": Format(cost=1, carries=("bread",))})


def two_squares(lat=0.0, outlines=True, **columns):
    """Zones of 10 km by 10 km, to the west and east of longitude 0."""
    east = KM / math.cos(math.radians(lat))
    boxes = [shapely.box(x * east, lat - 5 * KM, (x + 10) * east, lat + 5 * KM) for x in (-10, 0)]
    table = {"geoid": ["a", "b"], "lon": [-5 * east, 5 * east], "lat": [lat, lat]}
    if outlines:
        table["geometry"] = shapely.to_wkb(boxes).tolist()
    return Zones(pa.table(table | {"pop": [1000, 3000]} | columns), None, TRADE)


@pytest.mark.parametrize("lat", [0, 34, 61])
def test_a_ring_takes_the_part_of_each_outline_inside_it(lat):
    ring = ZoneGeometry(two_squares(lat)).ring(0, lat, 4)
    assert ring.share == pytest.approx([math.pi * 16 / 2 / 100] * 2, rel=1e-3)
    assert ring.inside_market == pytest.approx(1)
    assert ring.bases == {"area"}


def test_a_ring_on_the_edge_is_half_in_the_market_and_a_wide_one_holds_everyone():
    land = ZoneGeometry(two_squares())
    assert land.ring(10 * KM, 0, 3).inside_market == pytest.approx(0.5, rel=1e-3)
    wide = land.ring(0, 0, 20)
    assert wide.share == pytest.approx([1, 1])
    assert wide.inside_market == pytest.approx(200 / (math.pi * 400), rel=1e-3)
    far = land.ring(3, 3, 5)
    assert (far.share.sum(), far.inside_market, land.zone_at(3, 3)) == (0, 0, None)


def test_blocks_place_residents_and_jobs_where_a_zone_has_them():
    zones = two_squares(jobs=[0, 500])
    blocks = {
        "geoid": ["b", "b", "elsewhere"],
        "lon": [1 * KM, 9 * KM, 0],
        "lat": [0.0, 0, 0],
        "pop": [90, 10, 999],
        "jobs": [1, 4, 999],
    }
    ring = ZoneGeometry(zones, pa.table(blocks)).ring(0, 0, 2)
    people = people_in(zones, ring.share, ring.job_share)
    assert people.population == pytest.approx(1000 * math.pi * 2 / 100 + 3000 * 0.9, rel=1e-4)
    assert people.jobs == pytest.approx(100)
    assert ring.bases == {"area", "blocks"}


def test_a_zone_that_is_a_point_counts_wholly_or_not_at_all():
    land = ZoneGeometry(two_squares(outlines=False))
    assert land.ring(2 * KM, 0, 2.9).share.tolist() == [0, 0]
    assert land.ring(2 * KM, 0, 3.1).share.tolist() == [0, 1]
    assert land.ring(2 * KM, 0, 3.1).bases == {"points"}
    assert land.zone_at(2 * KM, 0) == 1


def test_figures_are_weighted_by_those_inside_and_skip_the_unknown():
    zones = two_squares(
        households=[400, 600],
        median_income=[50_000, 100_000],
        child_share=[None, 0.3],
        pop_2019=[800, None],
    )
    share = np.array([1, 0.5])
    people = people_in(zones, share, share)
    assert people.income == pytest.approx((400 * 50_000 + 300 * 100_000) / 700)
    assert people.child_share == pytest.approx(0.3)
    assert people.growth_since_2019 == pytest.approx(0.25)
    assert (people.jobs, people.no_vehicle_share) == (None, None)
    assert people_in(zones, 0 * share, 0 * share).income is None


def test_a_drawn_zone_has_more_of_its_people_near_its_point():
    land = ZoneGeometry(two_squares(outline_drawn=[False, True]))
    near, far = land.ring(5 * KM, 0, 2), land.ring(8.5 * KM, 0, 1)
    assert near.share[1] == pytest.approx(0.55 + 0.45 * math.pi * 4 / 100, rel=1e-3)
    assert far.share[1] == pytest.approx(0.45 * math.pi / 100, rel=1e-3)
    assert near.bases == {"points"}
    assert land.ring(0, 0, 20).share == pytest.approx([1, 1])


def test_where_other_land_is_known_only_that_is_missing_from_a_ring():
    north_east = np.array([shapely.box(10 * KM, 0, 20 * KM, 5 * KM)])
    land = ZoneGeometry(two_squares(), other_land=lambda box: north_east)
    assert land.ring(10 * KM, 0, 3).inside_market == pytest.approx(2 / 3, rel=1e-3)
    assert land.ring(-10 * KM, 0, 3).inside_market == pytest.approx(1)
    assert land.ring(3, 3, 5).inside_market == 0
