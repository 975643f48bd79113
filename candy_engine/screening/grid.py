"""H3 cells as arrays of 64-bit ids, whose order is that of their names."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import h3.api.basic_int as h3
import numpy as np

from candy_engine.jit import Floats, Ints


def cell_ids(names: Iterable[str]) -> Ints:
    return np.array([int(name, 16) for name in names], np.int64)


def cell_names(cells: Ints) -> list[str]:
    return [f"{cell:x}" for cell in cells.tolist()]


def cells_at(lon: Floats, lat: Floats, resolution: int) -> Ints:
    points = zip(lat.tolist(), lon.tolist(), strict=True)
    return np.array([h3.latlng_to_cell(y, x, resolution) for y, x in points], np.int64)


def centres(cells: Ints) -> tuple[Floats, Floats]:
    """Longitudes and latitudes."""
    points = np.array([h3.cell_to_latlng(cell) for cell in cells.tolist()]).reshape(-1, 2)
    return points[:, 1].copy(), points[:, 0].copy()


def areas_km2(cells: Ints) -> Floats:
    return np.array([h3.cell_area(cell) for cell in cells.tolist()], np.float64)


def outlines(cells: Ints) -> Any:
    """Shapely polygons. One that straddles longitude 180 runs past it, not round the world."""
    import shapely

    corners: list[float] = []  # flat, as a heap of tuples keeps the garbage collector busy
    counts = []
    for ring in map(h3.cell_to_boundary, cells.tolist()):
        corners.extend(chain(*ring))
        counts.append(len(ring))
    owner = np.repeat(np.arange(len(counts)), counts)
    lat, lon = np.reshape(corners, (-1, 2)).T
    first = lon[np.searchsorted(owner, owner)]
    lon = lon - 360 * np.round((lon - first) / 360)
    return shapely.polygons(shapely.linearrings(lon, lat, indices=owner))


def disks(cells: Ints, steps: int) -> Ints:
    """For each cell, those within `steps` of it, itself included. A pentagon's row ends in 0s."""
    found = np.zeros((len(cells), 1 + 3 * steps * (steps + 1)), np.int64)
    for row, cell in enumerate(cells.tolist()):
        disk = h3.grid_disk(cell, steps)
        found[row, : len(disk)] = disk
    return found


def rows_of(table: Ints, cells: Ints) -> Ints:
    """Where cells stand in a sorted table of them; -1 for those that it lacks."""
    rows = np.searchsorted(table, cells).clip(max=len(table) - 1)
    return np.where(table[rows] == cells, rows, -1)


def sum_over(rows: Ints, values: Floats) -> Floats:
    """The sum of `values` over each cell's neighbours in `rows`, in which -1 is padding."""
    sums: Floats = np.append(values, 0.0)[rows].sum(axis=1)
    return sums
