"""Lower a Lagrangian bound by what stores take from each other, region by region."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from candy_engine.jit import Floats, Ids, Ints, in_parallel, kernel
from candy_engine.planning.bounds.lagrangian import Lagrangian, LinearBound
from candy_engine.planning.bounds.semidefinite import Region

# A site takes part if its reduced gain is within this many times the gap's share for one store.
_MARGIN = 1.7
_WORTHWHILE = 0.5  # of the stores: with fewer in regions, little is won
_COVER = 1.04  # a lower `t` costs the cuts little, and leaves more to win back
_LAST_STEPS, _HASTE = 40, 4
_STEPS = (
    6,
    3,
    3,
    3,
    0,
    0,
    0,
    6,
)  # of ADMM in one pass, with a round of the Lagrangian between each


class RegionEffort(NamedTuple):
    passes: int
    sites: int  # of the largest region
    work: float  # about the sum of the cubes of the regions' sizes


def subtract_crowding(relaxed: Lagrangian, known: float, effort: RegionEffort) -> Iterator[float]:
    """Offer `relaxed` lower bounds, and say at times how far that has come.

    `known` is what a good plan adds.
    """
    regions, x = _regions(relaxed, known, effort), relaxed.plan.x
    if not regions:
        return
    covered = sum(x[region.sites].sum() for region in regions) / x.sum()

    def each(job: Callable[..., None], *args: object) -> None:
        # Threads within BLAS would change the last digits, and the regions keep the cores busy.
        with _libraries().limit(limits=1, user_api="blas"):
            in_parallel([partial(job, region, *args) for region in regions])

    for done in range(effort.passes):
        for at, steps in enumerate(_STEPS):
            if at:
                relaxed.tighten(partial(_relief, regions), _COVER if covered > 0.9 else 1.0)
            if at == len(_STEPS) - 1 or (not done and at in (0, 3)):
                each(Region.measure, relaxed.cuts)
            for _ in range(steps):
                each(Region.improve, relaxed.plan.x)
            yield (done + at / len(_STEPS)) / effort.passes
        each(Region.settle)
        _offer(relaxed, regions)


def _relief(regions: list[Region], plan: Floats) -> LinearBound:
    constant, slope = 0.0, np.zeros(len(plan))
    for region in regions:
        more, less = region.relief(plan)
        constant, slope[region.sites] = constant + more, -less
    return LinearBound(constant, slope)


def _offer(relaxed: Lagrangian, regions: list[Region]) -> None:
    """The cuts and each `Q` now stand. Only the plan at which `Q` is made linear still moves."""
    plan, cuts = deepcopy(relaxed.plan), relaxed.cuts.linear
    sites = np.flatnonzero((relaxed.promise > 0.95) | (plan.x > 0))
    for step in range(1, _LAST_STEPS + 1):
        constant, slope = _relief(regions, plan.x)
        if step % 4 == 0:
            relaxed.offer(LinearBound(cuts.constant + constant, cuts.slope + slope), plan.rows)
        plan.move(sites, (cuts.slope + slope)[sites], _HASTE)


def _regions(relaxed: Lagrangian, known: float, effort: RegionEffort) -> list[Region]:
    """The promising sites in groups that share no term, as many as the effort allows."""
    x, terms = relaxed.plan.x, relaxed.terms
    margin = _MARGIN * (relaxed.estimate - known) / ((relaxed.costs * x).sum() + 1e-9)
    sites = np.flatnonzero((relaxed.promise > max(1 - margin, 0.5)) | (x > 0.01))
    group, links = np.arange(len(sites)), terms.layers[0]
    _join(links.start, links.term, sites, np.full(len(terms), -1), group)
    size, stores = np.bincount(group), np.bincount(group, x[sites])
    worthwhile = np.flatnonzero((size > 1) & (size <= effort.sites) & (stores > 0.8))
    worthwhile = worthwhile[np.argsort(size[worthwhile], kind="stable")]
    # Eigenvalues take the cube of the size, and each pair a pass over one site's strong links.
    strong = np.bincount(group, np.diff(links.start)[sites]) / 4 / stores.clip(1)
    work = (size**3 + size * strong)[worthwhile]
    chosen = worthwhile[work.cumsum() <= effort.work][::-1]
    if stores[chosen].sum() < _WORTHWHILE * x.sum():
        return []
    return in_parallel([partial(Region, terms, sites[group == one], x) for one in chosen])


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@kernel
def _leader(group: Ints, at: int) -> int:
    while group[at] != at:
        group[at] = group[group[at]]
        at = group[at]
    return at


@kernel
def _join(start: Ints, term: Ids, sites: Ints, reached_by: Ints, group: Ints) -> None:
    """Union-find: give sites that share a term one `group`. Each begins in its own."""
    for at in range(len(sites)):
        for k in range(np.uint64(start[sites[at]]), np.uint64(start[sites[at] + 1])):
            other = reached_by[np.uint32(term[k])]
            reached_by[np.uint32(term[k])] = at
            if other >= 0 and group[other] != group[at]:
                one, two = _leader(group, other), _leader(group, at)
                group[one] = group[two] = min(one, two)
    for at in range(len(sites)):
        group[at] = _leader(group, at)
