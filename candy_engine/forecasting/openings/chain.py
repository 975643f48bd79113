"""Which of our stores traded when, and which of their first sales were openings."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from candy_engine.forecasting.history import History
from candy_engine.jit import Flags, Floats, Ints
from candy_engine.model.outcome import MOVE_KM
from candy_engine.model.scenario import Store
from candy_engine.model.trade import WEEKS_A_YEAR
from candy_engine.model.travel import haversine_km

QUARTER = 13
NEAR_KM, MOST_NEIGHBOURS = 16.0, 6
_SAME_SITE_KM = 0.3
_MOVED_WITHIN = (-26, 13)  # the weeks from the new store's first sale to the old one's last
_RENUMBERED_WITHIN, _ALIKE = 3, 1.5


class Opening(NamedTuple):
    """A store's row in the history, its first week, and the weeks that are compared around it.

    Those are whole quarters, up to a year, so one more week of history seldom changes them.
    `replaces` is the row of the store that it took over from, which makes it no true opening.
    """

    row: int
    week: int
    weeks_before: int
    weeks_after: int
    replaces: int | None

    @property
    def before(self) -> slice:
        return slice(self.week - self.weeks_before, self.week)

    @property
    def after(self) -> slice:
        return slice(self.week, self.week + self.weeks_after)

    @property
    def can_be_measured(self) -> bool:
        return self.replaces is None and min(self.weeks_before, self.weeks_after) > 0


@dataclass(frozen=True, eq=False)
class PastChain:
    """A history with each of its stores, open or closed. One with no known point is None."""

    history: History
    stores: tuple[Store | None, ...]

    def until(self, week: int) -> "PastChain":
        """What was known when that week began. It has no trace of a store that came later."""
        known = self.history.until(week)
        seen = known.has_sales | (known.stated_opening < week)
        stores = (store if was else None for store, was in zip(self.stores, seen, strict=True))
        return PastChain(known, tuple(stores))

    @cached_property
    def located(self) -> Flags:
        return np.array([store is not None for store in self.stores], np.bool_)

    @cached_property
    def opened(self) -> Floats:
        """As the history has it. For a store with no sales there, the stores' file says."""
        history = self.history
        stated = ~history.has_sales & np.isfinite(history.stated_opening) & self.located
        return np.where(stated, history.stated_opening, history.opened)

    @cached_property
    def ended(self) -> Floats:
        """The first week in which each store was closed, or infinity."""
        return np.where(self.history.closed, self.history.last_sale + 1, np.inf)

    def is_open(self, weeks: slice) -> Flags:
        """Stores x those weeks."""
        week = np.arange(weeks.start, weeks.stop)
        return np.asarray((self.opened[:, None] <= week) & (week < self.ended[:, None]))

    def km_from(self, row: int) -> Floats:
        """Straight lines, which are infinite where a point is not known."""
        lon, lat = self._points
        return np.nan_to_num(haversine_km(lon, lat, lon[row], lat[row]), nan=np.inf)

    def neighbours(self, row: int, week: float) -> Ints:
        """The nearest stores that were open before that week, and were still open in it.

        They are at most a third of the chain, so that a chain in one town keeps some controls.
        """
        others = (self.opened < week) & (week < self.ended) & self.history.has_sales
        others[row] = False
        km = np.where(others, self.km_from(row), np.inf)
        near = np.flatnonzero(km <= NEAR_KM)
        most = min(MOST_NEIGHBOURS, max(int(others.sum()) // 3, 1))
        return near[np.argsort(km[near], kind="stable")][:most]

    @cached_property
    def openings(self) -> list[Opening]:
        """Every store that began within the history, the earliest first."""
        weeks = self.history.weeks
        rows = np.flatnonzero((self.opened > 0) & (self.opened < weeks)).tolist()
        rows.sort(key=lambda row: (self.opened[row], self.history.stores[row]))
        return [
            Opening(row, week, _quarters(week), _quarters(weeks - week), self._replaced(row, week))
            for row, week in ((row, int(self.opened[row])) for row in rows)
        ]

    @cached_property
    def with_neighbours(self) -> list[Opening]:
        """The openings that can show what a store takes from the others."""
        usable = (one for one in self.openings if one.can_be_measured)
        return [one for one in usable if len(self.neighbours(one.row, one.week))]

    @cached_property
    def usual_week(self) -> Floats:
        return np.asarray(self.history.dollars.sum(axis=1) / self.history.known.sum(axis=1).clip(1))

    def _replaced(self, row: int, week: int) -> int | None:
        """The store that stopped about then, on the same site or else as the nearest of ours."""
        stop, km = self.ended - week, self.km_from(row)
        older = self.opened < week + _MOVED_WITHIN[0]
        stopped = older & (stop >= _MOVED_WITHIN[0]) & (stop <= _MOVED_WITHIN[1])
        stayed = older & (stop > _MOVED_WITHIN[1])
        within = np.clip(km[stayed].min(initial=np.inf), _SAME_SITE_KM, MOVE_KM)
        if (near := stopped & (km <= within)).any():
            return int(np.where(near, km, np.inf).argmin())
        # An old number often has no point, as today's list of stores has dropped it.
        usual = self.usual_week
        alike = (usual < _ALIKE * usual[row]) & (usual[row] < _ALIKE * usual)
        same = stopped & ~self.located & alike & (abs(stop) <= _RENUMBERED_WITHIN)
        return int(np.where(same, abs(stop), np.inf).argmin()) if same.any() else None

    @cached_property
    def _points(self) -> Floats:
        points = [(store.lon, store.lat) if store else (np.nan, np.nan) for store in self.stores]
        return np.array(points, np.float64).reshape(-1, 2).T.copy()


def _quarters(weeks: int) -> int:
    return min(weeks // QUARTER * QUARTER, WEEKS_A_YEAR)
