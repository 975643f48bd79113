"""Voronoi cells on the Earth. They are drawn in Mercator's plane, which keeps local shapes true."""

from typing import Any

import numpy as np
import shapely

from candy_engine.jit import Floats

KM_A_DEGREE = 111.195
_POLE = 89.9


def to_mercator(points: Floats) -> Floats:
    """Rows of lon, lat in a plane whose unit is a degree of longitude."""
    lat = np.radians(points[:, 1].clip(-_POLE, _POLE))
    return np.column_stack([points[:, 0], np.degrees(np.arcsinh(np.tan(lat)))])


def from_mercator(points: Floats) -> Floats:
    return np.column_stack([points[:, 0], np.degrees(np.arctan(np.sinh(np.radians(points[:, 1]))))])


def voronoi_cells(points: Floats, frame: Any) -> Any:
    """For each of some distinct points in a plane, its cell. Together they cover `frame`."""
    if len(points) == 1:
        return np.array([shapely.envelope(frame)])
    cells = shapely.voronoi_polygons(shapely.multipoints(points), extend_to=frame, ordered=True)
    # Points on a grid give cells that cross themselves by a rounding error.
    return shapely.convex_hull(shapely.get_parts(cells))


def areas_km2(shapes: Any) -> Floats:
    """The areas of shapes in longitude and latitude, by a cylindrical equal-area projection."""

    def flattened(points: Floats) -> Floats:
        return np.column_stack([points[:, 0], np.degrees(np.sin(np.radians(points[:, 1])))])

    km2: Floats = shapely.area(shapely.transform(shapes, flattened)) * KM_A_DEGREE**2
    return km2
