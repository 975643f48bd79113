"""What a map shows of each zone or cell, as a table for a spreadsheet or a GIS."""

from typing import Any

import shapely

from service.core.exports.sheets import Sheet
from service.features.maps.geography import hex_shapes, zone_shapes
from service.features.maps.hex_layers import layer_of, offered_layers
from service.features.maps.layers import layers_of
from service.features.maps.requests import CellOptions, LayersRequest
from service.features.screening.models import screen_of
from warehouse.build.published import Build


def zone_sheet(build: Build, request: LayersRequest, *, outlines: bool) -> Sheet:
    layers = layers_of(build, request.outcome(build), request.segment)
    named = ["geoid", "place", "county", "lon", "lat"]
    zones = build.published.market.zones
    columns = zones.table.select(named + ["in_area"] * (not zones.in_area.all())).to_pydict()
    columns["demand"] = layers.demand
    if layers.segment:
        columns[f"specialty:{layers.segment}"] = layers.specialty
    columns["our_share"], columns["uncaptured"] = layers.share, layers.uncaptured
    columns["primary_store_id"] = [layers.stores[at] if at >= 0 else None for at in layers.primary]
    return _sheet("zones", columns, zone_shapes(build.published) if outlines else None)


def cell_sheet(build: Build, request: CellOptions, *, outlines: bool) -> Sheet:
    named = ["h3", "place", "county", "lon", "lat", "n_shops", "n_indep"]
    columns = build.tables["hexes"].select(named).to_pydict()
    for name in offered_layers(screen_of(build), request):
        columns[name] = layer_of(build, name, request).values
    return _sheet("cells", columns, hex_shapes(build) if outlines else None)


def _sheet(name: str, columns: dict[str, Any], shapes: Any) -> Sheet:
    if shapes is not None:
        columns["geometry"] = shapely.to_wkt(shapes).tolist()
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return Sheet(name, list(columns), rows, geometry=None if shapes is None else len(columns) - 1)
