"""Groups of nearby things: demand points for the cuts, and decisions to branch on."""

from functools import cached_property

import numpy as np

from candy_engine.jit import Floats, Ints
from candy_engine.model.outcome import Outcome
from candy_engine.planning.problem.decisions import Decisions
from candy_engine.planning.problem.incidence import demand_points

_INTEGRAL = 1e-6


def halves(rows: Ints, lon: Floats, lat: Floats) -> list[Ints]:
    """Split points at the median of their longer side."""
    east, north = lon[rows] * np.cos(np.radians(lat[rows[0]])), lat[rows]
    order = rows[np.argsort(east if np.ptp(east) > np.ptp(north) else north, kind="stable")]
    return [order[: len(rows) // 2], order[len(rows) // 2 :]]


def _nearby_groups(rows: Ints, lon: Floats, lat: Floats, most: int) -> list[Ints]:
    """Halve points until no group has more than `most`."""
    if len(rows) <= most:
        return [rows]
    one, other = halves(rows, lon, lat)
    return _nearby_groups(one, lon, lat, most) + _nearby_groups(other, lon, lat, most)


def group_of_points(outcome: Outcome, points: Ints, most: int) -> Ints:
    """Number small groups of these points, each nearby and of one category.

    A cut for each point makes the program too large, and one for each supply account makes it
    converge too slowly.
    """
    category, zone = (column[points] for column in demand_points(outcome))
    lon, lat = outcome.market.zones.lon[zone], outcome.market.zones.lat[zone]
    group, number = np.empty(len(zone), np.int64), 0
    for each in np.unique(category):
        for nearby in _nearby_groups(np.flatnonzero(category == each), lon, lat, most):
            group[nearby], number = number, number + 1
    return group


class Cluster:
    """Decisions that divide by format, then by center, then by place, down to single ones.

    Branching on one site gains little, since its neighbour takes its place. Branching on how many
    stores a cluster gets removes far more of the fractional plans.
    """

    def __init__(self, decisions: Decisions, members: Ints) -> None:
        self._decisions, self.members = decisions, members

    @cached_property
    def children(self) -> list["Cluster"]:
        decisions, members = self._decisions, self.members
        if len(members) == 1:
            return []
        for label in (decisions.format[members], decisions.center[members]):
            if len(values := np.unique(label)) > 1:
                return [Cluster(decisions, members[label == value]) for value in values]
        return [Cluster(decisions, half) for half in halves(members, decisions.lon, decisions.lat)]

    def leaf(self, member: int) -> "Cluster":
        """The cluster of this decision alone."""
        return next((each.leaf(member) for each in self.children if member in each.members), self)

    def fractional(self, plan: Floats) -> "Cluster | None":
        """The cluster to branch on: the widest whose count of stores is clearly fractional."""
        level, fallback, most = [self], None, _INTEGRAL
        while level:
            counts = [float(plan[cluster.members].sum()) for cluster in level]
            for cluster, count in zip(level, counts, strict=True):
                if abs(count - round(count)) > most:
                    fallback, most = cluster, abs(count - round(count))
            if most > 0.05:
                break
            used = (each for each, count in zip(level, counts, strict=True) if count > _INTEGRAL)
            level = [child for cluster in used for child in cluster.children]
        return fallback
