"""The candidate sites that a plan chooses from."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from candy_engine import limits
from candy_engine.analysis import profit
from candy_engine.analysis.already_open import SAME_POINT_KM, label_of, open_sites
from candy_engine.errors import InputError, check_range, unknown
from candy_engine.jit import Flags, Floats, Ints
from candy_engine.model.choice import Pulls
from candy_engine.model.market import Outlets
from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import Store
from candy_engine.model.trade import Trade
from candy_engine.model.travel import haversine_km
from candy_engine.planning.problem.brief import Brief, Candidate


@dataclass(frozen=True)
class Sites:
    """Candidates as arrays. Site `j` pulls as row `row[j]` of `pulls` does, times `weight[j]`.

    `origin` is a site's zone, or its place in `own` where the planner brought the candidates.
    """

    outcome: Outcome
    outlets: Outlets
    cost: Floats
    pulls: Pulls
    row: Ints
    weight: Floats
    origin: Ints
    own: list[Candidate] | None
    unstocked: tuple[str, ...] = ()  # the planner's own sites with no specialty demand in reach
    opened: frozenset[str] = frozenset()  # the labels of those left out as open already
    lasting_ids: frozenset[str] = frozenset()  # those that a site keeps as a store

    def __len__(self) -> int:
        return len(self.cost)

    def take(self, rows: Ints) -> "Sites":
        arrays = {name: getattr(self, name)[rows] for name in ("cost", "row", "weight", "origin")}
        return replace(self, outlets=self.outlets.take(rows), **arrays)

    @cached_property
    def yearly_cost(self) -> Floats:
        """Running cost and rent."""
        trade, formats = self.outcome.market.trade, self.outlets.format
        stated = None if self.own is None else [self.own[row].rent for row in self.origin.tolist()]
        return profit.running_costs(trade, formats) + profit.rents(trade, formats, stated)

    def type_of(self, site: int) -> str:
        return list(self.outcome.market.trade.formats)[int(self.outlets.format[site])]

    def label(self, site: int) -> str:
        """The name by which `require` and `exclude` know a site."""
        if self.own is not None:
            return self.own[int(self.origin[site])].id
        return f"{self.type_of(site)}@{self.outcome.market.zones.ids[self.origin[site]]}"

    def zone(self, site: int) -> int:
        if self.own is None:
            return int(self.origin[site])
        zones, outlets = self.outcome.market.zones, self.outlets
        return int(
            haversine_km(zones.lon, zones.lat, outlets.lon[site], outlets.lat[site]).argmin()
        )

    def store(self, site: int) -> Store:
        """The site as a store that a scenario can add."""
        market, outlets = self.outcome.market, self.outlets
        own = self.own[int(self.origin[site])] if self.own is not None else None
        cost, usual = float(self.cost[site]), market.trade.formats[self.type_of(site)].cost
        return Store(
            id=own.id if own and own.id in self.lasting_ids else "",
            type=self.type_of(site),
            lon=float(outlets.lon[site]),
            lat=float(outlets.lat[site]),
            size=float(outlets.size[site]),
            segments=market.segments_of(outlets, site),
            dc=market.centers.ids[int(outlets.center[site])],
            name=own.name or own.id if own else None,
            cost=cost if cost != usual or (own and own.cost) else None,
            rent=own.rent if own else None,
            address=own.address if own else None,
        )

    def named(self, label: str) -> Ints:
        """The sites that a label names: one, or one of each type for a bare geoid."""
        market = self.outcome.market
        if self.own is not None:
            ids = [candidate.id for candidate in self.own]
            if label not in ids:
                raise unknown("candidate", label, ids)
            return np.flatnonzero(self.origin == ids.index(label))
        if label in market.zones.row_of or "@" not in label:
            return np.flatnonzero(self.origin == market.zones.row(label))
        name, _, geoid = label.partition("@")
        of_type = self.outlets.format == market.trade.format_index(name)
        return np.flatnonzero(of_type & (self.origin == market.zones.row(geoid)))


def prices_of(trade: Trade, brief: Brief) -> Floats:
    """What a store of each format costs to open."""
    prices = np.array([store_format.cost for store_format in trade.formats.values()], np.float64)
    for name, cost in brief.costs.items():
        prices[trade.format_index(name)] = cost
    return prices


def candidate_sites(outcome: Outcome, brief: Brief) -> Sites:
    """The planner's own candidates, or else every inhabited zone once for each store type.

    Those that are open already are left out.
    """
    trade = outcome.market.trade
    prices = prices_of(trade, brief)
    formats = sorted({trade.format_index(name) for name in brief.types or trade.formats})
    if brief.candidates is None:
        sites = _at_zones(outcome, formats, prices)
        is_open = _under_added_stores(sites)
    else:
        sites = _of_planner(outcome, list(brief.candidates), prices)
        labels = {label_of(brief.candidates[r], r) for r in open_sites(outcome, brief.candidates)}
        is_open = np.array([site.id in labels for site in sites.own or []], np.bool_)
    usable = sites.outlets.carries.any(axis=1) & np.isin(sites.outlets.format, formats)
    opened = frozenset(map(sites.label, np.flatnonzero(is_open).tolist()))
    return replace(sites, opened=opened).take(np.flatnonzero(usable & ~is_open))


def _under_added_stores(sites: Sites) -> Flags:
    """The sites at whose point the scenario adds a store of the same format."""
    outlets, found = sites.outlets, np.zeros(len(sites), np.bool_)
    for store in sites.outcome.added:
        near = within(outlets.lon, outlets.lat, store.lon, store.lat, SAME_POINT_KM)
        found[near] |= outlets.format[near] == sites.outcome.market.trade.format_index(store.type)
    return found


def within(lon: Floats, lat: Floats, of_lon: float, of_lat: float, km: float) -> Ints:
    band = np.flatnonzero(abs(lat - of_lat) * 111 < km)  # a degree of latitude is over 111 km
    return band[haversine_km(lon[band], lat[band], of_lon, of_lat) < km]


def _at_zones(outcome: Outcome, formats: list[int], prices: Floats) -> Sites:
    market, zones = outcome.market, outcome.market.zones
    has_demand = outcome.demand.sum(axis=0) > 0
    inhabited = np.flatnonzero(np.where(np.isnan(zones.pop), has_demand, zones.pop > 0))
    lon, lat, names = zones.lon[inhabited], zones.lat[inhabited], list(market.trade.formats)
    center = market.centers.nearest(lon, lat)
    kinds = market.outlets_of(
        [Store(lon=zones.lon[0], lat=zones.lat[0], type=name) for name in names]
    )
    blocks = [
        kinds.take(np.full(len(lon), kind))._replace(lon=lon, lat=lat, center=center)
        for kind in formats
    ]
    # Formats share their zones' trips, so measure those once, for a store of size 1.
    pulls = market.pulls(blocks[0]._replace(size=np.ones(len(lon))), outcome.assumptions)
    outlets = Outlets.joined(
        *(market.decide_segments(block, pulls, outcome.demand) for block in blocks)
    )
    row = np.tile(np.arange(len(lon)), len(formats))
    weight = outlets.size**outcome.assumptions.alpha
    return Sites(outcome, outlets, prices[outlets.format], pulls, row, weight, inhabited[row], None)


def _of_planner(outcome: Outcome, own: list[Candidate], prices: Floats) -> Sites:
    market = outcome.market
    # A place in this list means nothing in the next, and no two stores may share an id.
    taken = {store.id for store in (*market.stores, *outcome.added)}
    lasting = frozenset(site.id for site in own if site.id and site.id not in taken)
    own = [replace(site, id=label_of(site, row)) for row, site in enumerate(own)]
    own.sort(key=lambda site: site.id)
    if twice := [id_ for id_, count in Counter(site.id for site in own).items() if count > 1]:
        raise InputError(f"The id {twice[0]!r} is used twice in the candidates.")
    outlets = market.outlets_of(own, "candidate")
    cost = prices[outlets.format]
    for row, site in enumerate(own):
        if site.cost is not None:
            check_range(f"The cost of candidate {site.id!r}", site.cost, 0.01, limits.DOLLARS)
            cost[row] = site.cost
        check_range(f"The rent of candidate {site.id!r}", site.rent or 0, 0, limits.DOLLARS)
    pulls = market.pulls(outlets, outcome.assumptions)
    outlets = market.decide_segments(outlets, pulls, outcome.demand)
    rows = np.arange(len(own))
    unstocked = tuple(own[row].id for row in np.flatnonzero(~outlets.carries.any(axis=1)))
    sites = Sites(outcome, outlets, cost, pulls, rows, np.ones(len(own)), rows, own, unstocked)
    return replace(sites, lasting_ids=lasting)
