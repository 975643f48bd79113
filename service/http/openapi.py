"""The OpenAPI document, from the same models that check requests and shape results.

`python -m service.http.openapi` prints it, and the dashboard's types are generated from that.
"""

import json
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, models_json_schema

from service.core.dispatcher import Dispatcher
from service.core.operation import Effect
from service.core.updates import Update
from service.features.maps.hex_layers import HexLayer
from service.features.maps.layers import ZoneLayers
from service.features.maps.on_screen import PageRequest
from service.features.maps.requests import HexLayerRequest, LayersRequest
from service.features.places.areas import AreaQuery, Backdrop, BackdropRequest, NamedAreas
from service.features.scenarios.plan_choices import PlanChoices
from service.features.whitespace.zone_areas import ZoneAreas
from service.http import problems
from service.http.api import BINARY, GEOJSON
from service.http.calls import JSON, XLSX
from service.http.examples import example_of
from service.http.health import Health
from service.http.middleware import BODY_BYTES
from service.http.replies import AreaCollection, Landmarks, MarketList
from service.reports.forms import Worded

Json = dict[str, Any]
_REFUSALS = {
    "400": "The input cannot be used; `detail` says why.",
    "401": "The server has a token, and the request does not carry it.",
    "403": "The Host or Origin is not allowed.",
    "413": f"The body is larger than {BODY_BYTES // 2**20} MiB; with a file to import, 128 MiB.",
    "503": "The queue for this kind of work is full.",
}
_ABOUT = (
    "Where to open, what it gains, and what to order. Each operation takes the same arguments and"
    " gives the same result as `candy call` and the MCP tool of its name. Money is dollars a year"
    " unless a week is named. A POST with `Accept: text/event-stream` gets `progress` events, each"
    " an Update, and then a `result` or an `error`. Hanging up stops the work."
)
_MARKET = {"name": "market", "in": "query", "schema": {"type": "string"}}


class _Schemas(GenerateJsonSchema):
    def field_is_required(self, field: Any, total: bool) -> bool:
        """A result always has a field that has a default, unless `exclude_if` can drop it."""
        if self.mode == "serialization":
            return field.get("serialization_exclude_if") is None
        return super().field_is_required(field, total)


def document(dispatcher: Dispatcher, *, token: bool) -> Json:
    replies = ZoneLayers, HexLayer, AreaCollection, Landmarks, MarketList, Health, Update, Worded
    asked = LayersRequest, HexLayerRequest, PageRequest
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [
        *((model, "validation") for model in (*asked, AreaQuery, BackdropRequest)),
        *((model, "serialization") for model in (*replies, NamedAreas, Backdrop, problems.Problem)),
        *((model, "serialization") for model in (PlanChoices, ZoneAreas)),
        *((one.request, "validation") for one in dispatcher.operations.values()),
        *((one.result, "serialization") for one in dispatcher.operations.values()),
    ]
    found, shared = models_json_schema(
        models, ref_template="#/components/schemas/{model}", schema_generator=_Schemas
    )
    schema = {model: reference for (model, _), reference in found.items()}

    def post(name: str, tag: str, text: str, request: type[BaseModel], reply: Json) -> Json:
        operation = dispatcher.operations.get(name)
        example = example_of(name, operation.effects if operation else Effect.NONE)
        content = {"schema": schema[request], **example}
        body = {"required": True, "content": {JSON: content}}
        return {"post": _route(name, tag, text, reply) | {"requestBody": body}}

    paths = {
        f"/api/{name}": post(
            name, "Operations", one.description, one.request, _as(JSON, schema[one.result])
        )
        for name, one in dispatcher.operations.items()
    }
    layers = "Every map layer's value in every zone, in the order of `/api/zones`."
    cells = "One screening layer's value in every cell, in the order of `/api/hexes`."
    hexes = "The cells in the order of their ids, as GeoJSON. A cell's `geoid` is its H3 id."
    page = "The map as one self-contained HTML page. Nothing is written on the server."
    zones = "The zones in geoid order, as GeoJSON."
    packed = "The {} of `/api/{}` as packed arrays, which are quicker to load and to draw."
    binary = _as(BINARY, {"type": "string", "format": "binary"})
    marks = "County outlines (`counties`), `places` and `competitors`."
    choices = "The candidates, capacity options, territories and cash terms that a plan can use."
    groups = "The county and the town that `whitespace` counts each zone with."
    markets = "The `markets` that can be named, the `default`, and the `operations` on offer."
    areas = "The US states, counties, towns and ZIP codes that a typed name may mean."
    borders = "The state and county borders, and the largest towns, within some bounds."
    health = _route("health", "Server", "Whether the server is up.", _as(JSON, schema[Health]))
    paths |= {
        "/api/layers": post("layers", "Maps", layers, LayersRequest, _as(JSON, schema[ZoneLayers])),
        "/api/hex_layer": post(
            "hex_layer", "Maps", cells, HexLayerRequest, _as(JSON, schema[HexLayer])
        ),
        "/api/areas": post("areas", "Maps", areas, AreaQuery, _as(JSON, schema[NamedAreas])),
        "/api/backdrop": post(
            "backdrop", "Maps", borders, BackdropRequest, _as(JSON, schema[Backdrop])
        ),
        "/api/hexes": _of_build("hexes", hexes, _as(GEOJSON, schema[AreaCollection])),
        "/api/map": post("map", "Maps", page, PageRequest, _as("text/html", {"type": "string"})),
        "/api/zones": _of_build("zones", zones, _as(GEOJSON, schema[AreaCollection])),
        "/api/outlines": _of_build("outlines", packed.format("zones", "zones"), binary),
        "/api/hex_outlines": _of_build("hex_outlines", packed.format("cells", "hexes"), binary),
        "/api/landmarks": _of_build("landmarks", marks, _as(JSON, schema[Landmarks])),
        "/api/plan_choices": _of_build("plan_choices", choices, _as(JSON, schema[PlanChoices])),
        "/api/zone_areas": _of_build("zone_areas", groups, _as(JSON, schema[ZoneAreas])),
        "/api/markets": {
            "get": _route("markets", "Server", markets, _as(JSON, schema[MarketList]))
        },
        "/health": {"get": health | {"security": []}},
    }
    paths |= {
        "/api/{operation}/words": _form(
            "words", "An operation's result, with its sentences and tables.", JSON, schema[Worded]
        ),
        "/api/{operation}/report": _form(
            "report", "An operation's result as a page to print.", "text/html", {"type": "string"}
        ),
        "/api/{operation}/workbook": _form(
            "workbook", "An operation's result as an xlsx file.", XLSX, {"type": "string"}
        ),
    }
    refusals: dict[str, Json] = {
        status: {
            "description": text,
            "content": _as(problems.MEDIA_TYPE, schema[problems.Problem]),
        }
        for status, text in _REFUSALS.items()
    }
    wait = {"description": "Seconds to wait.", "schema": {"type": "integer"}}
    refusals["503"]["headers"] = {"Retry-After": wait}
    components = {"schemas": shared["$defs"], "responses": refusals}
    if token:
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Candy Engine",
            "version": version("candy-engine"),
            "description": _ABOUT,
        },
        "paths": paths,
        "components": components,
        "security": [{"token": []}] if token else [],
    }


def _route(name: str, tag: str, text: str, reply: Json) -> Json:
    summary, _, more = text.partition("\n\n")
    refusals = {status: {"$ref": f"#/components/responses/{status}"} for status in _REFUSALS}
    return {
        "operationId": name,
        "tags": [tag],
        "summary": summary,
        "description": more,
        "responses": {"200": {"description": "The result.", "content": reply}} | refusals,
    }


def _form(name: str, text: str, media_type: str, reply: Json) -> Json:
    operation = {"name": "operation", "in": "path", "required": True, "example": "what_if"}
    arguments = {"schema": {"type": "object"}, **example_of("what_if")}
    route: Json = _route(name, "Documents", text, _as(media_type, reply)) | {
        "parameters": [operation | {"schema": {"type": "string"}}],
        "requestBody": {"required": True, "content": {JSON: arguments}},
    }
    route["responses"]["404"] = {"description": "The server offers no such operation or document."}
    return {"post": route}


def _of_build(name: str, text: str, reply: Json) -> Json:
    route: Json = _route(name, "Maps", text, reply) | {"parameters": [_MARKET]}
    route["responses"]["304"] = {"description": "The ETag in If-None-Match is still current."}
    return {"get": route}


def _as(media_type: str, schema: Json) -> Json:
    return {media_type: {"schema": schema}}


if __name__ == "__main__":
    print(json.dumps(document(Dispatcher(), token=False)))
