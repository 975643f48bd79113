"""Each caveat comes and goes with its cause."""

import re

import pytest

from service import call
from service.core.notes import equal
from tests.support.files import ROOT
from tests.support.markets import bakery

FAR = {"lon": -80, "lat": 30}
NEAR = {"lon": -84.3, "lat": 33.8}
ROOMY = [{"dc": dc, "factor": 10} for dc in ("dc-east", "dc-west")]
QUICK = {"effort": "quick", "budget": 3e6}
REQUIRED = {"require": ["general@13089021227"]}
TIDY, SLOPPY = {"market": "tidy"}, {"market": "sloppy"}

# code: the operation, the arguments that bring it on, and those that do not
CASES = {
    "example_chain": ("what_if", {}, TIDY),
    "example_spend": ("what_if", {}, {"base_spend": 150}),
    "ignored_columns": ("what_if", SLOPPY, TIDY),
    "imputed_zones": ("what_if", {}, TIDY),
    "zones_without_figures": ("what_if", SLOPPY, TIDY),
    "no_competitors": ("what_if", SLOPPY, TIDY),
    "unusual_assumptions": ("what_if", {"max_km": 40}, {"max_km": 30}),
    "no_outside_option": ("what_if", {"outside_option": 0}, {}),
    "no_stores": ("what_if", TIDY | {"remove": ["b1"]}, TIDY),
    "store_outside_market": ("what_if", {"add": [FAR]}, {"add": [NEAR]}),
    "supply_capped": ("what_if", {"base_spend": 400}, {}),
    "peaks_capped": ("what_if", {}, {"capacity_scale": ROOMY}),
    "apportioned_2019": ("get_tract", {"geoid": "13057090101"}, {"geoid": "13057091007"}),
    "no_residents": ("get_tract", {"geoid": "13063980000"}, {"geoid": "13057090101"}),
    "imputed_zone": ("get_tract", {"geoid": "13089021816"}, {"geoid": "13057090101"}),
    "no_segment_demand": ("segment_markets", {"critical_mass": 0.99}, {}),
    "steady_demand": ("forecast_orders", {}, {"demand_cv": 0.1}),
    "few_runs": ("forecast_orders", {"runs": 10}, {"runs": 3000}),
    "budget_too_small": ("find_sites", {"budget": 1000}, QUICK),
    "budget_left": ("find_sites", QUICK | {"max_picks": 1}, QUICK),
    "wide_gap": ("find_sites", QUICK | {"method": "greedy"}, QUICK),
    "link_parts_dropped": ("load_view", {"link": "#closed=s9"}, {"link": "#closed=s1"}),
    "low_incomes": ("what_if", {"market": "misfiled"}, {}),
    "points_outside_market": ("what_if", {"market": "misfiled"}, {}),
    "unusual_sizes": ("what_if", {"add": [NEAR | {"size": 2400}]}, {"add": [NEAR | {"size": 3}]}),
    "candidates_outside_market": ("find_sites", {"candidates": [FAR]}, {"candidates": [NEAR]}),
    "candidates_left_out": (
        "find_sites",
        {"candidates": [FAR | {"type": "specialty"}]},
        {"candidates": [FAR]},
    ),
    "reach_past_edge": ("what_if", {"max_km": 30}, {"max_km": 3}),
    "no_centers": ("capacity_value", TIDY, {}),
    "budgets_skipped": (
        "budget_curve",
        REQUIRED | {"budgets": [1e6, 2e6]},
        REQUIRED | {"budgets": [2e6]},
    ),
}


@pytest.fixture(scope="module", autouse=True)
def small_markets(candy_home):
    bakery(candy_home / "markets" / "tidy")
    misfiled = bakery(candy_home / "markets" / "misfiled")
    (misfiled / "zones.csv").write_text("lon,lat,pop,income\n-93.7,41.5,900,52\n")
    (misfiled / "competitors.csv").write_text("lon,lat\n93.7,41.5\n")
    sloppy = bakery(candy_home / "markets" / "sloppy")
    (sloppy / "competitors.csv").unlink()
    (sloppy / "zones.csv").write_text(
        "id,lon,lat,pop,colour\na,-93.7,41.5,900,red\nb,-93.6,41.5,,\n"
    )


def codes(operation, arguments):
    return {caveat["code"] for caveat in call(operation, **arguments)["caveats"]}


@pytest.mark.parametrize("code", CASES)
def test_a_caveat_comes_and_goes(code):
    operation, on, off = CASES[code]
    assert code in codes(operation, on)
    assert code not in codes(operation, off)


def test_every_caveat_in_the_source_is_tested():
    source = "".join(file.read_text() for file in (ROOT / "service").rglob("*.py"))
    tests = "".join(file.read_text() for file in (ROOT / "tests").rglob("test_*.py"))
    found = set(re.findall(r'Note\(\s*code="(\w+)"', source))
    assert set(CASES) <= found
    assert [code for code in found if f'"{code}"' not in tests and code != "travel"] == []


def test_a_check_that_fails_withholds_the_result():
    with pytest.raises(ArithmeticError, match="adds_up"):
        equal("adds_up", "", 100.0, 101.0)
