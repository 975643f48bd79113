"""Charts of one row each, for the cells of a table whose rows share a scale."""

import math
from collections.abc import Callable, Iterable

from markupsafe import Markup

from service.reports.drawing.svg import element, line, picture, text
from service.reports.figures import typeset

_WIDTH, _HEIGHT, _EDGE = 150, 11, 14
_MOST_STEPS = 3


class Scale:
    """A horizontal scale that spans `values` and 0."""

    def __init__(self, values: Iterable[float | None]) -> None:
        known = [0.0, *(value for value in values if value is not None)]
        self._low, self._high = min(known), max(known) if any(known) else 1.0

    def interval(self, value: float | None, low: float | None, high: float | None) -> Markup:
        """A dot on its range."""
        if value is None:
            return Markup()
        middle, parts = _HEIGHT / 2, [line(self._x(0), 0, self._x(0), _HEIGHT, "zero")]
        if low is not None and high is not None:
            parts.append(line(self._x(low), middle, self._x(high), middle, "span"))
        parts.append(element("circle", cx=self._x(value), cy=middle, r=3, class_="dot"))
        return picture(_WIDTH, _HEIGHT, None, *parts, kind="chart")

    def axis(self, label: Callable[[float], str]) -> Markup:
        rough = (self._high - self._low) / _MOST_STEPS
        power = 10 ** math.floor(math.log10(rough))
        step = min(size * power for size in (1, 2, 5, 10) if size * power >= rough)
        ticks = range(math.ceil(self._low / step), math.floor(self._high / step) + 1)
        labels = (text(typeset(label(n * step)), self._x(n * step), 9, "tick") for n in ticks)
        return picture(_WIDTH, _HEIGHT, None, *labels, kind="chart")

    def _x(self, value: float) -> float:
        return _EDGE + (value - self._low) / (self._high - self._low) * (_WIDTH - 2 * _EDGE)
