"""Formats figures for a printed page. An unknown figure is a dash, never a zero."""

import re

from candy_engine.wording import plain


def typeset(text: str | None) -> str:
    """A presenter's figure, with a true minus sign. A date keeps its hyphens."""
    return (
        "\N{EN DASH}"
        if text is None
        else re.sub(r"(?<!\w)-(?=[$\d])", "\N{MINUS SIGN}", plain(text))
    )


def brief(amount: float) -> str:
    """A round count on a scale: `2.5M`, `40k`."""
    scales = {"B": 1e9, "M": 1e6, "k": 1e3}
    suffix = next((suffix for suffix, scale in scales.items() if abs(amount) >= scale), "")
    return typeset(f"{amount / scales.get(suffix, 1):.3g}{suffix}")
