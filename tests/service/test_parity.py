"""Every way in gives the same answer."""

import asyncio
import json
import runpy
from pathlib import Path

from service.cli.main import main
from service.core.operation import Effect
from service.core.registry import OPERATIONS
from tests.support.servers import assistant, census_reply, serving, stand_in

PARTS = [runpy.run_path(file) for file in sorted((Path(__file__).parent / "parity").glob("*.py"))]


def cases(folder):
    """Arguments by operation, from `cases(folder)` in each file of parity/."""
    return {name: given for part in PARTS for name, given in part["cases"](folder).items()}


def afresh(asked):
    """The cases, once each file's `reset()` has undone what the last way in wrote."""
    for part in PARTS:
        part.get("reset", lambda: None)()
    return asked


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


def test_every_operation_gives_one_result_by_every_way_in(tmp_path, monkeypatch, capsys):
    asked = cases(tmp_path)
    assert set(asked) == set(OPERATIONS), "every operation needs a case in parity/"
    local_only = {name for name, one in OPERATIONS.items() if Effect.LOCAL_FILES in one.effects}
    assert "render_map" in local_only

    with stand_in(census_reply(("12 MILL ST", -84.39, 33.76))) as census:
        env = {"CANDY_CENSUS_GEOCODER_URL": census.url}

        def through_cli(name):
            assert main(["call", name, json.dumps(asked[name])]) == 0
            return json.loads(capsys.readouterr().out)

        with serving(**env) as server:
            http = through_http(server, afresh(asked))
            remote_mcp = asyncio.run(through_mcp(assistant(server.url), afresh(asked)))
        assert not (tmp_path / "map.html").exists()
        stdio = asyncio.run(through_mcp(assistant(**env), afresh(asked)))
        monkeypatch.setenv("CANDY_CENSUS_GEOCODER_URL", census.url)
        capsys.readouterr()
        cli = {name: through_cli(name) for name in afresh(asked)}

    assert cli["geocode"]["matches"][0]["source"] == "census"
    assert stdio == cli
    remote = {name: result for name, result in cli.items() if name not in local_only}
    assert http == remote
    assert remote_mcp == remote
