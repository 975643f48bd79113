"""The routes under /api: every operation, and what a map needs besides."""

import asyncio
import json
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from litestar import Request, Response, Router, get, post
from litestar.handlers import HTTPRouteHandler

from candy_engine.errors import InputError
from service.core import requests
from service.core.dispatcher import Dispatcher
from service.core.operation import Effect
from service.features.maps.geography import hexes_geojson, landmarks, zones_geojson
from service.features.maps.hex_layers import hex_layer
from service.features.maps.layers import zone_layers
from service.features.maps.on_screen import PageRequest
from service.features.maps.page import map_page
from service.features.maps.requests import HexLayerRequest, LayersRequest
from service.http.packed import Packed
from service.http.problems import Refusal
from warehouse.build.published import Build

JSON, GEOJSON = "application/json", "application/geo+json"
Call = Request[Any, Any, Any]


def api(dispatcher: Dispatcher) -> Router:
    @post("/{name:str}", status_code=200)
    async def operate(request: Call) -> Response[bytes]:
        try:
            operation = dispatcher.find(request.path_params["name"])
        except InputError as error:
            raise Refusal(404, str(error)) from None
        return await _answer(
            dispatcher,
            request,
            lambda given: operation(given, dispatcher.context).model_dump_json(),
            operation.effects,
        )

    @post("/layers", status_code=200)
    async def layers(request: Call) -> Response[bytes]:
        return await _answer(
            dispatcher,
            request,
            lambda given: zone_layers(
                LayersRequest.parse(given), dispatcher.context
            ).model_dump_json(),
        )

    @post("/hex_layer", status_code=200)
    async def cell_layer(request: Call) -> Response[bytes]:
        return await _answer(
            dispatcher,
            request,
            lambda given: hex_layer(
                HexLayerRequest.parse(given), dispatcher.context
            ).model_dump_json(),
        )

    @post("/map", status_code=200)
    async def page(request: Call) -> Response[bytes]:
        return await _answer(
            dispatcher,
            request,
            lambda given: map_page(PageRequest.parse(given), dispatcher.context),
            Effect.SLOW,
            "text/html",
        )

    @get("/markets")
    async def markets() -> dict[str, object]:
        return await dispatcher.run(dispatcher.markets)

    zones = _of_build(dispatcher, "/zones", zones_geojson, GEOJSON)
    marks = _of_build(
        dispatcher, "/landmarks", lambda build: json.dumps(landmarks(build)).encode(), JSON
    )
    hexes = _of_build(dispatcher, "/hexes", hexes_geojson, GEOJSON)
    return Router(
        "/api", route_handlers=[operate, layers, cell_layer, page, markets, zones, hexes, marks]
    )


def _of_build(
    dispatcher: Dispatcher, path: str, make: Callable[[Build], bytes], media_type: str
) -> HTTPRouteHandler:
    """A route whose reply depends only on a market's build, and is kept as long as that is."""
    kept: WeakKeyDictionary[Build, Packed] = WeakKeyDictionary()

    def packed(query: dict[str, str]) -> tuple[str, Packed]:
        build = dispatcher.context.build(requests.Request.parse(query))
        if build not in kept:
            kept[build] = Packed.of(make(build), media_type)
        return build.id, kept[build]

    @get(path)
    async def handler(request: Call) -> Response[bytes]:
        query = dict(request.query_params.items())
        build, content = await dispatcher.run(lambda: packed(query))
        response = content.reply(request)
        response.set_header("Candy-Build", build)
        return response

    return handler


async def _answer(
    dispatcher: Dispatcher,
    request: Call,
    work: Callable[[object], str],
    effects: Effect = Effect.NONE,
    media_type: str = JSON,
) -> Response[bytes]:
    if request.query_params:
        raise InputError("Send the arguments as a JSON object in the body, not in the URL.")
    body = await request.body()
    answer = asyncio.ensure_future(dispatcher.run(lambda: work(_arguments(body)).encode(), effects))
    # With the body read, all that can arrive is word that the caller has gone.
    gone = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([answer, gone], return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise Refusal(408, "The caller left before the answer was ready.")
        return Response(answer.result(), media_type=media_type)
    finally:
        answer.cancel()
        gone.cancel()


def _arguments(body: bytes) -> object:
    try:
        return json.loads(body) if body.strip() else {}
    except (ValueError, RecursionError) as error:
        raise InputError(f"The body is not valid JSON: {error}.") from None
