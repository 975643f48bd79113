import math

import pytest

from candy_engine import InputError
from service import call
from tests.support.markets import bakery
from tests.support.slow_twin import km

MIDTOWN = {"lon": -84.383, "lat": 33.7816}
ALL_STORES = ["s1", "s2", "s3", "s4", "s5"]


@pytest.fixture(scope="module")
def riverton(shared_builds, tmp_path_factory):
    return str(shared_builds.copy(bakery, tmp_path_factory.mktemp("markets") / "riverton"))


def test_describe_market_lists_what_a_market_holds():
    market = call("describe_market")
    assert (market["zones"], market["population"], market["competitors"]) == (1200, 4_792_313, 20)
    assert [center["capacity"]["specialty:latam"] for center in market["centers"]] == [16_000, 9000]
    credits = " ".join(source["message"] for source in market["sources"])
    assert all(name in credits for name in ("US Census Bureau", "OpenStreetMap", "transcribed"))


def test_a_tract_shows_its_growth_and_who_serves_it():
    tract = call("get_tract", geoid="13057090101", add=[{"lon": -84.3168, "lat": 34.3486}])
    assert tract["profile"]["pop"] == 5154
    assert tract["change_since_2019"]["change"] == 394
    assert tract["change_since_2019"]["apportioned"]
    assert tract["primary_store"]["id"] == tract["nearest_stores"][0]["id"] == "new-0"
    assert tract["categories"][0]["share"] == pytest.approx(1 / (1 + 0.02 * 0.3**2))


def test_a_segments_zones_add_up_to_its_totals():
    result = call("segment_markets", segment="latam", limit=1200)
    totals = result["totals"]
    assert sum(zone["demand"] for zone in result["largest"]) == pytest.approx(totals["demand"])
    assert totals["captured"] == pytest.approx(52 * 12472.1656)
    missed = [zone["uncaptured"] for zone in result["uncaptured"]]
    assert missed == sorted(missed, reverse=True)
    assert sum(missed) == pytest.approx(totals["demand"] - totals["captured"])


def test_what_if_lists_closed_and_new_stores():
    result = call("what_if", remove=["s2"], add=[MIDTOWN | {"name": "Next door"}])
    stores = {store["id"]: store for store in result["stores"]}
    assert (stores["s2"]["status"], stores["s2"]["change"]) == (
        "closed",
        pytest.approx(-4263485.59),
    )
    assert stores["s1"]["revenue"] == pytest.approx(1.2 * stores["new-0"]["revenue"])
    assert result["new_stores"][0]["from_our_stores"] > 0


def test_a_plans_add_is_ready_for_the_next_call():
    scenario = {"add": [{"type": "specialty", "lon": -84.14, "lat": 33.96}], "remove": ["s3"]}
    plan = call("find_sites", budget="4M", effort="quick", **scenario)
    before, after = (call("what_if", **scenario | more) for more in ({}, {"add": plan["add"]}))
    change = after["scenario"]["calendar_revenue"] - before["scenario"]["calendar_revenue"]
    assert change == pytest.approx(plan["gain"])
    assert len(plan["add"]) == len(plan["picks"]) + 1


def test_camel_case_and_the_short_costs_are_accepted():
    one = call("find_sites", budget=2e6, maxKm=6, costGeneral=1e6, effort="quick")
    assert one == call("find_sites", budget=2e6, max_km=6, costs={"general": 1e6}, effort="quick")
    assert one["spent"] == 2e6


def test_no_stores_and_no_outside_option_still_plan():
    plan = call("find_sites", budget=3e6, remove=ALL_STORES, outside_option=0)
    assert plan["before"]["revenue"] == 0
    assert 0 < plan["gain"] <= plan["bound"] < math.inf


@pytest.mark.parametrize(
    ("arguments", "reason", "picks"),
    [
        ({"budget": 999_999}, "budget", 0),
        ({"budget": 0}, "budget", 0),
        ({"max_picks": 1}, "max_picks", 1),
        ({"min_gain": 1e9}, "min_gain", 0),
        ({"candidates": [MIDTOWN]}, "exhausted", 1),
    ],
)
def test_a_plan_says_why_it_stopped(arguments, reason, picks):
    plan = call("find_sites", **arguments)
    assert (plan["stop_reason"], len(plan["picks"])) == (reason, picks)
    assert plan["gap"] == (None if reason == "min_gain" else 0)


def test_a_plan_for_another_trade_matches_brute_force(riverton):
    zones = [call("get_tract", market=riverton, geoid=f"z{n:02}")["profile"] for n in range(12)]
    costs = {"shop": 300_000, "kiosk": 120_000, "patisserie": 200_000}
    sites = [{"type": kind, "lon": z["lon"], "lat": z["lat"]} for kind in costs for z in zones]
    plans = [[site] for site in sites] + [
        [one, other]
        for at, one in enumerate(sites)
        for other in sites[:at]
        if costs[one["type"]] + costs[other["type"]] <= 350_000
    ]
    best = max(call("what_if", market=riverton, add=add)["change"]["revenue"] for add in plans)
    plan = call("find_sites", market=riverton, budget=350_000)
    assert (plan["gain"], plan["gap"]) == (pytest.approx(best), 0)
    assert {pick["dc"] for pick in plan["picks"]} == {None}
    demand = {
        c["category"]: c["demand"]
        for c in call("get_tract", market=riverton, geoid="z00")["categories"]
    }
    assert demand == pytest.approx(
        {"bread": 0.7 * 400 * 1500 / 2.5, "cake": 0.3 * 400 * 1500 / 2.5}
    )
    assert call("forecast_orders", market=riverton)["expected_lost"] == 0
    with pytest.raises(InputError, match=r"no segments.*market\.toml"):
        call("segment_markets", market=riverton)


def test_each_constraint_changes_the_plan(riverton):
    def plan(**rules):
        result = call("find_sites", market=riverton, budget=700_000, **rules)
        assert result["gap"] == 0
        return {pick["site"]: pick for pick in result["picks"]}, result

    def loss(result):
        store = call("what_if", market=riverton, add=result["add"])["stores"][0]
        return -store["change"] / (store["revenue"] - store["change"])

    def closest(picks):
        points = [*picks.values(), {"lon": -93.69, "lat": 41.51}]
        return min(km(one, other) for at, one in enumerate(points) for other in points[:at])

    free, result = plan()
    assert "patisserie@z00" not in free
    assert next(iter(plan(require=["patisserie@z00"])[0])) == "patisserie@z00"
    assert "shop@z10" in free
    assert "shop@z10" not in plan(exclude=[{"geoid": "z10"}])[0]
    assert closest(free) < 4 <= closest(plan(min_spacing_km=4)[0])
    assert sum(site.startswith("kiosk") for site in free) > 1
    assert sum(site.startswith("kiosk") for site in plan(max_stores={"kiosk": 1})[0]) <= 1
    assert loss(result) > 0.05 >= loss(plan(max_store_loss=0.05)[1])
    own = [
        {"id": "mall", "lon": -93.62, "lat": 41.54, "cost": 690_000},
        {"id": "corner", "lon": -93.62, "lat": 41.50, "cost": 350_000},
        {"id": "station", "lon": -93.66, "lat": 41.55, "cost": 340_000},
    ]
    picks, result = plan(candidates=own)
    assert (set(picks), result["spent"]) == ({"corner", "station"}, 690_000)


ONE, NEXT_DOOR, DOWNTOWN = "general@13089021227", "general@13089021219", "general@13121001101"


@pytest.mark.parametrize(
    ("rules", "conflict"),
    [
        ({"require": [ONE], "exclude": ["13089021227"]}, "both required and excluded"),
        ({"require": [ONE], "budget": 1e6}, r"cost \$1,500,000.*budget of \$1,000,000"),
        ({"require": [ONE, NEXT_DOOR], "max_picks": 1}, "2 sites are required.*max_picks is 1"),
        ({"require": [ONE, NEXT_DOOR], "max_stores": {"general": 1}}, "max_stores allows 1"),
        ({"require": [ONE, NEXT_DOOR], "min_spacing_km": 3}, "km apart.*min_spacing_km is 3"),
        ({"require": [DOWNTOWN], "min_spacing_km": 3}, "'Midtown' than min_spacing_km"),
        ({"require": [DOWNTOWN], "max_store_loss": 0.01}, "'Midtown' than max_store_loss"),
        ({"require": [ONE], "types": ["specialty"]}, "not among `types`"),
        ({"require": ["13089021227"]}, "Say which type"),
    ],
)
def test_constraints_that_cannot_all_hold_name_the_conflict(rules, conflict):
    with pytest.raises(InputError, match=conflict):
        call("find_sites", effort="quick", **rules)


def test_capacity_is_worth_what_raising_it_shows():
    scenario = {"outside_option": 0}
    rows = call("capacity_value", **scenario)["centers"]
    before = call("store_performance", **scenario)["totals"]
    assert rows[0]["value"] > 0 == rows[-1]["value"]
    for row in rows:
        scale = {"dc": row["dc"], "category": row["category"], "factor": 1 + 1000 / row["capacity"]}
        after = call("store_performance", capacity_scale=[scale], **scenario)["totals"]
        assert row["value"] == pytest.approx(
            after["calendar_revenue"] - before["calendar_revenue"], abs=0.01
        )
        assert row["revenue_value"] == pytest.approx(after["revenue"] - before["revenue"], abs=0.01)


def test_default_budgets_follow_the_candidates_own_costs():
    points = call("budget_curve", candidates=[MIDTOWN | {"cost": 50_000}])["points"]
    assert (points[0]["budget"], points[0]["spent"]) == (50_000, 50_000)


def test_the_budget_curve_rises_and_flattens():
    points = call("budget_curve", budgets=["10M", 0, "5M", "20M"])["points"]
    assert [point["budget"] for point in points] == [0, 5e6, 10e6, 20e6]
    gains = [point["gain"] for point in points]
    assert gains == pytest.approx([0, 15_159_782, 19_411_450, 20_735_992], rel=1e-3)
    assert points[1]["marginal_gain"] > points[2]["marginal_gain"] > points[3]["marginal_gain"]
    assert all(point["bound"] >= point["gain"] for point in points)


@pytest.mark.parametrize(
    ("operation", "arguments", "cause"),
    [
        ("what_if", {"beta": math.nan}, "beta.*finite"),
        ("what_if", {"add": [{"lon": math.nan, "lat": 33}]}, r"add\[0\].lon.*finite"),
        ("what_if", {"add": [{"lon": 33.78, "lat": -84.38}]}, "look swapped"),
        ("what_if", {"add": [{"lon": 34.05, "lat": -118.24}]}, "swapped"),
        ("what_if", {"add": [{"lon": -84.38}]}, r"add\[0\].lat is needed"),
        ("what_if", {"add": [MIDTOWN | {"size": 0}]}, "size.*greater than 0"),
        ("what_if", {"add": [MIDTOWN | {"type": "kiosk"}]}, "'kiosk'.*general, specialty"),
        ("what_if", {"add": [MIDTOWN | {"dc": "dc-north"}]}, "'dc-north'.*dc-east, dc-west"),
        ("what_if", {"add": [MIDTOWN | {"segments": ["latam"]}]}, "carries no segments"),
        ("what_if", {"add": [{"type": "specialty", "lon": -86, "lat": 35}]}, "no specialty demand"),
        ("what_if", {"add": [MIDTOWN] * 2001}, "at most 2000"),
        ("what_if", {"remove": ["s9"]}, "'s9'.*s1, s2, s3, s4, s5"),
        (
            "what_if",
            {"capacity_scale": [{"dc": "dc-east", "category": "x", "factor": 2}]},
            "traditional",
        ),
        ("what_if", {"maxkm": 3}, "Did you mean 'max_km'"),
        ("what_if", {"max_km": 3, "maxKm": 4}, "given twice"),
        ("what_if", {"beta": True}, "beta cannot be true"),
        ("what_if", {"market": "atlantis"}, "Did you mean 'atlanta'"),
        ("find_sites", {"budget": -5}, "budget.*greater than or equal to 0, not -5"),
        ("find_sites", {"max_store_loss": 5}, "0.05 for 5%"),
        ("budget_curve", {"budgets": list(range(9)), "effort": "thorough"}, "at most 8 budgets"),
        ("find_sites", {"budget": "lots"}, "not an amount of dollars"),
        ("find_sites", {"costs": {"general": 0}}, "cost of a 'general' store"),
        ("find_sites", {"max_picks": 10**6}, "max_picks.*1000"),
        ("get_tract", {"geoid": "1"}, "Unknown zone '1'"),
        ("segment_markets", {"segment": "nordic"}, "'nordic'.*africa, caribbean"),
        ("forecast_orders", {"outage_weeks_min": 5}, "outage_weeks_max must be from 5"),
        ("find_site", {}, "Did you mean 'find_sites'"),
    ],
)
def test_bad_input_names_its_cause(operation, arguments, cause):
    with pytest.raises(InputError, match=cause):
        call(operation, **arguments)
