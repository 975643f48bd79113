"""Whether a file is by day, week or month, and the first day of each row's period."""

import calendar
from datetime import date

import numpy as np

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.imports.history.batch import FileRows, HistoryBatch
from warehouse.imports.history.dating import Dates
from warehouse.readers.input_table import counted, short_list
from warehouse.tables.history.rows import (
    Array,
    Period,
    SalesRows,
    day_number,
    day_of,
    last_days,
    month_numbers,
    month_starts,
)

_LONGEST = 31  # days. A period's date can be this far ahead, and the period have begun
_ONE_WEEKDAY = 0.9  # of the rows
_LATEST_WEEKS = 13


def first_days(
    batch: HistoryBatch, rows: FileRows, dates: Dates, stored: SalesRows | None
) -> tuple[Array, Period]:
    """For each label. Rows of periods that have not ended are dropped."""
    today = day_number(date.today())
    _refuse_future(batch, rows, dates, dates.days > today + _LONGEST)
    counts = np.bincount(rows.when, minlength=len(dates.days))
    if not counts.any():
        return dates.days, "day"
    days, place = np.unique(dates.days[counts > 0], return_inverse=True)
    weights = np.bincount(place, counts[counts > 0])
    period = _period(batch, days, weights, dates, stored)
    starts = days
    if period == "month":
        starts = month_starts(month_numbers(days))
    elif period == "week":
        starts = _week_starts(batch, days, weights, are_ends=dates.are_ends)
    first = np.zeros(len(counts), np.int32)
    first[counts > 0] = starts[place]
    _refuse_future(batch, rows, dates, first > today)
    if (unfinished := (last_days(first, period) > today)[rows.when]).any():
        message = f"The {period} from {day_of(first[rows.when[unfinished]].min())} has not ended"
        hint = ""
        if period == "week" and not dates.are_ends:
            hint = " If each date is a week's last day, " + by_reader(
                f'pass --column "week_ending={dates.header}".',
                "choose that column as the week ending.",
            )
        if unfinished.all():
            raise InputError(f"{message}, and the file has no other.{hint}")
        batch.warn("unfinished", f"{message}, so it was left out.{hint}")
        rows.keep(~unfinished)
    return first, period


def weekday_of(day: int) -> str:
    return calendar.day_name[day_of(day).weekday()]


def _refuse_future(batch: HistoryBatch, rows: FileRows, dates: Dates, labels: Array) -> None:
    """A sheet may have zeros for the rest of the year."""
    if labels.any():
        rows.keep(~labels[rows.when] | (rows.sales != 0))
        batch.refuse(
            rows,
            labels[rows.when],
            lambda row: f"its date, {day_of(dates.days[rows.when[row]])}, is in the future.",
        )


def _period(
    batch: HistoryBatch, days: Array, weights: Array, dates: Dates, stored: SalesRows | None
) -> Period:
    steps, months = np.diff(days), month_numbers(days)
    into, left = days - month_starts(months), month_starts(months + 1) - 1 - days
    one_weekday = not (steps % 7).any()
    at_an_edge = (into == 0).all() or (left == 0).all()
    if dates.period == "week" and (len(days) < 4 or steps.min() < 14):
        return "week"
    if len(days) == 1 and dates.period == "month":
        return "month"
    if stored is not None and len(days) < 3 and dates.period != "month":
        suits = {"day": True, "week": one_weekday, "month": at_an_edge}
        if suits[stored.period]:
            return stored.period
    if len(days) == 1:
        if stored is not None or dates.period:
            return "day"
        raise batch.ask_column(
            f"Its only date is {day_of(days[0])}, which may stand for a day, a week or a month.",
            by_reader(
                "To add it to the market's history, pass --append. Or say which, with --column"
                f' "week={dates.header}", "week_ending={dates.header}", "month={dates.header}" or'
                f' "day={dates.header}".',
                "Add it to the market's history, or choose its column as a day, a week or a month.",
            ),
            *(f"{name}={dates.header}" for name in ("week", "week_ending", "month", "day")),
        )
    if np.diff(months).min() > 0 and (at_an_edge or not one_weekday):
        regular = dates.period == "month" or np.ptp(into) < 4 or left.max() < 4
        if regular and (np.diff(months).min() == 1 or (len(days) == 2 and steps[0] < 360)):
            return "month"
    on_one_weekday = np.bincount(days % 7, weights).max() / weights.sum()
    usual = int(np.sort(steps)[(len(steps) - 1) // 2])
    if 6 <= usual <= 8 or (
        steps.min() <= 7 and on_one_weekday >= _ONE_WEEKDAY and np.ptp(days) > 6
    ):
        return "day" if dates.period == "day" else "week"
    if usual < 6:
        return "day"
    at = int((steps == usual).argmax())
    raise InputError(
        f"The dates under {dates.header!r} are usually {usual} days apart, as from"
        f" {day_of(days[at])} to {day_of(days[at + 1])}. A history is by day, week or"
        " calendar month."
    )


def _week_starts(batch: HistoryBatch, days: Array, weights: Array, *, are_ends: bool) -> Array:
    """Weeks keep the weekday of the latest ones. A date on another goes to the nearest of those."""
    latest = days > days[-1] - 7 * _LATEST_WEEKS
    weekday = int(np.bincount(days[latest] % 7, weights[latest]).argmax())
    moved = days - (days - weekday + 3) % 7 + 3
    # Some calendars cut a week in two where a month or a year ends.
    cut = month_starts(month_numbers(days + are_ends)) == days + are_ends
    whole = days + (weekday - days) % 7 if are_ends else days - (days - weekday) % 7
    cut &= np.isin(whole, days) & np.isin(whole + (-7 if are_ends else 7), days)
    moved = np.where(cut, whole, moved)
    # Others end each year with a 53rd week of a day or two, and begin the next on 1 January.
    for at in np.flatnonzero(np.diff(days) <= 2):
        new_year = day_of(days[at + 1] + are_ends)
        stub, beside = (at + 1, at) if are_ends else (at, at + 1)
        if (new_year.month, new_year.day) == (1, 1) and not cut[at : at + 2].any():
            moved[stub] = moved[beside]
    if len(off := days[moved != days]):
        batch.warn(
            "weekdays",
            f"The latest weeks are dated on {weekday_of(weekday)}s. Dates on other weekdays were"
            f" moved to the nearest such week ({counted(len(off), 'date')}:"
            f" {short_list([str(day_of(day)) for day in off])}).",
        )
    return np.asarray(moved - 6 * are_ends)
