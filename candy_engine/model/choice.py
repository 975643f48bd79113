"""Huff's gravity model of store choice, over sparse zone-outlet pairs.

    pull[i, j]  = size[j] ** alpha / max(km[i, j], min_km) ** beta,  and 0 beyond max_km
    share[i, j] = pull[i, j] / (sum over k of pull[i, k] + outside_option)

Here i is a zone, and j and k are outlets that carry the category. An outlet is a store of ours or
a competitor. Without the outside option this is the model of Huff (1964), in the form given at
https://rdrr.io/cran/centralplaces/man/huff.html.
"""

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


def pulls_of(pairs: Pairs, size: Floats, assumptions: Assumptions, min_km: float) -> Pulls:
    """The pull of each pair. `size` has one value for each outlet."""
    out = np.empty(len(pairs.km))
    shape = (assumptions.alpha, assumptions.beta, float(min_km))
    in_chunks(len(size), _pull, pairs.start, pairs.km, size, *shape, out)
    return Pulls(pairs.start, pairs.zone, out)


def sum_pulls(pulls: Pulls, carries: Flags, zones: int) -> Floats:
    """The outlets' summed pull, as categories x zones. `carries` is outlets x categories."""
    out = np.zeros((carries.shape[1], zones))
    _add_pull(*pulls, carries, out)
    return out


def captured_demand(pulls: Pulls, carries: Flags, demand: Floats, total: Floats) -> Floats:
    """Dollars a year that each outlet captures, as outlets x categories.

    `demand` and `total` are categories x zones. `total` is the denominator of Huff's share.
    """
    out = np.zeros(carries.shape)
    _capture(*pulls, carries, demand, total, out)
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
    km: Floats,
    size: Floats,
    alpha: float,
    beta: float,
    min_km: float,
    out: Floats,
) -> None:
    for outlet in range(low, high):
        weight = size[outlet] ** alpha
        for k in range(start[outlet], start[outlet + 1]):
            distance = max(km[k], min_km)
            out[k] = weight / (distance * distance if beta == 2 else distance**beta)


@kernel
def _add_pull(start: Ints, zone: Ids, pull: Floats, carries: Flags, out: Floats) -> None:
    for outlet in range(len(carries)):
        for category in range(carries.shape[1]):
            if carries[outlet, category]:
                for k in range(start[outlet], start[outlet + 1]):
                    out[category, zone[k]] += pull[k]


@kernel
def _capture(
    start: Ints, zone: Ids, pull: Floats, carries: Flags, demand: Floats, total: Floats, out: Floats
) -> None:
    for outlet in range(len(carries)):
        for category in range(carries.shape[1]):
            if carries[outlet, category]:
                taken = 0.0
                for k in range(start[outlet], start[outlet + 1]):
                    if total[category, zone[k]] > 0:
                        taken += demand[category, zone[k]] * pull[k] / total[category, zone[k]]
                out[outlet, category] = taken


@kernel
def _sum_in_reach(low: int, high: int, start: Ints, zone: Ids, demand: Floats, out: Floats) -> None:
    for outlet in range(low, high):
        for k in range(start[outlet], start[outlet + 1]):
            for segment in range(demand.shape[1]):
                out[outlet, segment] += demand[zone[k], segment]
