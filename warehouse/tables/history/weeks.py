"""From rows by day, week or month to the whole weeks that the engine works in."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from warehouse.tables.history.rows import (
    Array,
    SalesRows,
    day_of,
    month_numbers,
    month_starts,
)

_SATURDAY = 5
_DAYS_LACKING = 3
_USUAL_OVER = 8  # weeks


class Weeks(NamedTuple):
    first: int
    """The day on which week 0 begins."""
    sales: Array
    """Stores x weeks, NaN where unknown."""
    by_category: Array
    """Categories x weeks, over the stores whose week is known."""


def week_grid(rows: SalesRows) -> tuple[int, int]:
    """The first day of the first whole week, and how many there are."""
    first, last = rows.span
    if rows.period == "day" and (weekday := day_of(last).weekday()) < _SATURDAY:
        last -= weekday + 1
    count = max((last + 1 - first) // 7, 0)
    return last + 1 - 7 * count, count


def weeks_of(rows: SalesRows) -> Weeks:
    first, count = week_grid(rows)
    if not count:
        return Weeks(first, np.zeros((len(rows.stores), 0)), np.zeros((len(rows.categories), 0)))
    if rows.period == "month":
        return _from_months(rows, first, count)
    # The part weeks at either end go to a column of their own, which is then cut off.
    week = (rows.day - first) // 7
    week[(week < 0) | (week > count)] = count
    sales = sums(rows.store, week, rows.sales, (len(rows.stores), count + 1))
    known = np.zeros(sales.shape, np.bool_)
    known[rows.store, week] = True
    if rows.period == "day":
        known[:, :count] &= ~_lacking_days(rows, first, count)
    sales[~known] = np.nan
    week[~known[rows.store, week]] = count
    by_category = sums(rows.category, week, rows.sales, (len(rows.categories), count + 1))
    return Weeks(first, sales[:, :count], by_category[:, :count])


def sums(row: Array, column: Array, values: Array, shape: tuple[int, int]) -> Array:
    cell = row.astype(np.int64)
    cell *= shape[1]
    cell += column
    return np.bincount(cell, values, shape[0] * shape[1]).reshape(shape)


def monthly(rows: SalesRows) -> tuple[Array, Array]:
    """The first day of every month and of the one after; and each row's place among those."""
    first, last = rows.span
    starts = month_starts(np.arange(int(month_numbers(first)), int(month_numbers(last)) + 2))
    return starts, np.searchsorted(starts, rows.day, side="right") - 1


def days_in_common(starts: Array, first: int, count: int) -> Array:
    """Months x weeks."""
    weeks = first + 7 * np.arange(count + 1)
    ends = np.minimum(starts[1:, None], weeks[1:])
    return np.asarray((ends - np.maximum(starts[:-1, None], weeks[:-1])).clip(0), np.float64)


def _from_months(rows: SalesRows, first: int, count: int) -> Weeks:
    """A week that lies mostly in a month with no figure is unknown, or else is scaled up."""
    starts, month = monthly(rows)
    lengths, common = np.diff(starts), days_in_common(starts, first, count)
    sales = sums(rows.store, month, rows.sales, (len(rows.stores), len(lengths)))
    known = sales != 0
    known[rows.store, month] |= ~known.any(axis=0)[month]  # zeros of the whole chain are real
    days = known @ common
    weekly = 7 * (sales / lengths) @ common / np.where(days > 3, days, np.nan)
    by_category = sums(rows.category, month, rows.sales, (len(rows.categories), len(lengths)))
    return Weeks(first, weekly, by_category / lengths @ common)


def _lacking_days(rows: SalesRows, first: int, count: int) -> Array:
    """Stores x weeks: those with far fewer days of sales than the store had in the weeks before.

    Later weeks have no say in what is usual, so that a backtest learns nothing from them.
    """
    sold = np.zeros((len(rows.stores), 7 * count + 1), np.bool_)
    day = rows.day - first
    day[(day < 0) | (day > 7 * count) | (rows.sales == 0)] = 7 * count
    sold[rows.store, day] = True
    days = sold[:, :-1].reshape(-1, count, 7).sum(axis=2, dtype=np.int8)
    lacking = np.zeros(days.shape, np.bool_)
    store, week = np.nonzero((days > 0) & (days <= 7 - _DAYS_LACKING))
    before = sliding_window_view(np.pad(days, ((0, 0), (_USUAL_OVER, 0))), _USUAL_OVER, axis=1)
    could = before[store, week].max(axis=1, initial=0) - days[store, week] >= _DAYS_LACKING
    store, week = store[could], week[could]
    recent = np.sort(before[store, week], axis=1)
    middle = (_USUAL_OVER - 1 + (recent == 0).sum(axis=1)) // 2  # of the weeks with any sales
    usual = recent[np.arange(len(recent)), middle]
    last = count - 1 - (days[:, ::-1] > 0).argmax(axis=1)
    closed_in_it = (week == last[store]) & (week < count - _USUAL_OVER)
    lacking[store, week] = (usual - days[store, week] >= _DAYS_LACKING) & ~closed_in_it
    return lacking
