"""A store's trade area as its customers show it, beside the model's."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ints
from candy_engine.model.outcome import Outcome
from candy_engine.model.travel import haversine_km


class Observed(NamedTuple):
    """Visits or dollars from zones to open stores, by their rows."""

    store: Ints
    zone: Ints
    amount: Floats
    area: Ints
    """For every zone of the market, the area in which its customers were counted."""


class TradeArea(NamedTuple):
    """The zones that have a share of a store's trade in either account. Each adds up to 1, or 0."""

    zone: Ints
    km: Floats
    in_reach: Flags
    observed: Floats
    modelled: Floats

    @property
    def overlap(self) -> float:
        """The share of the trade that both put in the same place."""
        return float(np.minimum(self.observed, self.modelled).sum())

    @property
    def beyond_reach(self) -> float:
        return float(self.observed[~self.in_reach].sum())

    def trip_km(self, shares: Floats, part: float) -> float | None:
        """The trip within which that part of the trade lives."""
        if not shares.any():
            return None
        order = np.argsort(self.km, kind="stable")
        within = np.cumsum(shares[order]) / shares.sum()
        return float(self.km[order[np.searchsorted(within, part - 1e-9)]])

    @classmethod
    def pooled(cls, areas: Sequence["TradeArea"], weights: Floats) -> "TradeArea":
        """Several stores' trade areas as one, in which a zone appears once for each store."""
        joined = cls(*(np.concatenate(column) for column in zip(*areas, strict=True)))
        weight = np.repeat(weights / weights.sum(), [len(area.zone) for area in areas])
        return joined._replace(observed=joined.observed * weight, modelled=joined.modelled * weight)


def trade_areas(outcome: Outcome, observed: Observed) -> Iterator[tuple[int, TradeArea]]:
    """For each store that has customers, its row and its trade area.

    Only an area's sum was observed. So both accounts are summed by area and then shared among its
    zones by households, and a model that is right agrees however coarse the areas are.
    """
    zones, flows, reach = outcome.market.zones, outcome.flows, outcome.assumptions.max_km
    homes = (zones.households if zones.households.any() else outcome.demand.sum(axis=0)) + 1e-9
    in_area = np.bincount(observed.area, homes)
    part = homes / in_area[observed.area]
    pairs = outcome.market.pairs(outcome.outlets, reach)

    def shares(zone: Ints, amount: Floats) -> Floats:
        sums = np.bincount(observed.area[zone], amount, len(in_area))
        return sums[observed.area] * part / (sums.sum() or 1)

    count = len(outcome.stores)
    rows = zip(_rows_by(observed.store, count), _rows_by(flows.store, count), strict=True)
    for store, (seen, sold) in enumerate(rows):
        if not observed.amount[seen].any():
            continue
        real = shares(observed.zone[seen], observed.amount[seen])
        modelled = shares(flows.zone[sold], flows.captured[sold])
        zone = np.flatnonzero(real + modelled)
        trips, near = np.full(len(zones), np.nan), slice(*pairs.start[store : store + 2])
        trips[pairs.zone[near]] = pairs.km[near]
        in_reach = ~np.isnan(trips[zone])
        # No trip past the reach was routed, so a straight line stands in for it.
        at = outcome.outlets.lon[store], outcome.outlets.lat[store]
        far = np.maximum(haversine_km(zones.lon[zone], zones.lat[zone], *at), reach)
        km = np.where(in_reach, trips[zone], far)
        yield (
            store,
            TradeArea(zone, km, in_reach | (modelled[zone] > 0), real[zone], modelled[zone]),
        )


def _rows_by(store: Ints, count: int) -> list[Ints]:
    order = np.argsort(store, kind="stable")
    return np.split(order, np.searchsorted(store[order], np.arange(1, count)))[:count]
