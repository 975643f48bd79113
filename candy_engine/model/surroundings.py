"""What lies around a site: households, their income, and competitors, in straight lines.

No store of ours counts, and a scenario changes none of it. So a site's pull does not depend on
which other stores are open, which the planner's gains and proofs rest on.
"""

import math
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Floats, entry_rows
from candy_engine.model.learned import Nearby
from candy_engine.model.travel import EARTH_KM, StraightLines
from candy_engine.model.zones import Zones

_FADES_OUT = 4.0  # in scales: nothing farther counts
_CELLS_A_SCALE = 3
_OF_A_ZONES_RADIUS = 0.4  # the distance to a zone's people from its own point
_SITES_AT_ONCE = 8192


class _Cells(NamedTuple):
    """Points merged on a grid, so that the work for a site does not grow with the scale."""

    lines: StraightLines
    weight: Floats
    spread_km: Floats
    value: Floats


class Surroundings:
    def __init__(self, zones: Zones, lon: Floats, lat: Floats, shops: Floats) -> None:
        """The arrays give the competitors' points, and how many shops each stands for."""
        self._zones, self._competitors = zones, (lon, lat, shops)
        self._cells: dict[tuple[bool, float], _Cells | None] = {}

    def measure(self, kind: Nearby, km: float, lon: Floats, lat: Floats) -> Floats:
        """For each point, a log count or a mean log income. Weights fade as `exp(-d / km)`."""
        sums = np.zeros((2, len(lon)))
        if cells := self._merged(kind == "competitors", km):
            for low in range(0, len(lon), _SITES_AT_ONCE):
                some = slice(low, low + _SITES_AT_ONCE)
                start, cell, away = cells.lines.pairs(lon[some], lat[some], _FADES_OUT * km)
                fade = np.exp(-np.hypot(away, cells.spread_km[cell]) / km) - math.exp(-_FADES_OUT)
                site, weight = entry_rows(start), cells.weight[cell] * fade.clip(0)
                sums[0, some] = np.bincount(site, weight, len(start) - 1)
                sums[1, some] = np.bincount(site, weight * cells.value[cell], len(start) - 1)
        weights: Floats = sums[0]
        if kind == "competitors":
            return np.log1p(weights)
        # A few households everywhere keep an empty place finite, and its income at the region's.
        count = weights + (0.06 * float(self._households[self._zones.in_area].mean()) or 1.0)
        measured: Floats = np.log(count) if kind == "households" else sums[1] / count
        return measured

    @property
    def _households(self) -> Floats:
        zones = self._zones
        return zones.households if zones.households.any() else np.nan_to_num(zones.stated_demand)

    def _merged(self, competitors: bool, km: float) -> _Cells | None:
        if (key := (competitors, km)) not in self._cells:
            if competitors:
                lon, lat, shops = self._competitors
                self._cells[key] = _cells(lon, lat, km, shops, *np.zeros((2, len(lon))))
            else:
                zones = self._zones
                figures = self._households, _OF_A_ZONES_RADIUS * zones.radius_km, zones.log_income
                self._cells[key] = _cells(zones.lon, zones.lat, km, *figures)
        return self._cells[key]


def _cells(
    lon: Floats, lat: Floats, km: float, weight: Floats, spread_km: Floats, value: Floats
) -> _Cells | None:
    if not (counts := weight > 0).any():
        return None
    degrees = math.degrees(km / _CELLS_A_SCALE / EARTH_KM)
    east, north = (np.floor(axis[counts] / degrees).astype(np.int64) for axis in (lon, lat))
    _, cell = np.unique(east * (np.ptp(north) + 1) + north, return_inverse=True)
    total = np.bincount(cell, weight[counts]).astype(np.float64)
    lon, lat, spread_km, value = (
        np.bincount(cell, (weight * each)[counts]) / total for each in (lon, lat, spread_km, value)
    )
    return _Cells(StraightLines(lon, lat), total, spread_km, value)
