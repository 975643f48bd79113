"""`candy map`"""

from dataclasses import replace

from candy_engine.errors import InputError
from service.cli.derived import command
from service.cli.options import NO_OUTPUT, Arguments, Output
from service.cli.running import export_to, run_and_show, terminal


@command("map", "render_map", positional=("path",))
def draw_map(arguments: Arguments, *, output: Output = NO_OUTPUT) -> None:
    """Write the map as one HTML file, which opens offline and can be emailed."""
    from service.features.maps.operations.render import RenderRequest
    from service.features.maps.page import check_build
    from service.features.maps.zone_sheet import cell_sheet, zone_sheet

    request, target = RenderRequest.parse(arguments), output.export_target()
    if target and request.shows_customers():
        raise InputError("To export customers' trade areas, run `candy trade-areas --export FILE`.")
    result = run_and_show("render_map", arguments, replace(output, export=None))
    if target:  # the export holds what the map shows, which the result does not
        build, outlines = terminal().build(request), target.path.suffix.lower() == ".geojson"
        check_build(build, result.build)
        sheet = cell_sheet if request.hex_layer(build) else zone_sheet
        export_to(target, [sheet(build, request, outlines=outlines)])
