"""The data that a fit is made from, and whether that has changed since the saved fit."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from candy_engine.attributes import attributes_in
from candy_engine.forecasting.openings.chain import QUARTER, PastChain
from candy_engine.model.columns import floats
from candy_engine.model.market import Market
from candy_engine.model.trade import WEEKS_A_YEAR
from warehouse.fit.openings import Impacts, past_chain
from warehouse.market.settings import SavedFit
from warehouse.tables.history.weekly import history_of

_IF_ANY = ("openings", "impacts")  # parts that have a digest only where the market has some


@dataclass(frozen=True)
class FitData:
    name: str  # of the market
    market: Market
    tables: dict[str, pa.Table]
    saved: SavedFit | None
    impacts: Impacts = field(default_factory=dict)

    @cached_property
    def chain(self) -> PastChain | None:
        history = history_of(self.tables)
        return past_chain(history, self.market, self.tables) if history else None

    @cached_property
    def store_columns(self) -> list[str]:
        return sorted({column for store in self.market.stores for column in store.attributes})

    @cached_property
    def shared_columns(self) -> list[str]:
        """Those that candidates have too. The others may be known only once a store trades."""
        return sorted({*self.site_columns} & {*self.store_columns})

    @cached_property
    def site_columns(self) -> list[str]:
        sites = map(attributes_in, self.tables["candidates"]["attributes"].to_pylist())
        return sorted({column for site in sites for column in site})

    @cached_property
    def digests(self) -> dict[str, str]:
        """A hash of each part of the data that a fit depends on. Names and costs are not included.

        Market folders store these, so a change to a part makes every saved fit look stale.
        """
        market, stores = self.market, self.tables["stores"].sort_by("id")
        zones, travel, ours, others = market.zones, market.travel, market.chain, market.competitors
        stores = self._without_history(stores)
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
        return (
            {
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
            | self._openings_digests()
            | self._history_digest()
        )

    def _without_history(self, stores: pa.Table) -> pa.Table:
        """The stores, less the sales that come from the history, which change with every week."""
        derived = pc.is_in(stores["id"], pa.array(self._sold_by_history, pa.string()))
        for name in ("sales", "months", "sales_until"):
            stated = pc.if_else(derived, pa.scalar(None, stores[name].type), stores[name])
            stores = stores.set_column(stores.column_names.index(name), name, stated)
        return stores

    @cached_property
    def _sold_by_history(self) -> list[str]:
        """The ids of the open stores whose sales are the history's last twelve months."""
        rows = self.tables["store_history"].select(["id", "sales"]).to_pylist()
        derived = {row["id"]: row["sales"] for row in rows if row["sales"] is not None}
        stores = self.tables["stores"].select(["id", "sales"]).to_pylist()
        return [row["id"] for row in stores if derived.get(row["id"], -1) == row["sales"]]

    def _history_digest(self, saved: str = "") -> dict[str, str]:
        """The day after the history's end, and a hash of the year before it.

        Given the `saved` one, it is of that same year, until a quarter more has been added.
        """
        if not (self._sold_by_history and self.chain):
            return {}
        history = self.chain.history
        end = history.weeks
        with suppress(ValueError):
            then = history.week_of(date.fromisoformat(saved.partition(" ")[0]))
            end = then if max(end - QUARTER, 0) < then <= end else end
        sold = history.sales[np.isin(history.stores, self._sold_by_history)]
        year = np.nansum(sold[:, max(end - WEEKS_A_YEAR, 0) : end], axis=1)
        return {"history": f"{history.day(end)} {_digest(year)}"}

    def _openings_digests(self) -> dict[str, str]:
        """Of the weeks that are compared, which are whole quarters. Most new weeks change none."""
        found = {}
        stated = sorted((store, *one) for store, own in self.impacts.items() for one in own.items())
        if stated:
            found["impacts"] = _digest(_bytes(repr(stated)))
        if (chain := self.chain) and chain.with_neighbours:
            history, parts = chain.history, []
            for row, week, before, after, _ in chain.with_neighbours:
                sold = history.sales[
                    [row, *chain.neighbours(row, week)], week - before : week + after
                ]
                parts.append(
                    [history.day(week).toordinal(), before, after, *np.nansum(sold, axis=1)]
                )
            found["openings"] = _digest(*parts)
        return found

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
        saved = self.saved.data
        now |= self._history_digest(saved.get("history", ""))
        changed = [part for part, then in saved.items() if now.get(part, then) != then]
        return changed + [part for part in _IF_ANY if (part in saved) != (part in now)]


def _bytes(text: str) -> list[int]:
    return list(text.encode())


def _digest(*columns: ArrayLike) -> str:
    digest = hashlib.sha256()
    for column in columns:
        # Single precision hides the last bits, in which machines' logarithms differ.
        digest.update(np.nan_to_num(np.asarray(column, "<f4"), nan=-1).tobytes() + b"|")
    return digest.hexdigest()[:12]
