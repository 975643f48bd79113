"""The period that a header or a title names, such as `FY24` or `Q1 2024`."""

import calendar
import re
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")
YEAR = r"(?:19|20)\d\d"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_COUNT = rf"\b(\d\d?|twelve|{'|'.join(_NUMBERS)})[ -](month|week)s?\b"
_TO = r"\s*(?:-|\u2013|to|through|thru)\s*"
_DATE = (
    rf"{YEAR}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d\d(?:\d\d)?"
    rf"|(?:{MONTH}\.? \d\d?|\d\d? {MONTH})(?:,? {YEAR})?"
)
_RANGE = rf"\b({_DATE}){_TO}({_DATE})\b"
_LENGTHS = {"week": 0.23, "month": 1, "quarter": 3, "half year": 6, "half-year": 6}
SO_FAR = r"\b(f?ytd|[mq]td|(year|quarter|month)[ -]to[ -]date|cumulative)\b"
ENDED = r"\b(year|quarter|month|week|period)s? end(ed|ing)\b"
PART_OF_YEAR = (
    rf"{SO_FAR}|{_COUNT}|{_RANGE}|\b(q[1-4]|h[12]|(period|week|wk|p) ?\d\d?|(first|second) half"
    r"|(first|second|third|fourth|\d\w\w) quarter|half.year|(quarter|month|week)(?= end| of))\b"
)
# From the most exact to the least.
_ENDS = (
    rf"(?P<year>{YEAR})-(?P<month>\d\d)-(?P<day>\d\d)",
    rf"(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>{YEAR}|\d\d)",
    rf"(?P<day>\d\d?)[./](?P<month>\d\d?)[./](?P<year>{YEAR}|\d\d)",
    rf"(?P<month>{MONTH})\.? {_DAY},? (?P<year>{YEAR})",
    rf"{_DAY}[ -](?P<month>{MONTH})[ ,-]+(?P<year>{YEAR})",
    rf"(?P<month>{MONTH})[ ,.'-]*(?P<year>{YEAR}|[12]\d)",
    rf"(?P<year>{YEAR})[ -](?P<month>{MONTH})",
    rf"(?P<year>{YEAR})[-/m](?P<month>0[1-9]|1[0-2])",
    rf"(?P<month>\d\d?)/(?P<year>{YEAR})",
    rf"(?P<part>q[1-4]|h[12])[ '-]*(?:[fc]y ?)?(?P<year>{YEAR}|\d\d)",
    rf"(?:[fc]y ?)?(?P<year>{YEAR}|(?<=y)\d\d)[ -]*(?P<part>q[1-4]|h[12])",
    rf"(?:[fc]y ?(?:20)?\d\d|{YEAR})[-/](?P<year>{YEAR}|\d\d)",
    rf"(?:[fc]ye? ?'?|')(?P<year>{YEAR}|\d\d)a?",
    rf"(?P<year>{YEAR})a?",
)


class Period(NamedTuple):
    end: date
    months: float | None
    """12 for a year, 3 for a quarter, 1 for a month; None for a day."""


def period_in(text: str) -> Period | None:
    """The last of the periods that the text names most exactly."""
    words = re.sub(_RANGE, r"\2", words_of(text))
    for pattern in _ENDS:
        matches = re.finditer(rf"(?<![\w$])(?:{pattern})(?!\w)", words)
        if found := [period for match in matches if (period := _period(match.groupdict()))]:
            return max(found)
    return None


def months_in(text: str) -> float | None:
    """A period's months, where the text spells them out: `nine months ended`, `Jan-Jun`."""
    words = words_of(text)
    if count := re.search(_COUNT, words):
        spelled = (*_NUMBERS, "twelve")
        number = int(count[1]) if count[1].isdigit() else spelled.index(count[1]) + 1
        return number if count[2] == "month" else min(round(number * 12 / 52, 2), 12)
    if one := re.search(rf"\b({'|'.join(_LENGTHS)}) (end(ed|ing)|of)\b", words):
        return _LENGTHS[one[1]]
    if days := re.search(_RANGE, words):
        return _months_between(days[1], days[2])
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


def _months_between(first: str, last: str) -> float | None:
    if re.match(r"(1[3-9]|[23]\d)/", last):  # both are day first
        first = first.replace("/", ".")
    end = period_in(last) or period_in(f"{last} 2001")
    start = end and (period_in(first) or period_in(f"{first} {end.end.year}"))
    if not end or not start:
        return None
    begins, after = start.end, end.end + timedelta(1)
    months = 12 * (after.year - begins.year) + after.month - begins.month
    length = round(months + (after.day - begins.day) / 30.4, 1)
    length += 12 * (length <= 0)
    return 12 if length > 11.7 else length  # a retail year is 52 weeks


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
