import random
from dataclasses import replace

import numpy as np
import pytest

from candy_engine import Brief, Candidate, InputError, find_sites, run_market
from candy_engine.planning import openings as planning
from candy_engine.planning.problem.constraints.base import Constraint
from candy_engine.planning.problem.constraints.max_store_loss import MaxStoreLoss
from candy_engine.planning.problem.rows import Rows
from tests.support.random_markets import as_if_fitted, parking, random_world, somewhere
from tests.support.slow_twin import Twin

RULES = ["none", "require", "exclude", "spacing", "max_stores", "loss", "own_sites", "all"]
CENTS = 0.05
MIDDLE = -89.92  # the longitude that halves a random market


def random_brief(seed, twin, rule, profit):
    rng = random.Random(seed)
    brief = Brief(
        budget=rng.choice([300_000, 500_000, 700_000, 950_000]),
        objective=rng.choice(["revenue", "calendar_revenue"]),
        min_gain=rng.choice([1, 10_000, 60_000]),
        max_picks=rng.choice([2, 40, 40]),
    )
    if profit:
        brief = replace(brief, objective="profit", min_gain=brief.min_gain / 10)
    if rule == "own_sites" or (rule == "all" and rng.random() < 0.5):
        sites = [
            Candidate(
                id=f"c{n}",
                type=rng.choice(list(twin.trade.formats)),
                size=rng.uniform(0.5, 2),
                cost=rng.choice([None, rng.randint(200, 450) * 1000]),
                rent=[None, 0, 25_000, 90_000][n % 4],
                **somewhere(rng),
            )
            for n in range(10)
        ]
        brief = replace(brief, candidates=sites)
    labels = [site["id"] for site in twin.candidates(brief)]
    rng.shuffle(labels)
    rules = {
        "require": {"require": labels[:1]},
        "exclude": {"exclude": labels[1:4]},
        "spacing": {"min_spacing_km": rng.choice([2, 5])},
        "max_stores": {"max_stores": {"big": rng.choice([0, 1, 2]), "niche": rng.choice([1, 2])}},
        "loss": {"max_store_loss": rng.choice([0, 0.05, 0.3])},
    }
    for name, fields in rules.items():
        if rule == name or (rule == "all" and rng.random() < 0.7):
            brief = replace(brief, **fields)
    return brief


def check(seed, rule, monkeypatch, zones=5, profit=False, substitution=0):
    world = random_world(seed, zones, substitution)
    twin, outcome = Twin(world), run_market(world.market())
    compare(twin, outcome, random_brief(seed, twin, rule, profit), monkeypatch)


def compare(twin, outcome, brief, monkeypatch):
    if (truth := twin.brute_force(brief)) is None:
        with pytest.raises(InputError, match="required"):
            find_sites(outcome, brief)
        return
    best, most = truth
    exact = find_sites(outcome, brief)
    assert exact.gain == pytest.approx(best, abs=CENTS)
    assert exact.bound == pytest.approx(most, rel=1e-6, abs=CENTS)

    # Markets this small are tried in full, so turn that off to test the search and the bounds.
    monkeypatch.setattr(planning, "few_plans", lambda problem: not len(problem.decisions))
    sites = {site["id"]: site for site in twin.candidates(brief)}
    for effort in ("quick", "normal"):
        try:
            plan = find_sites(outcome, replace(brief, effort=effort))
        except InputError:
            # Only where the required sites alone break the limit on loss, and others mend it.
            assert not twin.keeps_rules(brief, [sites[label] for label in brief.require])
            continue
        picks = plan.picks.to_pylist()
        chosen = [sites[pick["site"]] for pick in picks]
        assert plan.gain <= best + CENTS
        assert most <= plan.bound + CENTS
        assert twin.keeps_rules(brief, chosen)
        assert all(pick["required"] or pick["gain"] >= brief.min_gain - CENTS for pick in picks)
        change = twin.run(chosen)[brief.objective] - twin.run()[brief.objective]
        assert plan.gain == pytest.approx(change, abs=CENTS)
        assert plan.gain >= plan.greedy_gain - CENTS
    monkeypatch.undo()


@pytest.mark.parametrize("rule", RULES)
def test_plan_matches_brute_force_and_no_bound_is_below_it(rule, monkeypatch):
    for seed in range(12):
        check(1000 * RULES.index(rule) + seed, rule, monkeypatch)


@pytest.mark.parametrize("rule", RULES)
def test_profit_plan_matches_brute_force(rule, monkeypatch):
    for seed in range(5):
        check(1000 * RULES.index(rule) + seed, rule, monkeypatch, profit=True)


@pytest.mark.parametrize("rule", RULES)
def test_plan_matches_brute_force_under_substitution(rule, monkeypatch):
    for seed, substitution in enumerate([0.05, 0.4, 0.4, 0.7, 0.9, 0.9]):
        seed += 1000 * RULES.index(rule)
        check(seed, rule, monkeypatch, profit=seed % 3 == 1, substitution=substitution)


@pytest.mark.parametrize("rule", RULES)
def test_plan_matches_brute_force_after_a_fit(rule, monkeypatch):
    for seed, substitution in enumerate([0, 0.35, 0.35, 0.7], 1000 * RULES.index(rule) + 20):
        world, rng = as_if_fitted(random_world(seed, 5, substitution), seed), random.Random(seed)
        brief = random_brief(seed, twin := Twin(world), rule, profit=seed % 3 == 1)
        if brief.candidates:
            sites = [replace(site, attributes=parking(rng)) for site in brief.candidates]
            brief = replace(brief, candidates=sites)
        compare(twin, run_market(world.market()), brief, monkeypatch)


class FloorSpaceByHalf(Constraint):
    """At most 1.7 of size in the west and in the east. Niche stores do not count."""

    def rows(self, decisions):
        sites = decisions.sites
        counts = [sites.type_of(site) != "niche" for site in range(len(sites))]
        east = (decisions.lon > MIDDLE).astype(np.int64)
        return Rows([1.7, 1.7], lambda *_: "required", row=east, use=sites.outlets.size * counts)


class TwinWithFloorSpace(Twin):
    def keeps_rules(self, brief, plan):
        used = [0, 0]
        for site in plan:
            if site["type"] != "niche":
                size = site.get("size") or self.trade.formats[site["type"]].size
                used[site["lon"] > MIDDLE] += size
        return max(used) <= 1.7 and super().keeps_rules(brief, plan)


def test_search_and_bounds_keep_a_linear_constraint_that_they_do_not_know(monkeypatch):
    binding = 0
    for seed, rule in enumerate(RULES):
        world = random_world(seed, zones=5)
        twin, outcome = TwinWithFloorSpace(world), run_market(world.market())
        free = random_brief(seed, twin, rule, profit=False)
        free = replace(free, budget=1_200_000, max_picks=40, min_gain=1)
        limited = replace(free, extra_constraints=[FloorSpaceByHalf()])
        compare(twin, outcome, limited, monkeypatch)
        binding += twin.brute_force(free) != Twin(world).brute_force(free)
    assert binding >= 3


def test_a_plan_keeps_the_tighter_of_two_limits_on_sales(monkeypatch):
    monkeypatch.setattr(planning, "few_plans", lambda problem: False)
    binding = 0
    for seed in range(12):
        outcome = run_market(random_world(seed, zones=12).market())

        def picks(first, *others, outcome=outcome):
            extra = list(map(MaxStoreLoss, others))
            brief = Brief(budget=1e6, effort="quick", max_store_loss=first, extra_constraints=extra)
            return find_sites(outcome, brief).picks["site"]

        assert picks(0.5, 0.05) == picks(0.05, 0.5) == picks(0.05)
        binding += picks(0.5) != picks(0.05)
    assert binding >= 3


@pytest.mark.acceptance
@pytest.mark.parametrize("profit", [False, True])
@pytest.mark.parametrize("rule", RULES)
def test_plan_matches_brute_force_on_larger_markets(rule, profit, monkeypatch):
    for seed in range(12, 112):
        check(1000 * RULES.index(rule) + seed, rule, monkeypatch, zones=7, profit=profit)


@pytest.mark.acceptance
@pytest.mark.parametrize("rule", RULES)
def test_plan_matches_brute_force_on_larger_markets_under_substitution(rule, monkeypatch):
    for seed in range(12, 72):
        nested = {"profit": seed % 4 == 0, "substitution": (0.1, 0.4, 0.9)[seed % 3]}
        check(1000 * RULES.index(rule) + seed, rule, monkeypatch, zones=7, **nested)
