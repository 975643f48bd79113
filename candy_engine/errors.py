"""The error that means "fix your input", and helpers that word it."""

import math
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches

from candy_engine.wording import named

_MOST_LISTED = 30


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and is fit to show as it is."""


def unknown(
    kind: str, name: str, known: Iterable[str], say: Callable[[str], str] = str
) -> InputError:
    """An error for a name that does not exist, with the nearest one and those that do.

    `say` words each of those. Give `labelled` where they are code names, and not a user's own.
    """
    names = list(known)
    message = f"Unknown {kind} {name[:80]!r}."
    if not names:
        return InputError(f"{message} This market has none.")
    if nearest := get_close_matches(name[:80].lower(), names[:5000], n=1):
        message += f" Did you mean {str(say(nearest[0]))!r}?"
    listed = ", ".join(map(say, names[:_MOST_LISTED]))
    if len(names) > _MOST_LISTED:
        listed += f" and {len(names) - _MOST_LISTED:,} more"
    return InputError(f"{message} Known: {listed}.")


def position(kind: str, name: str, known: Sequence[str]) -> int:
    """Where a name stands among the known ones, in whatever letter case it was typed."""
    if name in known:
        return known.index(name)
    for at, other in enumerate(known):
        if other.casefold() == name.casefold():
            return at
    raise unknown(kind, name, known)


def check_range(name: str, value: float, low: float, high: float = math.inf) -> None:
    """Refuse NaN, infinity and anything outside `low` to `high`, both included.

    `name` is a code name, or the words that start the sentence.
    """
    if name.isidentifier():
        name = named(name, first=True)
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value}.")
    if not low <= value <= high:
        span = f"at least {low:,.12g}" if high == math.inf else f"from {low:,.12g} to {high:,.12g}"
        shown = f"{value:,}" if isinstance(value, int) else f"{value:,.12g}"
        raise InputError(f"{name} must be {span}, not {shown}.")
