"""Figures as people type and read them. `money.js` writes dollars the same way for browsers."""

import re
from collections.abc import Callable
from typing import TypeVar

from candy_engine.errors import InputError
from candy_engine.wording import joined

INDEX_MEANS = "Figures are an index of sales, where our average store sells 100."
NO_PAYBACK = "Payback is left out until the model is fitted."
_T = TypeVar("_T")
_SCALES = {"": 1.0, "k": 1e3, "m": 1e6, "b": 1e9}


def parse_money(text: str) -> float:
    """`10M`, `$1.5m`, `750k`, `1,200,000` or `2e6`."""
    number = r"\d{1,3}(?:,\d{3})+(?:\.\d*)?|[\d_]*\.?\d+(?:e[-+]?\d+)?"
    match = re.fullmatch(rf"(-?)\$?(-?)({number})\s*([kmb]?)", text.strip().lower())
    if not match or len(text) > 40:
        raise InputError(
            f"{text[:40]!r} is not an amount of dollars, such as 10M, 750k or 2500000."
        )
    amount = float(re.sub("[,_]", "", match[3])) * _SCALES[match[4]]
    return -amount if match[1] or match[2] else amount


def dollars(amount: float, *, signed: bool = False) -> str:
    """To the dollar: `$1,234,567`."""
    return f"{_sign(amount, signed)}${abs(amount):,.0f}"


def where_known(write: Callable[[_T], str], value: _T | None) -> str | None:
    """A table's cell for a figure that may be unknown."""
    return None if value is None else write(value)


def about(count: float) -> str:
    """Three significant digits, since a count that is apportioned from zones is no more exact."""
    return f"{float(f'{count:.3g}'):,.0f}"


def index_points(index: float | None, *, signed: bool = False) -> str:
    """A sales index, which is shown in place of dollars when the saved fit is weak."""
    return f"{index or 0:{'+' * signed}z,.0f}"


def signed_percent(share: float) -> str:
    return f"{share:+z,.0%}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def payback(years: float | None) -> str:
    return "never" if years is None else f"{years:,.1f} yr"


def pays_back(years: float | None) -> str:
    return "never pays back" if years is None else f"pays back in {years:,.1f} years"


def short_dollars(amount: float, *, signed: bool = False) -> str:
    """Rounded for a sentence: `$1.23M`, `$45k`."""
    size, sign = abs(amount), _sign(amount, signed)
    if size >= 999_500:
        scale, unit = (1e9, "B") if size >= 999_995_000 else (1e6, "M")
        return f"{sign}${size / scale:,.2f}".rstrip("0").rstrip(".") + unit
    return f"{sign}${size / 1e3:.0f}k" if size >= 10_000 else dollars(amount, signed=signed)


def _sign(amount: float, signed: bool) -> str:
    return "-" if round(amount) < 0 else "+" if signed and round(amount) else ""


def listed(names: list[str], most: int = 4) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return joined(", ", names[:most]) + more


def reach_missing_cell(share: float | None) -> dict[str, str | None]:
    """A table's column for a figure near the market's edge. It shows only if a row has one."""
    return {"Reach missing": f"{max(share, 0.01):.0%}" if share else None}
