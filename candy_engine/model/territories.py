"""Protected territories: circles and areas in which only their owner may open a store."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from candy_engine import limits
from candy_engine.attributes import attribute_value
from candy_engine.errors import InputError, check_range, unknown
from candy_engine.frames import number, records_in
from candy_engine.jit import Floats, Ints
from candy_engine.model.columns import require
from candy_engine.model.scenario import Store
from candy_engine.model.travel import haversine_km
from candy_engine.model.zones import Zones
from candy_engine.wording import by_reader, labelled

_OWNER_COLUMNS = ("owner", "franchisee")
_KM_A_DEGREE = 111.0  # of latitude, at the least


class Territory(NamedTuple):
    """A circle around its point, or else the area of `wkb`, whose middle is its point."""

    owner: str
    store_id: str | None
    lon: float
    lat: float
    radius_km: float
    wkb: bytes | None
    south: float
    north: float

    def holds(self, lon: Floats, lat: Floats) -> Any:
        if self.wkb is None:
            return haversine_km(lon, lat, self.lon, self.lat) < self.radius_km
        import shapely  # slow to load

        # Parsed for each call, as a prepared shape may not be shared between threads.
        return shapely.intersects_xy(shapely.from_wkb(self.wkb), lon, lat)


class Territories:
    """From rows that each have an `owner`, and a `geometry` or a `radius_km`.

    `geometry` is WKB or WKT in degrees. A circle is around `lon` and `lat`, or else around the
    store `store_id`. Owners are matched as attributes are, whatever their case.
    """

    def __init__(self, table: pa.Table | None, stores: Sequence[Store], zones: Zones) -> None:
        if table is not None:
            require(table, "territories", "owner")
            check_range("The number of territories", table.num_rows, 0, limits.TERRITORIES)
        rows = [] if table is None else records_in(table)
        self._spelled: dict[float | str | None, str] = {}
        by_id = {store.id: store for store in stores}
        self.all: list[Territory] = []
        for row in rows:
            if (key := attribute_value(row["owner"])) is None:
                raise InputError(f"{row['owner']!r} names no owner of a territory.")
            owner = self._spelled.setdefault(key, str(row["owner"]).strip())
            self.all.append(one := _territory(row, owner, by_id))
            zones.check_point(f"the territory of {owner!r}", one.lon, one.lat)
        self.owners = sorted(self._spelled.values())
        self._bands = np.array([(one.south, one.north) for one in self.all]).reshape(-1, 2)

    def __len__(self) -> int:
        return len(self.all)

    def owner_named(self, name: str) -> str:
        if (owner := self._spelled.get(attribute_value(name))) is None:
            raise unknown("owner", name, self.owners)
        return owner

    def stated_owner(self, store: Store) -> str | None:
        """The owner of territories that a store's or a site's own column names."""
        return self._spelled.get(_stated(store))

    def covering(self, lon: Floats, lat: Floats) -> Iterator[tuple[Territory, Ints]]:
        """Each territory that holds any of the points, with their positions."""
        order = np.argsort(lat, kind="stable")
        first = np.searchsorted(lat[order], self._bands[:, 0], "left")
        last = np.searchsorted(lat[order], self._bands[:, 1], "right")
        for at in np.flatnonzero(last > first).tolist():
            near = order[first[at] : last[at]]
            if len(inside := near[self.all[at].holds(lon[near], lat[near])]):
                yield self.all[at], inside

    def encroached(self, sites: Sequence[Store], own: Sequence[str | None]) -> list[list[str]]:
        """For each site, the owners in whose territories it lies, other than its `own`."""
        found: list[set[str]] = [set() for _ in sites]
        for territory, inside in self.covering(*_points(sites)):
            for at in inside.tolist():
                found[at].add(territory.owner)
        return [sorted(owners - {owner}) for owners, owner in zip(found, own, strict=True)]

    def owners_of(self, stores: Sequence[Store]) -> dict[str, str]:
        """By id, the owner of each store that has one.

        A row that names the store counts first, and then the store's own column. An owner who gets
        no store in either way has the unclaimed ones inside its territories. Where such territories
        overlap, a store goes to the one whose middle is nearest.
        """
        named = {one.store_id: one.owner for one in reversed(self.all)}
        found = {s.id: o for s in stores if (o := named.get(s.id) or self.stated_owner(s))}
        settled = {*found.values(), *(one.owner for one in self.all if one.store_id)}
        free = [s for s in stores if s.id not in found and _stated(s) is None]
        lon, lat = _points(free)
        least = np.full(len(free), np.inf)
        for territory, inside in self.covering(lon, lat):
            if territory.owner not in settled:
                km = haversine_km(lon[inside], lat[inside], territory.lon, territory.lat)
                found |= {free[at].id: territory.owner for at in inside[km < least[inside]]}
                least[inside] = np.minimum(least[inside], km)
        return found


def _stated(store: Store) -> float | str | None:
    return next((store.attributes[c] for c in _OWNER_COLUMNS if c in store.attributes), None)


def _points(stores: Sequence[Store]) -> tuple[Floats, Floats]:
    lon, lat = np.array([(s.lon, s.lat) for s in stores], np.float64).reshape(-1, 2).T
    return lon, lat


def _territory(row: dict[str, Any], owner: str, stores: dict[str, Store]) -> Territory:
    store_id = None if row.get("store_id") is None else str(row["store_id"])
    if outline := row.get("geometry") or row.get("wkt"):
        import shapely

        parse = shapely.from_wkb if isinstance(outline, bytes) else shapely.from_wkt
        shape = parse(outline if isinstance(outline, bytes) else str(outline), on_invalid="ignore")
        shape = shapely.make_valid(shape, method="structure", keep_collapsed=False)
        if shapely.get_dimensions(shape) != 2 or shape.is_empty:
            raise InputError(f"The geometry of a territory of {owner!r} is not an area.")
        middle, (_, south, _, north) = shape.centroid, shape.bounds
        return Territory(owner, store_id, middle.x, middle.y, 0.0, shape.wkb, south, north)
    if row.get("radius_km") is None:
        raise InputError(
            f"A territory of {owner!r} needs "
            + by_reader("a geometry or a radius_km.", "a shape or a radius.")
        )
    km = number(row["radius_km"], "radius_km", "territories")
    check_range(
        f"The {labelled('radius_km')} of a territory of {owner!r}", km, 0, limits.TERRITORY_KM
    )
    if row.get("lon") is not None and row.get("lat") is not None:
        lon, lat = (number(row[name], name, "territories") for name in ("lon", "lat"))
    elif store_id in stores:
        lon, lat = stores[store_id].lon, stores[store_id].lat
    elif store_id:
        raise unknown("store", store_id, stores)
    else:
        raise InputError(
            f"A territory of {owner!r} needs "
            + by_reader("lon and lat, or a store_id.", "coordinates, or a store.")
        )
    reach = km / _KM_A_DEGREE
    return Territory(owner, store_id, lon, lat, km, None, lat - reach, lat + reach)
