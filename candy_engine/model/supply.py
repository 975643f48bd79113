"""Distribution centers, their weekly capacity, and what the season lets them ship."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from candy_engine.errors import position, unknown
from candy_engine.jit import Floats, Ints, kernel
from candy_engine.model.columns import amounts, floats, labels, require, sorted_by_id
from candy_engine.model.scenario import Scenario
from candy_engine.model.trade import SPECIALTY, WEEKS_A_YEAR, Trade
from candy_engine.model.travel import haversine_km

OBJECTIVES = ("calendar_revenue", "revenue", "profit", "npv")


class Calendar(NamedTuple):
    """A year's weeks, grouped by seasonal factor: each group's share of need, and its size."""

    share: Floats
    weeks: Floats

    def shipped(self, need: Floats, capacity: Floats) -> Floats:
        """Dollars a year, for a yearly `need` and a weekly `capacity` of the same shape."""
        levels = np.minimum(need[..., None] * self.share, capacity[..., None] * self.weeks)
        total: Floats = levels.sum(axis=-1)
        return total


def season_of(trade: Trade) -> Floats:
    """The 52 weekly factors, with a mean of 1."""
    weights = np.array(trade.season, np.float64)
    return weights / float(weights.mean())


def calendar_of(trade: Trade, objective: str) -> Calendar:
    """Under `revenue` the caps apply to an average week, and otherwise to each week in turn."""
    if objective not in OBJECTIVES:
        raise unknown("objective", objective, OBJECTIVES)
    season = np.ones(WEEKS_A_YEAR) if objective == "revenue" else season_of(trade)
    level, weeks = np.unique(season[season > 0], return_counts=True)
    return Calendar(level * weeks / WEEKS_A_YEAR, weeks.astype(np.float64))


class Centers:
    """Centers in id order. A market without any has one unlimited center whose id is None."""

    def __init__(self, table: pa.Table | None, capacity: pa.Table | None, trade: Trade) -> None:
        self._trade = trade
        self.named: list[str] = []
        self.lon = self.lat = np.empty(0)
        if table is not None:
            require(table, "centers", "lon", "lat")
            table, self.named = sorted_by_id(table, "centers", "id")
            self.lon, self.lat = floats(table, "lon"), floats(table, "lat")
        self.ids: Sequence[str | None] = self.named or [None]
        self.capacity = np.full((len(self.ids), len(trade.categories)), np.inf)
        if capacity is not None:
            rows = [self.index(dc) for dc in labels(capacity, "capacities", "dc")]
            columns = list(map(trade.category_index, labels(capacity, "capacities", "category")))
            weekly = amounts(capacity, "capacities", "weekly_capacity")
            self.capacity[rows, columns] = np.nan_to_num(weekly, nan=np.inf)

    def index(self, dc: str) -> int:
        return position("center", dc, self.named)

    def nearest(self, lon: Floats, lat: Floats) -> Ints:
        nearest, least = np.zeros(len(lon), np.int64), np.full(len(lon), np.inf)
        for center in range(len(self.named)):
            # A degree of latitude is at least 111 km, which rules most points out cheaply.
            rows = np.flatnonzero(abs(lat - self.lat[center]) * 111 < least)
            km = haversine_km(lon[rows], lat[rows], self.lon[center], self.lat[center])
            closer = km < least[rows] - 1e-9  # a tie stays with the lower id
            nearest[rows[closer]], least[rows[closer]] = center, km[closer]
        return nearest

    def capacity_under(self, scenario: Scenario, least: Floats) -> Floats:
        """Weekly capacity under a scenario, as centers x categories. No cap is inf.

        A stated capacity first rises to `least`, which real sales have shown to be possible.
        """
        capacity: Floats = np.maximum(self.capacity, least)
        for scale in scenario.capacity_scale:
            if scale.category == "*":
                columns = slice(None)
            elif scale.category == SPECIALTY + "*":
                columns = slice(self._trade.first_specialty, None)
            else:
                column = self._trade.category_index(scale.category)
                columns = slice(column, column + 1)
            if scale.factor == 0:  # which shuts even an unlimited center
                capacity[self.index(scale.dc), columns] = 0
            else:
                capacity[self.index(scale.dc), columns] *= scale.factor
        for more in scenario.add_capacity:
            capacity[self.index(more.dc), self._trade.category_index(more.category)] += more.weekly
        return capacity


def apply_caps(captured: Floats, center: Ints, capacity: Floats) -> tuple[Floats, Floats, Floats]:
    """Ration each center's capacity among its stores, in proportion to what they capture.

    `captured` is stores x categories, and `center` each store's row of the weekly `capacity`.
    Returns yearly need and the fill rate, as centers x categories, and each store's revenue.
    """
    need, fill, revenue = np.zeros(capacity.shape), np.ones(capacity.shape), np.zeros(len(center))
    _apply_caps(captured, center, capacity, need, fill, revenue)
    return need, fill, revenue


@kernel
def _apply_caps(
    captured: Floats, center: Ints, capacity: Floats, need: Floats, fill: Floats, revenue: Floats
) -> None:
    for category in range(capacity.shape[1]):
        for store in range(len(center)):
            need[center[store], category] += captured[store, category]
        for dc in range(len(capacity)):
            if need[dc, category] > capacity[dc, category] * WEEKS_A_YEAR:
                fill[dc, category] = capacity[dc, category] * WEEKS_A_YEAR / need[dc, category]
        for store in range(len(center)):
            revenue[store] += captured[store, category] * fill[center[store], category]
