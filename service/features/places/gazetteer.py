"""The names that a market knows offline, and the zone that holds a point."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import shapely

from candy_engine.model.travel import haversine_km
from warehouse.build.published import Build

_SLIVER_DEGREES = 0.001  # simplified outlines leave gaps of up to about 100 m
_STATES = {
    entry[:2]: (entry[3:5], entry[6:])
    for entry in re.split(
        r",\s+",
        """01 al alabama, 02 ak alaska, 04 az arizona, 05 ar arkansas, 06 ca california,
        08 co colorado, 09 ct connecticut, 10 de delaware, 11 dc district of columbia,
        12 fl florida, 13 ga georgia, 15 hi hawaii, 16 id idaho, 17 il illinois, 18 in indiana,
        19 ia iowa, 20 ks kansas, 21 ky kentucky, 22 la louisiana, 23 me maine, 24 md maryland,
        25 ma massachusetts, 26 mi michigan, 27 mn minnesota, 28 ms mississippi, 29 mo missouri,
        30 mt montana, 31 ne nebraska, 32 nv nevada, 33 nh new hampshire, 34 nj new jersey,
        35 nm new mexico, 36 ny new york, 37 nc north carolina, 38 nd north dakota, 39 oh ohio,
        40 ok oklahoma, 41 or oregon, 42 pa pennsylvania, 44 ri rhode island,
        45 sc south carolina, 46 sd south dakota, 47 tn tennessee, 48 tx texas, 49 ut utah,
        50 vt vermont, 51 va virginia, 53 wa washington, 54 wv west virginia, 55 wi wisconsin,
        56 wy wyoming, 72 pr puerto rico""",
    )
}
_STATE_CODES = {code for code, _ in _STATES.values()}


class Entry(NamedTuple):
    name: str
    kind: str
    lon: float
    lat: float
    geoid: str | None = None
    """Set where the entry is itself a zone."""


class Gazetteer:
    def __init__(self, build: Build) -> None:
        self._zones = zones = build.zones
        self._labels = zones.table.select(["place", "county"]).to_pydict()
        counties = build.settings.area.counties
        self._fips = counties[0] if len(counties) == 1 and not build.can_plan else ""
        self._row_of = {_key(geoid): row for row, geoid in enumerate(zones.ids)}
        # Places come before counties and stores, and the larger before the smaller.
        self._named: dict[str, list[Entry]] = defaultdict(list)
        self._aliases: dict[str, list[Entry]] = defaultdict(list)
        for entry, aliases in (*self._areas("place"), *self._areas("county"), *_sites(build)):
            self._named[_key(entry.name)].append(entry)
            for alias in dict.fromkeys(map(_key, (entry.name, *aliases))):
                self._aliases[alias].append(entry)
        shapes = shapely.from_wkb(zones.table["geometry"].to_pylist())
        self._outlined = shapely.get_dimensions(shapes) == 2
        self._outlines = shapely.STRtree(np.where(self._outlined, shapes, None))

    def exact(self, query: str) -> list[Entry]:
        """What bears this name or id, whatever its case, accents and punctuation."""
        if point := re.fullmatch(r"(-?\d{1,3}\.\d+)[, ]+(-?\d{1,3}\.\d+)", query):
            lat, lon = map(float, point.groups())
            if self._zones.covers(lat, lon) and not self._zones.covers(lon, lat):
                lat, lon = lon, lat
            self._zones.check_point("the query", lon, lat)
            return [Entry(f"{lat}, {lon}", "point", lon, lat)]
        key = _key(query)
        # A spreadsheet drops the leading zero of states 01 to 09.
        row = self._zones.row_of.get(query, self._row_of.get(key, self._row_of.get(f"0{key}")))
        zone = [] if row is None else [self._zone(row)]
        return zone + self._aliases.get(key, []) if key else []

    def similar(self, query: str, limit: int) -> list[Entry]:
        """Names that begin with the query, then those with a word that does, or else misspelt."""
        if not (key := _key(query)):
            return []
        names = [name for name in self._named if name.startswith(key)]
        names += [name for name in self._named if f" {key}" in name]
        found = [entry for name in names for entry in self._named[name]]
        rows = [row for geoid, row in self._row_of.items() if geoid.startswith(key)]
        found += map(self._zone, rows[:limit] if re.search(r"\d", key) else [])
        # Neither a street address nor a namesake in another state is a misspelling.
        if not found and not re.search(r"[\d,]", query) and key.split()[-1] not in _STATE_CODES:
            close = get_close_matches(key, self._named, limit, cutoff=0.82)
            found = [entry for name in close for entry in self._named[name]]
        return list(dict.fromkeys(found))

    def zone_at(self, lon: float, lat: float) -> str | None:
        """The zone whose outline holds the point, or else the nearest that has no outline."""
        zones = self._zones
        rows = self._outlines.query_nearest(shapely.Point(lon, lat), max_distance=_SLIVER_DEGREES)
        if len(rows):
            return zones.ids[int(rows.min())]
        if self._outlined.all() or not zones.covers(lon, lat):
            return None
        km = np.where(self._outlined, np.inf, haversine_km(zones.lon, zones.lat, lon, lat))
        return zones.ids[int(km.argmin())]

    def _zone(self, row: int) -> Entry:
        geoid, place = self._zones.ids[row], self._labels["place"][row]
        lon, lat = float(self._zones.lon[row]), float(self._zones.lat[row])
        return Entry(f"{geoid} ({place})" if place else geoid, "zone", lon, lat, geoid)

    def _areas(self, kind: str) -> Iterator[tuple[Entry, list[str]]]:
        """Each place or county at the middle of its people, with its other spellings."""
        zones, people = self._zones, np.nan_to_num(self._zones.pop)
        fips = [
            geoid[:5] if re.fullmatch(r"\d{11,15}", geoid) else self._fips for geoid in zones.ids
        ]
        groups: dict[tuple[str, str], list[int]] = defaultdict(list)
        for row, name in enumerate(self._labels[kind]):
            if name:
                groups[name, fips[row][:2]].append(row)
        for (name, state), rows in sorted(groups.items(), key=lambda g: -people[g[1]].sum()):
            weights = people[rows] if people[rows].any() else None
            lon, lat = (np.average(axis[rows], weights=weights) for axis in (zones.lon, zones.lat))
            if kind == "county":
                titled = re.search(r"(?i) (county|parish|borough|city|municipio)$", name)
                title = name if titled else f"{name} County"
                spellings, codes = [name, title], [fips[rows[0]]]
            else:
                counties = sorted(filter(None, {self._labels["county"][row] for row in rows}))
                within = [f"{name} {one}{word}" for one in counties for word in ("", " county")]
                title, spellings, codes = name, [name, *within], []
            stated = [f"{one} {word}" for one in spellings for word in _STATES.get(state, ())]
            entry = Entry(title, kind, round(float(lon), 6), round(float(lat), 6))
            yield entry, [*spellings, *stated, *codes]


_kept: WeakKeyDictionary[Build, Gazetteer] = WeakKeyDictionary()


def gazetteer(build: Build) -> Gazetteer:
    if build not in _kept:
        _kept[build] = Gazetteer(build)
    return _kept[build]


def _sites(build: Build) -> Iterator[tuple[Entry, list[str]]]:
    for table, kind in (("stores", "store"), ("centers", "center")):
        for row in build.tables[table].select(["id", "name", "lon", "lat"]).to_pylist():
            yield Entry(row["name"] or row["id"], kind, row["lon"], row["lat"]), [row["id"]]


def _key(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'\u2019")
    return " ".join(re.findall(r"\w+", bare))
