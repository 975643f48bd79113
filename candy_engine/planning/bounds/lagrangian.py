"""An upper bound by Lagrangian relaxation, which a first-order method tightens. It needs no LP.

Take one cut of `cuts.py` for each term, a price for each row, and for each supply account what one
more dollar of need is worth. The gain is then at most a constant plus a sum over the sites that
open, and that is largest when every site with a positive *reduced gain* does. So any such
multipliers give a bound, and how they were found has no bearing on its truth.

The best are a saddle point with a fractional plan. Each step moves the plan towards the sites with
a positive reduced gain, and then moves the multipliers against that plan carried a little further,
much as Chambolle and Pock's method does (J. Math. Imaging Vis. 40, 2011). A step takes two passes
over the links of the sites that are still in play.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ints
from candy_engine.planning.bounds.cuts import Coverage, Tangents, Terms
from candy_engine.planning.bounds.fractional_plan import FractionalPlan
from candy_engine.planning.bounds.prices import RowPrices, SupplyValues
from candy_engine.planning.problem.problem import Problem

_STEPS_A_ROUND = 5
_CUT_STEP = 0.27  # of a term's capture: the most that its constant moves for one store too many
_LEAST_CAPTURE = 0.09  # of its demand, for that step
_AVERAGED = 0.15  # the least weight of the latest multipliers
_SLOWER = 0.85  # the plan's pace after a round that does not lower the bound
_NEAR = 0.99  # of its price: a site with that slope is priced at every step


class LinearBound(NamedTuple):
    """No plan adds more than `constant` and the `slope` of each of its sites, whatever the rows."""

    constant: float
    slope: Floats


class Cuts(NamedTuple):
    """One cut and its weight for each term, and their sum."""

    tangents: Tangents
    weight: Floats
    linear: LinearBound


class Lagrangian:
    """`bound` holds for what the `free` decisions can add to the required ones.

    `estimate` is about where it will end. `reduced` is by decision: a plan that holds one whose
    reduced gain is below 0 stays that far under the bound.
    """

    def __init__(self, problem: Problem, terms: Terms, free: Flags) -> None:
        self._problem, self.terms, self._free = problem, terms, free
        self._supply, (_, margin, self._charge) = SupplyValues(problem, terms), problem.objective
        self._least, alone = _least_touching(terms), terms.tangents(np.zeros(len(terms)))
        self._most = np.zeros(len(free))
        # A site can add more to its own center than to the chain, by taking from another center.
        innermost = np.bincount(terms.of_chain, minlength=len(terms)) <= 1
        terms.slopes(alone, np.where(innermost, margin, 0.0), np.flatnonzero(free), self._most)
        self.plan = FractionalPlan(problem, free, self._most)
        self.bound, self.estimate, self.reduced = np.inf, -np.inf, self._most
        self.cuts = self._summed(alone, self._supply.value, np.empty(0, np.int64))
        self.offer(self.cuts.linear)
        self._slope = self.cuts.linear.slope.copy()
        if (capped := np.isfinite(problem.links.capacity)).any():  # at most, every cap is filled
            self.offer(self._summed(alone, np.where(capped, 0.0, 1.0), np.flatnonzero(free)).linear)
        spread = terms.coverage(self.plan.x, np.full(len(terms), np.inf)).weak
        self._now = terms.tangents(np.maximum(0.4 * spread, self._least))
        self._steps, self._pace = 0, 1.0
        self._average = self._now.touching, self._supply.value

    @property
    def costs(self) -> Floats:
        """By decision: its charge, and what it uses of the rows at their prices."""
        return self.plan.rows.by_decision() + self._charge

    @property
    def promise(self) -> Floats:
        """By decision: what it captures, over that cost."""
        return (self._slope + self._charge) / (self.costs + 1e-9) * self._free

    def tighten(
        self, relief: Callable[[Floats], LinearBound] | None = None, cover: float = 1.0
    ) -> None:
        """Take a few steps, and then a bound.

        `relief` is a further linear function at the plan, which the steps climb with the cuts' sum.
        A `cover` above 1 makes more sites strong.
        """
        plan, costs = self.plan, self.costs
        near = self._free & (self._slope + self._charge > _NEAR * costs)
        for _ in range(_STEPS_A_ROUND):
            self._move_cuts(self.terms.coverage(plan.ahead, self._now.touching), cover)
            sites = np.flatnonzero(near | (plan.x > 0))
            constant, slope = self._summed(
                self._counted(self._now), self._supply.value, sites
            ).linear
            if relief:
                more = relief(plan.x)
                constant, slope = constant + more.constant, slope + more.slope
            self.estimate = constant + float((slope[sites] * plan.x[sites]).sum())
            plan.move(sites, slope[sites], self._pace)
        # The multipliers circle the best ones, so their average is better than any of them.
        touching, value = self._average
        sites = np.flatnonzero(self._free & ((self._most > 0.9 * self.costs) | (plan.x > 0)))
        self.cuts = self._summed(self._counted(self.terms.tangents(touching)), value, sites)
        before = self.bound
        self.offer(self.cuts.linear)
        if self.bound == before and not relief:  # the steps are too long for this market
            self._pace = max(_SLOWER * self._pace, 0.3)
        self._slope = self.cuts.linear.slope + (relief(plan.x).slope if relief else 0)

    def offer(self, linear: LinearBound, rows: RowPrices | None = None) -> None:
        most, prices = (rows or self.plan.rows).best(linear.slope)
        if linear.constant + most < self.bound:
            self.bound, self.reduced = linear.constant + most, linear.slope - prices

    def _summed(self, tangents: Tangents, value: Floats, sites: Ints) -> Cuts:
        """Other sites than these keep a slope that no cut passes."""
        margin, slope = self._problem.objective.margin, self._most.copy()
        weight, constant = self._supply.weights(value)
        self.terms.slopes(tangents, margin * weight, sites, slope)
        constant = margin * (constant + float((weight * tangents.constant).sum()))
        linear = LinearBound(constant, (slope - self._charge) * self._free)
        return Cuts(tangents, margin * weight, linear)

    def _counted(self, tangents: Tangents) -> Tangents:
        counts = tangents.touching > 1.5 * self._least
        return Tangents._make(one * counts for one in tangents)

    def _move_cuts(self, coverage: Coverage, cover: float) -> None:
        """A damped Newton step on each cut's constant, which is about a power of `t`."""
        now, weak = self._now, np.maximum(coverage.weak, 0) / self._now.touching
        self._supply.move(coverage, now)
        self._steps += 1
        constant, bend = np.maximum(now.constant, 1e-200), now.bend + 1e-200
        most = _CUT_STEP * (now.value + _LEAST_CAPTURE * self.terms.uncaptured) + 1e-200
        exponent = (constant / bend).clip(0.5, 3)
        change = (weak + coverage.strong - cover) / (weak * exponent + constant / most + 1e-9)
        touching = now.touching * ((1 + change).clip(0.01, 100) ** exponent).clip(0.1, 10)
        self._now = self.terms.tangents(touching.clip(self._least, 1e100))
        (touching, value), rate = (
            self._average,
            min(max(_AVERAGED, 2 * _STEPS_A_ROUND / self._steps), 1),
        )
        self._average = (
            touching + rate * (self._now.touching - touching),
            value + rate * (self._supply.value - value),
        )


def _least_touching(terms: Terms) -> Floats:
    """By term, a power so small that a cut there is as good as the one at 0."""
    links, state = terms.root.links, terms.root.state
    pull = np.where(state.total_pull > 0, state.total_pull, links.strongest * 1e-6)
    pull = np.minimum(pull, links.strongest)
    power = (pull / np.maximum(links.unit_pull, 1e-300)) ** (1 / (1 - links.substitution))
    return np.asarray(np.maximum(power[terms.point] * 1e-3, 1e-99))
