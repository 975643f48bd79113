import random
from dataclasses import replace

import pytest

from candy_engine import Brief, Candidate, InputError, find_sites, run_market
from candy_engine.planning import plan as planning
from tests.support.random_markets import random_world, somewhere
from tests.support.slow_twin import Twin

RULES = ["none", "require", "exclude", "spacing", "max_stores", "loss", "own_sites", "all"]
CENTS = 0.05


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


def check(seed, rule, monkeypatch, zones=5, profit=False):
    world = random_world(seed, zones)
    twin, outcome = Twin(world), run_market(world.market())
    brief = random_brief(seed, twin, rule, profit)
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
def test_best_equals_brute_force_and_no_bound_is_below_it(rule, monkeypatch):
    for seed in range(12):
        check(1000 * RULES.index(rule) + seed, rule, monkeypatch)


@pytest.mark.parametrize("rule", RULES)
def test_the_same_for_profit(rule, monkeypatch):
    for seed in range(5):
        check(1000 * RULES.index(rule) + seed, rule, monkeypatch, profit=True)


@pytest.mark.acceptance
@pytest.mark.parametrize("profit", [False, True])
@pytest.mark.parametrize("rule", RULES)
def test_the_same_on_many_more_markets(rule, profit, monkeypatch):
    for seed in range(12, 112):
        check(1000 * RULES.index(rule) + seed, rule, monkeypatch, zones=7, profit=profit)
