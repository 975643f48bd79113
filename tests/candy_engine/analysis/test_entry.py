"""What an opening or a closure moves is the difference between two runs of the dense model."""

import random

import numpy as np
import pytest

from candy_engine import Scenario, Store, run_market
from candy_engine.analysis.appraisal import Appraisal
from candy_engine.analysis.diversion import diversion, recapture
from tests.support.random_markets import as_if_fitted, random_world, somewhere
from tests.support.slow_twin import Twin

pytestmark = pytest.mark.parametrize("substitution", [0, 0.4, 0.9])


def near(dollars):
    return pytest.approx(dollars, rel=1e-9, abs=1e-5)


def worlds(substitution):
    """Markets with stores, each with its twin and two sites, of which one is beside a store."""
    for seed in range(25):
        world, rng = random_world(seed, 15, substitution), random.Random(seed)
        world = as_if_fitted(world, seed) if seed % 2 else world
        if world.stores:
            beside = {key: world.stores[0][key] for key in ("lon", "lat")}
            sites = [{"type": "big", **place} for place in (beside, somewhere(rng))]
            yield world.market(), Twin(world), sites


def held(twin, stores):
    """What each of these stores captures, and what the competitors do."""
    ours, per_pull = twin.divide(stores)
    theirs = per_pull * (twin.rivals - twin.given.outside_option)
    return np.array([dollars.sum() for dollars in ours]), theirs.sum()


def test_an_appraisal_equals_a_run_with_the_site_open(substitution):
    for market, twin, sites in worlds(substitution):
        appraisal = Appraisal(run_market(market), market.outlets_of([Store(**s) for s in sites]))
        before, (ours, theirs) = twin.run(), held(twin, twin.stores)
        for at, site in enumerate(map(twin.placed, sites)):
            effect, after = appraisal.effect(at), twin.run([site])
            ours_after, theirs_after = held(twin, [*twin.stores, site])
            assert effect.captured == near(ours_after[-1])
            assert effect.from_our_stores == near((ours - ours_after[:-1]).sum())
            assert effect.from_competitors == near(theirs - theirs_after)
            assert effect.sales == near(after["stores"][-1])
            assert effect.lost == near(before["stores"] - after["stores"][:-1])
            assert effect.calendar_gain == near(
                after["calendar_revenue"] - before["calendar_revenue"]
            )


def test_new_stores_divert_what_the_others_lose(substitution):
    for market, twin, sites in worlds(substitution):
        ours, theirs = held(twin, twin.stores)
        for added in (sites[:1], sites[1:], sites):
            table = diversion(run_market(market, None, Scenario(add=[Store(**s) for s in added])))
            names = ("from_our_stores", "from_competitors", "from_outside")
            parts = np.array([table[name].to_numpy() for name in names])
            ours_after, theirs_after = held(twin, [*twin.stores, *map(twin.placed, added)])
            assert parts.min() >= 0
            assert parts.sum(axis=0) == near(ours_after[len(ours) :])
            assert parts[0].sum() == near((ours - ours_after[: len(ours)]).sum())
            assert parts[1].sum() == near(theirs - theirs_after)


def test_closed_stores_pass_on_what_the_others_gain(substitution):
    for market, twin, _ in worlds(substitution):
        ours, theirs = held(twin, twin.stores)
        for count in range(1, len(ours) + 1):
            ids = [store["id"] for store in twin.stores]
            closed = recapture(
                run_market(market), run_market(market, None, Scenario(remove=ids[:count]))
            )
            ours_after, theirs_after = held(twin, twin.stores[count:])
            receivers = [one for store in closed for one in store["recaptured_by"]]
            passed = [sum(one["captured"] for one in receivers if one["id"] == id_) for id_ in ids]
            assert passed[count:] == near(ours_after - ours[count:])
            assert sum(store["to_competitors"] for store in closed) == near(theirs_after - theirs)


def test_the_parts_of_a_move_add_up(substitution):
    for market, _, sites in worlds(substitution):
        move = Scenario(remove=["s0"], add=[Store(**site) for site in sites])
        (store,) = recapture(run_market(market), run_market(market, None, move))
        parts = [value for name, value in store.items() if name.startswith("to_")]
        assert min(parts) >= 0
        assert sum(parts) == near(store["captured"])
