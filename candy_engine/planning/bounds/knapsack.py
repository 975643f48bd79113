"""A cheap bound that needs no LP, for quick plans and for very large markets.

Each center is taken alone, so other centers' new stores take nothing from it. Its `k` new stores
of a format add no more than the `k` best tangent slopes do when run through its caps, less the
`k` lowest yearly costs where the objective counts those. The increments shrink as `k` grows, so a
fractional knapsack over them bounds every plan.
"""

import numpy as np

from candy_engine.jit import Flags, Floats, Ints
from candy_engine.model.supply import Calendar
from candy_engine.planning.bounds.cuts import Sheets, sheets_of, tangents_at
from candy_engine.planning.bounds.losses import most_need
from candy_engine.planning.search.partial_solution import Draft

_WORK = 2e7  # links walked, over all rounds
_ROUNDS = (2, 24)


def knapsack_bound(root: Draft, free: Flags, picks: list[int]) -> float:
    """The most that free sites can add to `root`. The good plan `picks` guides the tangents."""
    board = root.board
    sheets = sheets_of(root, board.category.astype(np.int64), totals=False)
    sites = np.flatnonzero(free)
    key = board.center[sites] * len(root.room) + root.problem.format[sites]
    order = np.argsort(key, kind="stable")
    groups = np.split(sites[order], np.flatnonzero(np.diff(key[order])) + 1)

    plan = np.zeros(len(free))
    bound, _ = _bound_at(root, sheets, free, groups, plan)
    plan[picks] = 1
    for done in range(int(np.clip(_WORK / (len(board.site_pool) + 1), *_ROUNDS))):
        value, favourites = _bound_at(root, sheets, free, groups, plan)
        bound = min(bound, value)
        # Move towards the sites that this bound overrates, as Frank and Wolfe's method does.
        plan += (favourites - plan) / (done + 4)
    return bound


def _bound_at(
    root: Draft, sheets: Sheets, free: Flags, groups: list[Ints], plan: Floats
) -> tuple[float, Floats]:
    board, state, problem = root.board, root.state, root.problem
    calendar = Calendar(state.share, state.weeks)
    tangents = tangents_at(root, sheets, free, plan)
    slope = np.zeros((len(free), board.categories))
    slope[tangents.site, np.repeat(sheets.category, np.diff(tangents.start))] = tangents.slope
    capacity = board.capacity.reshape(-1, board.categories)
    need = state.held[: capacity.size].reshape(capacity.shape).copy()
    need[sheets.center, sheets.category] += tangents.constant
    shipped = calendar.shipped(need, capacity)

    # Each step: its gain, its cost, its format, and the site that stands for it.
    steps = []
    for sites in groups:
        center, kind = board.center[sites[0]], problem.format[sites[0]]
        count = min(len(sites), problem.picks, root.room[kind])
        sold = np.flatnonzero(slope[sites].any(axis=0))
        slopes, has, cap = slope[np.ix_(sites, sold)], need[center, sold], capacity[center, sold]
        now = shipped[center, sold].sum()
        upkeep = state.upkeep[sites]
        alone = state.margin * (calendar.shipped(has + slopes, cap).sum(axis=1) - now) - upkeep
        best = np.argsort(-alone, kind="stable")[:count]
        strongest = -np.sort(-slopes, axis=0)[:count]
        together = calendar.shipped(has + strongest.cumsum(axis=0), cap).sum(axis=1) - now
        together = state.margin * together - np.sort(upkeep)[:count].cumsum()
        gains = np.diff(np.minimum(together, alone[best].cumsum()), prepend=0)
        costs = np.sort(problem.cost[sites])[:count]
        steps.append((np.maximum(gains, 0), costs, np.full(count, kind), sites[best]))
    gain, cost, kind, site = (np.concatenate(column) for column in zip(*steps, strict=True))

    within_room = np.zeros(len(gain), np.bool_)
    for number, room in enumerate(root.room):
        of_kind = np.flatnonzero(kind == number)
        within_room[of_kind[np.argsort(-gain[of_kind], kind="stable")[:room]]] = True
    most_picks = min(problem.picks, int(root.left / cost.min()))
    taken = min(
        _fill(gain, cost, root.left),
        _fill(gain * within_room, np.ones(len(gain)), most_picks) * within_room,
        key=lambda fractions: float(fractions @ gain),
    )
    most = np.minimum(need + slope.sum(axis=0), most_need(root).reshape(need.shape))
    headroom = calendar.shipped(most, capacity).sum() - shipped.sum()
    given = state.margin * (shipped.sum() - state.shipped.sum())
    bound = given + min(taken @ gain, state.margin * headroom)
    if state.upkeep.any():  # a plan gains by leaving money unspent
        taken *= gain > 0
    return float(bound), np.bincount(site, taken, len(free)).astype(np.float64)


def _fill(gain: Floats, cost: Floats, budget: float) -> Floats:
    """How much of each item the best fractional knapsack takes."""
    order = np.argsort(-gain / cost, kind="stable")
    taken = np.zeros(len(gain))
    taken[order] = np.clip((budget - cost[order].cumsum()) / cost[order] + 1, 0, 1)
    return taken
