"""Which tracts make up a town or a ZIP code area, of which only a point, an area and a population
are known.

Each is taken for a disc of its land area. It claims the tracts around it, the nearest first, until
it has its population. The claims are settled in order of distance over the root of the radius, so
that a suburb keeps its own center and a city still reaches past it.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from candy_engine.jit import Floats
from warehouse.national.nearby import in_space

NONE = -1
_FARTHEST_RADII, _SLACK_KM = 2.0, 1.0


def in_km(rows: pl.DataFrame) -> Floats:
    """The rows' points, in km from the Earth's center."""
    return in_space(rows.select("lon", "lat").to_numpy())[1] / 1000


def radius_km(areas: pl.DataFrame) -> Floats:
    radius: Floats = np.sqrt(areas["land_km2"].to_numpy() / np.pi) + 0.05
    return radius


def claimed(tracts: pl.DataFrame, areas: pl.DataFrame) -> NDArray[np.intp]:
    """For each tract the row of its area, or `NONE`. An area must hold half of a tract's people."""
    from scipy.spatial import KDTree  # slow to load

    owner = [NONE] * len(tracts)
    if len(tracts) and len(areas):
        points, centers, radius = in_km(tracts), in_km(areas), radius_km(areas)
        near = KDTree(points).query_ball_point(centers, _FARTHEST_RADII * radius + _SLACK_KM)
        area = np.repeat(np.arange(len(areas)), list(map(len, near)))
        tract = np.concatenate(near).astype(np.intp)
        km = np.linalg.norm(points[tract] - centers[area], axis=1)
        order = np.argsort((km / np.sqrt(radius[area])).round(6), kind="stable")
        people, room = tracts["pop"].to_list(), areas["pop"].fill_null(0).to_list()
        for one, claimant in zip(tract[order].tolist(), area[order].tolist(), strict=True):
            if owner[one] == NONE and 2 * room[claimant] >= people[one]:
                owner[one] = claimant
                room[claimant] -= people[one]
    return np.array(owner, np.intp)


def at_their_people(
    areas: pl.DataFrame, tracts: pl.DataFrame, owner: NDArray[np.intp], movable: NDArray[np.bool_]
) -> pl.DataFrame:
    """The areas, with each `movable` one that has people moved to their center."""
    held = owner != NONE
    rows, weight = owner[held], tracts["pop"].to_numpy()[held]
    moved = movable & (np.bincount(rows, weight, len(areas)) > 0)
    x, y, z = (np.bincount(rows, weight * axis, len(areas)) for axis in in_km(tracts)[held].T)
    lon, lat = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).round(6)
    return areas.with_columns(
        lon=np.where(moved, lon, areas["lon"]), lat=np.where(moved, lat, areas["lat"])
    )
