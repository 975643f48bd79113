"""Local search over whole plans: swap one pick at a time, then ruin and recreate."""

import random
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Floats
from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.problem import Problem
from candy_engine.planning.search.partial_solution import PartialSolution


class _Effort(NamedTuple):
    rounds: int
    rounds_per_pick: int
    work: float  # links visited; a count, not a time, so that every machine finds the same plan
    work_per_decision: float


_EFFORTS = {
    "quick": _Effort(20, 8, 6e7, 2e4),
    "normal": _Effort(100, 20, 4e8, 5e4),
    "thorough": _Effort(1000, 200, 4e9, 1e5),
}
_NEIGHBOURS = 4


class LocalSearch:
    def __init__(self, problem: Problem) -> None:
        self.plan = PartialSolution(problem)
        decisions = problem.decisions
        self.effort = _EFFORTS[problem.brief.effort]
        self.most_work = self.effort.work + self.effort.work_per_decision * len(decisions)
        self.random = random.Random(0)
        self.by_gain = np.ones(len(decisions))
        self.per_dollar = 1 / decisions.cost
        self.by_format = [1.0 * (decisions.format == each) for each in set(decisions.format)]
        self.cheapest = float(decisions.cost.min())
        # Flat coordinates are good enough to say which picks are neighbours.
        self.place = decisions.lon * np.cos(np.radians(decisions.lat.mean())) + 1j * decisions.lat

    def run(self, starts: list[list[int]]) -> list[int]:
        """The best plan found from these starting plans and from two of the search's own."""
        plan = self.plan
        plan.gains()
        best, best_gain = plan.picks[:], self._gain_if_allowed()
        fills = [(start, self.per_dollar) for start in starts]
        for start, weight in [*fills, ([], self.per_dollar), ([], self.by_gain)]:
            plan.set_picks(start)
            self._fill(weight)
            self._swap(plan.picks[:])
            if self._gain_if_allowed() > best_gain + CENT:
                best, best_gain = plan.picks[:], self._gain_if_allowed()
        for _ in range(max(self.effort.rounds, self.effort.rounds_per_pick * len(best))):
            if not best or plan.work > self.most_work:
                break
            plan.set_picks(best)
            self._ruin_and_recreate()
            # Equal plans are taken too: under caps many are equal, and some lead on to better.
            if self._gain_if_allowed() > best_gain - CENT:
                best, best_gain = plan.picks[:], max(self._gain_if_allowed(), best_gain)
        return best

    def _gain_if_allowed(self) -> float:
        return self.plan.gain if self.plan.within_sales_limits() else -np.inf

    def _fill(self, weight: Floats, noise: float = 0.0, most: float = np.inf) -> list[int]:
        """Keep adding the decision with the most gain x weight, and return those added."""
        added: list[int] = []
        while self.plan.rows.budget_left >= self.cheapest and len(added) < most:
            decision = self.plan.best_decision(weight, noise, self.random.getrandbits(31))
            if decision is None:
                break
            self.plan.add(decision)
            added.append(decision)
        return added

    def _swap(self, picks: list[int]) -> None:
        """Replace each of these picks with the best decision for its place, until none changes."""
        plan, settled = self.plan, 0
        while settled < len(picks) and plan.work < self.most_work:
            decision = picks.pop(0)
            place = plan.picks.index(decision)
            plan.remove(decision)
            other, gain = plan.best_decision(self.by_gain), plan.gain_of(decision)
            if other is not None and plan.gain_of(other) > gain + CENT:
                plan.add(other)
                picks += [other, *self._fill(self.per_dollar)]
                settled = 1
            elif gain < CENT:
                settled = 0
            else:
                plan.add(decision)
                plan.picks.insert(place, plan.picks.pop())  # keep an order that was allowed
                picks.append(decision)
                settled += 1

    def _ruin_and_recreate(self) -> None:
        """Remove a few picks, mostly neighbours, and spend the money another way."""
        plan, rng = self.plan, self.random
        picks = np.array(plan.picks)
        distance = abs(self.place[picks] - self.place[rng.choice(plan.picks)])
        near: list[int] = picks[np.argsort(distance, kind="stable")[: 2 * _NEIGHBOURS]].tolist()
        count = min(rng.randint(1, 4), len(near))
        removed = near[:count] if rng.random() < 0.5 else rng.sample(near, count)
        if rng.random() < 0.3 and (far := rng.choice(plan.picks)) not in removed:
            removed.append(far)
        for decision in removed:
            plan.remove(decision)
        plan.blocked[removed] += 1
        noise = rng.choice((0.05, 0.2, 0.5))
        added = self._fill(rng.choice(self.by_format), noise, most=rng.randint(0, 2))
        added += self._fill(self.per_dollar, noise)
        plan.blocked[removed] -= 1
        kept = [decision for decision in near if decision not in removed][:_NEIGHBOURS]
        self._swap(added + kept + self._fill(self.per_dollar))
