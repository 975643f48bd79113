"""What must hold in any market, tried on seeded random ones."""

import random
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from candy_engine import (
    Assumptions,
    Brief,
    Format,
    InputError,
    Market,
    Scenario,
    Store,
    Trade,
    find_sites,
    forecast,
    limits,
    run_market,
)
from candy_engine.analysis.diversion import diversion
from candy_engine.model.travel import StraightLines
from tests.support.random_markets import as_if_fitted, random_world, somewhere
from tests.support.slow_twin import Twin, km

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
seeds = given(st.integers(0, 10**6))
SHOP = Trade(category="plain", formats={"shop": Format(cost=100, carries=("plain",))})


def two_zones(**tables):
    zones = {"geoid": ["a", "b"], "lon": [-90, -89.99], "lat": [40, 40], "demand": [1000, 3000]}
    return Market(SHOP, pa.table(zones), **{name: pa.table(rows) for name, rows in tables.items()})


@seeded
@seeds
def test_the_kernels_agree_with_the_dense_model(seed):
    world = random_world(seed, zones=20, substitution=(0, 0.4, 0.9)[seed % 3])
    world = as_if_fitted(world, seed) if seed % 2 else world
    outcome, truth = run_market(world.market()), Twin(world).run()
    assert outcome.revenue == pytest.approx(truth["stores"], abs=1e-3)
    assert outcome.totals.calendar_revenue == pytest.approx(truth["calendar_revenue"], abs=1e-3)


@seeded
@seeds
def test_dollars_are_conserved(seed):
    rng = random.Random(seed)
    new = [Store(type="big", **somewhere(rng)) for _ in range(2)]
    world = random_world(seed, zones=20, substitution=(0, 0.4, 0.9)[seed % 3])
    world = as_if_fitted(world, seed) if seed % 2 else world
    outcome = run_market(world.market(), scenario=Scenario(add=new))
    assert sum(outcome.breakdown) == pytest.approx(outcome.totals.market)
    assert min(outcome.breakdown) >= 0
    assert outcome.flows.revenue.sum() == pytest.approx(outcome.totals.revenue)
    for store in diversion(outcome).to_pylist():
        parts = store["from_our_stores"] + store["from_competitors"] + store["from_outside"]
        assert parts == pytest.approx(store["captured"])


@seeded
@seeds
def test_what_a_new_store_takes_from_others_is_what_they_lose(seed):
    market = random_world(seed, zones=20).market()
    new = Store(type="big", **somewhere(random.Random(seed)))
    before, after = run_market(market), run_market(market, scenario=Scenario(add=[new]))
    (taken,) = diversion(after).to_pylist()
    ours = before.captured.sum() - after.captured[:-1].sum()
    theirs = before.breakdown.competitors - after.breakdown.competitors
    assert (taken["from_our_stores"], taken["from_competitors"]) == pytest.approx(
        (ours, theirs), abs=1e-3
    )


@settings(seeded, max_examples=10)
@seeds
def test_row_order_changes_nothing(seed):
    world = random_world(seed, zones=25)
    one, other = run_market(world.market()), run_market(world.market(random.Random(seed)))
    assert one.totals == other.totals
    assert one.store_table() == other.store_table()
    assert forecast(one) == forecast(other)
    brief = Brief(budget=1_300_000, effort="quick")
    assert find_sites(one, brief).picks == find_sites(other, brief).picks


@seeded
@seeds
def test_an_added_competitor_never_raises_our_capture(seed):
    world = random_world(seed, zones=20)
    rivals = [*world.competitors, {**somewhere(random.Random(seed)), "size": 1.0}]
    before, after = (run_market(w.market()) for w in (world, replace(world, competitors=rivals)))
    assert (after.captured <= before.captured + 1e-6).all()


@settings(seeded, max_examples=15)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["revenue", "calendar_revenue"]),
    st.sampled_from(["best", "greedy"]),
)
def test_a_plans_gain_is_the_change_when_its_picks_are_added(seed, objective, method):
    market = random_world(seed, zones=30).market()
    scenario = Scenario(add=[Store(**somewhere(random.Random(seed)))])
    before = run_market(market, scenario=scenario)
    plan = find_sites(before, Brief(budget=1.5e6, objective=objective, method=method))
    after = run_market(market, scenario=plan.scenario)
    change = getattr(after.totals, objective) - getattr(before.totals, objective)
    assert plan.gain == pytest.approx(change, abs=0.01)
    assert sum(plan.picks["gain"].to_pylist()) == pytest.approx(plan.gain)
    assert plan.greedy_gain <= plan.gain <= plan.bound


@pytest.mark.parametrize(
    ("lon", "lat", "spread", "max_km"),
    [(-84, 33, 0.3, 8), (180, 52, 0.5, 30), (-150, 89, 1, 60), (-100, 0, 80, 500), (10, 10, 0, 1)],
    ids=["a metro", "the date line", "near the pole", "half the globe", "one point"],
)
def test_the_grid_finds_exactly_the_zones_in_reach(lon, lat, spread, max_km):
    rng = np.random.default_rng(1)
    points = {
        "lon": (lon + rng.uniform(-spread, spread, 600) + 180) % 360 - 180,
        "lat": lat + rng.uniform(-spread, spread, 600),
    }
    outlets = points["lon"][:50].copy(), points["lat"][-50:].copy()
    pairs = StraightLines(points["lon"], points["lat"]).pairs(*outlets, max_km)
    assert len(pairs.zone) > 0
    for at, (outlet_lon, outlet_lat) in enumerate(zip(*outlets, strict=True)):
        far = km(points, {"lon": outlet_lon, "lat": outlet_lat})
        span = slice(pairs.start[at], pairs.start[at + 1])
        assert sorted(pairs.zone[span]) == np.flatnonzero(far <= max_km).tolist()
        assert pairs.km[span] == pytest.approx(far[pairs.zone[span]], rel=1e-9, abs=1e-8)


def test_threads_change_no_result(monkeypatch):
    rng = np.random.default_rng(0)
    zones = {"geoid": [f"z{n}" for n in range(9000)], "pop": rng.uniform(500, 5000, 9000)}
    market = Market(
        SHOP,
        pa.table(zones | {"lon": rng.uniform(-95, -90, 9000), "lat": rng.uniform(35, 40, 9000)}),
    )
    plans = []
    for threads in ("1", "3"):
        monkeypatch.setenv("CANDY_THREADS", threads)
        plan = find_sites(run_market(market), Brief(budget=500, effort="quick"))
        plans.append((plan.picks, plan.bound))
    assert plans[0] == plans[1]
    assert plans[0][0].num_rows == 5


def test_a_store_on_a_zones_point_counts_as_min_km_away():
    market = two_zones(stores={"id": ["s"], "lon": [-90.0], "lat": [40.0]})
    outcome = run_market(market, Assumptions(max_km=0.5, outside_option=1 / 0.3**2))
    assert outcome.totals.captured == pytest.approx(500)


def test_with_no_outside_option_a_lone_store_takes_all_in_reach_and_no_more():
    market = two_zones(stores={"id": ["s"], "lon": [-90.0], "lat": [40.0]})
    outcome = run_market(market, Assumptions(max_km=0.5, outside_option=0))
    assert (outcome.totals.revenue, outcome.breakdown.out_of_reach) == (1000, 3000)


def test_ties_go_to_the_lower_id():
    twins = {"id": ["b", "a"], "lon": [-90.01, -90.01], "lat": [40.0, 40.0]}
    outcome = run_market(two_zones(stores=twins, centers=twins))
    assert outcome.store_table()["dc"].to_pylist() == ["a", "a"]
    assert [outcome.stores[row].id for row in outcome.primary_store] == ["a", "a"]


def test_a_capacity_of_zero_ships_nothing_and_a_blank_one_is_unlimited():
    place = {"id": ["x"], "lon": [-90.0], "lat": [40.0]}
    totals = {
        weekly: run_market(
            two_zones(
                stores=place,
                centers=place,
                capacity={
                    "dc": ["x"],
                    "category": ["plain"],
                    "weekly_capacity": pa.array([weekly], pa.float64()),
                },
            )
        ).totals
        for weekly in (0, None)
    }
    assert totals[0].revenue == 0
    assert totals[None].revenue == totals[None].captured > 0


def test_too_many_pairs_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "PAIRS", 3)
    with pytest.raises(InputError, match="zone-outlet pairs"):
        find_sites(run_market(two_zones()))


def test_every_public_name_loads():
    import candy_engine

    assert [
        getattr(candy_engine, name).__name__ for name in candy_engine.__all__
    ] == candy_engine.__all__
