"""Which cells a market's zones overlap, and by how much."""

from typing import Any, NamedTuple

import h3.api.basic_int as h3
import numpy as np
import shapely

from candy_engine import limits
from candy_engine.jit import Floats, Ints
from candy_engine.screening import grid

KM_A_DEGREE = 111.195


class Tiling(NamedTuple):
    """One row for each piece that the cells cut the zones into."""

    resolution: int
    zone: Ints
    cell: Ints
    km2: Floats
    """0 for a zone that is only a point."""


def tile(shapes: Any, lon: Floats, lat: Floats, resolution: int) -> Tiling:
    """Cut zones by cells of `resolution`, or of the finest coarser one within `limits.HEXES`."""
    parts, owner = _polygons(shapes)
    pointlike = np.setdiff1d(np.arange(len(shapes)), owner)
    total_km2 = _km2(parts).sum()
    while True:
        if total_km2 <= limits.HEXES * h3.average_hexagon_area(resolution):
            at_points = grid.cells_at(lon[pointlike], lat[pointlike], resolution)
            room = limits.HEXES - len(np.unique(at_points))
            if room >= 0 and (touching := _touching(parts, resolution, room)):
                break
        resolution -= 1
    part, cell, outline = touching
    km2 = _km2(_intersections(parts[part], outline))
    real = km2 > 0
    return Tiling(
        resolution,
        np.concatenate([owner[part][real], pointlike]),
        np.concatenate([cell[real], at_points]),
        np.concatenate([km2[real], np.zeros(len(pointlike))]),
    )


def _polygons(shapes: Any) -> tuple[Any, Ints]:
    """Every polygon that has an area, mended if it crosses itself, and the row of its zone."""
    owner = np.flatnonzero(shapely.get_dimensions(shapes) == 2)
    parts = shapes[owner]
    broken = ~shapely.is_valid(parts)
    parts[broken] = shapely.make_valid(parts[broken], method="structure", keep_collapsed=False)
    for _ in range(2):  # a collection may hold a multipolygon
        parts, index = shapely.get_parts(parts, return_index=True)
        owner = owner[index]
    west, south, east, north = shapely.bounds(parts).T
    in_degrees = (west >= -360) & (east <= 360) & (south >= -90) & (north <= 90)
    usable = (shapely.area(parts) > 0) & in_degrees
    return parts[usable], owner[usable]


def _touching(parts: Any, resolution: int, most: int) -> tuple[Ints, Ints, Any] | None:
    """Each pair of a polygon and a cell that meet, with the cell's outline; None past `most` cells.

    It is a breadth-first search from a point in each polygon, so every cell is tried once.
    """
    tree, found = shapely.STRtree(parts), []
    x, y = shapely.get_coordinates(shapely.point_on_surface(parts)).T
    ring = np.unique(grid.cells_at(x, y, resolution))
    seen, count = {0, *ring.tolist()}, 0
    while len(ring):
        outline = grid.outlines(ring)
        at, part = tree.query(outline, predicate="intersects")
        found.append((part, ring[at], outline[at]))
        met = ring[np.unique(at)]
        if (count := count + len(met)) > most:
            return None
        ring = np.array(sorted(set(grid.disks(met, 1).ravel().tolist()) - seen), np.int64)
        seen.update(ring.tolist())
    if not found:
        return ring, ring, parts
    part, cell, outline = (np.concatenate(column) for column in zip(*found, strict=True))
    return part, cell, outline


def _intersections(parts: Any, outlines: Any) -> Any:
    """Faster than `shapely.intersection` alone, as in most pairs one lies inside the other."""
    shapely.prepare(parts)
    common: Any = np.where(shapely.contains_properly(parts, outlines), outlines, None)
    small = shapely.is_missing(common)
    small[small] = shapely.contains_properly(outlines[small], parts[small])
    common[small] = parts[small]
    cut = shapely.is_missing(common)
    common[cut] = shapely.intersection(parts[cut], outlines[cut])
    return common


def _km2(shapes: Any) -> Floats:
    _, south, _, north = np.nan_to_num(shapely.bounds(shapes)).T
    km2: Floats = shapely.area(shapes) * KM_A_DEGREE**2 * np.cos(np.radians((south + north) / 2))
    return km2
