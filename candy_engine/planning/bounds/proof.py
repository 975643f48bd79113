"""The proof that comes with a plan: a Lagrangian bound, and then branch and bound where it pays."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats
from candy_engine.planning.bounds.cuts import Terms, terms_of
from candy_engine.planning.bounds.lagrangian import Lagrangian
from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.problem import Problem
from candy_engine.planning.problem.solution import PROVING, SEARCHING, Method, Proof
from candy_engine.progress import Progress, report


class _Effort(NamedTuple):
    """Work is always a count and never a time, so results repeat."""

    gap: float  # at which to stop
    rounds: tuple[int, int]  # of the Lagrangian, at most: before the search, and in all
    branching: float  # simplex iterations x the program's size
    links: int  # of the sites that are left, in the largest problem that gets an LP
    picks: int  # the most for which branching pays, unless caps bind or sites conflict


EFFORTS = {
    "quick": _Effort(0.005, (4, 10), 0, 0, 0),
    "normal": _Effort(0.002, (6, 24), 1.5e9, 1_500_000, 8),
    "thorough": _Effort(0.0001, (12, 80), 3e10, 4_000_000, 60),
}
_ROUNDING = 1e-7
_CONVERGED = 0.03  # of the gap: what further steps could still take off it


class Prover:
    """Inside, gains and bounds are what free decisions add to the required ones."""

    def __init__(self, problem: Problem, like: "Prover | None" = None) -> None:
        """`like` is that of the same problem under another budget."""
        self._problem, self._effort = problem, EFFORTS[problem.brief.effort]
        self._first: Prover = like._first if like else self
        self._rounds = 0

    def relax(self, gain: float) -> tuple[Floats, Floats]:
        """A rough fractional plan, and each decision's promise. `gain` is some plan's."""
        if not self._free.any():
            return self._free * 0.0, self._free * 0.0
        while self._rounds < self._effort.rounds[0]:
            self._tighten()
            report(lambda: Progress(SEARCHING, 0, gain, self._proof(self._lagrangian.bound).bound))
        return self._lagrangian.plan, self._lagrangian.promise

    def prove(self, incumbent: list[int], gain: float) -> Proof:
        """Bound every plan. The best one known, as its picks and its gain, only guides the work."""
        problem, effort = self._problem, self._effort
        if not self._free.any():
            return Proof(problem.root.gain, "exhaustive")
        known = gain - problem.root.gain
        target, relaxed = known + abs(gain) * effort.gap + CENT, self._lagrangian

        def tell(done: float, more: float) -> None:
            decisions, bound = problem.decisions, self._proof(more).bound
            sites = map(decisions.sites.label, decisions.required + incumbent)
            report(lambda: Progress(PROVING, min(done, 1), gain, bound, tuple(sites)))

        # Where the search went without the Lagrangian, the LP is the faster way to its bound.
        while (self._rounds or not effort.branching) and self._rounds < effort.rounds[1]:
            open_ = relaxed.bound - known
            if (
                relaxed.bound <= target
                or abs(relaxed.bound - relaxed.estimate) < _CONVERGED * open_
            ):
                break
            self._tighten()
            tell(self._rounds / effort.rounds[1], relaxed.bound)
        best = self._proof(relaxed.bound)
        left = self._free & (relaxed.bound + relaxed.reduced > known)  # in a better plan
        if relaxed.bound <= target or not left.any() or not self._may_branch(left, incumbent):
            return best
        from candy_engine.planning.bounds.branching import branch_and_bound  # loads HiGHS

        for more, work in branch_and_bound(problem, self._terms, left, incumbent, target):
            best = min(best, self._proof(max(more, known), "branch_and_bound"))
            tell(work / effort.branching, min(max(more, known), relaxed.bound))
            if work > effort.branching:
                break
        return best

    def _may_branch(self, left: Flags, incumbent: list[int]) -> bool:
        problem, effort = self._problem, self._effort
        if not effort.branching or np.diff(self._terms.start)[left].sum() > effort.links:
            return False
        few = len(incumbent) <= effort.picks
        return few or bool(problem.conflict_rules) or problem.caps_bind(incumbent)

    def _tighten(self) -> None:
        self._lagrangian.tighten()
        self._rounds += 1

    def _proof(self, more: float, method: Method = "lagrangian") -> Proof:
        return Proof(self._problem.root.gain + more + abs(more) * _ROUNDING, method)

    @cached_property
    def _free(self) -> Flags:
        free = self._problem.available()
        for limit in self._problem.sales_limits:
            free[limit.never_allowed(self._problem.root)] = False
        return free

    @cached_property
    def _terms(self) -> Terms:
        return terms_of(self._problem.root) if self._first is self else self._first._terms

    @cached_property
    def _lagrangian(self) -> Lagrangian:
        return Lagrangian(self._problem, self._terms, self._free)
