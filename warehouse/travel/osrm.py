"""OSRM's table service, asked within whatever limits it turns out to have."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from candy_engine.jit import Floats
from candy_engine.model.travel_times import NoRouter, Point

Ask = Callable[[list[Point], int], Any]
"""Gives OSRM's reply for trips from the first so many points to the rest, or raises `OsrmError`."""


class OsrmError(Exception):
    """OSRM answered with an error code."""

    def __init__(self, code: str, message: str = "") -> None:
        super().__init__(f"{code[:40]}: {message[:200]}" if message else code[:40])
        self.code = code


class Durations(NamedTuple):
    """`seconds[origin, end]`, NaN where there is no route, and each point's km from a road."""

    seconds: Floats
    off_road_km: dict[Point, float]


class Router:
    """`title` starts a sentence. A request holds up to `size` x `size` trips."""

    def __init__(self, title: str, ask: Ask, size: int) -> None:
        self.title, self.size, self._ask = title, size, ask
        self._roadless: set[Point] = set()

    def table(self, origins: Sequence[Point], ends: Sequence[Point]) -> Durations:
        found = Durations(np.full((len(origins), len(ends)), np.nan), {})
        self._fill(found, origins, ends, list(range(len(origins))), list(range(len(ends))))
        found.off_road_km.update(dict.fromkeys(self._roadless & {*origins, *ends}, math.inf))
        return found

    def _fill(
        self,
        found: Durations,
        origins: Sequence[Point],
        ends: Sequence[Point],
        rows: list[int],
        columns: list[int],
    ) -> None:
        while True:
            rows = [row for row in rows if origins[row] not in self._roadless]
            columns = [column for column in columns if ends[column] not in self._roadless]
            if not rows or not columns:
                return
            if len(columns) > self.size:
                self._fill(found, origins, ends, rows, columns[: self.size])
                columns = columns[self.size :]
                continue
            # Few ends leave room for more origins, in the table and in the length of a URL.
            some = rows[: 2 * self.size - len(columns)]
            points = [origins[row] for row in some] + [ends[column] for column in columns]
            try:
                seconds, metres = self._read(self._ask(points, len(some)), len(some), len(columns))
            except OsrmError as refusal:
                self._adapt(refusal, points)
                continue
            found.seconds[np.ix_(some, columns)] = seconds
            found.off_road_km.update(zip(points, (metres / 1000).tolist(), strict=True))
            rows = rows[len(some) :]

    def _adapt(self, refusal: OsrmError, points: list[Point]) -> None:
        """Learn from a refusal what to ask differently, or give up."""
        if refusal.code == "TooBig" and len(points) > 2:
            self.size = max(min(self.size, len(points)) // 2, 1)
        elif refusal.code == "NoSegment" and (roadless := self._without_road(sorted(set(points)))):
            self._roadless.update(roadless)
        else:
            raise NoRouter(f"{self.title} refused a request ({refusal}).")

    def _without_road(self, points: list[Point]) -> list[Point]:
        """One such point spoils a whole table, and not every version says which it is."""
        try:
            self._ask([points[0], *points], 1)
        except OsrmError as refusal:
            if len(points) == 1:
                return points if refusal.code == "NoSegment" else []
            half = len(points) // 2
            return self._without_road(points[:half]) + self._without_road(points[half:])
        return []

    def _read(self, reply: Any, rows: int, columns: int) -> tuple[Floats, Floats]:
        try:
            seconds = np.array([list(row) for row in reply["durations"]], np.float64)
            metres = np.concatenate(
                [_snapped(reply, "sources", rows), _snapped(reply, "destinations", columns)]
            )
            sound = seconds.shape == (rows, columns) and not np.isinf(seconds).any()
            if sound and len(metres) == rows + columns and (metres >= 0).all():
                # Two points on one street can give -0.1, and JSON drops the last digits.
                return np.maximum(seconds, 0), metres.round(1)
        except (KeyError, TypeError, ValueError, AttributeError):
            pass
        raise NoRouter(f"{self.title} did not answer with a table of durations.")


def _snapped(reply: Any, key: str, count: int) -> Floats:
    """Metres from each point to its road. Old servers do not say."""
    waypoints = reply.get(key) or [{}] * count
    return np.array([waypoint.get("distance") or 0 for waypoint in waypoints], np.float64)
