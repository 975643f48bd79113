"""The choice model's kernels: what a plan captures, what one more store adds, and the tangents.

`_entry` is the share function and `_tangent` holds its derivative. Every kernel that calls
them is in this file, because numba's cache does not notice a change in another one.

A store that enters a demand point wins a fraction of it, and every account there loses a fraction
of what it held. Without substitution both are `a / (W + a)`, for its pull `a` and the total `W`.
Those changes to the accounts are the store's *effects*. They go stale only when a store that
shares a demand point opens or closes. Its gain, which is its effects after the supply caps, also
goes stale when one of its supply accounts moves.

`scratch` is working space with one entry for each account. It is all zeros before and after a call.
Indexes in inner loops are unsigned, which spares numba its check for negative ones.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from candy_engine.jit import Flags, Floats, Ids, Ints, kernel
from candy_engine.model.supply import Calendar
from candy_engine.planning.problem.incidence import RUN, Incidence
from candy_engine.planning.problem.objective import Objective

STALE_GAIN, STALE_EFFECTS, UNKNOWN = 1, 2, 4  # bits; unknown effects are too stale to go by
_SEVERAL = -1
LEAST_POWER = 1e-100  # under this a power may have underflowed, so the pulls are used instead
_FAINT = 1e-18  # of a point's strongest power: a running sum under this has too few digits left
_ODD_RECIPROCALS = tuple(1 / n for n in range(21, 0, -2))
_TAYLOR_OF_EXP = tuple(1 / math.factorial(n) for n in range(13, -1, -1))


class State(NamedTuple):
    """Everything that depends on which outlets are open. Money is dollars a year."""

    is_open: Flags  # by outlet
    total_pull: Floats  # by point
    chain_pull: Floats  # by point: our open stores' part of that
    per_power: Floats  # by point: 1 / the sum of their powers
    sole_account: Ids  # by point: the one account that captures there (any, if none), or _SEVERAL
    sole_capture: Floats  # by point: what that one account captures
    share_power: Floats  # shares x 3: its open outlets' power, that sum's error, and their number
    share_capture: Floats  # in the order of `Incidence.share_account`
    captured: Floats  # by account, before the caps
    shipped: Floats  # by supply account, after the caps
    effect: Floats  # in the order of `Incidence.effect_account`
    gain: Floats  # by outlet: what opening a site, or closing a store, would add to the objective
    stale: NDArray[np.uint8]  # by outlet


@kernel
def _power(base: float, exponent: float) -> float:
    """`base ** exponent` within 1e-13, for a base from 1e-300 to 1e300 and an exponent up to 1.

    A loop over `pow` makes one call for each item. A loop over this becomes vector instructions,
    and gives the same bits on every machine.
    """
    bits = np.float64(base).view(np.int64)
    twos = (bits - 0x3FE6A09E667F3BCD) >> 52  # leaves a mantissa between 1/√2 and √2
    mantissa = np.int64(bits - (twos << 52)).view(np.float64)
    z = (mantissa - 1) / (mantissa + 1)
    series = 0.0
    for coefficient in _ODD_RECIPROCALS:
        series = series * (z * z) + coefficient
    log2 = exponent * (np.int32(twos) + z * series * (2 / math.log(2)))
    whole = np.floor(log2 + 0.5)
    rest, series = (log2 - whole) * math.log(2), 0.0
    for coefficient in _TAYLOR_OF_EXP:
        series = series * rest + coefficient
    return series * np.int64((np.int32(whole) + 1023) << 52).view(np.float64)


@kernel
def _captured(demand: float, pull: float, total_pull: float) -> float:
    """Huff's share of `demand`. `total_pull` includes `pull`."""
    return demand * pull / total_pull


@kernel
def _ratio(links: Incidence, state: State, point: np.uint32, pull: float, power: float) -> float:
    """A store's power over that of our open stores. At its most, the store is as good as alone."""
    ratio = power * state.per_power[point]
    if state.per_power[point] > 1 / LEAST_POWER:
        chain = state.chain_pull[point]
        ratio = (pull / chain) ** (1 / (1 - links.substitution)) if chain > 0 else math.inf
    return min(ratio, 1 / LEAST_POWER)


@kernel
def _entry(
    links: Incidence, state: State, point: np.uint32, pull: float, ratio: float, growth: float
) -> tuple[float, float]:
    """Under substitution, the fractions of a point that a store wins, and that our others lose.

    `growth` is that of the chain's pull: `(1 + ratio) ** λ`.
    """
    chain, other = state.chain_pull[point], links.other_pull[point]
    if ratio == 1 / LEAST_POWER:
        return _captured(1.0, pull, other + pull), 1.0
    per_pull = growth / ((1 + ratio) * (other + chain * growth))
    return chain * ratio * per_pull, max(1 - state.total_pull[point] * per_pull, 0.0)


@kernel
def _entries(links: Incidence, state: State, site: np.uint64, won: Floats, lost: Floats) -> None:
    """Those fractions at each of a site's links. The powers have a loop apart, to vectorise."""
    first = np.uint64(links.outlet_start[site])
    count = np.uint64(links.outlet_start[site + np.uint64(1)]) - first
    if not links.substitution:
        for k in range(count):
            pull = links.outlet_pull[first + k]
            total = state.total_pull[np.uint32(links.outlet_point[first + k])]
            won[k] = lost[k] = _captured(1.0, pull, total + pull)
        return
    for k in range(count):
        point, pull = np.uint32(links.outlet_point[first + k]), links.outlet_pull[first + k]
        won[k] = _ratio(links, state, point, pull, links.outlet_power[first + k])
    for k in range(count):
        lost[k] = _power(1 + won[k], 1 - links.substitution)
    for k in range(count):
        point, pull = np.uint32(links.outlet_point[first + k]), links.outlet_pull[first + k]
        won[k], lost[k] = _entry(links, state, point, pull, won[k], lost[k])


@kernel
def gains_alone(
    links: Incidence,
    state: State,
    sites: Ints,
    term: Ids,
    uncaptured: Floats,
    fractions: Floats,
    out: Floats,
) -> None:
    """By link: what its site alone adds to a group of ours that holds all but `uncaptured`.

    `term` is by link, and indexes `uncaptured`. `fractions` is working space for `_entries`.
    """
    won, lost = fractions[0], fractions[1]
    for at in range(len(sites)):
        site = np.uint64(sites[at])
        _entries(links, state, site, won, lost)
        first = np.uint64(links.outlet_start[site])
        for k in range(np.uint64(links.outlet_start[site + np.uint64(1)]) - first):
            demand = links.demand[np.uint32(links.outlet_point[first + k])]
            rest = uncaptured[np.uint32(term[first + k])]
            out[first + k] = demand * (won[k] - lost[k]) + rest * lost[k]


@kernel
def tangents(
    links: Incidence, state: State, points: Ints, uncaptured: Floats, touching: Floats, out: Floats
) -> None:
    """Fill `out` with the intercept and slope of that gain, as a function of the added power.

    Its last row gets about how fast the intercept grows with the logarithm of that power.
    """
    for at in range(len(points)):
        point = np.uint32(points[at])
        t = touching[at] if links.strongest[point] > 0 else 0.0
        constant = rate = bend = 0.0
        if t > 0 and links.substitution:
            constant, rate, bend = _tangent(links, state, point, uncaptured[at], t)
        elif t > 0:
            before = state.total_pull[point]
            constant = uncaptured[at] * (t / (before + t)) ** 2
            rate = uncaptured[at] * before / (before + t) / (before + t)
            bend = 2 * rate * t * (t / (before + t))
        out[0, at], out[1, at], out[2, at] = constant, rate, bend


@kernel
def _tangent(
    links: Incidence, state: State, point: np.uint32, uncaptured: float, t: float
) -> tuple[float, float, float]:
    pull = links.strongest[point] * _power(t, 1 - links.substitution)
    ratio = _ratio(links, state, point, pull, t)
    won, lost = _entry(links, state, point, pull, ratio, _power(1 + ratio, 1 - links.substitution))
    demand, held = links.demand[point], links.demand[point] - uncaptured
    share = won
    if state.chain_pull[point] > 0:
        share += (1 - lost) * state.chain_pull[point] / state.total_pull[point]
    # Sales per unit of power fall by this many percent when the chain's power grows by one.
    crowding = 1 - (1 - links.substitution) * (1 - share)
    crowded = (demand * won + held * (1 - lost)) * crowding * won / share
    rising = max(demand * won - crowded, 0.0)
    bend = rising * won / share * (crowding + (1 - links.substitution) * share)
    return crowded - held * lost, rising / t, bend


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
def ship(links: Incidence, calendar: Calendar, state: State, account: int) -> None:
    """Apply a supply account's cap again, and mark the gains that depend on it."""
    capacity = links.capacity[account]
    state.shipped[account] = _shipped(state.captured[account], capacity, calendar)
    if capacity < math.inf:
        first, end = links.account_start[account], links.account_start[account + 1]
        for m in range(np.uint64(first), np.uint64(end)):
            state.stale[np.uint32(links.account_outlet[m])] |= STALE_GAIN


@kernel
def _add_power(share_power: Floats, share: int, power: float, sign: float) -> None:
    """Knuth's two-sum keeps twice the digits, so a small power outlasts a huge one's removal."""
    before, change = share_power[share, 0], sign * power
    after = before + change
    added = after - before
    error = share_power[share, 1] + ((before - (after - added)) + (change - added))
    share_power[share, 2] += sign
    if not share_power[share, 2]:
        after = error = 0.0
    share_power[share, 0] = after + error
    share_power[share, 1] = error - (share_power[share, 0] - after)


@kernel
def _divide(
    links: Incidence, state: State, point: np.uint32, chain: float, power: Floats, powers: float
) -> None:
    """Divide a point's demand. Its shares have the first column of `power`, out of `powers`."""
    total = links.other_pull[point] + chain
    per_power = _captured(links.demand[point], chain, total) / powers if chain > 0 else 0.0
    first, end = np.uint64(links.share_start[point]), np.uint64(links.share_start[point + 1])
    accounts, sole, sole_capture = 0, links.share_account[first], 0.0
    for share in range(first, end):
        account, capture = links.share_account[share], max(power[share, 0], 0.0) * per_power
        state.captured[np.uint32(account)] += capture - state.share_capture[share]
        state.share_capture[share] = capture
        if capture > 0:
            accounts, sole, sole_capture = accounts + 1, account, capture
    state.chain_pull[point], state.total_pull[point] = chain, total
    state.sole_capture[point] = sole_capture
    state.sole_account[point] = sole if accounts <= 1 else _SEVERAL


@kernel
def _overlaps(box: Floats, at: int | np.uint64, edges: tuple[float, float, float, float]) -> bool:
    west, south, east, north = edges
    across = (box[0, at] <= east) & (box[2, at] >= west)
    near: bool = across & (box[1, at] <= north) & (box[3, at] >= south)
    return near


@kernel
def _mark_neighbours(links: Incidence, state: State, outlet: int) -> None:
    """Mark the effects of every outlet that may share a point with this one."""
    box, sells = links.box, links.sells[outlet]
    edges = box[0, outlet], box[1, outlet], box[2, outlet], box[3, outlet]
    for run in range(links.run_box.shape[1]):
        if _overlaps(links.run_box, np.uint64(run), edges):
            for other in range(np.uint64(run * RUN), np.uint64(min((run + 1) * RUN, box.shape[1]))):
                near = _overlaps(box, other, edges) & (links.sells[other] & sells != 0)
                state.stale[other] |= near * STALE_EFFECTS


@kernel
def toggle(links: Incidence, calendar: Calendar, state: State, outlet: int, faint: Ints) -> int:
    """Open a closed outlet or close an open one.

    It divides the demand again at each point in the outlet's reach, updates the accounts, and
    marks the outlets whose effects or gain that may change. It skips the points where the open
    stores' power is too faint for a running sum: it lists them in `faint`, and returns how many.
    """
    state.is_open[outlet] = not state.is_open[outlet]
    sign, supplies, skipped = 1.0 if state.is_open[outlet] else -1.0, len(links.capacity), 0
    supply, store = links.center[outlet] * links.categories, -links.categories
    if links.has_store_accounts and outlet >= links.candidates:
        store = supplies + (outlet - links.candidates) * links.categories
    first, end = links.outlet_start[outlet], links.outlet_start[outlet + 1]
    for k in range(np.uint64(first), np.uint64(end)):
        point, powers, stores = np.uint32(links.outlet_point[k]), 0.0, 0.0
        low, high = np.uint64(links.share_start[point]), np.uint64(links.share_start[point + 1])
        for share in range(low, high):
            owner = links.share_account[share] - links.category[point]
            if owner == supply or owner == store:  # noqa: SIM109 - a tuple is slower
                _add_power(state.share_power, share, links.outlet_power[k], sign)
            if owner < supplies:
                powers += state.share_power[share, 0]
                stores += state.share_power[share, 2]
        if stores and powers <= _FAINT * (1.0 if links.substitution else links.strongest[point]):
            faint[skipped], skipped = point, skipped + 1
            continue
        chain = powers
        if links.substitution and stores:
            chain = links.strongest[point] * _power(powers, 1 - links.substitution)
        state.per_power[point] = 1 / powers
        _divide(links, state, point, chain, state.share_power, powers)
    _mark_neighbours(links, state, outlet)
    for k in range(links.effect_start[outlet], links.effect_start[outlet + 1]):
        if links.effect_account[k] < supplies:
            ship(links, calendar, state, links.effect_account[k])
    return skipped


@kernel
def divide_afresh(
    links: Incidence, state: State, faint: Ints, outlets: Ints, scale: Floats, power: Floats
) -> None:
    """Divide the `faint` points from the pulls of these open outlets, which hold all that reach.

    Powers are taken on the scale of the strongest open store. `scale`, by point, is working space
    that is -1 but at those points. `power` is working space like `State.share_power`, all zeros.
    """
    nest, supplies = 1 - links.substitution, len(links.capacity)
    for summing in range(2):
        for at in range(len(outlets)):
            outlet = outlets[at]
            store = supplies + (outlet - links.candidates) * links.categories
            for k in range(links.outlet_start[outlet], links.outlet_start[outlet + 1]):
                point, pull = links.outlet_point[k], links.outlet_pull[k]
                if scale[point] >= 0 and not summing:
                    scale[point] = max(scale[point], pull)
                elif scale[point] > 0:
                    for share in range(links.share_start[point], links.share_start[point + 1]):
                        owner = links.share_account[share] - links.category[point]
                        own = outlet >= links.candidates and owner == store
                        if own or owner == links.center[outlet] * links.categories:
                            power[share, 0] += (pull / scale[point]) ** (1 / nest)
    for at in range(len(faint)):
        point, powers = faint[at], 0.0
        for share in range(links.share_start[point], links.share_start[point + 1]):
            powers += power[share, 0] * (links.share_account[share] < supplies)
        chain = scale[point] * powers**nest
        unit = links.strongest[point] if links.substitution else 1.0
        state.per_power[point] = (unit / chain) ** (1 / nest) if chain > 0 else math.inf
        _divide(links, state, np.uint32(point), chain, power, powers)


@kernel
def _find_effects(
    links: Incidence, state: State, site: np.uint64, fractions: Floats, scratch: Floats
) -> None:
    """This is the planner's innermost work.

    Neighbouring points mostly have the same sole account, so sums stay in registers until that
    changes.
    """
    wins, losses, one = fractions[0], fractions[1], np.uint64(1)
    _entries(links, state, site, wins, losses)
    first, own = np.uint64(links.outlet_start[site]), links.center[site] * links.categories
    k, count = np.uint64(0), np.uint64(links.outlet_start[site + one]) - first
    while k < count:
        point = np.uint32(links.outlet_point[first + k])
        category, sole = links.category[point], state.sole_account[point]
        won, lost = links.demand[point] * wins[k], state.sole_capture[point] * losses[k]
        if sole == _SEVERAL:
            low, high = np.uint64(links.share_start[point]), np.uint64(links.share_start[point + 1])
            for share in range(low, high):
                account = np.uint32(links.share_account[share])
                scratch[account] -= state.share_capture[share] * losses[k]
            k += one
        else:
            k += one
            while (
                k < count and state.sole_account[np.uint32(links.outlet_point[first + k])] == sole
            ):
                point = np.uint32(links.outlet_point[first + k])
                won += links.demand[point] * wins[k]
                lost += state.sole_capture[point] * losses[k]
                k += one
            scratch[np.uint32(sole)] -= lost
        scratch[np.uint32(own + category)] += won
    for m in range(np.uint64(links.effect_start[site]), np.uint64(links.effect_start[site + one])):
        account = np.uint32(links.effect_account[m])
        state.effect[m], scratch[account] = scratch[account], 0.0


@kernel
def _gain(links: Incidence, objective: Objective, state: State, site: np.uint64) -> float:
    """What a site's effects add to the objective, after the caps."""
    first, end = links.effect_start[site], links.effect_start[site + np.uint64(1)]
    shipped = 0.0
    for k in range(np.uint64(first), np.uint64(end)):
        account = np.uint32(links.effect_account[k])
        if state.effect[k] and account < len(links.capacity):
            need = state.captured[account] + state.effect[k]
            shipped += _shipped(need, links.capacity[account], objective.calendar)
            shipped -= state.shipped[account]
    gain: float = objective.margin * shipped - objective.charge[site]
    return gain


@kernel
def refresh(
    links: Incidence,
    objective: Objective,
    state: State,
    sites: Ints,
    weight: Floats,
    least_gain: float,
    fractions: Floats,
    scratch: Floats,
) -> tuple[int, int]:
    """Recompute the stale effects and gains of these sites, or only enough to find the best.

    With a `weight` beside each site, the best has the most gain x weight among those that gain
    `least_gain`, or is -1. Effects are then recomputed only where the stale ones would win. That
    is exact while stores only open and no cap binds, since gains then only fall. Also returns the
    number of links visited, which is how the search counts its work.
    """
    best, best_score, visited = -1, 0.0, 0
    for at in range(np.uint64(len(sites))):
        site, lazy = np.uint64(sites[at]), len(weight) > 0
        if lazy and not weight[at]:
            continue
        urgent = not lazy or state.stale[site] & UNKNOWN > 0
        for again in range(2):
            if state.stale[site] & STALE_EFFECTS and (again or urgent):
                _find_effects(links, state, site, fractions, scratch)
                visited += links.outlet_start[site + np.uint64(1)] - links.outlet_start[site]
                state.stale[site] = STALE_GAIN
            if state.stale[site] & STALE_GAIN:
                state.gain[site] = _gain(links, objective, state, site)
                state.stale[site] &= STALE_EFFECTS
                visited += 4
            gain = state.gain[site]
            if not lazy or gain < least_gain or gain * weight[at] <= best_score:
                break
            if again:
                best, best_score = sites[at], gain * weight[at]
    return best, visited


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
