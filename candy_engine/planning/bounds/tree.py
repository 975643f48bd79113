"""The branch-and-bound tree of one component of the problem, explored highest bound first."""

import heapq
import math
from functools import cached_property
from itertools import count

import numpy as np

from candy_engine.jit import Floats, Ints
from candy_engine.planning.bounds.clusters import Cluster
from candy_engine.planning.bounds.cuts import Terms
from candy_engine.planning.bounds.relaxation import Branch, Relaxation
from candy_engine.planning.problem.evaluation import Evaluation
from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.problem import Problem

Allocation = tuple[float, int]  # a component's budget and picks
_ROUNDS_A_STEP = 8
_ANY = (-math.inf, math.inf)


class Component:
    """Decisions that share no category with the rest, with one program and one pool of cuts."""

    def __init__(self, problem: Problem, terms: Terms, decisions: Ints, scale: float) -> None:
        self.problem, self.relaxation = problem, Relaxation(problem, terms, decisions, scale)
        self.cheapest = float(problem.decisions.cost[decisions].min())
        # An LP's value is concave in its limits, so the duals at one tree's root bound every other
        # tree too. Each entry is a constant, a rate per dollar and a rate per pick.
        self.dual_bounds: list[tuple[float, float, float]] = []

    @cached_property
    def evaluation(self) -> Evaluation:
        return self.problem.evaluation()


class Tree:
    """The open branches for one allocation of budget and picks."""

    def __init__(self, component: Component, budget: float, picks: int) -> None:
        self._component, self._budget, self._picks = component, budget, picks
        self._order = count()
        # Each branch: minus its bound, a tie-break, its limits, and whether it can go no lower.
        self._open: list[tuple[float, int, Branch, bool]] = []
        self._push(math.inf if picks else 0.0, {}, settled=not picks)
        self.work = 0.0

    @property
    def bound(self) -> float:
        duals = (c + a * self._budget + b * self._picks for c, a, b in self._component.dual_bounds)
        return min([-self._open[0][0] if self._open else -math.inf, *duals])

    @property
    def settled(self) -> bool:
        return not self._open or self._open[0][3]

    def step(self, enough: float) -> None:
        """Add cuts to lower the highest branch's bound to `enough`. If they stall, split it."""
        relaxation, bound = self._component.relaxation, self.bound
        branch = heapq.heappop(self._open)[2]
        for _ in range(_ROUNDS_A_STEP):
            before = relaxation.work
            found = relaxation.solve(self._budget, self._picks, branch)
            self.work += relaxation.work - before
            if found is None:
                return self._push(bound, branch, settled=True)
            if found.bound == -math.inf:
                return None
            bound = min(bound, found.bound)
            if not branch:
                base = found.bound - found.per_dollar * self._budget - found.per_pick * self._picks
                self._component.dual_bounds.append((base, found.per_dollar, found.per_pick))
            if bound <= enough:
                break
            error = found.bound - found.after_cuts
            if error <= max(2e-4 * abs(found.bound) + CENT, min((bound - enough) / 2, bound / 100)):
                return self._split(bound, branch, found.plan)
        return self._push(bound, branch)

    def _split(self, bound: float, branch: Branch, plan: Floats) -> None:
        component, problem = self._component, self._component.problem
        if cluster := component.relaxation.cluster.fractional(plan):
            return self._push_both(bound, branch, cluster, math.floor(plan[cluster.members].sum()))
        # An integral plan can still be overrated: each center's cuts ignore the others' stores.
        picks = np.flatnonzero(plan > 0.5).tolist()
        for leaf in map(component.relaxation.cluster.leaf, picks):
            if branch.get(leaf, _ANY)[0] < 1:
                return self._push_both(bound, branch, leaf, 0)
        left = self._budget - problem.decisions.cost[picks].sum()
        if len(picks) == self._picks or left + CENT < component.cheapest:  # no other plan is left
            component.evaluation.set_picks(picks)
            bound = min(bound, component.evaluation.gain - problem.root.gain)
        return self._push(bound, branch, settled=True)

    def _push_both(self, bound: float, branch: Branch, cluster: Cluster, stores: int) -> None:
        low, high = branch.get(cluster, _ANY)
        self._push(bound, branch | {cluster: (low, stores)})
        self._push(bound, branch | {cluster: (stores + 1, high)})

    def _push(self, bound: float, branch: Branch, *, settled: bool = False) -> None:
        heapq.heappush(self._open, (-bound, -next(self._order), branch, settled))
