"""Outer-approximation cuts: linear upper bounds on what new stores can capture.

Let our stores' powers at a demand point add up to `S`, of which other centers' hold `o`. The chain
captures `F(S)`, which is concave, and a center's stores `F(S) - o * F(S) / S`. That is concave too,
as `F(S) / S` is convex. So with added power `z` they capture at most a concave `h(z)` more, and
less if other centers gain stores there. For any `t >= 0` and sites with powers `u`,

    h(sum of u) <= c + sum of g(u),  c = h(t) - t * h'(t),
    g(u) = u * h'(t) for a weak site, with u < t, and h(u) - c for a strong one.

At `t = 0` this is the sum of each site's true capture, so it needs no `h'(0)`, which is infinite
under substitution where we have no store yet. At a fractional plan `x` the tightest `t` solves
`t = sum of x * min(u, t)`.

A *term* is one such `h`. Each point has one for the whole chain. Where supply is capped and several
centers reach a point, it also has one for each center.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ids, Ints, entry_rows, in_parts, kernel, starts_of
from candy_engine.planning.problem import capture
from candy_engine.planning.problem.evaluation import Evaluation

EVERY_CENTER = -1


class _Layer(NamedTuple):
    """The links of each site in CSR form, to the chain's terms or else to its own center's."""

    start: Ints
    term: Ids
    power: Floats
    alone: Floats  # h(power)

    def take(self, sites: Ints) -> "_Layer":
        sizes = self.start[sites + 1] - self.start[sites]
        start = starts_of(sizes)
        links = np.repeat(self.start[sites] - start[:-1], sizes) + np.arange(start[-1])
        return _Layer(start, self.term[links], self.power[links], self.alone[links])


class Tangents(NamedTuple):
    """A cut for each term."""

    touching: Floats  # t
    constant: Floats  # c
    rate: Floats  # h'(t)
    bend: Floats  # about t * dc/dt, to size a step by

    @property
    def value(self) -> Floats:
        return self.constant + self.rate * self.touching


class Coverage(NamedTuple):
    """What a fractional plan puts on each term."""

    weak: Floats  # the sum of x * u over the weak sites
    strong: Floats  # the sum of x over the strong ones
    alone: Floats  # the sum of x * h(u) over those

    def captured(self, cuts: Tangents) -> Floats:
        """Each cut's right-hand side."""
        return cuts.constant * (1 - self.strong) + cuts.rate * self.weak + self.alone


@dataclass(frozen=True)
class Terms:
    """The terms that some sites reach. Arrays by site follow those sites' order."""

    root: Evaluation
    point: Ints
    center: Ints  # whose need it bounds, or EVERY_CENTER if it tells of the chain's alone
    of_chain: Ints  # the chain's term at the same point, which may be this one
    uncaptured: Floats  # the demand that its stores do not capture yet
    layers: list[_Layer]

    def __len__(self) -> int:
        return len(self.point)

    @property
    def start(self) -> Ints:
        return self.layers[0].start

    @property
    def is_of_chain(self) -> Flags:
        return np.asarray(self.of_chain == np.arange(len(self)))

    def take(self, sites: Ints) -> "Terms":
        layers, reached = [one.take(sites) for one in self.layers], np.zeros(len(self), np.bool_)
        for layer in layers:
            reached[layer.term] = True
        number = (reached.cumsum() - 1).astype(np.int32)
        layers = [layer._replace(term=number[layer.term]) for layer in layers]
        of_chain = number[self.of_chain[reached]].astype(np.int64)
        point, center = self.point[reached], self.center[reached]
        return Terms(self.root, point, center, of_chain, self.uncaptured[reached], layers)

    def tangents(self, touching: Floats, terms: Ids | slice = slice(None)) -> Tangents:
        touching = np.where(touching > capture.LEAST_POWER, touching, 0)
        out, root = np.empty((3, len(touching))), self.root
        of_terms = self.point[terms], self.uncaptured[terms]
        capture.tangents(root.links, root.state, *of_terms, touching, out)
        return Tangents(touching, *out)

    def coverage(self, plan: Floats, touching: Floats) -> Coverage:
        def part(sites: Ints) -> Floats:
            out = np.zeros((len(self), 3))
            for layer in self.layers:
                _cover(*layer, sites, plan, touching, out)
            return out

        first, *others = in_parts(np.flatnonzero(plan), self.start, part)
        return Coverage._make(sum(others, first).T)

    def tightest_at(self, plan: Floats) -> Tangents:
        """By Newton's method from above, towards the largest `t`. Any `t` gives a valid cut."""
        stores = self.coverage(plan, np.zeros(len(self))).strong
        t = np.where(stores < 1 - 1e-9, 0, np.inf)
        for _ in range(8):
            weak, strong, _ = self.coverage(plan, t)
            lower = np.divide(weak, 1 - strong, out=t.copy(), where=strong < 1 - 1e-9)
            if not (lower < t).any():
                break
            t = np.minimum(lower, t)
        return self.tangents(t)

    def slopes(self, cuts: Tangents, weight: Floats, sites: Ints, out: Floats) -> None:
        """Write these sites' slopes in the weighted sum of all cuts."""
        table = np.column_stack(
            [cuts.touching, *(weight * one for one in (cuts.constant, cuts.rate, 1))]
        )

        def part(sites: Ints) -> None:
            out[sites] = 0
            for layer in self.layers:
                _add_slopes(*layer, sites, table, out)

        in_parts(sites, self.start, part)

    def slopes_by_row(self, cuts: Tangents, row: Ints, rows: int) -> tuple[Ints, Ints, Floats]:
        """The slopes above 0 in the sum of each row's cuts, as their rows, sites and values.

        `row` is by term, or -1. A row holds the chain's terms or centers' terms, and not both.
        """
        found = []
        for layer in self.layers:
            room = int(layer.start[-1])
            place, slope = np.empty((2, room), np.int64), np.empty(room)
            count = _list_slopes(*layer, *cuts[:3], row, np.zeros(rows), place, slope)
            found.append((*place[:, :count], slope[:count]))
        of_row, site, slope = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(of_row.astype(np.min_scalar_type(rows)), kind="stable")  # a radix sort
        return of_row[order], site[order], slope[order]


def terms_of(root: Evaluation) -> Terms:
    """Those of all candidates, beside the stores that are open in `root`."""
    links, points = root.links, len(root.links.demand)
    of_supply = links.share_account < len(links.capacity)
    point, captured = entry_rows(links.share_start)[of_supply], root.state.share_capture[of_supply]
    center = links.share_account[of_supply].astype(np.int64) // links.categories
    capped = np.isfinite(links.capacity.reshape(-1, links.categories).min(axis=0)[links.category])
    shared = (capped & (np.bincount(point, minlength=points) > 1))[point]
    sole = np.full(points, EVERY_CENTER)
    sole[point] = np.where(capped[point] & ~shared, center, EVERY_CENTER)
    every = np.append(np.arange(points), point[shared])
    held = np.append(np.bincount(point, captured, points), captured[shared])
    uncaptured = np.maximum(links.demand[every] - held, 0)

    def layer(term: Ids) -> _Layer:
        alone = np.empty(len(term))

        def part(sites: Ints) -> None:
            room = np.empty_like(root.fractions)
            capture.gains_alone(links, root.state, sites, term, uncaptured, room, alone)

        in_parts(root.sites, links.outlet_start, part)
        return _Layer(links.outlet_start[: links.candidates + 1], term, links.outlet_power, alone)

    layers = [layer(links.outlet_point)]
    if shared.any():
        # Shares are in order of point and then center, so a link finds its own by bisection.
        centers = len(links.capacity) // links.categories
        site = entry_rows(layers[0].start)
        linked = links.outlet_point[: len(site)].astype(np.int64)
        at = np.flatnonzero(np.bincount(point[shared], minlength=points)[linked])
        own = np.searchsorted(
            (point * centers + center)[shared], linked[at] * centers + links.center[site[at]]
        )
        linked[at] = points + own
        _, term, power, alone = layer(linked.astype(np.int32))
        start = starts_of(np.bincount(site[at], minlength=links.candidates))
        layers.append(_Layer(start, term[at], power[at], alone[at]))
    return Terms(root, every, np.append(sole, center[shared]), every, uncaptured, layers)


@kernel
def _cover(
    start: Ints,
    term: Ids,
    power: Floats,
    alone: Floats,
    sites: Ints,
    plan: Floats,
    touching: Floats,
    out: Floats,
) -> None:
    """Products stand in for branches here, since no processor can predict which site is weak."""
    for at in range(len(sites)):
        x = plan[sites[at]]
        for k in range(np.uint64(start[sites[at]]), np.uint64(start[sites[at] + 1])):
            of = np.uint32(term[k])
            weak = x * (power[k] < touching[of])
            out[of, 0] += weak * power[k]
            out[of, 1] += x - weak
            out[of, 2] += (x - weak) * alone[k]


@kernel
def _add_slopes(
    start: Ints, term: Ids, power: Floats, alone: Floats, sites: Ints, table: Floats, out: Floats
) -> None:
    """`table` has each term's `t`, then its weight times `c`, `h'(t)` and 1."""
    for at in range(len(sites)):
        total = 0.0
        for k in range(np.uint64(start[sites[at]]), np.uint64(start[sites[at] + 1])):
            of = np.uint32(term[k])
            weak, strong = power[k] * table[of, 2], alone[k] * table[of, 3] - table[of, 1]
            total += weak if power[k] < table[of, 0] else strong
        out[sites[at]] += total


@kernel
def _list_slopes(
    start: Ints,
    term: Ids,
    power: Floats,
    alone: Floats,
    touching: Floats,
    constant: Floats,
    rate: Floats,
    row: Ints,
    sums: Floats,
    out_place: Ints,
    out_slope: Floats,
) -> int:
    """`sums` is working space by row, all zeros. Returns the number of slopes written."""
    count = 0
    for site in range(len(start) - 1):
        first = count
        for k in range(np.uint64(start[site]), np.uint64(start[site + 1])):
            of = np.uint32(term[k])
            slope = power[k] * rate[of] if power[k] < touching[of] else alone[k] - constant[of]
            if row[of] >= 0 and slope > 0:
                if not sums[np.uint64(row[of])]:
                    out_place[0, count], out_place[1, count] = row[of], site
                    count += 1
                sums[np.uint64(row[of])] += slope
        for at in range(first, count):
            out_slope[at], sums[out_place[0, at]] = sums[out_place[0, at]], 0.0
    return count
