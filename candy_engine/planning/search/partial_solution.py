"""A plan under construction, which knows what the constraints still allow."""

from itertools import cycle

import numpy as np
from numpy.typing import NDArray

from candy_engine.jit import Floats, Ids, Ints, kernel
from candy_engine.planning.problem import capture
from candy_engine.planning.problem.evaluation import Evaluation
from candy_engine.planning.problem.objective import objective_of
from candy_engine.planning.problem.problem import Problem
from candy_engine.progress import checkpoint

# Work is counted in links whose gain is worked out.
_TOGGLING = 4
_A_STEP = 10_000
_WOKEN = 1.5
_MAY_HAVE_RISEN = capture.STALE_GAIN | capture.UNKNOWN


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
        self._ones, self._among = np.ones(len(decisions)), self.sites
        self._place: NDArray[np.complex128] | None = None
        self._nearest: dict[int, Ints] = {}
        self._before = self.sites, self.state.gain

    def shortlist(self, decisions: Ints | None) -> None:
        """From now on look for the best among these alone, and lazily. None undoes that.

        A removal raises the gains around it, which the lazy method would miss, so it has those of
        a few picks' share of the list recomputed.
        """
        self._among = self.sites if decisions is None else decisions
        self._place = None if decisions is None else self.problem.decisions.place[decisions]
        self._nearest = {}
        self.state.stale[self.state.stale >= capture.STALE_EFFECTS] |= capture.UNKNOWN

    def add(self, decision: int) -> None:
        super().add(decision)
        _count(*self.rows, self.blocked, self.problem.conflicts(decision), decision, 1)
        self.work += self._toggling(decision)

    def remove(self, decision: int) -> None:
        super().remove(decision)
        _count(*self.rows, self.blocked, self.problem.conflicts(decision), decision, -1)
        self.work += self._toggling(decision)
        if self._place is not None:
            if decision not in self._nearest:
                far = abs(self._place - self.problem.decisions.place[decision])
                count = min(int(_WOKEN * len(far) / (len(self.picks) + 1)) + 10, len(far) - 1)
                self._nearest[decision] = self._among[far <= np.partition(far, count)[count]]
            woken = self._nearest[decision]
            self.state.stale[woken] |= capture.UNKNOWN
            self._before = woken, self.state.gain[woken]

    def put_back(self, decision: int, place: int) -> None:
        """Undo the last removal, with the gains that it raised."""
        self.add(decision)
        self.picks.insert(place, self.picks.pop())
        if self._place is not None:
            self.state.gain[self._before[0]] = self._before[1]
            self.state.stale[self._before[0]] |= capture.STALE_EFFECTS

    def _toggling(self, decision: int) -> int:
        start = self.links.outlet_start
        return _TOGGLING * int(start[decision + 1] - start[decision]) + _A_STEP

    def available(self, decisions: Ints) -> Ints:
        """Those of these decisions that the rows and conflicts still allow."""
        found = np.empty(len(decisions))
        known = self.state.gain, self.state.stale, -np.inf
        _weigh(*self.rows, self.blocked, decisions, *known, self._ones, 0.0, 0, found)
        return decisions[found > 0]

    def within_sales_limits(self, decision: int = -1) -> bool:
        """Whether the plan keeps them, as it is or with one more decision."""
        return self.problem.violation(self, decision) is None

    def best_decision(
        self, weight: Floats, noise: float = 0.0, salt: int = 0, *, above: float = 0.0
    ) -> int | None:
        """The allowed decision with the most gain x weight, of those that gain `above` that much.

        `_weigh` explains the noise. Among a `shortlist` the answer may be only nearly the best.
        """
        checkpoint()
        if self.rows.picks_left < 1:
            return None
        sites, limits = self._among, self.problem.sales_limits
        least, weights = max(self.problem.min_gain.threshold, above), np.empty(len(sites))
        if self._place is None:
            self.work += self.refresh(sites)
        known = self.state.gain, self.state.stale, least
        _weigh(*self.rows, self.blocked, sites, *known, weight, noise, salt, weights)
        model, room = (self.links, self.objective, self.state), (self.fractions, self.scratch)
        best, work = capture.refresh(*model, sites, weights, least, *room)
        self.work += work + len(sites) // 2
        if best >= 0 and limits and not self.within_sales_limits(best):
            sites, weights = sites[weights > 0], weights[weights > 0]
            self.work += self.refresh(sites)
            scores, gains, agreed = np.zeros(len(self.blocked)), self.state.gain[sites], 0
            scores[sites] = gains * weights * (gains >= least)
            for limit in cycle(limits):  # until all of them allow the same decision
                allowed, work = limit.best_allowed(self, scores)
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
def _weigh(
    row: Ints,
    use: Floats,
    slack: Floats,
    blocked: Ids,
    decisions: Ints,
    gain: Floats,
    stale: NDArray[np.uint8],
    least_gain: float,
    weight: Floats,
    noise: float,
    salt: int,
    out: Floats,
) -> None:
    """Write each decision's weight, or 0 if the rows or conflicts rule it out, or its last gain.

    A weight shrinks by up to the fraction `noise`, by a hash of the decision and `salt`.
    """
    for at in range(np.uint64(len(decisions))):
        decision = np.uint64(decisions[at])
        out[at] = 0.0
        if gain[decision] < least_gain and not stale[decision] & _MAY_HAVE_RISEN:
            continue
        fits = not blocked[decision]
        for family in range(np.uint64(row.shape[1])):
            fits &= use[decision, family] <= slack[np.uint64(row[decision, family])]
        mixed = (decisions[at] * 2654435761 + salt) & 0x7FFFFFFF
        mixed = ((mixed ^ (mixed >> 15)) * 0x2C1B3C6D) & 0x7FFFFFFF
        mixed = ((mixed ^ (mixed >> 13)) * 0x297A2D39) & 0x7FFFFFFF
        out[at] = fits * weight[decision] * (1 - noise * mixed / 0x80000000)
