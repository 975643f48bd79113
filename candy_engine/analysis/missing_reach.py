"""How much of a site's reach a market's zones leave out."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from candy_engine.jit import Flags, Floats, entry_rows
from candy_engine.model.columns import floats
from candy_engine.model.travel import StraightLines


class MissingReach:
    def __init__(self, tracts: pa.Table) -> None:
        """`tracts` cover all the land around: `lon`, `lat`, `households`, and whether `loaded`."""
        self.is_measured = bool(tracts.num_rows)
        self._lon, self._lat = floats(tracts, "lon"), floats(tracts, "lat")
        self._households, self._loaded = floats(tracts, "households"), floats(tracts, "loaded") > 0

    def share(self, points: Floats, km: float) -> Floats:
        """For each row of lon, lat, the part of the households within `km` that are not loaded."""
        lon, lat = np.array(points.T, np.float64, order="C")
        missing = self._within(self._left_out, ~self._loaded, lon, lat, km)
        if len(near := np.flatnonzero(missing)):
            loaded = self._within(self._held, self._loaded, lon[near], lat[near], km)
            missing[near] /= missing[near] + loaded
        return missing

    @cached_property
    def _left_out(self) -> StraightLines | None:
        return self._lines(~self._loaded)

    @cached_property
    def _held(self) -> StraightLines | None:
        return self._lines(self._loaded)

    def _lines(self, rows: Flags) -> StraightLines | None:
        return StraightLines(self._lon[rows], self._lat[rows]) if rows.any() else None

    def _within(
        self, lines: StraightLines | None, rows: Flags, lon: Floats, lat: Floats, km: float
    ) -> Floats:
        if lines is None:
            return np.zeros(len(lon))
        start, tract, _ = lines.pairs(lon, lat, km)
        sums = np.bincount(entry_rows(start), self._households[rows][tract], len(lon))
        return sums.astype(np.float64)
