"""Fitting a series to a figure that a history has for each week."""

import numpy as np

from candy_engine.forecasting.history import History
from candy_engine.forecasting.learning import components
from candy_engine.forecasting.learning.ramp import WEEKS_A_MONTH
from candy_engine.forecasting.learning.series import Series
from candy_engine.jit import Flags, Floats
from candy_engine.model.trade import WEEKS_A_YEAR

FEWEST_WEEKS = 8
FLOOR = 0.02  # of the usual week, for one that is nothing or less


def weeks_a_period(history: History) -> float:
    """A month's figure hides how its weeks differ. They are taken to vary independently."""
    return WEEKS_A_MONTH if history.period == "month" else 1.0


def sampled(history: History, values: Floats) -> Flags:
    """The weeks to fit. Of a month that was spread evenly, its middle week says it all."""
    usable = np.isfinite(values) & ~history.off_season
    if history.period == "month":
        middles = np.array([history.day(week).day + 3 for week in range(len(values))])
        usable &= (middles >= 12) & (middles <= 18)
    return usable


def fit_weeks(history: History, values: Floats, most_weeks: int) -> Series:
    """To the latest weeks of `values`, which are NaN where they are not known."""
    weeks = np.flatnonzero(sampled(history, values))
    weeks = weeks[weeks > weeks[-1] - most_weeks]
    floor = FLOOR * max(float(values[weeks].clip(0).mean()), 1e-12)
    # Within one year, a trend cannot be told from the season.
    parts = components.drift(history.last_middle, trend=weeks[-1] - weeks[0] > WEEKS_A_YEAR + 4)
    if history.period == "month":
        parts += components.months()
    else:
        parts += [*components.calendar(), components.shifts()]
    return Series(history.middles(weeks), np.log(np.maximum(values[weeks], floor)), parts)
