"""Closures, capacity, years, competitors and cash terms, wherever a scenario goes."""

import json
import shutil
from urllib.parse import urlencode

import pytest

from candy_engine import InputError
from service import call
from service.cli.main import main
from service.core.operation import Context
from service.features.maps.page import content_of
from service.features.maps.requests import MapRequest
from tests.support.files import ROOT
from tests.support.results import codes

RIVAL = {"lon": -93.685, "lat": 41.512, "name": "Crumbs"}
OURS = {
    "add": [{"type": "shop", "lon": -93.68, "lat": 41.505, "year": 2, "replaces": "b1"}],
    "exits": [{"id": "b1", "year": 2, "exit_cost": 40_000}],
    "add_capacity": [{"dc": "hub", "category": "bread", "weekly": 500, "cost": 25_000, "year": 3}],
}
RIVALS = {"add_competitors": [RIVAL], "remove_competitors": ["r1"]}
TERMS = {"discount_rate": 0.07, "horizon_years": 4, "ramp_up": [0.5], "start_date": "2027-01-01"}
ALL = OURS | RIVALS | TERMS


@pytest.fixture(scope="module", autouse=True)
def riverton(tmp_path_factory):
    folder = shutil.copytree(ROOT / "tests/markets/format-1", tmp_path_factory.mktemp("n") / "r")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CANDY_MARKET", str(folder))
        call("save_scenario", name="All", **ALL)
        yield folder


def test_what_if_says_what_a_competitor_costs_each_store(capsys):
    alone = call("what_if", add_competitors=[RIVAL])
    assert alone["change"]["captured"] < 0
    assert [s["by_competitors"] for s in alone["stores"]] == [s["change"] for s in alone["stores"]]
    assert [(one["status"], one["id"]) for one in alone["competitors"]] == [("new", "rival-0")]
    assert "competitor_usual" in codes(alone)
    both, ours = call("what_if", **OURS, **RIVALS), call("what_if", **OURS)
    theirs = sum(store.get("by_competitors", 0) for store in both["stores"])
    assert theirs == pytest.approx(both["change"]["revenue"] - ours["change"]["revenue"])
    main(["what-if", "--add-competitors", "41.512,-93.685,name=Crumbs"])
    assert "Crumbs" in capsys.readouterr().out


def test_a_competitor_out_of_reach_is_pointed_out():
    far = call("what_if", add_competitors=[{"lon": -83.685, "lat": 41.512}])
    assert far["change"]["captured"] == 0
    assert "competitor_outside_market" in codes(far)


@pytest.mark.parametrize("argument", ["add", "add_competitors"])
@pytest.mark.parametrize(("lon", "lat"), [(93.685, 41.512), (-93.685, -41.512)])
def test_a_proposed_point_that_lacks_only_its_sign_is_refused(argument, lon, lat):
    with pytest.raises(InputError, match="Check its minus sign"):
        call("what_if", **{argument: [{"lon": lon, "lat": lat}]})


def test_what_if_counts_each_cost_and_saving_in_its_year():
    result = call("what_if", **OURS, discount_rate=0, horizon_years=4)
    assert [result[key] for key in ("cost", "exit_costs", "capacity_cost", "spent")] == [
        *(300_000, 40_000, 25_000, 365_000)
    ]
    assert result["profit"] == pytest.approx(0.4 * result["change"]["calendar_revenue"])
    years = result["cash"]["years"]
    assert [year["capital"] + year["exit_costs"] for year in years] == [0, 340_000, 25_000, 0, 0]
    assert [years[1]["profit"], years[4]["profit"]] == pytest.approx([0, result["profit"]])
    assert result["cash"]["npv"] == pytest.approx(sum(y["profit"] for y in years) - 365_000)
    closed = call("what_if", remove=["b1"])
    assert closed["profit"] == pytest.approx(0.4 * closed["change"]["calendar_revenue"] + 90_000)


def test_a_saved_scenario_holds_them_all_and_repeats_count_once():
    expected = call("what_if", **ALL)
    assert call("what_if", scenario="All") == expected == call("what_if", scenario="All", **ALL)
    assert call("what_if", scenario="All", horizon_years=9)["cash"]["terms"] == (
        expected["cash"]["terms"] | {"horizon_years": 9}
    )
    sooner = call("what_if", scenario="All", exits=[{"id": "b1", "exit_cost": 1}])
    assert sooner["cash"]["years"][0]["exit_costs"] == sooner["exit_costs"] == 1
    assert call("forecast_orders", scenario="All") == call("forecast_orders", **OURS, **RIVALS)


def test_a_listed_scenario_can_be_saved_again_without_loss():
    listed = next(one for one in call("list_scenarios")["scenarios"] if one["name"] == "All")
    assert listed["terms"] == TERMS
    assert listed["args"]["remove"] == ["b1"]
    assert listed["summary"].endswith("1 new competitor, 1 competitor closure, over 3 years")
    call("save_scenario", name="Again", **listed["args"], **listed["terms"])
    assert call("what_if", scenario="Again") == call("what_if", scenario="All")


@pytest.mark.parametrize("terms", [{"discount_rate": 10}, {"horizon_years": 2}])
def test_terms_that_cannot_be_used_are_not_saved(riverton, terms):
    with pytest.raises(InputError, match=next(iter(terms))):
        call("save_scenario", name="Bad", **OURS, **terms)
    assert not (riverton / "scenarios/bad.json").exists()


def test_a_comparison_gives_what_if_s_money(capsys):
    compared, alone = call("compare_scenarios", b="All"), call("what_if", scenario="All")
    for key in ("spent", "exit_costs", "capacity_cost", "yearly_cost", "profit", "cash"):
        assert compared["b"][key] == alone[key]
    call("save_scenario", name="Shut", remove=["b2"])
    assert "different_terms" in codes(call("compare_scenarios", a="Shut", b="All"))
    main(["scenario", "compare", "Shut", "All"])
    shown = capsys.readouterr().out
    assert all(label in shown for label in ("Exit costs", "Cost of capacity", "NPV"))


def link_of(**keys):
    return urlencode({key: json.dumps(value) for key, value in keys.items()})


def test_a_link_holds_them_all():
    lists = {name: value for name, value in (OURS | RIVALS).items() if name != "add"}
    view = call("load_view", link=link_of(stores=OURS["add"], terms=TERMS, **lists))
    assert view["dropped"] == []
    assert call("what_if", **view["args"], **view["terms"]) == call("what_if", **ALL)


@pytest.mark.parametrize("terms", [{"tax_rate": 25}, {"market": "other"}, [0.1]])
def test_a_link_drops_only_the_parts_that_fail(terms):
    link = link_of(remove_competitors=["r1", "nobody"], exits=[{"id": "b9"}], terms=terms)
    view = call("load_view", link=link)
    dropped = [one["part"].split("=")[0] for one in view["dropped"]]
    assert dropped == ["exits", "remove_competitors", "terms"]
    assert view["args"]["remove_competitors"] == ["r1"]
    assert "terms" not in view


def test_the_flags_give_the_same_scenario(capsys):
    flags = {
        "--add": "shop@41.505,-93.68,year=2,replaces=old town",
        "--exits": "Old Town,year=2,cost=40,000",
        "--add-capacity": "Bakehouse:bread=500, cost=25k, year=3",
        "--add-competitors": "41.512,-93.685,name=Crumbs",
        "--remove-competitors": "Rival",
    }
    main(["what-if", "--json", *(word for pair in flags.items() for word in pair)])
    assert json.loads(capsys.readouterr().out) == call("what_if", **OURS, **RIVALS)


@pytest.mark.parametrize(
    ("flag", "text", "said"),
    [
        ("--exits", "b1,yaer=2", "cannot hold yaer=. It takes year"),
        ("--exits", "b1,year=2,year=3", "gives year twice"),
        ("--add-capacity", "hub=500", "Write CENTER:CATEGORY=WEEKLY"),
        ("--add-competitors", "Crumbs", "Write BRAND@LAT,LON"),
    ],
)
def test_a_mistyped_flag_is_explained(capsys, flag, text, said):
    assert main(["what-if", flag, text])
    assert said in " ".join(capsys.readouterr().err.split())


def test_a_profile_and_a_map_show_the_scenario_s_competitors():
    profile = call("site_profile", lon=-93.685, lat=41.512, miles=[0.1], scenario="All")
    assert [one["name"] for one in profile["competitors"]] == ["Crumbs"]
    assert profile["rings"][0]["competitors"] == 1
    request = MapRequest(scenario="All")
    content, _ = content_of(Context().build(request), request)
    keys = ("competitors", "new_competitors", "closed_competitors", "closed")
    assert [[one["name"] for one in content[key]] for key in keys] == [
        *([], ["Crumbs"], ["Rival"], ["Old Town"])
    ]
    assert content["moves"] == [[[-93.69, 41.51], [-93.68, 41.505]]]
    assert content["closed"][0]["detail"].startswith("year 2 · moves to")


@pytest.mark.parametrize(("changes", "said"), [(RIVALS, "candy competitors"), (OURS, "later year")])
def test_a_fit_refuses_what_has_not_happened(changes, said):
    with pytest.raises(InputError, match=said):
        call("calibrate", **changes)


OPTION = {"dc": "hub", "category": "bread", "weekly": 4000, "cost": 10_000}
DECISIONS = {"may_close": "any", "min_closures": 1, "capacity_options": [OPTION], "min_gain": 0}


@pytest.mark.parametrize("objective", ["revenue", "calendar_revenue", "profit", "npv"])
def test_a_plan_on_a_saved_scenario_replays_to_its_gain(objective):
    base = {"add_capacity": [OPTION | {"weekly": 10}], "add_competitors": [RIVAL]}
    halved = [{"dc": "hub", "category": "bread", "factor": 0.1}]
    call("save_scenario", name=objective, **base, capacity_scale=halved, **TERMS, tax_rate=0.2)
    money = {"yearly_budgets": [150_000, 400_000]} if objective == "npv" else {"budget": 5e5}
    plan = call("find_sites", scenario=objective, objective=objective, **money, **DECISIONS)
    assert plan["closures"]
    assert plan["expansions"]
    changes = {key: plan[key] for key in ("add", "remove", "exits", "add_capacity")}
    before, after = (call("what_if", scenario=objective, **more) for more in ({}, changes))
    was, now = (
        one["change"] | {"profit": one["profit"], "npv": one["cash"]["npv"]}
        for one in (before, after)
    )
    assert now[objective] - was[objective] == pytest.approx(plan["gain"])
    assert after["spent"] - before["spent"] == pytest.approx(plan["spent"])


def test_the_commands_save_their_plans_and_refuse_a_taken_name_before_the_search(capsys):
    words = ["--discount-rate", "0.03", "--cost", "shop=1k", "--json"]
    assert main(["plan", "--budget", "2k", "--save", "Grow", *words]) == 0
    plan = json.loads(capsys.readouterr().out)
    assert plan["picks"]
    assert call("what_if", scenario="Grow")["cash"] == plan["cash"]
    for command in ("plan", "close"):
        assert main([command, "--save", "grow"])
        shown = capsys.readouterr()
        assert (shown.out, "exists already" in shown.err) == ("", True)
    assert main(["close", "--count", "1", "--save", "Grow", "--overwrite", "--json"]) == 0
    closed = json.loads(capsys.readouterr().out)
    assert call("what_if", scenario="Grow")["profit"] == pytest.approx(closed["gain"])
