"""The data that a fit is made from, and whether that has changed since the saved fit."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from candy_engine.attributes import attributes_in
from candy_engine.model.columns import floats
from candy_engine.model.market import Market
from warehouse.market.settings import SavedFit


@dataclass(frozen=True)
class FitData:
    name: str  # of the market
    market: Market
    tables: dict[str, pa.Table]
    saved: SavedFit | None

    @cached_property
    def store_columns(self) -> list[str]:
        return sorted({column for store in self.market.stores for column in store.attributes})

    @cached_property
    def shared_columns(self) -> list[str]:
        """Those that candidates have too. The others may be known only once a store trades."""
        sites = map(attributes_in, self.tables["candidates"]["attributes"].to_pylist())
        return sorted({column for site in sites for column in site} & {*self.store_columns})

    @cached_property
    def digests(self) -> dict[str, str]:
        """A hash of each part of the data that a fit depends on. Names and costs are not included.

        Market folders store these, so a change to a part makes every saved fit look stale.
        """
        market, stores = self.market, self.tables["stores"].sort_by("id")
        zones, travel, ours, others = market.zones, market.travel, market.chain, market.competitors
        opened = [day.toordinal() if day else 0 for day in stores["opened"].to_pylist()]
        # Only where a file shows the period, so that fits saved without one keep their digest.
        ends = [day.toordinal() for day in stores["sales_until"].drop_null().to_pylist()]
        sizes = (zones.households, zones.stated_demand, zones.log_income, zones.child_excess)
        of_zones = zones.lon, zones.lat, *sizes, zones.segment_share
        # That there is a buffer counts, and not its width, which a fit's own reach may change.
        buffered = [[1]] * (not self.tables["tracts"]["in_area"].to_numpy().all())
        customers = self.tables["customers"].sort_by(
            [("store_id", "ascending"), ("geoid", "ascending")]
        )
        return {
            "stores": _digest(ours.lon, ours.lat, ours.size, ours.carries),
            "sales": _digest(floats(stores, "sales"), floats(stores, "months"), opened + ends),
            "competitors": _digest(others.lon, others.lat, others.size, others.carries),
            "zones": _digest(*(column[..., zones.in_area] for column in of_zones), *buffered),
            "travel": _digest(_bytes(travel.kind), [travel.speed, market.trade.min_km]),
            "formats": _digest(_bytes(repr([store.type for store in market.stores]))),
            "brands": _digest(_bytes(repr(market.competitor_brands)), market.competitor_sales),
            "jobs": _digest(zones.jobs[zones.in_area]),
            "customers": _digest(floats(customers, "visits"), floats(customers, "spend")),
        }

    def attributes_digest(self, columns: list[str]) -> str:
        values = [[store.attributes.get(one) for store in self.market.stores] for one in columns]
        return _digest(_bytes(repr([columns, values])))

    @cached_property
    def changed(self) -> list[str]:
        """The parts of the data that have changed since the saved fit."""
        if not self.saved:
            return []
        columns = sorted((self.saved.options or {}).get("attributes") or self.shared_columns)
        now = self.digests | {"attributes": self.attributes_digest(columns)}
        return [part for part, then in self.saved.data.items() if now.get(part, then) != then]


def _bytes(text: str) -> list[int]:
    return list(text.encode())


def _digest(*columns: ArrayLike) -> str:
    digest = hashlib.sha256()
    for column in columns:
        # Single precision hides the last bits, in which machines' logarithms differ.
        digest.update(np.nan_to_num(np.asarray(column, "<f4"), nan=-1).tobytes() + b"|")
    return digest.hexdigest()[:12]
