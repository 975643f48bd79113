"""Which weeks a forecast covers, and what it is told about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from candy_engine import limits
from candy_engine.errors import InputError, check_range
from candy_engine.forecasting.history import History
from candy_engine.forecasting.learning.components import week_numbers
from candy_engine.jit import Ints
from candy_engine.model.trade import WEEKS_A_YEAR
from candy_engine.wording import by_reader, labelled, named

USUAL_START_WEEK = 36
GROWTH = (-0.9, 0.99)  # so that 3, meant as 3%, is refused
DEMAND_CV = (0.0, 10.0)


class Weeks(NamedTuple):
    """Each week's number in the year, and the day on which the first begins, if that is known."""

    numbers: Ints
    first: date | None

    @property
    def dates(self) -> list[date | None]:
        return [self.first and self.first + timedelta(weeks=n) for n in range(len(self.numbers))]


@dataclass(frozen=True, kw_only=True)
class Horizon:
    """With no start, it begins the week after a history ends, or else in week 36 of any year.

    Added stores open on their day in `opening_dates`, by id, or else on `opening_date`, or else
    in the first week of their year, where year 1 is the first 52 weeks. `growth` is a year's, and
    `ramp` a share of mature sales for each month. Those two and `demand_cv` replace what a history
    shows.
    """

    weeks: int = 26
    start_week: int | None = None
    start_date: date | None = None
    opening_date: date | None = None
    opening_dates: Mapping[str, date] = field(default_factory=dict, hash=False)
    growth: float | None = None
    ramp: tuple[float, ...] | None = None
    demand_cv: float | None = None

    def __post_init__(self) -> None:
        check_range("weeks", self.weeks, 1, limits.WEEKS)
        if self.start_week is not None:
            check_range("start_week", self.start_week, 1, WEEKS_A_YEAR)
            if self.start_date:
                raise InputError(
                    f"Give {named('start_week')} or {named('start_date')}, and not both."
                )
        if self.start_date:
            check_range(f"The year of {named('start_date')}", self.start_date.year, *limits.YEARS)
        check_range("growth", self.growth or 0, *GROWTH)
        check_range("demand_cv", self.demand_cv or 0, *DEMAND_CV)

    def weeks_after(self, history: History | None) -> Weeks:
        """A history's weeks begin on its own day of the week, and any others on Monday."""
        first = self._first_day(history)
        if first is not None:
            return Weeks(_numbers_from(first, self.weeks), first)
        if self.opening_date or self.opening_dates:
            raise InputError(
                f"An opening date needs a {labelled('start_date')} too, in a market with no"
                " history."
            )
        start = self.start_week or USUAL_START_WEEK
        return Weeks((start - 1 + np.arange(self.weeks)) % WEEKS_A_YEAR + 1, None)

    def _first_day(self, history: History | None) -> date | None:
        if history is None:
            return self.start_date and self.start_date - timedelta(self.start_date.weekday())
        after = history.day(history.weeks)
        if self.start_week:
            return next_week_numbered(self.start_week, after)
        week = history.week_of(self.start_date or after)
        if week < history.weeks:
            raise InputError(
                f"The history runs until {history.last_day}, so {named('start_date')} must be"
                " later. "
                + by_reader("`candy backtest` forecasts", "The backtest forecasts")
                + " from past dates."
            )
        if week > history.weeks + limits.WEEKS:
            raise InputError(
                f"{named('start_date', first=True)} is over {limits.WEEKS} weeks after the"
                f" history, which runs until {history.last_day}."
            )
        return history.day(week)


def next_week_numbered(number: int, first: date) -> date:
    """Of the weeks that run on from the day `first`, the start of the first with that number."""
    return first + timedelta(weeks=int(np.argmax(_numbers_from(first, WEEKS_A_YEAR + 1) == number)))


def _numbers_from(first: date, weeks: int) -> Ints:
    return week_numbers(first.toordinal() + 3 + 7 * np.arange(weeks))
