"""Outer-approximation cuts: linear upper bounds on what new stores can capture.

Let our stores' powers at a demand point add up to `S`, of which other centers' hold `o`. The chain
captures `F(S)`, which is concave, and a center's stores `F(S) - o * F(S) / S`. That is concave too,
as `F(S) / S` is convex. So with added power `z` they capture at most a concave `h(z)` more, and
less if other centers gain stores there. For any `t >= 0` and sites with powers `u`,

    h(sum of u) <= c + sum of g(u),  c = h(t) - t * h'(t),
    g(u) = u * h'(t) for u <= t, and h(u) - c above.

At `t = 0` this is the sum of each site's true capture, so it needs no `h'(0)`, which is infinite
under substitution where we have no store yet. At a fractional plan `x` the tightest `t` solves
`t = sum of x * min(u, t)`.
"""

import numpy as np

from candy_engine.jit import Flags, Floats, Ints, entry_rows, kernel, starts_of
from candy_engine.planning.problem.capture import EVERY_CENTER, Blocks, Cuts, linearise
from candy_engine.planning.problem.evaluation import Evaluation
from candy_engine.planning.problem.incidence import Incidence
from candy_engine.planning.problem.problem import Problem


def blocks_of(root: Evaluation, group: Ints, *, totals: bool) -> Blocks:
    """A block for each center in each group of points, and one for all centers if `totals`.

    `group` is by point. A group holds one category, and -1 leaves a point out.
    """
    links = root.links
    of_supply = links.share_account < len(links.capacity)
    point = entry_rows(links.share_start)[of_supply]
    center = links.share_account[of_supply] // links.categories
    captured = root.state.share_capture[of_supply]
    if totals:
        reached = np.unique(point)
        captured = np.concatenate([captured, np.bincount(point, captured, len(group))[reached]])
        center = np.concatenate([center, np.full(len(reached), EVERY_CENTER)])
        point = np.concatenate([point, reached])
    key = group[point] * (len(links.capacity) + 1) + center + 1
    order = np.argsort(key, kind="stable")
    order = order[group[point[order]] >= 0]
    _, first, counts = np.unique(key[order], return_index=True, return_counts=True)
    point, head = point[order], order[first]
    return Blocks(
        start=starts_of(counts),
        point=point,
        uncaptured=np.maximum(links.demand[point] - captured[order], 0),
        center=center[head].astype(np.int64),
        category=links.category[point[first]].astype(np.int64),
    )


def cuts_at(problem: Problem, blocks: Blocks, free: Flags, plan: Floats) -> Cuts:
    """Each block's tightest cut at `plan`, which gives every outlet a fraction from 0 to 1."""
    links, touching = problem.links, np.empty(len(blocks.point))
    _touching_points(links, blocks, plan, touching)
    count, room = len(blocks.center), 2 * len(links.outlet_point)
    rows = np.zeros(count + 1, np.int64), np.empty(room, np.int32), np.empty(room)
    cuts = Cuts(np.zeros(count), np.zeros(count), *rows)
    linearise(links, problem.root.state, blocks, touching, free, plan, np.zeros(len(free)), cuts)
    end = cuts.start[-1]
    return cuts._replace(decision=cuts.decision[:end], slope=cuts.slope[:end])


@kernel
def _touching_points(links: Incidence, blocks: Blocks, plan: Floats, out: Floats) -> None:
    for block in range(len(blocks.center)):
        for member in range(blocks.start[block], blocks.start[block + 1]):
            out[member] = _touching_point(links, blocks.point[member], blocks.center[block], plan)


@kernel
def _touching_point(links: Incidence, point: int, center: int, plan: Floats) -> float:
    """The largest solution for `t`, by Newton's method from above. Any `t` gives a valid bound."""
    t = np.inf
    for _ in range(8):
        weak = strong = stores = 0.0
        for k in range(links.point_start[point], links.point_start[point + 1]):
            site = links.point_outlet[k]
            if plan[site] > 0 and (center < 0 or links.center[site] == center):
                stores += plan[site]
                if links.point_power[k] <= t:
                    weak += plan[site] * links.point_power[k]
                else:
                    strong += plan[site]
        if stores < 1 - 1e-9:
            return 0.0
        if strong > 1 - 1e-9 or weak / (1 - strong) >= t:
            break
        t = weak / (1 - strong)
    return t
