"""The sparse links between sites, demand and supply that the planner's kernels walk.

A *pool* is one zone's demand for one category. A *lane* is one center's supply of one category.
An *account* collects dollars: first each lane, then (only where existing stores' losses are
limited) each existing store and category. A *slot* is one account's part of one pool.
Sites are the candidates, followed by the stores that are open already.
"""

from typing import NamedTuple

import numpy as np

from candy_engine import limits
from candy_engine.jit import Flags, Floats, Ids, Ints, in_chunks, kernel, starts_of
from candy_engine.model.travel import too_many_pairs
from candy_engine.planning.problem.candidates import Sites


class Board(NamedTuple):
    """Each `*_start` says where the rows begin in the arrays that follow it."""

    site_start: Ints
    site_pool: Ids
    site_pull: Floats
    pool_start: Ints
    pool_site: Ids
    pool_pull: Floats
    slot_start: Ints  # by pool
    slot_account: Ids
    effect_start: Ints  # by site: the accounts that opening it would change
    effect_account: Ids
    watcher_start: Ints  # by account: the sites that would change it
    watcher_site: Ids
    demand: Floats
    rivals: Floats  # pull of competitors and the outside option, by pool
    category: Ids  # by pool
    center: Ints  # by site
    capacity: Floats  # a week, by lane
    categories: int
    candidates: int


def pools_of(sites: Sites) -> tuple[Ints, Ints]:
    """The category and the zone of each pool."""
    category, zone = np.nonzero(sites.outcome.demand)
    return category, zone


def lay_board(sites: Sites, guard_stores: bool) -> Board:
    outcome = sites.outcome
    category, zone = pools_of(sites)
    categories, centers, stores = len(outcome.demand), len(outcome.capacity), len(outcome.stores)
    site_start, site_pool, site_pull = _site_pools(sites, category, zone)
    pool_start, pool_site, pool_pull = _transposed(site_start, site_pool, site_pull, len(zone))

    center = np.concatenate([sites.outlets.center, outcome.outlets.center])
    holders = [center, np.full(len(center), -1)]
    if guard_stores:
        holders[1][len(sites) :] = centers + np.arange(stores)
    holder = np.column_stack(holders)
    holder_start, holder_id = (
        starts_of((holder >= 0).sum(axis=1)),
        holder[holder >= 0].astype(np.int32),
    )
    slot_start, slot_holder = _reachable(pool_start, pool_site, holder_start, holder_id)
    slot_category = np.repeat(category, np.diff(slot_start))
    slot_account = (slot_holder * categories + slot_category).astype(np.int32)

    effect_start, effect_account = _reachable(site_start, site_pool, slot_start, slot_account)
    accounts = (centers + stores * guard_stores) * categories
    unweighted = np.zeros(len(effect_account))
    watcher_start, watcher_site, _ = _transposed(effect_start, effect_account, unweighted, accounts)
    return Board(
        site_start,
        site_pool,
        site_pull,
        pool_start,
        pool_site,
        pool_pull,
        slot_start,
        slot_account,
        effect_start,
        effect_account,
        watcher_start,
        watcher_site,
        demand=outcome.demand[category, zone],
        rivals=outcome.competitor_pull[category, zone] + outcome.assumptions.outside_option,
        category=category.astype(np.int32),
        center=center,
        capacity=outcome.capacity.flatten(),
        categories=categories,
        candidates=len(sites),
    )


def _site_pools(sites: Sites, category: Ints, zone: Ints) -> tuple[Ints, Ids, Floats]:
    outcome, candidates, stores = sites.outcome, len(sites), len(sites.outcome.stores)
    pool_at = np.full(outcome.demand.shape, -1, np.int32)
    pool_at[category, zone] = np.arange(len(zone))
    groups = [
        (0, sites.pulls, sites.row, sites.weight, sites.outlets.carries),
        (candidates, outcome.pulls, np.arange(stores), np.ones(stores), outcome.outlets.carries),
    ]

    def link(start: Ints, pool: Ids, pull: Floats) -> None:
        for first, pulls, *of_sites in groups:
            args = (*pulls, *of_sites, pool_at, start[first:], pool, pull)
            in_chunks(len(of_sites[0]), _link, *args)

    counts = np.zeros(candidates + stores, np.int64)
    link(counts, np.empty(0, np.int32), np.empty(0))
    start = starts_of(counts)
    if start[-1] > limits.PAIRS:
        raise too_many_pairs()
    pool, pull = np.empty(start[-1], np.int32), np.empty(start[-1])
    if len(pool):
        link(start, pool, pull)
    return start, pool, pull


def _transposed(start: Ints, item: Ids, value: Floats, items: int) -> tuple[Ints, Ids, Floats]:
    out = np.zeros(items + 1, np.int64), np.empty(len(item), np.int32), np.empty(len(item))
    _transpose(start, item, value, *out)
    return out


def _reachable(start: Ints, via: Ids, via_start: Ints, target: Ids) -> tuple[Ints, Ids]:
    """For each row, the distinct targets of the items that it lists."""
    targets = int(target.max(initial=0)) + 1

    def gather(low: int, high: int, out_start: Ints, out: Ids) -> None:
        _gather(low, high, start, via, via_start, target, np.full(targets, -1), out_start, out)

    counts = np.zeros(len(start) - 1, np.int64)
    in_chunks(len(counts), gather, counts, np.empty(0, np.int32))
    out_start = starts_of(counts)
    out = np.empty(out_start[-1], np.int32)
    if len(out):
        in_chunks(len(counts), gather, out_start, out)
    return out_start, out


@kernel
def _link(
    low: int,
    high: int,
    start: Ints,
    zone: Ids,
    pull: Floats,
    row: Ints,
    weight: Floats,
    carries: Flags,
    pool_at: Ids,
    out_start: Ints,
    out_pool: Ids,
    out_pull: Floats,
) -> None:
    """List each site's pools; with no room to list them in, count them into `out_start`."""
    for site in range(low, high):
        at = out_start[site]
        for category in range(len(pool_at)):
            if carries[site, category]:
                for k in range(start[row[site]], start[row[site] + 1]):
                    if pool_at[category, zone[k]] >= 0:
                        if len(out_pool):
                            out_pool[at] = pool_at[category, zone[k]]
                            out_pull[at] = pull[k] * weight[site]
                        at += 1
        if not len(out_pool):
            out_start[site] = at


@kernel
def _gather(
    low: int,
    high: int,
    start: Ints,
    via: Ids,
    via_start: Ints,
    target: Ids,
    seen_in: Ints,
    out_start: Ints,
    out: Ids,
) -> None:
    """List each row's targets; with no room to list them in, count them into `out_start`."""
    for row in range(low, high):
        at = out_start[row]
        for k in range(start[row], start[row + 1]):
            for m in range(via_start[via[k]], via_start[via[k] + 1]):
                if seen_in[target[m]] != row:
                    seen_in[target[m]] = row
                    if len(out):
                        out[at] = target[m]
                    at += 1
        if not len(out):
            out_start[row] = at


@kernel
def _transpose(
    start: Ints, item: Ids, value: Floats, out_start: Ints, out_row: Ids, out_value: Floats
) -> None:
    for k in range(len(item)):
        out_start[item[k]] += 1
    for k in range(1, len(out_start)):
        out_start[k] += out_start[k - 1]
    for row in range(len(start) - 2, -1, -1):
        for k in range(start[row], start[row + 1]):
            out_start[item[k]] -= 1
            out_row[out_start[item[k]]] = row
            out_value[out_start[item[k]]] = value[k]
