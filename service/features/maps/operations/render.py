"""`render_map`"""

from pydantic import Field

from candy_engine.errors import InputError
from service.core.operation import Context, Effect, operation
from service.core.requests import Text
from service.core.results import Result
from service.features.maps.requests import MapRequest


class RenderRequest(MapRequest):
    path: str | None = Field(None, max_length=4_000)
    """The .html file to write, or a folder for it. By default candy-map-<timestamp>.html."""
    overwrite: bool = False
    """Whether a file that exists may be replaced."""
    store: Text | None = None
    """The id of the store that the layer `customers` opens on."""

    def shows_customers(self) -> bool:
        if self.store is not None and self.layer not in (None, "customers"):
            raise InputError(f"store has no part in the layer {self.layer}, only in customers.")
        return self.layer == "customers" or self.store is not None


class RenderedMap(Result):
    path: str
    """The file that was written."""


@operation(Effect.BULK | Effect.WRITES | Effect.LOCAL_FILES)
def render_map(request: RenderRequest, context: Context) -> RenderedMap:
    """Write the market's map as one HTML file, which opens offline and can be emailed.

    Pass a plan's `add` to show its stores, numbered, or a screening layer for areas to scout.
    """
    from service.features.maps import page  # slow to load, and only this operation needs it
    from service.features.maps.customer_content import customer_content

    if not context.local:
        raise InputError("render_map writes a file, so only a caller on this machine may use it.")
    target = page.map_target(request.path, overwrite=request.overwrite)
    build = context.build(request)
    if request.shows_customers():
        content, found_notes = customer_content(build, request, request.store)
    else:
        content, found_notes = page.content_of(build, request)
    target.write(page.html_of(content).encode())
    return RenderedMap(**found_notes, path=str(target.path))
