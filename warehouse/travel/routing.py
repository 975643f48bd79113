"""Trips from a market's zones to any points: from the cache, and what it lacks from a router."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from candy_engine import limits
from candy_engine.errors import InputError
from candy_engine.jit import Floats, Ids
from candy_engine.model.travel import StraightLines, too_many_pairs
from candy_engine.model.travel_times import NEAR_ROAD_KM, ROUNDING, NoRouter, Point, Trips
from candy_engine.wording import by_reader
from warehouse.progress import progress
from warehouse.travel.cache import Answers, Cache, opened
from warehouse.travel.osrm import Durations, Router

_TOP_SPEED = 130  # km/h. No trip beats a straight line at this speed, so farther zones are skipped
_OFF_THE_MAP_KM = 5
_GROUP = 100


class Roads:
    """`connect` is called only once there is something to ask."""

    def __init__(
        self, zones: tuple[Floats, Floats], speed: float, file: Path, connect: Callable[[], Router]
    ) -> None:
        self.zones: list[Point] = list(zip(zones[0].tolist(), zones[1].tolist(), strict=True))
        self.speed, self._file, self._connect = speed, file, connect
        self._lines = StraightLines(*zones)

    @cached_property
    def router(self) -> Router:
        return self._connect()

    def near(self, points: list[Point], reach_km: float) -> list[Ids]:
        """For each point, the zones that could be within reach of it."""
        lon, lat = (np.array(axis) for axis in zip(*points, strict=True))
        radius = reach_km * max(_TOP_SPEED / self.speed, 1) + 2 * NEAR_ROAD_KM
        pairs = self._lines.pairs(lon, lat, radius)
        return np.split(pairs.zone, pairs.start[1:-1])

    def trips(
        self, points: list[Point], reach_km: float, most: int, keep: Callable[[Point], bool]
    ) -> list[Trips]:
        """Route at most `most` new pairs, and cache those of the points that `keep` picks."""
        with opened(self._file) as cache:
            job = _Job(self, cache, reach_km, keep)
            job.route(points, most)
            return job.trips(points)


class _Job:
    def __init__(
        self, roads: Roads, cache: Cache, reach_km: float, keep: Callable[[Point], bool]
    ) -> None:
        self._roads, self._cache, self._reach_km, self._keep = roads, cache, reach_km, keep
        self._ids = cache.ids(roads.zones)
        self._off_road = cache.off_road_km()
        self._unsaved: dict[Point, Answers] = {}
        self._unsaved_snaps: dict[Point, float] = {}
        self._trusted = False

    def route(self, points: list[Point], most: int) -> None:
        wanted, total = {}, 0
        for end, near in self._near(points):
            if len(zones := near[~np.isin(self._ids[near], self._answers(end)[0])]):
                wanted[end] = zones
            if (total := total + len(zones)) > most:
                raise InputError(
                    f"Trips of up to {self._reach_km:g} km would take over {most:,} new routes,"
                    " which is the limit. "
                    + by_reader(
                        "Lower max_km, or see travel.reach_km in docs/travel.md.",
                        "Lower the reach.",
                    )
                )
        if not wanted:
            return
        router = self._roads.router
        # New points lack every zone and old ones a few, so they go in separate requests.
        new = {end for end in wanted if not len(self._answers(end)[0])}
        with progress("Routing trips", total) as advance:
            for ends in (*_groups(new), *_groups(wanted.keys() - new)):
                self._ask(router, {end: wanted[end] for end in ends})
                advance(sum(len(wanted[end]) for end in ends))
        if not self._trusted:
            self._check_router(router)

    def trips(self, points: list[Point]) -> list[Trips]:
        legs = np.array([_leg(self._off_road.get(zone, 0.0)) for zone in self._roads.zones])
        lon, lat = np.array(self._roads.zones).T
        found, total = [], 0
        for end, near in self._near(points):
            origins, seconds = self._answers(end)
            off_road = self._off_road.get(end, 0.0)
            km = seconds[origins.searchsorted(self._ids[near])] * self._roads.speed / 3600
            km += legs[near] + _leg(off_road)
            km[(lon[near] == end[0]) & (lat[near] == end[1])] = 0
            kept = km <= self._reach_km * ROUNDING
            found.append(Trips.in_order(near[kept], km[kept], self._reach_km, off_road))
            if (total := total + len(found[-1].zone)) > limits.PAIRS:
                raise too_many_pairs()
        return found

    def _near(self, points: list[Point]) -> Iterator[tuple[Point, Ids]]:
        for low in range(0, len(points), _GROUP):
            some = points[low : low + _GROUP]
            yield from zip(some, self._roads.near(some, self._reach_km), strict=True)

    def _answers(self, end: Point) -> Answers:
        return self._unsaved.get(end) or self._cache.answers(end)

    def _ask(self, router: Router, wanted: dict[Point, Ids]) -> None:
        zones, ends = np.unique(np.concatenate(list(wanted.values()))), list(wanted)
        origins = [self._roads.zones[zone] for zone in zones]
        table = router.table(origins, ends)
        self._off_road |= table.off_road_km
        self._unsaved_snaps |= table.off_road_km
        for column, (end, own) in enumerate(wanted.items()):
            ids, seconds = self._answers(end)
            ids, first = np.unique(np.concatenate([ids, self._ids[own]]), return_index=True)
            seconds = np.concatenate([seconds, table.seconds[zones.searchsorted(own), column]])
            self._unsaved[end] = ids, seconds[first]
        # A router that has lost its map answers nulls, which must not be kept as facts.
        self._trusted = self._trusted or _finds_a_route(table, origins, ends)
        if self._trusted:
            self._save()

    def _check_router(self, router: Router) -> None:
        """Nothing was reachable. Believe that only if the router still finds some other route."""
        if known := self._cache.a_route():
            origin, end = ([point] for point in known)
            sound = _finds_a_route(router.table(origin, end), origin, end)
        else:
            zones = self._roads.zones[:: len(self._roads.zones) // 20 + 1]
            sound = _finds_a_route(router.table(zones, zones), zones, zones)
        if not sound:
            raise NoRouter(f"{router.title} finds no route in this market. Does its map cover it?")
        self._save()

    def _save(self) -> None:
        kept = {end: self._unsaved.pop(end) for end in list(self._unsaved) if self._keep(end)}
        snaps, self._unsaved_snaps = self._unsaved_snaps, {}
        self._cache.save(kept, {point: km for point, km in snaps.items() if self._keep(point)})


def _finds_a_route(table: Durations, origins: list[Point], ends: list[Point]) -> bool:
    starts, stops = (
        np.array([table.off_road_km.get(point, 0) < _OFF_THE_MAP_KM for point in points])
        for points in (origins, ends)
    )
    apart = (np.array(origins)[:, None] != np.array(ends)).any(axis=2)
    return bool((~np.isnan(table.seconds) & apart)[np.ix_(starts, stops)].any())


def _leg(off_road_km: float) -> float:
    """OSRM starts at the nearest road however far that is, which would make far points near."""
    return max(off_road_km - NEAR_ROAD_KM, 0.0)


def _groups(points: set[Point]) -> list[list[Point]]:
    """Points in compact groups, whose members need much the same zones."""
    if len(points) <= _GROUP:
        return [sorted(points)] if points else []
    axis = int(np.ptp(list(points), axis=0).argmax())
    ordered = sorted(points, key=lambda point: (point[axis], point))
    half = -(-len(points) // (2 * _GROUP)) * _GROUP
    return _groups(set(ordered[:half])) + _groups(set(ordered[half:]))
