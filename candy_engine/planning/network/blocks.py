"""The demand points as the network's cuts read them: each with its outlets, and in blocks."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from candy_engine.jit import Floats, Ids, Ints, entry_rows, starts_of
from candy_engine.planning.bounds.cuts import EVERY_CENTER
from candy_engine.planning.problem.incidence import Incidence


class PointLinks(NamedTuple):
    """The links of an `Incidence` by point, in CSR form, and some of its other arrays."""

    point_start: Ints
    point_outlet: Ids
    point_power: Floats
    demand: Floats
    other_pull: Floats
    strongest: Floats  # the pull whose power is 1
    center: Ints
    substitution: float


class Blocks(NamedTuple):
    """Groups of demand points of one category, in CSR form, whose capture is bounded as a sum."""

    start: Ints
    point: Ints
    center: Ints  # by block: the center whose stores count, or EVERY_CENTER
    category: Ints  # by block


class Cuts(NamedTuple):
    """An outer-approximation cut for each block, in CSR form: w <= constant + sum of slope * x."""

    constant: Floats  # by block
    at_plan: Floats  # by block: the right-hand side at the plan that the cut was made for
    start: Ints
    decision: Ids
    slope: Floats


def by_point(links: Incidence) -> PointLinks:
    entries = links.outlet_power, links.outlet_point, links.outlet_start
    power = sparse.csr_array(entries, (len(links.center), len(links.demand))).tocsc()
    start, outlet = power.indptr.astype(np.int64), power.indices.astype(np.int32)
    of_points = links.demand, links.other_pull, links.unit_pull
    return PointLinks(start, outlet, power.data, *of_points, links.center, links.substitution)


def blocks_of(links: Incidence, group: Ints) -> Blocks:
    """A block for each center in each `group` of points, and one for all centers."""
    of_supply = links.share_account < len(links.capacity)
    point = entry_rows(links.share_start)[of_supply]
    reached = np.unique(point)
    center = links.share_account[of_supply] // links.categories
    center = np.concatenate([center, np.full(len(reached), EVERY_CENTER)])
    point = np.concatenate([point, reached])
    key = group[point] * (len(links.capacity) + 1) + center + 1
    order = np.argsort(key, kind="stable")
    _, first, counts = np.unique(key[order], return_index=True, return_counts=True)
    return Blocks(
        start=starts_of(counts),
        point=point[order],
        center=center[order[first]].astype(np.int64),
        category=links.category[point[order[first]]].astype(np.int64),
    )
