"""Dates as people and spreadsheets write them."""

import calendar
import re
from datetime import date, timedelta

import polars as pl

_SERIAL_ZERO = date(1899, 12, 30)  # spreadsheets count days from here
_FIRST_OF_LAST_CENTURY = 40  # '39 is 2039 and '40 is 1940
_YEARS = range(1700, 2200)
_MONTHS = [name.lower() for name in calendar.month_name]
_TIME = re.compile(r"[t ,]+\d{1,2}:\d\d.*$")
_FILLER = re.compile(r"\b((mon|tue|wed|thu|fri|sat|sun)[a-z]*|of)\b|(?<=\d)(st|nd|rd|th)\b")


def read_dates(text: pl.Series, *, day_first: bool) -> pl.Series:
    """Null where a cell is no date. A month or year alone means its first day."""
    known = {cell: read_date(cell, day_first) for cell in text.drop_nulls().unique()}
    return pl.Series(text.name, [known.get(cell) for cell in text], pl.Date)


def shows_day_first(text: pl.Series) -> bool | None:
    """Whether the day comes first. None if it matters and no date, such as 25/12/20, shows it."""
    cells = text.drop_nulls().unique().to_list()
    both = [(read_date(cell, True), read_date(cell, False)) for cell in cells]
    days = sum(bool(day and not month) for day, month in both)
    months = sum(bool(month and not day) for day, month in both)
    if days or months or all(day == month for day, month in both):
        return days > months
    # Months that are named by their first day: 1/1/24, 2/1/24, 3/1/24.
    dates = [pair for pair in both if pair[0] and pair[1]]
    for first, read in ((True, {day for day, _ in dates}), (False, {day for _, day in dates})):
        if len(read) > 2 and all(day and day.day == 1 for day in read):
            return first
    return None


def decimal_year(day: date) -> float:
    """2020.0 is the first day of 2020."""
    return round(day.year + (day.timetuple().tm_yday - 1) / (365 + calendar.isleap(day.year)), 3)


def read_date(cell: str, day_first: bool) -> date | None:
    cell = _FILLER.sub("", _TIME.sub("", cell[:80].lower())).strip(" ,'=\"")
    try:
        if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
            return _SERIAL_ZERO + timedelta(days=int(cell[:5]))
        if packed := re.fullmatch(r"(\d{4})(?:(\d\d)(\d\d))?(?:[.,]0+)?", cell):
            year, month, day = packed[1], packed[2] or "1", packed[3] or "1"
        else:
            year, month, day = _parts(re.findall(r"\d+|[^\W\d]+", cell), day_first)
        found = date(_whole_year(year), int(month), int(day))
    except (ValueError, OverflowError):
        return None
    return found if found.year in _YEARS else None


def _parts(words: list[str], day_first: bool) -> tuple[str, str, str]:
    """Year, month and day. Raises ValueError for any other number of parts."""
    numbers = [word for word in words if word.isdigit()]
    if names := [word for word in words if not word.isdigit()]:
        [name] = names
        [month] = [str(at) for at, full in enumerate(_MONTHS) if name[2:] and full.startswith(name)]
        day, year = ["1", *numbers] if len(numbers) == 1 else numbers
        return (day, month, year) if len(day) == 4 else (year, month, day)
    if len(numbers) == 2:
        month, year = sorted(numbers, key=len)
        if len(year) != 4:
            raise ValueError(year)
        return year, month, "1"
    first, second, third = numbers
    if len(first) == 4:
        return first, second, third
    return (third, second, first) if day_first else (third, first, second)


def _whole_year(year: str) -> int:
    if len(year) != 2:
        return int(year)
    return int(year) + (1900 if int(year) >= _FIRST_OF_LAST_CENTURY else 2000)
