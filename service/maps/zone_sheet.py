"""What a map shows of each zone, as a table for a spreadsheet or a GIS."""

import shapely

from service.exports.sheets import Sheet
from service.maps.geography import zone_shapes
from service.maps.layers import LayersRequest, layers_of
from warehouse.published import Build


def zone_sheet(build: Build, request: LayersRequest, *, outlines: bool) -> Sheet:
    layers = layers_of(build, request.outcome(build), request.segment)
    columns = build.market.zones.table.select(
        ["geoid", "place", "county", "lon", "lat"]
    ).to_pydict()
    columns["demand"] = layers.demand
    if layers.segment:
        columns[f"specialty:{layers.segment}"] = layers.specialty
    columns["our_share"], columns["uncaptured"] = layers.share, layers.uncaptured
    columns["primary_store_id"] = [layers.stores[at] if at >= 0 else None for at in layers.primary]
    if outlines:
        columns["geometry"] = shapely.to_wkt(zone_shapes(build)).tolist()
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return Sheet("zones", list(columns), rows, geometry=len(columns) - 1 if outlines else None)
