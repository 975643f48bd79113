"""Every answer that one router has given, kept on disk so that none is asked for twice."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from candy_engine.errors import InputError
from candy_engine.jit import Floats, Ints
from candy_engine.model.travel_times import Point

_SCHEMA = """
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS points (
    id INTEGER PRIMARY KEY, lon REAL, lat REAL, off_road_km REAL, UNIQUE (lon, lat)
);
CREATE TABLE IF NOT EXISTS answers (lon REAL, lat REAL, trips BLOB, UNIQUE (lon, lat));
"""
_TRIP = np.dtype([("origin", "<i4"), ("seconds", "<f8")])

Answers = tuple[Ints, Floats]
"""The ids of the origins that were asked about, and their seconds; NaN is no route."""


class Cache:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def ids(self, points: list[Point]) -> Ints:
        """A number for each point, which it keeps for good."""
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO points (lon, lat) VALUES (?, ?)", points)
        known = {row[1:]: row[0] for row in self._db.execute("SELECT id, lon, lat FROM points")}
        return np.array([known[point] for point in points], np.int64)

    def off_road_km(self) -> dict[Point, float]:
        rows = self._db.execute("SELECT off_road_km, lon, lat FROM points WHERE off_road_km >= 0")
        return {row[1:]: row[0] for row in rows}

    def answers(self, end: Point) -> Answers:
        row = self._db.execute(
            "SELECT trips FROM answers WHERE (lon, lat) = (?, ?)", end
        ).fetchone()
        trips = np.frombuffer(row[0] if row else b"", _TRIP)
        return trips["origin"].astype(np.int64), trips["seconds"].copy()

    def a_route(self) -> tuple[Point, Point] | None:
        """The ends of some trip between points on the map that the router has found before."""
        on_map = "SELECT lon, lat FROM points WHERE off_road_km < 1"
        for end in self._db.execute(f"SELECT * FROM ({on_map}) NATURAL JOIN answers"):
            origins, seconds = self.answers(end[:2])
            for origin in origins[seconds > 0][:5].tolist():
                if start := self._db.execute(f"{on_map} AND id = ?", [origin]).fetchone():
                    return start, end[:2]
        return None

    def save(self, answers: Mapping[Point, Answers], off_road_km: Mapping[Point, float]) -> None:
        with self._db:
            self._db.executemany("REPLACE INTO answers VALUES (?, ?, ?)", _packed(answers))
            self._db.executemany(
                "INSERT INTO points (lon, lat, off_road_km) VALUES (?, ?, ?)"
                " ON CONFLICT (lon, lat) DO UPDATE SET off_road_km = excluded.off_road_km",
                [(*point, km) for point, km in off_road_km.items()],
            )


@contextmanager
def opened(file: Path) -> Iterator[Cache]:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file, timeout=60)) as db:
            db.executescript(_SCHEMA)
            yield Cache(db)
    except (sqlite3.Error, OSError) as error:
        raise InputError(
            f"The routed trips in {file} cannot be used ({error}). If the file is damaged, delete"
            " it, and they are routed again."
        ) from None


def _packed(answers: Mapping[Point, Answers]) -> Iterable[tuple[float, float, bytes]]:
    for end, (origins, seconds) in answers.items():
        trips = np.empty(len(origins), _TRIP)
        trips["origin"], trips["seconds"] = origins, seconds
        yield *end, trips.tobytes()
