"""Try every plan, where there are few enough."""

from collections import Counter
from math import comb

import numpy as np

from candy_engine.jit import Ints
from candy_engine.planning.problem.constraints.min_gain import Picks
from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.problem import Problem
from candy_engine.planning.problem.rows import BUDGET, PICKS
from candy_engine.planning.search.partial_solution import PartialSolution
from candy_engine.progress import checkpoint

MOST_PLANS = 100_000


def few_plans(problem: Problem) -> bool:
    """Whether the rows leave at most `MOST_PLANS` plans."""
    rows, free = problem.rows, problem.available()
    if free.sum() > MOST_PLANS:
        return False
    # Decisions with the same (row, use) in every family are counted together, cheapest first.
    families = map(zip, rows.row[free].T.tolist(), rows.use[free].T.tolist())
    groups, total = sorted(Counter(zip(*families, strict=True)).items()), 0

    def count(first: int, slack: list[float], ways: int) -> None:
        nonlocal total
        total += ways
        for at in range(first, len(groups) if slack[PICKS] else 0):
            column, members = groups[at]
            if column[BUDGET][1] > slack[BUDGET] or total > MOST_PLANS:
                return
            left = slack[:]
            for taken in range(1, members + 1):
                for row, use in column:
                    left[row] -= use
                if min(left) < 0:
                    break
                count(at + 1, left, ways * comb(members, taken))

    slack = rows.slack.tolist()
    # A plan of 17 picks has over 100,000 subsets, so larger plans need no counting.
    slack[PICKS] = min(rows.picks_left, MOST_PLANS.bit_length())
    count(0, slack, 1)
    return total <= MOST_PLANS


def best_of_all(problem: Problem) -> tuple[list[int], float]:
    """The best allowed plan in an allowed order, and the most any plan gains in any order."""
    plan = PartialSolution(problem)
    gain: dict[Picks, float] = {(): plan.gain}
    allowed: list[Picks] = [()] if plan.within_sales_limits() else []
    cost = problem.decisions.cost.tolist()

    def extend(picks: Picks, decisions: Ints) -> None:
        checkpoint()
        cheapest, rows = problem.decisions.cost[decisions].min(initial=np.inf), plan.rows
        spare = rows.budget_left - cheapest if rows.picks_left > 1 else -np.inf
        for at, decision in enumerate(decisions.tolist(), 1):
            larger = (*picks, decision)
            gain[larger] = gain[picks] + plan.gain_of(decision)
            if plan.within_sales_limits(decision):
                allowed.append(larger)
            if at < len(decisions) and cost[decision] <= spare:  # another may fit beside it
                plan.add(decision)
                extend(larger, plan.available(decisions[at:]))
                plan.remove(decision)

    extend((), np.flatnonzero(problem.available()))
    order_of = problem.min_gain.exact_order(gain.__getitem__)
    allowed.sort(key=gain.__getitem__, reverse=True)
    best: Picks | None = None
    for picks in allowed:
        if best is not None and gain[picks] < gain[best] - CENT:
            break
        cheaper = best is None or sum(cost[j] for j in picks) < sum(cost[j] for j in best)
        if cheaper and order_of(picks) is not None:
            best = picks
    return ([], 0.0) if best is None else (list(order_of(best) or ()), gain[allowed[0]])
