"""A site's attributes go wherever the site does."""

import json
from urllib.parse import urlencode

import pytest

from candy_engine import InputError
from service import call
from service.core.operation import Context
from service.core.requests import ScenarioRequest
from service.features.planning.operations.plan import SitesRequest
from service.features.planning.sweep.sweep import Sweep
from tests.support.chains import read_rows
from tests.support.markets import tiny

BROKER = (
    "id,lon,lat,cost,Parking,Drive-Thru?\n"
    'a,-84.34,33.74,90000,"1,200",x\n'
    "b,-84.33,33.79,90000,Ample,\n"
)
KEPT = {"a": {"parking": 1200, "drive_thru": 1}, "b": {"parking": "ample", "drive_thru": 0}}
POINT = {"lon": -84.34, "lat": 33.74}


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    folder = tiny(tmp_path_factory.mktemp("attributes") / "m")
    (folder / "stores.csv").write_text("id,lon,lat,parking,Manager\ns1,-84.38,33.76,12,Al\n")
    (folder / "candidates.csv").write_text(BROKER)
    return str(folder)


def by_id(sites):
    return {site["id"]: site["attributes"] for site in sites}


def modelled(**arguments):
    """The attributes of each store that the engine runs."""
    request = ScenarioRequest.parse(arguments)
    stores = request.outcome(Context().build(request)).stores
    return {store.id: store.attributes for store in stores}


def test_the_tables_and_the_engine_have_them(market):
    query = "SELECT id, TRY_CAST(attributes['parking'] AS DOUBLE) FROM candidates"
    assert call("run_sql", market=market, query=query)["rows"] == [["a", 1200], ["b", None]]
    assert modelled(market=market) == {"s1": {"parking": 12, "manager": "al"}}
    described = call("describe_market", market=market)
    assert described["store_attributes"] == ["manager", "parking"]
    [unused] = (one["message"] for one in described["caveats"] if one["code"] == "ignored_columns")
    assert unused == "Columns not used: Drive-Thru? in candidates.csv; Manager in stores.csv."


def test_a_request_is_read_as_a_file_is(market):
    typed = {"Drive-Thru?": True, "Parking": "1,200", "Built": "2020-01-01", "Age": None}
    found = modelled(market=market, add=[POINT | {"attributes": typed}])
    assert found["new-0"] == {"drive_thru": 1, "parking": 1200, "built": 2020}
    for wrong in ("parking", {f"a{at}": 1 for at in range(101)}, {"parking": [1, 2]}):
        with pytest.raises(InputError, match="attributes"):
            call("what_if", market=market, add=[POINT | {"attributes": wrong}])


def test_a_plan_replays_from_its_result_its_frame_a_scenario_and_a_link(market):
    plan = call("find_sites", market=market, budget=2e5, imported_candidates=True, min_gain=0)
    assert by_id(plan["add"]) == KEPT
    assert {pick["site"]: pick["attributes"] for pick in plan["picks"]} == KEPT
    call("save_scenario", market=market, name="Both", add=plan.to_pandas("add"))
    assert modelled(market=market, scenario="Both").items() >= KEPT.items()
    link = urlencode({"stores": json.dumps(plan["add"])})
    assert by_id(call("load_view", market=market, link=link)["args"]["add"]) == KEPT


def test_a_list_keeps_them_through_evaluation_export_and_a_sweep(market, run, tmp_path):
    sites = call("read_sites", market=market, text=BROKER)["sites"]
    assert by_id(call("evaluate_sites", market=market, sites=sites)["sites"]) == KEPT
    (file := tmp_path / "broker.csv").write_text(BROKER)
    run("evaluate", file, "--market", market, "--export", tmp_path / "out.csv")
    assert {row["attributes.parking"] for row in read_rows(tmp_path / "out.csv")} == {
        "1200.0",
        "ample",
    }
    asked = SitesRequest.parse({"market": market, "budget": 2e5, "candidates": sites})
    [case] = Sweep([asked], Context(), {"beta": [2.0]}, None, 0, tmp_path / "sweep").cases
    assert {site.id: site.attributes for site in case.base_plan.add} == KEPT
