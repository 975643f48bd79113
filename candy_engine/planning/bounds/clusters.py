"""Groups of nearby things: blocks of pools for the cuts, and sets of sites to branch on."""

from functools import cached_property

import numpy as np

from candy_engine.jit import Floats, Ints
from candy_engine.planning.problem.problem import Problem

_WHOLE = 1e-6


def halves(rows: Ints, lon: Floats, lat: Floats) -> list[Ints]:
    """Split points at the median of their longer side."""
    east, north = lon[rows] * np.cos(np.radians(lat[rows[0]])), lat[rows]
    order = rows[np.argsort(east if np.ptp(east) > np.ptp(north) else north, kind="stable")]
    return [order[: len(rows) // 2], order[len(rows) // 2 :]]


def blocks(rows: Ints, lon: Floats, lat: Floats, most: int) -> list[Ints]:
    if len(rows) <= most:
        return [rows]
    return [block for half in halves(rows, lon, lat) for block in blocks(half, lon, lat, most)]


class Cluster:
    """Sites that divide by format, then by center, then by place, down to single sites.

    Branching on one site gains little, since its neighbour takes its place. Branching on how many
    stores a cluster gets removes far more of the fractional plans.
    """

    def __init__(self, problem: Problem, sites: Ints) -> None:
        self._problem, self.sites = problem, sites

    @cached_property
    def parts(self) -> list["Cluster"]:
        outlets, sites = self._problem.sites.outlets, self.sites
        if len(sites) == 1:
            return []
        for label in (outlets.format[sites], outlets.center[sites]):
            if len(kinds := np.unique(label)) > 1:
                return [Cluster(self._problem, sites[label == kind]) for kind in kinds]
        return [Cluster(self._problem, half) for half in halves(sites, outlets.lon, outlets.lat)]

    def leaf(self, site: int) -> "Cluster":
        """The cluster of this site alone."""
        return next((part.leaf(site) for part in self.parts if site in part.sites), self)

    def fractional(self, plan: Floats) -> "Cluster | None":
        """The widest cluster to which `plan` gives clearly no whole number of stores."""
        level, fallback, most = [self], None, _WHOLE
        while level:
            counts = [float(plan[cluster.sites].sum()) for cluster in level]
            for cluster, count in zip(level, counts, strict=True):
                if abs(count - round(count)) > most:
                    fallback, most = cluster, abs(count - round(count))
            if most > 0.05:
                break
            used = (cluster for cluster, count in zip(level, counts, strict=True) if count > _WHOLE)
            level = [part for cluster in used for part in cluster.parts]
        return fallback
