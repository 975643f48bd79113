"""Arguments that many tools take are spelled out once, and the other tools refer to that one.

They still list each one's type, since some clients send only what is listed. Only a `brief` list
leaves out those that no plan returns. The server checks every call against the whole request.
"""

from collections.abc import Mapping
from itertools import takewhile

from pydantic.json_schema import JsonSchemaValue

from service.core.requests import CASH_TERMS

_ALWAYS_LISTED = ("market", "scenario", "add", "remove", "exits", "add_capacity")
_SPELLING_OUT = (
    *("find_sites", "calibrate", "forecast_orders", "search_place", "read_sites", "import_table"),
    *("method_agreement", "render_map"),
)
_WORTH_SAVING = 40  # characters, about as many as it takes to name the other tool


def without_repeats(
    name: str, whole: Mapping[str, JsonSchemaValue], *, brief: bool
) -> tuple[JsonSchemaValue, list[str]]:
    """A tool's input schema among those offered, and the sentences that say what it leaves out."""
    own, said, others = dict(whole[name]["properties"]), [], []
    if name == "what_if":
        return whole[name], [f"Its cash terms are {', '.join(CASH_TERMS)}."]
    scenario = whole.get("what_if", {}).get("properties", {})
    same = {key for key in own if own[key] == scenario.get(key)}
    if scenario and same >= (shared := scenario.keys() - CASH_TERMS):
        cash = same.issuperset(CASH_TERMS)
        if brief:
            but = " but the cash terms" * (not cash)
            said.append(f"It also takes all of what_if's arguments{but}.")
        else:
            others.append("what_if")
        for key in same if cash else shared:
            if key in _ALWAYS_LISTED or not brief:
                own[key] = _types_only(own[key])
            else:
                del own[key]
    elif "market" in same:
        own["market"] = _types_only(own["market"])
    for other in takewhile(name.__ne__, _SPELLING_OUT):
        theirs = whole.get(other, {}).get("properties", {})
        alike = {k: _types_only(own[k]) for k in own.keys() - same if own[k] == theirs.get(k)}
        if sum(len(str(own[key])) - len(str(one)) for key, one in alike.items()) > _WORTH_SAVING:
            others.append(other)
            own |= alike
    if others:
        said.append(f"Arguments as in {' and '.join(others)}.")
    if scenario:
        own = {key: _like_add(schema, scenario["add"]["items"]) for key, schema in own.items()}
    left_out = len(own) < len(whole[name]["properties"])
    return whole[name] | {"properties": own, "additionalProperties": left_out}, said


def _types_only(schema: JsonSchemaValue) -> JsonSchemaValue:
    kept = {key: value for key, value in schema.items() if key == "type"}
    return kept | ({"items": _types_only(schema["items"])} if "items" in schema else {})


def _like_add(schema: JsonSchemaValue, store: JsonSchemaValue) -> JsonSchemaValue:
    """A list of sites keeps only the fields that are required, or that differ from a store's."""
    fields, theirs = schema.get("items", {}).get("properties", {}), store["properties"]
    if not fields.keys() >= theirs.keys():
        return schema
    kept = {k: one for k, one in fields.items() if one != theirs.get(k) or k in store["required"]}
    said = {"description": "It has the fields of what_if's `add`.", "properties": kept}
    return schema | {"items": schema["items"] | said}
