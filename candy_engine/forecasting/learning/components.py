"""The parts that a weekly series is made of, each as a covariance between weeks.

A week is given by its middle day, as an ordinal. A component's `usual` size is the standard
deviation, in logs, that it is believed to have before any week is seen.
"""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from candy_engine.forecasting.learning.holidays import HOLIDAYS, holidays
from candy_engine.jit import Floats, Ints

YEAR = 365.2425
_EPOCH = date(1970, 1, 1).toordinal()
_TREND_FADES = 3 * YEAR  # so that a forecast for ten years is not a trend for ten years
_DAYS_OF_MONTH = (3, 7, 14, 21, 26)  # where each part of a month ends, counting from 0

Kind = Literal["level", "recent", "trend", "season", "holiday", "month", "noise"]
Covariance = Callable[[Ints, Ints], Floats]


class Component(NamedTuple):
    name: str
    kind: Kind
    usual: float
    covariance: Covariance


def drift(end: int, *, trend: bool) -> list[Component]:
    """The level and the trend of a history whose last week is `end`."""

    def years(days: Ints) -> Floats:
        ahead = _TREND_FADES * -np.expm1(-np.maximum(days - end, 0) / _TREND_FADES)
        return np.asarray(np.minimum(days - end, 0) + ahead)[:, None] / YEAR

    def walk(since: int, one: Ints, other: Ints) -> Floats:
        one, other = np.maximum(one, end - since), np.maximum(other, end - since)
        return (abs(one - end)[:, None] + abs(other - end) - _apart(one, other)) / (2 * YEAR)

    # Years of calm must not hide that the level has just begun to move.
    found = [
        Component("random walk", "level", 0.03, partial(walk, end)),
        Component("random walk of the last year", "recent", 0.03, partial(walk, 365)),
        Component("random walk of the last months", "recent", 0.04, partial(walk, 126)),
        Component("passing swings", "level", 0.02, lambda a, b: np.exp(-_apart(a, b) / 28)),
    ]
    return [*found, Component("trend", "trend", 0.05, _of(years))] if trend else found


def calendar() -> list[Component]:
    """What repeats: by the date, by the week's number, around a holiday, and within a month."""
    near = (Component(name, "holiday", 0.03, _of(partial(_around, name))) for name in HOLIDAYS)
    return [
        Component("broad season", "season", 0.12, partial(_yearly, 40, np.inf)),
        Component("narrow season", "season", 0.05, partial(_yearly, 7, np.inf)),
        Component("changing season", "season", 0.02, partial(_yearly, 7, 3 * YEAR)),
        Component("week numbers", "season", 0.03, _of(_week_numbers)),
        *near,
        Component("days of the month", "month", 0.02, _monthly),
    ]


def months() -> list[Component]:
    """All that a history by month can show of the season."""
    return [
        Component("broad season", "season", 0.12, partial(_yearly, 40, np.inf)),
        Component("months", "season", 0.08, _of(_months)),
    ]


def shifts() -> Component:
    """Orders that come a week early or late, which add to one week what they take from the next."""

    def covariance(one: Ints, other: Ints) -> Floats:
        apart = _apart(one, other)
        return np.asarray((apart == 0) - 0.5 * (apart == 7))

    return Component("shifted orders", "noise", 0.02, covariance)


def week_numbers(days: Ints) -> Ints:
    """By ISO 8601, in which some years have a week 53."""
    return np.array([date.fromordinal(day).isocalendar().week for day in days.tolist()], np.int64)


def _of(features: Callable[[Ints], Floats]) -> Covariance:
    return lambda one, other: features(one) @ features(other).T


def _apart(one: Ints, other: Ints) -> Ints:
    return abs(one[:, None] - other)


def _yearly(width: float, memory: float, one: Ints, other: Ints) -> Floats:
    apart = _apart(one, other)
    days = np.arange(apart.max() + 1)
    in_year = np.sin(np.pi * days / YEAR) * YEAR / np.pi
    return np.asarray(np.exp(-0.5 * (in_year / width) ** 2 - days / memory)[apart])


def _week_numbers(days: Ints) -> Floats:
    return np.eye(54)[week_numbers(days)]


def _around(name: str, days: Ints) -> Floats:
    """The weeks from three before a holiday to one after, and the parts of them that a week has."""
    years = range(date.fromordinal(days.min()).year - 1, date.fromordinal(days.max()).year + 2)
    after = days[:, None] - np.array([holidays(year)[name].toordinal() for year in years])
    after = after[np.arange(len(days)), abs(after).argmin(axis=1)][:, None]
    whole = abs(after - 7 * np.arange(-3, 2)) <= 3
    parts = np.maximum(1 - abs(after - (7 * np.arange(-2, 2) - 3)) / 7, 0)
    return np.hstack([whole * np.array([0.5, 0.7, 1, 1.5, 0.7]), parts])


def _dates(days: Ints) -> tuple[Ints, Ints]:
    """Weeks x 7: each day's month and its day of the month, both from 0."""
    each = (days[:, None] + np.arange(-3, 4) - _EPOCH).astype("datetime64[D]")
    month = each.astype("datetime64[M]")
    return month.astype(np.int64) % 12, (each - month).astype(np.int64)


def _months(days: Ints) -> Floats:
    return np.asarray(np.eye(12)[_dates(days)[0]].mean(axis=1))


def _monthly(one: Ints, other: Ints) -> Floats:
    parts = np.eye(len(_DAYS_OF_MONTH) + 1)
    a, b = (parts[np.digitize(_dates(d)[1], _DAYS_OF_MONTH)].mean(axis=1) for d in (one, other))
    return np.asarray(a @ b.T * np.exp(-_apart(one, other) / (6 * YEAR)))
