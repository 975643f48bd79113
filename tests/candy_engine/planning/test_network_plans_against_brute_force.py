import random
from collections import Counter
from dataclasses import replace
from datetime import date

import pytest

from candy_engine import Brief, Candidate, InputError, find_sites, run_market
from candy_engine.analysis.cash_flow import gain_in
from candy_engine.analysis.cash_terms import CashTerms
from candy_engine.model.scenario import AddedCapacity
from candy_engine.planning.network import solution
from tests.support.network_twin import NetworkTwin
from tests.support.random_markets import as_if_fitted, random_world, somewhere

CENTS = 0.05
RULES = ["none", "forced", "require", "spacing", "loss", "all"]


def random_case(seed, rule, items=7):
    """Every kind of decision is on offer, among a few items if they may fall in two years."""
    rng = random.Random(seed)
    worlds = (random_world(100 * seed + n, 6, rng.choice([0, 0.35, 0.8])) for n in range(100))
    world = next(one for one in worlds if one.centers and len(one.stores) > 1)
    if rng.random() < 0.4:
        world = as_if_fitted(world, seed)
    for store in world.stores:
        store["rent"] = rng.choice([None, 40_000, 150_000])
        store["exit_cost"] = rng.choice([None, 20_000, 150_000])
        store["lease_end"] = rng.choice(
            [None, date(2030, 6, 1), date(2031, 6, 1), date(2040, 1, 1)]
        )
    objective = rng.choice(["npv", "npv", "npv", "profit", "profit", "calendar_revenue", "revenue"])
    years = rng.choice([1, 2, 2]) if objective == "npv" else 1
    sites = [
        Candidate(
            id=f"c{n}",
            type=rng.choice(["big", "big", "niche"]),
            size=rng.uniform(0.5, 2),
            cost=rng.randint(60, 250) * 1000,
            **somewhere(rng),
        )
        for n in range(items - 4 if years > 1 else items - 1)
    ]
    options = [
        AddedCapacity(
            name=f"o{n}",
            dc=rng.choice(world.centers)["id"],
            category=rng.choice(["plain", "plain", "specialty:a"]),
            weekly=rng.choice([1000, 6000]),
            cost=rng.choice([0, 30_000, 120_000]),
        )
        for n in range(2)
    ]
    terms = CashTerms(
        horizon_years=rng.choice([3, 5]),
        discount_rate=rng.choice([0, 0.12]),
        tax_rate=rng.choice([0, 0.25]),
        growth=rng.choice([0, 0.1, -0.05]),
        cost_growth=rng.choice([0, 0.03]),
        ramp_up=rng.choice([(), (0.5, 0.8), (0, 0.7)]),
        start_date=date(2030, 1, 1),
    )
    budgets = [rng.choice([0, 100_000, 200_000]), rng.choice([150_000, 300_000, 500_000])][-years:]
    brief = Brief(
        objective=objective,
        terms=terms,
        candidates=sites,
        capacity_options=options,
        may_close="any" if years == 1 and rng.random() < 0.6 else ["s0", "s1"],
        min_gain=rng.choice([1, 1, 20_000]),
        **({"yearly_budgets": budgets} if objective == "npv" else {"budget": budgets[0]}),
    )
    rules = {
        "forced": {"min_closures": rng.choice([1, 2]), "max_closures": rng.choice([2, None])},
        "require": {"require": [site.id for site in sites if site.type == "big"][:1]},
        "spacing": {"min_spacing_km": rng.choice([3, 6])},
        "loss": {"max_store_loss": rng.choice([0, 0.05, 0.3])},
        "counts": {"max_stores": {"big": 1}, "max_picks": rng.choice([1, 2])},
    }
    for name, fields in rules.items():
        if rule == name or (rule == "all" and rng.random() < 0.5):
            brief = replace(brief, **fields)
    return world, brief


def check(seed, rule, monkeypatch, items=7):
    """Returns the kinds of decision that the best plan holds."""
    world, brief = random_case(seed, rule, items)
    twin, before = NetworkTwin(world, brief), run_market(world.market())
    truth = twin.brute_force()
    for method in ("exhaustive", "branch_and_bound"):
        with monkeypatch.context() as patch:
            if method != "exhaustive":
                patch.setattr(solution, "few_plans", lambda problem: None)
            if truth is None:
                with pytest.raises(InputError, match=r"require|min_closures"):
                    find_sites(before, brief)
                continue
            plan = find_sites(before, brief)
        assert twin.keeps_rules(twin.plan_of(plan))
        assert plan.gain == pytest.approx(twin.gain(twin.plan_of(plan)), abs=CENTS)
        assert plan.gain == pytest.approx(truth[0], abs=CENTS)
        assert plan.bound >= truth[1] - CENTS
        assert plan.bound == pytest.approx(truth[1], rel=0.01, abs=1)
        after = run_market(before.market, scenario=plan.scenario)
        replayed = gain_in(brief.objective, before, after, brief.terms)
        assert replayed == pytest.approx(plan.gain, abs=CENTS)
    if truth is None:
        return []
    kinds = [name for name in ("picks", "closures", "expansions") if len(getattr(plan, name))]
    return kinds + ["later"] * (plan.scenario.last_year > 1)


@pytest.mark.parametrize("rule", RULES)
def test_network_plan_matches_brute_force_and_no_bound_is_below_it(rule, monkeypatch):
    first, taken = 1000 * RULES.index(rule), Counter()
    for seed in range(first, first + 8):
        taken.update(check(seed, rule, monkeypatch))
    assert taken.keys() >= {"picks", "closures", "expansions"}


@pytest.mark.acceptance
@pytest.mark.parametrize("rule", RULES)
def test_network_plan_matches_brute_force_on_larger_markets(rule, monkeypatch):
    first, taken = 1000 * RULES.index(rule) + 8, Counter()
    for seed in range(first, first + 50):
        taken.update(check(seed, rule, monkeypatch, items=8))
    assert taken.keys() == {"picks", "closures", "expansions", "later"}
