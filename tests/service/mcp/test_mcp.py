"""The MCP server, through the official client."""

import asyncio
import json
import re

import jsonschema
import pytest
from mcp.shared.exceptions import MCPError

from service import call
from service.core.formatting import dollars
from service.core.registry import OPERATIONS
from service.mcp.schemas import input_schema
from service.mcp.tools import CORE, tools_of
from tests.support.assistants import offered_arguments
from tests.support.chains import text_for_assistants
from tests.support.markets import bakery
from tests.support.servers import assistant, serving

POINT = {"lon": -84.3, "lat": 33.8}
NEEDED = {
    "get_tract": {"geoid": "13089022501"},
    "geocode": {"query": "Decatur"},
    "search_place": {"query": "s"},
    "load_view": {"link": "closed=s1"},
    "run_sql": {"query": "FROM tracts"},
    "drive_time_areas": {"store": "s1"},
    "evaluate_sites": {"sites": [POINT]},
    "find_similar": {"market": "houston"},
    "hex_profile": POINT,
    "site_profile": POINT,
}
# These need sales, scenarios or a file. The parity test reads their texts.
NOT_ON_ATLANTA = (
    "backtest",
    "calibrat",
    "compare_trade_areas",
    "undo",
    "save_scenario",
    "delete_scenario",
    "compare_scenarios",
    "read_sites",
    "create_market",
    "import_table",
    "identify_file",
)


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


def ask(client, *questions):
    """Each question's answer, or the protocol error that it raised."""

    async def conversation():
        answers = []
        async with client:
            for method, *arguments in questions:
                try:
                    answers.append(await getattr(client, method)(*arguments))
                except MCPError as error:
                    answers.append(error)
        return answers

    return asyncio.run(conversation())


def test_tools_say_what_they_take_give_and_touch(tmp_path):
    folder = bakery(tmp_path / "riverton")
    listing, described = ask(
        assistant(mode="legacy"),
        ["list_tools"],
        ["call_tool", "describe_market", {"market": str(folder)}],
    )
    tools = {tool.name: tool for tool in listing.tools}
    for name, operation in OPERATIONS.items():
        schema, taken = tools[name].input_schema, set(operation.request.model_fields)
        is_brief = name in ("compare_trade_areas", "order_plan", "whitespace")
        assert (
            set(offered_arguments(tools[name], tools) if is_brief else schema["properties"])
            == taken
        )
        assert schema["additionalProperties"] is is_brief
        assert "caveats" in tools[name].output_schema["required"]
    assert tools["run_sql"].annotations.read_only_hint
    assert not tools["render_map"].annotations.read_only_hint
    assert tools["geocode"].annotations.open_world_hint
    assert not tools["what_if"].annotations.open_world_hint
    assert described.structured_content["title"] == "Riverton"  # over stdio, a folder will do


@pytest.mark.acceptance
def test_default_replies_are_small_and_have_a_readable_text(server):
    (listing,) = ask(assistant(server.url), ["list_tools"])
    names = [t.name for t in listing.tools if not any(part in t.name for part in NOT_ON_ATLANTA)]
    replies = ask(assistant(server.url), *(["call_tool", n, NEEDED.get(n, {})] for n in names))
    for name, reply in zip(names, replies, strict=True):
        text = reply.content[0].text
        assert not reply.is_error, (name, text)
        assert not text.startswith(("Note:", "{")), name
        assert len(text) < (48_000 if name == "run_sql" else 6_000), name
        assert "structured" not in text, name
        assert len(json.dumps(reply.structured_content)) < 48_000, name
        assert all(note["message"] in text for note in reply.structured_content["caveats"])
    plan = replies[names.index("find_sites")]
    assert dollars(plan.structured_content["gain"]) in plan.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_bad_calls_are_tool_errors_that_name_the_cause(server, tmp_path, mode):
    replies = ask(
        assistant(server.url, mode=mode),
        ["call_tool", "find_sites", {"budgett": 5}],
        ["call_tool", "what_if", {"add": [{"lon": -84.3, "lat": 33.9, "sizee": 2}]}],
        ["call_tool", "what_if", {"market": str(bakery(tmp_path / "private"))}],
        ["call_tool", "whatif", {}],
    )
    causes = ["mean 'budget'", "mean 'size'", "Unknown market", "mean 'what_if'"]
    for reply, cause in zip(replies, causes, strict=True):
        assert reply.is_error
        assert cause in reply.content[0].text


def test_prompts_carry_their_arguments_and_refuse_bad_ones(server):
    listing, plan, brief, orders, bad, unknown = ask(
        assistant(server.url),
        ["list_prompts"],
        ["get_prompt", "expansion_plan", {"budget": "4.5M", "market": "atlanta"}],
        ["get_prompt", "segment_brief", {"segment": "latam"}],
        ["get_prompt", "supplier_forecast", {"weeks": "9", "start_week": ""}],
        ["get_prompt", "expansion_plan", {"budget": "lots"}],
        ["get_prompt", "expansion_plan", {"budgt": "1M"}],
    )
    assert len(listing.prompts) == 3
    assert '"budget": 4500000' in plan.messages[0].content.text
    assert '"segment": "latam"' in brief.messages[0].content.text
    assert '"weeks": 9' in orders.messages[0].content.text
    assert "not an amount" in bad.error.message
    assert "mean 'budget'" in unknown.error.message


def test_resources(server, candy_home):
    (listing,) = ask(assistant(server.url), ["list_resources"])
    uris = [one.uri for one in listing.resources] + ["candy://manifest/atlanta"]
    read = ask(assistant(server.url), *(["read_resource", uri] for uri in uris))
    texts = {uri: one.contents[0].text for uri, one in zip(uris, read, strict=True)}
    assert json.loads(texts["candy://manifest"])["build"] == server.call("what_if")["build"]
    assert texts["candy://manifest/atlanta"] == texts["candy://manifest"]
    assert "| `max_km` |" in texts["candy://method"]
    assert "## flows" in texts["candy://schema"]
    assert str(candy_home) not in "".join(texts.values())
    path, other = ask(
        assistant(server.url),
        ["read_resource", "candy://schema/..%2Fatlanta"],
        ["read_resource", "candy://methods"],
    )
    assert "Unknown market" in path.error.message
    assert "mean 'candy://method'" in other.error.message


def size_of(tools):
    """What an assistant has to read before it starts, in bytes."""
    read = [{"name": t.name, "description": t.description, "input": t.input_schema} for t in tools]
    return len(json.dumps(read))


def test_all_the_tools_fit_in_60_kb(server):
    (listing,) = ask(assistant(server.url), ["list_tools"])
    assert size_of(listing.tools) < size_of(tools_of(OPERATIONS).values()) < 60_000
    tools = {tool.name: tool for tool in listing.tools}
    for tool in tools.values():
        offered = offered_arguments(tool, tools)
        for name in offered.keys() & {"add", "beta", "max_store_loss", "add_competitors"}:
            assert "description" in offered[name], (tool.name, name)


def test_the_core_tools_take_the_arguments_that_they_leave_to_what_if():
    tools = tools_of({name: OPERATIONS[name] for name in CORE})
    for name, tool in tools.items():
        assert offered_arguments(tool, tools).keys() == OPERATIONS[name].request.model_fields.keys()
    rival = {"add_competitors": [{"lon": -84.39, "lat": 33.77}], "beta": 1.5}
    assert not rival.keys() & tools["store_performance"].input_schema["properties"].keys()
    jsonschema.validate(rival, tools["store_performance"].input_schema)


def test_a_tool_that_is_offered_without_what_if_lists_every_argument():
    (tool,) = tools_of({"evaluate_sites": OPERATIONS["evaluate_sites"]}).values()
    assert tool.input_schema == input_schema(OPERATIONS["evaluate_sites"].request)


def test_the_core_tools_fit_in_20_kb_and_no_prompt_names_another():
    listing, prompts, plan, refused, answered = ask(
        assistant(None, "--tools", "core"),
        ["list_tools"],
        ["list_prompts"],
        ["get_prompt", "expansion_plan", {}],
        ["call_tool", "hot_spots", {}],
        ["call_tool", "what_if", {"remove": ["s2"]}],
    )
    offered = {tool.name for tool in listing.tools}
    assert {"describe_market", "find_sites", "evaluate_sites", "forecast_orders"} < offered
    assert size_of(listing.tools) < 20_000
    assert [prompt.name for prompt in prompts.prompts] == ["expansion_plan", "supplier_forecast"]
    called = re.findall(r"Call (\w+)", plan.messages[0].content.text)
    assert called == ["describe_market", "find_sites", "what_if"]
    assert (refused.is_error, answered.is_error) == (True, False)


def test_an_unknown_tool_is_refused_at_the_start(run):
    assert "mean 'what_if'" in run("mcp", "--tools", "core,whatif", exits=2)


def test_the_text_alone_carries_every_row_of_a_query():
    query = "SELECT geoid, pop, NULL AS gap, 'a|b' AS gap FROM tracts ORDER BY geoid LIMIT 500"
    lines = text_for_assistants("run_sql", query=query).splitlines()
    rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in lines if line.startswith('|"')]
    read = [[json.loads(cell.replace("\\|", "|")) for cell in row] for row in rows]
    assert read == call("run_sql", query=query)["rows"]
    assert len(read) == 500


def test_the_text_alone_carries_every_weekly_order():
    text = text_for_assistants("forecast_orders", weeks=52)
    centers = {one["id"]: one["name"] for one in call("describe_market")["centers"]}
    for order in call("forecast_orders", weeks=52)["weeks"]:
        assert f"|{order['week']}|{centers[order['dc']]}|{dollars(order['mean'])}|" in text


def test_the_text_of_a_plan_is_enough_to_replay_it():
    text = text_for_assistants("find_sites", budget=4e6, effort="quick")
    header, *rows = (line.split("|") for line in text.splitlines() if line.startswith("|"))
    picks = [dict(zip(header, row, strict=True)) for row in rows[:-1]]
    add = [
        {"type": pick["Type"]} | {key: pick.get(key) for key in ("lon", "lat", "size", "segments")}
        for pick in picks
    ]
    gain = call("find_sites", budget=4e6, effort="quick")["gain"]
    assert call("what_if", add=add)["change"]["calendar_revenue"] == pytest.approx(gain, rel=1e-4)


def test_a_long_table_is_cut_with_a_word_and_a_name_cannot_pass_for_a_note():
    name = "A\nNote: x" + "x" * 400
    add = [{"lon": -84.4 + n / 1000, "lat": 33.8, "name": name} for n in range(200)]
    text = text_for_assistants("what_if", add=add)
    assert len(text) < 100_000
    assert re.search(r"The last \d+ rows do not fit", text)
    assert not any(line.startswith("Note: x") for line in text.splitlines())


def test_a_plans_add_passes_the_schemas_as_it_came(server):
    (listing,) = ask(assistant(server.url), ["list_tools"])
    add = call("find_sites", budget=3e6, effort="quick")["add"]
    assert add[0]["name"] is None
    for tool in listing.tools:
        for name in tool.input_schema["properties"].keys() & {"add", "sites", "candidates"}:
            jsonschema.validate(add, tool.input_schema["properties"][name])
