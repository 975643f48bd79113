"""A plan under construction, which knows what the constraints still allow."""

from itertools import cycle

import numpy as np

from candy_engine.jit import Flags, Floats, Ids, Ints, kernel
from candy_engine.planning.problem.evaluation import Evaluation
from candy_engine.planning.problem.objective import objective_of
from candy_engine.planning.problem.problem import Problem
from candy_engine.planning.problem.rows import RowMatrix


class PartialSolution(Evaluation):
    """An evaluation that also tracks each row's slack, and the conflicts of its picks."""

    def __init__(self, problem: Problem, objective: str | None = None) -> None:
        decisions, self.problem = problem.decisions, problem
        maximised = problem.objective
        if objective:
            maximised = objective_of(objective, decisions, problem.brief.terms)
        super().__init__(problem.links, maximised, decisions.required)
        self.rows = problem.rows._replace(slack=problem.rows.slack.copy())
        self.blocked = np.zeros(len(decisions), np.int32)  # how many reasons rule each one out
        for decision in decisions.required:
            self.blocked[problem.conflicts(decision)] += 1
        self.work = 0
        self._scores = np.zeros(len(decisions) if problem.sales_limits else 0)

    def add(self, decision: int) -> None:
        super().add(decision)
        _count(*self.rows, self.blocked, self.problem.conflicts(decision), decision, 1)

    def remove(self, decision: int) -> None:
        super().remove(decision)
        _count(*self.rows, self.blocked, self.problem.conflicts(decision), decision, -1)

    def available(self, decisions: Ints) -> Ints:
        """Those of these decisions that the rows and conflicts still allow."""
        found = np.empty(len(decisions), np.bool_)
        _mark_available(self.rows, self.blocked, decisions, found)
        return decisions[found]

    def within_sales_limits(self, decision: int = -1) -> bool:
        """Whether the plan keeps them, as it is or with one more decision."""
        return self.problem.violation(self, decision) is None

    def best_decision(self, weight: Floats, noise: float = 0.0, salt: int = 0) -> int | None:
        """The allowed decision with the most gain x weight. `_score` explains the noise."""
        if self.rows.picks_left < 1:
            return None
        count, limits = len(self.blocked), self.problem.sales_limits
        self.work += self.refresh(0, count, self.scratch) + count // 2
        scoring = (self.state.gain, self.problem.min_gain.threshold, weight, noise, salt)
        best, agreed = _score(self.rows, self.blocked, *scoring, self._scores), 0
        for limit in cycle(limits):  # until all of them allow the same decision
            allowed, work = limit.best_allowed(self, self._scores)
            best, agreed = allowed, agreed + 1 if allowed == best else 1
            self.work += work
            if agreed == len(limits):
                break
        return best if best >= 0 else None


@kernel
def _count(
    row: Ints, use: Floats, slack: Floats, blocked: Ids, conflicts: Ints, decision: int, sign: int
) -> None:
    """Count a decision into (`sign` 1) or out of (-1) the slack and its conflicts' `blocked`."""
    for family in range(row.shape[1]):
        slack[row[decision, family]] -= sign * use[decision, family]
    for k in range(len(conflicts)):
        blocked[conflicts[k]] += sign


@kernel
def _is_available(rows: RowMatrix, blocked: Ids, decision: np.uint64) -> bool:
    for family in range(rows.row.shape[1]):
        if rows.use[decision, family] > rows.slack[np.uint64(rows.row[decision, family])]:
            return False
    return not blocked[decision]


@kernel
def _mark_available(rows: RowMatrix, blocked: Ids, decisions: Ints, out: Flags) -> None:
    for k in range(len(decisions)):
        out[k] = _is_available(rows, blocked, np.uint64(decisions[k]))


@kernel
def _score(
    rows: RowMatrix,
    blocked: Ids,
    gain: Floats,
    least_gain: float,
    weight: Floats,
    noise: float,
    salt: int,
    out: Floats,
) -> int:
    """Score the available decisions that gain at least `least_gain`, by gain x weight.

    Each score shrinks by up to the fraction `noise`, by a hash of the decision and `salt`.
    With an empty `out` it returns the best decision, or -1, and skips those that cannot win.
    Otherwise it writes every score there, and 0 for the other decisions.
    """
    best, best_score = -1, 0.0
    for decision in range(len(blocked)):
        at = np.uint64(decision)
        score = gain[at] * weight[at]
        if len(out):
            out[at] = 0.0
        if score <= best_score or gain[at] < least_gain or not _is_available(rows, blocked, at):
            continue
        mixed = (decision * 2654435761 + salt) & 0x7FFFFFFF
        mixed = ((mixed ^ (mixed >> 15)) * 0x2C1B3C6D) & 0x7FFFFFFF
        mixed = ((mixed ^ (mixed >> 13)) * 0x297A2D39) & 0x7FFFFFFF
        score *= 1 - noise * mixed / 0x80000000
        if len(out):
            out[at] = score
        elif score > best_score:
            best, best_score = decision, score
    return best
