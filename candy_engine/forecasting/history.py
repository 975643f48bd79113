"""A chain's sales by store and week, and what its silences mean.

A week with no sales can be a true zero, a gap in the data, or a week before the store opened or
after it closed. Each is told from the weeks of the history alone, so one that is cut short with
`until` holds no trace of what came later.
"""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from typing import Literal

import numpy as np

from candy_engine.jit import Flags, Floats, Ints
from candy_engine.model.trade import WEEKS_A_YEAR

Period = Literal["day", "week", "month"]

_IMPROBABLE = 0.005
_LEAST_SILENCE = 8  # weeks, before a first sale is an opening or a last one a closing
# The usual change in a store's log sales from one week to the next, beyond the chain's. Sales at
# a till stay well under it, and orders to a supplier lie over it.
_LUMPY = 0.25
_OFTEN = 0.2  # silences for each week with a sale. No data has so many gaps
_MOST_AT_ONCE = 0.25  # of the stores. More that begin in one week are newly reported, and not new


@dataclass(frozen=True, kw_only=True, eq=False)
class History:
    """Dollars by store and week. Week 0 begins on the day `first`, and the last week is whole.

    stores x weeks       `sales`, which is NaN where there was no row
    stores               `stated_opening`, the week that the stores' file gives, or NaN. It may be
                         negative. `stated_closed` marks those that the file says have closed, and
                         `stated_sales` has the year's sales that it gives, or NaN. A silence
                         never closes a store that is `stated_open`
    categories x weeks   `by_category`, for the whole chain
    stores x categories  `mix`, each store's dollars in the last 52 weeks. It may have no rows

    `period` is what one row of the user's file covered. A month is spread evenly over its days.
    """

    first: date
    stores: tuple[str, ...]
    sales: Floats
    stated_opening: Floats
    stated_closed: Flags
    stated_sales: Floats = field(default_factory=lambda: np.zeros(0))
    stated_open: Flags | bool = False
    period: Period = "week"
    categories: tuple[str, ...] = ()
    by_category: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    mix: Floats = field(default_factory=lambda: np.zeros((0, 0)))

    @property
    def weeks(self) -> int:
        return int(self.sales.shape[1])

    @property
    def last_day(self) -> date:
        return self.day(self.weeks) - timedelta(1)

    def day(self, week: float) -> date:
        """The first day of a week, which may lie outside the history."""
        return self.first + timedelta(weeks=int(week))

    def middles(self, weeks: Ints) -> Ints:
        """The middle day of each of those weeks, as an ordinal."""
        return self.first.toordinal() + 3 + 7 * weeks

    @property
    def last_middle(self) -> int:
        return self.last_day.toordinal() - 3

    def week_of(self, day: date) -> int:
        return (day - self.first).days // 7

    def until(self, week: int) -> "History":
        """What was known when that week began. It keeps every store's row."""
        return replace(
            self,
            sales=self.sales[:, :week],
            stated_closed=np.zeros(len(self.stores), np.bool_),
            stated_open=False,
            stated_sales=self.stated_sales[:0],
            by_category=self.by_category[:, :week],
            mix=self.mix[:0],
        )

    @cached_property
    def has_sales(self) -> Flags:
        return np.asarray(self._sold.any(axis=1))

    @cached_property
    def first_sale(self) -> Ints:
        """Each store's first week with a sale, or `weeks` if it has none."""
        return np.where(self.has_sales, self._sold.argmax(axis=1), self.weeks)

    @cached_property
    def last_sale(self) -> Ints:
        return np.where(self.has_sales, self.weeks - 1 - self._sold[:, ::-1].argmax(axis=1), -1)

    @cached_property
    def opened(self) -> Floats:
        """The week in which each store opened, or -inf if that was at some time before."""
        first = self.first_sale
        is_new = self.has_sales & (self._busy_weeks[first] >= self._long_silence)
        at_once = np.bincount(first[is_new], minlength=self.weeks + 1)[first]
        is_new &= at_once <= max(_MOST_AT_ONCE * self.has_sales.sum(), 4)
        # A store that sold before its stated opening was open by then.
        stated = np.where(self.has_sales, np.minimum(self.stated_opening, first), np.nan)
        found = np.where(is_new, first, -np.inf)
        return np.where(np.isnan(stated) | (stated == 0) & (self.stated_opening > 0), found, stated)

    @cached_property
    def closed(self) -> Flags:
        """The stores that have stopped trading. Each did so after its `last_sale`."""
        silence = self._busy_weeks[-1] - self._busy_weeks[self.last_sale + 1]
        # When most stores fall silent in one week, it is their reports that have stopped.
        at_once = np.bincount(self.last_sale + 1)[self.last_sale + 1]
        unreported = at_once > np.maximum(self._sold.sum(axis=0)[self.last_sale] / 2, 1)
        stopped = (silence >= self._long_silence) & ~(unreported | self.stated_open)
        return np.asarray(self.has_sales & (self.stated_closed | stopped))

    @cached_property
    def trading(self) -> Flags:
        """Stores x weeks: from a store's first sale until it closed."""
        week, end = np.arange(self.weeks), np.where(self.closed, self.last_sale, self.weeks)
        return np.asarray((self.first_sale[:, None] <= week) & (week <= end[:, None]))

    @cached_property
    def gaps(self) -> Flags:
        """Stores x weeks: those in which a store traded, but its sales are not known."""
        silent = self.trading & (np.nan_to_num(self.sales) == 0) & ~self.off_season
        improbable = np.log(_IMPROBABLE) / np.log(self._silent_share)
        of_all = (np.log(self._silent_share) @ self.trading < np.log(_IMPROBABLE)) & self._no_rows
        long = run_lengths(silent) >= np.maximum(improbable, 3)[:, None]
        lumpy = self.lumpy | (self._skips > _OFTEN * (self._sold.sum(axis=1) + 20))
        return np.asarray(silent & (long | of_all | ~lumpy[:, None] & np.isnan(self.sales)))

    @cached_property
    def known(self) -> Flags:
        """Stores x weeks: those to learn from."""
        return self.trading & ~self.gaps

    @cached_property
    def dollars(self) -> Floats:
        """`sales` where they are `known`, and otherwise 0."""
        return np.where(self.known, np.nan_to_num(self.sales), 0.0)

    @cached_property
    def lumpy(self) -> bool:
        """Whether the figures come in lumps, as orders do, so that a week without any is a zero."""
        if self.period == "month":
            return False
        if self._skips.sum() > _OFTEN * self._sold.sum():
            return True
        logs = np.log(np.where(self._sold, self.sales, np.nan))
        store, week = np.nonzero(self._sold)
        change = np.diff(logs[store, week])[follows := np.diff(store) == 0]
        if not len(change):
            return False
        week = week[1:][follows]
        count = np.bincount(week)[week]
        of_others = (np.bincount(week, change)[week] - change) / np.maximum(count - 1, 1)
        return bool(np.median(abs(change - of_others * (count > 2))) > _LUMPY)

    @cached_property
    def off_season(self) -> Flags:
        """The weeks in which the whole chain was shut: it gave zeros, or is silent every year."""
        idle, week = ~self._sold.any(axis=0), np.arange(self.weeks)
        of_year = np.round(week % (365.25 / 7)).astype(np.int64) % WEEKS_A_YEAR
        years, idle_years = np.bincount(of_year), np.bincount(of_year, idle)
        yearly = ((idle_years >= 2) & (idle_years >= 0.6 * years))[of_year]
        return np.asarray(idle & (yearly | ~self._no_rows))

    @cached_property
    def _sold(self) -> Flags:
        return self.sales > 0

    @cached_property
    def _skips(self) -> Ints:
        """How many times each store fell silent while others sold, and then sold again."""
        sold = self._sold[:, self._sold.any(axis=0)]
        starts = sold[:, :1].sum(axis=1) + (sold[:, 1:] & ~sold[:, :-1]).sum(axis=1)
        return np.asarray(np.maximum(starts - 1, 0))

    @cached_property
    def _no_rows(self) -> Flags:
        return np.asarray(np.isnan(self.sales).all(axis=0))

    @cached_property
    def _busy_weeks(self) -> Ints:
        """Before each week, and after the last, how many had any sale. Only those are silence."""
        return np.concatenate([[0], np.cumsum(self._sold.any(axis=0))])

    @cached_property
    def _silent_share(self) -> Floats:
        """Of a store's weeks from its first sale to its last. Few weeks lean on the chain's."""
        span = self._busy_weeks[self.last_sale + 1] - self._busy_weeks[self.first_sale]
        span = np.maximum(span, 0)
        silent = span - self._sold.sum(axis=1)
        usual = (silent.sum() + 0.5) / (span.sum() + 1)
        return np.asarray((silent + 8 * usual) / (span + 8))

    @cached_property
    def _long_silence(self) -> Floats:
        return np.asarray(np.log(_IMPROBABLE) / np.log(self._silent_share)).clip(_LEAST_SILENCE)


def run_lengths(flags: Flags) -> Ints:
    """For each flag that is set, the length of the run along its row that it belongs to."""
    starts = flags & ~np.pad(flags, ((0, 0), (1, 0)))[:, :-1]
    run = np.cumsum(starts).reshape(flags.shape)
    return np.bincount(run[flags], minlength=int(starts.sum()) + 1)[run] * flags
