"""The routes under /api: every operation, and the data that a map needs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from litestar import Request, Response, Router, get, post
from litestar.handlers import HTTPRouteHandler
from litestar.response.base import ASGIResponse
from pydantic import BaseModel

from candy_engine.errors import InputError
from service.core import requests
from service.core.caching import cached_per_build
from service.core.dispatcher import Dispatcher
from service.core.operation import Context, Effect, Operation
from service.features.maps.geography import hexes_geojson, landmarks_json, zones_geojson
from service.features.maps.hex_layers import hex_layer
from service.features.maps.layers import zone_layers
from service.features.maps.on_screen import PageRequest
from service.features.maps.outlines import hex_outlines, zone_outlines
from service.features.maps.page import map_page
from service.features.maps.requests import HexLayerRequest, LayersRequest
from service.features.places.areas import AreaQuery, BackdropRequest, backdrop, named_areas
from service.features.scenarios.plan_choices import plan_choices
from service.features.whitespace.zone_areas import zone_areas
from service.http.cached_reply import CachedReply
from service.http.calls import JSON, Call, CallForPeople
from service.http.problems import HttpError
from service.reports import forms
from warehouse.build.published import Build

GEOJSON, BINARY = "application/geo+json", "application/octet-stream"


def api(dispatcher: Dispatcher) -> Router:
    @post("/{name:str}", status_code=200)
    async def run_operation(request: Request[Any, Any, Any]) -> ASGIResponse:
        operation = named(request)
        work = operation.request, operation.run, operation.effects_of
        return Call(dispatcher, request, await request.body(), *work)

    def named(request: Request[Any, Any, Any]) -> Operation[Any, Any]:
        try:
            return dispatcher.find(request.path_params["name"])
        except InputError as error:
            raise HttpError(404, str(error)) from None

    def form_route(
        path: str, form: Callable[..., BaseModel | str | bytes], more: Effect = Effect.NONE
    ) -> HTTPRouteHandler:
        @post(f"/{{name:str}}/{path}", status_code=200)
        async def handler(request: Request[Any, Any, Any]) -> ASGIResponse:
            one = named(request)
            if Effect.WRITES in one.effects and more:
                raise HttpError(404, f"{one.name} changes a market, so it has no document.")
            model = forms.request_of(one) if more else one.request
            work = model, partial(form, one), lambda given: one.effects_of(given) | more
            return CallForPeople(dispatcher, request, await request.body(), *work)

        return handler

    @get("/markets")
    async def markets() -> dict[str, object]:
        return await dispatcher.run(lambda _: dispatcher.markets())

    def map_route(
        path: str,
        model: type[requests.Request],
        run: Callable[[Any, Context], BaseModel | str],
        effects: Effect = Effect.NONE,
    ) -> HTTPRouteHandler:
        @post(path, status_code=200)
        async def handler(request: Request[Any, Any, Any]) -> ASGIResponse:
            return Call(dispatcher, request, await request.body(), model, run, lambda _: effects)

        return handler

    def cached_route(
        path: str, media_type: str, make: Callable[[Build], bytes]
    ) -> HTTPRouteHandler:
        """The reply depends only on a market's build, and is cached for as long as the build."""
        cached = cached_per_build(lambda build: CachedReply(make(build), media_type))

        @get(path)
        async def handler(request: Request[Any, Any, Any]) -> Response[bytes]:
            def find(context: Context) -> tuple[str, CachedReply]:
                query = requests.Request.parse(dict(request.query_params.items()))
                build = context.build(query)
                return build.id, cached(build)

            build_id, content = await dispatcher.run(find)
            response = content.reply(request)
            response.set_header("Candy-Build", build_id)
            return response

        return handler

    routes = [
        form_route("words", forms.worded),
        form_route("report", forms.report, Effect.BULK),
        form_route("workbook", forms.workbook, Effect.BULK),
        map_route("/layers", LayersRequest, zone_layers),
        map_route("/hex_layer", HexLayerRequest, hex_layer),
        map_route("/areas", AreaQuery, named_areas),
        map_route("/backdrop", BackdropRequest, backdrop, Effect.BULK),
        map_route("/map", PageRequest, map_page, Effect.BULK),
        cached_route("/zones", GEOJSON, zones_geojson),
        cached_route("/hexes", GEOJSON, hexes_geojson),
        cached_route("/outlines", BINARY, zone_outlines),
        cached_route("/hex_outlines", BINARY, hex_outlines),
        cached_route("/plan_choices", JSON, lambda b: plan_choices(b).model_dump_json().encode()),
        cached_route("/zone_areas", JSON, lambda b: zone_areas(b).model_dump_json().encode()),
        cached_route("/landmarks", JSON, landmarks_json),
    ]
    return Router("/api", route_handlers=[run_operation, markets, *routes])
