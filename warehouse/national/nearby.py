"""Nearest-neighbour search between two lists of points, on a k-d tree."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from warehouse.market.reuse import reused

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
    apart, found = (
        column.to_numpy().reshape(-1, most) for column in _query(here, there, metres, most).columns
    )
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
    answer = _query(in_space(points)[1], in_space(others)[1], km * 1000, 1, balanced=False)
    return answer["row"].to_numpy().copy(), answer["metres"].to_numpy() / 1000


@reused
def _query(
    here: NDArray[np.float64],
    there: NDArray[np.float64],
    metres: float,
    most: int,
    *,
    balanced: bool = True,
) -> pa.Table:
    """`most` rows for each point."""
    from scipy.spatial import KDTree  # slow to load

    tree = KDTree(there, balanced_tree=balanced, compact_nodes=balanced)
    apart, found = tree.query(here, list(range(1, most + 1)), distance_upper_bound=metres)
    return pa.table({"metres": apart.ravel(), "row": found.ravel()})
