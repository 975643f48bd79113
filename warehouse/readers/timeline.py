"""Time series: tables with a row, or a column, for each week, month, quarter or year."""

import re
from collections.abc import Collection
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from warehouse.readers.columns import header_key
from warehouse.readers.dates import read_dates, shows_day_first
from warehouse.readers.input_table import InputTable
from warehouse.readers.periods import (
    MONTH,
    SO_FAR,
    Period,
    month_end,
    month_number,
    period_in,
    without_periods,
    words_of,
)
from warehouse.readers.sales_period import sales_period_of
from warehouse.readers.units import without_units

NO_YEAR = 1904
"""Stands in where months are named without their year."""
WEEK, DAY = 12 / 52, 12 / 365
_OF = r"(fiscal|calendar|sales|report(ing)?|business|trading|transaction|invoice|order|data|acs)?"
_WITHIN_YEAR = re.compile(
    rf"(?!open|clos|leas|rent|free|notice)({_OF}|\w+(?=month|period|quarter|week))"
    r"(y(ea)?r)?(?P<grain>month|mo|mth|period|quarter|qtr|week|wk|date|day)"
    r"(year|end(ing|ed)?|start(ing)?|beginning|of|no|num(ber)?|name)?(date)?|yyyymm|asof(date)?"
)
_YEAR = re.compile(rf"{_OF}(year|yr|fy|vintage)")
_MONTHS_LONG = {
    "month": 1,
    "mo": 1,
    "mth": 1,
    "period": 1,
    "quarter": 3,
    "qtr": 3,
    "week": WEEK,
    "wk": WEEK,
}
_SALES = ("", "sales", "netsales", "revenue", "turnover", "totalsales", "netrevenue")


class Timeline(NamedTuple):
    columns: tuple[int, ...]
    ends: pl.Series
    """The last day of each row's period."""
    months: float | None
    """How long each period is. None if the dates follow no calendar."""


def timeline_of(table: InputTable, used: Collection[int] = ()) -> Timeline | None:
    """The period of each row, from columns such as `Month`, `Week ending` and `Year`."""
    keys = {at: header_key(header) for at, header in enumerate(table.headers) if at not in used}
    yearly = [at for at, key in keys.items() if _YEAR.fullmatch(key)][:1]
    years = _years(table, yearly)
    found = []
    for at, key in keys.items():
        if named := _WITHIN_YEAR.fullmatch(key):
            length = _MONTHS_LONG.get(named["grain"])
            ends, months = _numbered(table.text(at), years, length) or _dated(
                table.text(at), length
            )
            if 2 * ends.null_count() < len(ends):
                found.append(Timeline((at, *yearly), ends, months))
    if found:
        return max(found, key=lambda timeline: timeline.ends.n_unique())
    if yearly and (years != NO_YEAR).any():
        ends = pl.select(pl.date(pl.lit(years.replace(NO_YEAR, None)), 12, 31)).to_series()
        return Timeline(tuple(yearly), ends, 12)
    return None


def period_columns(table: InputTable) -> dict[int, Period]:
    """The columns of sales under `Jan`, `Feb` and so on; or else under `Q1`, `Q2` and so on."""
    found: dict[int, Period] = {}
    for at, header in enumerate(table.headers):
        if not _is_of_sales(header):
            continue
        text = f"{header} {table.groups.get(at, '')}"
        period = period_in(text)
        if part := re.search(rf"(?<![a-z])({MONTH}|q[1-4])(?![a-z])", header, re.I):
            is_quarter = part[1][0] in "qQ"
            month = 3 * int(part[1][1]) if is_quarter else month_number(part[1])
            year = period.end.year if period else NO_YEAR
            found[at] = Period(month_end(year, month), 3 if is_quarter else 1)
        elif period and period.months in (1, None):
            found[at] = Period(month_end(period.end.year, period.end.month), 1)
    for months in (1, 3):
        alike = {at: period for at, period in found.items() if period.months == months}
        if len(set(alike.values())) > 1 and _follow_on(alike.values()):
            return alike
    return _fiscal_columns(table)


def _is_of_sales(header: str) -> bool:
    """Sales to date are no period's own, and do not add up."""
    name = without_units(without_periods(header), "yearly", loosely=True)
    return name in _SALES and not re.search(SO_FAR, words_of(header))


def _fiscal_columns(table: InputTable) -> dict[int, Period]:
    """`P1` to `P12` or `P13`. Fewer could be anything, unless they are named for sales."""
    numbers, is_named = {}, True
    for at, header in enumerate(table.headers):
        part = re.fullmatch(r"(.*)\bp(?:eriod)? ?(\d\d?)\b(.*)", words := words_of(header))
        if part and _is_of_sales(f"{part[1]} {part[3]}"):
            numbers[at] = int(part[2])
            is_named &= any(name in words for name in _SALES[1:])
    last = max(numbers.values(), default=0)
    if (
        set(numbers.values()) != set(range(1, last + 1))
        or not (2 if is_named else 12) <= last <= 13
    ):
        return {}
    found, length = {}, 12 / max(last, 12)
    for at, number in numbers.items():
        period = period_in(f"{table.headers[at]} {table.groups.get(at, '')}")
        year = period.end.year if period else NO_YEAR
        found[at] = Period(_end_of(year, number, length), length)
    return found


def _end_of(year: int, number: int, length: float) -> date:
    """The last day of the year's period of that number."""
    if length in (1, 3):
        return month_end(year, int(number * length))
    return min(date(year, 1, 1) + timedelta(number * length / WEEK * 7 - 1), date(year, 12, 31))


def _follow_on(periods: Collection[Period]) -> bool:
    """`Dec 2023` beside `Dec 2024` is two years' sales, and not two months'."""
    ends = sorted({period.end for period in periods})
    return any((later - end).days < 100 for end, later in pairwise(ends))


def _years(table: InputTable, columns: list[int]) -> pl.Series:
    if not columns:
        titled = sales_period_of(table).period
        return pl.repeat(titled.end.year if titled else NO_YEAR, len(table.lines), eager=True)
    text = table.text(columns[0])
    periods = {cell: period_in(f"fy{cell}" if len(cell) == 2 else cell) for cell in text.unique()}
    years = {cell: period.end.year if period else NO_YEAR for cell, period in periods.items()}
    return text.replace_strict(years, return_dtype=pl.Int32)


def _numbered(
    text: pl.Series, years: pl.Series, length: float | None
) -> tuple[pl.Series, float] | None:
    """From cells such as `Mar`, `3`, `P03` or `Q1`, which leave the year to be said elsewhere."""
    parts = text.str.to_lowercase().str.extract_groups(
        rf"^(?:(?P<name>{MONTH})\.?|(?P<letter>[a-z]*) ?(?P<number>\d\d?))$"
    )
    names = parts.struct.field("name")
    months = {name: str(month_number(name)) for name in names.drop_nulls().unique()}
    numbers = parts.struct.field("number").fill_null(names.replace(months)).cast(pl.Int32)
    if length is None or 2 * numbers.null_count() >= len(numbers):
        return None
    if parts.struct.field("letter").str.starts_with("q").any():
        length = 3
    if length == 1 and numbers.max() == 13:  # a retail calendar of four-week periods
        length = 12 / 13

    def end(year: int, number: int | None) -> date | None:
        return _end_of(year, number, length) if number and number * length <= 12.5 else None

    pairs = list(zip(years, numbers, strict=True))
    ends = {pair: end(*pair) for pair in set(pairs)}
    return pl.Series([ends[pair] for pair in pairs], dtype=pl.Date), length


def _dated(text: pl.Series, length: float | None) -> tuple[pl.Series, float | None]:
    text = text.str.replace(r"^((?:19|20)\d\d)(0[1-9]|1[0-2])$", "${1}-${2}")
    periods = {cell: period_in(cell) for cell in text.unique()}
    whole = {cell: period for cell, period in periods.items() if period and period.months}
    is_a_day = text.str.contains(r"\d+\D+\d+\D+\d+|^\d{5}$|^\d{8}$")
    if whole and not is_a_day.any():
        ends = {cell: period.end for cell, period in whole.items()}
        months = min(period.months or 0 for period in whole.values())
        return text.replace_strict(ends, default=None, return_dtype=pl.Date), months
    days = read_dates(text, day_first=bool(shows_day_first(text)))
    gaps = days.drop_nulls().unique().sort().diff().dt.total_days().drop_nulls()
    if len(gaps):
        usual = gaps.sort()[(len(gaps) - 1) // 2]
        steps = {range(1, 4): DAY, range(6, 9): WEEK, range(28, 36): 1, range(89, 93): 3}
        steps[range(360, 372)] = 12
        length = next((months for step, months in steps.items() if usual in step), None)
        if usual == 28 and len(gaps) > 1:
            length = 12 / 13
    if length in (1, 3) and (days.dt.day().drop_nulls() == 1).all():  # named by their first day
        days = days.dt.offset_by(f"{length - 1:.0f}mo").dt.month_end()
    return days, length
