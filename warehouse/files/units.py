"""What a header says beside its column's name, as in `Sales ($000)` or `Monthly rent`."""

import re
from functools import lru_cache
from typing import NamedTuple

from warehouse.files.columns import Column, plain

_MONEY = ("dollars", "yearly")
_SIZES = ("area", "number")


class Unit(NamedTuple):
    kinds: tuple[str, ...]
    pattern: str
    factor: float = 1
    words: str = ""


_UNITS = (
    Unit((*_MONEY, "count"), r"000'?s?|(in )?thousands?|(in )?k|kusd", 1e3, "in thousands"),
    Unit(_MONEY, r"(in )?millions?|(in )?mm?|musd", 1e6, "in millions"),
    Unit(("yearly",), r"monthly|(per )?(month|mo)", 12, "by the month"),
    Unit(("yearly",), r"weekly|(per )?(week|wk)", 52, "by the week"),
    Unit(("yearly",), r"annual|yearly|(per )?(year|yr)|ttm|ltm"),
    Unit(_MONEY, r"(in )?(usd|dollars)"),
    Unit((*_MONEY, "count"), r"(fy ?)?20\d\d|fy ?\d\d"),
    Unit(("area",), r"sq\.? ?m|m2|m²|square met(er|re)s", 1 / 0.3048**2, "in square metres"),
    Unit(_SIZES, r"sq\.? ?ft|sf|ft2|ft²|square feet"),
    Unit(("degrees",), r"(decimal )?deg(rees)?|dd|decimal|wgs ?84|store|site"),
)


def units_in(header: str, column: Column) -> list[Unit]:
    """Those that change the column's figures."""
    words = _words(header)
    return [
        unit
        for unit in _UNITS
        if unit.words and column.kind in unit.kinds and re.search(_whole(unit), words)
    ]


@lru_cache(maxsize=4096)
def without_units(header: str, kind: str) -> str:
    words = _words(header)
    for unit in _UNITS:
        if kind in unit.kinds:
            words = re.sub(_whole(unit), " ", words)
    return plain(words)


def _words(header: str) -> str:
    return re.sub(r"_|\s+|(?<=[a-z]{3})(?=[A-Z\d])", " ", header[:200]).casefold()


def _whole(unit: Unit) -> str:
    return rf"(?<!\w)({unit.pattern})(?!\w)"
