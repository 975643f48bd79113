"""The stretch of time that a header or a title names, such as `FY24` or `Q1 2024`."""

import calendar
import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")
_YEAR = r"(?:19|20)\d\d"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
# From the most exact to the least.
_ENDS = (
    rf"(?P<year>{_YEAR})-(?P<month>\d\d)-(?P<day>\d\d)",
    rf"(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>{_YEAR}|\d\d)",
    rf"(?P<day>\d\d?)[./](?P<month>\d\d?)[./](?P<year>{_YEAR}|\d\d)",
    rf"(?P<month>{MONTH})\.? {_DAY},? (?P<year>{_YEAR})",
    rf"{_DAY}[ -](?P<month>{MONTH})[ ,-]+(?P<year>{_YEAR})",
    rf"(?P<month>{MONTH})[ ,.'-]*(?P<year>{_YEAR}|[12]\d)",
    rf"(?P<year>{_YEAR})[ -](?P<month>{MONTH})",
    rf"(?P<year>{_YEAR})[-/m](?P<month>0[1-9]|1[0-2])",
    rf"(?P<month>\d\d?)/(?P<year>{_YEAR})",
    rf"(?P<part>q[1-4]|h[12])[ '-]*(?:[fc]y ?)?(?P<year>{_YEAR}|\d\d)",
    rf"(?:[fc]y ?)?(?P<year>{_YEAR}|(?<=y)\d\d)[ -]*(?P<part>q[1-4]|h[12])",
    rf"(?:[fc]y ?(?:20)?\d\d|{_YEAR})[-/](?P<year>{_YEAR}|\d\d)",
    rf"(?:[fc]ye? ?'?|')(?P<year>{_YEAR}|\d\d)a?",
    rf"(?P<year>{_YEAR})a?",
)


class Period(NamedTuple):
    end: date
    months: float | None
    """12 for a year, 3 for a quarter, 1 for a month; None for a day."""


def period_in(text: str) -> Period | None:
    """The last of the periods that the text names most exactly."""
    words = words_of(text)
    for pattern in _ENDS:
        matches = re.finditer(rf"(?<![\w$])(?:{pattern})(?!\w)", words)
        if found := [period for match in matches if (period := _period(match.groupdict()))]:
            return max(found)
    return None


def months_in(text: str) -> float | None:
    """How long a stretch is, where the text spells it out: `nine months ended`, `Jan-Jun`."""
    words = words_of(text)
    if count := re.search(rf"\b(\d\d?|twelve|{'|'.join(_NUMBERS)})[ -](month|week)s?\b", words):
        spelled = (*_NUMBERS, "twelve")
        number = int(count[1]) if count[1].isdigit() else spelled.index(count[1]) + 1
        return number if count[2] == "month" else min(round(number * 12 / 52, 1), 12)
    between = rf"\b({MONTH})\b[ \d,.']*(?:-|\u2013|to|through|thru)[ \d]*({MONTH})\b"
    if span := re.search(between, words):
        return (month_number(span[2]) - month_number(span[1])) % 12 + 1
    return None


@lru_cache(maxsize=4096)
def without_periods(text: str) -> str:
    words = words_of(text)
    for pattern in (*_ENDS, MONTH, r"q[1-4]|h[12]|ytd|year to date|(year )?end(ed|ing)|through"):
        words = re.sub(rf"(?<![\w$])(?:{pattern})(?!\w)", " ", words)
    return words


def month_number(name: str) -> int:
    return int(name) if name.isdigit() else _MONTHS.index(name[:3].lower()) + 1


def month_end(year: int, month: int) -> date:
    return date(year, month, calendar.monthrange(year, month)[1])


def words_of(text: str) -> str:
    """In lower case, with spaces where `net_sales`, `NetSales` and `Sales2024` imply them."""
    return re.sub(r"_|\s+|(?<=[a-z]{3})(?=[A-Z\d])", " ", text[:300]).casefold()


def _period(parts: dict[str, str]) -> Period | None:
    year = int(parts["year"]) + 2000 * (len(parts["year"]) == 2)
    try:
        if part := parts.get("part"):
            months = 3 if part[0] == "q" else 6
            return Period(month_end(year, int(part[1]) * months), months)
        if "month" not in parts:
            return Period(date(year, 12, 31), 12)
        month = month_number(parts["month"])
        if "day" in parts:
            return Period(date(year, month, int(parts["day"])), None)
        return Period(month_end(year, month), 1)
    except ValueError:
        return None
