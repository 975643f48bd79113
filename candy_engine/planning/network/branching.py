"""Branch and cut: the relaxation bounds each branch, and its solutions start the search."""

import heapq
import math
from collections.abc import Hashable
from itertools import count
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Floats, Ints
from candy_engine.planning.bounds.clusters import Cluster
from candy_engine.planning.network.relaxation import Branch, Relaxation
from candy_engine.planning.network.search import Search
from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.solution import PROVING
from candy_engine.progress import Progress, report


class Effort(NamedTuple):
    gap: float  # at which to stop
    work: float  # of the relaxation, as counts and never as time, so that results repeat
    rounds: int  # of cuts, which it makes whatever they cost: the first bounds say little
    search: float  # links that the search visits, for each five stages


EFFORTS = {
    "quick": Effort(0.01, 8e8, 4, 3e7),
    "normal": Effort(0.002, 3e9, 12, 6e7),
    "thorough": Effort(0.0001, 8e10, 40, 2e9),
}
_Group = tuple[Hashable, Ints]  # a key, and the decisions whose count is branched on
_ROUNDS_A_STEP = 8
_OUTRIGHT = 0.08  # the share of the work in which no gap is accepted
_INTEGRAL = 1e-6
_CLEARLY = 0.05


class Tree:
    def __init__(self, search: Search, effort: Effort) -> None:
        self._search, self._effort = search, effort
        self._items = items = search.plan.problem.items
        self._relaxation = Relaxation(search.plan)
        self._cluster = Cluster(items.openings, np.arange(len(items.sites)))
        self._order = count()
        self._open: list[tuple[float, int, Branch]] = []  # minus each bound, and a tie-break
        self._settled = -math.inf  # the highest bound of what is no longer searched
        self._last: Floats | None = None
        self._started: set[tuple[int, ...]] = set()
        self._push(self._relaxation.all_demand, {})
        if search.best:
            self._relaxation.cut_at(search.best.picks)

    def bound(self) -> float:
        """Work on the highest branch until the gap is small enough, or the work is spent."""
        while self._open and -self._open[0][0] > self._enough() and not self._spent():
            self._step()
            report(self._progress)
        if self._last is not None:  # the work may have run out before any branch was split
            self._start_search(self._last)
        return max(self._settled, self._search.gain, -self._open[0][0] if self._open else -math.inf)

    def _progress(self) -> Progress:
        done = min(self._relaxation.work / self._effort.work, 1)
        bound = max([self._settled, self._search.gain, *(-one[0] for one in self._open[:1])])
        return self._search.progress()._replace(stage=PROVING, done=done, bound=bound)

    def _spent(self) -> bool:
        relaxation, effort = self._relaxation, self._effort
        return relaxation.work > effort.work and relaxation.rounds >= effort.rounds

    def _enough(self) -> float:
        """The bound to stop at. A small problem is solved outright, and a hard one less closely."""
        gain, spent = self._search.gain, min(self._relaxation.work / self._effort.work, 1)
        if gain == -math.inf:
            return gain
        if spent < _OUTRIGHT:
            return gain + abs(gain) * 1e-7 + CENT
        return max(gain + abs(gain) * self._effort.gap * max(8 * spent, 1) + CENT, self._settled)

    def _step(self) -> None:
        """Add cuts to lower the highest branch's bound. If they stall, split it."""
        highest, _, branch = heapq.heappop(self._open)
        bound, gain = -highest, self._search.gain
        for _ in range(_ROUNDS_A_STEP):
            excess = min(bound - self._enough(), abs(gain)) if math.isfinite(gain) else 0
            found = self._relaxation.solve(branch, max(excess / 50, CENT))
            if found is None:
                self._settled = max(self._settled, bound)
                return None
            bound, self._last = min(bound, found.bound), found.plan
            if bound <= self._enough() or self._spent():
                break
            if found.bound - found.after_cuts <= max(
                min((bound - self._enough()) / 3, abs(bound) / 100), CENT + 1e-7 * abs(bound)
            ):
                self._start_search(found.plan)
                return self._split(bound, branch, found.plan)
        return self._push(bound, branch)

    def _start_search(self, x: Floats) -> None:
        """From the decisions that a solution takes most of, if the search has work to spare."""
        search, share = self._search, 0.3 + self._relaxation.work / self._effort.work
        wanted = np.argsort(-x, kind="stable")[: np.count_nonzero(x > 0.3)].tolist()
        spare = share * self._effort.search - search.plan.work
        if (spare > 0 or not self._started) and tuple(sorted(wanted)) not in self._started:
            self._started.add(tuple(sorted(wanted)))
            search.start_from(wanted, self._effort.search / 8)

    def _split(self, bound: float, branch: Branch, x: Floats) -> None:
        if group := self._fractional(x):
            key, decisions = group
            most = math.floor(x[decisions].sum())
            self._push(bound, branch | {(key, 1): (decisions, most)})
            return self._push(bound, branch | {(key, -1): (decisions, -most - 1)})
        # A whole plan that the relaxation overrates, or that breaks a rule which it leaves out.
        plan, picks = self._search.plan, np.flatnonzero(x > 0.5).tolist()
        plan.set_picks(picks)
        self._search.offer()
        if plan.keeps_rules():
            self._settled = max(self._settled, plan.gain)
        self._relaxation.exclude(picks)
        return self._push(bound, branch)

    def _fractional(self, x: Floats) -> _Group | None:
        """The decisions to branch on: the widest group whose count is clearly fractional."""
        items, by_year = self._items, x.reshape(self._items.years, -1)
        taken = by_year.sum(axis=0)

        def singles(kind: slice, years: int) -> list[_Group]:
            some = np.arange(items.count)[kind][by_year[:years, kind].any(axis=0)].tolist()
            return [((item, years), items.decisions([item], years)) for item in some]

        formats = [np.flatnonzero(items.openings.format == f) for f in set(items.openings.format)]
        cluster = self._cluster.fractional(taken) if len(items.sites) else None
        counts: list[_Group] = [
            (("format", at, year), year * items.count + sites)
            for at, sites in enumerate(formats)
            for year in range(items.years)
        ]
        closures = singles(items.closing, items.years)
        levels: list[list[_Group]] = [
            singles(items.expanding, items.years),
            # Formats of different costs divide a budget in ways that differ by much.
            *([counts, closures] if len(formats) > 1 else [closures, counts]),
            [(cluster, items.decisions(cluster.members))] if cluster else [],
            [one for years in range(1, items.years + 1) for one in singles(slice(None), years)],
        ]
        best, most = None, _INTEGRAL
        for level in levels:
            for group in level:
                if (part := abs((total := x[group[1]].sum()) - round(total))) > most:
                    best, most = group, part
            if most > _CLEARLY:
                break
        return best

    def _push(self, bound: float, branch: Branch) -> None:
        heapq.heappush(self._open, (-bound, -next(self._order), branch))
