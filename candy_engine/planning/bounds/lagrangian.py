"""An upper bound by Lagrangian relaxation, which a first-order method tightens. It needs no LP.

Take one cut of `cuts.py` for each term, a price for each row, and for each supply account what one
more dollar of need is worth. The gain is then at most a constant plus a sum over the sites that
open, and that is largest when every site with a positive *reduced gain* does. So any such
multipliers give a bound, and how they were found has no bearing on its truth.

The best are a saddle point with a fractional plan. Each step moves the plan towards the sites with
a positive reduced gain, by exponentiated gradient ascent, and then moves the multipliers against
that plan carried one step further, as Chambolle and Pock's method does (J. Math. Imaging Vis. 40,
2011). A step takes two passes over the links of the sites that are still in play.
"""

from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ints
from candy_engine.planning.bounds.cuts import Coverage, Terms
from candy_engine.planning.bounds.prices import RowPrices, SupplyValues
from candy_engine.planning.problem.problem import Problem

_PLAN_STEP, _CUT_STEP, _MOMENTUM, _AHEAD = 2.1, 0.7, 0.12, 0.65
_STEPS_A_ROUND = 5
_SEED = (
    0.03  # of the average fraction: where a site comes into play, and three times where it leaves
)
_AVERAGED = 0.5


class LinearBound(NamedTuple):
    """No plan adds more than `constant` and the `slope` of each of its sites, whatever the rows."""

    constant: float
    slope: Floats


class Lagrangian:
    """`bound` holds for what the `free` decisions can add to the required ones."""

    def __init__(self, problem: Problem, terms: Terms, free: Flags) -> None:
        self.problem, self.terms, self.free = problem, terms, free
        self._rows, self._supply = RowPrices(problem, free), SupplyValues(problem, self.terms)
        self._charge = problem.objective.charge
        self._most = np.zeros(len(free))  # each site's slope before any crowding or cap
        self._cuts = terms.tangents(np.zeros(len(terms)))
        weight = problem.objective.margin * (terms.of_chain == np.arange(len(terms)))
        terms.slopes(self._cuts, weight, np.flatnonzero(free), self._most)
        self.bound, self.estimate, self.work = np.inf, -np.inf, 0
        self._average = self.linear = self._linear(np.flatnonzero(free))
        self._offer(self.linear)
        self._slope = self.linear.slope

        # Sites with many others around share their place's worth with them.
        worth = np.maximum(self._most - self._charge, 0) * free
        self.plan = self._ahead = self._rows.scaled(worth**2 / np.diff(terms.start).clip(1))
        self._moved = np.zeros(len(free))
        self._scale = np.maximum(terms.uncaptured, 1e-100)
        everything = terms.coverage(self.plan, np.full(len(terms), np.inf))
        self._least = _least_touching(terms)
        self._touching = np.maximum(everything.weak / 2, self._least)
        self._raw = terms.tangents(self._touching)

    @property
    def reduced(self) -> Floats:
        """By decision. A plan that holds one below 0 stays that far under the bound."""
        return self.linear.slope - self.prices

    @property
    def promise(self) -> Floats:
        """By decision, what it captures over what it costs at the rows' prices."""
        cost = self._rows.by_decision() + self._charge
        return (self._slope + self._charge) / (cost + 1e-9) * self.free

    def tighten(self) -> None:
        """Take a few steps. The last prices every site, and so gives a bound."""
        for step in range(1, _STEPS_A_ROUND + 1):
            self._move_cuts(self.terms.coverage(self._ahead, self._touching))
            price, last = self._rows.by_decision() + self._charge, step == _STEPS_A_ROUND
            near = self._most > 0.9 * price if last else self._slope + self._charge > 0.97 * price
            sites = np.flatnonzero(self.free & (near | (self.plan > 0)))
            linear = self._linear(sites)
            self._slope = (
                linear.slope
                if last
                else np.where(near | (self.plan > 0), linear.slope, self._slope)
            )
            self.estimate = linear.constant + float((linear.slope * self.plan).sum())
            self._move_plan(sites, linear.slope[sites])
        # The multipliers circle the best ones, so their average is often better than any of them.
        constant, slope = (
            a + _AVERAGED * (b - a) for a, b in zip(self._average, linear, strict=True)
        )
        self._average = LinearBound(constant, slope) if self.bound < self._first else linear
        self._offer(linear)
        self._offer(self._average)

    def _offer(self, linear: LinearBound) -> None:
        most, prices = self._rows.best(linear.slope)
        if self.bound == np.inf:
            self._first = linear.constant + most
        if linear.constant + most < self.bound:
            self.bound, self.linear, self.prices = linear.constant + most, linear, prices

    def _linear(self, sites: Ints) -> LinearBound:
        """The sum of the cuts as they stand. Other sites keep a slope that no cut passes."""
        margin, slope = self.problem.objective.margin, self._most.copy()
        weight, constant = self._supply.weights()
        self.terms.slopes(self._cuts, margin * weight, sites, slope)
        self.work += 2 * int((self.terms.start[sites + 1] - self.terms.start[sites]).sum())
        constant += float((weight * self._cuts.constant).sum())
        return LinearBound(margin * constant, np.where(self.free, slope - self._charge, 0))

    def _move_cuts(self, coverage: Coverage) -> None:
        """A damped Newton step on each cut's constant, which grows about as the square of `t`."""
        t, constant, rate = self._raw
        self._supply.move(coverage.captured(self._raw))
        weak = np.maximum(coverage.weak, 0) / self._touching
        damping = 2 * constant / (_CUT_STEP * (constant + rate * t + _FLOOR * self._scale))
        change = 2 * (weak + coverage.strong - 1) / (weak + damping + 1e-9)
        self._touching = np.maximum(
            self._touching * np.sqrt(np.clip(1 + change, 0.01, 100)), self._least
        )
        self._raw = self.terms.tangents(self._touching)
        counts = self._touching > self._least
        self._cuts = self._raw._make(one * counts for one in self._raw)

    def _move_plan(self, sites: Ints, slope: Floats) -> None:
        price, seed = (
            self._rows.by_decision()[sites],
            _SEED * self.plan.sum() / max(np.count_nonzero(self.plan), 1),
        )
        before = np.where(slope > price, np.maximum(self.plan[sites], seed), self.plan[sites])
        step = _PLAN_STEP / (
            np.maximum(slope, price) + abs(self._charge[sites]) + _FLAT * self._most[sites] + 1e-9
        )
        growth = np.clip(step * (slope - price) + _MOMENTUM * self._moved[sites], -2, 2)
        after = self._rows.fit(sites, before * np.exp(growth), step)
        after[(after < seed / 3) & (after < before)] = 0
        plan, self._moved = np.zeros((2, len(self.plan)))
        plan[sites] = after
        self._moved[sites] = np.log(
            np.divide(after, before, out=np.ones(len(sites)), where=after > 0)
        )
        self.plan, self._ahead = plan, plan + _AHEAD * (plan - self.plan)


_FLOOR, _FLAT = 0.06, 0.02


def _least_touching(terms: Terms) -> Floats:
    """By term, a power so small that a cut there is as good as the one at 0."""
    links, state = terms.root.links, terms.root.state
    pull = np.where(state.total_pull > 0, state.total_pull, links.strongest * 1e-6)
    pull = np.minimum(pull, links.strongest)
    power = (pull / np.maximum(links.unit_pull, 1e-300)) ** (1 / (1 - links.substitution))
    return np.asarray(np.maximum(power[terms.point] * 1e-3, 1e-99))
