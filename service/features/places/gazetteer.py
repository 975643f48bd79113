"""The names that a market knows offline, and the zone that holds a point."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from candy_engine.model.travel import haversine_km
from candy_engine.model.zones import Zones
from service.core.caching import cached_per_build
from warehouse.build.published import Build
from warehouse.national.nearby import nearest_rows
from warehouse.national.places import read_point
from warehouse.national.states import STATES
from warehouse.national.towns import NEAR, is_countryside, landmarks

_SLIVER_DEGREES = 0.001  # simplified outlines leave gaps of up to about 100 m
_IN_US_KM = 30
_STATE_CODES = {state.postal.lower() for state in STATES.values()}


class Entry(NamedTuple):
    name: str
    kind: str
    lon: float
    lat: float
    geoid: str | None = None
    """Set where the entry is itself a zone."""
    source: str = "market"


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

    @cached_property
    def states(self) -> frozenset[str]:
        """The FIPS codes of the US states that the zones lie in or beside."""
        known, points = landmarks(), np.column_stack([self._zones.lon, self._zones.lat])
        rows, km = nearest_rows(points, known.select("lon", "lat").to_numpy(), _IN_US_KM)
        return frozenset(known["county"][rows[np.isfinite(km)]].str.head(2))

    def in_area(self, geoid: str | None) -> bool:
        return geoid is not None and bool(self._zones.in_area[self._zones.row_of[geoid]])

    def exact(self, query: str) -> list[Entry]:
        """The entries with this name or id, ignoring case, accents and punctuation."""
        if re.search(r"[.,]", query) and (point := read_point(query)):
            lat, lon = point
            if self._zones.covers(lat, lon) and not self._zones.covers(lon, lat):
                lat, lon = lon, lat
            self._zones.check_point("the query", lon, lat)
            return [Entry(f"{lat}, {lon}", "point", lon, lat)]
        key = _key(query)
        # A spreadsheet drops the leading zero of states 01 to 09.
        row = self._zones.row_of.get(query, self._row_of.get(key, self._row_of.get(f"0{key}")))
        zone = [] if row is None else [self._zone(row)]
        return zone + self._aliases.get(key, []) if key else []

    def partial(self, query: str, limit: int) -> list[Entry]:
        """Names that begin with the query, then names with such a word."""
        if not (key := _key(query)):
            return []
        names = [name for name in self._named if name.startswith(key)]
        names += [name for name in self._named if f" {key}" in name]
        found = [entry for name in names for entry in self._named[name]]
        rows = [row for geoid, row in self._row_of.items() if geoid.startswith(key)]
        found += map(self._zone, rows[:limit] if re.search(r"\d", key) else [])
        return list(dict.fromkeys(found))

    def spelt_like(self, query: str, limit: int) -> list[Entry]:
        # Neither a street address nor a namesake in another state is a misspelling.
        if (
            not (key := _key(query))
            or re.search(r"[\d,]", query)
            or key.split()[-1] in _STATE_CODES
        ):
            return []
        close = get_close_matches(key, self._named, limit, cutoff=0.82)
        return [entry for name in close for entry in self._named[name]]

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
        """Each place or county at its center of population, with its other spellings."""
        zones, people = self._zones, np.nan_to_num(self._zones.pop)
        fips = [
            geoid[:5] if re.fullmatch(r"\d{11,15}", geoid) else self._fips for geoid in zones.ids
        ]
        groups: dict[tuple[str, str], list[int]] = defaultdict(list)
        for row, name in enumerate(self._labels[kind]):
            if name and not (name.startswith(NEAR) and is_countryside(name)):
                groups[name, fips[row][:2]].append(row)
        for (name, state), rows in sorted(groups.items(), key=lambda g: -people[g[1]].sum()):
            bare = re.sub(r", [A-Z]{2}$", "", name)  # a state tells namesakes apart
            if kind == "county":
                titled = re.search(r"(?i) (county|parish|borough|city|municipio)$", bare)
                full = bare if titled else f"{bare} County"
                title, spellings, codes = name.replace(bare, full), [bare, full], [fips[rows[0]]]
            else:
                counties = sorted(filter(None, {self._labels["county"][row] for row in rows}))
                within = [f"{bare} {one}{word}" for one in counties for word in ("", " county")]
                title, spellings, codes = name, [bare, *within], []
            stated = [f"{one} {word}" for one in spellings for word in STATES.get(state, ())]
            entry = Entry(title, kind, *center_of_population(zones, rows))
            yield entry, [*spellings, *stated, *codes]


gazetteer = cached_per_build(Gazetteer)


def center_of_population(zones: Zones, rows: list[int]) -> tuple[float, float]:
    """The longitude and latitude of these zones' mean point, weighted by their residents."""
    people = np.nan_to_num(zones.pop[rows])
    weights = people if people.any() else None
    lon, lat = (np.average(axis[rows], weights=weights) for axis in (zones.lon, zones.lat))
    return round(float(lon), 6), round(float(lat), 6)


def _sites(build: Build) -> Iterator[tuple[Entry, list[str]]]:
    for table, kind in (("stores", "store"), ("centers", "center")):
        for row in build.tables[table].select(["id", "name", "lon", "lat"]).to_pylist():
            yield Entry(row["name"] or row["id"], kind, row["lon"], row["lat"]), [row["id"]]


def _key(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'\u2019")
    return " ".join(re.findall(r"\w+", bare))
