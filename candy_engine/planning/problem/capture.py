"""Kernels that open and close sites and keep every candidate's exact gain up to date.

A site that adds pull `a` to a pool whose pulls sum to `W` wins `a / (W + a)` of it, and every
holder gives up that same fraction. Those changes to the accounts are the site's *effects*. They
go stale only when a store that shares a pool opens or closes; its gain, which runs the effects
through the caps, also goes stale when one of its lanes moves.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from candy_engine.jit import Flags, Floats, Ids, kernel
from candy_engine.model.trade import WEEKS_A_YEAR
from candy_engine.planning.problem.incidence import Board

STALE_GAIN, STALE_EFFECTS = 1, 2
_SEVERAL = -1
_CAPPED_WEIGHT = 0.001


class State(NamedTuple):
    """Everything that depends on which sites are open."""

    is_open: Flags
    whole: Floats  # by pool
    holder: Ids  # by pool: the one account that takes from it (any, if none does), or _SEVERAL
    sole_take: Floats  # by pool: what that one account takes
    take: Floats  # by slot
    held: Floats  # dollars a year before caps, by account
    shipped: Floats  # by lane
    effect: Floats
    gain: Floats
    stale: NDArray[np.uint8]
    floor: Floats  # the least revenue that each existing store must keep; empty for no limit
    share: Floats  # the objective's calendar
    weeks: Floats
    margin: float  # what the objective keeps of a dollar shipped
    upkeep: Floats  # by site: what the objective charges for having it open


@kernel
def _shipped(need: float, capacity: float, share: Floats, weeks: Floats) -> float:
    if need * share[-1] <= capacity * weeks[-1]:  # even the busiest week fits
        return need
    total = 0.0
    for level in range(len(share)):
        total += min(need * share[level], capacity * weeks[level])
    return total


@kernel
def toggle(board: Board, state: State, site: int, scratch: Floats) -> None:
    """Open a closed site or close an open one."""
    state.is_open[site] = not state.is_open[site]
    lanes = len(board.capacity)
    for k in range(board.site_start[site], board.site_start[site + 1]):
        pool = board.site_pool[k]
        category = board.category[pool]
        # Summed afresh: subtracting a huge pull would leave rounding noise in the small ones.
        whole = board.rivals[pool]
        for m in range(np.uint64(board.pool_start[pool]), np.uint64(board.pool_start[pool + 1])):
            other = board.pool_site[m]
            state.stale[np.uint32(other)] = STALE_EFFECTS
            if state.is_open[np.uint32(other)]:
                whole += board.pool_pull[m]
                scratch[board.center[other] * board.categories + category] += board.pool_pull[m]
                if len(state.floor) and other >= board.candidates:
                    own = lanes + (other - board.candidates) * board.categories + category
                    scratch[own] += board.pool_pull[m]
        holders, holder, sole_take = 0, board.slot_account[board.slot_start[pool]], 0.0
        for slot in range(board.slot_start[pool], board.slot_start[pool + 1]):
            account = board.slot_account[slot]
            take = board.demand[pool] * scratch[account] / whole if whole > 0 else 0.0
            state.held[account] += take - state.take[slot]
            state.take[slot], scratch[account] = take, 0.0
            if take > 0:
                holders, holder, sole_take = holders + 1, account, take
        state.whole[pool], state.sole_take[pool] = whole, sole_take
        state.holder[pool] = holder if holders <= 1 else _SEVERAL
    for k in range(board.effect_start[site], board.effect_start[site + 1]):
        lane = board.effect_account[k]
        if lane < lanes:
            capacity = board.capacity[lane]
            state.shipped[lane] = _shipped(state.held[lane], capacity, state.share, state.weeks)
            if capacity < math.inf:
                for m in range(board.watcher_start[lane], board.watcher_start[lane + 1]):
                    watcher = board.watcher_site[m]
                    state.stale[watcher] = max(state.stale[watcher], STALE_GAIN)


@kernel
def _add_effects(
    board: Board, state: State, k: np.uint64, end: np.uint64, center: int, out: Floats
) -> None:
    """The effects of a site's links `k` to `end`: the planner's innermost loop.

    Neighbouring pools mostly have the same holder, so sums stay in registers until that changes.
    Unsigned indexes spare numba its check for negative ones.
    """
    own, one = center * board.categories, np.uint64(1)
    while k < end:
        pool = np.uint32(board.site_pool[k])
        category, holder = board.category[pool], state.holder[pool]
        won = board.site_pull[k] / (state.whole[pool] + board.site_pull[k])
        won_in_all, lost_in_all = board.demand[pool] * won, state.sole_take[pool] * won
        k += one
        if holder == _SEVERAL:
            for slot in range(board.slot_start[pool], board.slot_start[pool + 1]):
                out[board.slot_account[slot]] -= state.take[slot] * won
        else:
            while k < end and state.holder[np.uint32(board.site_pool[k])] == holder:
                pool = np.uint32(board.site_pool[k])
                won = board.site_pull[k] / (state.whole[pool] + board.site_pull[k])
                won_in_all += board.demand[pool] * won
                lost_in_all += state.sole_take[pool] * won
                k += one
            out[np.uint32(holder)] -= lost_in_all
        out[np.uint32(own + category)] += won_in_all


@kernel
def refresh(board: Board, state: State, low: int, high: int, scratch: Floats) -> int:
    """Bring the gains of sites `low` to `high` up to date. Returns the links walked."""
    walked = 0
    for site in range(np.uint64(low), np.uint64(high)):
        if not state.stale[site]:
            continue
        after = site + np.uint64(1)
        moved = state.stale[site] == STALE_EFFECTS
        if moved:
            first, end = np.uint64(board.site_start[site]), np.uint64(board.site_start[after])
            _add_effects(board, state, first, end, board.center[site], scratch)
            walked += board.site_start[after] - board.site_start[site]
        gain = 0.0
        for k in range(np.uint64(board.effect_start[site]), np.uint64(board.effect_start[after])):
            lane = np.uint32(board.effect_account[k])
            if moved:
                state.effect[k], scratch[lane] = scratch[lane], 0.0
            if state.effect[k] and lane < len(board.capacity):
                need = state.held[lane] + state.effect[k]
                gain += _shipped(need, board.capacity[lane], state.share, state.weeks)
                gain -= state.shipped[lane]
            walked += 2
        state.gain[site], state.stale[site] = state.margin * gain - state.upkeep[site], 0
    return walked


@kernel
def first_breach(board: Board, state: State, site: int, scratch: Floats) -> int:
    """The first existing store under its floor once a fresh `site` (-1: none) opens, or -1."""
    first, last = (board.effect_start[site], board.effect_start[site + 1]) if site >= 0 else (0, 0)
    for k in range(first, last):
        scratch[board.effect_account[k]] = state.effect[k]
    breached = -1
    for store in range(len(state.floor)):
        revenue = 0.0
        for category in range(board.categories):
            own = len(board.capacity) + store * board.categories + category
            lane = board.center[board.candidates + store] * board.categories + category
            need, most = state.held[lane] + scratch[lane], board.capacity[lane] * WEEKS_A_YEAR
            revenue += (state.held[own] + scratch[own]) * (most / need if need > most else 1.0)
        if revenue < state.floor[store]:
            breached = store
            break
    for k in range(first, last):
        scratch[board.effect_account[k]] = 0.0
    return breached


@kernel
def choose(
    board: Board,
    state: State,
    cost: Floats,
    weight: Floats,
    blocked: Ids,
    left: float,
    least: float,
    noise: float,
    salt: int,
    scratch: Floats,
) -> tuple[int, int]:
    """The free, affordable site with the most gain x weight, or -1; and the work that took.

    It must gain at least `least`. `noise` shrinks each score by a random part of that fraction.
    """
    work = refresh(board, state, 0, board.candidates, scratch) + board.candidates // 2
    best, best_score = -1, 0.0
    for site in range(board.candidates):
        score = state.gain[np.uint64(site)] * weight[np.uint64(site)]
        if score <= best_score or blocked[site] or cost[site] > left or state.gain[site] < least:
            continue
        mixed = (site * 2654435761 + salt) & 0x7FFFFFFF
        mixed = ((mixed ^ (mixed >> 15)) * 0x2C1B3C6D) & 0x7FFFFFFF
        mixed = ((mixed ^ (mixed >> 13)) * 0x297A2D39) & 0x7FFFFFFF
        score *= 1 - noise * mixed / 0x80000000
        if score > best_score:
            work += len(state.floor) * board.categories
            if not len(state.floor) or first_breach(board, state, site, scratch) < 0:
                best, best_score = site, score
    return best, work


@kernel
def rescore(board: Board, state: State, by_category: Floats, out: Floats) -> None:
    """Greedy's score of each stale site: the sum of demand * (1 - our share) * pull."""
    for site in range(board.candidates):
        if state.stale[site] == STALE_EFFECTS:
            for category in range(board.categories):
                by_category[site, category] = 0.0
            for k in range(board.site_start[site], board.site_start[site + 1]):
                pool = board.site_pool[k]
                not_ours = board.rivals[pool] / state.whole[pool] if state.whole[pool] > 0 else 1.0
                lure = board.demand[pool] * not_ours * board.site_pull[k]
                by_category[site, board.category[pool]] += lure
        if state.stale[site]:
            out[site] = 0.0
            for category in range(board.categories):
                lane = board.center[site] * board.categories + category
                spare = state.held[lane] < board.capacity[lane] * WEEKS_A_YEAR
                out[site] += by_category[site, category] * (1.0 if spare else _CAPPED_WEIGHT)
