"""The days on which US holidays fall, year by year."""

from datetime import date
from functools import cache

from dateutil.easter import easter
from dateutil.relativedelta import MO, SU, TH, relativedelta

_LONGER_SEASON = 2022  # the year from which the Super Bowl is a week later


@cache
def holidays(year: int) -> dict[str, date]:
    def first(month: int, day: int = 1) -> date:
        return date(year, month, day)

    return {
        "New Year's Day": first(1),
        "Super Bowl": first(2) + relativedelta(weekday=SU(1 + (year >= _LONGER_SEASON))),
        "Valentine's Day": first(2, 14),
        "Easter": easter(year),
        "Mother's Day": first(5) + relativedelta(weekday=SU(2)),
        "Memorial Day": first(5, 31) + relativedelta(weekday=MO(-1)),
        "Father's Day": first(6) + relativedelta(weekday=SU(3)),
        "Independence Day": first(7, 4),
        "Labor Day": first(9) + relativedelta(weekday=MO(1)),
        "Halloween": first(10, 31),
        "Thanksgiving": first(11) + relativedelta(weekday=TH(4)),
        "Christmas": first(12, 25),
    }


HOLIDAYS = tuple(holidays(2000))
