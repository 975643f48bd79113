"""A closure and a nearby opening, which together are a move.

A fit gives a store that sells less than its site should a factor below 1, and a new store none. A
planner could then cure any weak store by closing it and opening next door. So a site whose nearest
store is weak, and closes, takes that factor over, as a store that moves in a scenario does.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Floats, Ints
from candy_engine.model.outcome import MOVE_KM, Outcome, kept_factor
from candy_engine.model.scenario import Store
from candy_engine.model.travel import haversine_km
from candy_engine.planning.problem.sites import Sites

_FADED = 3 * MOVE_KM  # where a twentieth of a factor's log is left
_NEARBY = 2 * MOVE_KM
_WEAK = 0.98


class Heirs(NamedTuple):
    """The sites that would take a store's factor over."""

    site: Ints
    store: Ints  # among those that may close
    factor: Floats


def heirs_of(sites: Sites, closable: Sequence[Store]) -> Heirs:
    outcome, outlets = sites.outcome, sites.outlets
    if not (anchors := outcome.market.anchors) or not closable:
        return Heirs(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
    nearest, least = np.full(len(sites), -1), np.full(len(sites), np.inf)
    number = {store.id: at for at, store in enumerate(closable)}
    for row, store in enumerate(outcome.stores):
        near = sites.within(store.lon, store.lat, min(_FADED, outcome.assumptions.max_km))
        near = near[(outlets.carries[near] & outcome.outlets.carries[row]).any(axis=1)]
        km = haversine_km(outlets.lon[near], outlets.lat[near], store.lon, store.lat)
        closer = km < least[near]
        nearest[near[closer]], least[near[closer]] = number.get(store.id, -1), km[closer]
    site = np.flatnonzero(nearest >= 0)
    row_of = {store.id: row for row, store in enumerate(outcome.market.stores)}
    rows = np.array([row_of[store.id] for store in closable])[nearest[site]]
    factor = kept_factor(anchors, rows, least[site])
    weak = factor < _WEAK
    return Heirs(site[weak], nearest[site[weak]], factor[weak])


def paired(
    outcome: Outcome, closed: Sequence[Store], opened: Sequence[Store]
) -> list[tuple[int, int, float]]:
    """Each move: its place in `closed` and in `opened`, and its km. The nearest pairs go first."""
    if not (closed and opened):
        return []
    old, new = outcome.market.outlets_of(closed), outcome.market.outlets_of(opened)
    pairs = []
    for one, store in enumerate(closed):
        km = haversine_km(new.lon, new.lat, store.lon, store.lat)
        alike = (new.carries & old.carries[one]).any(axis=1) | (new.format == old.format[one])
        heir = np.array([site.replaces == store.id for site in opened])
        near = np.flatnonzero(heir | (alike & (km < min(_NEARBY, outcome.assumptions.max_km))))
        pairs += [(not heir[at], float(km[at]), one, at) for at in near.tolist()]
    moves: list[tuple[int, int, float]] = []
    for _, far, one, at in sorted(pairs):
        if all(one != other and at != site for other, site, _ in moves):
            moves.append((one, at, far))
    return sorted(moves)
