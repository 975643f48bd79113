"""Finding the figures and ids in prose, and the values that each could be a rounding of."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from service.agents.tracing import number_words

Unit = Literal["", "dollars", "monthly", "percent", "km", "miles"]

_POWERS = {"k": 3, "thousand": 3, "m": 6, "mm": 6, "mn": 6, "million": 6}
_POWERS |= {"b": 9, "bn": 9, "billion": 9, "trillion": 12}
_TOKEN = re.compile(
    rf"""
    (?<![^\W_])(?P<id>
        \d{{4}}-\d\d-\d\d(?!\d)                         # a date
      | (?<![$.,])\d{{10,}}(?![^\W_]|[.,]\d)            # a GEOID
      | (?!\d+-?(?:[g-z][a-z]*|dollars|billion)\b)      # not 1200residents
        \d(?=\d*[a-z])[a-z\d]{{9,}}(?![^\W_])           # a cell, well formed or not
    ) |
    (?P<sign>(?<![\w%)])[-+\u2212])?
    (?P<currency>(?:US)?[$€£][ ]?|\bUSD[ ]?)?
    (?(currency)(?P<inner_sign>[-+\u2212])?|(?<![^\W_]))
    (?:
        (?P<digits>(?:\d{{1,3}}(?:[,\u202f\u2009]\d{{3}})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)
        (?:e(?P<exponent>[-+]?\d{{1,2}})\b)?
      | (?P<words>{number_words.PATTERN})
    )
    (?:(?P<scale>[ -]?(?:thousand|million|billion|trillion|bn|mn)|mm|[km]|b|(?-i:[ ][KMB]))\b)?
    (?:
        (?P<percent>[ ]?%|[ -]?(?:per[ ]?cent|percentage[ ]points?)\b
                   |(?:st|nd|rd|th)(?=[ -]percentile))
      | (?P<dollars>[ -](?:dollars?|USD)\b)
      | (?P<ordinal>(?:st|nd|rd|th)\b)
    )?
    """,
    re.VERBOSE | re.IGNORECASE,
)


def _ending(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{words})[ *]*$", re.IGNORECASE)


_ABOUT = _ending(r"\b(?:about|around|roughly|approximately|some|nearly|almost)|[~≈]")
_OVER = _ending(r"\b(?:over|above|more than|at least)|[>≥]")
_UNDER = _ending(r"\b(?:under|below|less than|at most|up to|within|nearly|almost)|[<≤]")
_MONTHLY_BEFORE = _ending(r"\bmonthly(?: \w+)?(?: of| is| are| would be| will be|:)?(?: about)?")
_MONTHLY_AFTER = re.compile(r"\**(?: in \w+)?(?: (?:a|per|each|every) month| monthly| ?/ ?mo)")
_DISTANCE = re.compile(r"[ -]?(?:(km|kilomet)|(?:mi|miles?)\b)", re.IGNORECASE)
_RANGE = re.compile(r" ?[-\u2013\u2014] ?| to ")

_PLACING = _ending(
    r"\b(?:top|first|best|last|bottom|rank(?:ed|s)?|site|pick|option|step|area|choice)[ -]|#|\bno\."
)
_SCALE_END = _ending(r"\bout of|\d ?/")
_ITEM = re.compile(r"^[ \t>#*_|-]*\(?(\d{1,3})(?:[.):](?!\d)|\**[ \t]*\|)", re.MULTILINE)
_INLINE_ITEM = re.compile(r"(?<![^\s])\(?(\d{1,2})[.)](?= \S)")
_LISTED = re.compile(r"\**(?: \w+)? (?:areas|cells|sites|places|locations|look-?alikes)\b")
_MOST_PLACES = 25


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    text: str
    is_id: bool = False
    size: float = 0
    """Its value without the sign, and in percent where that is its unit."""
    sign: int = 0
    """Zero unless one is written: "loses $5" stands for -5 too."""
    unit: Unit = ""
    step: float = 1
    """The place value of its last significant digit."""
    below: float = 0
    above: float = 0
    """How far from `size` a value may lie and still be written so."""


def figures_in(text: str) -> list[Figure]:
    """Every figure and id, except numbering such as list items, "top 5" and "out of 10"."""
    numbering = _numbering(text)
    matches = list(_TOKEN.finditer(text))
    found = []
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        if match["id"]:
            found.append(Figure(*match.span(), match[0], is_id=True))
            continue
        # In "$1.2-1.5M" and "10 to 15%", both ends share what is written once.
        ranged = following and _RANGE.fullmatch(text, match.end(), following.start())
        figure = _number(text, match, following if ranged else None)
        if not _is_numbering(text, match, figure, numbering):
            found.append(figure)
    return found


def as_exact(figure: Figure) -> Figure:
    """Read a round figure as exact: $500,000 need not have been rounded."""
    return replace(figure, step=1, below=0.5, above=0.5)


def _number(text: str, match: re.Match[str], upper: re.Match[str] | None) -> Figure:
    before = text[max(0, match.start() - 40) : match.start()]
    size, step = _digits(match)
    scale, percent = match["scale"], match["percent"]
    if upper and not upper["id"] and not (scale or percent) and size <= _digits(upper)[0]:
        scale, percent = upper["scale"], upper["percent"]
    factor = 10.0 ** (_POWERS[scale.strip(" -").lower()] if scale else 0)
    size, step = size * factor, step * factor

    hedged = bool(_ABOUT.search(before))
    if step >= 1 and (hedged or size >= 1000) and "." not in (match["digits"] or ""):
        while 0 < size < math.inf and size % (step * 10) == 0:
            step *= 10
    # "$1M" is a rounding of $1.4M, but too far off to count.
    most = size * (0.1 if hedged else 0.05) if step > 1 else math.inf
    below = min(step if _UNDER.search(before) else step / 2, most)
    above = min(step if _OVER.search(before) else step / 2, most)

    unit: Unit = ""
    if percent:
        unit = "percent"
    elif match["currency"] or match["dollars"]:
        monthly = _MONTHLY_BEFORE.search(before) or _MONTHLY_AFTER.match(text, match.end())
        unit = "monthly" if monthly else "dollars"
    elif distance := _DISTANCE.match(text, match.end()):
        unit = "km" if distance[1] else "miles"
    sign = {None: 0, "+": 1}.get(match["sign"] or match["inner_sign"], -1)
    return Figure(*match.span(), match[0], False, size, sign, unit, step, below, above)


def _digits(match: re.Match[str]) -> tuple[float, float]:
    if match["words"]:
        return number_words.value(match["words"]), 1
    digits, power = re.sub(r"[^\d.]", "", match["digits"]), int(match["exponent"] or 0)
    return float(digits) * 10.0**power, 10.0 ** (power - len(digits.partition(".")[2]))


def _is_numbering(
    text: str, match: re.Match[str], figure: Figure, numbering: dict[int, int]
) -> bool:
    if figure.unit or match["scale"] or figure.size % 1:
        return False
    if match["words"]:
        return figure.size <= 10  # "one of the two methods"
    if match.start("digits") in numbering:
        return True
    before = text[max(0, match.start() - 20) : match.start()]
    if figure.size in (10, 100) and _SCALE_END.search(before):
        return True
    if figure.size > _MOST_PLACES or "." in match["digits"]:
        return False
    counts_own_list = figure.size == max(numbering.values(), default=-1)
    return bool(
        match["ordinal"]
        or _PLACING.search(before)
        or re.search(r"\b[A-Za-z]{1,3}-$", before)  # I-10, new-0
        or (counts_own_list and _LISTED.match(text, match.end()))
    )


def _numbering(text: str) -> dict[int, int]:
    """List numbers by position. Each is 1 or follows an earlier one, so "48. " is a figure."""

    def counted(pattern: re.Pattern[str]) -> Iterator[tuple[int, int]]:
        highest = 0
        for item in pattern.finditer(text):
            if 1 <= (number := int(item[1])) <= highest + 1:
                highest = max(highest, number)
                yield item.start(1), number

    inline = dict(counted(_INLINE_ITEM))
    return dict(counted(_ITEM)) | (inline if 2 in inline.values() else {})
