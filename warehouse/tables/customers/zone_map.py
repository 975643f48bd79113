"""Which zone a home lies in, and whether it lies in the market at all."""

from functools import cached_property

import numpy as np
import polars as pl
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from candy_engine.model.zones import PEOPLE_PER_HOUSEHOLD
from warehouse.national.nearby import in_space

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

OUTSIDE = -1
_NEIGHBOURS = 12
_REACH = 0.6  # of the way to a zone's third neighbour, which is about where its land ends
_WIDEST_GAP = 2  # in the same unit; a wider one lies between two parts of a market
_LONE_KM = 5.0
_SLIVER_DEGREES = 0.001  # simplified outlines leave gaps between them
_CHUNK = 50_000


def in_km(points: Floats) -> Floats:
    """Longitudes and latitudes as points in space, between which distances are in km."""
    return in_space(points)[1] / 1000


class ZoneMap:
    """A market's zones in the order of their ids. Each has a point, and may have an outline."""

    def __init__(self, zones: pl.DataFrame) -> None:
        self._zones = zones.drop_nulls(["geoid", "lon", "lat"]).sort("geoid")
        self.ids = self._zones["geoid"]
        self.points = in_km(self._zones.select("lon", "lat").to_numpy())
        self.tree = KDTree(self.points)

    @cached_property
    def people(self) -> Floats:
        """Residents, or 0 where the zones give only dollars."""
        people = pl.coalesce("pop", pl.col("households") * PEOPLE_PER_HOUSEHOLD, 0)
        return self._zones.select(people).to_series().to_numpy()

    @cached_property
    def weights(self) -> Floats:
        """What a total for several zones is shared by: households, or else people or demand."""
        homes = pl.coalesce("households", pl.col("pop") / PEOPLE_PER_HOUSEHOLD, "demand", 0)
        return self._zones.select(homes + 1e-9).to_series().to_numpy()

    @cached_property
    def spacing(self) -> Floats:
        """The km from each zone to its third neighbour."""
        if len(self.ids) == 1:
            return np.array([_LONE_KM])
        apart: Floats = self.tree.query(self.points, [min(4, len(self.ids))])[0][:, 0]
        return np.maximum(apart, 0.1)

    def locate(self, points: Floats) -> Rows:
        """The row of the zone at each longitude and latitude, or `OUTSIDE`."""
        parts = [self._locate(points[at : at + _CHUNK]) for at in range(0, len(points), _CHUNK)]
        return np.concatenate([np.empty(0, np.intp), *parts])

    @cached_property
    def _outlines(self) -> shapely.STRtree:
        shapes = shapely.from_wkt(self._zones["wkt"].to_numpy(), on_invalid="ignore")
        return shapely.STRtree(np.where(shapely.get_dimensions(shapes) == 2, shapes, None))

    def _locate(self, points: Floats) -> Rows:
        found = np.full(len(points), OUTSIDE)
        outlined = ~shapely.is_missing(self._outlines.geometries)
        if not outlined.all():
            nearest = self._nearest(in_km(points))
            found = np.where(outlined[nearest], OUTSIDE, nearest)
        if outlined.any():
            homes = shapely.points(points)
            zone, home = shapely.STRtree(homes).query(self._outlines.geometries, "intersects")
            found[home] = zone
            left = np.flatnonzero(found == OUTSIDE)
            home, zone = self._outlines.query_nearest(homes[left], _SLIVER_DEGREES)
            found[left[home]] = zone
        return found

    def _nearest(self, homes: Floats) -> Rows:
        """With no outlines, a home is in the market if it is close to a zone or among several."""
        km, near = self.tree.query(homes, range(1, min(_NEIGHBOURS, len(self.ids)) + 1))
        spacing = self.spacing[near]
        close = (km <= _REACH * spacing)[:, : _NEIGHBOURS // 2].any(axis=1)
        east = np.cross([0, 0, 1], homes)
        north = np.cross(homes / np.linalg.norm(homes, axis=1, keepdims=True), east)
        toward = self.points[near] - homes[:, None]
        bearings = np.arctan2(*(np.einsum("hzk,hk->hz", toward, axis) for axis in (north, east)))
        bearings.sort(axis=1)
        gaps = np.diff(bearings, axis=1, append=bearings[:, :1] + 2 * np.pi)
        among = (gaps.max(axis=1) < np.pi) & (km[:, 0] <= _WIDEST_GAP * spacing.max(axis=1))
        return np.where(close | among, near[:, 0], OUTSIDE)
