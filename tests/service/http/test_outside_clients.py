"""Clients that share no code with the server."""

import json
import shutil
import subprocess
import sys

import pytest

from service.core.registry import OPERATIONS
from tests.support.markets import bakery
from tests.support.prerequisites import need
from tests.support.processes import CANDY, environment
from tests.support.servers import NO_GEOCODER, census_reply, serving, stand_in

pytestmark = pytest.mark.acceptance
INSPECTOR = "@modelcontextprotocol/inspector@2.12.0"
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)


@pytest.fixture(scope="module")
def inspector(tmp_path_factory):
    npm = need(shutil.which("npm"), "npm is not installed")
    folder = tmp_path_factory.mktemp("inspector")
    subprocess.run([npm, "install", "--prefix", folder, INSPECTOR], check=True, timeout=600)
    tools = folder / "node_modules" / ".bin"

    def run(*words):
        done = subprocess.run(
            [tools / "mcp-inspector", "--cli", *words],
            env=environment(HOME=folder),
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr + done.stdout
        return json.loads(done.stdout)

    return run


@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_the_mcp_inspector_lists_and_calls_the_tools(inspector, tmp_path, transport):
    with serving() as server:
        env = {name: environment()[name] for name in ("CANDY_HOME", "PYTHONPATH")} | NO_GEOCODER
        entry = {
            "http": {"type": "http", "url": f"{server.url}/mcp"},
            "stdio": {"command": CANDY[0], "args": [*CANDY[1:], "mcp"], "env": env},
        }[transport]
        config = tmp_path / "mcp.json"
        config.write_text(json.dumps({"mcpServers": {"candy": entry}}))

        def ask(method, *words):
            return inspector("--config", config, "--server", "candy", "--method", method, *words)

        names = {tool["name"] for tool in ask("tools/list")["tools"]}
        assert names == set(OPERATIONS) - ({"render_map"} if transport == "http" else set())
        for name, arguments in {
            "what_if": {"beta": 2.5, "add": [{"lon": -84.36, "lat": 33.92}]},
            "find_sites": {"budget": 3e6, "effort": "quick"},
            "run_sql": {"query": "SELECT count(*) FROM tracts"},
            "load_view": {"link": "#closed=s1"},
        }.items():
            pairs = [
                f"{key}={value if isinstance(value, str) else json.dumps(value)}"
                for key, value in arguments.items()
            ]
            reply = ask("tools/call", "--tool-name", name, "--tool-arg", *pairs)
            assert reply["structuredContent"] == server.call(name, **arguments)
        assert len(ask("prompts/list")["prompts"]) == 3
        assert "Huff" in ask("resources/read", "--uri", "candy://method")["contents"][0]["text"]


def test_schemathesis_finds_no_fault_or_schema_mismatch(tmp_path):
    market = bakery(tmp_path / "riverton")  # small, so that plans are quick
    with (
        stand_in(census_reply(("12 MILL ST", -93.66, 41.52))) as census,
        serving("--market", market, CANDY_CENSUS_GEOCODER_URL=census.url) as server,
    ):
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
        flags = [
            "--checks",
            CHECKS,
            "--max-examples",
            "50",
            "--seed",
            "1",
            "--exclude-path",
            "/api/create_market",  # many of its made-up requests would build the whole country
            "--request-timeout",
            "300",
        ]
        done = subprocess.run(
            command + flags, cwd=tmp_path, capture_output=True, text=True, timeout=1800
        )
        assert done.returncode == 0, done.stdout[-8000:] + done.stderr + server.log.read_text()
        print(done.stdout[-3000:])  # the count of cases, under -s
        assert "Traceback" not in server.log.read_text()
