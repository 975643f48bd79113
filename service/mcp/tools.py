"""Operations as MCP tools."""

from collections.abc import Mapping
from itertools import takewhile
from typing import Any

import mcp.types as types

from service.core.operation import Context, Effect, Operation
from service.core.presenters import presenters
from service.mcp.schemas import input_schema, output_schema, types_only
from service.mcp.text import text_of

CORE = (
    "describe_market",
    "search_place",
    "store_performance",
    "what_if",
    "find_sites",
    "evaluate_sites",
    "calibrate",
    "forecast_orders",
    "run_sql",
)
"""The tools of `candy mcp --tools core`, for an assistant with little room."""

DESCRIBING = ("what_if", "find_sites")
"""Many tools take a scenario or a plan's rules. These describe them, for the rest to refer to."""


def tools_of(operations: Mapping[str, Operation[Any, Any]]) -> dict[str, types.Tool]:
    whole = {name: input_schema(one.request) for name, one in operations.items()}
    tools = {}
    for name, operation in operations.items():
        arguments, description = dict(whole[name]["properties"]), operation.description
        for other in takewhile(name.__ne__, DESCRIBING):
            theirs = whole.get(other, {}).get("properties", {})
            if len(same := [key for key in arguments if arguments[key] == theirs.get(key)]) > 1:
                arguments |= {key: types_only(arguments[key]) for key in same}
                description += f" See {other} for the arguments that it shares."
        schema = whole[name] | {"properties": arguments}
        tools[name] = _tool(operation, " ".join(description.split()), schema)
    return tools


def _tool(
    operation: Operation[Any, Any], description: str, arguments: dict[str, Any]
) -> types.Tool:
    changes = bool(operation.effects & (Effect.WRITES | Effect.LOCAL_FILES))
    title = operation.name.replace("_", " ").capitalize().replace("sql", "SQL")
    return types.Tool(
        name=operation.name,
        title=title,
        description=description,
        input_schema=arguments,
        output_schema=output_schema(operation.result),
        annotations=types.ToolAnnotations(
            title=title,
            read_only_hint=not changes,
            destructive_hint=changes,
            idempotent_hint=not changes,
            open_world_hint=Effect.CALLS_OUT in operation.effects,
        ),
    )


def call(
    operation: Operation[Any, Any], arguments: object, context: Context
) -> types.CallToolResult:
    result = operation(arguments, context)
    text = text_of(result, presenters()[operation.name].blocks(result))
    return types.CallToolResult(
        content=[types.TextContent(text=text)], structured_content=result.model_dump(mode="json")
    )


def failure(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)
