"""The agents' tools: those of `candy mcp --read-only`, over stdio."""

import json
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from mcp import Client, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.shared.exceptions import MCPError
from pydantic_ai import Tool
from pydantic_ai.exceptions import ToolFailed

from service.agents.excerpts import excerpt
from service.agents.recorder import RunRecorder, RunStopped, redacted
from service.agents.roles import role_for_tool
from service.core.registry import OPERATIONS
from service.mcp.schemas import input_schema
from warehouse.market.home import MarketFolder, find_market, market_names

_SECONDS = 900
_STDERR = 2


@dataclass(frozen=True)
class McpTools:
    client: Client
    offered: list[types.Tool]

    def tools_of(self, role: str, recorder: RunRecorder, *, geocode: bool) -> list[Tool[object]]:
        """`geocode` is whether the user lets addresses go to a geocoder. No model sees it."""
        return [
            self._tool(tool.name, role, recorder, geocode)
            for tool in self.offered
            if (hints := tool.annotations)
            and hints.read_only_hint
            and role_for_tool(tool.name, calls_out=hints.open_world_hint is not False) == role
        ]

    def _tool(self, name: str, role: str, recorder: RunRecorder, geocode: bool) -> Tool[object]:
        # The server's listing refers to other tools for shared arguments, and this agent may not
        # have those. So the agent gets the operation's whole schema.
        schema, description = input_schema(OPERATIONS[name].request), OPERATIONS[name].description
        asks_consent = schema["properties"].pop("geocode", None) is not None
        fixed = {"geocode": geocode} if asks_consent else {}

        async def run(**arguments: Any) -> str:
            with recorder.tool_call(role, name, arguments | fixed) as call:
                try:
                    reply = await self.client.call_tool(name, call.arguments, _SECONDS)
                except MCPError as error:
                    call.error = f"The MCP server gave no answer to {name}: {error}."
                    raise RunStopped("failed", call.error) from None
                if reply.is_error:
                    texts = (part.text for part in reply.content if part.type == "text")
                    call.error = redacted(" ".join(texts))
                    recorder.say(f"  {role}: {name} failed: {call.error[:200]}")
                    raise ToolFailed(call.error)
                call.result, call.error = redacted(excerpt(reply.structured_content)), None
                return json.dumps(call.result, ensure_ascii=False, separators=(",", ":"))

        tool = Tool.from_schema(run, name, description, schema, sequential=True)
        tool.strict = False  # the server checks arguments, and not every provider takes the flag
        return tool


@asynccontextmanager
async def open_tools(market: MarketFolder) -> AsyncIterator[McpTools]:
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("ANTHROPIC_", "OPENAI_"))
    }
    # A bundled market that was given by its path would be built a second time.
    has_name = market.name in market_names() and find_market(market.name) == market
    named = market.name if has_name else str(market.path)
    # A call that would outlast our wait is refused at once, with advice that the model can follow.
    limit = ["--max-minutes", str(_SECONDS // 60)]
    server = StdioServerParameters(
        command=sys.executable,
        args=["-P", "-m", "service", "mcp", "--read-only", "--market", named, *limit],
        env=env | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    # In a notebook, sys.stderr is not a file that a child process can write to.
    with os.fdopen(os.dup(_STDERR), "w") as log:
        async with Client(stdio_client(server, log)) as client:
            yield McpTools(client, (await client.list_tools()).tools)
