"""Nearest-neighbour search between two lists of points, on a k-d tree."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Point = tuple[float | None, float | None]
"""Longitude and latitude. A point that lacks either is near nothing."""

Points = Sequence[Point] | NDArray[np.float64]

_EARTH_METRES = 6_371_009


def nearest(
    points: Points, others: Points, metres: float, most: int = 1
) -> Iterator[tuple[int, int, float]]:
    """For each point, up to `most` others within `metres`: both rows, and the distance."""
    (rows, here), (other_rows, there) = in_space(points), in_space(others)
    if not len(rows) or not len(other_rows):
        return
    from scipy.spatial import KDTree  # slow to load

    apart, found = KDTree(there).query(here, list(range(1, most + 1)), distance_upper_bound=metres)
    for row, rank in zip(*np.nonzero(np.isfinite(apart)), strict=True):
        yield int(rows[row]), int(other_rows[found[row, rank]]), float(apart[row, rank])


def in_space(
    points: Points,
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The rows that have a point, and those points in metres from the Earth's center."""
    radians = np.radians(np.array(points, float).reshape(-1, 2))
    rows = np.flatnonzero(np.isfinite(radians).all(axis=1))
    lon, lat = radians[rows].T
    unit = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    return rows, _EARTH_METRES * unit


def nearest_rows(
    points: NDArray[np.float64], others: NDArray[np.float64], km: float = np.inf
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """For each row of lon, lat, the row of the nearest of the others, and the km to it.

    Where none is within `km`, the distance is infinite. Distances are chords, which are 0.03%
    short at 500 km.
    """
    from scipy.spatial import KDTree  # slow to load

    tree = KDTree(in_space(others)[1], balanced_tree=False, compact_nodes=False)
    apart, found = tree.query(in_space(points)[1], distance_upper_bound=km * 1000)
    return found, apart / 1000
