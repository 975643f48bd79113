"""Who may open where, and what each owner loses."""

import polars as pl
import pytest
import shapely

from candy_engine import (
    Brief,
    Candidate,
    Format,
    InputError,
    Market,
    Scenario,
    Store,
    Trade,
    find_sites,
    run_market,
)
from candy_engine.analysis.owners import owner_effects

# Eight zones on the equator, 1.112 km apart.
ZONES = pl.DataFrame(
    {"geoid": list("abcdefgh"), "lon": [10 + n / 100 for n in range(8)], "lat": 0.0, "demand": 1e6}
)
STORES = pl.DataFrame({"id": ["w", "m", "e"], "lon": [10.0, 10.015, 10.07], "lat": 0.001})
EAST = shapely.box(10.055, -0.01, 10.08, 0.01)
TERRITORIES = [
    {"owner": "Ada", "store_id": "w", "radius_km": 2.3},
    {"owner": "Bo", "geometry": EAST.wkt},
]


def market(territories=TERRITORIES, stores=STORES):
    trade = Trade(formats={"shop": Format(cost=1.0, carries=("sales",))}, category="sales")
    return Market(trade, ZONES, stores=stores, territories=pl.DataFrame(territories))


def planned(**brief):
    plan = find_sites(run_market(market()), Brief(budget=99, min_gain=0, **brief))
    return sorted(plan.picks["site"].to_pylist()), plan.ruled_out_by_territories


@pytest.mark.parametrize("more", [{}, {"may_close": "any", "max_closures": 0}])
@pytest.mark.parametrize(
    ("open_in", "zones"), [((), "def"), (["ADA"], "abcdef"), ("any", "abcdefgh")]
)
def test_a_plan_opens_only_where_it_may(open_in, zones, more):
    found = planned(open_in_territories=open_in, **more)
    assert found == ([f"shop@{zone}" for zone in zones], 8 - len(zones))


def test_an_owner_may_open_in_its_own_territory_alone():
    sites = [
        Candidate(id=id_, lon=lon, lat=0.0, attributes={"Owner": "ada"})
        for id_, lon in (("own", 10.01), ("other", 10.06))
    ]
    assert planned(candidates=sites) == (["own"], 1)


def test_a_required_site_in_a_territory_is_refused_with_both_rules():
    with pytest.raises(InputError, match=r"'shop@g' is in require, but .* territories .* 'Bo'"):
        planned(require=["g"])
    with pytest.raises(InputError, match="owner 'Cy'"):
        planned(open_in_territories=["Cy"])


def test_a_store_is_its_rows_then_its_columns_then_its_territorys():
    def owners(stores):
        one = market(stores=stores)
        return one.territories.owners_of(one.stores)

    assert owners(STORES) == {"w": "Ada", "e": "Bo"}  # m only stands in Ada's circle
    stated = [{"owner": "Bo"}, {"owner": "bo"}, {"owner": None}]
    assert owners(STORES.with_columns(attributes=pl.Series(stated))) == {"w": "Ada", "m": "Bo"}


def test_each_owner_has_its_stores_loss_and_its_encroachers():
    before = run_market(market())
    own = Store(id="own", lon=10.01, lat=0.0, attributes={"owner": "Ada"})
    add = [Store(id="intruder", lon=10.06, lat=0.0), own]
    after = run_market(before.market, scenario=Scenario(add=add))
    was, now = (
        {s.id: r for s, r in zip(o.stores, o.revenue, strict=True)} for o in (before, after)
    )
    effects = {one.owner: one[1:] for one in owner_effects(before, after)}
    assert effects == {
        "Ada": (["w"], was["w"], now["w"] - was["w"], now["own"], []),
        "Bo": (["e"], was["e"], now["e"] - was["e"], 0, [after.added[0]]),
    }
    assert now["e"] < was["e"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"store_id": "w"}, "needs a geometry or a radius_km"),
        ({"store_id": "x", "radius_km": 1}, "store 'x'"),
        ({"store_id": "w", "radius_km": -1}, "radius_km"),
        ({"geometry": "POINT (10 0)"}, "not an area"),
        ({"geometry": "nonsense"}, "not an area"),
    ],
)
def test_a_territory_with_no_extent_is_refused(row, cause):
    with pytest.raises(InputError, match=cause):
        market([{"owner": "Ada"} | row])
