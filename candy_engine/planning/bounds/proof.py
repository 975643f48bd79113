"""The proof that comes with a plan."""

from typing import NamedTuple

import numpy as np

from candy_engine.planning.bounds.knapsack import knapsack_bound
from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.problem import Problem
from candy_engine.planning.problem.solution import Method, Proof


class _Effort(NamedTuple):
    gap: float  # at which to stop
    work: float  # simplex iterations x the program's size; never a time, so results repeat
    links: int  # the largest problem that gets an LP


EFFORTS = {
    "normal": _Effort(0.002, 1.5e9, 1_500_000),
    "thorough": _Effort(0.0001, 3e10, 4_000_000),
}
_ROUNDING = 1e-7


def prove(problem: Problem, incumbent: list[int], gain: float) -> Proof:
    """Bound every plan. The best one known, as its picks and its gain, only guides the work."""
    root, free = problem.root, np.zeros(len(problem.links.center), np.bool_)
    free[: len(problem.decisions)] = problem.available()
    for limit in problem.sales_limits:
        free[limit.never_allowed(root)] = False
    if not free.any():
        return Proof(root.gain, "exhaustive")
    more = knapsack_bound(problem, free, incumbent)
    method: Method = "knapsack"
    effort = EFFORTS.get(problem.brief.effort)
    if effort and len(problem.links.outlet_point) <= effort.links:
        target = gain + abs(gain) * effort.gap - root.gain + CENT
        if more > target:
            from candy_engine.planning.bounds.branching import branch_and_bound  # loads HiGHS

            tighter = branch_and_bound(problem, free, incumbent, target, more, effort.work)
            if tighter < more:
                more, method = tighter, "branch_and_bound"
    return Proof(root.gain + more + abs(more) * _ROUNDING, method)
