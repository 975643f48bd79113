"""Gains and cuts under substitution, against runs of the whole market."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from candy_engine import Brief, Candidate, Scenario, run_market
from candy_engine.planning.bounds.cuts import EVERY_CENTER, terms_of
from candy_engine.planning.problem import capture
from candy_engine.planning.problem.problem import Problem
from tests.support.random_markets import random_world

SITES = 5


def problem_of(seed, substitution, extreme):
    """Five sites, one of them required at times. Extreme pulls are up to 1e120 apart."""
    rng, world = np.random.default_rng(seed), random_world(seed, 8, substitution)
    given, sizes = world.trade.assumptions, [0.5, 1, 1, 2]
    if extreme:
        given = replace(given, alpha=10, beta=10, outside_option=0)
        sizes, world.competitors = [1e-6, 1.1e-6, 1, 1e6], []
        world.stores = [store | {"size": rng.choice(sizes)} for store in world.stores]
    sites = [
        Candidate(id=f"c{n}", type="big", size=rng.choice(sizes), lon=z["lon"], lat=z["lat"])
        for n, z in enumerate(world.zones[:SITES])
    ]
    brief = Brief(candidates=sites, require=["c0"] * (seed % 2), max_store_loss=1)
    return Problem(run_market(world.market(), given), brief)


@pytest.mark.parametrize("extreme", [False, True])
@pytest.mark.parametrize("substitution", [0.01, 0.4, 0.9])
def test_gains_are_exact_and_no_plan_passes_a_cut(substitution, extreme):
    for seed in range(10):
        problem, rng = problem_of(seed, substitution, extreme), np.random.default_rng(seed)
        before, required = problem.outcome, problem.decisions.required
        free, links = np.arange(SITES) >= len(required), problem.links
        terms = terms_of(problem.root)
        category, of_chain = links.category[terms.point], terms.of_chain == np.arange(len(terms))
        sums = [(EVERY_CENTER, k, of_chain & (category == k)) for k in range(links.categories)]
        sums += [
            (c, k, (terms.center == c) & (category == k))
            for c, k in np.argwhere(np.isfinite(links.capacity).reshape(-1, links.categories))
        ]
        cuts = [terms.tightest_at(free * rng.random(SITES) * scale) for scale in (0, 0.6, 1)]
        evaluation, root_need = problem.evaluation(), None
        for picks in (one for n in range(4) for one in combinations(np.flatnonzero(free), n)):
            stores = list(map(problem.decisions.sites.store, [*required, *picks]))
            after = run_market(before.market, before.assumptions, Scenario(add=stores))
            gain = after.totals.calendar_revenue - before.totals.calendar_revenue
            evaluation.set_picks(picks[:-1])
            found = evaluation.gain + sum(map(evaluation.gain_of, picks[-1:]))
            assert found == pytest.approx(gain, abs=1e-4)

            root_need = after.need if root_need is None else root_need
            more = np.vstack([more := after.need - root_need, more.sum(axis=0)])
            plan = np.bincount(np.array(picks, int), minlength=SITES).astype(float)
            touching = terms.tightest_at(plan)
            at_plan = terms.coverage(plan, touching.touching).captured(touching)
            for center, k, counted in sums:
                for cut in cuts:
                    terms.slopes(cut, counted * 1.0, np.arange(SITES), slope := np.empty(SITES))
                    listed = np.bincount(*terms.slopes_by_row(cut, counted - 1, 1)[1:], SITES)
                    assert listed == pytest.approx(slope, abs=1e-4)
                    assert more[center, k] <= cut.constant[counted].sum() + slope @ plan + 1e-4
                if center == EVERY_CENTER and not extreme:
                    assert at_plan[counted].sum() == pytest.approx(more[center, k], abs=1e-4)


@pytest.mark.parametrize("extreme", [False, True])
@pytest.mark.parametrize("substitution", [0, 0.4, 0.9])
def test_gains_do_not_depend_on_the_way_to_a_plan(substitution, extreme):
    for seed in range(0, 10, 2):
        problem, rng = problem_of(seed, substitution, extreme), np.random.default_rng(seed)
        wandering = problem.evaluation()
        for _ in range(40):
            picks = np.flatnonzero(rng.random(SITES) < 0.5).tolist()
            (direct := problem.evaluation()).set_picks(picks)
            wandering.set_picks(picks)
            assert wandering.gain == pytest.approx(direct.gain, abs=1e-4)
            assert wandering.gains() == pytest.approx(direct.gains(), abs=1e-4)


def test_the_vectorised_power_agrees_with_the_library_s():
    rng = np.random.default_rng(0)
    bases = [1.0, 2**0.5, 1e-300, 1e300, *10 ** rng.uniform(-100, 100, 500), *1 + rng.random(500)]
    for base, exponent in zip(bases, rng.uniform(0.1, 1, len(bases)), strict=True):
        assert capture._power(base, exponent) == pytest.approx(base**exponent, rel=1e-13, abs=0)
