"""Figures as a committee reads them. An unknown one is a dash, never a zero."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from service.core.formatting import short_dollars

UNKNOWN = "\N{EN DASH}"


def _figure(write: Callable[..., str]) -> Callable[..., str]:
    @wraps(write)
    def written(value: float | None, *options: Any, **named: Any) -> str:
        if value is None:
            return UNKNOWN
        return write(value, *options, **named).replace("-", "\N{MINUS SIGN}")

    return written


@_figure
def money(amount: float, *, signed: bool = False) -> str:
    """Millions keep both decimals, so that a column of them lines up."""
    if 999_500 <= abs(amount) < 1e8:
        text = f"{'-' * (amount < 0)}${abs(amount) / 1e6:.2f}M"
    elif 1e8 <= abs(amount) < 999_500_000:
        text = short_dollars(round(amount, -6))
    else:
        text = short_dollars(amount)
    return "+" * (signed and amount >= 0.5) + text


@_figure
def number(value: float, decimals: int = 0, *, signed: bool = False) -> str:
    return f"{value:{'+' * signed}z,.{decimals}f}"


@_figure
def about(count: float) -> str:
    """To three digits, since a count shared out from zones is no more exact."""
    return f"{float(f'{count:.3g}'):,.0f}"


@_figure
def percent(share: float, decimals: int = 0, *, signed: bool = False) -> str:
    return f"{share:{'+' * signed}z,.{decimals}%}"


@_figure
def brief(amount: float, unit: str = "") -> str:
    """A round amount on a scale: `$2.5M`, `40k`."""
    scales = {"B": 1e9, "M": 1e6, "k": 1e3}
    suffix = next((suffix for suffix, scale in scales.items() if abs(amount) >= scale), "")
    return f"{'-' * (amount < 0)}{unit}{abs(amount) / scales.get(suffix, 1):.3g}{suffix}"


FILTERS = {write.__name__: write for write in (money, number, about, percent)}
