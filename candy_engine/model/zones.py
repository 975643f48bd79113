"""The places where demand lives, as arrays in id order."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from candy_engine.errors import InputError, check_range, unknown
from candy_engine.jit import Flags, Floats, entry_rows
from candy_engine.model.columns import amounts, floats, labels, require, sorted_by_id
from candy_engine.model.trade import Trade
from candy_engine.model.travel import StraightLines
from candy_engine.wording import by_reader, labelled

PEOPLE_PER_HOUSEHOLD = 2.5
INCOME_FLOOR = 10_000.0
_EDGE_DEGREES = 0.1  # zones are held as points, and their land reaches past them
_NEIGHBOURS = 3
_LARGEST_RADIUS_KM = 10.0


class Zones:
    """Zones with the parts of the demand formula that no assumption changes.

    Those where `in_area` is false are the buffer: their people shop at stores in the area, but no
    store is planned there. `box` bounds the area's points.
    """

    def __init__(self, table: pa.Table, segments: pa.Table | None, trade: Trade) -> None:
        if table.num_rows == 0:
            raise InputError("A market needs at least one zone.")
        require(table, "zones", "lon", "lat")
        self.table, self.ids = sorted_by_id(table, "zones", "geoid")
        self.lon, self.lat = floats(self.table, "lon"), floats(self.table, "lat")
        if len(off := np.flatnonzero(~((abs(self.lon) <= 180) & (abs(self.lat) <= 90)))):
            _check_on_earth(f"zone {self.ids[off[0]]!r}", self.lon[off[0]], self.lat[off[0]])
        self._check_swaps()
        self.in_area: Flags = floats(self.table, "in_area") != 0
        if not self.in_area.any():
            raise InputError(
                "A market needs at least one zone "
                + by_reader("that is in_area.", "inside its area.")
            )
        self.box = _box(self.lon[self.in_area], self.lat[self.in_area])
        self._extent = _box(self.lon, self.lat)

        self.pop = amounts(self.table, "zones", "pop")
        self.stated_demand = amounts(self.table, "zones", "demand")
        households = amounts(self.table, "zones", "households")
        households = np.where(np.isnan(households), self.pop / PEOPLE_PER_HOUSEHOLD, households)
        self.unsized = np.isnan(households) & np.isnan(self.stated_demand)
        if self.unsized.all():
            raise InputError(
                f"The zones need one of the columns demand, households or {labelled('pop')}."
            )
        self.households = np.nan_to_num(households)
        self.jobs = np.nan_to_num(amounts(self.table, "zones", "jobs"))

        income = amounts(self.table, "zones", "median_income")
        child = amounts(self.table, "zones", "child_share", most=1)
        self.log_income = _log_income(income, self.in_area, trade.reference_income)
        self.child_excess = _child_excess(child, self.in_area, trade.reference_child_share)
        self.mostly_floored = bool((income < INCOME_FLOOR).sum() > (income >= INCOME_FLOOR).sum())
        gaps = [np.isnan(column) for column in (income, child) if not np.isnan(column).all()]
        modelled = (self.households > 0) & np.isnan(self.stated_demand)
        self.imputed = modelled & np.any(gaps, axis=0)
        self.segment_share = self._segment_shares(segments, trade)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {geoid: row for row, geoid in enumerate(self.ids)}

    @cached_property
    def radius_km(self) -> Floats:
        """Each zone's extent: half the mean distance to the three nearest points of other zones."""
        points, of_zone = np.unique(self.lon + 1j * self.lat, return_inverse=True)
        lon, lat = points.real.copy(), points.imag.copy()
        lines, farthest = StraightLines(lon, lat), 2 * _LARGEST_RADIUS_KM
        apart = np.full((len(lon), 1 + _NEIGHBOURS), farthest)  # the first is the point itself
        rows = np.arange(len(lon))
        for reach in farthest / 2.0 ** np.arange(8, -1, -1):
            start, _, km = lines.pairs(lon[rows], lat[rows], reach)
            row = entry_rows(start)
            km, rank = km[np.lexsort((km, row))], np.arange(len(km)) - start[row]
            near = rank <= _NEIGHBOURS
            apart[rows[row[near]], rank[near]] = km[near]
            rows = rows[np.diff(start) <= _NEIGHBOURS]
        radius: Floats = apart[of_zone, 1:].mean(axis=1) / 2
        return radius

    def row(self, geoid: str) -> int:
        if geoid not in self.row_of:
            raise unknown("zone", geoid, self.ids)
        return self.row_of[geoid]

    def covers(self, lon: Any, lat: Any) -> Any:
        """Whether a point, or each of an array of them, lies in the area or its buffer."""
        (west, south, east, north), edge = self._extent, _EDGE_DEGREES
        return (
            (west - edge <= lon)
            & (lon <= east + edge)
            & (south - edge <= lat)
            & (lat <= north + edge)
        )

    def place_at(self, lon: float, lat: float) -> str | None:
        """The place of the zone nearest to a point in the market, where zones have places."""
        if "place" not in self.table.column_names or not self.covers(lon, lat):
            return None
        east = (self.lon - lon) * math.cos(math.radians(lat))
        place = self.table["place"][int((east**2 + (self.lat - lat) ** 2).argmin())].as_py()
        return str(place).removeprefix("Unincorporated ") if place else None

    def check_point(self, what: str, lon: float, lat: float) -> None:
        """Refuse a point that is not on Earth, or whose longitude and latitude look swapped."""
        if self.covers(lon, lat):
            return
        if self.covers(lat, lon):
            raise InputError(
                f"The longitude and latitude of {what} look swapped: {labelled('lon')} {lon:g},"
                f" {labelled('lat')} {lat:g} is outside the market, and {labelled('lon')} {lat:g},"
                f" {labelled('lat')} {lon:g} is inside it."
            )
        _check_on_earth(what, lon, lat)

    def check_sign(self, what: str, lon: float, lat: float) -> None:
        """Refuse a proposed point that would lie in the market, but for a minus sign."""
        if self.covers(lon, lat):
            return
        for axis, given, mended in (
            ("longitude", lon, (-lon, lat)),
            ("latitude", lat, (lon, -lat)),
        ):
            if self.covers(*mended):
                raise InputError(
                    f"The {axis} of {what}, {given:g}, is far outside the market, while"
                    f" {-given:g} is inside it. Check its minus sign."
                )

    def _check_swaps(self) -> None:
        """Refuse a zone with swapped coordinates. It would stretch `box` and hide other swaps."""
        lon, lat = np.median(self.lon), np.median(self.lat)
        far = abs(self.lon - lon) + abs(self.lat - lat)
        if len(rows := np.flatnonzero(far > 10 + 4 * (abs(self.lat - lon) + abs(self.lon - lat)))):
            raise InputError(
                f"The longitude and latitude of zone {self.ids[rows[0]]!r} look swapped:"
                f" {labelled('lon')} {self.lon[rows[0]]:g}, {labelled('lat')}"
                f" {self.lat[rows[0]]:g} is far from the rest."
            )

    def _segment_shares(self, table: pa.Table | None, trade: Trade) -> Floats:
        shares = np.full((len(trade.segments), len(self)), np.nan)
        if table is not None:
            rows = [self.row(geoid) for geoid in labels(table, "segments", "geoid")]
            names = labels(table, "segments", "segment")
            index = {name: trade.segment_index(name) - trade.first_specialty for name in set(names)}
            shares[[index[name] for name in names], rows] = amounts(table, "segments", "share", 1)
        return shares


def _check_on_earth(what: str, lon: float, lat: float) -> None:
    if math.isfinite(lat) and abs(lon) <= 90 < abs(lat) <= 180:
        raise InputError(f"The latitude of {what} is {lat:g}; are longitude and latitude swapped?")
    check_range(f"The longitude of {what}", float(lon), -180, 180)
    check_range(f"The latitude of {what}", float(lat), -90, 90)


def _box(lon: Floats, lat: Floats) -> tuple[float, float, float, float]:
    return lon.min(), lat.min(), lon.max(), lat.max()


def _log_income(income: Floats, in_area: Flags, reference: float | None) -> Floats:
    """log(income / reference), which is by default the area's median; 0 where it is unknown."""
    known = np.sort(income[in_area & ~np.isnan(income)])
    if not (reference or len(known)):
        return np.zeros(len(income))
    median = reference or known[len(known) // 2] or INCOME_FLOOR
    ratio: Floats = np.maximum(np.nan_to_num(income, nan=median), INCOME_FLOOR) / median
    return np.log(ratio)


def _child_excess(child: Floats, in_area: Flags, reference: float | None) -> Floats:
    """How far a zone's child share is above the reference, which is by default the area's mean."""
    if reference is None and np.isnan(child[in_area]).all():
        return np.zeros(len(child))
    mean = float(np.nanmean(child[in_area])) if reference is None else reference
    return (np.nan_to_num(child, nan=mean) - mean) / max(mean, 0.01)
