"""Colours for classes of values.

The ramps are ColorBrewer's colour-blind-safe ones. Those for amounts darken step by step, so
their order also survives printing in grey.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from candy_engine.jit import Flags, Floats, Ints

SCORES = ("#f5fbe0", "#c7e9b4", "#7fcdbb", "#41b6c4", "#2c7fb8", "#253494")
BACKDROP = ("#f7fbff", "#e4eff9", "#cfe1f2", "#b0d2e8", "#89bedc")
PURPLES = ("#fcfbfd", "#cbc9e2", "#9e9ac8", "#756bb1", "#3f007d")
MINUTES = ("#41ab5d", "#a1d99b", "#e0f3db")
COLD_TO_HOT = ("#92c5de", "#f7f7f7", "#b2182b")
BLOCKS = ("#b3e2cd", "#fdcdac", "#cbd5e8", "#f4cae4", "#e6f5c9")


@dataclass(frozen=True)
class Classes:
    """Each shape's class, or -1 to leave it out, and each class's colour and label."""

    of: Ints
    colors: Sequence[str]
    labels: Sequence[str]

    @property
    def legend(self) -> list[tuple[str, str]]:
        return list(zip(self.colors, self.labels, strict=True))


def spread(colors: Sequence[str], count: int) -> list[str]:
    """`count` of the colours, from the first to the last."""
    return [colors[round(at)] for at in np.linspace(0, len(colors) - 1, count)]


def by_amount(
    values: Floats,
    colors: Sequence[str],
    label: Callable[[float], str],
    counted: Flags | bool = True,
) -> Classes:
    """Classes with about as many `counted` values each, from round amounts. NaN is left out."""
    known = values[(values > 0) & counted]
    cuts = np.quantile(known, np.arange(1, len(colors)) / len(colors)) if len(known) else known
    starts = sorted({float(f"{cut:.2g}") for cut in cuts})
    of = np.where(np.isnan(values), -1, np.searchsorted(starts, values, side="right"))
    labels = [f"{label(start)}+" for start in (0, *starts)]
    return Classes(of, spread(colors, len(labels)), labels)


def by_rank(scores: Floats) -> Classes:
    """Classes by place in the ranking, so that scores on different scales can be compared."""
    known = np.sort(scores[~np.isnan(scores)])
    rest = known[known > known.min(initial=np.inf)]
    if 0 < len(rest) < len(known) / 2:
        # Most of a state's cells are screened out, and would push all the others to the top.
        below = np.searchsorted(rest, scores, side="left") / len(rest)
        of = np.searchsorted([0.5, 0.75, 0.9, 0.97], below, side="right") + (scores > known[0])
        places = ("Last 50%", "Top 50%", "Top 25%", "Top 10%", "Top 3%")
        labels = ["The lowest score", *(f"{place} of the rest" for place in places)]
        return Classes(np.where(np.isnan(scores), -1, of), SCORES, labels)
    # Tied cells all take the lowest place among them, so that no tie is painted as a lead.
    below = np.searchsorted(known, scores, side="left") / max(len(known), 1)
    of = np.searchsorted([0.25, 0.5, 0.75, 0.9, 0.97], below, side="right")
    labels = ["Last 25%", "Last 50%", "Top 50%", "Top 25%", "Top 10%", "Top 3%"]
    return Classes(np.where(np.isnan(scores), -1, of), SCORES, labels)


def by_votes(votes: Ints, most: int) -> Classes:
    labels = [f"{count} of {most}" for count in range(most + 1)]
    return Classes(votes, spread(PURPLES, most + 1), labels)


def by_sign(sides: Floats) -> Classes:
    """-1 is a cold spot, 1 a hot spot, and 0 neither. NaN is left out."""
    labels = [f"Cold spot ({(sides < 0).sum():,})", "Neither", f"Hot spot ({(sides > 0).sum():,})"]
    return Classes(np.nan_to_num(sides + 1, nan=-1).astype(np.int64), COLD_TO_HOT, labels)
