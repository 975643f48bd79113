"""Where a market's zones end, so that a result can say when a store reaches past them."""

from typing import Any

import numpy as np
import pyarrow as pa
import shapely

from warehouse.market.reuse import reused
from warehouse.national.outlines import dissolved

_STEP_DEGREES = 0.002
_MOST_POINTS = 5000
_SLIVER = 5e-4  # square degrees, about 5 km²: a smaller hole is a pond, or a gap between outlines


def outline(shapes: Any) -> Any:
    """The area that zones cover. Zones that are only points are taken to fill their hull."""
    is_point = shapely.get_dimensions(shapes) < 2
    parts = list(shapely.make_valid(shapes[~is_point]))
    if is_point.any():
        hull = shapely.geometrycollections(shapes[is_point]).convex_hull
        spacing = max(np.sqrt(hull.area / is_point.sum()), hull.length / 2 / is_point.sum())
        parts.append(hull.buffer(max(spacing / 2, _STEP_DEGREES), quad_segs=4))
    return shapely.union_all(parts)


@reused
def edge_points(zones: pa.Table) -> pa.Table:
    """Points along the border of zones, which have `wkb` and `outline_drawn`."""
    area = dissolved(shapely.from_wkb(zones["wkb"]), zones["outline_drawn"].to_numpy())
    rings = []
    for part in shapely.get_parts(area):
        if part.geom_type == "Polygon":
            rings.append(part.exterior)
            rings += [hole for hole in part.interiors if shapely.Polygon(hole).area > _SLIVER]
    step = max(_STEP_DEGREES, sum(ring.length for ring in rings) / _MOST_POINTS)
    along = [_along(ring, step) for ring in rings]
    lon, lat = np.concatenate([np.empty((0, 2)), *along]).round(5).T
    return pa.table({"lon": lon, "lat": lat})


def _along(ring: Any, step: float) -> Any:
    """Shapely's own interpolation walks the whole ring again for each point."""
    corners = shapely.get_coordinates(ring)
    walked = np.append(0, np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum())
    wanted = np.arange(0, ring.length, step)
    return np.column_stack([np.interp(wanted, walked, axis) for axis in corners.T])
