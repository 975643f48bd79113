"""A plot's axes, and its frame with a line at each round value."""

import math
from collections.abc import Callable
from typing import NamedTuple

from markupsafe import Markup

from service.reports.drawing.svg import element, line, text

_MOST_STEPS = 6


class Axis(NamedTuple):
    """Values from `low` to `high`, drawn from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def at(self, value: float) -> float:
        share = (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)
        return self.start + share * (self.end - self.start)

    def ticks(self) -> list[float]:
        rough = (self.high - self.low) / _MOST_STEPS
        power = 10.0 ** math.floor(math.log10(rough))
        step = min(size * power for size in (1, 2, 5, 10) if size * power >= rough)
        return [n * step for n in range(math.ceil(self.low / step), int(self.high // step) + 1)]


def levels(x: Axis, y: Axis, label: Callable[[float], str]) -> list[Markup]:
    size = {"width": x.end - x.start, "height": y.start - y.end}
    parts = [element("rect", x=x.start, y=y.end, class_="frame", **size)]
    for tick in y.ticks():
        parts += [
            line(x.start, y.at(tick), x.end, y.at(tick), "grid"),
            text(label(tick), x.start - 4, y.at(tick) + 3, "tick", "end"),
        ]
    return parts
