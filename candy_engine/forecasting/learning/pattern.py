"""All that a history shows about the weeks to come."""

import math
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np

from candy_engine.errors import InputError
from candy_engine.forecasting.history import History
from candy_engine.forecasting.learning.components import YEAR, week_numbers
from candy_engine.forecasting.learning.holidays import HOLIDAYS, holidays
from candy_engine.forecasting.learning.ramp import Ramp
from candy_engine.forecasting.learning.same_store import same_store
from candy_engine.forecasting.learning.series import Outlook, Series
from candy_engine.forecasting.learning.shares import CategoryShares
from candy_engine.forecasting.learning.weekly import (
    FEWEST_WEEKS,
    fit_weeks,
    sampled,
    weeks_a_period,
)
from candy_engine.jit import Flags, Floats, Ints
from candy_engine.model.trade import WEEKS_A_YEAR
from candy_engine.wording import named

_WEEKS_USED = 6 * WEEKS_A_YEAR
_AROUND = 6  # weeks on each side of a holiday
_UNSEEN = 0.12  # in logs, the further doubt about a week of the year that was never seen
_NOTHING = -600.0  # the logarithm of a week with no trade
_REPEATING = ("season", "holiday", "month")


class Typed(NamedTuple):
    """The settings that a user gave, which win over what is learned.

    `season` has 52 weekly weights, and `ramp` a share of mature sales for each month.
    """

    season: tuple[float, ...] | None = None
    ramp: tuple[float, ...] | None = None
    growth: float | None = None
    demand_cv: float | None = None


class Pattern:
    """A history's season, trend, variation and ramp-up, and the levels of its stores.

    Weeks are counted as in the history, so the first to come is `history.weeks`.
    """

    def __init__(self, history: History, typed: Typed | None = None) -> None:
        self.history, self.typed = history, typed or Typed()
        if (weeks := int(history.known.any(axis=0).sum())) < FEWEST_WEEKS:
            raise InputError(
                f"The history has {weeks} weeks with sales, and a forecast needs {FEWEST_WEEKS}."
            )
        typed_ramp = Ramp.of_months(self.typed.ramp) if self.typed.ramp else None
        self.stores = same_store(history, typed_ramp)
        self.ramp = typed_ramp or self.stores.ramp
        if not (self.stores.index[sampled(history, self.stores.index)] > 0).any():
            raise InputError("The history has no week in which sales were more than refunds.")

    def outlook(self, weeks: Ints, growth: float | None = None) -> Outlook:
        """The index in those weeks. A yearly `growth` replaces the learned or the typed one."""
        days, series = self.history.middles(weeks), self._over_typed_season
        logs, covariance, errors, error_days = series.outlook(days)
        if self.typed.season:
            # What the typed season leaves out is no part of the mean, but it still happens.
            year = self.history.middles(self._next_year)
            typed, rest = self._typed_season(year), np.exp(series.part(year, _REPEATING))
            logs += math.log(np.average(rest, weights=typed)) - series.part(days, _REPEATING)
            logs += np.log(np.maximum(self._typed_season(days), math.exp(_NOTHING)))
            covariance += np.log(rest).var() * np.eye(len(days))
        else:
            logs[self._shut(days)] = _NOTHING
            unseen = ~self.seen[np.minimum(week_numbers(days), WEEKS_A_YEAR) - 1]
            covariance += _UNSEEN**2 * (np.outer(unseen, unseen) + np.diag(unseen * 1.0)) / 2
        growth = self.typed.growth if growth is None else growth
        if growth is not None:
            logs += math.log1p(growth) * (days - self.history.last_middle) / YEAR - series.part(
                days, ["trend"]
            )
        return Outlook(logs, covariance, errors * weeks_a_period(self.history) ** 0.5, error_days)

    def maturity(self, weeks: Ints) -> Floats:
        """Stores x weeks: how far each has ramped up."""
        opened = self.history.opened
        grown, now = (
            self.ramp.at(weeks - opened[:, None]),
            self.ramp.at(self.history.weeks - opened),
        )
        if not (self.typed.ramp and (now == 1).any()):
            return grown
        # A store that began far better than the typed ramp says will not outgrow all the others.
        most = self.stores.level[now == 1].max() / np.maximum(self.stores.level, 1e-300)
        return np.minimum(grown, np.where(now < 1, np.maximum(most, now), np.inf)[:, None])

    @property
    def odd_weeks(self) -> Ints:
        """Those in which the whole chain was too far from its pattern to learn from."""
        return (self._learned.odd_days - self.history.first.toordinal()) // 7

    @cached_property
    def level(self) -> Floats:
        """Each store's mature sales in a week whose index is 1. It is 0 for those not trading."""
        return self.stores.level * ~self.history.closed

    @cached_property
    def categories(self) -> CategoryShares:
        return CategoryShares(self.history)

    @cached_property
    def season(self) -> Floats:
        """The learned factor of each numbered week in the year to come, with a mean of 1."""
        days = self.history.middles(self.history.weeks + np.arange(WEEKS_A_YEAR + 1))
        factors = self._repeating(days)
        _, first = np.unique(week_numbers(days), return_index=True)
        return np.asarray(factors[first[:WEEKS_A_YEAR]] / factors[first[:WEEKS_A_YEAR]].mean())

    @cached_property
    def growth(self) -> float | None:
        """The learned trend of same-store sales, a year. It takes over a year of history."""
        if not any(one.kind == "trend" for one in self._learned.components):
            return None
        return math.expm1(
            -self._learned.part(np.array([self.history.last_middle - 365]), ["trend"])[0]
        )

    @property
    def demand_cv(self) -> float:
        """The learned variation of the chain's week."""
        return float(self._learned.cv * weeks_a_period(self.history) ** 0.5)

    @cached_property
    def seen(self) -> Flags:
        """Which of the year's 52 weeks the history has."""
        numbers = week_numbers(self.history.middles(np.flatnonzero(np.isfinite(self.stores.index))))
        return np.isin(np.arange(WEEKS_A_YEAR) + 1, numbers)

    def holidays(self) -> list[tuple[str, date, float, float]]:
        """Each holiday's next date, and the week before it and its own against those around them.

        A history by month shows none, and a short one only those that it has seen.
        """
        history, found = self.history, []
        start = history.day(history.weeks)
        for name in HOLIDAYS if history.period != "month" else ():
            day = next(d for n in (0, 1) if (d := holidays(start.year + n)[name]) >= start)
            if holidays(day.year - 1)[name] >= history.first:
                around = self.factors(history.week_of(day) + np.arange(-_AROUND, _AROUND + 1))
                if usual := float(np.median(around)):
                    before, during = (around[_AROUND - 1 : _AROUND + 1] / usual).tolist()
                    found.append((name, day, before, during))
        return sorted(found, key=lambda holiday: holiday[1])

    def factors(self, weeks: Ints) -> Floats:
        """The learned season in those weeks, where the year to come has a mean of 1."""
        own, year = (
            self._repeating(self.history.middles(each)) for each in (weeks, self._next_year)
        )
        return np.asarray(own / year.mean())

    def _repeating(self, days: Ints) -> Floats:
        return np.asarray(np.exp(self._learned.part(days, _REPEATING)) * ~self._shut(days))

    def _shut(self, days: Ints) -> Flags:
        """The weeks that the whole chain was shut in, in most years."""
        history, seen = self.history, np.isfinite(self.stores.index)
        apart = (
            days[:, None] - self.history.middles(np.arange(history.weeks)) + YEAR / 2
        ) % YEAR - YEAR / 2
        same = (abs(apart) <= 3.5) & seen
        return np.asarray((same & history.off_season).sum(axis=1) > same.sum(axis=1) / 2)

    @property
    def _next_year(self) -> Ints:
        return self.history.weeks + np.arange(WEEKS_A_YEAR)

    @cached_property
    def _learned(self) -> Series:
        return fit_weeks(self.history, self.stores.index, _WEEKS_USED)

    @cached_property
    def _over_typed_season(self) -> Series:
        if not self.typed.season:
            return self._learned
        season = self._typed_season(self.history.middles(np.arange(self.history.weeks)))
        if not (season[sampled(self.history, self.stores.index)] > 0).any():
            raise InputError(
                f"The season in {named('market.toml')} is 0 in every week that the history has."
            )
        return fit_weeks(
            self.history, self.stores.index / np.where(season > 0, season, np.nan), _WEEKS_USED
        )

    def _typed_season(self, days: Ints) -> Floats:
        weights = np.array(self.typed.season, np.float64)
        return np.asarray(
            weights[np.minimum(week_numbers(days), WEEKS_A_YEAR) - 1] / weights.mean()
        )
