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
from candy_engine.jit import (
    Flags,
    Floats,
    Ids,
    Ints,
    entry_rows,
    in_chunks,
    in_parts,
    kernel,
    starts_of,
)
from candy_engine.model.choice import share_of
from candy_engine.model.outcome import Outcome
from candy_engine.model.travel import too_many_pairs
from candy_engine.planning.problem.sites import Sites

RUN = 256


class Incidence(NamedTuple):
    """Four relations in CSR form, then plain arrays.

    Row `r` of a relation is the slice `start[r]:start[r + 1]` of the arrays after its `start`.
    """

    outlet_start: Ints  # the links, by outlet
    outlet_point: Ids
    outlet_pull: Floats
    outlet_power: Floats
    share_start: Ints  # by point: the accounts that can capture there
    share_account: Ids
    effect_start: Ints  # by outlet: the accounts that opening it would change
    effect_account: Ids
    account_start: Ints  # by account: the outlets that would change it
    account_outlet: Ids
    demand: Floats  # by point, in dollars a year
    other_pull: Floats  # by point: of competitors and the outside option
    strongest: Floats  # by point: the largest pull on it
    category: Ids  # by point
    center: Ints  # by outlet
    box: Floats  # 4 x outlets: the west, south, east and north edge of the points in its reach
    run_box: Floats  # the same around each `RUN` outlets, which mostly lie near each other
    sells: Ids  # by outlet: a bit for each category, which starts again after 31
    capacity: Floats  # by supply account, in dollars a week
    categories: int
    candidates: int
    has_store_accounts: bool
    substitution: float

    @property
    def unit_pull(self) -> Floats:
        """By point: the pull whose power is 1."""
        return self.strongest if self.substitution else np.ones(len(self.demand))


def demand_points(outcome: Outcome) -> tuple[Ints, Ints]:
    """The category and the zone of each point."""
    category, zone = np.nonzero(outcome.demand)
    return category, zone


def incidence_of(sites: Sites, *, store_accounts: bool) -> Incidence:
    outcome = sites.outcome
    category, zone = demand_points(outcome)
    categories, centers = len(outcome.demand), len(outcome.capacity)
    start, point, pull, box = _outlet_points(sites, category, zone)
    substitution, strongest, power = outcome.assumptions.substitution, np.zeros(len(zone)), pull
    np.maximum.at(strongest, point, pull)
    if substitution:
        power = np.empty(len(pull))

        def raise_pulls(outlets: Ints) -> None:
            links = slice(start[outlets[0]], start[outlets[-1] + 1]) if len(outlets) else slice(0)
            part = share_of(pull[links], strongest[point[links]])
            np.power(part, 1 / (1 - substitution), out=power[links])

        in_parts(np.arange(len(start) - 1), start, raise_pulls)

    # An outlet's capture counts for its center and, where it has store accounts, for itself.
    center = np.concatenate([sites.outlets.center, outcome.outlets.center])
    own = np.arange(len(sites), len(center) if store_accounts else 0)
    owned = np.append(np.argsort(center, kind="stable"), own).astype(np.int32)
    sizes = np.append(np.bincount(center, minlength=centers), np.ones(len(own), np.int64))
    reached = _reachable(starts_of(sizes), owned, start, point)
    share_start, share_owner = _transposed(*reached, len(zone))
    share_category = np.repeat(category, np.diff(share_start))
    shares = share_start, (share_owner * categories + share_category).astype(np.int32)

    effects = _reachable(start, point, *shares)
    carries = np.vstack([sites.outlets.carries, outcome.outlets.carries])
    runs = np.arange(0, len(center), RUN)
    bits = carries << np.arange(categories, dtype=np.int32) % 31
    return Incidence(
        *(start, point, pull, power),
        *shares,
        *effects,
        *_transposed(*effects, len(sizes) * categories),
        demand=outcome.demand[category, zone],
        other_pull=outcome.competitor_pull[category, zone] + outcome.assumptions.outside_option,
        strongest=strongest,
        category=category.astype(np.int32),
        center=center,
        box=box,
        run_box=np.vstack(
            [np.minimum.reduceat(box[:2], runs, axis=1), np.maximum.reduceat(box[2:], runs, axis=1)]
        ),
        sells=np.bitwise_or.reduce(bits, axis=1),
        capacity=outcome.capacity.flatten(),
        categories=categories,
        candidates=len(sites),
        has_store_accounts=store_accounts,
        substitution=substitution,
    )


def _outlet_points(sites: Sites, category: Ints, zone: Ints) -> tuple[Ints, Ids, Floats, Floats]:
    outcome, candidates, stores = sites.outcome, len(sites), len(sites.outcome.stores)
    point_at = np.full(outcome.demand.shape, -1, np.int32)
    point_at[category, zone] = np.arange(len(zone))
    place = outcome.market.zones.lon, outcome.market.zones.lat
    groups = [
        (0, sites.pulls, sites.row, sites.weight, sites.outlets.carries),
        (candidates, outcome.pulls, np.arange(stores), np.ones(stores), outcome.outlets.carries),
    ]
    box = np.empty((candidates + stores, 4))

    def link(start: Ints, point: Ids, pull: Floats) -> None:
        for first, pulls, *of_sites in groups:
            args = (*pulls, *of_sites, point_at, *place, start[first:], point, pull, box[first:])
            in_chunks(len(of_sites[0]), _link, *args)

    counts = np.zeros(candidates + stores, np.int64)
    link(counts, np.empty(0, np.int32), np.empty(0))
    start = starts_of(counts)
    if start[-1] > limits.PAIRS:
        raise too_many_pairs()
    point, pull = np.empty(start[-1], np.int32), np.empty(start[-1])
    if len(point):
        link(start, point, pull)
    return start, point, pull, np.ascontiguousarray(box.T)


def _transposed(start: Ints, item: Ids, items: int) -> tuple[Ints, Ids]:
    rows = entry_rows(start)[np.argsort(item, kind="stable")]
    return starts_of(np.bincount(item, minlength=items)), rows.astype(np.int32)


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
    lon: Floats,
    lat: Floats,
    out_start: Ints,
    out_point: Ids,
    out_pull: Floats,
    out_box: Floats,
) -> None:
    """Write the links of sites `low` to `high`, or count them into `out_start` if there is no room.

    `start`, `zone` and `pull` are a `Pulls`. A site takes its `row` of that, times its `weight`,
    once for each category that it `carries`. `point_at` is categories x zones, -1 without demand.
    """
    for site in range(low, high):
        at = np.uint64(out_start[site])
        west = south = np.inf
        east = north = -np.inf
        for category in range(len(point_at)):
            if carries[site, category]:
                for k in range(np.uint64(start[row[site]]), np.uint64(start[row[site] + 1])):
                    of = np.uint32(zone[k])
                    if point_at[category, of] >= 0:
                        if len(out_point):
                            out_point[at] = point_at[category, of]
                            out_pull[at] = pull[k] * weight[site]
                            west, east = min(west, lon[of]), max(east, lon[of])
                            south, north = min(south, lat[of]), max(north, lat[of])
                        at += np.uint64(1)
        if not len(out_point):
            out_start[site] = at
        out_box[site, 0], out_box[site, 1] = west, south
        out_box[site, 2], out_box[site, 3] = east, north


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
        for k in range(np.uint64(start[row]), np.uint64(start[row + 1])):
            item = np.uint32(via[k])
            for m in range(np.uint64(via_start[item]), np.uint64(via_start[item + 1])):
                if seen_in[np.uint32(target[m])] != row:
                    seen_in[np.uint32(target[m])] = row
                    if len(out):
                        out[at] = target[m]
                    at += 1
        if not len(out):
            out_start[row] = at
