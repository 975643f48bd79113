"""The proof that comes with a plan."""

from typing import Literal, NamedTuple

import numpy as np

from candy_engine.planning.bounds.knapsack import knapsack_bound
from candy_engine.planning.bounds.losses import too_harmful
from candy_engine.planning.problem.problem import CENT, Problem
from candy_engine.planning.search.partial_solution import Draft

Method = Literal["exhaustive", "branch_and_bound", "knapsack"]


class Proof(NamedTuple):
    """No plan on these candidates gains more than `bound`, whatever `min_gain` is."""

    bound: float
    method: Method


class _Effort(NamedTuple):
    gap: float  # at which to stop
    work: float  # simplex iterations x the program's size; never a time, so results repeat
    links: int  # the largest problem that gets an LP


EFFORTS = {
    "normal": _Effort(0.002, 1.5e9, 1_500_000),
    "thorough": _Effort(0.0001, 3e10, 4_000_000),
}
_ROUNDING = 1e-7


def prove(problem: Problem, picks: list[int], gain: float) -> Proof:
    """Bound every plan, given the best one known and its gain. Those only guide the work."""
    root = Draft(problem)
    free = np.zeros(len(root.board.center), np.bool_)
    free[: len(problem.sites)] = root.available()
    free[too_harmful(root)] = False
    if not free.any() or not problem.picks:
        return Proof(root.gain, "exhaustive")
    more = knapsack_bound(root, free, picks)
    method: Method = "knapsack"
    effort = EFFORTS.get(problem.brief.effort)
    if effort and len(problem.board.site_pool) <= effort.links:
        target = gain + abs(gain) * effort.gap - root.gain + CENT
        if more > target:
            from candy_engine.planning.bounds.branching import branch_and_bound  # loads HiGHS

            tighter = branch_and_bound(root, free, picks, target, more, effort.work)
            if tighter < more:
                more, method = tighter, "branch_and_bound"
    return Proof(root.gain + more + abs(more) * _ROUNDING, method)
