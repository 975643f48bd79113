"""Tools' schemas. An assistant reads every input schema before it starts, so those are kept short.

What is left out is still enforced, with a message that names the limit.
"""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

_SIZE_LIMITS = ("maxLength", "maxItems", "maxProperties", "propertyNames", "minLength", "minItems")
_RANGE = ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "ge", "le")
_NULL = {"type": "null"}


class _Untitled(GenerateJsonSchema):
    """A title only repeats its key."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def output_schema(result: type[BaseModel]) -> JsonSchemaValue:
    return result.model_json_schema(mode="serialization", schema_generator=_Untitled)


def input_schema(request: type[BaseModel]) -> JsonSchemaValue:
    whole = request.model_json_schema(schema_generator=_Untitled)
    definitions = whole.pop("$defs", {})
    whole.pop("description", None)
    return _short(whole, definitions) | {"additionalProperties": False}


def _short(schema: JsonSchemaValue, definitions: JsonSchemaValue) -> JsonSchemaValue:
    """References are written out and most nulls dropped, since clients handle plain types best."""
    schema = dict(schema)
    if reference := schema.pop("$ref", None):
        record = _short(whole := definitions[reference.rpartition("/")[2]] | schema, definitions)
        # A record is often passed back as a result gave it, nulls and all, as a plan's `add` is.
        for name, field in record["properties"].items():
            if _NULL in whole["properties"][name].get("anyOf", ()):
                field["type"] = [field["type"], "null"]
        return record
    if "anyOf" in schema:
        kinds = [_short(one, definitions) for one in schema.pop("anyOf") if one != _NULL]
        schema = (kinds[0] if len(kinds) == 1 else {"anyOf": kinds}) | schema
    short: JsonSchemaValue = {}
    for key, value in schema.items():
        is_share = key == "maximum" and value <= 1  # which tells 0.05 from 5
        if (
            key in ("title", *_SIZE_LIMITS)
            or (key in _RANGE and not is_share)
            or (key == "additionalProperties" and isinstance(value, dict) and "anyOf" in value)
            or value is False
            or (key == "default" and not value)
            or value in (None, [], {})
        ):
            continue
        if key == "properties":
            value = {name: _short(one, definitions) for name, one in value.items()}
        elif key in ("items", "additionalProperties") and isinstance(value, dict):
            value = _short(value, definitions)
        elif isinstance(value, float) and value.is_integer():
            value = int(value)
        short[key] = " ".join(value.split()) if key == "description" else value
    if "description" in short:  # a list's own description says what its records are
        for record in (items := short.get("items", {}), *items.get("anyOf", ())):
            record.pop("description", None)
    return short
