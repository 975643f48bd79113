"""The published greedy method, kept as the baseline that `best` is measured against."""

from itertools import islice
from typing import Protocol

import numpy as np

from candy_engine.jit import Floats, Ids, Ints, in_parts, kernel
from candy_engine.model.trade import WEEKS_A_YEAR
from candy_engine.planning.problem.problem import Problem
from candy_engine.planning.search.partial_solution import PartialSolution
from candy_engine.progress import checkpoint

_SHORTLIST = 20
_TIE = 1e-9
_CAPPED_WEIGHT = 0.001


def greedy_picks(problem: Problem) -> list[int]:
    """Shortlist each format by uncaptured demand, then take the best `revenue` per dollar.

    Uncaptured demand overrates sites beside our own stores under substitution, so there the
    shortlist goes by the gain itself.
    """
    plan, decisions = PartialSolution(problem, "revenue"), problem.decisions
    scores = _Gains(plan) if problem.links.substitution else _UncapturedDemand(plan)
    formats = [np.flatnonzero(decisions.format == each) for each in np.unique(decisions.format)]
    while plan.rows.picks_left:
        shortlist = [
            site
            for sites in formats
            for site in _shortlist(plan, plan.available(sites), scores)
            if plan.gain_of(site) >= problem.min_gain.threshold
        ]
        if not shortlist:
            break
        value = {site: plan.gain_of(site) / decisions.cost[site] for site in shortlist}
        top = max(value.values())
        tied = [site for site in shortlist if value[site] >= top * (1 - _TIE)]
        plan.add(max(tied, key=lambda site: (scores.last[site], -site)))
        scores.after_pick()
        checkpoint()
    return plan.picks


class _Scores(Protocol):
    last: Floats
    """By site. Scores fall as stores open, so an old one is an upper bound."""

    def refresh(self, sites: Ints) -> None: ...

    def after_pick(self) -> None: ...


def _shortlist(plan: PartialSolution, sites: Ints, scores: _Scores) -> list[int]:
    """The best allowed sites. Only those whose old score could be among them are scored again."""
    # By gain and at one cost, only the first of the list could win.
    count = _SHORTLIST
    if plan.links.substitution and len(sites) and not np.ptp(plan.problem.decisions.cost[sites]):
        count = 1

    def best(sites: Ints, count: int) -> Ints:
        last = scores.last[sites]
        return sites[last >= np.partition(last, -count)[-count]] if len(sites) > count else sites

    if len(sites) > count and not plan.problem.sales_limits:
        scores.refresh(leaders := best(sites, _SHORTLIST + count))
        sites = sites[scores.last[sites] >= scores.last[best(leaders, count)].min() * (1 - _TIE)]
    scores.refresh(sites)
    best_first = sites[np.argsort(-scores.last[sites], kind="stable")].tolist()
    return list(islice(filter(plan.within_sales_limits, best_first), _SHORTLIST))


class _Gains(_Scores):
    def __init__(self, plan: PartialSolution) -> None:
        self._plan, self.last = plan, plan.gains()

    def refresh(self, sites: Ints) -> None:
        self._plan.refresh(sites)

    def after_pick(self) -> None:
        if np.isfinite(self._plan.links.capacity).any():  # then a gain can also rise
            self._plan.gains()


class _UncapturedDemand(_Scores):
    """The sum of demand * (1 - our share) * pull. A category at its cap counts for very little."""

    def __init__(self, plan: PartialSolution) -> None:
        self._plan, links = plan, plan.links
        self._by_category = np.zeros((links.candidates, links.categories))
        self._weight, self.last = np.ones(self._by_category.shape), np.zeros(links.candidates)
        self._spare = np.ones(len(links.capacity), np.bool_)
        self._old = np.ones(links.candidates, np.bool_)
        self.after_pick()
        self.refresh(plan.sites)

    def refresh(self, sites: Ints) -> None:
        links, sites = self._plan.links, sites[self._old[sites]]
        by_outlet = links.outlet_start, links.outlet_point, links.outlet_pull
        arrays = *by_outlet, links.category, self._not_ours, self._by_category
        in_parts(sites, links.outlet_start, lambda part: _sum_pulled(part, *arrays))
        self._old[sites] = False
        self.last[sites] = (self._by_category[sites] * self._weight[sites]).sum(axis=1)

    def after_pick(self) -> None:
        links, state = self._plan.links, self._plan.state
        total = state.total_pull
        not_ours = np.divide(links.other_pull, total, out=np.ones(len(total)), where=total > 0)
        self._not_ours, self._old[:] = links.demand * not_ours, True
        spare = state.captured[: len(links.capacity)] < links.capacity * WEEKS_A_YEAR
        if (spare != self._spare).any():
            by_center = np.where(spare, 1.0, _CAPPED_WEIGHT).reshape(-1, links.categories)
            self._spare, self._weight = spare, by_center[links.center[: links.candidates]]
            self.last = (self._by_category * self._weight).sum(axis=1)


@kernel
def _sum_pulled(
    sites: Ints, start: Ints, point: Ids, pull: Floats, category: Ids, demand: Floats, out: Floats
) -> None:
    """Write the sum of demand * pull into `out`, which is sites x categories."""
    for at in range(len(sites)):
        site, total = sites[at], 0.0
        end = np.uint64(start[site + 1])
        for k in range(np.uint64(start[site]), end):
            of, after = np.uint32(point[k]), k + np.uint64(1)
            total += demand[of] * pull[k]
            if after == end or category[np.uint32(point[after])] != category[of]:
                out[site, category[of]], total = total, 0.0
