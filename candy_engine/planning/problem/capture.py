"""The choice model's kernels: what a plan captures, what one more store adds, and the tangents.

`_entry` is the share function and `_tangent` holds its derivative. Every kernel that calls
them is in this file, because numba's cache does not notice a change in another one.

A store that enters a demand point wins a fraction of it, and every account there loses a fraction
of what it held. Without substitution both are `a / (W + a)`, for its pull `a` and the total `W`.
Those changes to the accounts are the store's *effects*. They go stale only when a store that
shares a demand point opens or closes. Its gain, which is its effects after the supply caps, also
goes stale when one of its supply accounts moves.

`scratch` is working space with one entry for each account. It is all zeros before and after a call.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from candy_engine.jit import Flags, Floats, Ids, Ints, kernel
from candy_engine.model.supply import Calendar
from candy_engine.planning.problem.incidence import Incidence
from candy_engine.planning.problem.objective import Objective

STALE_GAIN, STALE_EFFECTS = 1, 2
EVERY_CENTER = -1
_SEVERAL = -1
_LEAST_POWER = 1e-100  # under this a power may have underflowed, so the pulls are used instead


class State(NamedTuple):
    """Everything that depends on which outlets are open. Money is dollars a year."""

    is_open: Flags  # by outlet
    total_pull: Floats  # by point
    chain_pull: Floats  # by point, under substitution: our open stores' part of that
    per_power: Floats  # by point, under substitution: 1 / the sum of their powers
    sole_account: Ids  # by point: the one account that captures there (any, if none), or _SEVERAL
    sole_capture: Floats  # by point: what that one account captures
    share_capture: Floats  # in the order of `Incidence.share_account`
    captured: Floats  # by account, before the caps
    shipped: Floats  # by supply account, after the caps
    effect: Floats  # in the order of `Incidence.effect_account`
    gain: Floats  # by outlet: what opening a site, or closing a store, would add to the objective
    stale: NDArray[np.uint8]  # by outlet: 0, STALE_GAIN or STALE_EFFECTS


class Blocks(NamedTuple):
    """Groups of demand points of one category, in CSR form, whose capture is bounded as a sum."""

    start: Ints
    point: Ints
    uncaptured: Floats  # beside `point`: the demand that the block's stores do not capture yet
    center: Ints  # by block: the center whose stores count, or EVERY_CENTER
    category: Ints  # by block


class Cuts(NamedTuple):
    """An outer-approximation cut for each block, in CSR form: w <= constant + sum of slope * x."""

    constant: Floats  # by block
    at_plan: Floats  # by block: the right-hand side at the plan that the cut was made for
    start: Ints
    decision: Ids
    slope: Floats


@kernel
def _captured(demand: float, pull: float, total_pull: float) -> float:
    """Huff's share of `demand`. `total_pull` includes `pull`."""
    return demand * pull / total_pull


@kernel
def _entry(
    links: Incidence, state: State, point: int | np.uint32, pull: float, power: float
) -> tuple[float, float]:
    """Under substitution, the fractions of a point that a store wins, and that our others lose."""
    chain, other = state.chain_pull[point], links.other_pull[point]
    ratio = power * state.per_power[point]  # of its power to that of the open stores
    if state.per_power[point] > 1 / _LEAST_POWER:
        ratio = (pull / chain) ** (1 / (1 - links.substitution)) if chain > 0 else math.inf
    if ratio > 1 / _LEAST_POWER:  # it is as good as alone
        return _captured(1.0, pull, other + pull), 1.0
    growth = (1 + ratio) ** (1 - links.substitution)
    per_pull = growth / ((1 + ratio) * (other + chain * growth))
    return chain * ratio * per_pull, max(1 - state.total_pull[point] * per_pull, 0.0)


@kernel
def _more_captured(
    links: Incidence, state: State, point: int, uncaptured: float, pull: float, power: float
) -> float:
    """What a store adds to a group of ours that holds all of a point but `uncaptured`."""
    if not links.substitution:
        return _captured(uncaptured, pull, state.total_pull[point] + pull)
    won, lost = _entry(links, state, point, pull, power)
    demand: float = links.demand[point]
    return demand * (won - lost) + uncaptured * lost


@kernel
def _tangent(
    links: Incidence, state: State, point: int, uncaptured: float, t: float
) -> tuple[float, float]:
    """The intercept and slope of `_more_captured`, as a function of the power, at `t`."""
    if not links.substitution:
        before = state.total_pull[point]
        after = before + t
        return uncaptured * (t / after) ** 2, uncaptured * before / after / after
    pull = links.strongest[point] * t ** (1 - links.substitution)
    won, lost = _entry(links, state, point, pull, t)
    demand, held = links.demand[point], links.demand[point] - uncaptured
    share = won
    if state.chain_pull[point] > 0:
        share += (1 - lost) * state.chain_pull[point] / state.total_pull[point]
    # Sales per unit of power fall by this many percent when the chain's power grows by one.
    crowding = 1 - (1 - links.substitution) * (1 - share)
    crowded = (demand * won + held * (1 - lost)) * crowding * won / share
    return crowded - held * lost, max(demand * won - crowded, 0.0) / t


@kernel
def _shipped(need: float, capacity: float, calendar: Calendar) -> float:
    """`Calendar.shipped` for one supply account."""
    share, weeks = calendar
    if need * share[-1] <= capacity * weeks[-1]:  # even the busiest week fits
        return need
    total = 0.0
    for level in range(len(share)):
        total += min(need * share[level], capacity * weeks[level])
    return total


@kernel
def _credit(links: Incidence, outlet: int, category: int, amount: float, out: Floats) -> None:
    """Add to the accounts of an outlet."""
    out[links.center[outlet] * links.categories + category] += amount
    if links.has_store_accounts and outlet >= links.candidates:
        store = outlet - links.candidates
        out[len(links.capacity) + store * links.categories + category] += amount


@kernel
def _sum_pulls(links: Incidence, state: State, point: int, out: Floats) -> float:
    """Mark a point's outlets stale, and credit the open ones' pulls. Returns the total pull."""
    total: float = links.other_pull[point]
    category = links.category[point]
    for m in range(np.uint64(links.point_start[point]), np.uint64(links.point_start[point + 1])):
        outlet = links.point_outlet[m]
        state.stale[np.uint32(outlet)] = STALE_EFFECTS
        if state.is_open[np.uint32(outlet)]:
            total += links.point_pull[m]
            _credit(links, outlet, category, links.point_pull[m], out)
    return total


@kernel
def _sum_powers(links: Incidence, state: State, point: int, out: Floats) -> tuple[float, float]:
    """`_sum_pulls` under substitution. Returns the total pull, and the pull per power credited."""
    first, end = np.uint64(links.point_start[point]), np.uint64(links.point_start[point + 1])
    category, nest = links.category[point], 1 - links.substitution
    powers, strongest, unit = 0.0, 0.0, links.strongest[point]
    for m in range(first, end):
        outlet = links.point_outlet[m]
        state.stale[np.uint32(outlet)] = STALE_EFFECTS
        if state.is_open[np.uint32(outlet)]:
            powers, strongest = powers + links.point_power[m], max(strongest, links.point_pull[m])
            _credit(links, outlet, category, links.point_power[m], out)
    state.per_power[point] = 1 / powers
    if powers < _LEAST_POWER and strongest > 0:
        # What is credited so far vanishes beside powers on the scale of the strongest open store.
        unit = strongest
        for m in range(first, end):
            if state.is_open[np.uint32(links.point_outlet[m])]:
                power = (links.point_pull[m] / unit) ** (1 / nest)
                powers += power
                _credit(links, links.point_outlet[m], category, power, out)
    state.chain_pull[point] = chain = unit * powers**nest
    return links.other_pull[point] + chain, chain / powers if powers else 0.0


@kernel
def ship(links: Incidence, calendar: Calendar, state: State, account: int) -> None:
    """Apply a supply account's cap again, and mark the gains that depend on it."""
    capacity = links.capacity[account]
    state.shipped[account] = _shipped(state.captured[account], capacity, calendar)
    if capacity < math.inf:
        for m in range(links.account_start[account], links.account_start[account + 1]):
            other = links.account_outlet[m]
            state.stale[other] = max(state.stale[other], STALE_GAIN)


@kernel
def toggle(
    links: Incidence, calendar: Calendar, state: State, outlet: int, scratch: Floats
) -> None:
    """Open a closed outlet or close an open one.

    It divides the demand again at each point in the outlet's reach, updates the accounts, and
    marks the outlets whose effects or gain that changes.
    """
    state.is_open[outlet] = not state.is_open[outlet]
    for k in range(links.outlet_start[outlet], links.outlet_start[outlet + 1]):
        point = links.outlet_point[k]
        # Summed afresh: subtracting a huge pull would leave rounding noise in the small ones.
        if links.substitution:
            total, per_credit = _sum_powers(links, state, point, scratch)
        else:
            total, per_credit = _sum_pulls(links, state, point, scratch), 1.0
        accounts, sole, sole_capture = 0, links.share_account[links.share_start[point]], 0.0
        for share in range(links.share_start[point], links.share_start[point + 1]):
            account = links.share_account[share]
            pull = scratch[account] * per_credit
            capture = _captured(links.demand[point], pull, total) if total > 0 else 0.0
            state.captured[account] += capture - state.share_capture[share]
            state.share_capture[share], scratch[account] = capture, 0.0
            if capture > 0:
                accounts, sole, sole_capture = accounts + 1, account, capture
        state.total_pull[point], state.sole_capture[point] = total, sole_capture
        state.sole_account[point] = sole if accounts <= 1 else _SEVERAL
    for k in range(links.effect_start[outlet], links.effect_start[outlet + 1]):
        if links.effect_account[k] < len(links.capacity):
            ship(links, calendar, state, links.effect_account[k])


@kernel
def _add_effects(
    links: Incidence, state: State, k: np.uint64, end: np.uint64, center: int, out: Floats
) -> None:
    """Add the effects of an outlet's links `k` to `end` to `out`, which is by account.

    This is the planner's innermost loop. Neighbouring points mostly have the same sole account,
    so sums stay in registers until that changes. Unsigned indexes spare numba its check for
    negative ones.
    """
    own, one = center * links.categories, np.uint64(1)
    while k < end:
        point, pull = np.uint32(links.outlet_point[k]), links.outlet_pull[k]
        category, sole = links.category[point], state.sole_account[point]
        fraction = _captured(1.0, pull, state.total_pull[point] + pull)
        won, lost = links.demand[point] * fraction, state.sole_capture[point] * fraction
        k += one
        if sole == _SEVERAL:
            for share in range(links.share_start[point], links.share_start[point + 1]):
                out[links.share_account[share]] -= state.share_capture[share] * fraction
        else:
            while k < end and state.sole_account[np.uint32(links.outlet_point[k])] == sole:
                point, pull = np.uint32(links.outlet_point[k]), links.outlet_pull[k]
                fraction = _captured(1.0, pull, state.total_pull[point] + pull)
                won += links.demand[point] * fraction
                lost += state.sole_capture[point] * fraction
                k += one
            out[np.uint32(sole)] -= lost
        out[np.uint32(own + category)] += won


@kernel
def _add_nested_effects(
    links: Incidence, state: State, first: np.uint64, end: np.uint64, center: int, out: Floats
) -> None:
    """`_add_effects` under substitution, where a link's time goes to its one `pow`."""
    own = center * links.categories
    for k in range(first, end):
        point = np.uint32(links.outlet_point[k])
        won, lost = _entry(links, state, point, links.outlet_pull[k], links.outlet_power[k])
        out[np.uint32(own + links.category[point])] += links.demand[point] * won
        if state.sole_account[point] == _SEVERAL:
            for share in range(links.share_start[point], links.share_start[point + 1]):
                out[links.share_account[share]] -= state.share_capture[share] * lost
        else:
            out[np.uint32(state.sole_account[point])] -= state.sole_capture[point] * lost


@kernel
def refresh(
    links: Incidence, objective: Objective, state: State, low: int, high: int, scratch: Floats
) -> int:
    """Recompute the stale effects and gains of candidates `low` to `high`, the last excluded.

    Returns the number of links visited, which is how the search counts its work.
    """
    visited = 0
    for site in range(np.uint64(low), np.uint64(high)):
        if not state.stale[site]:
            continue
        after = site + np.uint64(1)
        moved = state.stale[site] == STALE_EFFECTS
        if moved:
            first, end = np.uint64(links.outlet_start[site]), np.uint64(links.outlet_start[after])
            if links.substitution:
                _add_nested_effects(links, state, first, end, links.center[site], scratch)
            else:
                _add_effects(links, state, first, end, links.center[site], scratch)
            visited += links.outlet_start[after] - links.outlet_start[site]
        shipped = 0.0
        for k in range(np.uint64(links.effect_start[site]), np.uint64(links.effect_start[after])):
            account = np.uint32(links.effect_account[k])
            if moved:
                state.effect[k], scratch[account] = scratch[account], 0.0
            if state.effect[k] and account < len(links.capacity):
                need = state.captured[account] + state.effect[k]
                shipped += _shipped(need, links.capacity[account], objective.calendar)
                shipped -= state.shipped[account]
            visited += 2
        state.gain[site] = objective.margin * shipped - objective.charge[site]
        state.stale[site] = 0
    return visited


@kernel
def refresh_closures(
    links: Incidence,
    objective: Objective,
    state: State,
    outlets: Ints,
    scratch: Floats,
) -> None:
    """Recompute the stale gains of closing these existing stores.

    It subtracts the outlet's power from a sum, which can lose the others' to rounding. So it only
    guides a search, and `toggle` gives the exact figure.
    """
    for at in range(len(outlets)):
        outlet = outlets[at]
        if not (state.is_open[outlet] and state.stale[outlet]):
            continue
        state.gain[outlet], state.stale[outlet] = 0.0, 0
        for k in range(links.outlet_start[outlet], links.outlet_start[outlet + 1]):
            point = links.outlet_point[k]
            other, demand = links.other_pull[point], links.demand[point]
            chain = state.total_pull[point] - other
            if chain <= 0:
                continue
            part = min((links.outlet_pull[k] / chain) ** (1 / (1 - links.substitution)), 1.0)
            held, growth = _captured(demand, chain, other + chain), 0.0
            if part < 1:  # then every other store of ours there grows by one factor
                rest = chain * (1 - part) ** (1 - links.substitution)
                growth = _captured(demand, rest, other + rest) / (held * (1 - part))
            for share in range(links.share_start[point], links.share_start[point + 1]):
                scratch[links.share_account[share]] += state.share_capture[share] * (growth - 1)
            _credit(links, outlet, links.category[point], -held * part * growth, scratch)
        for k in range(links.effect_start[outlet], links.effect_start[outlet + 1]):
            account = links.effect_account[k]
            if account < len(links.capacity):
                need = state.captured[account] + scratch[account]
                shipped = _shipped(need, links.capacity[account], objective.calendar)
                state.gain[outlet] += objective.margin * (shipped - state.shipped[account])
            scratch[account] = 0.0


@kernel
def linearise(
    links: Incidence,
    state: State,
    blocks: Blocks,
    touching: Floats,
    free: Flags,
    plan: Floats,
    slope_of: Floats,
    out: Cuts,
) -> None:
    """Write each block's cut into `out`, as the sum of its points' tangents.

    `touching` is beside `blocks.point`, and gives the added power at which each tangent touches.
    A site that alone has more than that counts for its true capture, which is less than the
    tangent's. `free`, `plan` and the working space `slope_of` (all zeros) are by outlet.
    """
    at = 0
    for block in range(len(blocks.center)):
        center = blocks.center[block]
        for member in range(blocks.start[block], blocks.start[block + 1]):
            point, demand, t = blocks.point[member], blocks.uncaptured[member], touching[member]
            constant, rate = 0.0, 0.0
            if t > _LEAST_POWER:
                constant, rate = _tangent(links, state, point, demand, t)
            else:  # every site counts for its true capture, as the slope at 0 may be infinite
                t = -1.0
            out.constant[block] += constant
            for k in range(links.point_start[point], links.point_start[point + 1]):
                site, power = links.point_outlet[k], links.point_power[k]
                if free[site] and (center < 0 or links.center[site] == center):
                    slope = power * rate
                    if power > t:
                        pull = links.point_pull[k]
                        slope = _more_captured(links, state, point, demand, pull, power) - constant
                    if slope > 0:
                        if slope_of[site] == 0:
                            out.decision[at] = site
                            at += 1
                        slope_of[site] += slope
        out.start[block + 1], out.at_plan[block] = at, out.constant[block]
        for k in range(out.start[block], at):
            out.slope[k], slope_of[out.decision[k]] = slope_of[out.decision[k]], 0.0
            out.at_plan[block] += out.slope[k] * plan[out.decision[k]]
