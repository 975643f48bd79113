"""Solve a brief that only opens stores, by whichever method suits the size of the problem."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from candy_engine.errors import InputError
from candy_engine.planning.bounds.proof import Prover
from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.problem import Problem
from candy_engine.planning.problem.solution import Proof, Solution, StopReason, Taken
from candy_engine.planning.search.enumeration import best_of_all, few_plans
from candy_engine.planning.search.greedy import greedy_picks
from candy_engine.planning.search.local_search import Guide, LocalSearch
from candy_engine.planning.search.partial_solution import PartialSolution


class _Ordered(NamedTuple):
    """A plan's decisions in an order in which each adds enough to those before it."""

    picks: list[int]  # without the required decisions, which come first
    gains: list[float]  # with them
    violation: str | None

    @property
    def gain(self) -> float:
        return sum(self.gains)


def _ordered(problem: Problem, picks: list[int], *, keep_order: bool = False) -> _Ordered:
    plan = problem.evaluation()
    gains = problem.min_gain.arrange(plan, picks, keep_order=keep_order)
    return _Ordered(plan.picks, plan.required_gains + gains, problem.violation(plan))


class Openings(Solution):
    def __init__(self, problem: Problem, cheaper: "Openings | None" = None) -> None:
        """The search also starts from the `cheaper` plan."""
        self._problem = problem
        self._prover: Prover = Prover(problem, cheaper._prover if cheaper else None)
        self._cheaper: _Ordered | None = cheaper._chosen if cheaper else None
        self._greedy = _ordered(problem, greedy_picks(problem), keep_order=True)
        self._chosen: _Ordered = self._greedy if problem.brief.method == "greedy" else self._best[0]
        if self._chosen.violation:
            raise InputError(f"The required sites {self._chosen.violation}.")
        sites, required = problem.decisions.sites, problem.decisions.required
        self.sites, self.candidates = sites, len(sites)
        self.greedy_gain = float(self._greedy.gain)
        self.relaxed_rules = problem.brief.nonlinear_rules()
        self.taken = [
            Taken(sites.store(at), sites.cost[at], sites.yearly_cost[at], gain, at, at in required)
            for at, gain in zip(required + self._chosen.picks, self._chosen.gains, strict=True)
        ]

    def gain_in(self, objective: str) -> float:
        return self._solution(objective).gain

    def marginal_gains(self, objective: str) -> list[float]:
        return list(map(self._solution(objective).loss_without, [t.site for t in self.taken]))

    def proof(self) -> Proof:
        best, most = self._best
        if most is None:
            return self._prover.prove(best.picks, best.gain)
        return Proof(most, "exhaustive")

    def stop_reason(self) -> StopReason:
        plan = self._solution()
        if not plan.rows.picks_left:
            return "max_picks"
        if not (plan.rows.fits(budget=False) & (plan.blocked == 0)).any():
            return "exhausted"
        affordable = plan.available(np.arange(len(plan.blocked))).tolist()
        if not affordable:
            return "budget"
        return "min_gain" if any(map(plan.within_sales_limits, affordable)) else "exhausted"

    def _solution(self, objective: str | None = None) -> PartialSolution:
        plan = PartialSolution(self._problem, objective)
        plan.set_picks(self._chosen.picks)
        return plan

    def _guide(self) -> Guide | None:
        """Where caps bind in a small market most sites tie, and the search does as well alone."""
        problem = self._problem
        if problem.is_small and problem.caps_bind(self._greedy.picks):
            return None
        return Guide(*self._prover.relax(self._greedy.gain))

    @cached_property
    def _best(self) -> tuple[_Ordered, float | None]:
        """The best plan found and, if every plan was tried, the most that any of them gains."""
        problem, best = self._problem, self._greedy
        if few_plans(problem):
            picks, most = best_of_all(problem)
            return _ordered(problem, picks), most
        known = [best, *([self._cheaper] if self._cheaper else [])]
        search, guide = LocalSearch(problem), self._guide()
        search.start([plan.picks for plan in known], guide)
        found = _ordered(problem, search.best)
        # Under caps a first plan is often the best, which a few LPs show sooner than a search.
        if guide or found.violation or not self._prover.is_optimal(found.picks, found.gain):
            search.improve()
            found = _ordered(problem, search.best)
        for plan in [*known, found]:
            if not plan.violation and (best.violation or plan.gain > best.gain + CENT):
                best = plan
        return best, None
