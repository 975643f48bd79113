"""Each linear bound on its own, against the true gain of every set of sites."""

import gc
import random
import weakref
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.cases import dense
from candy_engine import Brief, Candidate, Market, find_sites, run_market
from candy_engine.planning.bounds import proof
from candy_engine.planning.bounds.crowding import Neighbourhood
from candy_engine.planning.bounds.cuts import terms_of
from candy_engine.planning.bounds.lagrangian import Lagrangian
from candy_engine.planning.bounds.regions import RegionEffort, subtract_crowding
from candy_engine.planning.problem.problem import Problem
from candy_engine.planning.search.enumeration import best_of_all
from candy_engine.progress import Stopped, Watcher, watched
from tests.support.random_markets import random_world, somewhere

SITES = 9
PLANS = (np.arange(2**SITES)[:, None] >> np.arange(SITES) & 1).astype(float)
SUBSTITUTIONS = [0, 0.4, 0.9]


def crowded(seed, substitution, picks=4):
    market, brief = dense(substitution, 60, SITES, picks, seed)
    return Problem(run_market(market), brief)


def capped(seed, substitution):
    """Several categories, centers, caps, costs and stores of ours. Some zones are out of reach."""
    rng, world = random.Random(seed), random_world(seed, 14, substitution)
    sites = [
        Candidate(type="big", size=rng.uniform(0.3, 3), cost=rng.choice([2e5, 3e5]), **place)
        for place in (somewhere(rng) for _ in range(SITES))
    ]
    objective = ["calendar_revenue", "profit"][seed % 2]
    brief = Brief(candidates=sites, budget=1.1e6, objective=objective, min_gain=0)
    return Problem(run_market(world.market()), brief)


def rationed(seed, substitution):
    """Our western stores can ship little, so a new store there gains what it takes from them."""
    rng, trade = np.random.default_rng(seed), dense(substitution, 1, 1, 1)[0].trade

    def places(count, west):
        east, north = rng.uniform(0, 0.3, (2, count))
        ids = [f"{west}:{n}" for n in range(count)]
        return pa.table({"id": ids, "lon": west + east, "lat": 35 + north})

    zones = pa.concat_tables([places(20, -90), places(20, -88)])
    market = Market(
        trade,
        zones.rename_columns({"id": "geoid"}).append_column("demand", [[2e5] * 20 + [3e4] * 20]),
        stores=places(3, -90).append_column("dc", [["west"] * 3]),
        competitors=places(4, -88),
        centers=pa.table({"id": ["east", "west"], "lon": [-88.0, -90.0], "lat": [35.2, 35.2]}),
        capacity=pa.table({"dc": ["west"], "category": ["goods"], "weekly_capacity": [seed * 5e3]}),
    )
    sites = [*places(3, -90).to_pylist(), *places(SITES - 3, -88).to_pylist()]
    own = [Candidate(lon=site["lon"], lat=site["lat"], dc="east") for site in sites]
    return Problem(run_market(market), Brief(candidates=own, budget=3e6, min_gain=0))


def every_gain(problem):
    plan, gains = problem.evaluation(), np.empty(len(PLANS))
    for step in range(len(PLANS)):
        number = step ^ step >> 1  # each differs from the last in one site
        plan.set_picks(np.flatnonzero(PLANS[number]).tolist())
        gains[number] = plan.gain
    return gains


def check_every_offer(problem):
    """Returns how far the crowding lowered the bound, as a share of the best gain."""
    gains, offers = every_gain(problem), []
    best = gains[(PLANS @ problem.rows.use <= problem.rows.slack[problem.rows.row[0]]).all(axis=1)]

    class Checked(Lagrangian):
        def offer(self, linear, *rows):
            assert (gains <= linear.constant + PLANS @ linear.slope + 1e-4).all()
            super().offer(linear, *rows)
            offers.append(self.bound)

    relaxed = Checked(problem, terms_of(problem.root), np.ones(SITES, np.bool_))
    for _ in range(6):
        relaxed.tighten()
    plain = relaxed.bound
    list(subtract_crowding(relaxed, 0.8 * best.max(), RegionEffort(1, SITES, 1e9)))
    assert offers[0] >= offers[-1] >= best.max() - 1e-4
    return (plain - relaxed.bound) / max(best.max(), 1)


@pytest.mark.parametrize("substitution", SUBSTITUTIONS)
def test_no_set_of_sites_passes_a_linear_bound(substitution):
    won = [check_every_offer(crowded(seed, substitution)) for seed in range(6)]
    assert max(won) > 1e-3 or substitution == 0.9  # there the cuts leave next to nothing
    for seed in range(6):
        check_every_offer(capped(seed, substitution))


@pytest.mark.parametrize("substitution", SUBSTITUTIONS)
def test_nor_where_a_site_gains_by_taking_sales_from_a_rationed_center(substitution):
    for seed in range(4):
        check_every_offer(rationed(seed, substitution))


@pytest.mark.acceptance
@pytest.mark.parametrize("substitution", [0, 0.05, 0.4, 0.7, 0.9])
def test_no_set_of_sites_passes_a_linear_bound_on_many_more_markets(substitution):
    for seed in range(100, 160):
        check_every_offer(crowded(seed, substitution, picks=2 + seed % 5))
        check_every_offer(capped(seed, substitution))


@pytest.mark.parametrize("substitution", SUBSTITUTIONS)
def test_a_cut_overrates_a_plan_by_at_least_its_crowding(substitution):
    """Some of the plan's sites are crowded and count for `A`, and the rest for their pairs."""
    nearest, sites = 0, np.arange(SITES)
    for seed in range(8):
        problem, rng = crowded(seed, substitution), np.random.default_rng(seed)
        terms = terms_of(problem.root)
        touching = terms.tightest_at(np.full(SITES, 0.4)).touching
        cuts = terms.tangents(touching * rng.choice([0.1, 0.5, 1]))
        terms.slopes(cuts, weight := np.ones(len(terms)), sites, slope := np.empty(SITES))
        overrated = cuts.constant.sum() + PLANS @ slope - every_gain(problem)
        pairs, most = Neighbourhood(terms, sites).crowding(cuts, weight)
        np.fill_diagonal(pairs, 0)
        least = ((PLANS @ pairs.clip(max=1e30)) * PLANS).sum(axis=1)
        for site in sites:
            holding = np.flatnonzero(PLANS[:, site])
            least[holding] = np.minimum(least[holding], least[holding - (1 << site)] + most[site])
        assert (least <= overrated + 1e-4).all()
        nearest = max(nearest, (least / overrated.clip(1)).max())
    assert nearest > 0.5


@pytest.mark.parametrize("substitution", [0, 0.4])
def test_the_proof_without_branching_holds_for_the_best_plan(substitution, monkeypatch):
    monkeypatch.setitem(proof.EFFORTS, "normal", proof.EFFORTS["normal"]._replace(links=0, gap=0))
    for seed in range(3):
        market, brief = dense(substitution, 150, 22, 4, seed)
        problem = Problem(run_market(market), brief)
        picks, best = best_of_all(problem)
        (prover := proof.Prover(problem)).relax(best)
        assert best <= prover.prove(picks, best).bound < 1.02 * best


@pytest.mark.parametrize("substitution", [0, 0.4])
def test_a_dense_market_is_proved_within_one_percent(substitution):
    market, brief = dense(substitution, 1_000, 300, 25)
    assert 0 < find_sites(run_market(market), brief).gap < 0.01


def test_threads_change_neither_the_plan_nor_its_bound(monkeypatch):
    market, brief = dense(0.4, 2_000, 250, 10)
    answers = []
    for threads in "12":
        monkeypatch.setenv("CANDY_THREADS", threads)
        plan = find_sites(run_market(market), brief)
        answers.append((plan.picks, plan.bound))
    assert answers[0] == answers[1]


def test_every_report_holds_a_true_bound_and_the_work_stops_at_any_of_them():
    market, brief = dense(0, 200, 60, 10)
    outcome, brief, heard = run_market(market), replace(brief, effort="quick"), []
    with watched(Watcher(heard.append)):
        plan = find_sites(outcome, brief)
        assert min(one.bound for one in heard if one.bound) >= plan.bound
    assert max(one.gain or 0 for one in heard) == pytest.approx(plan.gain)
    assert set(heard[-1].sites) == set(plan.picks["site"].to_pylist())
    for last in (1, len(heard) // 2, len(heard) - 1):
        seen = []

        def listen(progress, seen=seen, last=last):
            seen.append(progress)
            if len(seen) == last:
                watcher.stop.set()

        with watched(watcher := Watcher(listen)), pytest.raises(Stopped):
            find_sites(outcome, brief).bound  # noqa: B018
        assert len(seen) == last


def test_where_no_center_can_ship_more_the_bound_is_nothing():
    square, brief = dense(0, 100, 40, 6)
    place = {"lon": [-89.7], "lat": [35.2]}
    market = Market(
        square.trade,
        square.zones.table,
        stores=pa.table({"id": ["ours"], **place}),
        centers=pa.table({"id": ["dc"], **place}),
        capacity=pa.table({"dc": ["dc"], "category": ["goods"], "weekly_capacity": [100.0]}),
    )
    plan = find_sites(run_market(market), brief)
    assert (plan.gain, plan.bound, plan.proof.method) == (0, 0, "lagrangian")


@pytest.mark.parametrize("picks", [4, 12])
def test_a_plan_s_arrays_are_freed_with_it(picks):
    """The garbage collector does not weigh arrays, so a server would hoard any in a cycle."""
    market, brief = dense(0, 200, 60, picks)
    gc.disable()
    try:
        plan = find_sites(run_market(market), replace(brief, min_spacing_km=2))
        assert plan.bound
        links = weakref.ref(plan._solution._problem.links.outlet_pull)
        del plan
        assert links() is None
    finally:
        gc.enable()
