"""Travel by an origin-destination matrix, which a router made or the user imported."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from candy_engine import limits
from candy_engine.errors import InputError
from candy_engine.jit import Floats, Ids, starts_of
from candy_engine.model.travel import Names, Pairs, haversine_km, too_many_pairs
from candy_engine.wording import by_reader, message_of, named

ROUNDING = 1 + 1e-12  # tolerance for km that were converted to minutes and back
NEAR_ROAD_KM = 0.5
_MOST_REMEMBERED = 20_000
_LOCAL_TRIPS = 8

Point = tuple[float, float]
Place = tuple[float, float, str]
"""A point, and the name of the outlet there that has trips of its own, or else ''."""


class Trips(NamedTuple):
    """Every trip of up to `reach_km` from a zone to one point, the shortest first."""

    zone: Ids
    km: Floats
    reach_km: float
    off_road_km: float = 0.0  # from the point to its nearest road
    snapped_km: float = 0.0  # to the zone from whose trips these were estimated, if they were

    @staticmethod
    def in_order(zone: Ids, km: Floats, reach_km: float, off_road_km: float = 0.0) -> "Trips":
        order = np.lexsort((zone, km))
        return Trips(zone[order], km[order], reach_km, off_road_km)

    def within(self, max_km: float) -> int:
        """How many trips are in reach: none, if they were estimated from a zone out of reach."""
        if self.snapped_km > max_km:
            return 0
        return int(self.km.searchsorted(max_km * ROUNDING, "right"))


class NoRouter(InputError):
    """The router gives no usable answer at present."""


Route = Callable[[list[Point], float], list[Trips]]


class TravelTimes:
    """A `Travel` that looks trips up, and asks `route` for those that it lacks.

    Where nothing can route a new point, its trips are estimated from those of its nearest zone.
    A router that has failed is not asked again, so that a point keeps its trips from run to run.
    """

    def __init__(
        self,
        kind: str,
        name: str,
        speed: float,
        zones: tuple[Floats, Floats],
        known: dict[Place, Trips],
        route: Route | None = None,
    ) -> None:
        self.kind, self.name, self.speed = kind, name, speed
        self.reach_km = min((trips.reach_km for trips in known.values()), default=math.inf)
        self.failure = ""
        self.failed_at = math.inf
        self._zones, self._known, self._route = zones, known, route
        self.found: dict[Place, Trips] = {}
        """The trips that were routed or estimated on demand."""
        self._lock = threading.Lock()
        own = (known.get((lon, lat, "")) for lon, lat in zip(*zones, strict=True))
        self.zones_off_road = [
            zone for zone, trips in enumerate(own) if trips and trips.off_road_km > NEAR_ROAD_KM
        ]

    def __getstate__(self) -> dict[str, object]:
        """A copy for another process has the trips found so far, and no router."""
        return vars(self) | {"_route": None, "_lock": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def pairs(self, lon: Floats, lat: Floats, max_km: float, names: Names | None = None) -> Pairs:
        found = self.trips(lon, lat, max_km, names)
        counts = [trips.within(max_km) for trips in found]
        if sum(counts) > limits.PAIRS:
            raise too_many_pairs()
        kept = list(zip(found, counts, strict=True))
        return Pairs(
            starts_of(np.array(counts, np.int64)),
            np.concatenate([np.empty(0, np.int32), *(trips.zone[:n] for trips, n in kept)]),
            np.concatenate([np.empty(0), *(trips.km[:n] for trips, n in kept)]),
        )

    def trips(
        self, lon: Floats, lat: Floats, max_km: float, names: Names | None = None
    ) -> list[Trips]:
        """Each point's trips, with none missing that is `max_km` or shorter."""
        labels = [""] * len(lon) if names is None else names.tolist()
        places = list(zip(lon.tolist(), lat.tolist(), labels, strict=True))
        found = [self._look_up(place, max_km) for place in places]
        if None not in found:
            return [trips for trips in found if trips]
        with self._lock:
            if len(self.found) > _MOST_REMEMBERED:
                self.found = {}
            self._ask_router(places, max_km)
            return [
                self._look_up(place, max_km) or self._estimate(place, max_km) for place in places
            ]

    def _look_up(self, place: Place, max_km: float) -> Trips | None:
        point = (*place[:2], "")
        trips = self._known.get(place) or self._known.get(point)
        if trips is None or max_km > trips.reach_km * ROUNDING:
            trips = self.found.get(point)
        return trips if trips and max_km <= trips.reach_km * ROUNDING else None

    def _ask_router(self, places: Sequence[Place], max_km: float) -> None:
        points = sorted({place[:2] for place in places if not self._look_up(place, max_km)})
        if not points or self._route is None or self.failure:
            return
        try:
            routed = self._route(points, max(max_km, self.reach_km))
        except NoRouter as error:
            self.failure, self.failed_at = message_of(error), time.monotonic()
            return
        self.found.update(zip([(*point, "") for point in points], routed, strict=True))

    def _estimate(self, place: Place, max_km: float) -> Trips:
        point = (*place[:2], "")
        if own := self._known.get(place) or self._known.get(point) or self.found.get(point):
            raise self._too_short(own, max_km)
        zone, km = nearest_zone(self._zones, *place[:2])
        at = (float(self._zones[0][zone]), float(self._zones[1][zone]), "")
        if at not in self._known:
            where = repr(place[2]) if place[2] else f"the site at {place[1]:g}, {place[0]:g}"
            raise InputError(
                f"The travel matrix has no trips to {where}, and none between zones to stand in"
                " for them. Add rows "
                + by_reader("whose `to` is a zone", "that end at a zone")
                + ", or rows for each store, competitor and candidate."
            )
        if not (trips := self._look_up(at, max_km)):
            raise self._too_short(self._known[at], max_km)
        self.found[point] = _shifted(trips, self._zones, at[:2], place[:2])._replace(snapped_km=km)
        return self.found[point]

    def _too_short(self, trips: Trips, max_km: float) -> InputError:
        wanted, held = (
            f"{km:.4g} km ({km * 60 / self.speed:.3g} minutes)" for km in (max_km, trips.reach_km)
        )
        advice = self.failure or by_reader(
            "Raise travel.reach_km in market.toml.",
            "Raise the longest measured trip in the settings.",
        )
        if self.kind == "matrix":
            advice = (
                "Lower "
                + named("max_km")
                + ", or import a longer matrix. If the pairs that it leaves out cannot be driven,"
                " "
                + by_reader(
                    "set travel.reach_km in market.toml.",
                    "set the longest measured trip in the settings.",
                )
            )
        return InputError(
            f"This needs trips of up to {wanted}, and the travel times cover {held}. {advice}"
        )


def nearest_zone(zones: tuple[Floats, Floats], lon: float, lat: float) -> tuple[int, float]:
    km = haversine_km(*zones, lon, lat)
    return int(km.argmin()), float(km.min())


def _shifted(trips: Trips, zones: tuple[Floats, Floats], old: Point, new: Point) -> Trips:
    """Estimate the trips to the point `new` from those to the nearby point `old`.

    Each changes by the change in its straight line, times the local circuity (trip km over
    straight km). So a detour round a river is kept, and trips that are straight lines stay so.
    """
    before, after = haversine_km(*zones, *old), haversine_km(*zones, *new)
    apart = before[trips.zone] > 0
    ratios = trips.km[apart] / before[trips.zone][apart]
    local, least = (np.median(ratios[:_LOCAL_TRIPS]), ratios.min()) if apart.any() else (1, 1)
    # A zone just beyond the old point's reach may be within the new one's.
    km = np.where(before * local > trips.reach_km, before * local, np.inf)
    km[trips.zone] = trips.km
    km = np.maximum(km + (after - before) * local, after * least)
    kept = np.flatnonzero(np.isfinite(km) & (km <= trips.reach_km * ROUNDING)).astype(np.int32)
    return Trips.in_order(kept, km[kept], trips.reach_km)
