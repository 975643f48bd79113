"""The proof that comes with a plan: a Lagrangian bound, and then branch and bound where it pays."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats
from candy_engine.planning.bounds.cuts import Terms, terms_of
from candy_engine.planning.bounds.lagrangian import Lagrangian
from candy_engine.planning.bounds.regions import RegionEffort, subtract_crowding
from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.problem import Problem
from candy_engine.planning.problem.solution import PROVING, SEARCHING, Proof
from candy_engine.progress import Progress, report, retold


class _Effort(NamedTuple):
    """Work is always a count and never a time, so results repeat."""

    gap: float  # at which to stop
    rounds: tuple[int, int]  # of the Lagrangian, at most: before the search, and in all
    regions: RegionEffort | None
    branching: float  # simplex iterations x the program's size
    links: int  # of the sites that are left, in the largest problem that gets an LP
    picks: int  # the most for which branching pays, with one cost and no caps or conflicts


EFFORTS = {
    "quick": _Effort(0.01, (4, 8), None, 2e8, 300_000, 0),
    "normal": _Effort(0.002, (6, 14), RegionEffort(1, 500, 2e8), 1.5e9, 1_500_000, 8),
    "thorough": _Effort(0.0001, (12, 30), RegionEffort(2, 1500, 5e9), 3e10, 4_000_000, 16),
}
_ROUNDING = 1e-7
_OPTIMAL, _A_LITTLE = 3e-4, 2e8  # a gap that no search is worth, and the work to look for it
_CONVERGED = 0.03  # of the gap: what further steps could still take off it


class Prover:
    """Inside, gains and bounds are what free decisions add to the required ones."""

    def __init__(self, problem: Problem, like: "Prover | None" = None) -> None:
        """`like` is that of the same problem under another budget."""
        self._problem, self._effort = problem, EFFORTS[problem.brief.effort]
        self._first: Prover | None = like and (like._first or like)
        self._rounds, self._branched, self._work = 0, math.inf, 0.0
        self._branches: Iterator[tuple[float, float]] | None = None

    def relax(self, gain: float) -> tuple[Floats, Floats]:
        """A rough fractional plan, and each decision's promise. `gain` is some plan's."""
        if not self._free.any():
            return np.zeros(len(self._free)), np.zeros(len(self._free))
        while self._rounds < self._effort.rounds[0]:
            self._tighten()
            report(lambda: Progress(SEARCHING, 0, gain, self._proof().bound))
        return self._lagrangian.plan.x, self._lagrangian.promise

    def is_optimal(self, picks: list[int], gain: float) -> bool:
        """Whether a little branching shows that no plan gains noticeably more."""
        with retold(lambda _: None):
            bound = self.prove(picks, gain, _A_LITTLE).bound
        return bound <= gain + abs(gain) * min(_OPTIMAL, self._effort.gap)

    def prove(self, incumbent: list[int], gain: float, most_work: float = math.inf) -> Proof:
        """Bound every plan. The best one known, as its picks and its gain, only guides the work.

        A second call goes on from where the first stopped.
        """
        problem, effort = self._problem, self._effort
        if not self._free.any():
            return Proof(problem.root.gain, "exhaustive")
        known = gain - problem.root.gain
        target = known + abs(gain) * effort.gap + CENT
        sites = tuple(map(problem.decisions.sites.label, problem.decisions.required + incumbent))

        def tell(done: float) -> None:
            report(lambda: Progress(PROVING, min(done, 1), gain, self._proof().bound, sites))

        if self._branches is None:
            for done in self._relax_further(known, target):
                tell(done / 2)
            self._branches = self._branch(incumbent, known, target)
        while self._more > target and self._work <= min(most_work, effort.branching):
            if (step := next(self._branches, None)) is None:
                break
            self._branched, self._work = step
            tell(0.5 + self._work / effort.branching / 2)
        return self._proof()

    def _relax_further(self, known: float, target: float) -> Iterator[float]:
        relaxed, effort = self._lagrangian, self._effort
        if not self._rounds and self._problem.is_small:
            return  # the search went without it, and the LP is the faster way to its bound
        while self._rounds < effort.rounds[1] and relaxed.bound > target:
            if abs(relaxed.bound - relaxed.estimate) < _CONVERGED * (relaxed.bound - known):
                break
            self._tighten()
            yield self._rounds / effort.rounds[1] / 2
        if effort.regions and relaxed.bound > target:
            yield from (
                0.5 + done / 2 for done in subtract_crowding(relaxed, known, effort.regions)
            )

    def _branch(
        self, incumbent: list[int], known: float, target: float
    ) -> Iterator[tuple[float, float]]:
        """Among the sites that the Lagrangian bound leaves for a better plan."""
        relaxed = self._lagrangian
        left = self._free & (relaxed.bound + relaxed.reduced > known)
        if not (left.any() and self._may_branch(left, incumbent)):
            return iter(())
        from candy_engine.planning.bounds.branching import branch_and_bound  # loads HiGHS

        bounds = branch_and_bound(self._problem, self._terms, left, incumbent, target)
        return ((max(more, known), work) for more, work in bounds)

    def _may_branch(self, left: Flags, incumbent: list[int]) -> bool:
        problem, effort = self._problem, self._effort
        if np.diff(self._terms.start)[left].sum() > effort.links:
            return False
        # Formats of different costs divide a budget in few ways, which branching tells apart.
        mixed = np.ptp(problem.decisions.cost[left]) > 0
        few = len(incumbent) <= effort.picks * (3 if mixed else 1)
        capped = np.isfinite(problem.links.capacity).any() and problem.is_small
        return bool(few or problem.conflict_rules or capped or problem.caps_bind(incumbent))

    def _tighten(self) -> None:
        self._lagrangian.tighten()
        self._rounds += 1

    @property
    def _more(self) -> float:
        return min(self._lagrangian.bound, self._branched)

    def _proof(self) -> Proof:
        bound = self._problem.root.gain + self._more + abs(self._more) * _ROUNDING
        return Proof(
            float(bound), "branch_and_bound" if self._more == self._branched else "lagrangian"
        )

    @cached_property
    def _free(self) -> Flags:
        free = self._problem.available()
        for limit in self._problem.sales_limits:
            free[limit.never_allowed(self._problem.root)] = False
        return free

    @cached_property
    def _terms(self) -> Terms:
        return self._first._terms if self._first else terms_of(self._problem.root)

    @cached_property
    def _lagrangian(self) -> Lagrangian:
        return Lagrangian(self._problem, self._terms, self._free)
