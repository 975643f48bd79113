"""A plan's 80% range and its picks' chances, under a saved fit."""

import pytest

from service import call

QUICK = {"effort": "quick", "objective": "profit"}


@pytest.mark.parametrize("site", [{}, {"size": 4}, {"lon": -93.3, "lat": 41.6}])
def test_a_one_store_plan_has_the_range_of_that_site(fitted, site):
    site = {"id": "a", "lon": -93.62, "lat": 41.58} | site
    plan = call("find_sites", market=fitted, candidates=[site], require=["a"])
    [alone] = call("evaluate_sites", market=fitted, sites=[site])["sites"]
    ends = {end: alone[f"net_new_sales_{end}"] for end in ("low", "high")}
    assert plan["gain_range"] == pytest.approx(ends, rel=0.07)


def test_a_picks_chance_falls_as_the_hurdle_rises(fitted):
    low, high = (
        call("find_sites", market=fitted, budget="2M", hurdle_rate=rate, **QUICK)
        for rate in (None, 0.9)
    )
    assert (low["hurdle_rate"], high["hurdle_rate"]) == (0.1, 0.9)
    assert low["gain_range"] == high["gain_range"]
    assert low["gain_range"]["low"] < low["gain"] < low["gain_range"]["high"]
    for easy, hard in zip(low["picks"], high["picks"], strict=True):
        assert easy["chance"] > max(hard["chance"], 0.5)


def test_a_plan_over_years_with_closures_has_a_range_of_its_npv(fitted):
    rules = {"may_close": ["s001", "s002"], "min_closures": 1, "imported_candidates": True}
    plan = call("find_sites", market=fitted, yearly_budgets=["500k", "500k"], **rules)
    assert plan["closures"]
    assert plan["gain_range"]["low"] < plan["cash"]["npv"] < plan["gain_range"]["high"]


def test_there_is_none_without_a_fit_whose_errors_hold(fitted, unfitted, weak):
    for asked in ({"market": unfitted}, {"market": weak}, {"market": fitted, "beta": 2.5}):
        plan = call("find_sites", budget="500k", effort="quick", **asked)
        assert (plan["gain_range"], plan["picks"][0]["chance"]) == (None, None)


def test_the_terminal_shows_both(fitted, candy):
    text = candy("plan", "--market", fitted, "--budget", "1M", "--hurdle-rate", 0.25)
    assert "Chance" in text
    assert "the 80% range of the plan's gain a year is $" in text
    assert "an IRR of at least 25%" in text
