"""Operations as MCP tools."""

from collections.abc import Mapping
from typing import Any

import mcp.types as types

from service.core.operation import Context, Effect, Operation
from service.core.presenters import presenters
from service.mcp.schemas import input_schema, output_schema
from service.mcp.sharing import without_repeats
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
# A scenario's rarer arguments matter least to these, so they do not list them.
_BRIEF = ("compare_trade_areas", "order_plan", "whitespace")


def tools_of(operations: Mapping[str, Operation[Any, Any]]) -> dict[str, types.Tool]:
    whole = {name: input_schema(one.request) for name, one in operations.items()}
    tools, is_core = {}, whole.keys() == {*CORE}
    for name, operation in operations.items():
        schema, sentences = without_repeats(name, whole, brief=is_core or name in _BRIEF)
        description = " ".join([*operation.description.split(), *sentences])
        tools[name] = _tool(operation, description, schema)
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
