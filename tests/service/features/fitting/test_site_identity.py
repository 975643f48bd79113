"""A site stays itself from a list into a scenario, a plan, a comparison and a report."""

import json
import shutil
from pathlib import Path
from urllib.parse import quote

import pytest

from candy_engine import InputError
from service import call
from service.core.operation import Context
from service.features.sites.shortlist import shortlist
from tests.support.chains import read_rows, small_chain, text_for_assistants, write_rows
from tests.support.results import codes

A = {"id": "A", "name": "Suite A", "lon": -93.6, "lat": 41.6, "cost": 1.4e6, "rent": 30e3}
B = A | {"id": "B", "name": "Suite B", "cost": 1.2e6, "rent": 20e3}
C = {"id": "C", "name": "Mill", "lon": -93.7, "lat": 41.65, "cost": 4e5, "rent": 10e3}
D = {"id": "D", "name": "Quay", "lon": -93.5, "lat": 41.55, "cost": 5e5, "rent": 15e3}
SITES = [A, B, C, D]
POINT = {"lon": A["lon"], "lat": A["lat"]}


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    folder = small_chain(tmp_path_factory.mktemp("identity") / "town", stores=6)
    # With sales and no fit, paybacks are not shown.
    stores = [row | {"sales": ""} for row in read_rows(folder / "stores.csv")]
    stores[0] |= {"rent": 45_000, "name": "Store 1", "address": "12 Elm St."}
    write_rows(folder / "stores.csv", stores)
    write_rows(folder / "candidates.csv", SITES)
    return str(folder)


def judged(market, **arguments):
    return {
        site["id"]: site for site in call("evaluate_sites", market=market, **arguments)["sites"]
    }


def test_a_comparison_uses_each_sites_own_cost_and_rent(market, candy):
    candy("scenario", "save", "dear", "--add", "A", "--add", "B", "--market", market)
    call("save_scenario", market=market, name="cheap", add=[C, D])
    result = call("compare_scenarios", market=market, a="dear", b="cheap")
    assert (result["a"]["cost"], result["b"]["cost"]) == (2.6e6, 9e5)
    for side, yearly in ((result["a"], 250e3), (result["b"], 225e3)):
        assert side["yearly_cost"] == yearly
        assert side["profit"] == pytest.approx(0.4 * side["gain"]["calendar_revenue"] - yearly)
    assert result["b"]["payback_years"] == pytest.approx(9e5 / result["b"]["profit"])
    assert [store["id"] for store in result["stores"][-4:]] == ["A", "B", "C", "D"]
    shown = candy("scenario", "compare", "dear", "cheap", "--market", market)
    assert "Cost to open $2,600,000 $900,000" in shown
    assert f"{result['b']['payback_years']:.1f} yr" in shown
    said = text_for_assistants("compare_scenarios", market=market, a="dear", b="cheap")
    assert f"|{result['b']['payback_years']:.1f} yr|" in said


def test_a_closed_store_saves_its_costs_and_a_moved_site_is_still_one_store(market):
    call("save_scenario", market=market, name="here", add=[C])
    call("save_scenario", market=market, name="there", add=[C | {"lon": -93.69}], remove=["s000"])
    result = call("compare_scenarios", market=market, a="here", b="there")
    assert result["b"]["yearly_cost"] == 110e3 - 145e3
    [site] = [store for store in result["stores"] if store["id"] == "C"]
    assert site["a"]
    assert site["b"]


def test_saved_scenarios_and_links_keep_what_a_site_has(market):
    site = C | {"address": "1 Mill Lane"}
    saved = call("save_scenario", market=market, name="kept", add=[site])
    linked = call("load_view", market=market, link="stores=" + quote(json.dumps([site])))
    for args in (saved["args"], linked["args"]):
        assert args["add"] == [site | {"type": "store", "segments": []}]
    stores = call("what_if", market=market, scenario="kept", add=[POINT, site])["new_stores"]
    assert [store["id"] for store in stores] == ["C", "new-0"]


@pytest.mark.parametrize(
    ("add", "cause"), [([A, A], "'A' is given to 2"), ([A | {"id": "s001"}], "an open store")]
)
def test_an_id_belongs_to_one_open_store(market, add, cause):
    with pytest.raises(InputError, match=cause):
        call("what_if", market=market, add=add)


def test_a_store_that_moves_may_keep_its_id(market):
    result = call("what_if", market=market, add=[A | {"id": "s001"}], remove=["s001"])
    assert [s["status"] for s in result["stores"] if s["id"] == "s001"] == ["closed", "new"]


@pytest.mark.parametrize(
    ("added", "is_open"),
    [
        (B, "B"),
        (B | {"lon": -93.58}, "B"),
        ({"id": "B", "lon": -93.58, "lat": 41.61}, "B"),
        (POINT | {"name": "Suite B"}, "B"),
        (POINT, "A"),
        (POINT | {"name": "Suite Z"}, None),
        (POINT | {"id": "Z"}, None),
        (D | {"id": "B", "name": "Second on another list"}, None),
    ],
)
def test_an_open_site_does_not_compete_with_itself(market, added, is_open):
    alone, now = judged(market), judged(market, add=[added])
    assert [id_ for id_, site in now.items() if site["open"]] == [is_open] * bool(is_open)
    for id_ in "AB":
        same = all(now[id_][key] == pytest.approx(alone[id_][key]) for key in ("profit", "index"))
        assert same == (id_ == is_open)


def test_each_open_site_is_judged_with_the_others_open(market):
    both = judged(market, add=[A, B])
    assert both["A"]["profit"] == pytest.approx(judged(market, add=[B])["A"]["profit"])
    assert "B" in [loss["id"] for loss in both["A"]["takes_from"]]


def test_a_report_profiles_an_open_site_without_itself(market):
    asked = {"market": market, "ids": ["C"]}
    [alone], [now] = (shortlist(asked | {"add": add}, Context()).detailed for add in ([], [C]))
    assert now.verdict.open
    assert now.verdict.profit == pytest.approx(alone.verdict.profit)
    assert now.captured == pytest.approx(alone.captured)
    assert now.profile.stores == alone.profile.stores


@pytest.mark.parametrize(
    ("known_by", "is_open"),
    [
        ({"id": "s000"}, True),
        ({"id": "9", "name": "STORE 1"}, True),
        ({"id": "9", "address": "12 Elm St"}, True),
        ({"id": "9", "name": "Next door"}, False),
        ({"id": "s000", "lon": -93.4}, False),
    ],
)
def test_a_candidate_that_has_become_our_store_is_open(market, known_by, is_open):
    store = call("store_performance", market=market)["stores"][0]
    site = {"lon": store["lon"], "lat": store["lat"], "size": store["size"]} | known_by
    [verdict] = judged(market, sites=[site]).values()
    assert verdict["open"] == is_open
    assert (verdict["sales"] == pytest.approx(store["revenue"])) == is_open
    plan = call("find_sites", market=market, candidates=[site], min_gain=0)
    assert len(plan["picks"]) == (not is_open)
    call("what_if", market=market, add=plan["add"])


def test_an_adopted_plans_sites_keep_their_terms_and_are_not_picked_again(market):
    asked = {"market": market, "imported_candidates": True, "require": ["C"]}
    first = call("find_sites", **asked, budget=4e5)
    assert {key: first["add"][0][key] for key in C} == C
    second = call("find_sites", **asked, add=first["add"])
    assert sorted(pick["site"] for pick in second["picks"]) == ["A", "B", "D"]
    assert "candidates_open" in codes(second)
    [point] = call("budget_curve", **asked, add=second["add"], budgets=[1e7])["points"]
    assert point["spent"] == 0


def test_a_rows_position_in_one_list_does_not_identify_a_site_in_another(market):
    first = call("find_sites", market=market, candidates=[POINT])
    assert call("find_sites", market=market, candidates=[POINT], add=first["add"])["picks"] == []
    other = {"lon": C["lon"], "lat": C["lat"]}
    assert call("find_sites", market=market, candidates=[other], add=first["add"])["picks"]


def test_an_adopted_zone_is_not_picked_again_and_keeps_the_plans_cost(market):
    asked = {"market": market, "budget": 3e5, "costs": {"store": 3e5}, "effort": "quick"}
    first = call("find_sites", **asked)
    assert first["add"][0]["cost"] == 3e5
    assert call("find_sites", **asked, add=first["add"])["candidates"] == first["candidates"] - 1


def test_a_site_with_no_rent_is_charged_its_lists_median(market, tmp_path):
    folder = Path(shutil.copytree(market, tmp_path / "areas"))
    settings = (folder / "market.toml").read_text()
    (folder / "market.toml").write_text(settings.replace("margin", "reference_size = 1000\nmargin"))
    sites = [
        A | {"floor_area": 1000},
        B | {"rent": 0},
        C | {"rent": None, "floor_area": 2000},
        D | {"rent": None},
    ]
    found = judged(str(folder), sites=sites)
    assert [found[id_]["rent"] for id_ in "ABCD"] == [30e3, 0, 60e3, 30e3]
    assert [found[id_]["rent_estimated"] for id_ in "ABCD"] == [False, False, True, True]
    plan = call("find_sites", market=str(folder), candidates=sites, require=["C"], max_picks=1)
    assert plan["profit"] == pytest.approx(found["C"]["profit"])
    assert "rent_missing" in codes(plan)
