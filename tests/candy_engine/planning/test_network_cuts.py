"""The cuts for stores that both open and close, against every plan's true capture."""

import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from candy_engine import Brief, Candidate, run_market
from candy_engine.jit import entry_rows
from candy_engine.planning.network.blocks import blocks_of, by_point
from candy_engine.planning.network.cuts import Outlets, cuts_at
from candy_engine.planning.network.loss_cuts import LossCuts
from candy_engine.planning.problem.problem import Problem
from tests.support.random_markets import random_world, somewhere

SITES, STORES = 4, 4


def every_plan(seed, substitution, extreme):
    """An evaluation, its free outlets, and each plan's open outlets and accounts."""
    rng, world = random.Random(seed), random_world(seed, 7, substitution)
    given, sizes = world.trade.assumptions, [0.3, 1, 1, 3]
    if extreme:  # pulls up to 1e120 apart
        given = replace(given, alpha=10, beta=10, outside_option=0)
        sizes, world.competitors = [1e-6, 1.1e-6, 1, 1e6], []
    world.stores = [
        {"id": f"s{n}", "type": "big", "size": rng.choice(sizes), **somewhere(rng)}
        for n in range(STORES)
    ]
    sites = [Candidate(type="big", size=rng.choice(sizes), **somewhere(rng)) for _ in range(SITES)]
    brief = Brief(candidates=sites, max_store_loss=1)
    evaluation = Problem(run_market(world.market(), given), brief).evaluation()
    free = np.arange(SITES + STORES) < SITES + STORES - seed % 2
    plans, captured = [], []
    for wanted in product(*([False, True] if one else [True] for one in free)):
        for outlet in np.flatnonzero(evaluation.state.is_open != wanted):
            evaluation.toggle(outlet)
        plans.append(wanted)
        captured.append(evaluation.state.captured.copy())
    return evaluation, free, np.array(plans, float), np.array(captured)


def fractions(seed, free, plans):
    rng = np.random.default_rng(seed)
    for _ in range(12):
        plan = plans[rng.integers(len(plans))]
        moved = free * (rng.random(len(free)) < rng.choice([0.3, 1])) * rng.random(len(free))
        yield abs(plan - moved * rng.choice([0.3, 1]))


@pytest.mark.parametrize("extreme", [False, True])
@pytest.mark.parametrize("substitution", [0, 0.4, 0.9])
def test_no_plan_passes_a_cut_and_cuts_are_tight_at_whole_plans(substitution, extreme):
    for seed in range(8):
        evaluation, free, plans, captured = every_plan(seed, substitution, extreme)
        links = evaluation.links
        blocks = blocks_of(links, links.category.astype(np.int64))
        need = captured[:, : len(links.capacity)].reshape(len(plans), -1, links.categories)
        need = np.concatenate([need, need.sum(axis=1, keepdims=True)], axis=1)
        true = need[:, blocks.center, blocks.category]
        outlets = Outlets(free, np.zeros(len(links.outlet_point)))
        everything = np.full(len(blocks.center), np.inf)
        for at, plan in enumerate([*plans[::17], *fractions(seed, free, plans)]):
            cuts = cuts_at(
                by_point(links), blocks, outlets, plan, everything, exact_closures=at % 2 == 1
            )
            slopes = np.zeros((len(free), len(everything)))
            slopes[cuts.decision, entry_rows(cuts.start)] = cuts.slope
            assert (true <= cuts.constant + plans @ slopes + 1e-3).all()
            assert cuts.at_plan == pytest.approx(cuts.constant + plan @ slopes, abs=1e-3)
            if at < len(plans[::17]) and not extreme:
                assert cuts.at_plan == pytest.approx(true[17 * at], abs=1e-3)


@pytest.mark.parametrize("substitution", [0, 0.4, 0.9])
def test_loss_cuts_keep_every_plan_in_which_open_stores_capture_enough(substitution):
    cut_off = 0
    for seed in range(8):
        evaluation, free, plans, captured = every_plan(seed, substitution, extreme=False)
        by_store = captured[:, len(evaluation.links.capacity) :].reshape(len(plans), STORES, -1)
        by_store, today = by_store.sum(axis=2), plans.tolist().index([0] * SITES + [1] * STORES)
        least = 0.9 * by_store[today] - 0.005
        allowed = ((by_store >= least) | (plans[:, SITES:] == 0)).all(axis=1)
        cuts = LossCuts(evaluation.links, least, free)
        for plan in fractions(seed, free, plans):
            rows, high = cuts.at(plan)
            assert (plans[allowed] @ rows.T <= high + 1e-6).all()
        for plan in plans[~allowed][:5]:
            rows, high = cuts.at(plan)
            assert (rows @ plan > high).any()
            cut_off += 1
    assert cut_off > 20
