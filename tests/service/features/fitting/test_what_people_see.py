"""The order of sites and picks, and when dollars are withheld, in every way in."""

import re
import shutil

import pytest

from service import call
from tests.support.chains import read_rows, small_chain, text_for_assistants
from tests.support.results import amounts, codes

HERE = {"lon": -93.6, "lat": 41.6}
OWN = {"imported_candidates": True}


def test_a_weak_fit_withholds_the_same_dollars_everywhere(weak, candy, tmp_path):
    plan = call("find_sites", market=weak, budget=1e6, objective="profit", **OWN)
    assert (plan["unit"], plan["profit"], plan["payback_years"]) == ("index", None, None)
    assert plan["gain"] > 0
    assert {(p["payback_years"], p["never_pays_back"]) for p in plan["picks"]} == {(None, False)}
    call("save_scenario", market=weak, name="grow", add=plan["add"])
    side = call("compare_scenarios", market=weak, b="grow")["b"]
    assert (side["profit"], side["payback_years"]) == (None, None)
    assert side["net_new_index"] == pytest.approx(plan["net_new_index"])

    brief = ["--market", weak, "--imported-candidates", "--objective", "profit"]
    sweep = ["--vary", "beta=1,2", "--workers", 1, "--out", tmp_path / "sweep"]
    texts = [
        candy("plan", *brief, "--budget", "1M", "--export", tmp_path / "plan.csv"),
        candy("curve", *brief, "--budgets", "1M", "--export", tmp_path / "curve.csv"),
        candy("sweep", *brief, "--budget", "1M", *sweep),
        candy("scenario", "compare", "grow", "--market", weak, "--export", tmp_path / "both.csv"),
        candy("what-if", "--scenario", "grow", "--market", weak),
        text_for_assistants("what_if", market=weak, scenario="grow"),
        text_for_assistants("find_sites", market=weak, budget=1e6, **OWN),
        text_for_assistants("budget_curve", market=weak, budgets=[1e6], **OWN),
        text_for_assistants("compare_scenarios", market=weak, b="grow"),
    ]
    costs = {"$0", "$500k", "$1M", "$1,000,000", f"${side['yearly_cost']:,.0f}"}
    sold = {f"${sales:,}" for sales in range(600_000, 1_300_000, 100_000)}
    for text in texts:
        assert amounts(text) <= costs | sold, text
        assert "index" in text
    for name in ("plan", "curve", "both"):
        columns = read_rows(tmp_path / f"{name}.csv")[0].keys()
        assert not columns & {"gain", "marginal_gain", "bound", "change"}
        assert columns & {"net_new_index", "change_index"}


def test_sales_that_barely_vary_rank_no_site_and_choose_none(flat, candy, tmp_path):
    result = call("evaluate_sites", market=flat)
    assert result["ranked_by"] is None
    assert [site["rank"] for site in result["sites"]] == [None] * 3
    plan = call("find_sites", market=flat, require=["c2"], **OWN)
    assert [pick["site"] for pick in plan["picks"]] == ["c2"]
    for each in (result, plan, call("budget_curve", market=flat, **OWN)):
        assert "cannot_rank" in codes(each)
    assert "the saved fit cannot rank" in candy("evaluate", "--market", flat)
    assert "the saved fit cannot rank" in text_for_assistants("evaluate_sites", market=flat)
    candy("report", "site", tmp_path / "sites.html", "--top", 1, "--market", flat)
    assert "3 sites in order of id, which the saved fit cannot rank" in (
        tmp_path / "sites.html"
    ).read_text("utf-8")
    assert call("evaluate_sites", market=flat, beta=2)["ranked_by"] == "net_new_index"


def test_a_fit_that_predicts_the_same_everywhere_ranks_no_site(tmp_path):
    sales = [900_000 + 50_000 * (n * 7 % 5 - 2) for n in range(16)]
    market = str(small_chain(tmp_path / "level", stores=16, candidates=3, sales=sales))
    fit = call("apply_calibration", market=market, max_km=80, beta=0.02, alpha=0)
    assert fit["baseline_median_error"] > 0.05
    assert "cannot_rank" in codes(fit)
    result = call("evaluate_sites", market=market)
    assert (result["unit"], result["ranked_by"]) == ("index", None)


def test_sites_that_tie_share_a_rank(fitted):
    sites = [HERE, HERE, HERE | {"size": 0.8}]
    result = call("evaluate_sites", market=fitted, sites=sites)
    assert [site["rank"] for site in result["sites"]] == [1, 1, 3]


def test_indexes_that_read_the_same_share_a_rank(weak):
    sites = [HERE, HERE | {"size": 1.00001}]
    first, second = call("evaluate_sites", market=weak, sites=sites)["sites"]
    assert first["net_new_index"] != second["net_new_index"]
    assert first["rank"] == second["rank"] == 1


def test_picks_are_ranked_by_what_the_plan_loses_without_each(fitted, candy, tmp_path):
    asked = {"market": fitted, "objective": "profit", "budget": 2e6}
    sites = [
        HERE | {"id": "lease", "rent": 5e6},
        HERE | {"id": "twin", "rent": 1},
        {"id": "far", "lon": -93.7, "lat": 41.65, "rent": 1},
    ]
    plan = call("find_sites", **asked, candidates=sites, require=["lease"])
    assert plan["picks"][0]["site"] == "lease"
    assert sum(pick["gain"] for pick in plan["picks"]) == pytest.approx(plan["gain"])
    open_ = call("evaluate_sites", market=fitted, sites=sites, add=plan["add"])["sites"]
    by_rank = sorted(plan["picks"], key=lambda pick: pick["rank"])
    for pick, site in zip(by_rank, open_, strict=True):
        assert (pick["site"], pick["rank"]) == (site["id"], site["rank"])
        assert pick["marginal_gain"] == pytest.approx(site["profit"])
        assert pick["payback_years"] == pytest.approx(site["payback_years"])
        assert pick["never_pays_back"] == (pick["site"] == "lease")
    said = text_for_assistants("find_sites", **asked, candidates=sites, require=["lease"])
    assert re.search(r"\|3\|lease\|.*\|never\|", said)


def test_atlantas_most_profitable_pick_is_listed_first(candy, tmp_path):
    export = tmp_path / "plan.csv"
    shown = candy("plan", "--objective", "profit", "--effort", "quick", "--export", export)
    rows = read_rows(export)
    gains = [float(row["marginal_gain"]) for row in rows]
    assert gains == sorted(gains, reverse=True)
    assert [row["number"] for row in rows] == [str(n + 1) for n in range(len(rows))]
    places = [shown.index(f"${gain:,.0f} ") for gain in gains]
    assert places == sorted(places)


def test_a_weak_fit_gives_orders_in_dollars_only_for_the_chain_as_it_stands(weak, tmp_path):
    market = shutil.copytree(weak, tmp_path / "supplied")
    category = next(iter(call("describe_market", market=weak)["formats"][0]["carries"]))
    (market / "centers.csv").write_text(f"id,lon,lat,{category}\nhub,-93.6,41.6,125000\n")
    standing = {"market": str(market), "weeks": 2, "outage_probability": 0}
    week = sum(range(600_000, 1_300_000, 100_000)) / 52
    assert f"${week:,.0f}" in text_for_assistants("forecast_orders", **standing)

    grown = {"market": str(market), "add": [HERE, HERE | {"lat": 41.7}]}
    orders = text_for_assistants("forecast_orders", **standing | grown)
    shipped = call("forecast_orders", **standing | grown)["expected_orders"]
    assert f"an index of {100 * shipped / (week / 7):,.0f} in all" in orders
    assert amounts(orders.partition("Caveats")[0].partition("Note")[0]) == set()
    worth = text_for_assistants("capacity_value", **grown)
    assert "Adds a year" in worth
    assert f"${call('capacity_value', **grown)['centers'][0]['value']:,.0f}" not in amounts(worth)
