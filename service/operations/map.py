"""`render_map`, and the requests of the maps that the server draws."""

from typing import Literal

from pydantic import Field

from candy_engine.errors import InputError
from service.operations.notes import notes
from service.operations.operation import Context, Effect, operation
from service.operations.requests import ScenarioRequest, Text
from service.operations.results import Result


class LayersRequest(ScenarioRequest):
    segment: Text | None = None
    """The segment of the specialty layer; by default the one with the most demand."""


class MapRequest(LayersRequest):
    layer: Literal["demand", "specialty", "share", "uncaptured", "primary"] | None = None
    """The layer to open on; `primary` is trade areas. By default demand, or with a segment,
    specialty. The map has buttons for them all."""


class RenderRequest(MapRequest):
    path: str | None = Field(None, max_length=4_000)
    """The .html file to write, or a folder for it. By default candy-map-<timestamp>.html."""
    overwrite: bool = False
    """Whether a file that exists may be replaced."""


class RenderedMap(Result):
    path: str
    """The file that was written."""


@operation(Effect.WRITES | Effect.LOCAL_FILES)
def render_map(request: RenderRequest, context: Context) -> RenderedMap:
    """Write the market's map as one HTML file, which opens offline and can be emailed.

    Pass a plan's `add` to show its stores, numbered.
    """
    from service.maps import page  # which imports this package

    if not context.local:
        raise InputError("render_map writes a file, so only a caller on this machine may use it.")
    target = page.map_target(request.path, overwrite=request.overwrite)
    build = context.build(request)
    outcome = request.outcome(build)
    target.write(page.page_of(build, outcome, request).encode())
    return RenderedMap(**notes(build, outcome), path=str(target.path))
