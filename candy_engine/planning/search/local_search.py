"""Local search over whole plans: swap one pick at a time, then ruin and recreate."""

import random
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Floats
from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.problem import Problem
from candy_engine.planning.problem.solution import SEARCHING
from candy_engine.planning.search.partial_solution import PartialSolution
from candy_engine.progress import Progress, report


class _Effort(NamedTuple):
    rounds: int  # that may pass without a better plan
    rounds_per_pick: int
    work: float  # links visited; a count, not a time, so that every machine finds the same plan
    work_per_link: float


_EFFORTS = {
    "quick": _Effort(10, 3, 2e7, 10),
    "normal": _Effort(60, 4, 8e7, 14),
    "thorough": _Effort(1000, 100, 1e9, 30),
}
_NEIGHBOURS = 4
_WORSE = 0.01  # of the average pick's gain
_LISTED = 8  # sites for each pick
_UNGUIDED = 3  # times the effort, and twice that under a limit on sales
_PROMISING = 0.85


class Guide(NamedTuple):
    """What a relaxation says of each decision."""

    fraction: Floats  # that it takes
    promise: Floats  # about 1 where it takes any, and 0 for a worthless one


class LocalSearch:
    def __init__(self, problem: Problem) -> None:
        self.plan = PartialSolution(problem)
        decisions, links = problem.decisions, len(problem.links.outlet_point)
        self.effort = _EFFORTS[problem.brief.effort]
        self.most_work = self.effort.work + self.effort.work_per_link * links
        self.random = random.Random(0)
        self.by_gain = np.ones(len(decisions))
        self.per_dollar = 1 / decisions.cost
        self.by_format = [1.0 * (decisions.format == each) for each in set(decisions.format)]
        self.cheapest, self.place = float(decisions.cost.min()), decisions.place
        self.listed = self.promising = self.plan.sites
        self.persistence = 1
        self.best: list[int] = []
        self.best_gain = self._gain_if_allowed()

    def start(self, starts: list[list[int]], guide: Guide | None = None) -> None:
        """Complete these plans and the search's own, and swap their picks.

        With a guide, most of the work is among the few sites that the relaxation likes. It knows
        nothing of a limit on sales, though, so under one every site stays listed.
        """
        plan, weights = self.plan, [self.per_dollar, self.by_gain]
        if guide and not plan.problem.sales_limits:
            count = int(_LISTED * max([guide.fraction.sum(), *map(len, starts)])) + 40
            self.listed = np.sort(np.lexsort((-guide.promise, -guide.fraction))[:count])
            self.promising = np.union1d(self.listed, np.flatnonzero(guide.promise > _PROMISING))
        if guide:
            weights = [self.per_dollar * np.sqrt(guide.fraction + 1e-3)]
        if not guide or plan.problem.sales_limits:
            self.persistence = _UNGUIDED * (2 if plan.problem.sales_limits else 1)
            self.most_work *= self.persistence
        fills: list[tuple[list[int], Floats]] = [([], weight) for weight in weights]
        for start, weight in fills + [(one, self.per_dollar) for one in starts]:
            plan.set_picks(start)
            plan.shortlist(self.listed)
            self._fill(weight)
            self._swap(plan.picks[:], self.most_work / 2)
            self._offer()
        self._polish(self.best)

    def improve(self) -> None:
        """Ruin and recreate, until that has long found nothing or the work is spent."""
        plan, current, polished = self.plan, self.best, set(self.best)
        plan.shortlist(np.union1d(self.listed, np.array(self.best, np.int64)))
        rounds = self.effort.rounds + self.effort.rounds_per_pick * len(self.best)
        patience = left = self.persistence * rounds
        while left and current and plan.work < self.most_work:
            plan.set_picks(current)
            before = self.best_gain
            self._ruin_and_recreate()
            self._offer()
            # Equal and slightly worse plans are gone on from, as some lead to better ones.
            slack = _WORSE * abs(self.best_gain) / max(len(self.best), 1)
            if self._gain_if_allowed() > self.best_gain - slack - CENT:
                current = plan.picks[:]
            left = patience if self.best_gain > before + abs(before) * 1e-5 + CENT else left - 1
        self._polish([pick for pick in self.best if pick not in polished])

    def _polish(self, picks: list[int]) -> None:
        """Swap these of the best plan's picks for any promising site, and add what still gains."""
        plan = self.plan
        plan.set_picks(self.best)
        plan.shortlist(self.promising)
        self._swap(picks[:], plan.work + self.most_work / 3)
        plan.shortlist(None)
        self._fill(self.per_dollar)
        self._offer()

    def _offer(self) -> None:
        if (gain := self._gain_if_allowed()) > self.best_gain + CENT:
            self.best, self.best_gain = self.plan.picks[:], gain
        report(self._progress)

    def _progress(self) -> Progress:
        decisions, done = self.plan.problem.decisions, min(self.plan.work / self.most_work, 1)
        sites = tuple(map(decisions.sites.label, decisions.required + self.best))
        return Progress(SEARCHING, done, self.best_gain if self.best else None, sites=sites)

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

    def _swap(self, picks: list[int], most_work: float) -> None:
        """Replace each of these picks with the best decision for its place, if that gains.

        A change puts the picks around it in line again.
        """
        plan = self.plan
        while picks and plan.work < most_work:
            decision = picks.pop(0)
            place = plan.picks.index(decision)
            plan.remove(decision)
            gain = plan.gain_of(decision)
            other = plan.best_decision(self.by_gain, above=gain + CENT)
            if other is None and gain >= CENT:
                plan.put_back(decision, place)  # its place keeps an order that was allowed
                continue
            moved = [decision]
            if other is not None:
                plan.add(other)
                moved += [other, *self._fill(self.per_dollar)]
            around = dict.fromkeys(near for one in moved for near in self._nearest(one))
            picks += [near for near in around if near != other and near not in picks]

    def _nearest(self, decision: int) -> list[int]:
        """The few picks that are nearest to a site, in order."""
        picks = np.array(self.plan.picks, np.int64)
        distance = abs(self.place[picks] - self.place[decision])
        return list(picks[np.argsort(distance, kind="stable")[: 2 * _NEIGHBOURS]].tolist())

    def _ruin_and_recreate(self) -> None:
        """Remove a few picks, mostly neighbours, and spend the money another way."""
        plan, rng = self.plan, self.random
        near = self._nearest(rng.choice(plan.picks))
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
        self._swap(added + kept + self._fill(self.per_dollar), self.most_work)
