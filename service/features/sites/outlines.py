"""The outline of a set of zones."""

import json
from typing import Any

import shapely

from candy_engine.jit import Ids
from candy_engine.model.zones import Zones

_SLIVER_DEGREES = 0.0003  # simplified outlines leave hairline gaps between neighbours


def outline(zones: Zones, rows: Ids) -> dict[str, Any] | None:
    """The land of these zones as one GeoJSON MultiPolygon, or None if there are none."""
    if not len(rows):
        return None
    shapes = shapely.from_wkb(zones.table["geometry"].take(rows))
    whole = shapely.union_all(shapely.make_valid(shapes, method="structure", keep_collapsed=False))
    for width in (_SLIVER_DEGREES, -_SLIVER_DEGREES):
        whole = shapely.buffer(whole, width, join_style="mitre", mitre_limit=2)
    parts = shapely.get_parts(shapely.set_precision(shapely.simplify(whole, 1e-5), 1e-6))
    shape = shapely.orient_polygons(shapely.multipolygons(parts))
    return dict(json.loads(shapely.to_geojson(shape)))
