"""Each store's sales over a history's last 12 months, 52 weeks or 365 days."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from candy_engine.forecasting.history import History
from warehouse.tables.history.rows import Array, SalesRows, day_number, month_numbers, month_starts
from warehouse.tables.history.weeks import days_in_common, sums

_MOST_FILLED = 0.26  # of a year. With more unknown, a store has no full year
_LEARNED_FROM = 104  # weeks
_FIRST_ORDER = 8  # weeks into a history of orders, by which an older store has placed one


class LastYear(NamedTuple):
    sales: Array
    """By store, with what was `estimated`. NaN for a store that sold nothing in that year."""
    estimated: Array
    months: Array
    """How much of the year the sales cover, out of 12."""
    mix: Array
    """Stores x categories, as reported."""


def last_year(rows: SalesRows, history: History, first_sale: Array, last_sale: Array) -> LastYear:
    """`first_sale` and `last_sale` are days, by store."""
    begins, end = rows.span
    if rows.period == "month":
        start = int(month_starts(month_numbers(end) - 11))
    else:
        start = end + 1 - (364 if rows.period == "week" else 365)
    recent, length = rows.where(rows.day >= start), end + 1 - start
    shape = len(rows.stores), len(rows.categories)
    mix = sums(recent.store, recent.category, recent.sales, shape)
    reported = mix.sum(axis=1)

    # A store that was trading before the history began need not sell on its very first day.
    slack = _FIRST_ORDER if history.lumpy else int(rows.period == "day")
    was_open = (history.first_sale < slack) & (history.opened < 0)
    since = np.maximum(np.where(was_open, begins, first_sale), start)
    days = (np.where(history.closed, last_sale, end) + 1 - since).clip(0)
    estimated, unknown_days = _gaps(recent, history, start)
    too_many = unknown_days > _MOST_FILLED * length
    estimated[too_many | (reported <= 0)] = 0
    days = (days - unknown_days * too_many).clip(0)
    months = np.where(days >= length, 12, np.minimum(12 * days / length, 11.9).round(1))
    sales = np.where(reported > 0, reported + estimated, np.nan)
    return LastYear(sales.round(2), estimated.round(2), months, mix)


def _gaps(recent: SalesRows, history: History, start: int) -> tuple[Array, Array]:
    """By store, the dollars that its gaps since `start` are likely to hide, and their days."""
    stores, skipped = len(recent.stores), max(history.weeks - _LEARNED_FROM, 0)
    first, gaps = day_number(history.day(skipped)), history.gaps[:, skipped:]
    count = gaps.shape[1]
    within = (first + 7 * np.arange(1, count + 1) - start).clip(0, 7)
    if not (gaps @ within).any():
        return np.zeros(stores), np.zeros(stores)
    expected = _expected(history, skipped)
    if recent.period == "month":
        starts = month_starts(month_numbers(start) + np.arange(13))
        month = np.searchsorted(starts, recent.day, side="right") - 1
        common = days_in_common(starts, first, count)
        empty = sums(recent.store, month, recent.sales, (stores, len(common))) == 0
        missing = empty & (gaps @ common.T >= 14)
        daily = expected @ common.T / np.maximum(7 * history.trading[:, skipped:] @ common.T, 1)
        return (daily * missing) @ np.diff(starts), missing @ np.diff(starts)
    week = ((recent.day - first) // 7).clip(-1, count) + 1
    part = sums(recent.store, week, recent.sales, (stores, count + 2))[:, 1:-1]
    return ((expected * within / 7 - part).clip(0) * gaps).sum(axis=1), gaps @ within


def _expected(history: History, skipped: int) -> Array:
    """Stores x weeks. A week that no store reported lies between its neighbours."""
    from candy_engine.forecasting.learning.same_store import same_store

    late = replace(
        history,
        first=history.day(skipped),
        sales=history.sales[:, skipped:],
        stated_opening=np.maximum(history.opened, -1e4) - skipped,
    )
    expected = same_store(late).expected
    expected[history.trading[:, skipped:] & ~late.trading] = np.nan
    weeks = np.arange(late.weeks)
    for row in expected:
        unknown = np.isnan(row)
        if unknown.any():
            known = row > 0
            row[unknown] = np.interp(weeks[unknown], weeks[known], row[known]) if known.any() else 0
    return np.asarray(expected * history.trading[:, skipped:])
