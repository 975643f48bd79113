"""Try every network plan, where there are few enough."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from candy_engine.jit import Floats
from candy_engine.planning.network.problem import NetworkProblem
from candy_engine.planning.network.search import Search

MOST_PLANS = 2000


def few_plans(problem: NetworkProblem) -> list[list[int]] | None:
    """Every plan that the rows may allow, or None if there are over `MOST_PLANS`."""
    columns = problem.rules.by_decision
    if (count := columns.shape[1]) > MOST_PLANS:
        return None
    # A row that a later decision can mend rules nothing out yet.
    firm = np.flatnonzero(problem.rules.use.minimum(0).sum(axis=1) == 0)
    use = columns[firm].toarray().T
    use, limit = use[:, shared := (use > 0).any(axis=0)], problem.rules.limit[firm][shared]

    def extend(picks: list[int], slack: Floats, decisions: np.ndarray) -> Iterator[list[int]]:
        yield picks
        fitting = decisions[(use[decisions] <= slack).all(axis=1)]
        for at, decision in enumerate(fitting.tolist(), 1):
            yield from extend([*picks, decision], slack - use[decision], fitting[at:])

    plans = []
    for plan in islice(extend([], limit, np.arange(count)), MOST_PLANS + 1):
        if 2 ** len(plan) > MOST_PLANS:  # all its subsets are plans too
            return None
        plans.append(plan)
    return plans if len(plans) <= MOST_PLANS else None


def try_all(plans: list[list[int]], search: Search) -> float:
    """Show the search each plan. Returns the most that any gains, whatever `min_gain` is."""
    plan, gains = search.plan, []
    for picks in plans:
        plan.set_picks(picks)
        if plan.keeps_rules():
            gains.append((plan.gain, picks))
    cost = plan.problem.items.cost.ravel()
    for gain, picks in sorted(gains, key=lambda one: (-round(one[0], 2), cost[one[1]].sum())):
        if gain <= search.gain:
            break
        plan.set_picks(picks)
        search.offer()
    return max((gain for gain, _ in gains), default=-np.inf)
