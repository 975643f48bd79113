"""The published greedy method, kept as the baseline that `best` is measured against."""

from itertools import islice

import numpy as np

from candy_engine.jit import Floats, Ints, kernel
from candy_engine.model.trade import WEEKS_A_YEAR
from candy_engine.planning.problem.capture import STALE_EFFECTS, State
from candy_engine.planning.problem.incidence import Incidence
from candy_engine.planning.problem.problem import Problem
from candy_engine.planning.search.partial_solution import PartialSolution

_SHORTLIST = 20
_TIE = 1e-9
_CAPPED_WEIGHT = 0.001


def greedy_picks(problem: Problem) -> list[int]:
    """Shortlist each format by uncaptured demand, then take the best `revenue` per dollar.

    Uncaptured demand overrates sites beside our own stores under substitution, so there the
    shortlist goes by the gain itself.
    """
    plan, decisions = PartialSolution(problem, "revenue"), problem.decisions
    score = np.zeros(len(decisions))
    by_category = np.zeros((len(score), problem.links.categories))
    formats = [np.flatnonzero(decisions.format == each) for each in np.unique(decisions.format)]
    while plan.rows.picks_left:
        if problem.links.substitution:
            score = plan.gains()
        else:
            _rescore(problem.links, plan.state, by_category, score)
        gains = plan.gains()
        shortlist = [
            site
            for sites in formats
            for site in _shortlist(plan, plan.available(sites), score)
            if gains[site] >= problem.min_gain.threshold
        ]
        if not shortlist:
            break
        value = {site: gains[site] / decisions.cost[site] for site in shortlist}
        top = max(value.values())
        tied = [site for site in shortlist if value[site] >= top * (1 - _TIE)]
        plan.add(max(tied, key=lambda site: (score[site], -site)))
    return plan.picks


def _shortlist(plan: PartialSolution, sites: Ints, score: Floats) -> list[int]:
    if len(sites) > _SHORTLIST and not plan.problem.sales_limits:
        sites = sites[score[sites] >= np.partition(score[sites], -_SHORTLIST)[-_SHORTLIST]]
    best_first = sites[np.argsort(-score[sites], kind="stable")].tolist()
    return list(islice(filter(plan.within_sales_limits, best_first), _SHORTLIST))


@kernel
def _rescore(links: Incidence, state: State, by_category: Floats, out: Floats) -> None:
    """Update each stale candidate's score in `out`: the sum of demand * (1 - our share) * pull.

    A category whose supply is at its cap counts for next to nothing. `by_category`, which is
    candidates x categories, keeps the sums between calls.
    """
    for site in range(links.candidates):
        if state.stale[site] == STALE_EFFECTS:
            for category in range(links.categories):
                by_category[site, category] = 0.0
            for k in range(links.outlet_start[site], links.outlet_start[site + 1]):
                point = links.outlet_point[k]
                total = state.total_pull[point]
                not_ours = links.other_pull[point] / total if total > 0 else 1.0
                score = links.demand[point] * not_ours * links.outlet_pull[k]
                by_category[site, links.category[point]] += score
        if state.stale[site]:
            out[site] = 0.0
            for category in range(links.categories):
                supply = links.center[site] * links.categories + category
                spare = state.captured[supply] < links.capacity[supply] * WEEKS_A_YEAR
                out[site] += by_category[site, category] * (1.0 if spare else _CAPPED_WEIGHT)
