"""Local search over whole plans: swap picks one at a time, then tear out a few and refill."""

import random
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Floats
from candy_engine.planning.problem.problem import CENT, Problem
from candy_engine.planning.search.partial_solution import Draft


class _Effort(NamedTuple):
    rounds: int
    rounds_per_pick: int
    work: float  # links walked; a count, not a time, so that every machine finds the same plan
    work_per_site: float


_EFFORTS = {
    "quick": _Effort(20, 8, 6e7, 2e4),
    "normal": _Effort(100, 20, 4e8, 5e4),
    "thorough": _Effort(1000, 200, 4e9, 1e5),
}
_NEIGHBOURS = 4


def improve(problem: Problem, starts: list[list[int]]) -> list[int]:
    """The best plan found from these starting plans and from two of the search's own."""
    return _Search(problem).run(starts)


class _Search:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.draft = problem, Draft(problem)
        self.effort = _EFFORTS[problem.brief.effort]
        self.most_work = self.effort.work + self.effort.work_per_site * len(problem.sites)
        self.random = random.Random(0)
        self.by_gain = np.ones(len(problem.cost))
        self.by_value = 1 / problem.cost
        self.by_format = [self.by_gain * (problem.format == kind) for kind in set(problem.format)]
        self.cheapest = float(problem.cost.min())
        outlets = problem.sites.outlets
        # Flat coordinates are good enough to say which picks are neighbours.
        self.place = outlets.lon * np.cos(np.radians(outlets.lat.mean())) + 1j * outlets.lat

    def run(self, starts: list[list[int]]) -> list[int]:
        draft = self.draft
        draft.gains()
        best, best_gain = draft.picks[:], self._worth()
        openings = [(start, self.by_value) for start in starts]
        for start, weight in [*openings, ([], self.by_value), ([], self.by_gain)]:
            draft.become(start)
            self._fill(weight)
            self._polish(draft.picks[:])
            if self._worth() > best_gain + CENT:
                best, best_gain = draft.picks[:], self._worth()
        for _ in range(max(self.effort.rounds, self.effort.rounds_per_pick * len(best))):
            if not best or draft.work > self.most_work:
                break
            draft.become(best)
            self._shake()
            # Equal plans are taken too: under caps many are equal, and some lead on to better.
            if self._worth() > best_gain - CENT:
                best, best_gain = draft.picks[:], max(self._worth(), best_gain)
        return best

    def _worth(self) -> float:
        return self.draft.gain if self.draft.breach() is None else -np.inf

    def _fill(self, weight: Floats, noise: float = 0.0, most: float = np.inf) -> list[int]:
        opened: list[int] = []
        while self.draft.left >= self.cheapest and len(opened) < most:
            site = self.draft.best_site(weight, noise, self.random.getrandbits(31))
            if site is None:
                break
            self.draft.open(site)
            opened.append(site)
        return opened

    def _polish(self, sites: list[int]) -> None:
        """Replace each of these picks with the best site for its place, until none moves."""
        draft, settled = self.draft, 0
        while settled < len(sites) and draft.work < self.most_work:
            site = sites.pop(0)
            place = draft.picks.index(site)
            draft.close(site)
            rival, worth = draft.best_site(self.by_gain), draft.gain_of(site)
            if rival is not None and draft.gain_of(rival) > worth + CENT:
                draft.open(rival)
                sites += [rival, *self._fill(self.by_value)]
                settled = 1
            elif worth < CENT:
                settled = 0
            else:
                draft.open(site)
                draft.picks.insert(place, draft.picks.pop())  # keep an order that met min_gain
                sites.append(site)
                settled += 1

    def _shake(self) -> None:
        """Tear out a few picks, mostly neighbours, and spend the money another way."""
        draft, rng = self.draft, self.random
        picks = np.array(draft.picks)
        distance = abs(self.place[picks] - self.place[rng.choice(draft.picks)])
        near: list[int] = picks[np.argsort(distance, kind="stable")[: 2 * _NEIGHBOURS]].tolist()
        count = min(rng.randint(1, 4), len(near))
        torn = near[:count] if rng.random() < 0.5 else rng.sample(near, count)
        if rng.random() < 0.3 and (far := rng.choice(draft.picks)) not in torn:
            torn.append(far)
        for site in torn:
            draft.close(site)
        draft.blocked[torn] += 1
        noise = rng.choice((0.05, 0.2, 0.5))
        opened = self._fill(rng.choice(self.by_format), noise, most=rng.randint(0, 2))
        opened += self._fill(self.by_value, noise)
        draft.blocked[torn] -= 1
        kept = [site for site in near if site not in torn][:_NEIGHBOURS]
        self._polish(opened + kept + self._fill(self.by_value))
