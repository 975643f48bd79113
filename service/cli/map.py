"""`candy map`"""

from typing import Literal

from service.cli.app import app
from service.cli.call import export_to, terminal
from service.cli.options import NO_FLAGS, Common
from service.cli.output import show, show_caveats, show_json


@app.command(name="map")
def draw_map(
    path: str | None = None,
    *,
    layer: Literal["demand", "specialty", "share", "uncaptured", "primary"] | None = None,
    segment: str | None = None,
    flags: Common = NO_FLAGS,
) -> None:
    """Write the map as one HTML file, which opens offline and can be emailed.

    Parameters
    ----------
    path
        The file to write. Default: candy-map-<timestamp>.html.
    layer
        The layer to open on; primary is trade areas. Default: demand.
    segment
        The segment of the specialty layer. Default: the one with the most demand.
    """
    from service.maps.zone_sheet import zone_sheet
    from service.operations.map import RenderRequest, render_map

    own = {"path": path, "layer": layer, "segment": segment, "overwrite": flags.overwrite}
    request, target = RenderRequest.parse(flags.arguments() | own), flags.export_target()
    context = terminal()
    result = render_map.run(request, context)
    if target:
        build, outlines = context.build(request), target.path.suffix.lower() == ".geojson"
        export_to(target, [zone_sheet(build, request, outlines=outlines)])
    if flags.json:
        show_json(result.model_dump(mode="json"))
    else:
        show(f"Wrote {result.path}")
        show_caveats(result.caveats)
