"""The application that `candy serve` runs."""

from importlib.metadata import version

from litestar import HttpMethod, Litestar, Response, route
from litestar.types import ASGIApp

from service.desk import Desk
from service.http.access import Access
from service.http.api import api
from service.http.gate import BODY_BYTES, Gate
from service.http.pages import pages
from service.http.problems import as_problem
from service.operations.results import Part


class LaneLoad(Part):
    running: int
    waiting: int


class Health(Part):
    status: str
    version: str
    lanes: dict[str, LaneLoad]


def create_app(desk: Desk, access: Access) -> ASGIApp:
    release = version("candy-engine")

    @route("/health", http_method=[HttpMethod.GET, HttpMethod.HEAD])
    async def health() -> Response[bytes]:
        lanes = {
            name: LaneLoad(running=lane.running, waiting=lane.waiting)
            for name, lane in desk.lanes.all.items()
        }
        found = Health(status="ok", version=release, lanes=lanes)
        return Response(found.model_dump_json().encode(), media_type="application/json")

    app = Litestar(
        [health, api(desk), pages()],
        exception_handlers={Exception: as_problem},
        request_max_body_size=BODY_BYTES,
        openapi_config=None,
        logging_config=None,
        debug=False,
    )
    return Gate(app, access)
