"""Try every plan, where there are few enough."""

from collections import Counter
from math import comb

import numpy as np

from candy_engine.jit import Ints
from candy_engine.planning.problem.problem import CENT, Problem
from candy_engine.planning.search.partial_solution import Draft

MOST_PLANS = 100_000

_Plan = tuple[int, ...]


def few_plans(problem: Problem) -> bool:
    """Whether budget and limits leave at most `MOST_PLANS` plans."""
    draft = Draft(problem)
    free = draft.available()
    if problem.picks and free.sum() > MOST_PLANS:
        return False
    kinds = zip(problem.cost[free].tolist(), problem.format[free].tolist(), strict=True)
    groups, room, total = sorted(Counter(kinds).items()), draft.room, 0

    def count(first: int, left: float, picks: int, ways: int) -> None:
        nonlocal total
        total += ways
        for at in range(first, len(groups) if picks else 0):
            (cost, kind), sites = groups[at]
            if cost > left or total > MOST_PLANS:
                return
            for taken in range(1, min(sites, picks, room[kind], int(left / cost)) + 1):
                room[kind] -= taken
                count(at + 1, left - taken * cost, picks - taken, ways * comb(sites, taken))
                room[kind] += taken

    # A plan of 17 picks has over 100,000 parts, so deeper plans need no counting.
    count(0, draft.left, min(problem.picks, MOST_PLANS.bit_length()), 1)
    return total <= MOST_PLANS


def best_of_all(problem: Problem) -> tuple[list[int] | None, float]:
    """The best allowed plan in an allowed order, and the most any plan gains without `min_gain`."""
    draft = Draft(problem)
    gain: dict[_Plan, float] = {(): draft.gain}
    allowed: list[_Plan] = [()] if draft.breach() is None else []
    cost = problem.cost.tolist()

    def extend(plan: _Plan, sites: Ints) -> None:
        cheapest = problem.cost[sites].min(initial=np.inf)
        for at, site in enumerate(sites.tolist()):
            larger = (*plan, site)
            gain[larger] = gain[plan] + draft.gain_of(site)
            if draft.breach(site) is None:
                allowed.append(larger)
            last = at + 1 == len(sites) or len(larger) == problem.picks
            if not last and draft.left - cost[site] >= cheapest:
                draft.open(site)
                later = sites[at + 1 :]
                fits = (draft.blocked[later] == 0) & (problem.cost[later] <= draft.left)
                extend(larger, later[fits])
                draft.close(site)

    if problem.picks:
        extend((), np.flatnonzero(draft.available()))
    orders: dict[_Plan, list[int] | None] = {(): []}

    def order_of(plan: _Plan) -> list[int] | None:
        if plan not in orders:
            orders[plan] = None
            for at, site in enumerate(plan):
                rest = plan[:at] + plan[at + 1 :]
                if gain[plan] - gain[rest] >= problem.brief.min_gain and (
                    (before := order_of(rest)) is not None
                ):
                    orders[plan] = [*before, site]
                    break
        return orders[plan]

    allowed.sort(key=gain.__getitem__, reverse=True)
    best: _Plan | None = None
    for plan in allowed:
        if best is not None and gain[plan] < gain[best] - CENT:
            break
        cheaper = best is None or sum(cost[s] for s in plan) < sum(cost[s] for s in best)
        if cheaper and order_of(plan) is not None:
            best = plan
    return (None, 0.0) if best is None else (order_of(best), gain[allowed[0]])
