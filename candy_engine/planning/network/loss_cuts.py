"""Cuts for a limit on what each store may lose.

A store's revenue is at most its capture, which is convex in the other stores' summed power, and so
supermodular in which of them are open. Take the stores that a solution mostly opens, in any order.
Then closing some of them gives a store back at most the sum of what each took on joining those
before it. If it is short of its minimum, with or without one more site, that sum must cover the
shortfall, unless it closes itself. Rationing is left out.
"""

from typing import Any

import numpy as np
from scipy import sparse

from candy_engine.jit import Flags, Floats, Ints, entry_rows
from candy_engine.planning.problem.incidence import Incidence

_LEAST_POWER = 1e-150
_VIOLATED = 0.01


class LossCuts:
    def __init__(self, links: Incidence, least: Floats, free: Flags) -> None:
        """`least` is what each existing store must capture. Outlets that are not `free` stay."""
        self._links, self._least, self._free = links, least, free
        entries = links.outlet_power, links.outlet_point, links.outlet_start
        self._power = sparse.csr_array(entries, (len(free), len(links.demand)))
        self._own = self._power[links.candidates :]
        self._own.data = np.maximum(self._own.data, _LEAST_POWER)

    def at(self, plan: Floats) -> tuple[Any, Floats]:
        """`rows @ open <= high`, for each store whose limit the fractional `plan` breaks."""
        links, base = self._links, plan > 0.5
        points, summed = np.arange(len(links.demand)), base @ self._power
        before = self._per_power(points, summed)
        slack = self._own @ before - self._least
        sites = np.flatnonzero(self._free[: links.candidates] & ~base[: links.candidates])
        taken = self._power[sites]
        after = self._per_power(taken.indices, summed[taken.indices] + taken.data)
        taken.data = before[taken.indices] - after
        lost = sparse.csr_array(self._own @ taken.T)  # stores x sites
        store_of = entry_rows(lost.indptr)
        too_much = (lost.data > slack[store_of]) & (plan[sites[lost.indices]] > 0)

        rows, highs = [sparse.csr_array((0, len(plan)))], [np.empty(0)]
        for store in np.union1d(np.flatnonzero(slack < 0), store_of[too_much]).tolist():
            if not base[links.candidates + store]:
                continue
            site, short = np.array([links.candidates + store]), -slack[[store]]
            if slack[store] >= 0:  # a row for each site that would make it short
                span = slice(*lost.indptr[store : store + 2])
                harmful = lost.data[span] > slack[store]
                site, short = sites[lost.indices[span][harmful]], lost.data[span][harmful] + short
            others, given_back = self._given_back(store, plan)
            covers = np.minimum(given_back / short[:, None], 1)
            family = np.zeros((len(site), len(plan)))
            family[:, others], high = covers, covers.sum(axis=1)
            if slack[store] >= 0:
                family[np.arange(len(site)), site] = 1
            else:
                high -= 1
            if (family @ plan > high + _VIOLATED).any():
                rows.append(sparse.csr_array(family))
                highs.append(high)
        return sparse.vstack(rows, format="csr"), np.concatenate(highs)

    def _given_back(self, store: int, plan: Floats) -> tuple[Ints, Floats]:
        """The free outlets of the base, and the most that each one's closing gives this store."""
        outlet, own = self._links.candidates + store, self._own[[store]]
        base = np.flatnonzero((plan > 0.5) & (np.arange(len(plan)) != outlet))
        power = self._power[base][:, own.indices].toarray()
        # At each point, those that are surest to stay come first, and of those the strongest.
        sure = np.broadcast_to(np.where(self._free[base], plan[base], 2)[:, None], power.shape)
        order = np.lexsort((-power, -sure), axis=0)
        joined = np.vstack([own.data, np.take_along_axis(power, order, axis=0)]).cumsum(axis=0)
        taken = -np.diff(own.data * self._per_power(own.indices, joined), axis=0)
        dollars = np.bincount(order.ravel(), np.maximum(taken, 0).ravel(), len(base))
        outlets, dollars = np.append(base, outlet), np.append(dollars, np.inf)
        return outlets[self._free[outlets]], dollars[self._free[outlets]]

    def _per_power(self, point: Ints, power: Floats) -> Floats:
        """The dollars that one unit of power captures, where the chain's add up to `power`."""
        links, power = self._links, np.maximum(power, _LEAST_POWER)
        pull = links.unit_pull[point] * power ** (1 - links.substitution)
        total = np.maximum(links.other_pull[point] + pull, np.finfo(float).tiny)
        return np.asarray(links.demand[point] * (pull / total) / power)
