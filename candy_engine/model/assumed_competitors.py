"""Competitors that are assumed where the list of them stops short of the demand.

A row stands for a number of shops, which may be a fraction. They have the mix of sizes, goods and
brands that the listed shops have, so the row pulls as that many of them do on average.
"""

import numpy as np
import pyarrow as pa

from candy_engine.jit import Flags, Floats, Ints, entry_rows
from candy_engine.model.columns import amounts, floats, require
from candy_engine.model.travel import Pairs, StraightLines, Travel, haversine_km
from candy_engine.model.zones import Zones


class AssumedCompetitors:
    """A row for each point and `kind`. Shops are of one kind if they carry the same categories."""

    def __init__(self, table: pa.Table | None, sizes: Floats, carries: Flags) -> None:
        """`table` has `lon`, `lat` and `shops`. The arrays describe the listed competitors."""
        lon = lat = shops = np.empty(0)
        if table is not None:
            require(table, "assumed_competitors", "lon", "lat", "shops")
            shops = amounts(table, "assumed_competitors", "shops")
            lon, lat = (floats(table, name)[shops > 0] for name in ("lon", "lat"))
            shops = shops[shops > 0]
        kinds, kind_of = np.unique(carries, axis=0, return_inverse=True)
        is_of_kind = kind_of.ravel() == np.arange(len(kinds) if len(lon) else 0)[:, None]
        self._sizes: Floats = is_of_kind * sizes  # kinds x listed shops
        counts = is_of_kind.sum(axis=1)

        self.kind: Ints = np.repeat(np.arange(len(counts)), len(lon))
        self.lon, self.lat = np.tile(lon, len(counts)), np.tile(lat, len(counts))
        self.shops: Floats = np.outer(counts / max(len(sizes), 1), shops).ravel()
        self.size: Floats = (self._sizes.sum(axis=1) / counts)[self.kind]
        self.carries: Flags = kinds[self.kind]

    def appeal(self, of_listed: Floats) -> Floats:
        """The factor on each row's pull: its shops, times their mean appeal weighted by size."""
        mean = self._sizes @ of_listed / self._sizes.sum(axis=1)
        appeal: Floats = self.shops * mean[self.kind]
        return appeal

    def mixes(self, of_listed: Floats) -> Floats:
        """Kinds x listed shops: each one's part in the mean appeal of a kind."""
        parts = self._sizes * of_listed
        mixes: Floats = parts / parts.sum(axis=1, keepdims=True)
        return mixes

    def after(
        self, listed: Pairs, shops: tuple[Floats, Floats], zones: Zones, travel: Travel, km: float
    ) -> Pairs:
        """The pairs of the `listed` shops, whose points are given, and then those of these rows.

        No matrix has trips to a shop that is assumed, and routing them would be false precision.
        So they are straight lines, times the usual detour to a listed shop.
        """
        lines, detour = travel, 1.0
        if travel.kind != "straight":
            lines, shop = StraightLines(zones.lon, zones.lat), entry_rows(listed.start)
            straight = haversine_km(
                zones.lon[listed.zone], zones.lat[listed.zone], shops[0][shop], shops[1][shop]
            )
            if (apart := (straight > 1) & (listed.km > 0)).any():
                detour = float(np.median(listed.km[apart] / straight[apart]))
        own = lines.pairs(self.lon, self.lat, km / detour)
        return Pairs(
            np.concatenate([listed.start, listed.start[-1] + own.start[1:]]),
            np.concatenate([listed.zone, own.zone]),
            np.concatenate([listed.km, own.km * detour]),
        )
