"""Every store's capture at one reach, as a smooth function of the fitted parameters.

`theta` holds `beta`, `alpha`, log `outside_option` and log `competitor_weight`. Nothing here sees
any sales, so the folds of a cross-validation can share a model without leaking into each other.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ids, entry_rows, kernel
from candy_engine.model.choice import Pulls
from candy_engine.model.market import Outlets
from candy_engine.model.outcome import Outcome
from candy_engine.model.travel import Pairs

THETA = ("beta", "alpha", "outside_option", "competitor_weight")
IN_LOGS = np.array([False, False, True, True])
_GRID_STEP = np.array([0.1, 0.1, 0.25, 0.25])
_TINY = 1e-300  # stands for 0, which has no logarithm


def theta_of(values: Mapping[str, float]) -> Floats:
    plain = np.array([values[name] for name in THETA])
    return np.where(IN_LOGS, np.log(np.maximum(plain, _TINY)), plain)


def values_at(theta: Floats) -> dict[str, float]:
    return dict(zip(THETA, np.where(IN_LOGS, np.exp(theta), theta).tolist(), strict=True))


class LogCapture(NamedTuple):
    value: Floats  # for each store; -inf where it captures nothing
    slope: Floats  # the Jacobian, as stores x theta


class _Links(NamedTuple):
    """One row for each outlet and demand point (a zone and a category) that it sells to."""

    outlet: Ids
    point: Ids
    log_km: Floats
    log_size: Floats


class CaptureModel:
    def __init__(self, outcome: Outcome, max_km: float, start: Floats) -> None:
        market = outcome.market
        self.max_km, self._start, self._stores = max_km, start, len(outcome.stores)
        ours, competitors = market.outlets_of(outcome.stores), market.competitors
        trips = market.pairs(ours, max_km)
        ours = market.decide_segments(ours, Pulls(*trips), outcome.demand)
        self.stocked = bool(ours.carries.any(axis=1).all())
        wanted = outcome.demand > 0
        self._ours = _links(trips, ours, wanted, market.trade.min_km)
        # Competitors matter only where one of our stores sells too.
        wanted = np.bincount(self._ours.point, minlength=wanted.size).reshape(wanted.shape) > 0
        trips = market.pairs(competitors, max_km)
        self._competitors = _links(trips, competitors, wanted, market.trade.min_km)
        renumbered = (np.cumsum(wanted) - 1).astype(np.int32)
        for links in (self._ours, self._competitors):
            links.point[:] = renumbered[links.point]
        self._demand = outcome.demand[wanted]
        self.sells: Flags = np.bincount(self._ours.outlet, minlength=self._stores) > 0
        self.pairs = len(self._ours.point) + len(self._competitors.point)
        self.has_competitors = len(self._competitors.point) > 0
        self._known: dict[bytes, LogCapture] = {}

    def at(self, theta: Floats) -> LogCapture:
        sums, pull = np.zeros((len(self._demand), 4)), np.empty(len(self._ours.point))
        out = LogCapture(np.zeros(self._stores), np.zeros((self._stores, len(THETA))))
        _log_capture(self._ours, self._competitors, self._demand, theta, sums, pull, out)
        return out

    def linearised(self, theta: Floats) -> LogCapture:
        """A first-order estimate of `at`, from the nearest node of a grid that the fits share."""
        steps = np.rint((theta - self._start) / _GRID_STEP).astype(np.int64)
        node = self._start + steps * _GRID_STEP
        if (key := steps.tobytes()) not in self._known:
            self._known[key] = self.at(node)
        log_capture, slope = self._known[key]
        return LogCapture(log_capture + slope @ (theta - node), slope)


def _links(trips: Pairs, outlets: Outlets, wanted: Flags, min_km: float) -> _Links:
    outlet = entry_rows(trips.start)
    trip, category = np.nonzero(outlets.carries[outlet] & wanted.T[trips.zone])
    return _Links(
        outlet[trip].astype(np.int32),
        (category * wanted.shape[1] + trips.zone[trip]).astype(np.int32),
        np.log(np.maximum(trips.km[trip], min_km)),
        np.log(outlets.size)[outlet[trip]],
    )


@kernel
def _log_capture(
    ours: _Links,
    competitors: _Links,
    demand: Floats,
    theta: Floats,
    sums: Floats,
    own_pull: Floats,
    out: LogCapture,
) -> None:
    """`sums` gets each point's pull, its slopes in beta and alpha, and the competitors' part."""
    beta, alpha, outside = theta[0], theta[1], math.exp(theta[2])
    for k in range(len(competitors.point)):
        point = competitors.point[k]
        pull = math.exp(theta[3] + alpha * competitors.log_size[k] - beta * competitors.log_km[k])
        sums[point, 0] += pull
        sums[point, 1] -= pull * competitors.log_km[k]
        sums[point, 2] += pull * competitors.log_size[k]
        sums[point, 3] += pull
    for k in range(len(ours.point)):
        point = ours.point[k]
        own_pull[k] = pull = math.exp(alpha * ours.log_size[k] - beta * ours.log_km[k])
        sums[point, 0] += pull
        sums[point, 1] -= pull * ours.log_km[k]
        sums[point, 2] += pull * ours.log_size[k]
    for k in range(len(ours.point)):
        store, point = ours.outlet[k], ours.point[k]
        per_pull = 1 / (sums[point, 0] + outside)
        taken = demand[point] * own_pull[k] * per_pull
        out.value[store] += taken
        out.slope[store, 0] -= taken * (ours.log_km[k] + sums[point, 1] * per_pull)
        out.slope[store, 1] += taken * (ours.log_size[k] - sums[point, 2] * per_pull)
        out.slope[store, 2] -= taken * outside * per_pull
        out.slope[store, 3] -= taken * sums[point, 3] * per_pull
    for store in range(len(out.value)):
        if out.value[store] > 0:
            for axis in range(len(theta)):
                out.slope[store, axis] /= out.value[store]
            out.value[store] = math.log(out.value[store])
        else:
            out.value[store] = -math.inf
