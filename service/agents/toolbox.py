"""The agents' tools: those of our own MCP server, over stdio, in its read-only form."""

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
from service.agents.journal import Journal, Stop, scrubbed
from service.agents.roles import holder_of
from service.mcp.tools import DESCRIBING
from warehouse.market.home import MarketFolder, find_market, market_names

_SECONDS = 900
_STDERR = 2
_CONSENT = "geocode"


@dataclass(frozen=True)
class Toolbox:
    client: Client
    offered: list[types.Tool]

    def tools_of(self, role: str, journal: Journal, *, geocode: bool) -> list[Tool[object]]:
        """`geocode` is whether the user lets addresses go to a geocoder. No model has a say."""
        return [
            self._tool(tool, role, journal, {_CONSENT: geocode})
            for tool in self.offered
            if (hints := tool.annotations)
            and hints.read_only_hint
            and holder_of(tool.name, calls_out=hints.open_world_hint is not False) == role
        ]

    def _tool(
        self, tool: types.Tool, role: str, journal: Journal, fixed: dict[str, bool]
    ) -> Tool[object]:
        """The `fixed` arguments that the tool takes are hidden from the model, and set for it."""
        known = tool.input_schema.get("properties", {})
        fixed = {name: value for name, value in fixed.items() if name in known}
        # A tool may refer to another for its arguments, and this agent may not hold that one.
        describing = [
            one.input_schema["properties"] for one in self.offered if one.name in DESCRIBING
        ]
        shown = {
            name: max(
                [schema, *(one[name] for one in describing if name in one)],
                key=lambda s: len(str(s)),
            )
            for name, schema in known.items()
            if name not in fixed
        }

        async def run(**arguments: Any) -> str:
            with journal.tool_call(role, tool.name, arguments | fixed) as call:
                try:
                    reply = await self.client.call_tool(tool.name, call.arguments, _SECONDS)
                except MCPError as error:
                    call.error = f"The MCP server gave no answer to {tool.name}: {error}."
                    raise Stop("failed", call.error) from None
                if reply.is_error:
                    texts = (part.text for part in reply.content if part.type == "text")
                    call.error = scrubbed(" ".join(texts))
                    journal.say(f"  {role}: {tool.name} failed: {call.error[:200]}")
                    raise ToolFailed(call.error)
                call.result, call.error = scrubbed(excerpt(reply.structured_content)), None
                return json.dumps(call.result, ensure_ascii=False, separators=(",", ":"))

        schema = tool.input_schema | {"properties": shown}
        own = Tool.from_schema(run, tool.name, tool.description, schema, sequential=True)
        own.strict = False  # the server checks arguments, and not every provider takes the flag
        return own


@asynccontextmanager
async def open_toolbox(market: MarketFolder) -> AsyncIterator[Toolbox]:
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("ANTHROPIC_", "OPENAI_"))
    }
    # By its path, a bundled market would be built a second time.
    named = market.name if _is_named(market) else str(market.path)
    server = StdioServerParameters(
        command=sys.executable,
        args=["-P", "-m", "service", "mcp", "--read-only", "--market", named],
        env=env | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    # In a notebook, sys.stderr is no file that a child could write to.
    with os.fdopen(os.dup(_STDERR), "w") as log:
        async with Client(stdio_client(server, log)) as client:
            yield Toolbox(client, (await client.list_tools()).tools)


def _is_named(market: MarketFolder) -> bool:
    return market.name in market_names() and find_market(market.name) == market
