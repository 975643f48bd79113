"""Saving, using, comparing and deleting named scenarios."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from candy_engine import InputError
from service import call
from service.cli.main import main
from service.core.dispatcher import Dispatcher
from service.core.registry import OPERATIONS
from service.core.requests import ScenarioRequest
from tests.support.files import ROOT
from tests.support.results import codes
from warehouse.market.home import BUNDLED

STORED = "Kiosk by the river, café / 2"
SHOP = {"type": "shop", "lon": -93.68, "lat": 41.505, "name": "Mill"}
OTHER = {"type": "shop", "lon": -93.7, "lat": 41.515}
GROW = {"add": [SHOP], "remove": ["b2"], "beta": 1.5}
HALVED = {"dc": "hub", "factor": 0.5}


@pytest.fixture(scope="module")
def riverton(tmp_path_factory):
    return shutil.copytree(ROOT / "tests/markets/format-1", tmp_path_factory.mktemp("s") / "river")


@pytest.fixture
def folder(riverton, monkeypatch):
    """The default market's folder of scenarios, empty."""
    monkeypatch.setenv("CANDY_MARKET", str(riverton))
    shutil.rmtree(riverton / "scenarios", ignore_errors=True)
    (riverton / "scenarios").mkdir()
    return riverton / "scenarios"


def names():
    return [one["name"] for one in call("list_scenarios")["scenarios"]]


def test_a_stored_scenario_opens_whole(folder):
    shutil.copytree(ROOT / "tests/markets/scenarios-1", folder, dirs_exist_ok=True)
    store = {"type": "kiosk", "lon": -93.65, "lat": 41.53, "size": 0.5, "segments": ["nordic"]}
    assert call("what_if", scenario=STORED) == call(
        "what_if",
        beta=1.5,
        add=[store | {"name": "River", "dc": "hub"}],
        remove=["b2"],
        capacity_scale=[HALVED | {"category": "bread"}],
    )


def test_a_name_gives_what_its_arguments_give(folder):
    build = call("save_scenario", name="Grow", **GROW)["build"]
    own = {"get_tract": {"geoid": "z1"}, "find_sites": {"budget": 4e5}}
    for name in ("what_if", "describe_market", "forecast_orders", "capacity_value", *own):
        result = call(name, scenario=" GROW ", **own.get(name, {}))
        assert result == call(name, **GROW, **own.get(name, {}))
        assert result["build"] == build
    (listed,) = call("list_scenarios")["scenarios"]
    assert call("store_performance", **listed["args"])["totals"] == listed["totals"]


def test_whatever_takes_stores_to_add_takes_a_scenario():
    for operation in OPERATIONS.values():
        if "add" in operation.request.model_fields:
            assert issubclass(operation.request, ScenarioRequest), operation.name


def test_other_arguments_apply_on_top(folder):
    call("save_scenario", name="Grow", alpha=2, capacity_scale=[HALVED], **GROW)
    more = {"add": [OTHER], "remove": ["b1", "b2"], "beta": 3, "capacity_scale": [HALVED]}
    whole = more | {"add": [SHOP, OTHER], "alpha": 2, "capacity_scale": [HALVED, HALVED]}
    assert call("what_if", scenario="Grow", **more) == call("what_if", **whole)
    call("save_scenario", name="More", scenario="Grow", **more)
    call("delete_scenario", name="Grow")
    assert call("what_if", scenario="More") == call("what_if", **whole)


def test_a_plan_on_a_scenario_does_not_open_its_stores_twice(folder):
    call("save_scenario", name="Grow", **GROW)
    plan = call("find_sites", scenario="Grow", budget=3e5, min_gain=0)
    assert len(plan["add"]) > 1
    assert call("store_performance", scenario="Grow", add=plan["add"])["totals"] == plan["after"]


def test_a_name_is_replaced_only_when_asked(folder):
    call("save_scenario", name="Café", note="First", **GROW)
    with pytest.raises(InputError, match="'Café' exists already"):
        call("save_scenario", name="CAFE\u0301")
    assert call("list_scenarios")["scenarios"][0]["args"]["remove"] == ["b2"]
    saved = call("save_scenario", name="café", overwrite=True)
    assert (saved["summary"], saved["note"], names()) == ("No changes", "First", ["café"])


def test_of_several_who_save_one_name_at_once_one_succeeds(folder):
    def save(beta):
        try:
            return call("save_scenario", name="Ours", beta=beta)["args"]["beta"]
        except InputError:
            return None

    with ThreadPoolExecutor(6) as pool:
        (won,) = filter(None, pool.map(save, range(1, 7)))
    assert call("list_scenarios")["scenarios"][0]["args"]["beta"] == won


def test_names_are_text_and_never_paths(folder):
    odd = ["../up", "up", "a/b\\c", "CON", "北京", "上海", ".", '<b>"=1+1"</b>', "x" * 100]
    before = set(folder.parent.parent.rglob("*"))
    for at, name in enumerate(odd, 1):
        call("save_scenario", name=name, max_km=at)
    new = set(folder.parent.parent.rglob("*")) - before
    assert {file.parent for file in new if ".history" not in file.parts} == {folder}
    listed = call("list_scenarios")["scenarios"]
    assert {one["name"]: one["args"]["max_km"] for one in listed} == dict(
        zip(odd, range(1, 10), strict=True)
    )
    for name in ("", " \n", "x" * 101):
        with pytest.raises(InputError, match="1 to 100 characters"):
            call("save_scenario", name=name)


def test_what_cannot_run_is_not_saved(folder):
    with pytest.raises(InputError, match="Unknown store 'b9'"):
        call("save_scenario", name="Wrong", remove=["b9"])
    assert names() == []


def test_an_unknown_name_lists_the_known(folder):
    call("save_scenario", name="north")
    for operation, key in (("what_if", "scenario"), ("delete_scenario", "name")):
        with pytest.raises(InputError, match=r"scenario 'nort'\. Did you mean 'north'"):
            call(operation, **{key: "nort"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 1, "arguments": {"remove": ["b7"]}}', "'old' no longer fits.*store 'b7'"),
        ('{"format": 1, "arguments": {"bta": 1}}', "old.json cannot be read.*'beta'"),
        ('{"format": 1, "arguments": {"scenario": "old"}}', "cannot hold scenario"),
        ('{"format": 2, "more": 1}', "format 2, and this release reads format 1"),
        ('{"format": 1', "not valid JSON"),
    ],
)
def test_a_scenario_that_cannot_be_used_says_why_and_hides_no_other(folder, text, cause):
    call("save_scenario", name="Good", **GROW)
    assert "unusable_scenarios" not in codes(call("list_scenarios"))
    (folder / "old.json").write_text(text)
    with pytest.raises(InputError, match=cause) as refusal:
        call("what_if", scenario="old")
    listing = call("list_scenarios")
    assert [one["problem"] for one in listing["scenarios"]] == [None, str(refusal.value)]
    assert "unusable_scenarios" in codes(listing)
    call("delete_scenario", name="old")
    assert names() == ["Good"]


def test_a_fault_in_the_request_is_not_blamed_on_the_scenario(folder):
    call("save_scenario", name="Good", **GROW)
    with pytest.raises(InputError, match=r"^Unknown store 'b9'"):
        call("what_if", scenario="Good", remove=["b9"])


def test_a_comparison_is_of_the_two_runs(folder):
    call("save_scenario", name="A", **GROW)
    call("save_scenario", name="B", add=[OTHER, SHOP])
    result = call("compare_scenarios", a="a", b="b")
    a, b = call("what_if", **GROW), call("what_if", add=[OTHER, SHOP])
    for side, run, cost in (("a", a, 300_000), ("b", b, 600_000)):
        found = result[side]
        assert (found["totals"], found["gain"]) == (run["scenario"], run["change"])
        assert (found["name"], found["cost"]) == (side.upper(), cost)
    assert result["change"]["revenue"] == b["scenario"]["revenue"] - a["scenario"]["revenue"]
    stores = {store["name"]: (store["a"], store["b"]) for store in result["stores"]}
    assert len(stores) == 4
    assert stores["Station"][0] is None
    assert stores["Mill"] == (a["stores"][-1]["revenue"], b["stores"][-1]["revenue"])
    assert result["assumptions"] == [{"name": "beta", "a": 1.5, "b": 2}]
    assert "different_assumptions" in codes(result)
    assert "different_assumptions" not in codes(call("compare_scenarios", a="A", b="B", beta=1))
    assert call("compare_scenarios", b="B")["change"] == b["change"]


def test_saving_in_a_bundled_market_copies_it_and_keeps_its_build(candy_home):
    build = call("describe_market")["build"]
    try:
        call("save_scenario", name="Lean", remove=["s2"])
        warehouse = (candy_home / "warehouses/atlanta.duckdb").stat().st_mtime_ns
        assert call("what_if", scenario="Lean")["build"] == build
        assert (candy_home / "warehouses/atlanta.duckdb").stat().st_mtime_ns == warehouse
        assert (candy_home / "markets/atlanta/scenarios/lean.json").is_file()
        assert not (BUNDLED / "atlanta/scenarios").exists()
    finally:
        shutil.rmtree(candy_home / "markets/atlanta")


def test_a_public_server_reads_scenarios_and_writes_none():
    offered = {name for name in Dispatcher(public=True).operations if "scenario" in name}
    assert offered == {"list_scenarios", "compare_scenarios"}


def test_the_commands(folder, capsys):
    def candy(*words):
        assert main(list(words)) == 0
        return capsys.readouterr().out

    assert "scenarios/grow.json" in candy("scenario", "save", "Grow", "--add", "shop@41.5,-93.7")
    assert main(["scenario", "save", "Grow"]) == 2
    assert "1 new store" in candy("scenario", "list")
    assert "$300,000" in candy("scenario", "compare", "Grow")
    plan = json.loads(candy("plan", "--scenario", "Grow", "--budget", "300k", "--json"))
    assert plan["before"] == call("what_if", scenario="Grow")["scenario"]
    horizon = {"weeks": 8, "start_week": plan["orders"]["weeks"][0]["week"]}
    assert plan["orders"] == call("forecast_orders", add=plan["add"], **horizon)
    assert "Deleted 'Grow'" in candy("scenario", "delete", "grow")
    assert "no saved scenarios" in candy("scenario", "list")
