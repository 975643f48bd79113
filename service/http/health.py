"""`/health`, which answers from the event loop and so never waits in a queue."""

from importlib.metadata import version

from litestar import HttpMethod, Response, route
from litestar.handlers import HTTPRouteHandler

from service.core.dispatcher import Dispatcher
from service.core.results import Part


class LaneLoad(Part):
    running: int
    waiting: int


class Health(Part):
    status: str
    version: str
    lanes: dict[str, LaneLoad]
    stopped: int
    """How many calls were stopped part-way since the start, because their callers had gone."""


def health(dispatcher: Dispatcher) -> HTTPRouteHandler:
    release = version("candy-engine")

    @route("/health", http_method=[HttpMethod.GET, HttpMethod.HEAD])
    async def handler() -> Response[bytes]:
        lanes = {
            name: LaneLoad(running=lane.running, waiting=lane.waiting)
            for name, lane in dispatcher.lanes.all.items()
        }
        stopped = sum(lane.stopped for lane in dispatcher.lanes.all.values())
        found = Health(status="ok", version=release, lanes=lanes, stopped=stopped)
        return Response(found.model_dump_json().encode(), media_type="application/json")

    return handler
