"""What a header, a cell or a title says of a figure's units, as in `Sales ($000)` or `$24/SF`."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from warehouse.readers.columns import header_key
from warehouse.readers.periods import without_periods, words_of

MARK = r"\*+|[†‡¹³]|\([1-9]\)|\[[1-9]\]"
"""What ties a footnote to a header or a cell."""
MONEY = ("dollars", "yearly", "rate")
_SIZES = ("area", "number")
_FEET = r"sq\.? ?ft\.?|[rgu]?s\.?f\.?|ft2|ft²|square f(ee|oo)t"
_METRES = r"sq\.? ?m\.?|sm|m2|m²|square met(er|re)s?"
_PER = r"(per |/ ?)"
_SQUARE_METRE = 1 / 0.3048**2


class Unit(NamedTuple):
    """Of each `aspect`, a figure has one unit at most. Words with none change nothing."""

    aspect: Literal["scale", "period", "area", "per area", ""]
    kinds: tuple[str, ...]
    pattern: str
    factor: float = 1
    words: str = ""

    @property
    def changes(self) -> bool:
        return self.factor != 1 or self.aspect == "per area"

    @property
    def answers(self) -> tuple[str, str]:
        """How a user says that a column is not in this unit, and that it is."""
        if self.aspect == "period":
            return "yearly", self.pattern.partition("|")[0]
        if self.aspect == "per area":
            return "yearly", self.words.replace("by the", "per")
        return "ones" if self.aspect == "scale" else "sq ft", self.words.removeprefix("in ")


class PossibleUnit(NamedTuple):
    """A unit that may or may not be a column's, and the text that states it."""

    unit: Unit
    source: str


Units = dict[str, Unit]
"""By aspect."""

_SCALED = ("dollars", "yearly", "count", "area")
_TIMED = ("yearly", "rate")
_THOUSANDS = Unit(
    "scale",
    _SCALED,
    r"(?<![\d,.])(usd|x ?)?(000|(?<=x)1,?000)['\u2019]?s?|(in )?(thousands?|1,?000'?s|k)|kusd",
    1e3,
    "in thousands",
)
_MILLIONS = Unit("scale", MONEY, r"(in )?(millions?|mm?|mn|mil)|musd", 1e6, "in millions")
_MONTHLY = Unit(
    "period", _TIMED, rf"monthly|mthly|{_PER}?(month|mo|mth)|/ ?m|pc?m", 12, "by the month"
)
_WEEKLY = Unit("period", _TIMED, rf"weekly|wkly|{_PER}?(week|wk)|/ ?w|pw", 52, "by the week")
_QUARTERLY = Unit("period", _TIMED, rf"quarterly|{_PER}(quarter|qtr)", 4, "by the quarter")
_DAILY = Unit("period", _TIMED, rf"daily|{_PER}day", 365, "by the day")
_YEARLY = Unit(
    "period",
    _TIMED,
    rf"annual(ly|i[sz]ed)?|yearly|{_PER}?(year|yr|annum)|p\.?a\.?|[tl]tm|[tlr]12m?",
)
# In this order, each taking its words away: `/m` is a month before `m` is a million.
_UNITS = (
    Unit("per area", MONEY, rf"{_PER}?({_FEET})|psf|{_PER}(ft|foot)", 1, "by the square foot"),
    Unit("per area", MONEY, rf"{_PER}?({_METRES})|psm", 1 / _SQUARE_METRE, "by the square metre"),
    Unit("period", _TIMED, r"(last |trailing |rolling )?(\d\d?|twelve)[ -](months?|mos?|weeks?)"),
    _MONTHLY,
    _WEEKLY,
    _QUARTERLY,
    _DAILY,
    _YEARLY,
    Unit("area", _SIZES, _METRES, _SQUARE_METRE, "in square metres"),
    Unit("area", _SIZES, _FEET),
    _THOUSANDS,
    _MILLIONS,
    Unit("scale", _SCALED, r"ones|as written"),
    Unit("", MONEY, r"(in )?(usd|us|dollars)"),
    Unit("", (*MONEY, "count"), r"(fy ?)?20\d\d|fy ?\d\d"),
    Unit("", ("degrees",), r"(decimal )?deg(rees)?|dd|decimal|wgs ?84|store|site"),
)
_ASIDES = r"\b(avg|average|actuals?|est|estimated?|approx|in|per|of|for)\b"
LEASE_TERMS = r"\b(nnn?|net|triple|gross|modified|mg|fsg?|full service|plus|cam|only)\b"
_LABELS = r"\b(units?|text|no|number|date|amount|total|budget|plan|forecast|ytd|[dmy]+|wks?)\b"

# In a title or a footnote, a lone `k` or `month` says nothing.
IN_PROSE = {
    _THOUSANDS: (
        r"(?<![\d,.])000['\u2019]?s?\b|\bthousands\b|\bin thousand\b(?= (usd|dollars|\$))"
        r"|\b1,?000'?s\b|\bx ?\$?1,?000\b|(\$ ?|\bin |usd ?)k\b|\bk ?(\$|usd)"
    ),
    _MILLIONS: r"\bmillions\b|\bin (million|mm)\b|(\$ ?|usd ?)(mm?|mn|million)\b",
    _MONTHLY: r"\bmonthly\b|\bper month\b|/ ?mo(nth)?\b",
    _WEEKLY: r"\bweekly\b|\bper week\b|/ ?(wk|week)\b",
    _QUARTERLY: r"\bquarterly\b|\bper quarter\b",
    _DAILY: r"\bdaily\b|\bper day\b",
    _YEARLY: r"\b(annual(ly|i[sz]ed)?|yearly)\b|\bper (year|annum)\b|/ ?(yr|year)\b",
    _UNITS[0]: rf"{_PER}({_FEET})(?!\w)|\bpsf\b",
    _UNITS[1]: rf"{_PER}({_METRES})(?!\w)",
    _UNITS[8]: rf"(?<![\d/])(?<!\d )(?<!per )\b({_METRES})(?!\w)",
}


def units_in(text: str, kind: str) -> Units:
    """The units that a header states."""
    return dict(_split_units(text, kind)[0])


def units_alone(text: str, kind: str) -> Units | None:
    """The units in a text such as `/SF/yr NNN`, or None if it says anything else too."""
    units, rest = _split_units(text, kind)
    return None if header_key(re.sub(f"{_ASIDES}|{LEASE_TERMS}", "", rest)) else dict(units)


@lru_cache(maxsize=16384)
def without_units(header: str, kind: str, *, loosely: bool = False) -> str:
    """The header's key without its units. `loosely` also drops periods and words such as `Avg`."""
    text = without_periods(re.sub(MARK, " ", header)) if loosely else header
    units, rest = _split_units(text, kind)
    name = header_key(re.sub(_ASIDES, "", rest) if loosely else rest)
    return name + "psf" * ("per area" in units)  # sales per square foot are not sales


@lru_cache(maxsize=4096)
def is_qualifier(cell: str) -> bool:
    """Whether a cell only qualifies a column's name, as `FY24`, `($000)` and `Budget` do."""
    rest = words_of(cell)
    for unit in _UNITS[:-1]:
        rest = re.sub(_whole(unit), " ", without_periods(rest))
    rest = re.sub(rf"{_ASIDES}|{_LABELS}|\b(decimal|deg(rees)?|wgs ?84)\b", "", rest)
    return bool(cell.strip("-\u2013\u2014=_ ")) and not header_key(rest)


@lru_cache(maxsize=16384)
def _split_units(text: str, kind: str) -> tuple[Units, str]:
    rest = re.sub(r"(?<=\w)/", " /", words_of(text))
    found: Units = {}
    for unit in _UNITS:
        if kind in unit.kinds:
            rest, count = re.subn(_whole(unit), " ", rest)
            if count and unit.aspect:
                found.setdefault(unit.aspect, unit)
    return found, rest


def _whole(unit: Unit) -> str:
    return rf"(?<!\w)({unit.pattern})(?!\w)"
