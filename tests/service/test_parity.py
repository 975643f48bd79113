"""Every way in gives the same answer."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

from service.operations import OPERATIONS, Effect
from tests.servers import assistant, census_reply, serving, stand_in
from tests.support import candy

SCENARIO = {
    "maxKm": 9,
    "add": [{"type": "specialty", "lon": -84.2, "lat": 33.93, "name": "Café </script> =1+1"}],
    "remove": ["s2"],
    "capacity_scale": [{"dc": "dc-east", "factor": 1.5}],
}


def cases(folder):
    return {
        "budget_curve": {"budgets": ["1.5M", 3e6], "method": "greedy"},
        "capacity_value": SCENARIO | {"step": 500},
        "describe_market": {},
        "find_sites": {"budget": "4M", "effort": "quick"},
        "forecast_orders": SCENARIO | {"weeks": 6, "runs": 50, "demand_cv": 0.1, "seed": 3},
        "geocode": {"query": "12 Mill St, Atlanta"},
        "get_tract": SCENARIO | {"geoid": "13089022501"},
        "load_view": {"link": "#scn=general@33.9,-84.3&closed=s1,gone&mode=share"},
        "render_map": {"layer": "share", "path": str(folder / "map.html"), "overwrite": True},
        "run_sql": {"query": "SELECT geoid, pop, 1 / 3 AS third FROM tracts ORDER BY 1 LIMIT 5"},
        "search_place": {"query": "spring"},
        "segment_markets": {"segment": "eastasia", "limit": 3},
        "store_performance": SCENARIO,
        "what_if": SCENARIO,
    }


async def through_mcp(client, asked):
    async with client:
        offered = {tool.name for tool in (await client.list_tools()).tools}
        # The client also checks each result against the tool's output schema.
        replies = {name: await client.call_tool(name, given) for name, given in asked.items()}
    assert offered == {name for name, reply in replies.items() if not reply.is_error}, replies
    return {name: replies[name].structured_content for name in offered}


def through_http(server, asked):
    replies = {name: server.http.post(f"/api/{name}", json=given) for name, given in asked.items()}
    return {name: reply.json() for name, reply in replies.items() if reply.status_code != 404}


def test_every_operation_gives_one_result_by_every_way_in(tmp_path):
    asked = cases(tmp_path)
    assert set(asked) == set(OPERATIONS), "every operation needs a case here"
    local_only = {name for name, one in OPERATIONS.items() if Effect.LOCAL_FILES in one.effects}
    assert "render_map" in local_only

    with stand_in(census_reply(("12 MILL ST", -84.39, 33.76))) as census:
        env = {"CANDY_CENSUS_GEOCODER_URL": census.url}

        def through_cli(name):
            done = candy("call", name, json.dumps(asked[name]), **env)
            assert done.returncode == 0, done.stderr
            return json.loads(done.stdout)

        with serving(**env) as server:
            http = through_http(server, asked)
            remote_mcp = asyncio.run(through_mcp(assistant(server.url), asked))
        assert not list(tmp_path.iterdir())
        stdio = asyncio.run(through_mcp(assistant(**env), asked))
        with ThreadPoolExecutor(2) as pool:
            cli = dict(zip(asked, pool.map(through_cli, asked), strict=True))

    assert cli["geocode"]["matches"][0]["source"] == "census"
    assert stdio == cli
    remote = {name: result for name, result in cli.items() if name not in local_only}
    assert http == remote
    assert remote_mcp == remote
