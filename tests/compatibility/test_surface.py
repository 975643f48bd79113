"""Every name that a user's program may rely on is still offered. New names are welcome.

Each is read as a user would read it: from `--help`, a running server, an MCP client or SQL.
`pytest tests/compatibility --record` adds new names. To withdraw one, delete it from its file in
recorded/surface/ and give the upgrade step in CHANGELOG.md.
"""

import asyncio
import inspect
import re
import textwrap
from pathlib import Path

import duckdb
import pytest

import candy_engine
import service
from tests.support.assistants import offered_arguments
from tests.support.servers import assistant, serving

RECORDED = Path(__file__).parent / "recorded" / "surface"
UNLISTED_ROUTES = ["/", "/docs", "/openapi.json"]


@pytest.fixture
def check(request):
    """Compare `{owner: names}` with a recorded file, in which each owner has a paragraph."""

    def check(kind, offered):
        file = RECORDED / f"{kind}.txt"
        recorded = read(file) if file.exists() else {}
        if request.config.getoption("--record"):
            owners = recorded.keys() | offered.keys()
            write(file, {one: {*recorded.get(one, ()), *offered.get(one, ())} for one in owners})
            return
        assert recorded
        lost = [f"{owner} is gone" for owner in recorded if owner not in offered]
        for owner in recorded.keys() & offered.keys():
            if names := recorded[owner] - set(offered[owner]):
                lost.append(f"{owner} has lost {' '.join(sorted(names))}")
        assert not lost, "\n".join(sorted(lost))

    return check


def read(file):
    paragraphs = (text.partition("\n") for text in file.read_text("utf-8").strip().split("\n\n"))
    return {owner: set(names.split()) for owner, _, names in paragraphs}


def write(file, surface):
    indent = {"initial_indent": "  ", "subsequent_indent": "  "}
    whole = {"break_long_words": False, "break_on_hyphens": False}
    paragraphs = (
        "\n".join([owner, *textwrap.wrap(" ".join(sorted(names)), 100, **indent, **whole)])
        for owner, names in sorted(surface.items())
    )
    file.write_text("\n\n".join(paragraphs) + "\n")


def commands(run, *words):
    """This command and those under it, with their flags. `<2>` is a second positional."""
    names, positionals, panel = set(), 0, ""
    for line in run(*words, "--help").splitlines():
        if title := re.match(r"[╭┌]─ (.*?) ─", line):  # Windows has square corners
            panel = title[1]
        elif row := re.match(r"│ (?:\*  |   )?(\S.*?)  ", line):
            first = row[1].split()[0]
            names.update(re.findall(r"(?<![\w-])--?[a-z][\w-]*", row[1]))
            if first.isupper():
                positionals += 1
                names.add(f"<{positionals}>")
            elif first[0] != "-" and "command" in panel.lower():
                yield from commands(run, *words, first)
    yield " ".join(["candy", *words]), names


def fields(schema, root, path=""):
    """Each field of a JSON schema as `a.b`, and each of its choices as `a.b=choice`."""
    if "$ref" in schema:
        target = root
        for key in schema["$ref"].split("/")[1:]:
            target = target[key]
        yield from fields(target, root, path)
    for name, inner in schema.get("properties", {}).items():
        yield (full := f"{path}.{name}".lstrip("."))
        yield from fields(inner, root, full)
    yield from (f"{path}={choice}".replace(" ", "_") for choice in schema.get("enum", ()))
    others = [schema.get("items"), schema.get("additionalProperties"), *schema.get("anyOf", ())]
    for inner in others:
        if isinstance(inner, dict):
            yield from fields(inner, root, path)


def arguments(tool, tools):
    """With those that it refers to another tool for."""
    yield from fields(tool.input_schema, tool.input_schema)
    whole = {"properties": offered_arguments(tool, tools)}
    yield from fields(whole, whole)


def test_every_command_keeps_its_positionals_and_flags(check, run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "500")
    check("commands", dict(commands(run)))


def test_every_route_still_answers(check):
    def json_fields(message):
        schema = message.get("content", {}).get("application/json", {}).get("schema", {})
        return fields(schema, document)

    with serving() as server:
        document = server.http.get("/openapi.json").json()
        routes = {f"GET {path}": [] for path in UNLISTED_ROUTES if server.http.get(path).is_success}
        hello = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        accept = {"Accept": "application/json, text/event-stream"}
        if server.http.post("/mcp", json=hello, headers=accept).is_success:
            routes["POST /mcp"] = []
        operations = server.http.get("/api/markets").json()["operations"]
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            names = [f"?{parameter['name']}" for parameter in route.get("parameters", ())]
            # An operation's fields are recorded once, with its tool.
            if path.removeprefix("/api/") not in operations:
                names += json_fields(route.get("requestBody", {}))
                names += (f"reply.{name}" for name in json_fields(route["responses"]["200"]))
            routes[f"{method.upper()} {path}"] = names
    check("routes", routes)


def test_every_tool_prompt_and_resource_keeps_its_fields(check):
    async def offered():
        found = {}
        async with assistant() as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            for tool in tools.values():
                found[f"tool {tool.name} takes"] = [*arguments(tool, tools)]
                found[f"tool {tool.name} gives"] = [*fields(tool.output_schema, tool.output_schema)]
            for prompt in (await client.list_prompts()).prompts:
                found[f"prompt {prompt.name}"] = [one.name for one in prompt.arguments]
            templates = (await client.list_resource_templates()).resource_templates
            found["resources"] = [str(one.uri) for one in (await client.list_resources()).resources]
            found["resource templates"] = [one.uri_template for one in templates]
        return found

    check("mcp", asyncio.run(offered()))


def test_every_table_view_and_macro_keeps_its_columns_and_types(check, run):
    columns = """
        SELECT table_name, list(column_name || ':' || replace(data_type, ' ', '_'))
        FROM duckdb_columns() WHERE NOT internal GROUP BY ALL
        UNION ALL
        SELECT function_name || '()', parameters FROM duckdb_functions() WHERE NOT internal
    """
    with duckdb.connect() as db:
        db.execute(f"ATTACH '{run('sql', '--path').splitlines()[0]}' AS market (READ_ONLY)")
        check("sql", dict(db.sql(columns).fetchall()))


def test_dagster_keeps_its_names(check):
    from dagster_project.definitions import defs

    repository = defs.get_repository_def()
    graph = repository.asset_graph
    names = {
        "assets": [key.to_user_string() for key in graph.get_all_asset_keys()],
        "checks": [key.name for key in graph.asset_check_keys],
        "jobs": [name for name in repository.job_names if not name.startswith("_")],
        "schedules": [schedule.name for schedule in repository.schedule_defs],
        "sensors": [sensor.name for sensor in repository.sensor_defs],
    }
    check("dagster", names)


def test_every_public_python_name_keeps_its_parameters(check):
    def parameters(value):
        """`2:zones` may be given second, or by name."""
        if inspect.isclass(value) and issubclass(value, Exception):
            return [base.__name__ for base in value.__mro__[1:]]
        return [
            name
            for place, one in enumerate(inspect.signature(value).parameters.values(), 1)
            for name in (one.name, f"{place}:{one.name}")[: 1 + (one.kind < one.VAR_POSITIONAL)]
        ]

    public = [(module, name) for module in (candy_engine, service) for name in module.__all__]
    check("python", {f"{m.__name__}.{name}": parameters(getattr(m, name)) for m, name in public})
