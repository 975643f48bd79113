"""The Lagrangian's multipliers on the problem's rows, and on the supply accounts."""

import numpy as np

from candy_engine.jit import Flags, Floats, Ints
from candy_engine.planning.bounds.cuts import EVERY_CENTER, Coverage, Tangents, Terms
from candy_engine.planning.problem.problem import Problem
from candy_engine.planning.problem.rows import BUDGET, PICKS

_DIVISORS = 4
_MOST_ROWS = 24
_SUPPLY_STEP = 0.15


def rounded_budgets(costs: Floats, budget: float) -> list[tuple[Floats, float]]:
    """Mixed-integer rounding of a budget's row, by each of the commonest costs.

    Two million dollars buy one store at 1.5 million, and not one and a third.
    """
    rows, (divisors, counts) = [], np.unique(costs[costs > 0], return_counts=True)
    for divisor in divisors[np.lexsort((-divisors, -counts))[:_DIVISORS]]:
        most, left = divmod(budget / divisor, 1)
        if 1e-3 < left < 1 - 1e-3 and most < len(costs):
            whole, part = np.divmod(costs / divisor, 1)
            rows.append((whole + np.maximum(part - left, 0) / (1 - left), most + 1e-9))
    return rows


class RowPrices:
    """A price for each row that can bind. Each row is scaled to a limit of 1."""

    def __init__(self, problem: Problem, free: Flags) -> None:
        matrix, rows = problem.rows, [(free * 1.0, problem.rows.picks_left + 1e-9)]
        rows += rounded_budgets(matrix.use[:, BUDGET] * free, matrix.budget_left)
        for family in (BUDGET, *range(PICKS + 1, matrix.row.shape[1])):
            for row in np.unique(matrix.row[free, family]):
                use = matrix.use[:, family] * (free & (matrix.row[:, family] == row))
                rows += [(use, matrix.slack[row] + 1e-9)][: _MOST_ROWS - len(rows)]
        kept: list[Floats] = []
        for use in sorted((use / limit for use, limit in rows), key=lambda use: -use.sum()):
            if not kept or (use.sum() > 1 and not any((use <= other).all() for other in kept)):
                kept.append(use)
        self._use, self._price = np.array(kept), np.zeros(len(kept))

    def by_decision(self, decisions: Ints | slice = slice(None)) -> Floats:
        return _priced(self._price, self._use[:, decisions])

    def scaled(self, plan: Floats) -> Floats:
        """A fractional plan of this shape that about fills the rows."""
        return np.minimum(plan / max((self._use * plan).sum(axis=1).max(), 1e-300), 1)

    def fit(self, sites: Ints, wanted: Floats, step: Floats) -> Floats:
        """Move the prices until these sites' fractions keep the rows, and return those.

        A site's fraction is `wanted`, up to 1, and its logarithm falls by `step` a unit of price.
        """
        uses = self._use[:, sites]
        for _ in range(6):
            worst = 0.0
            for row, use in enumerate(uses):
                used = float((use * np.minimum(wanted, 1)).sum())
                if used <= 0 or (used <= 1 and not self._price[row]):
                    self._price[row] = 0
                    continue
                rate = use * step
                falls = use * wanted * rate
                slope = falls[wanted < 1].sum() + 0.1 * falls[wanted >= 1].sum() + 1e-300
                change = max(np.clip(np.log(used), -1, 2) * used / slope, -self._price[row])
                self._price[row] += change
                wanted = wanted * np.exp(np.minimum(-rate * change, 2))
                worst = max(worst, abs(used - 1))
            if worst < 2e-3:
                break
        return np.minimum(wanted, 1)

    def best(self, slope: Floats) -> tuple[float, Floats]:
        """A sum of `slope` that no plan passes, and by decision the prices that prove it.

        Each row in turn takes the price of its fractional knapsack.
        """
        price, sites = self._price.copy(), np.flatnonzero(slope > 0)
        uses = self._use[:, sites]
        for row in [*range(len(price))] * min(len(price), 3):
            price[row] = 0
            rest = slope[sites] - _priced(price, uses)
            wants = (rest > 0) & (uses[row] > 0)
            rate = rest[wants] / uses[row, wants]
            order = np.argsort(-rate)
            if (last := np.searchsorted(uses[row, wants][order].cumsum(), 1)) < len(order):
                price[row] = rate[order[last]]
        if not self._price.any():
            self._price = price
        prices = _priced(price, self._use)
        return float(price.sum() + np.maximum(slope - prices, 0).sum()), prices


def _priced(price: Floats, uses: Floats) -> Floats:
    # Not a matrix product, whose last bit depends on the number of BLAS's threads.
    return np.asarray((price[:, None] * uses).sum(axis=0))


class SupplyValues:
    """What a dollar of need is worth in each supply account: 1 without a cap, and 0 beyond it.

    At a point that several centers reach, the chain's term counts at the lowest of their values,
    and each center's own term at the rest of its value.
    """

    def __init__(self, problem: Problem, terms: Terms) -> None:
        links, state, self._terms = problem.links, problem.root.state, terms
        self._capped = np.flatnonzero(np.isfinite(links.capacity))
        self._slope, self._ends = problem.supply_pieces(self._capped)
        self._captured, self._shipped = state.captured[self._capped], state.shipped[self._capped]
        self.value = np.ones(len(links.capacity))
        self._own = np.flatnonzero(terms.center != EVERY_CENTER)
        category = links.category[terms.point[self._own]]
        self._account = terms.center[self._own] * links.categories + category
        self._shares = terms.of_chain[self._own] != self._own

    def weights(self, by_account: Floats) -> tuple[Floats, float]:
        """Each term's weight, and what the accounts add to the weighted sum of their capture."""
        weight, value = np.ones(len(self._terms)), by_account[self._capped]
        if not len(self._capped):
            return weight, 0.0
        own, chain = by_account[self._account], self._terms.of_chain[self._own]
        np.minimum.at(weight, chain, own)
        weight[self._own] = own - self._shares * weight[chain]
        widths = np.diff(self._ends, axis=1, prepend=0)
        surplus = (widths * np.maximum(self._slope - value[:, None], 0)).sum()
        return weight, float(surplus + (value * self._captured - self._shipped).sum())

    def move(self, coverage: Coverage, cuts: Tangents) -> None:
        """Towards the slope of shipments at the need that the terms' capture makes."""
        if not len(self._capped):
            return
        captured = coverage.captured(cuts)
        own, chain = np.maximum(captured[self._own], 0), self._terms.of_chain[self._own]
        claimed = np.bincount(chain, own, len(captured))[chain]
        more = own / (claimed + 1e-100) * captured[chain]
        need = self._captured + np.bincount(self._account, more, len(self.value))[self._capped]
        scale = np.maximum(need, self._ends[:, 0])[:, None] + 1e-9
        moved = self.value[self._capped, None] + _SUPPLY_STEP * (self._ends - need[:, None]) / scale
        self.value = self.value.copy()
        self.value[self._capped] = np.minimum(self._slope, moved).max(axis=1).clip(0, 1)
