"""Closures, moves, capacity and years, through the operation and the commands."""

import csv
from itertools import combinations

import openpyxl
import pytest

from candy_engine import InputError
from service import call
from tests.support.chains import read_rows, small_chain, write_rows
from tests.support.flawed_markets import ONE_REACH
from tests.support.results import codes

CHANGES = ("add", "remove", "exits", "add_capacity")
TERMS = {"tax_rate": 0.25, "growth": 0.03, "ramp_up": [0.6, 0.9], "start_date": "2030-01-01"}


def leased_chain(folder):
    """Fitted. Store s003 sells a fifth of what its site should, and its lease ends in year 2."""
    rows = read_rows(small_chain(folder, stores=14, candidates=5) / "stores.csv")
    leases = {"exit_cost": 250_000, "lease_end": "2040-01-01", "rent": 30_000}
    rows = [row | leases for row in rows]
    rows[3] |= {"sales": int(rows[3]["sales"]) // 5, "lease_end": "2031-03-31", "rent": 90_000}
    write_rows(folder / "stores.csv", rows)
    call("apply_calibration", market=str(folder), leave_out=["s003"], **ONE_REACH)
    return folder


@pytest.fixture
def chain(shared_builds, tmp_path):
    return str(shared_builds.copy(leased_chain, tmp_path / "chain"))


def replayed(plan, **given):
    return call("what_if", **{key: plan[key] for key in CHANGES}, **given)


def test_capacity_and_stores_together_gain_more_than_stores_alone_and_replay():
    plan = call("find_sites", imported_capacity_options=True)
    assert plan["gain"] > 1.25 * 19_411_450
    assert plan["gap"] <= 0.01
    assert plan["spent"] == sum(one["cost"] for one in plan["picks"] + plan["expansions"]) <= 1e7
    assert replayed(plan)["change"]["calendar_revenue"] == pytest.approx(plan["gain"])


@pytest.mark.acceptance
def test_no_choice_of_capacity_first_and_stores_after_gains_more():
    options = call("run_sql", query="FROM capacity_options")
    options = [dict(zip(options["columns"], row, strict=True)) for row in options["rows"]]
    together = call("find_sites", capacity_options=options)["after"]["calendar_revenue"]
    for bought in (one for count in range(5) for one in combinations(options, count)):
        left = 1e7 - sum(one["cost"] for one in bought)
        apart = call("find_sites", add_capacity=list(bought), budget=left)
        assert apart["after"]["calendar_revenue"] <= together + 1


def test_a_site_that_breaks_max_store_loss_alone_is_allowed_beside_an_expansion():
    rules = {"max_store_loss": 0.1, "capacity_scale": [{"dc": "dc-east", "factor": 0.4}]}
    site = {"candidates": [{"id": "far", "lon": -83.9, "lat": 33.98, "dc": "dc-east"}]}
    option = {"dc": "dc-east", "category": "traditional", "weekly": 2e5, "cost": 1e5}
    with pytest.raises(InputError, match="max_store_loss"):
        call("find_sites", **rules, **site, require=["far"])
    plan = call("find_sites", **rules, **site, require=["far"], capacity_options=[option])
    assert (len(plan["picks"]), len(plan["expansions"])) == (1, 1)


def test_close_finds_the_best_of_all_pairs_and_says_where_their_sales_go(run, tmp_path):
    plan = run("close", "--count", 2, "--json")
    ids = [store["id"] for store in call("store_performance")["stores"]]
    tried = {pair: call("what_if", remove=list(pair))["profit"] for pair in combinations(ids, 2)}
    assert plan["gain"] == pytest.approx(max(tried.values()))
    assert tuple(sorted(plan["remove"])) == max(tried, key=tried.get)
    assert (plan["picks"], plan["gap"]) == ([], 0)
    for one in plan["closures"]:
        parts = ("to_our_stores", "to_new_stores", "to_competitors", "to_outside")
        assert sum(map(one.get, parts)) == pytest.approx(one["captured"])
    said = run("close", "--count", 2, "--export", tmp_path / "close.xlsx")
    assert all(one["name"] in said for one in plan["closures"])
    assert "recaptured_by" in openpyxl.load_workbook(tmp_path / "close.xlsx").sheetnames


def test_a_csv_export_holds_every_kind_of_decision(run, tmp_path):
    option = ("--capacity-options", "dc-east:traditional=100k,cost=100k")
    rules = ("--may-close", "s3", "--min-closures", 1, "--budget", "4.6M", "--effort", "quick")
    run("plan", *option, *rules, "--export", tmp_path / "plan.csv")
    with (tmp_path / "plan.csv").open(encoding="utf-8-sig") as file:
        assert {row["decision"] for row in csv.DictReader(file)} == {"open", "close", "expand"}


def test_rebuilding_a_store_on_its_own_spot_saves_no_rent(chain, run):
    store = next(s for s in call("store_performance", market=chain)["stores"] if s["id"] == "s005")
    again = {key: store[key] for key in ("lon", "lat", "size")} | {"replaces": "s005"}
    rebuilt = call("what_if", market=chain, add=[again])
    assert [one["id"] for one in rebuilt["closed_stores"]] == ["s005"]
    assert rebuilt["profit"] == pytest.approx(0, abs=1)
    assert "rent_of_our_stores" in codes(rebuilt)
    weak = call("what_if", market=chain, add=[again | {"replaces": "s003"}])
    assert "store_replaced" not in codes(weak)
    run("market", "set", "formats.store.rent=0", "--market", chain)
    assert call("what_if", market=chain, add=[again])["profit"] == pytest.approx(30_000, abs=1)


def test_rates_may_be_typed_as_percentages_and_a_bare_12_is_refused(run):
    asked = ("what-if", "--add", "general@33.92,-84.36", "--ramp-up")
    typed = run(*asked, "60%,85%", "--discount-rate", "12%", "--json")["cash"]
    assert typed == run(*asked, "0.6,0.85", "--discount-rate", 0.12, "--json")["cash"]
    assert "such as 0.05 for 5%, not 12" in run(*asked, "0.6", "--discount-rate", 12, exits=2)


def test_the_gap_of_a_forced_loss_is_over_its_absolute_value():
    plan = call("find_sites", may_close="any", min_closures=4, budget="1M", effort="quick")
    assert plan["gain"] < 0
    assert plan["gap"] == pytest.approx((plan["bound"] - plan["gain"]) / -plan["gain"])


def test_a_store_closes_in_the_year_that_its_lease_ends_and_the_plan_replays(chain):
    asked = {"market": chain, "may_close": ["s003"], "imported_candidates": True, **TERMS}
    plan = call("find_sites", **asked, yearly_budgets=["500k", "500k"])
    (closure,) = plan["closures"]
    assert (closure["year"], closure["exit_cost"], closure["yearly_saving"]) == (2, 0, 190_000)
    assert all(year["spent"] <= year["budget"] for year in plan["years"])
    assert plan["cash"]["npv"] == pytest.approx(plan["gain"])
    assert replayed(plan, market=chain, **TERMS)["cash"]["npv"] == pytest.approx(plan["gain"])

    at_once = call("find_sites", **asked, objective="profit", budget="250k")
    assert (at_once["spent"], at_once["closures"][0]["exit_cost"]) == (250_000, 250_000)
    assert not call("find_sites", **asked, objective="profit", budget="249k")["closures"]


def test_a_plan_on_a_scenario_with_later_years_adds_to_that_scenario(chain):
    later = {
        "add": [{"lon": -93.62, "lat": 41.62, "year": 2}],
        "exits": [{"id": "s005", "year": 3}],
    }
    asked = {"market": chain, **TERMS}
    plan = call("find_sites", **asked, **later, objective="npv", max_picks=1, effort="quick")
    more = replayed(plan, **asked)["cash"]["npv"] - call("what_if", **asked, **later)["cash"]["npv"]
    assert plan["picks"]
    assert plan["gain"] == pytest.approx(more)


def test_reopening_next_door_does_not_cure_a_weak_store(chain):
    weak = next(s for s in call("store_performance", market=chain)["stores"] if s["id"] == "s003")
    site = {"id": "next", "lon": weak["lon"] + 0.003, "lat": weak["lat"], "size": weak["size"]}
    forced = {"may_close": ["s003"], "min_closures": 1, "require": ["next"]}
    plan = call("find_sites", market=chain, candidates=[site], **forced)
    assert [(move["id"], move["site"]) for move in plan["moves"]] == [("s003", "next")]
    assert replayed(plan, market=chain)["new_stores"][0]["captured"] < 1.3 * weak["captured"]
    as_new = call("what_if", market=chain, add=[site], remove=["s003"])
    assert as_new["new_stores"][0]["captured"] > 3 * weak["captured"]


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        ({"may_close": "any", "min_closures": 3, "max_closures": 2}, "min_closures.*max_closures"),
        ({"min_closures": 1}, "min_closures.*may_close"),
        ({"may_close": ["s001"], "min_closures": 2}, "min_closures.*may_close"),
        ({"may_close": ["s001"], "remove": ["s001"]}, "may_close.*remove"),
        ({"may_close": "any", "min_closures": 3, "budget": "400k"}, "budget.*min_closures"),
        ({"require": ["c1"], "yearly_budgets": ["400k", "400k"]}, "yearly_budgets.*require"),
        ({"yearly_budgets": ["1M", "1M"], "budget": "10M"}, "budget.*yearly_budgets"),
        ({"yearly_budgets": ["1M", "1M"], "objective": "profit"}, "yearly_budgets.*profit"),
        ({"yearly_budgets": ["1M"] * 3, "horizon_years": 2}, "yearly_budgets.*horizon_years"),
        ({"may_close": "any", "method": "greedy"}, "greedy.*may_close"),
        (
            {"may_close": "any", "max_closures": 0, "require": ["c1"], "min_spacing_km": 30},
            "require.*max_closures.*min_spacing_km",
        ),
    ],
)
def test_rules_that_conflict_are_refused_with_each_named(chain, rules, named):
    with pytest.raises(InputError, match=named):
        call("find_sites", market=chain, imported_candidates=True, **rules)


def test_a_bound_says_which_rules_it_leaves_out():
    plan = call("find_sites", may_close=["s1"], max_store_loss=0.02, budget="4M", effort="quick")
    assert plan["bound_leaves_out"] == ["min_gain", "max_store_loss"]
    assert "leaves out min_gain and max_store_loss" in plan["proof"]


def test_a_curve_with_closures_never_falls_and_skips_budgets_that_cannot_pay_the_exits(chain):
    rules = {"may_close": "any", "min_closures": 1, "objective": "profit"}
    budgets = ["100k", "300k", "800k"]
    curve = call("budget_curve", market=chain, imported_candidates=True, budgets=budgets, **rules)
    assert [point["budget"] for point in curve["points"]] == [300_000, 800_000]
    assert curve["points"][0]["gain"] <= curve["points"][1]["gain"]
    assert "budgets_skipped" in codes(curve)


def test_a_sweep_counts_how_often_each_store_closes(run, chain, tmp_path):
    rules = ("--may-close", "any", "--max-picks", 0, "--objective", "npv", "--max-store-loss", 0.5)
    cases = ("--vary", "substitution=0.1,0.5", "--workers", 1, "--out", tmp_path / "sweep")
    (found,) = run("sweep", "--market", chain, *rules, *cases, "--json")["markets"]
    assert {area["area"]: area["share"] for area in found["areas"]}["Close s003"] == 1
    assert (found["failed"], found["base_plan_breaches"]) == (0, 0)


def test_a_store_that_is_kept_open_gives_way_to_the_next_best_closure(chain):
    one = {"market": chain, "may_close": "any", "max_picks": 0, "min_closures": 1}
    one |= {"max_closures": 1, "objective": "profit"}
    (best,) = call("find_sites", **one)["closures"]
    (other,) = call("find_sites", **one, keep_open=[best["id"]])["closures"]
    assert other["id"] != best["id"]
    assert other["gain"] <= best["gain"]
    with pytest.raises(InputError, match="Unknown store 'nowhere'"):
        call("find_sites", **one, keep_open=["nowhere"])
