"""A site's further columns, such as its parking, spelled so that two files' can be compared."""

import math
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any

from candy_engine import limits
from candy_engine.errors import InputError

Attributes = Mapping[str, float | str]

TICKS = ("x", "✓", "✔", "☑")
_FLAGS = dict.fromkeys(("y", "yes", "true", *TICKS), 1.0) | dict.fromkeys(
    ("n", "no", "false", "none", "☐"), 0.0
)
_UNKNOWN = re.compile(
    r"[-\u2013\u2014?]*|n[/.]?a\.?|#(n/a|\w+[!?]|div/0!)|null|nan|nat|<na>|\\n|tb[acd]|unknown"
    r"|not available|\(blank\)"
)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")


@lru_cache(maxsize=4096)
def attribute_key(header: str) -> str:
    """`Drive-Thru?`, `DriveThru` and `drive thru` are all `drive_thru`."""
    header = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|['\u2019]", lambda at: " " * (not at[0]), header)
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", header.casefold()))
    return "_".join(words)[: limits.ATTRIBUTE_LENGTH].rstrip("_")


def attribute_value(value: object) -> float | str | None:
    """A number, 1 or 0 for yes or no, text in lower case, or None for what is unknown."""
    if isinstance(value, Real | Decimal):
        with suppress(OverflowError):
            return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping | list | tuple):
        raise TypeError(value)
    text = " ".join(str(value).casefold().split())[: limits.ATTRIBUTE_LENGTH].rstrip()
    if value is None or _UNKNOWN.fullmatch(text):
        return None
    return attribute_value(float(text)) if _NUMBER.fullmatch(text) else _FLAGS.get(text, text)


def attributes_in(given: Any) -> dict[str, float | str]:
    """From a dict, or from the pairs that an Arrow map or a list of structs gives."""
    try:
        pairs = given.items() if isinstance(given, Mapping) else map(_pair, given or ())
        found = {attribute_key(str(key)): attribute_value(value) for key, value in pairs}
    except (TypeError, ValueError):
        raise InputError(
            f"attributes should be names with their values, as in {{'parking': 40}},"
            f" not {given!r:.60}."
        ) from None
    return {key: value for key, value in found.items() if key and value is not None}


def _pair(entry: Any) -> Any:
    return tuple(entry.values()) if isinstance(entry, Mapping) else entry
