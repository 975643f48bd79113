"""An operation as an MCP tool."""

from typing import Any

import mcp.types as types
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from service.core.operation import Context, Effect, Operation
from service.mcp.summaries import summary


class _Untitled(GenerateJsonSchema):
    """A title only repeats its key, and an assistant pays for every word of a schema."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def tool_of(operation: Operation[Any, Any]) -> types.Tool:
    arguments = operation.request.model_json_schema(schema_generator=_Untitled)
    arguments["properties"] = {
        name: _without_null(schema) for name, schema in arguments["properties"].items()
    }
    arguments.pop("description", None)
    changes = bool(operation.effects & (Effect.WRITES | Effect.LOCAL_FILES))
    title = operation.name.replace("_", " ").capitalize().replace("sql", "SQL")
    return types.Tool(
        name=operation.name,
        title=title,
        description=operation.description,
        input_schema=arguments,
        output_schema=operation.result.model_json_schema(
            mode="serialization", schema_generator=_Untitled
        ),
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
    return types.CallToolResult(
        content=[types.TextContent(text=summary(result))],
        structured_content=result.model_dump(mode="json"),
    )


def failure(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)


def _without_null(schema: JsonSchemaValue) -> JsonSchemaValue:
    """Leaving an argument out is the same as null, and clients handle one plain type best."""
    kinds = [kind for kind in schema.get("anyOf", ()) if kind != {"type": "null"}]
    if len(kinds) != 1:
        return schema
    rest = {key: value for key, value in schema.items() if key != "anyOf" and value is not None}
    return {**kinds[0], **rest}
