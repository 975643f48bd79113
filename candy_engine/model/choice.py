"""Huff's gravity model of store choice, over sparse zone-outlet pairs.

    trip[i, j]  = max(sqrt(km[i, j] ** 2 + spread[i] ** 2), min_km)
    pull[i, j]  = appeal[j] * size[j] ** alpha / trip[i, j] ** beta,  and 0 beyond max_km
    chain[i]    = (sum over our stores j of pull[i, j] ** (1 / λ)) ** λ,  λ = 1 - substitution
    part[i, j]  = chain[i] * (pull[i, j] / chain[i]) ** (1 / λ)
    share[i, j] = part[i, j] / (chain[i] + competitors' pulls + outside_option)

Here i is a zone, and only outlets that carry the category count. An outlet is a store of ours or
a competitor. The choice is nested: shoppers choose between our chain and the rest, and then among
our stores, whose parts add up to the chain's pull. At `substitution` 0 a store's part is its pull,
and without the outside option that is the model of Huff (1964), in the form given at
https://rdrr.io/cran/centralplaces/man/huff.html.
"""

import math
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ids, Ints, in_chunks, kernel
from candy_engine.model.trade import Assumptions
from candy_engine.model.travel import Pairs

SEGMENTS_PER_STORE = 3


class Pulls(NamedTuple):
    """Outlets x zones in CSR form: outlet `j` has the entries `start[j]:start[j + 1]`."""

    start: Ints
    zone: Ids
    pull: Floats


def pulls_of(
    pairs: Pairs,
    size: Floats,
    appeal: Floats,
    assumptions: Assumptions,
    min_km: float,
    spread: Floats,
) -> Pulls:
    """The pull of each pair. `spread` is by zone, or empty where zones count as points."""
    out = np.empty(len(pairs.km))
    shape = (assumptions.alpha, assumptions.beta, float(min_km))
    in_chunks(len(size), _pull, *pairs, size, appeal, spread, *shape, out)
    return Pulls(pairs.start, pairs.zone, out)


def sum_pulls(pulls: Pulls, carries: Flags, zones: int) -> Floats:
    """The outlets' summed pull, as categories x zones. `carries` is outlets x categories."""
    out = np.zeros((carries.shape[1], zones))
    _add_pull(*pulls, carries, out)
    return out


def chain_pull(pulls: Pulls, carries: Flags, zones: int, substitution: float) -> Floats:
    """The pull of these stores as one chain, as categories x zones."""
    if not substitution:
        return sum_pulls(pulls, carries, zones)
    strongest, powers = np.zeros((2, carries.shape[1], zones))
    _add_powers(*pulls, carries, 1 / (1 - substitution), strongest, powers)
    chain: Floats = strongest * powers ** (1 - substitution)
    return chain


def part_of_chain(pull: Floats, chain: Floats, substitution: float) -> Floats:
    """A store's part of the pull of a chain that it belongs to. The arrays have one shape."""
    if not substitution:
        return pull
    return pull * share_of(pull, chain) ** (substitution / (1 - substitution))


def captured_demand(
    pulls: Pulls, carries: Flags, demand: Floats, chain: Floats, total: Floats, substitution: float
) -> Floats:
    """Dollars a year that each of our stores captures, as stores x categories.

    `demand`, `chain` and `total` are categories x zones. `total` is the share's denominator.
    """
    out = np.zeros(carries.shape)
    _capture(*pulls, carries, demand, chain, total, substitution / (1 - substitution), out)
    return out


def strongest_segments(pulls: Pulls, demand: Floats) -> Flags:
    """For each outlet, the up to three rows of `demand` that hold the most within its reach."""
    nearby = np.zeros((len(pulls.start) - 1, len(demand)))
    by_zone = np.ascontiguousarray(demand.T)
    in_chunks(len(nearby), _sum_in_reach, pulls.start, pulls.zone, by_zone, nearby)
    top = np.argsort(-nearby, axis=1, kind="stable")[:, :SEGMENTS_PER_STORE]
    chosen = np.zeros(nearby.shape, np.bool_)
    np.put_along_axis(chosen, top, True, axis=1)
    return chosen & (nearby > 0)


def share_of(part: Floats, whole: Floats) -> Floats:
    """part / whole, and 0 where whole is 0."""
    return np.divide(part, whole, out=np.zeros(whole.shape), where=whole > 0)


@kernel
def _pull(
    low: int,
    high: int,
    start: Ints,
    zone: Ids,
    km: Floats,
    size: Floats,
    appeal: Floats,
    spread: Floats,
    alpha: float,
    beta: float,
    min_km: float,
    out: Floats,
) -> None:
    for outlet in range(low, high):
        weight = appeal[outlet] * size[outlet] ** alpha
        for k in range(start[outlet], start[outlet + 1]):
            distance = km[k]
            if len(spread):
                distance = math.sqrt(distance * distance + spread[zone[k]] * spread[zone[k]])
            distance = max(distance, min_km)
            out[k] = weight / (distance * distance if beta == 2 else distance**beta)


@kernel
def _add_pull(start: Ints, zone: Ids, pull: Floats, carries: Flags, out: Floats) -> None:
    for outlet in range(len(carries)):
        for category in range(carries.shape[1]):
            if carries[outlet, category]:
                for k in range(start[outlet], start[outlet + 1]):
                    out[category, zone[k]] += pull[k]


@kernel
def _add_powers(
    start: Ints,
    zone: Ids,
    pull: Floats,
    carries: Flags,
    power: float,
    strongest: Floats,
    out: Floats,
) -> None:
    """Sum `(pull / strongest) ** power` by point. Unscaled, the powers could overflow."""
    for outlet in range(len(carries)):
        for category in range(carries.shape[1]):
            if carries[outlet, category]:
                for k in range(start[outlet], start[outlet + 1]):
                    at = category, zone[k]
                    if pull[k] > strongest[at]:
                        out[at] = out[at] * (strongest[at] / pull[k]) ** power + 1
                        strongest[at] = pull[k]
                    elif pull[k] > 0:
                        out[at] += (pull[k] / strongest[at]) ** power


@kernel
def _capture(
    start: Ints,
    zone: Ids,
    pull: Floats,
    carries: Flags,
    demand: Floats,
    chain: Floats,
    total: Floats,
    exponent: float,
    out: Floats,
) -> None:
    for outlet in range(len(carries)):
        for category in range(carries.shape[1]):
            if carries[outlet, category]:
                taken = 0.0
                for k in range(start[outlet], start[outlet + 1]):
                    at, part = (category, zone[k]), pull[k]
                    if part > 0:
                        if exponent:
                            part *= (part / chain[at]) ** exponent
                        taken += demand[at] * part / total[at]
                out[outlet, category] = taken


@kernel
def _sum_in_reach(low: int, high: int, start: Ints, zone: Ids, demand: Floats, out: Floats) -> None:
    for outlet in range(low, high):
        for k in range(start[outlet], start[outlet + 1]):
            for segment in range(demand.shape[1]):
                out[outlet, segment] += demand[zone[k], segment]
