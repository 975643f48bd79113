"""Where a brief's candidates come from: the market's zones, or the user's own list."""

from collections import Counter
from dataclasses import replace

import numpy as np

from candy_engine import limits
from candy_engine.analysis.already_open import SAME_POINT_KM, label_of, open_sites
from candy_engine.errors import InputError, check_range
from candy_engine.jit import Flags, Floats
from candy_engine.model.market import Outlets
from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import Store
from candy_engine.model.trade import Trade
from candy_engine.planning.problem.brief import Brief, Candidate
from candy_engine.planning.problem.constraints.base import Constraint
from candy_engine.planning.problem.decisions import Decisions
from candy_engine.planning.problem.sites import Sites


def prices_of(trade: Trade, brief: Brief) -> Floats:
    """What a store of each format costs to open."""
    prices = np.array([store_format.cost for store_format in trade.formats.values()], np.float64)
    for name, cost in brief.costs.items():
        prices[trade.format_index(name)] = cost
    return prices


def candidate_sites(outcome: Outcome, brief: Brief) -> Sites:
    """The user's own candidates, or else every inhabited zone of the area for each store type.

    Those that are open already are left out.
    """
    trade = outcome.market.trade
    prices = prices_of(trade, brief)
    formats = sorted({trade.format_index(name) for name in brief.types or trade.formats})
    if brief.candidates is None:
        sites = _at_zones(outcome, formats, prices)
        is_open = _under_added_stores(sites)
    else:
        sites = _of_user(outcome, list(brief.candidates), prices)
        labels = {label_of(brief.candidates[r], r) for r in open_sites(outcome, brief.candidates)}
        is_open = np.array([site.id in labels for site in sites.own or []], np.bool_)
    usable = sites.outlets.carries.any(axis=1) & np.isin(sites.outlets.format, formats)
    opened = frozenset(map(sites.label, np.flatnonzero(is_open).tolist()))
    return replace(sites, opened=opened).take(np.flatnonzero(usable & ~is_open))


def allowed_decisions(sites: Sites, constraints: list[Constraint]) -> Decisions:
    """A decision for each site that no constraint forbids."""
    required = sorted({site for each in constraints for site in each.required(sites)})
    usable = np.ones(len(sites), np.bool_)
    ruled_out = {}
    for constraint in constraints:
        usable[forbidden := constraint.forbidden(sites, required)] = False
        ruled_out[constraint.rule] = len(set(forbidden))
    sites = replace(sites, ruled_out=ruled_out)
    renumbered = (np.cumsum(usable)[required] - 1).tolist()
    return Decisions(sites.take(np.flatnonzero(usable)), renumbered)


def _under_added_stores(sites: Sites) -> Flags:
    """The sites at whose point the scenario adds a store of the same format."""
    outlets, found = sites.outlets, np.zeros(len(sites), np.bool_)
    for store in sites.outcome.added:
        near = sites.within(store.lon, store.lat, SAME_POINT_KM)
        found[near] |= outlets.format[near] == sites.outcome.market.trade.format_index(store.type)
    return found


def _at_zones(outcome: Outcome, formats: list[int], prices: Floats) -> Sites:
    market, zones = outcome.market, outcome.market.zones
    has_demand = outcome.demand.sum(axis=0) > 0
    has_people = np.where(np.isnan(zones.pop), has_demand, zones.pop > 0)
    inhabited = np.flatnonzero(has_people & zones.in_area)
    lon, lat, names = zones.lon[inhabited], zones.lat[inhabited], list(market.trade.formats)
    center = market.centers.nearest(lon, lat)
    examples = market.outlets_of(
        [Store(lon=zones.lon[0], lat=zones.lat[0], type=name) for name in names]
    )
    # The examples stand in the first zone, so their appeal has its surroundings.
    moved = market.appeal_at_zones()[inhabited] / market.appeal_at_zones()[0]
    blocks = [
        examples.take(np.full(len(lon), each))._replace(
            lon=lon, lat=lat, center=center, appeal=examples.appeal[each] * moved
        )
        for each in formats
    ]
    # Formats share their zones' trips, so measure those once, for a plain store of size 1.
    plain = blocks[0]._replace(size=np.ones(len(lon)), appeal=np.ones(len(lon)))
    pulls = market.pulls(plain, outcome.assumptions)
    outlets = Outlets.joined(
        *(market.decide_segments(block, pulls, outcome.demand) for block in blocks)
    )
    row = np.tile(np.arange(len(lon)), len(formats))
    weight = outlets.appeal * outlets.size**outcome.assumptions.alpha
    return Sites(outcome, outlets, prices[outlets.format], pulls, row, weight, inhabited[row], None)


def _of_user(outcome: Outcome, own: list[Candidate], prices: Floats) -> Sites:
    market = outcome.market
    # A site keeps only an id that the user gave it and that no store has. A made-up id is its
    # position in this list, which would mean nothing in the next request.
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
