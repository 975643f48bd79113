"""Which outlets reach which demand, and which supply serves it, as sparse arrays.

An *outlet* is a candidate site or, numbered after those, an existing store. A demand *point* is one
zone's demand for one category. A *link* joins an outlet to a point in its reach.

An *account* sums captured demand. There is a *supply account* for each center and category, at
`center * categories + category`. Where a constraint needs them, a *store account* for each
existing store and category follows. A *share* is one account's part of one point.

A link's *power* is what adds up within the chain: `(pull / strongest) ** (1 / λ)`, where
`strongest` is the largest pull on its point. Without substitution it is the pull itself.
"""

from typing import NamedTuple

import numpy as np

from candy_engine import limits
from candy_engine.jit import Flags, Floats, Ids, Ints, in_chunks, kernel, starts_of
from candy_engine.model.choice import share_of
from candy_engine.model.outcome import Outcome
from candy_engine.model.travel import too_many_pairs
from candy_engine.planning.problem.sites import Sites


class Incidence(NamedTuple):
    """Five relations in CSR form, then plain arrays.

    Row `r` of a relation is the slice `start[r]:start[r + 1]` of the arrays after its `start`.
    """

    outlet_start: Ints  # the links, by outlet
    outlet_point: Ids
    outlet_pull: Floats
    outlet_power: Floats
    point_start: Ints  # the same links, by point
    point_outlet: Ids
    point_pull: Floats
    point_power: Floats
    share_start: Ints  # by point: the accounts that can capture there
    share_account: Ids
    effect_start: Ints  # by outlet: the accounts that opening it would change
    effect_account: Ids
    account_start: Ints  # by account: the outlets that would change it
    account_outlet: Ids
    demand: Floats  # by point, in dollars a year
    other_pull: Floats  # by point: of competitors and the outside option
    strongest: Floats  # by point: the pull whose power is 1
    category: Ids  # by point
    center: Ints  # by outlet
    capacity: Floats  # by supply account, in dollars a week
    categories: int
    candidates: int
    has_store_accounts: bool
    substitution: float


def demand_points(outcome: Outcome) -> tuple[Ints, Ints]:
    """The category and the zone of each point."""
    category, zone = np.nonzero(outcome.demand)
    return category, zone


def incidence_of(sites: Sites, *, store_accounts: bool) -> Incidence:
    outcome = sites.outcome
    category, zone = demand_points(outcome)
    categories, centers, stores = len(outcome.demand), len(outcome.capacity), len(outcome.stores)
    by_outlet = _outlet_points(sites, category, zone)
    by_point = _transposed(*by_outlet, len(zone))
    substitution = outcome.assumptions.substitution
    strongest, outlet_power, point_power = np.ones(len(zone)), by_outlet[2], by_point[2]
    if substitution:
        strongest[:] = 0
        np.maximum.at(strongest, *by_outlet[1:])
        outlet_power = share_of(by_outlet[2], strongest[by_outlet[1]]) ** (1 / (1 - substitution))
        point_power = _transposed(*by_outlet[:2], outlet_power, len(zone))[2]

    # An outlet's capture counts for its center and, where it has store accounts, for itself.
    center = np.concatenate([sites.outlets.center, outcome.outlets.center])
    owner = np.column_stack([center, np.full(len(center), -1)])
    if store_accounts:
        owner[len(sites) :, 1] = centers + np.arange(stores)
    owners = starts_of((owner >= 0).sum(axis=1)), owner[owner >= 0].astype(np.int32)
    share_start, share_owner = _reachable(*by_point[:2], *owners)
    share_category = np.repeat(category, np.diff(share_start))
    shares = share_start, (share_owner * categories + share_category).astype(np.int32)

    effects = _reachable(*by_outlet[:2], *shares)
    accounts = (centers + stores * store_accounts) * categories
    return Incidence(
        *(*by_outlet, outlet_power),
        *(*by_point, point_power),
        *shares,
        *effects,
        *_transposed(*effects, np.zeros(len(effects[1])), accounts)[:2],
        demand=outcome.demand[category, zone],
        other_pull=outcome.competitor_pull[category, zone] + outcome.assumptions.outside_option,
        strongest=strongest,
        category=category.astype(np.int32),
        center=center,
        capacity=outcome.capacity.flatten(),
        categories=categories,
        candidates=len(sites),
        has_store_accounts=store_accounts,
        substitution=substitution,
    )


def _outlet_points(sites: Sites, category: Ints, zone: Ints) -> tuple[Ints, Ids, Floats]:
    outcome, candidates, stores = sites.outcome, len(sites), len(sites.outcome.stores)
    point_at = np.full(outcome.demand.shape, -1, np.int32)
    point_at[category, zone] = np.arange(len(zone))
    groups = [
        (0, sites.pulls, sites.row, sites.weight, sites.outlets.carries),
        (candidates, outcome.pulls, np.arange(stores), np.ones(stores), outcome.outlets.carries),
    ]

    def link(start: Ints, point: Ids, pull: Floats) -> None:
        for first, pulls, *of_sites in groups:
            args = (*pulls, *of_sites, point_at, start[first:], point, pull)
            in_chunks(len(of_sites[0]), _link, *args)

    counts = np.zeros(candidates + stores, np.int64)
    link(counts, np.empty(0, np.int32), np.empty(0))
    start = starts_of(counts)
    if start[-1] > limits.PAIRS:
        raise too_many_pairs()
    point, pull = np.empty(start[-1], np.int32), np.empty(start[-1])
    if len(point):
        link(start, point, pull)
    return start, point, pull


def _transposed(start: Ints, item: Ids, value: Floats, items: int) -> tuple[Ints, Ids, Floats]:
    out = np.zeros(items + 1, np.int64), np.empty(len(item), np.int32), np.empty(len(item))
    _transpose(start, item, value, *out)
    return out


def _reachable(start: Ints, via: Ids, via_start: Ints, target: Ids) -> tuple[Ints, Ids]:
    """Compose two CSR relations: each row's distinct targets, through the items that it lists."""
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
    point_at: Ids,
    out_start: Ints,
    out_point: Ids,
    out_pull: Floats,
) -> None:
    """Write the links of sites `low` to `high`, or count them into `out_start` if there is no room.

    `start`, `zone` and `pull` are a `Pulls`. A site takes its `row` of that, times its `weight`,
    once for each category that it `carries`. `point_at` is categories x zones, -1 without demand.
    """
    for site in range(low, high):
        at = out_start[site]
        for category in range(len(point_at)):
            if carries[site, category]:
                for k in range(start[row[site]], start[row[site] + 1]):
                    if point_at[category, zone[k]] >= 0:
                        if len(out_point):
                            out_point[at] = point_at[category, zone[k]]
                            out_pull[at] = pull[k] * weight[site]
                        at += 1
        if not len(out_point):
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
    """Write the targets of rows `low` to `high`, or count them into `out_start` if `out` is empty.

    `seen_in` is working space by target, filled with -1.
    """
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
    """Transpose a CSR matrix by counting sort. `out_start` begins as zeros."""
    for k in range(len(item)):
        out_start[item[k]] += 1
    for k in range(1, len(out_start)):
        out_start[k] += out_start[k - 1]
    for row in range(len(start) - 2, -1, -1):
        for k in range(start[row], start[row + 1]):
            out_start[item[k]] -= 1
            out_row[out_start[item[k]]] = row
            out_value[out_start[item[k]]] = value[k]
