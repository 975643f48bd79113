"""Linear upper bounds on what stores capture, where they can close as well as open.

At a demand point, a group of our stores captures a concave `g(s)` of their summed power `s`. A
tangent bounds that, but it prices a closure at the slope, which is far below its true loss, so a
linear program would close a little of every store. `bounds/cuts.py` counts a strong opening at its
true gain. The same can be done for closures, though not for both at once, since an opening can
stand in for a closure.

So a cut starts from a base `B`: the stores that are more than half open, or else only those that
cannot close. One side, the openings or the closures, is *exact*, and the other is *priced*. With
`d` = 1 for openings and -1 for closures, `z` and `v` the two sides' powers, and any level `L`,

    g(B + d * z - d * v) <= ψ(z) - d * g'(L) * v,

where `ψ(z)` is `g(B + d * z)` up to `L`, and the tangent at `L` beyond. `ψ` is concave, so the cut
of `bounds/cuts.py` bounds it by a sum over stores. The best `L` spreads the priced side over the
strongest stores of the exact side. Each point takes the lowest of these cuts at the plan. No
opening counts for more than it adds to the stores that are sure to be open beside it.

A center's stores capture more when another center's close. That gain is at most what the closed
store would capture if the center had only the stores that cannot close, which is one more term.
"""

import math
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ints, kernel
from candy_engine.planning.network.blocks import Blocks, Cuts, PointLinks

_LEAST_POWER = 1e-150  # a power that may have underflowed is raised to this, which is safe
_HALF, _NO_BASE = 0.5, 2.0


class _Curve(NamedTuple):
    """`g` at one point. `rivals` is the power of other centers' stores."""

    demand: float
    other_pull: float
    strongest: float
    nest: float
    rivals: float
    fixed: float  # the power of the group's stores that cannot close


class _Cut(NamedTuple):
    curve: _Curve
    threshold: float  # a store is in the base if it is more open than this
    sign: float  # d
    base: float
    top: float  # the base's largest power, and its sum without that, which no subtraction gives
    rest: float
    level: float
    price: float  # g'(level)
    at_level: float
    touching: float  # the power up to which a store on the exact side counts at `rate`
    rate: float
    constant: float


class Outlets(NamedTuple):
    """What a plan can change."""

    free: Flags  # by outlet; the others stay as they are
    beside: Floats  # by link, in the points' order: the power that is open whenever its outlet is


class _Scratch(NamedTuple):
    """One point's free stores that are open at all; then two arrays by outlet, for one block."""

    power: Floats
    x: Floats
    beside: Floats
    slope: Floats
    listed_in: Ints


def cuts_at(
    links: PointLinks,
    blocks: Blocks,
    outlets: Outlets,
    plan: Floats,
    claimed: Floats,
    *,
    exact_closures: bool,
) -> Cuts:
    """Each block's value at `plan`, which says how open each outlet is, and its cut if `claimed`
    is higher. Where cuts tie, as at a whole plan, `exact_closures` says which is taken.
    """
    count, room = len(blocks.center), _room(links, blocks, outlets.free)
    rows = np.zeros(count + 1, np.int64), np.empty(room, np.int32), np.empty(room)
    cuts = Cuts(np.zeros(count), np.zeros(count), *rows)
    scratch = _Scratch._make([*np.zeros((4, len(plan))), np.full(len(plan), -1)])
    _cut_blocks(links, blocks, outlets, plan, claimed, exact_closures, scratch, cuts)
    end = cuts.start[-1]
    return cuts._replace(decision=cuts.decision[:end], slope=cuts.slope[:end])


def _room(links: PointLinks, blocks: Blocks, free: Flags) -> int:
    ends = np.append(0, np.diff(links.point_start)[blocks.point].cumsum())[blocks.start]
    sizes: Ints = np.minimum(np.diff(ends), free.sum())
    return int(sizes.sum())


@kernel
def _share(curve: _Curve, power: float) -> float:
    pull: float = curve.strongest * power**curve.nest
    return pull / (curve.other_pull + pull)


@kernel
def _g(curve: _Curve, power: float) -> float:
    if power <= 0:
        return 0.0
    chain = power + curve.rivals
    return curve.demand * _share(curve, chain) * (power / chain)


@kernel
def _slope(curve: _Curve, power: float) -> float:
    chain = power + curve.rivals
    if chain <= 0:
        return math.inf
    share = _share(curve, chain)
    inside = curve.rivals / chain + power / chain * curve.nest * (1 - share)
    return curve.demand * share / chain * inside


@kernel
def _psi(cut: _Cut, power: float) -> float:
    at = cut.rest if cut.sign < 0 and power == cut.top else cut.base + cut.sign * power
    if cut.sign * (at - cut.level) <= 0:
        return _g(cut.curve, at)
    alone = cut.curve.fixed + power
    if cut.sign > 0 and alone > cut.level:  # closing the whole base would not bring it to `level`
        return _g(cut.curve, alone) + cut.price * (cut.base - cut.curve.fixed)
    return cut.at_level + cut.price * (at - cut.level)


@kernel
def _term(cut: _Cut, power: float, beside: float, in_base: bool) -> float:
    """What the bound gains if this store closes, where it is in the base, or else opens."""
    if in_base == (cut.sign < 0):
        term = cut.rate * power if power <= cut.touching else _psi(cut, power) - cut.constant
    else:
        term = -cut.sign * cut.price * power
    if in_base or not (beside or cut.sign < 0):
        return term
    sure = cut.curve.fixed + beside
    return min(term, _g(cut.curve, sure + power) - _g(cut.curve, sure))


@kernel
def _touching(power: Floats, x: Floats, count: int, threshold: float, sign: float) -> float:
    """The largest `t = sum of weight * min(power, t)` over the exact side."""
    t = math.inf
    for _ in range(8):
        weak = strong = stores = 0.0
        for k in range(count):
            if (x[k] > threshold) == (sign < 0):
                weight = x[k] if sign > 0 else 1 - x[k]
                stores += weight
                if power[k] <= t:
                    weak += weight * power[k]
                else:
                    strong += weight
        if stores < 1 - 1e-9:
            return 0.0
        if strong > 1 - 1e-9 or weak / (1 - strong) >= t:
            break
        t = weak / (1 - strong)
    return t


@kernel
def _reach(
    power: Floats, x: Floats, count: int, threshold: float, sign: float, t: float, priced: float
) -> float:
    """The power above which the exact side holds as much as the priced side has in all.

    Under `t`, the two sides cancel throughout, and it is their difference.
    """
    reach = t
    for _ in range(12):
        held = weights = total = 0.0
        for k in range(count):
            if (x[k] > threshold) == (sign < 0):
                weight = x[k] if sign > 0 else 1 - x[k]
                total += weight * power[k]
                if power[k] > reach:
                    held, weights = held + weight * power[k], weights + weight
        if reach == t and held - weights * t <= priced:
            return min(total - priced, t)
        if weights <= 0 or (held - priced) / weights <= reach:
            break
        reach = (held - priced) / weights
    return reach


@kernel
def _cut_of(
    curve: _Curve, stores: _Scratch, count: int, threshold: float, sign: float
) -> tuple[_Cut, float]:
    """One kind of cut for the `count` stores that are open at all, and its value at the plan."""
    power, x = stores.power, stores.x
    top, rest, priced = 0.0, curve.fixed, 0.0
    for k in range(count):
        in_base = x[k] > threshold
        if in_base:
            top, rest = max(top, power[k]), rest + min(top, power[k])
        if in_base != (sign < 0):
            priced += power[k] * (1 - x[k] if in_base else x[k])
    base, t = rest + top, _touching(power, x, count, threshold, sign)
    reach = _reach(power, x, count, threshold, sign, t, priced)
    if sign > 0:
        level = max(base + reach, _LEAST_POWER) if top else math.inf
        t = max(min(t, reach), 0.0)
    else:
        level = rest if not priced or reach >= top else max(base - reach, rest)
        t = t if t < top and base - t > level else 0.0
    price, at_level = (0.0, 0.0) if level == math.inf else (_slope(curve, level), _g(curve, level))
    rate = sign * _slope(curve, base + sign * t) if t else 0.0
    cut = _Cut(curve, threshold, sign, base, top, rest, level, price, at_level, t, rate, 0.0)
    constant = (_psi(cut, t) if top or t else _g(curve, base)) - rate * t
    cut = _Cut(curve, threshold, sign, base, top, rest, level, price, at_level, t, rate, constant)
    value = constant
    for k in range(count):
        weight = 1 - x[k] if x[k] > threshold else x[k]
        if weight:
            value += weight * _term(cut, power[k], stores.beside[k], x[k] > threshold)
    return cut, value


@kernel
def _point_cut(
    links: PointLinks,
    point: int,
    center: int,
    outlets: Outlets,
    plan: Floats,
    exact_closures: bool,
    stores: _Scratch,
) -> tuple[_Cut, float, float]:
    """A point's cut, its value, and what it gains by each unit of other centers' closed power."""
    count, fixed, rivals, likely, closed = 0, 0.0, 0.0, 0.0, 0.0
    for k in range(links.point_start[point], links.point_start[point + 1]):
        outlet = links.point_outlet[k]
        if plan[outlet] <= 0:
            continue
        if center >= 0 and links.center[outlet] != center:
            if not outlets.free[outlet]:
                rivals += links.point_power[k]
            elif plan[outlet] > _HALF:
                likely += links.point_power[k]
                closed += links.point_power[k] * (1 - plan[outlet])
        elif outlets.free[outlet]:
            stores.power[count] = max(links.point_power[k], _LEAST_POWER)
            stores.x[count], stores.beside[count] = plan[outlet], outlets.beside[k]
            count += 1
        else:
            fixed += max(links.point_power[k], _LEAST_POWER)
    demand, other, nest = links.demand[point], links.other_pull[point], 1 - links.substitution
    lowest, tie = math.inf, 1e-12 * demand
    for crowded in range(2 if likely > _LEAST_POWER else 1):
        curve = _Curve(
            demand, other, links.strongest[point], nest, rivals + crowded * likely, fixed
        )
        chain = fixed + curve.rivals
        rate = demand * _share(curve, chain) / chain if crowded else 0.0
        for kind in range(3):
            threshold, sign = _NO_BASE if kind == 1 else _HALF, -1.0 if kind == 2 else 1.0
            cut, value = _cut_of(curve, stores, count, threshold, sign)
            value += rate * closed
            lead = tie if sign < 0 and exact_closures else -tie
            if lowest == math.inf or value < lowest + lead:
                best, lowest, best_rate = cut, value, rate
            if not (kind or cut.top):  # with an empty base they are all one
                break
    return best, lowest, best_rate


@kernel
def _cut_blocks(
    links: PointLinks,
    blocks: Blocks,
    outlets: Outlets,
    plan: Floats,
    claimed: Floats,
    exact_closures: bool,
    scratch: _Scratch,
    out: Cuts,
) -> None:
    at, slope_of, listed_in = 0, scratch.slope, scratch.listed_in
    for block in range(len(blocks.center)):
        center = blocks.center[block]
        for writing in range(2):  # the value first, as most cuts are not needed
            for member in range(blocks.start[block], blocks.start[block + 1]):
                point = blocks.point[member]
                cut, value, rate = _point_cut(
                    links, point, center, outlets, plan, exact_closures, scratch
                )
                if not writing:
                    out.at_plan[block] += value
                    continue
                out.constant[block] += cut.constant
                for k in range(links.point_start[point], links.point_start[point + 1]):
                    outlet = links.point_outlet[k]
                    if not outlets.free[outlet]:
                        continue
                    if center < 0 or links.center[outlet] == center:
                        in_base = plan[outlet] > cut.threshold
                        power = max(links.point_power[k], _LEAST_POWER)
                        term = _term(cut, power, outlets.beside[k], in_base)
                    else:
                        in_base = plan[outlet] > _HALF
                        term = rate * links.point_power[k] * in_base
                    if term and listed_in[outlet] != block:
                        out.decision[at], listed_in[outlet] = outlet, block
                        at += 1
                    slope_of[outlet] += -term if in_base else term
                    out.constant[block] += term * in_base
            if claimed[block] <= out.at_plan[block]:
                break
        out.start[block + 1] = at
        for k in range(out.start[block], at):
            out.slope[k], slope_of[out.decision[k]] = slope_of[out.decision[k]], 0.0
