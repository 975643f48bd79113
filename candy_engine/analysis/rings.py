"""Ring studies: the demographics within a straight-line radius of a point.

Each zone is apportioned to the ring by the best method that its data allow: by the residents of
its census blocks, by the area of its outline, or by its point. A point's people are spread over
its drawn outline, with more of them near it. With no outline, they are wholly in or out.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import shapely

from candy_engine.jit import Floats
from candy_engine.model.columns import floats
from candy_engine.model.settlement import CORE_KM, CORE_SHARE
from candy_engine.model.travel import EARTH_KM, haversine_km
from candy_engine.model.zones import Zones

Basis = Literal["blocks", "area", "points"]
OtherLand = Callable[[Any], Any]
"""Gives the shapes of the land that no zone holds, in or near a box of longitude and latitude."""

_BASES: tuple[Basis, ...] = ("blocks", "area", "points")
_BLOCKS, _AREA, _POINTS = range(3)
_ARC_SEGMENTS = 90  # to a quarter turn, which leaves out 0.005% of a circle
_LEAST_MARGIN_KM = 1.0
_WHOLE = 1 - 1e-9


class Ring(NamedTuple):
    share: Floats
    """The part of each zone's residents inside."""
    job_share: Floats
    inside_market: float
    """The part of the ring's area that the market covers; of its land, where that is known."""
    bases: set[Basis]


class People(NamedTuple):
    """None is unknown. Each figure is over the zones that have it."""

    population: float | None
    households: float
    jobs: float | None
    income: float | None
    child_share: float | None
    share_25_34: float | None
    no_vehicle_share: float | None
    foreign_born_share: float | None
    growth_since_2019: float | None


def flat_km(points: Floats, lon: float, lat: float) -> Floats:
    """Project rows of lon, lat to km east and north of a centre (azimuthal equidistant)."""
    east, north, here = np.radians(points[:, 0] - lon), np.radians(points[:, 1]), np.radians(lat)
    bearing = np.arctan2(
        np.sin(east) * np.cos(north),
        np.cos(here) * np.sin(north) - np.sin(here) * np.cos(north) * np.cos(east),
    )
    km = haversine_km(points[:, 0], points[:, 1], lon, lat)
    return np.column_stack([km * np.sin(bearing), km * np.cos(bearing)])


def people_in(zones: Zones, share: Floats, job_share: Floats) -> People:
    """`income` is the households' mean of their zones' medians, which is not itself a median."""
    residents = share * np.where(np.isnan(zones.pop), zones.households, zones.pop)
    homes = share * zones.households

    def mean(column: str, weights: Floats) -> float | None:
        values = floats(zones.table, column)
        known = ~np.isnan(values) & (weights > 0)
        return float(np.average(values[known], weights=weights[known])) if known.any() else None

    earlier = floats(zones.table, "pop_2019")
    both = ~np.isnan(zones.pop + earlier)
    before = float(share[both] @ earlier[both])
    return People(
        population=_total(zones.pop, share),
        households=float(homes.sum()),
        jobs=_total(floats(zones.table, "jobs"), job_share),
        income=mean("median_income", homes),
        child_share=mean("child_share", residents),
        share_25_34=mean("share_25_34", residents),
        no_vehicle_share=mean("no_vehicle_share", homes),
        foreign_born_share=mean("foreign_born_share", residents),
        growth_since_2019=float(share[both] @ zones.pop[both]) / before - 1 if before else None,
    )


def _total(values: Floats, share: Floats) -> float | None:
    return None if np.isnan(values).all() else float(np.nansum(values * share))


class ZoneGeometry:
    """The zones' outlines and census blocks. `blocks` has geoid, lon, lat, pop and jobs.

    With `other_land`, whatever is neither that nor a zone is water, where no one is missed.
    """

    def __init__(
        self, zones: Zones, blocks: pa.Table | None = None, other_land: OtherLand | None = None
    ) -> None:
        self.zones, self._other_land = zones, other_land
        self._outlines = _outlines(zones)
        self._tree = shapely.STRtree(self._outlines)
        self._drawn = floats(zones.table, "outline_drawn") > 0
        self._basis = np.where(self._drawn | shapely.is_missing(self._outlines), _POINTS, _AREA)

        blocks = pa.table({"geoid": []}) if blocks is None else blocks
        zone = np.array([zones.row_of.get(id_, -1) for id_ in blocks["geoid"].to_pylist()], int)
        self._block_zone = zone[zone >= 0]
        self._block_lon, self._block_lat, pop, jobs = (
            floats(blocks, name)[zone >= 0] for name in ("lon", "lat", "pop", "jobs")
        )
        self._block_pop, self._block_jobs = np.nan_to_num(pop), np.nan_to_num(jobs)
        self._basis[np.bincount(self._block_zone, self._block_pop, len(zones)) > 0] = _BLOCKS

    def zone_at(self, lon: float, lat: float) -> int | None:
        """The zone whose outline holds the point; where zones are points, the nearest."""
        if len(held := self._tree.query(shapely.Point(lon, lat), predicate="intersects")):
            return int(min(held, key=lambda row: (self._drawn[row], row)))
        nearest = int(haversine_km(self.zones.lon, self.zones.lat, lon, lat).argmin())
        is_point = self._outlines[nearest] is None
        return nearest if is_point and self.zones.covers(lon, lat) else None

    def ring(self, lon: float, lat: float, km: float) -> Ring:
        def flattened(shapes: Any) -> Any:
            return shapely.make_valid(shapely.transform(shapes, lambda at: flat_km(at, lon, lat)))

        circle = shapely.Point(0, 0).buffer(km, _ARC_SEGMENTS)
        by_zone = (haversine_km(self.zones.lon, self.zones.lat, lon, lat) <= km).astype(float)
        by_zone[~shapely.is_missing(self._outlines)] = 0
        box = _box_around(lon, lat, 1.1 * km)
        near = self._tree.query(box)
        outlines = flattened(self._outlines[near])
        parts = shapely.intersection(outlines, circle)
        by_zone[near] = np.minimum(shapely.area(parts) / shapely.area(outlines), 1)
        cut = self._drawn[near] & (by_zone[near] > 0) & (by_zone[near] < _WHOLE)
        rows = near[cut]
        points = flat_km(np.column_stack([self.zones.lon[rows], self.zones.lat[rows]]), lon, lat)
        by_zone[rows] = _with_cores(by_zone[rows], outlines[cut], points, circle)

        covered = [*parts, shapely.intersection(flattened(self._point_zones_extent & box), circle)]
        held, whole = shapely.union_all(covered), circle.area
        if self._other_land:
            others = shapely.intersection(flattened(self._other_land(box)), circle)
            whole = shapely.union_all([held, *others]).area
        inside = haversine_km(self._block_lon, self._block_lat, lon, lat) <= km
        share = self._by_blocks(self._block_pop, inside, by_zone)
        used = self._basis[(share > 0) | (by_zone > 0)]
        return Ring(
            share=share,
            job_share=self._by_blocks(self._block_jobs, inside, by_zone),
            inside_market=min(held.area / whole, 1.0) if whole else 0.0,
            bases={_BASES[basis] for basis in np.unique(used if len(used) else self._basis)},
        )

    def _by_blocks(self, weights: Floats, inside: Any, otherwise: Floats) -> Floats:
        whole = np.bincount(self._block_zone, weights, len(self.zones))
        part = np.bincount(self._block_zone, weights * inside, len(self.zones))
        return np.divide(part, whole, out=otherwise.copy(), where=whole > 0)

    @cached_property
    def _point_zones_extent(self) -> Any:
        """The land of zones that are points, taken as their convex hull plus half their spacing."""
        rows = shapely.is_missing(self._outlines)
        points = np.column_stack([self.zones.lon[rows], self.zones.lat[rows]])
        hull = shapely.multipoints(points).convex_hull if rows.any() else shapely.Polygon()
        spacing = np.sqrt(hull.area / max(len(points), 1))
        return hull.buffer(max(spacing / 2, np.degrees(_LEAST_MARGIN_KM / EARTH_KM)))


def _with_cores(by_area: Floats, outlines: Any, points: Floats, circle: Any) -> Floats:
    """The part of each drawn zone's people in the circle, given the part of its area."""
    cores = shapely.intersection(outlines, shapely.buffer(shapely.points(points), CORE_KM))
    inside, whole = shapely.area(shapely.intersection(cores, circle)), shapely.area(cores)
    of_core = np.divide(inside, whole, out=by_area.copy(), where=whole > 0)
    share: Floats = CORE_SHARE * of_core + (1 - CORE_SHARE) * by_area
    return share


def _outlines(zones: Zones) -> Any:
    """Each zone's outline, mended if it crosses itself, or None where it has no area."""
    if "geometry" not in zones.table.column_names:
        return np.full(len(zones), None)
    shapes = shapely.from_wkb(zones.table["geometry"].to_pylist())
    given = ~(floats(zones.table, "outline_drawn") > 0)
    shapes[given] = shapely.make_valid(shapes[given], method="structure", keep_collapsed=False)
    return np.where(shapely.area(shapes) > 0, shapes, None)


def _box_around(lon: float, lat: float, km: float) -> Any:
    north = np.degrees(km / EARTH_KM)
    east = north / np.cos(np.radians(min(abs(lat) + north, 89.9)))
    return shapely.box(lon - east, lat - north, lon + east, lat + north)
