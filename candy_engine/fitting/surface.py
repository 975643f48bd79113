"""Every store's capture at one reach, as a smooth function of the fitted parameters.

A *point* is `beta`, `alpha`, log `outside_option` and log `competitor_weight`. Nothing here sees
any sales, so fits to different sets of stores can share a surface without leaking into each other.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ids, kernel
from candy_engine.model.choice import Pulls
from candy_engine.model.market import Outlets
from candy_engine.model.outcome import Outcome
from candy_engine.model.travel import Pairs

SHAPE = ("beta", "alpha", "outside_option", "competitor_weight")
IN_LOGS = np.array([False, False, True, True])
_LATTICE = np.array([0.1, 0.1, 0.25, 0.25])
_NOTHING = 1e-300  # stands for 0, which has no logarithm


def point_of(values: Mapping[str, float]) -> Floats:
    plain = np.array([values[name] for name in SHAPE])
    return np.where(IN_LOGS, np.log(np.maximum(plain, _NOTHING)), plain)


def values_at(point: Floats) -> dict[str, float]:
    return dict(zip(SHAPE, np.where(IN_LOGS, np.exp(point), point).tolist(), strict=True))


class Tangent(NamedTuple):
    """Each store's log capture, -inf if it has none, and its slope along each parameter."""

    level: Floats
    slope: Floats


class _Links(NamedTuple):
    """One row for each outlet, and each zone and category that it sells to."""

    outlet: Ids
    pool: Ids
    log_km: Floats
    log_size: Floats


class Surface:
    def __init__(self, outcome: Outcome, reach_km: float, start: Floats) -> None:
        market = outcome.market
        self.reach_km, self._start, self._stores = reach_km, start, len(outcome.stores)
        ours, rivals = market.place(outcome.stores), market.competitors
        trips = market.pairs(ours, reach_km)
        ours = market.decide_segments(ours, Pulls(*trips), outcome.demand)
        self.stocked = bool(ours.carries.any(axis=1).all())
        wanted = outcome.demand > 0
        self._ours = _links(trips, ours, wanted, market.trade.min_km)
        # Competitors matter only where one of our stores sells too.
        wanted = np.bincount(self._ours.pool, minlength=wanted.size).reshape(wanted.shape) > 0
        trips = market.pairs(rivals, reach_km)
        self._rivals = _links(trips, rivals, wanted, market.trade.min_km)
        renumbered = (np.cumsum(wanted) - 1).astype(np.int32)
        for links in (self._ours, self._rivals):
            links.pool[:] = renumbered[links.pool]
        self._demand = outcome.demand[wanted]
        self.sells: Flags = np.bincount(self._ours.outlet, minlength=self._stores) > 0
        self.links = len(self._ours.pool) + len(self._rivals.pool)
        self.has_rivals = len(self._rivals.pool) > 0
        self._known: dict[bytes, Tangent] = {}

    def at(self, point: Floats) -> Tangent:
        sums, pull = np.zeros((len(self._demand), 4)), np.empty(len(self._ours.pool))
        out = Tangent(np.zeros(self._stores), np.zeros((self._stores, len(SHAPE))))
        _tangent(self._ours, self._rivals, self._demand, point, sums, pull, out)
        return out

    def near(self, point: Floats) -> Tangent:
        """`at`, read off the tangent at the nearest node of a lattice, which fits share."""
        steps = np.rint((point - self._start) / _LATTICE).astype(np.int64)
        node = self._start + steps * _LATTICE
        if (key := steps.tobytes()) not in self._known:
            self._known[key] = self.at(node)
        level, slope = self._known[key]
        return Tangent(level + slope @ (point - node), slope)


def _links(trips: Pairs, outlets: Outlets, wanted: Flags, min_km: float) -> _Links:
    outlet = Pulls(*trips).outlet()
    trip, category = np.nonzero(outlets.carries[outlet] & wanted.T[trips.zone])
    return _Links(
        outlet[trip].astype(np.int32),
        (category * wanted.shape[1] + trips.zone[trip]).astype(np.int32),
        np.log(np.maximum(trips.km[trip], min_km)),
        np.log(outlets.size)[outlet[trip]],
    )


@kernel
def _tangent(
    ours: _Links,
    rivals: _Links,
    demand: Floats,
    point: Floats,
    sums: Floats,
    own_pull: Floats,
    out: Tangent,
) -> None:
    """`sums` gets each pool's pull, its slopes along beta and alpha, and the competitors' part."""
    beta, alpha, outside = point[0], point[1], math.exp(point[2])
    for k in range(len(rivals.pool)):
        pool = rivals.pool[k]
        pull = math.exp(point[3] + alpha * rivals.log_size[k] - beta * rivals.log_km[k])
        sums[pool, 0] += pull
        sums[pool, 1] -= pull * rivals.log_km[k]
        sums[pool, 2] += pull * rivals.log_size[k]
        sums[pool, 3] += pull
    for k in range(len(ours.pool)):
        pool = ours.pool[k]
        own_pull[k] = pull = math.exp(alpha * ours.log_size[k] - beta * ours.log_km[k])
        sums[pool, 0] += pull
        sums[pool, 1] -= pull * ours.log_km[k]
        sums[pool, 2] += pull * ours.log_size[k]
    for k in range(len(ours.pool)):
        store, pool = ours.outlet[k], ours.pool[k]
        per_pull = 1 / (sums[pool, 0] + outside)
        taken = demand[pool] * own_pull[k] * per_pull
        out.level[store] += taken
        out.slope[store, 0] -= taken * (ours.log_km[k] + sums[pool, 1] * per_pull)
        out.slope[store, 1] += taken * (ours.log_size[k] - sums[pool, 2] * per_pull)
        out.slope[store, 2] -= taken * outside * per_pull
        out.slope[store, 3] -= taken * sums[pool, 3] * per_pull
    for store in range(len(out.level)):
        if out.level[store] > 0:
            for axis in range(len(point)):
                out.slope[store, axis] /= out.level[store]
            out.level[store] = math.log(out.level[store])
        else:
            out.level[store] = -math.inf
