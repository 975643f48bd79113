"""Linear upper bounds on what new stores can take.

With added pull `z`, a holder wins `h(z) = R * z / (W + z)` more of a pool, where `R` is the part
that it does not hold yet. For any `t >= 0` and any set of sites with pulls `a`,

    h(sum of a) <= c + sum of g(a),  c = h(t) - t * h'(t),
    g(a) = a * h'(t) for a <= t, and h(a) - c above.

At a fractional plan `x` the tightest `t` solves `t = sum of x * min(a, t)`.
"""

from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ids, Ints, kernel, starts_of
from candy_engine.planning.problem.incidence import Board
from candy_engine.planning.search.partial_solution import Draft

EVERY_CENTER = -1


class Sheets(NamedTuple):
    """Groups of pools that are bounded as a sum, each for one center's stores or for all ours."""

    start: Ints
    pool: Ints
    open_to_win: Floats  # R
    center: Ints
    category: Ints


class Tangents(NamedTuple):
    """Sheet `s` wins at most `constant[s]` plus the `slope` of each open `site` in its row."""

    constant: Floats
    at_plan: Floats  # that bound at the plan that it was drawn for
    start: Ints
    site: Ids
    slope: Floats


def sheets_of(root: Draft, block: Ints, *, totals: bool) -> Sheets:
    """A sheet for each center in each block of pools, and one for all centers if `totals`.

    A block holds one category; -1 leaves a pool out.
    """
    board = root.board
    in_lane = board.slot_account < len(board.capacity)
    pool = np.repeat(np.arange(len(block)), np.diff(board.slot_start))[in_lane]
    center, take = board.slot_account[in_lane] // board.categories, root.state.take[in_lane]
    if totals:
        reached = np.unique(pool)
        take = np.concatenate([take, np.bincount(pool, take, len(block))[reached]])
        center = np.concatenate([center, np.full(len(reached), EVERY_CENTER)])
        pool = np.concatenate([pool, reached])
    key = block[pool] * (len(board.capacity) + 1) + center + 1
    order = np.argsort(key, kind="stable")
    order = order[block[pool[order]] >= 0]
    _, first, counts = np.unique(key[order], return_index=True, return_counts=True)
    pool, head = pool[order], order[first]
    return Sheets(
        start=starts_of(counts),
        pool=pool,
        open_to_win=np.maximum(board.demand[pool] - take[order], 0),
        center=center[head].astype(np.int64),
        category=board.category[pool[first]].astype(np.int64),
    )


def tangents_at(root: Draft, sheets: Sheets, free: Flags, plan: Floats) -> Tangents:
    """Each sheet's tightest bound at `plan`, which gives every site a fraction from 0 to 1."""
    count, room = len(sheets.center), 2 * len(root.board.site_pool)
    found = Tangents(
        np.zeros(count),
        np.zeros(count),
        np.zeros(count + 1, np.int64),
        np.empty(room, np.int32),
        np.empty(room),
    )
    _tangents(root.board, root.state.whole, sheets, free, plan, np.zeros(len(free)), found)
    return found._replace(site=found.site[: found.start[-1]], slope=found.slope[: found.start[-1]])


@kernel
def _tangents(
    board: Board,
    whole: Floats,
    sheets: Sheets,
    free: Flags,
    plan: Floats,
    slope_of: Floats,
    out: Tangents,
) -> None:
    at = 0
    for sheet in range(len(sheets.center)):
        center = sheets.center[sheet]
        for piece in range(sheets.start[sheet], sheets.start[sheet + 1]):
            pool, to_win = sheets.pool[piece], sheets.open_to_win[piece]
            t, before = _touching_point(board, pool, center, plan), whole[pool]
            constant = to_win * (t / (before + t)) ** 2 if t > 0 else 0.0
            rate = to_win * before / (before + t) / (before + t) if t > 0 else 0.0
            out.constant[sheet] += constant
            for k in range(board.pool_start[pool], board.pool_start[pool + 1]):
                site, pull = board.pool_site[k], board.pool_pull[k]
                if free[site] and (center < 0 or board.center[site] == center):
                    slope = pull * rate if pull <= t else to_win * pull / (before + pull) - constant
                    if slope > 0:
                        if slope_of[site] == 0:
                            out.site[at] = site
                            at += 1
                        slope_of[site] += slope
        out.start[sheet + 1], out.at_plan[sheet] = at, out.constant[sheet]
        for k in range(out.start[sheet], at):
            out.slope[k], slope_of[out.site[k]] = slope_of[out.site[k]], 0.0
            out.at_plan[sheet] += out.slope[k] * plan[out.site[k]]


@kernel
def _touching_point(board: Board, pool: int, center: int, plan: Floats) -> float:
    """The largest solution for `t`, by Newton's method from above. Any `t` gives a valid bound."""
    t = np.inf
    for _ in range(8):
        weak = strong = stores = 0.0
        for k in range(board.pool_start[pool], board.pool_start[pool + 1]):
            site = board.pool_site[k]
            if plan[site] > 0 and (center < 0 or board.center[site] == center):
                stores += plan[site]
                if board.pool_pull[k] <= t:
                    weak += plan[site] * board.pool_pull[k]
                else:
                    strong += plan[site]
        if stores < 1 - 1e-9:
            return 0.0
        if strong > 1 - 1e-9 or weak / (1 - strong) >= t:
            break
        t = weak / (1 - strong)
    return t
