"""Atlanta against the results of a separate implementation of the model."""

import json
import math

import pytest

from service import call
from tests.support.files import ROOT

EXPECTED = json.loads((ROOT / "tests/expected/atlanta.json").read_text())
each_market = pytest.mark.parametrize("case", EXPECTED["markets"], ids=lambda case: case["name"])
each_plan = pytest.mark.parametrize(
    "case", EXPECTED["plans"], ids=lambda case: "{budget:.0f}-{objective}".format(**case["args"])
)


def close(expected):
    return pytest.approx(expected, rel=1e-6, abs=0.01)


@each_market
def test_totals_stores_and_centers(case):
    result = call("store_performance", **case["args"])
    assert {key: result["totals"][key] for key in case["totals"]} == close(case["totals"])
    assert {store["id"]: store["revenue"] for store in result["stores"]} == close(
        case["store_revenue"]
    )
    need = {
        (c["dc"], c["category"]): c["weekly_need"] for c in result["centers"] if c["weekly_need"]
    }
    by_center = case["weekly_need"]
    assert need == close({(dc, name): n for dc in by_center for name, n in by_center[dc].items()})
    assert call("what_if", **case["args"])["scenario"] == result["totals"]


@each_market
def test_the_forecast_is_within_four_standard_errors_of_the_exact_expectation(case):
    result = call("forecast_orders", runs=2000, **case["args"])
    error = abs(result["expected_lost"] - case["expected_lost_default_forecast"])
    assert error <= 4 * result["standard_error"] < 0.1 * result["expected_lost"]


def test_a_year_without_outages_loses_only_the_peaks():
    result = call("forecast_orders", weeks=52, outage_probability=0)
    assert result["expected_lost"] == pytest.approx(114_578, abs=2)


@each_plan
def test_greedy_gives_the_published_plan(case):
    plan = call("find_sites", method="greedy", effort="quick", **case["args"])
    assert [pick["site"] for pick in plan["picks"]] == case["greedy_picks"]
    assert plan["gain"] == pytest.approx(case["greedy_gain"], abs=1)
    assert plan["bound"] >= case["best_known_gain"]
    assert plan["candidates"] == 2349


@each_plan
def test_best_reaches_the_best_known_gain_and_proves_it(case):
    plan = call("find_sites", **case["args"])
    assert plan["gain"] >= max(0.999 * case["best_known_gain"], plan["greedy_gain"])
    assert math.ceil(plan["bound"]) >= case["best_known_gain"]
    assert plan["gap"] == pytest.approx(plan["bound"] / plan["gain"] - 1)
    assert plan["gap"] <= 0.005
    assert plan["spent"] <= case["args"]["budget"]
    assert min(pick["gain"] for pick in plan["picks"]) >= 10_000


@pytest.mark.acceptance
@each_plan
def test_thorough_narrows_the_gap(case):
    plan = call("find_sites", effort="thorough", **case["args"])
    assert math.ceil(plan["gain"]) >= case["best_known_gain"]
    assert 0 <= plan["gap"] <= 0.002
