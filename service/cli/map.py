"""`candy map`"""

from typing import Literal

from service.cli.app import app
from service.cli.call import export_to, terminal
from service.cli.options import NO_FLAGS, Common, Weights, parse_weights, split_commas
from service.cli.output import show, show_caveats, show_json
from service.features.maps.names import HexLayerName, ZoneLayerName


@app.command(name="map")
def draw_map(
    path: str | None = None,
    *,
    layer: Literal[ZoneLayerName, HexLayerName] | None = None,
    segment: str | None = None,
    weights: Weights = None,
    query: list[str] | None = None,
    field: str | None = None,
    flags: Common = NO_FLAGS,
) -> None:
    """Write the map as one HTML file, which opens offline and can be emailed.

    Parameters
    ----------
    path
        The file to write. Default: candy-map-<timestamp>.html.
    layer
        The layer to open on; primary is trade areas, and those after it are screening's.
        Default: demand, or overlay in a market with no demand model.
    segment
        The segment of the specialty layer. Default: the one with the most demand.
    query
        The H3 cells that the look-alike layers go by. Default: those with a shop.
    field
        What the layer hot_spots tests. Default: overlay.
    """
    from service.features.maps.page import check_build
    from service.features.maps.render import RenderRequest, render_map
    from service.features.maps.zone_sheet import cell_sheet, zone_sheet

    own: dict[str, object] = {"path": path, "layer": layer, "overwrite": flags.overwrite}
    own |= {"segment": segment, "field": field, "weights": parse_weights(weights)}
    own["query"] = split_commas(query or [])
    request, target = RenderRequest.parse(flags.arguments() | own), flags.export_target()
    context = terminal()
    result = render_map.run(request, context)
    if target:
        build, outlines = context.build(request), target.path.suffix.lower() == ".geojson"
        check_build(build, result.build)
        sheet = cell_sheet if request.hex_layer(build) else zone_sheet
        export_to(target, [sheet(build, request, outlines=outlines)])
    if flags.json:
        show_json(result.model_dump(mode="json"))
    else:
        show(f"Wrote {result.path}")
        show_caveats(result.caveats)
