"""The MCP server, which is the same over stdio and over HTTP but for what its dispatcher offers."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import mcp.types as types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from candy_engine.errors import InputError
from service.core.dispatcher import FAILED, Dispatcher, log
from service.core.queues import Busy
from service.core.threads import share_the_interpreter
from service.mcp import prompts, tools
from service.mcp.progress import relay_to
from service.mcp.resources import Resources

_INSTRUCTIONS = (
    "Candy Engine plans a retail chain's network: where to open, close and add capacity, what that"
    " gains, and what to order. Call describe_market first, for the ids that other tools take."
    " Calls keep no state, so pass a scenario to each one. what_if lists its arguments. A tool that"
    " says it takes them accepts them by the same names, although its own schema leaves most out."
    " To go on from a plan, pass its add, remove, exits and add_capacity. Money is dollars a year"
    " unless a week is named; an NPV is in today's dollars. Tell the user of each result's caveats."
    " Where a result's `unit` is index, give its indexes and none of its modelled dollars."
    " candy://method explains the model."
)
_Call = ServerRequestContext[Any]


def create_server(dispatcher: Dispatcher) -> Server[Any]:
    """Built on the low-level server: `MCPServer` would let unknown arguments pass unseen."""
    offered = tools.tools_of(dispatcher.operations)
    resources = Resources(dispatcher)

    async def list_tools(_: _Call, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(offered.values()))

    async def call_tool(call: _Call, asked: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            operation, arguments = dispatcher.find(asked.name), asked.arguments or {}
            return await dispatcher.run(
                lambda context: tools.call(operation, arguments, context),
                operation.effects_of(arguments),
                relay_to(call),
            )
        except (InputError, Busy) as error:
            return tools.failure(str(error))
        except Exception:
            log.exception("The tool %s failed", asked.name)
            return tools.failure(FAILED)

    async def list_prompts(_: _Call, __: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=prompts.listed(offered))

    async def get_prompt(_: _Call, asked: types.GetPromptRequestParams) -> types.GetPromptResult:
        with _protocol_errors():
            return prompts.filled(asked.name, asked.arguments or {}, offered)

    async def list_resources(_: _Call, __: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=resources.listed())

    async def list_templates(_: _Call, __: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=resources.templates())

    async def read(_: _Call, asked: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        with _protocol_errors():
            return await dispatcher.run(lambda _: resources.read(asked.uri))

    return Server(
        "candy-engine",
        title="Candy Engine",
        version=version("candy-engine"),
        instructions=_INSTRUCTIONS,
        get_tool_input_schema=lambda name: offered[name].input_schema if name in offered else None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read,
    )


async def serve_stdio(dispatcher: Dispatcher) -> None:
    server = create_server(dispatcher)
    share_the_interpreter()
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


@contextmanager
def _protocol_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise MCPError(types.INVALID_PARAMS, str(error)) from None
    except Busy as error:
        raise MCPError(types.INTERNAL_ERROR, str(error)) from None
    except Exception:
        # Left to the library, the exception's own text, paths and all, would reach the caller.
        log.exception("An MCP request failed")
        raise MCPError(types.INTERNAL_ERROR, FAILED) from None
