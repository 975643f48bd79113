"""Every way in gives the same answer."""

import asyncio
import json
import shutil

import mcp.client.stdio  # noqa: F401  # it keeps the stderr that it finds, which capsys replaces

from service import call
from service.cli.main import main
from service.core.operation import Effect
from service.core.registry import OPERATIONS
from tests.support.chains import small_chain
from tests.support.files import ROOT
from tests.support.markets import tiny
from tests.support.openings import growing_chain
from tests.support.servers import assistant, census_reply, serving, stand_in
from tests.support.source_replies import shop
from tests.support.source_server import public_sources
from tests.support.two_state_market import TRACTS

SCENARIO = {
    "maxKm": 9,
    "add": [{"type": "specialty", "lon": -84.2, "lat": 33.93, "name": "Café </script> =1+1"}],
    "remove": ["s2"],
    "capacity_scale": [{"dc": "dc-east", "factor": 1.5}],
}
SITES = [{"lon": -84.3, "lat": 33.8, "name": "</script> =1+1", "rent": "90k"}]
BROKERS_LIST = "Site;Latitude;Longitude;Rent\nEdgewood;33,757;-84,349;$84.000\nNowhere;;;\n"
STORE_LIST = "Store,Lat,Lon,Sales\nEdgewood,33.757,-84.349,$840k\n"
STORED = "Kiosk by the river, café / 2"
HOUSTON = {"market": "houston"}
CELL = "87446c000ffffff"


def cases(folder):
    """Arguments by operation."""
    return {
        "backtest": {"market": "grown", "origins": ["2021-01-04"], "weeks": 4},
        "budget_curve": {"budgets": ["1.5M", 3e6], "method": "greedy"},
        "capacity_value": SCENARIO | {"step": 500},
        "describe_market": {},
        "find_sites": {"budget": "4M", "effort": "quick"},
        "forecast_orders": SCENARIO | {"weeks": 6, "runs": 50, "demand_cv": 0.1, "seed": 3},
        "order_plan": SCENARIO | {"weeks": 3, "runs": 200, "startDate": "2027-10-04"},
        "geocode": {"query": "12 Mill St, Atlanta"},
        "get_tract": SCENARIO | {"geoid": "13089022501"},
        "load_view": {"link": "#scn=general@33.9,-84.3&closed=s1,gone&mode=share"},
        "render_map": {"layer": "share", "path": str(folder / "map.html"), "overwrite": True},
        "run_sql": {"query": "SELECT geoid, pop, 1 / 3 AS third FROM tracts ORDER BY 1 LIMIT 5"},
        "search_place": {"query": "spring"},
        "segment_markets": {"segment": "eastasia", "limit": 3},
        "store_performance": SCENARIO,
        "what_if": SCENARIO,
        "whitespace": {"hurdleRate": 0.3, "by": "town", "types": ["general"], "max_picks": 2},
        "apply_calibration": {"market": "parity-fit"},
        "calibrate": {"market": "parity-fit", "hold": ["alpha"], "maxKm": 6},
        "evaluate_sites": {"sites": SITES, "remove": ["s2"]},
        "read_sites": {"text": BROKERS_LIST, "name": "broker.csv"},
        "site_profile": {"lon": -84.3, "lat": 34.15, "miles": [5, 0.5], "baseSpend": 150},
        "drive_time_areas": {"add": [{"lon": -84.2, "lat": 33.93}], "store": "new-0"},
        "find_similar": HOUSTON | {"engine": "learned", "topN": 3, "exclude_existing": True},
        "hex_profile": HOUSTON | {"h3": CELL},
        "hot_spots": HOUSTON | {"field": "n_indep", "top_n": 3},
        "method_agreement": HOUSTON | {"methods": ["overlay", "open"], "query": [CELL]},
        "overlay_suitability": {"weights": {"pop": 2, "childShare": 1}, "top_n": 3},
        "validate": HOUSTON,
        "compare_scenarios": {"market": "listed", "b": STORED},
        "compare_trade_areas": {"market": "listed", "store": "b1", "beta": 1.5},
        "delete_scenario": {"market": "edited", "name": STORED},
        "list_scenarios": {"market": "listed"},
        "save_scenario": {"market": "edited", "name": "</script> =1+1", "remove": ["b1"]},
        "create_market": {"name": "Joe's", "text": STORE_LIST, "states": "GA", "dryRun": True},
        "identify_file": {"text": BROKERS_LIST, "name": "broker.csv"},
        "import_table": {"kind": "candidates", "text": BROKERS_LIST, "dry_run": True},
        "market_history": {"market": "recorded"},
        "market_settings": {"market": "recorded"},
        "list_tables": {"market": "listed"},
        "set_market": {"market": "parity-set", "settings": {"trade.margin": "41%"}},
        "read_table": {"market": "listed", "kind": "stores", "sort": "name", "limit": 2},
        "edit_table": {"market": "corrected", "kind": "stores", "action": "change", "row": 2}
        | {"cells": {"name": "=1+1", "rent": "90k"}, "version": version_of_stores("recorded")},
        "refresh_market": {"market": "fetched"},
        "list_deleted_markets": {},
        "rename_market": {"market": "named", "name": "renamed"},
        "delete_market": {"market": "renamed"},
        "restore_market": {"market": "renamed", "name": "restored"},
        "undo_change": {"market": "undone"},
    }


def version_of_stores(market):
    return call("read_table", market=market, kind="stores")["version"]


def make_markets(markets):
    # Saving a fit again changes nothing, so every way in finds the same market.
    call("apply_calibration", market=small_chain(markets / "parity-fit").name)
    tiny(markets / "parity-set")
    call(
        "set_market",
        market=tiny(markets / "unfetched").name,
        settings={"competitors.categories": "bakery"},
    )
    call("save_scenario", market=tiny(markets / "recorded").name, name="Shut Oak", remove=["s2"])
    call(
        "describe_market",
        market=growing_chain(towns=3, openings=1, weeks=120).write(markets / "grown").name,
    )
    # Calls run side by side, so the market that is listed is not the one that is written to.
    for name in ("listed", "edited"):
        shutil.copytree(ROOT / "tests/markets/format-1", markets / name)
        (markets / name / "customers.csv").write_text("store_id,geoid,visits\nb1,z1,4\nb1,z2,9\n")
        call("describe_market", market=name)


def reset_markets(markets):
    """Undo what the last way in wrote."""
    copies = {markets / name: markets / "recorded" for name in ("undone", "corrected", "named")}
    copies[markets / "fetched"] = markets / "unfetched"
    for left in (markets / "restored", markets.parent / "deleted"):
        shutil.rmtree(left, ignore_errors=True)
    for name in ("listed", "edited"):
        copies[markets / name / "scenarios"] = ROOT / "tests/markets/scenarios-1"
    for copy, original in copies.items():
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(original, copy)


async def through_mcp(client, asked):
    async with client:
        offered = {tool.name for tool in (await client.list_tools()).tools}
        # The client also checks each result against the tool's output schema.
        replies = {name: await client.call_tool(name, given) for name, given in asked.items()}
    assert offered == {name for name, reply in replies.items() if not reply.is_error}, replies
    assert not [name for name in offered if replies[name].content[0].text.startswith(("Note", "{"))]
    return {name: replies[name].structured_content for name in offered}


def through_http(server, asked):
    replies = {name: server.http.post(f"/api/{name}", json=given) for name, given in asked.items()}
    return {name: reply.json() for name, reply in replies.items() if reply.status_code != 404}


def test_every_operation_gives_one_result_by_every_way_in(
    tmp_path, candy_home, monkeypatch, capsys
):
    def afresh():
        reset_markets(candy_home / "markets")
        return asked

    make_markets(candy_home / "markets")
    asked = cases(tmp_path)
    assert set(asked) == set(OPERATIONS), "every operation needs a case"
    local_only = {name for name, one in OPERATIONS.items() if Effect.LOCAL_FILES in one.effects}
    assert "render_map" in local_only

    with (
        stand_in(census_reply(("12 MILL ST", -84.39, 33.76))) as census,
        public_sources() as served,
    ):
        served.hold(TRACTS, [shop("a", "Crumbs", -84.36, 33.77, "bakery")])
        env = served.env | {"CANDY_CENSUS_GEOCODER_URL": census.url}

        def through_cli(name):
            assert main(["call", name, json.dumps(asked[name])]) == 0
            return json.loads(capsys.readouterr().out)

        with serving(**env) as server:
            http = through_http(server, afresh())
            remote_mcp = asyncio.run(through_mcp(assistant(server.url), afresh()))
        assert not (tmp_path / "map.html").exists()
        stdio = asyncio.run(through_mcp(assistant(**env), afresh()))
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        capsys.readouterr()
        cli = {name: through_cli(name) for name in afresh()}

    assert cli["geocode"]["matches"][0]["source"] == "census"
    assert stdio == cli
    remote = {name: result for name, result in cli.items() if name not in local_only}
    assert http == remote
    assert remote_mcp == remote
