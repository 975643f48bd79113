"""A fast upper bound from a fractional knapsack relaxation, for quick plans and huge markets.

Each center is taken alone, as if other centers' new stores took nothing from it. Then `k` new
stores of one format raise its need by at most the `k` steepest slopes of its cuts. They gain at
most what it can ship of that, less the `k` lowest charges. Each further store adds less than
the one before, so these increments are the items of a knapsack, whose optimum bounds every plan.
"""

import numpy as np

from candy_engine.jit import Flags, Floats, Ints
from candy_engine.planning.bounds.cuts import blocks_of, cuts_at
from candy_engine.planning.problem.capture import Blocks
from candy_engine.planning.problem.problem import Problem

_WORK = 2e7  # links visited, over all rounds
_ROUNDS = (2, 24)

_Group = tuple[Ints, int]  # some decisions, and the most of them that a plan can hold


def knapsack_bound(problem: Problem, free: Flags, incumbent: list[int]) -> float:
    """The most that free decisions can add to the required ones. `incumbent` guides the cuts."""
    links, decisions, members = problem.links, problem.decisions, np.flatnonzero(free)
    blocks = blocks_of(problem.root, links.category.astype(np.int64), totals=False)

    def grouped(key: Ints) -> list[_Group]:
        order = members[np.argsort(key[members], kind="stable")]
        groups = np.split(order, np.flatnonzero(np.diff(key[order])) + 1)
        return [(group, problem.rows.most_of(group)) for group in groups]

    groups = grouped(decisions.center * (decisions.format.max() + 1) + decisions.format)
    relaxation = (problem, blocks, free, groups, grouped(decisions.format))
    plan = np.zeros(len(free))
    bound, _ = _bound_at(plan, *relaxation)
    plan[incumbent] = 1
    for done in range(int(np.clip(_WORK / (len(links.outlet_point) + 1), *_ROUNDS))):
        value, optimum = _bound_at(plan, *relaxation)
        bound = min(bound, value)
        # Move towards the sites that this bound overrates, as the Frank-Wolfe method does.
        plan += (optimum - plan) / (done + 4)
    return bound


def _bound_at(
    plan: Floats,
    problem: Problem,
    blocks: Blocks,
    free: Flags,
    groups: list[_Group],
    formats: list[_Group],
) -> tuple[float, Floats]:
    """The bound from the cuts at `plan`, and the fractional plan that reaches it."""
    links, state, decisions = problem.links, problem.root.state, problem.decisions
    calendar, margin, charge = problem.objective
    cuts = cuts_at(problem, blocks, free, plan)
    slope = np.zeros((len(free), links.categories))
    slope[cuts.decision, np.repeat(blocks.category, np.diff(cuts.start))] = cuts.slope
    capacity = links.capacity.reshape(-1, links.categories)
    need = state.captured[: capacity.size].reshape(capacity.shape).copy()
    need[blocks.center, blocks.category] += cuts.constant
    shipped = calendar.shipped(need, capacity)

    # Each item: its gain, its cost, and the decision that stands for it.
    items = []
    for group, count in groups:
        center, sold = decisions.center[group[0]], np.flatnonzero(slope[group].any(axis=0))
        slopes, has, cap = slope[np.ix_(group, sold)], need[center, sold], capacity[center, sold]
        now, charged = shipped[center, sold].sum(), charge[group]
        alone = margin * (calendar.shipped(has + slopes, cap).sum(axis=1) - now) - charged
        best = np.argsort(-alone, kind="stable")[:count]
        steepest = -np.sort(-slopes, axis=0)[:count]
        together = calendar.shipped(has + steepest.cumsum(axis=0), cap).sum(axis=1) - now
        together = margin * together - np.sort(charged)[:count].cumsum()
        gains = np.diff(np.minimum(together, alone[best].cumsum()), prepend=0)
        items.append((np.maximum(gains, 0), np.sort(decisions.cost[group])[:count], group[best]))
    gain, cost, decision = (np.concatenate(column) for column in zip(*items, strict=True))

    # One knapsack is limited by money, the other by counts, and the lower one holds.
    counted = np.zeros(len(gain), np.bool_)
    for group, count in formats:
        of_format = np.flatnonzero(decisions.format[decision] == decisions.format[group[0]])
        counted[of_format[np.argsort(-gain[of_format], kind="stable")[:count]]] = True
    most_picks = min(problem.rows.picks_left, int(problem.rows.budget_left / cost.min()))
    taken = min(
        _fill(gain, cost, problem.rows.budget_left),
        _fill(gain * counted, np.ones(len(gain)), most_picks) * counted,
        key=lambda fractions: float(fractions @ gain),
    )
    most = np.minimum(need + slope.sum(axis=0), problem.most_need.reshape(need.shape))
    headroom = calendar.shipped(most, capacity).sum() - shipped.sum()
    from_constants = margin * (shipped.sum() - state.shipped.sum())
    bound = from_constants + min(taken @ gain, margin * headroom)
    if charge.any():  # a plan gains by leaving money unspent
        taken *= gain > 0
    return float(bound), np.bincount(decision, taken, len(free)).astype(np.float64)


def _fill(gain: Floats, cost: Floats, budget: float) -> Floats:
    """How much of each item the best fractional knapsack takes."""
    order = np.argsort(-gain / cost, kind="stable")
    taken = np.zeros(len(gain))
    taken[order] = np.clip((budget - cost[order].cumsum()) / cost[order] + 1, 0, 1)
    return taken
