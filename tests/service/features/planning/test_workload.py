"""Estimates come from counts that match the problem which the planner then builds."""

from dataclasses import replace

import pytest

from candy_engine.errors import InputError
from candy_engine.model.outcome import run_market
from candy_engine.planning.problem.brief import Brief, Candidate
from candy_engine.planning.problem.problem import Problem
from candy_engine.progress import Progress, Watcher, watched
from service.core.operation import Context
from service.core.registry import OPERATIONS
from service.core.requests import Request
from service.core.updates import line_of
from service.core.workload import MAX_MINUTES, duration
from service.features.planning.workload import counts_of


def estimate(name, **arguments):
    """The work is refused before it begins, so this is quick."""
    found = []

    def refuse(work):
        found.append(work)
        raise InputError("Not now.")

    with pytest.raises(InputError, match="Not now"):
        OPERATIONS[name](arguments, Context(expect=refuse))
    return found[0]


@pytest.mark.parametrize("max_km", [4, 30])
def test_the_links_are_near_those_of_the_real_problem(max_km):
    market = Context().build(Request()).market
    outcome = run_market(market, replace(market.trade.assumptions, max_km=max_km))
    own = [Candidate(lon=-84.6 + n / 100, lat=33.8, type="general") for n in range(50)]
    for brief in (Brief(types=["general"]), Brief(candidates=own)):
        links = Problem(outcome, brief).links
        real = links.outlet_start[links.candidates]
        assert counts_of(outcome, brief).links == pytest.approx(real, rel=0.15)


@pytest.mark.parametrize("name", ["find_sites", "budget_curve", "whitespace", "forecast_orders"])
def test_nothing_is_long_by_default(name):
    assert not estimate(name).is_long


def test_each_thing_that_the_advice_names_does_shorten_the_work():
    asked = {"budgets": [1e7 + n * 1e6 for n in range(50)], "max_km": 500, "effort": "normal"}
    asked["may_close"] = "any"
    work = estimate("budget_curve", **asked)
    assert work.seconds > 60 * MAX_MINUTES
    shorter = {
        "fewer budgets": {"budgets": asked["budgets"][:5]},
        "less effort": {"effort": "quick"},
        "a lower max_km": {"max_km": 20},
        "your own candidates": {"candidates": [{"lon": -84.3, "lat": 33.8}]},
    }
    for advice, change in shorter.items():
        assert advice in work.advice
        assert estimate("budget_curve", **asked | change).seconds < work.seconds


def test_years_and_runs_lengthen_the_work():
    one, five = (estimate("find_sites", yearly_budgets=[2e6] * n, may_close="any") for n in (1, 5))
    assert five.seconds > one.seconds
    assert "fewer yearly_budgets" in five.advice
    few, many = (estimate("forecast_orders", runs=runs, weeks=520) for runs in (400, 40_000))
    assert many.seconds == pytest.approx(100 * few.seconds)


def test_a_plan_that_has_no_candidates_is_still_answered():
    assert OPERATIONS["find_sites"]({"candidates": []}, Context()).picks == []


def test_a_curve_tells_how_many_budgets_are_proved():
    heard = []
    with watched(Watcher(heard.append)):
        OPERATIONS["budget_curve"]({"budgets": [1e6, 2e6]}, Context())
    assert [now.done for now in heard if now.stage.startswith("Proving each")] == [0, 0.5]


def test_a_plan_tells_its_best_so_far_in_terms_that_require_takes():
    heard, find_sites = [], OPERATIONS["find_sites"]
    with watched(Watcher(heard.append)):
        plan = find_sites({"budget": 5e6}, Context())
    best = [now for now in heard if now.sites][-1]
    again = find_sites({"require": best.sites, "max_picks": len(best.sites)}, Context())
    assert again.gain == pytest.approx(best.gain)
    assert best.gain <= plan.gain + 0.01


def test_wording():
    times = [duration(seconds) for seconds in (45, 100, 1234, 7200, 1e6)]
    assert times == ["45 seconds", "2 minutes", "21 minutes", "2 hours", "12 days"]
    assert line_of(Progress("proving", 0.5, 2e6, 2.1e6, ("a", "b"))) == (
        "Proving: 50%. Best so far: 2 sites, a gain of $2M, a gap of 5.0%"
    )
