"""Forecasts of the chain's weekly orders from past dates, beside three simple rules."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from candy_engine.forecasting.history import History
from candy_engine.forecasting.learning.pattern import Pattern, Typed
from candy_engine.forecasting.learning.series import Outlook
from candy_engine.jit import Floats, Ints
from candy_engine.model.trade import WEEKS_A_YEAR

RULES = ("last_52_weeks", "same_week_last_year", "level_times_season")
WEEKS_NEEDED = 13  # before an origin
_RUNS = 2_000
_RECENT, _SMOOTHED = 13, 3


class PastForecast(NamedTuple):
    """The weeks from one origin. `actual` is NaN in a gap, and a rule where it cannot be used.

    `actual` is the whole chain's, with the stores that opened after the origin, although the
    forecast did not know of them. `same_store` leaves those out.
    """

    origin: int
    weeks: Ints
    mean: Floats
    p10: Floats
    p90: Floats
    rules: dict[str, Floats]
    actual: Floats
    same_store: Floats


class Score(NamedTuple):
    """An error is the sum of the misses over the sum of the orders, and `bias` their signed sum.

    `coverage` is the share of weeks between `p10` and `p90`. A rule's error is given only if it
    could be used in every week.
    """

    weeks: int
    error: float
    same_store_error: float
    bias: float
    coverage: float
    rules: dict[str, float]


def quarters(history: History, most: int) -> list[int]:
    """The first week of each of the latest quarters that have enough weeks before them.

    They have a year before them where the history allows, so that the season is known.
    """
    years = range(history.first.year, history.day(history.weeks).year + 1)
    weeks = [origin_of(history, date(year, month, 1)) for year in years for month in (1, 4, 7, 10)]
    usable = [week for week in weeks if WEEKS_NEEDED <= week < history.weeks]
    return ([week for week in usable if week >= WEEKS_A_YEAR] or usable)[-most:]


def origin_of(history: History, day: date) -> int:
    """The first week that begins on that day or after it.

    A month's figure is spread over all its weeks, so in a history by month it is the week in which
    the next month begins. No earlier week then holds any of that month's sales.
    """
    if history.period == "month":
        late = day.replace(day=1) + timedelta(days=31 * (day.day > 1))
        return history.week_of(late.replace(day=1))
    return -((history.first - day).days // 7)


def past_forecast(history: History, origin: int, weeks: int, typed: Typed) -> PastForecast:
    known, ahead = history.until(origin), origin + np.arange(weeks)
    pattern = Pattern(known, typed)
    outlook = pattern.outlook(ahead)
    mean = pattern.level @ pattern.maturity(ahead) * outlook.mean
    if typed.demand_cv is not None:
        variance = np.log1p(typed.demand_cv**2) * np.eye(weeks)
        outlook = Outlook(outlook.logs, variance)
    p10, p90 = np.quantile(outlook.factors(np.random.default_rng(0), _RUNS), [0.1, 0.9], axis=0)
    rules = {name: rule(_totals(known), ahead) for name, rule in zip(RULES, _RULES, strict=True)}
    shown, past = slice(history.weeks - origin), ahead[ahead < history.weeks]
    return PastForecast(
        origin=origin,
        weeks=past,
        mean=mean[shown],
        p10=(mean * p10)[shown],
        p90=(mean * p90)[shown],
        rules={name: values[shown] for name, values in rules.items()},
        actual=_totals(history)[past],
        same_store=history.dollars[known.has_sales][:, past].sum(axis=0),
    )


def score(forecasts: Sequence[PastForecast]) -> Score | None:
    """None if no week's orders are known."""
    actual = np.concatenate([np.zeros(0), *(one.actual for one in forecasts)])
    if not np.nansum(actual) > 0:
        return None
    known = np.isfinite(actual)

    def joined(part: Callable[[PastForecast], Floats]) -> Floats:
        return np.asarray(np.concatenate([part(one) for one in forecasts])[known])

    def error(predicted: Floats, real: Floats) -> float:
        return float(abs(predicted - real).sum() / max(real.sum(), 1e-300))

    actual, mean = actual[known], joined(lambda one: one.mean)
    inside = (joined(lambda one: one.p10) <= actual) & (actual <= joined(lambda one: one.p90))
    rules = {n: np.concatenate([one.rules[n] for one in forecasts])[known] for n in RULES}
    return Score(
        weeks=len(actual),
        error=error(mean, actual),
        same_store_error=error(mean, joined(lambda one: one.same_store)),
        bias=float(mean.sum() / actual.sum() - 1),
        coverage=float(inside.mean()),
        rules={name: error(own, actual) for name, own in rules.items() if np.isfinite(own).all()},
    )


def _totals(history: History) -> Floats:
    """The chain's weeks. One is unknown where gaps hide over a twentieth of the usual sales."""
    usual = history.dollars.sum(axis=1) / np.maximum(history.known.sum(axis=1), 1)
    hidden = usual @ history.gaps > 0.05 * (usual @ history.trading)
    return np.where(hidden | ~history.known.any(axis=0), np.nan, history.dollars.sum(axis=0))


def _mean(values: Floats) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else np.nan


def _last_52_weeks(totals: Floats, ahead: Ints) -> Floats:
    return np.full(len(ahead), _mean(totals[-WEEKS_A_YEAR:]))


def _same_week_last_year(totals: Floats, ahead: Ints) -> Floats:
    if len(totals) < WEEKS_A_YEAR:
        return np.full(len(ahead), np.nan)
    last = totals[-WEEKS_A_YEAR:]
    return np.where(np.isnan(last), _mean(last), last)[(ahead - len(totals)) % WEEKS_A_YEAR]


def _level_times_season(totals: Floats, ahead: Ints) -> Floats:
    """The last quarter's level, times each week's mean share of past years, smoothed."""
    if not (count := len(totals) // WEEKS_A_YEAR):
        return np.full(len(ahead), np.nan)
    years = totals[-count * WEEKS_A_YEAR :].reshape(count, -1)
    shares = years / np.array([_mean(year) or np.nan for year in years])[:, None]
    season = np.nan_to_num([_mean(week) for week in shares.T], nan=1.0)
    season = np.mean([np.roll(season, n - _SMOOTHED // 2) for n in range(_SMOOTHED)], axis=0)
    level = _mean(totals[-_RECENT:]) / max(season[-_RECENT:].mean(), 1e-9)
    return np.asarray(level * season[(ahead - len(totals)) % WEEKS_A_YEAR])


_RULES = (_last_52_weeks, _same_week_last_year, _level_times_season)
