from pathlib import Path

import pyarrow.parquet as pq
import pytest

from candy_engine import InputError
from service import call
from service.cli.main import main
from tests.support.chains import SETTINGS, small_chain

PARTS = ("to_our_stores", "to_new_stores", "to_competitors", "to_outside")


def test_a_plan_for_profit_stops_where_stores_stop_paying():
    asked = {"budget": "30M", "effort": "quick"}
    plan, for_revenue = call("find_sites", objective="profit", **asked), call("find_sites", **asked)
    yearly = sum({"general": 600_000, "specialty": 150_000}[pick["type"]] for pick in plan["picks"])
    more = call("what_if", add=plan["add"])["change"]["calendar_revenue"]
    assert plan["gain"] == pytest.approx(0.45 * more - yearly)
    assert plan["payback_years"] == pytest.approx(plan["spent"] / plan["gain"])
    assert for_revenue["profit"] < plan["gain"] <= plan["bound"]
    assert plan["spent"] < for_revenue["spent"]
    assert plan["stop_reason"] == "min_gain"


def test_the_first_pick_of_the_imported_candidates_is_the_best_judged(fitted):
    best = call("evaluate_sites", market=fitted)["sites"][0]
    asked = {"market": fitted, "objective": "profit", "imported_candidates": True}
    [pick] = call("find_sites", **asked, max_picks=1)["picks"]
    assert (pick["site"], pick["gain"]) == (best["id"], pytest.approx(best["profit"]))
    assert pick["yearly_cost"] == 100_000 + best["rent"]
    with pytest.raises(InputError, match="not both"):
        call("find_sites", **asked, candidates=[])


def test_profit_needs_a_margin(tmp_path):
    market = small_chain(tmp_path / "bare", stores=3)
    (market / "market.toml").write_text(SETTINGS.replace("margin = 0.4", ""))
    with pytest.raises(InputError, match="Set `margin`"):
        call("find_sites", market=str(market), objective="profit")


def test_a_sweep_charges_the_base_plan_its_yearly_costs(fitted, tmp_path):
    beta = call("describe_market", market=fitted)["defaults"]["beta"]
    words = f"sweep --objective profit --budget 1M --workers 1 --vary beta={beta},3".split()
    assert main([*words, "--market", fitted, "--out", str(tmp_path / "out")]) == 0
    same = pq.read_table(Path(tmp_path, "out", "cases.parquet")).to_pylist()[0]
    assert same["base_plan_gain"] == pytest.approx(same["gain"])


def test_what_the_others_recapture_is_what_they_gain():
    result = call("what_if", remove=["s1", "s2"], base_spend=20, max_km=30)
    gained = {s["id"]: s["change"] for s in result["stores"] if s["change"] > 0.01}
    passed = dict.fromkeys(gained, 0)
    for closed in result["closed_stores"]:
        assert sum(closed[part] for part in PARTS) == pytest.approx(closed["captured"])
        for heir in closed["recaptured_by"]:
            passed[heir["id"]] += heir["captured"]
    assert gained
    assert passed == pytest.approx(gained)
    rivals = result["breakdown"]["competitors"] - result["baseline_breakdown"]["competitors"]
    assert sum(s["to_competitors"] for s in result["closed_stores"]) == pytest.approx(rivals)


def test_a_store_that_moves_keeps_more_the_nearer_it_stays(fitted):
    store = call("store_performance", market=fitted)["stores"][0]
    kept = []
    for step in (0.01, 0.05, 0.6):
        moved = {"lon": store["lon"] + step, "lat": store["lat"]}
        [closed] = call("what_if", market=fitted, remove=[store["id"]], add=[moved])[
            "closed_stores"
        ]
        assert sum(closed[part] for part in PARTS) == pytest.approx(store["captured"])
        kept.append(closed["to_new_stores"])
    assert kept[0] > kept[1] > kept[2] == 0
