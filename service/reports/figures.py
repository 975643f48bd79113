"""Figures as a printed page sets them. An unknown one is a dash, never a zero."""

import re

from service.core.formatting import about, where_known


def typeset(text: str | None) -> str:
    """A presenter's figure, with a true minus sign."""
    return "\N{EN DASH}" if text is None else re.sub(r"-(?=[$\d])", "\N{MINUS SIGN}", text)


def number(value: float | None, decimals: int = 0) -> str:
    return typeset(where_known(f"{{:z,.{decimals}f}}".format, value))


def percent(share: float | None) -> str:
    return typeset(where_known("{:z,.0%}".format, share))


def brief(amount: float) -> str:
    """A round count on a scale: `2.5M`, `40k`."""
    scales = {"B": 1e9, "M": 1e6, "k": 1e3}
    suffix = next((suffix for suffix, scale in scales.items() if abs(amount) >= scale), "")
    return typeset(f"{amount / scales.get(suffix, 1):.3g}{suffix}")


FILTERS = {
    "typeset": typeset,
    "number": number,
    "percent": percent,
    "about": lambda count: typeset(where_known(about, count)),
}
