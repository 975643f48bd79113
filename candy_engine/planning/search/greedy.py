"""The published greedy method, kept as the baseline that `best` is measured against."""

import numpy as np

from candy_engine.jit import Floats, Ints
from candy_engine.planning.problem import capture as moves
from candy_engine.planning.problem.problem import CENT, Problem
from candy_engine.planning.search.partial_solution import Draft

_SHORTLIST = 20
_TIE = 1e-9


def greedy_picks(problem: Problem) -> list[int]:
    """Shortlist each format by uncaptured demand, then take the best `revenue` per dollar."""
    draft = Draft(problem, "revenue")
    score = np.zeros(len(problem.sites))
    by_category = np.zeros((len(score), problem.board.categories))
    of_format = [np.flatnonzero(problem.format == kind) for kind in range(len(problem.room))]
    least = max(problem.brief.min_gain, CENT)
    while not draft.full:
        moves.rescore(problem.board, draft.state, by_category, score)
        gains, available = draft.gains(), draft.available()
        shortlist = [
            site
            for sites in of_format
            for site in _shortlist(draft, sites[available[sites]], score)
            if gains[site] >= least
        ]
        if not shortlist:
            break
        value = {site: gains[site] / problem.cost[site] for site in shortlist}
        top = max(value.values())
        tied = [site for site in shortlist if value[site] >= top * (1 - _TIE)]
        draft.open(max(tied, key=lambda site: (score[site], -site)))
    return draft.picks


def _shortlist(draft: Draft, sites: Ints, score: Floats) -> list[int]:
    if len(sites) > _SHORTLIST and not len(draft.problem.floor):
        sites = sites[score[sites] >= np.partition(score[sites], -_SHORTLIST)[-_SHORTLIST]]
    found: list[int] = []
    for site in sites[np.argsort(-score[sites], kind="stable")].tolist():
        if draft.breach(site) is None:
            found.append(site)
            if len(found) == _SHORTLIST:
                break
    return found
