"""Run the model for one scenario: demand, then capture by Huff's rule, then the supply caps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from itertools import count
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa

from candy_engine.errors import InputError, unknown
from candy_engine.jit import Floats, Ints, entry_rows
from candy_engine.model.anchoring import under_substitution
from candy_engine.model.choice import (
    captured_demand,
    chain_pull,
    part_of_chain,
    share_of,
)
from candy_engine.model.competitor_moves import moves_of
from candy_engine.model.demand import demand_by_category
from candy_engine.model.market import Anchors, Market, Outlets
from candy_engine.model.scenario import Scenario, Store
from candy_engine.model.supply import apply_caps, calendar_of, season_of
from candy_engine.model.trade import WEEKS_A_YEAR, Assumptions
from candy_engine.model.travel import haversine_km

MOVE_KM = 5.0  # over which a moved store's factor fades, as it leaves its own customers behind
_CLEARLY_SHORT = 0.9  # a fill that a fit's own error does not explain
_PROVEN: WeakKeyDictionary[Market, Floats] = WeakKeyDictionary()


class Totals(NamedTuple):
    """Dollars a year: all demand, ours before caps, after caps, and after each week's caps.

    All demand is the area's, and what our stores capture from the buffer around it. So it does not
    depend on how wide the buffer is. `share` is our revenue from the area, over the area's demand.
    """

    market: float
    captured: float
    revenue: float
    calendar_revenue: float
    share: float


class Breakdown(NamedTuple):
    """Where the market's dollars go. The five parts add up to all demand."""

    revenue: float
    lost_to_caps: float
    competitors: float
    outside: float
    out_of_reach: float


class Flows(NamedTuple):
    """Dollars from zones to our stores; the first three columns are row numbers."""

    zone: Ints
    store: Ints
    category: Ints
    captured: Floats
    revenue: Floats


def run_market(
    market: Market, assumptions: Assumptions | None = None, scenario: Scenario | None = None
) -> "Outcome":
    """Demand, capture and supply for one scenario; the defaults give the market as it stands."""
    return Outcome(market, assumptions or market.trade.assumptions, scenario or Scenario())


def run_as_fitted(market: Market) -> "Outcome":
    """The chain at the trade's `fitted` values, without its anchors and under every stated cap."""
    values = dict(market.trade.fitted or {})
    if market.travel.kind == "matrix" and "max_km" in values:  # it may be newer than the fit
        values["max_km"] = min(values["max_km"], market.travel.reach_km)
    trade = replace(market.trade.with_values(values), fitted=None)
    return run_market(market.with_trade(trade).with_anchors(None))


def _proven_capacity(market: Market) -> Floats:
    """Centers x categories: what the real sales show that each can ship in a week.

    A cap that is far too low is simply wrong, and then there is none. One that is a little too low
    is taken to be just full, so that the stores still sell what they sold.
    """
    if market.trade.fitted is None or np.isinf(market.centers.capacity).all():
        return np.zeros(market.centers.capacity.shape)
    if market not in _PROVEN:
        capped = market.with_trade(replace(market.trade, fitted=None))
        today = run_market(capped) if market.anchors else run_as_fitted(market)
        _PROVEN[market] = np.where(today.fill < _CLEARLY_SHORT, np.inf, today.need / WEEKS_A_YEAR)
    return _PROVEN[market]


class Outcome:
    """The result of `run_market`. Its arrays, in which money is dollars a year, are:

    categories x zones    `demand`, `own_pull` (our stores' as one chain), `competitor_pull`, and
                          `total_pull`, which adds the outside option to those two
    stores x categories   `captured`, before the caps
    centers x categories  `need`, `fill`, `disproved_caps`, and `capacity`, which is weekly
    stores                `revenue`, after the caps
    """

    def __init__(self, market: Market, assumptions: Assumptions, scenario: Scenario) -> None:
        self._proven = proven = _proven_capacity(market)
        market = under_substitution(market, assumptions.substitution)
        self.market, self.assumptions, self.scenario = market, assumptions, scenario
        self.stores, outlets = _open_stores(market, scenario)
        self.first_added = len(self.stores) - len(scenario.add)
        self.disproved_caps = np.isinf(proven)
        self.capacity = market.centers.capacity_under(scenario, proven)
        self.demand = demand_by_category(market.zones, market.trade, assumptions)

        self.pulls = market.pulls(outlets, assumptions)
        self.outlets = market.decide_segments(outlets, self.pulls, self.demand)
        if self.outlets is not outlets:
            self._check_stocked()
        carries, substitution = self.outlets.carries, assumptions.substitution
        self.own_pull = chain_pull(self.pulls, carries, len(market.zones), substitution)
        self.competitor_moves = moves = moves_of(market, scenario)
        self.competitor_pull = market.rival_pull(assumptions, moves.outlets, moves.closed)
        self.total_pull = self.own_pull + self.competitor_pull + assumptions.outside_option

        self.captured = captured_demand(
            self.pulls, carries, self.demand, self.own_pull, self.total_pull, substitution
        )
        supply = apply_caps(self.captured, outlets.center, self.capacity)
        self.need, self.fill, self.revenue = supply

    def _check_stocked(self) -> None:
        for store, carries in zip(self.stores, self.outlets.carries, strict=True):
            if not carries.any():
                raise InputError(
                    f"Store {store.name or store.id!r} has no specialty demand within"
                    f" {self.assumptions.max_km:g} km to take its segments from."
                    " Name its segments, or move it."
                )

    @property
    def added(self) -> list[Store]:
        """The scenario's new stores, each with its id. They are the last of `stores`."""
        return self.stores[self.first_added :]

    @property
    def closed(self) -> list[Store]:
        """The stores that the scenario closes."""
        gone = set(self.scenario.remove)
        return [store for store in self.market.stores if store.id in gone]

    def without(self, row: int) -> "Outcome":
        """The same market without that row of `stores`. The others keep their ids."""
        gone = self.stores[row]
        add = [store for store in self.added if store is not gone]
        closed = [gone.id] if len(add) == len(self.added) else []
        scenario = replace(self.scenario, add=add, remove=[*self.scenario.remove, *closed])
        return Outcome(self.market, self.assumptions, scenario)

    def capacity_by_week(self, weeks: int) -> Floats:
        """`capacity` as weeks x centers x categories, with each addition from its year on."""
        proven, centers = self._proven, self.market.centers
        year = np.arange(weeks) // WEEKS_A_YEAR
        so_far = (self.scenario.until(at + 1, at + 1) for at in range(year[-1] + 1))
        return np.array([centers.capacity_under(one, proven) for one in so_far])[year]

    def shipped(self, objective: str) -> Floats:
        """Dollars a year under an objective, as centers x categories."""
        return calendar_of(self.market.trade, objective).shipped(self.need, self.capacity)

    @cached_property
    def values(self) -> dict[str, float]:
        """The trade's `values`, with the assumptions that were run."""
        return self.market.trade.values | asdict(self.assumptions)

    @cached_property
    def area_demand(self) -> Floats:
        """`demand`, with 0 in the buffer's zones."""
        return self.demand * self.market.zones.in_area

    @cached_property
    def inflow(self) -> float:
        """What our stores capture from the buffer, before caps."""
        buffer = ~self.market.zones.in_area
        return float((self.demand * self.own_share)[:, buffer].sum()) if buffer.any() else 0.0

    @cached_property
    def totals(self) -> Totals:
        market, revenue = float(self.area_demand.sum()) + self.inflow, float(self.revenue.sum())
        calendar = float(self.shipped("calendar_revenue").sum())
        in_area, demand = revenue - self.inflow, market - self.inflow
        if self.inflow and (self.fill < 1).any():
            in_area = float(self.flows.revenue[self.market.zones.in_area[self.flows.zone]].sum())
        share = max(in_area, 0.0) / demand if demand > 0 else 0.0
        return Totals(market, float(self.captured.sum()), revenue, calendar, share)

    @cached_property
    def own_share(self) -> Floats:
        """Our share of each category in each zone, before caps."""
        return share_of(self.own_pull, self.total_pull)

    @cached_property
    def breakdown(self) -> Breakdown:
        per_pull = share_of(self.area_demand, self.total_pull)
        reached = self.own_pull + self.competitor_pull > 0
        return Breakdown(
            revenue=self.totals.revenue,
            lost_to_caps=float((self.need * (1 - self.fill)).sum()),
            competitors=float((per_pull * self.competitor_pull).sum()),
            outside=float(per_pull[reached].sum()) * self.assumptions.outside_option,
            out_of_reach=float(self.area_demand[~reached].sum()),
        )

    @cached_property
    def flows(self) -> Flows:
        outlet = entry_rows(self.pulls.start)
        sells = self.outlets.carries[outlet] & (self.demand.T[self.pulls.zone] > 0)
        pair, category = np.nonzero(sells)
        zone, store = self.pulls.zone[pair].astype(np.int64), outlet[pair]
        chain = self.own_pull[category, zone]
        part = part_of_chain(self.pulls.pull[pair], chain, self.assumptions.substitution)
        share = share_of(part, self.total_pull[category, zone])
        captured = self.demand[category, zone] * share
        revenue = captured * self.fill[self.outlets.center[store], category]
        return Flows(zone, store, category, captured, revenue)

    @cached_property
    def primary_store(self) -> Ints:
        """Per zone, the row of our store that takes the most dollars from it, or -1."""
        primary = np.full(len(self.market.zones), -1)
        stores = max(len(self.stores), 1)
        trips, trip = np.unique(self.flows.zone * stores + self.flows.store, return_inverse=True)
        zone, store = np.divmod(trips, stores)
        id_rank = np.argsort(np.argsort([store.id for store in self.stores], kind="stable"))
        taken, most = np.bincount(trip, self.flows.captured), np.zeros(len(primary))
        np.maximum.at(most, zone, taken)
        best = np.flatnonzero(taken == most[zone])
        order = best[np.lexsort((id_rank[store[best]], zone[best]))]
        first = order[np.unique(zone[order], return_index=True)[1]]
        primary[zone[first]] = store[first]
        return primary

    def demand_table(self) -> pa.Table:
        """`geoid`, `category`, `demand`, wherever there is any."""
        zone, category = np.nonzero(self.demand.T)
        return pa.table(
            {
                "geoid": _labels(self.market.zones.ids, zone),
                "category": _labels(self.market.trade.categories, category),
                "demand": self.demand[category, zone],
            }
        )

    def flow_table(self) -> pa.Table:
        """`geoid`, `store_id`, `category`, `captured`, `revenue`."""
        return pa.table(
            {
                "geoid": _labels(self.market.zones.ids, self.flows.zone),
                "store_id": _labels([store.id for store in self.stores], self.flows.store),
                "category": _labels(self.market.trade.categories, self.flows.category),
                "captured": self.flows.captured,
                "revenue": self.flows.revenue,
            }
        )

    def store_table(self) -> pa.Table:
        """Each open store with its defaults filled in, and its `captured` and `revenue`."""
        market, outlets = self.market, self.outlets
        segments = [market.segments_of(outlets, row) for row in range(len(self.stores))]
        return pa.table(
            {
                "id": pa.array([store.id for store in self.stores], pa.string()),
                "name": pa.array([store.name or store.id for store in self.stores], pa.string()),
                "type": _labels(list(market.trade.formats), outlets.format),
                "lon": outlets.lon,
                "lat": outlets.lat,
                "size": outlets.size,
                "segments": pa.array(segments, pa.list_(pa.string())),
                "dc": _labels(market.centers.ids, outlets.center),
                "captured": self.captured.sum(axis=1),
                "revenue": self.revenue,
            }
        )

    def center_table(self) -> pa.Table:
        """`dc`, `category`, `weekly_need`, `capacity` (null if unlimited), `fill`, `peak_fill`."""
        center, category = np.indices(self.capacity.shape).reshape(2, -1)
        capacity, weekly = self.capacity.ravel(), self.need.ravel() / WEEKS_A_YEAR
        peak = weekly * season_of(self.market.trade).max()
        return pa.table(
            {
                "dc": _labels(self.market.centers.ids, center),
                "category": _labels(self.market.trade.categories, category),
                "weekly_need": weekly,
                "capacity": pa.array(capacity, mask=np.isinf(capacity)),
                "fill": self.fill.ravel(),
                "peak_fill": np.where(peak > capacity, share_of(capacity, peak), 1.0),
            }
        )


def _labels(names: Sequence[str | None], rows: Ints) -> pa.Array:
    return pa.array([names[row] for row in rows.tolist()], pa.string())


def _open_stores(market: Market, scenario: Scenario) -> tuple[list[Store], Outlets]:
    """The stores that stay, in id order, then the added ones."""
    stores, outlets = market.stores, market.chain
    if market.anchors:
        outlets = outlets._replace(appeal=outlets.appeal * market.anchors.factor)
    if not (scenario.add or scenario.remove):
        return stores, outlets
    known = {store.id: row for row, store in enumerate(stores)}
    for store_id in (*scenario.remove, *filter(None, (s.replaces for s in scenario.add))):
        if store_id not in known:
            raise unknown("store", store_id, known)
    closed = set(scenario.remove)
    kept = [row for store_id, row in known.items() if store_id not in closed]
    given = Counter(store.id for store in scenario.add if store.id)
    for store_id, times in given.items():
        if times > 1:
            raise InputError(f"The id {store_id!r} is given to {times} added stores. Add it once.")
        if store_id in known and store_id not in closed:
            raise InputError(
                f"An added store has the id {store_id!r}, which is that of an open store of ours."
                " Give it another id or none, or close that store."
            )
    # A chain may have taken a plan's ids into its own stores file.
    ids = (id_ for n in count() if (id_ := f"new-{n}") not in known and id_ not in given)
    added = [replace(store, id=store.id or next(ids)) for store in _named(scenario.add, market)]
    for store in added:
        market.zones.check_sign(f"store {store.name or store.id!r}", store.lon, store.lat)
    new = _with_their_past(market, added, known) if market.anchors else market.outlets_of(added)
    outlets = Outlets.joined(outlets.take(np.array(kept, np.int64)), new)
    return [stores[row] for row in kept] + added, outlets


def _with_their_past(market: Market, added: Sequence[Store], row_of: dict[str, int]) -> Outlets:
    """An added store with a closed one's id is that store, moved.

    It keeps the attributes that it does not restate, and its factor, less so the farther it goes.
    One that `replaces` a store keeps only the factor.
    """
    assert market.anchors is not None
    moved, kept = list(added), np.ones(len(added))
    for at, store in enumerate(added):
        if (row := row_of.get(store.id)) is not None:
            moved[at] = replace(
                store, attributes={**market.stores[row].attributes, **store.attributes}
            )
        if (row := row_of.get(store.replaces or store.id)) is not None:
            km = haversine_km(
                market.chain.lon[[row]], market.chain.lat[[row]], store.lon, store.lat
            )
            kept[at] = kept_factor(market.anchors, np.array([row]), km)[0]
    outlets = market.outlets_of(moved)
    return outlets._replace(appeal=outlets.appeal * kept)


def kept_factor(anchors: Anchors, store: Ints, km: Floats) -> Floats:
    """The factor on the pull of each of these stores once it has moved so far."""
    kept: Floats = (anchors.factor[store] / anchors.level) ** np.exp(-km / MOVE_KM)
    return kept


def _named(added: Sequence[Store], market: Market) -> Iterator[Store]:
    """A store with neither a name nor an id is called after its place, as `new-3` says nothing."""
    taken = Counter(store.name for store in added)
    for store in added:
        if not (store.name or store.id):
            place = market.zones.place_at(store.lon, store.lat)
            where = f"in {place}" if place else f"at {store.lat:.3f}, {store.lon:.3f}"
            name = f"New store {where}".replace("store in Near ", "store near ")
            taken[name] += 1
            store = replace(store, name=name + f" ({taken[name]})" * (taken[name] > 1))
        yield store
