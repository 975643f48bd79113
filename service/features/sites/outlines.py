"""The outline of a set of zones, whether or not the market's zones have shapes."""

import json
import math
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import shapely

from candy_engine.jit import Ids
from candy_engine.model.zones import Zones

_SLIVER_DEGREES = 0.0003  # simplified outlines leave hairline gaps between neighbours
_LONE_RADIUS_DEGREES = 0.005
_kept: WeakKeyDictionary[Zones, Any] = WeakKeyDictionary()


def outline(zones: Zones, rows: Ids) -> dict[str, Any] | None:
    """The land of these zones as one GeoJSON MultiPolygon, or None if there are none."""
    if not len(rows):
        return None
    if zones not in _kept:
        _kept[zones] = _land(zones)
    whole = shapely.union_all(_kept[zones][rows])
    for width in (_SLIVER_DEGREES, -_SLIVER_DEGREES):
        whole = shapely.buffer(whole, width, join_style="mitre", mitre_limit=2)
    parts = shapely.get_parts(shapely.set_precision(shapely.simplify(whole, 1e-5), 1e-6))
    shape = shapely.orient_polygons(shapely.multipolygons(parts))
    return dict(json.loads(shapely.to_geojson(shape)))


def _land(zones: Zones) -> Any:
    shapes = shapely.from_wkb(zones.table["geometry"].to_pylist())
    shapes = shapely.make_valid(shapes, method="structure", keep_collapsed=False)
    outlined = shapely.area(shapes) > 0
    return shapes if outlined.all() else np.where(outlined, shapes, _around_points(zones))


def _around_points(zones: Zones) -> Any:
    """For each zone, the land nearer to its point than to any other, as far as its neighbours."""
    stretch = np.array([max(math.cos(math.radians(zones.lat.mean())), 0.01), 1])
    flat = np.column_stack([zones.lon, zones.lat]).round(6) * stretch
    spots, spot = np.unique(flat, axis=0, return_inverse=True)
    points = shapely.points(spots)
    if len(points) == 1:
        cells = shapely.buffer(points, _LONE_RADIUS_DEGREES)
    else:
        _, gap = shapely.STRtree(points).query_nearest(
            points, exclusive=True, all_matches=False, return_distance=True
        )
        discs = shapely.buffer(points, np.clip(gap, np.median(gap), 4 * np.median(gap)))
        frame = shapely.box(*shapely.total_bounds(discs))
        nearest = shapely.voronoi_polygons(
            shapely.multipoints(points), extend_to=frame, ordered=True
        )
        cells = shapely.intersection(shapely.make_valid(shapely.get_parts(nearest)), discs)
    return shapely.transform(cells, lambda points: points / stretch)[spot]
