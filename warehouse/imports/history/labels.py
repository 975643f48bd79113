"""What one cell or header, such as `2024-W53`, `Jan 24` or `W/E 1/6/24`, says of a period."""

import re
from datetime import date
from typing import NamedTuple

from warehouse.readers.dates import read_date
from warehouse.readers.periods import MONTH, YEAR, month_number
from warehouse.tables.history.rows import Period

ENDING = r"(?i)\b(w(ee)?ks?|periods?)[ _]?end(s|ed|ing)?(?![a-z])|^w[/.]?e(?![a-z])"
_PREFIX = re.compile(
    r"^((week|wk|month|period) ?(end(ed|ing)?|of|start(ing)?|beginning|commencing)|w[/.]?[ec]\b)\W*"
)
_WEEK, _NUMBER = r"w(?:ee)?k?\W*", r"(?P<number>\d\d?)"
_YEAR = rf"(?P<year>{YEAR})"
_WEEKS = (rf"{_YEAR}\W*{_WEEK}{_NUMBER}", rf"{_WEEK}{_NUMBER}\W+{_YEAR}")
_BARE_WEEKS = (rf"{_YEAR}\W?{_NUMBER}", rf"{_NUMBER}\W{_YEAR}")
_MONTHS = (
    rf"{_YEAR}(?:\W|\W?m)?(?P<number>\d\d)",
    rf"{_YEAR}\W{_NUMBER}",
    rf"{_NUMBER}\W{_YEAR}",
    rf"(?P<number>{MONTH})\W*(?P<year>{YEAR}|\d\d)",
    rf"{_YEAR}\W*(?P<number>{MONTH})",
)
_A_DAY = re.compile(r"\d+\D+\d+\D+\d|\d\D*[a-z]{3}\D*\d|[a-z]{3}\W*\d+\D+\d|^\W*(\d{5}|\d{8})\b")
_RANGE = re.compile(r"\s(?:-|\u2013|to)\s")


class Label(NamedTuple):
    day: date
    period: Period | None
    """None for a date, which may stand for a period of any length."""


class NoSuchWeek(ValueError):
    """A week number that the ISO calendar lacks in that year."""


def read_label(cell: str, *, day_first: bool, of_weeks: bool = False) -> Label | None:
    """With `of_weeks`, `2024-05` is a week and not a month."""
    text = _PREFIX.sub("", cell.lower().strip("'=\" ")).removesuffix(".0")
    for pattern in (*_WEEKS, *(_BARE_WEEKS if of_weeks else ())):
        if parts := re.fullmatch(pattern, text):
            year, week = int(parts["year"]), int(parts["number"])
            try:
                return Label(date.fromisocalendar(year, week, 1), "week")
            except ValueError:
                raise NoSuchWeek(f"{year} has no week {week}") from None
    for pattern in _MONTHS:
        if (parts := re.fullmatch(pattern, text)) and not re.fullmatch(r"\d{5}", text):
            year, month = int(parts["year"]), month_number(parts["number"])
            if not 1 <= month <= 12:
                return None
            return Label(date(year + 2000 * (year < 100), month, 1), "month")
    text = _RANGE.split(text)[0]
    day = read_date(text, day_first) if _A_DAY.search(text) else None
    return Label(day, None) if day else None


def is_numbered(cell: str) -> bool:
    """Whether it is a week or a month that leaves its year to be said elsewhere."""
    return bool(re.fullmatch(rf"(?:{_WEEK}|[mp]|month )?\d\d?|{MONTH}\.?", cell.lower()))


def number_in(cell: str) -> int:
    return int(digits) if (digits := re.sub(r"\D", "", cell)) else month_number(cell)
