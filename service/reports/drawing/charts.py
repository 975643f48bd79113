"""Charts of one row each, to stand in a table's cells on a scale that its rows share."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

from markupsafe import Markup

from service.reports.drawing.svg import element, line, picture, text

_HEIGHT, _EDGE = 11, 14


@dataclass(frozen=True)
class Scale:
    """From `low` to `high` across `width` pixels. It always holds 0."""

    low: float
    high: float
    width: int

    @classmethod
    def over(cls, values: Iterable[float | None], width: int) -> Self:
        known = [0.0, *(value for value in values if value is not None)]
        return cls(min(known), max(known) if any(known) else 1.0, width)

    def interval(
        self, value: float, low: float | None, high: float | None, mark: float | None = None
    ) -> Markup:
        """A dot on its range, and an upright line at `mark` to read them against."""
        middle, parts = _HEIGHT / 2, [self._upright(0, "zero")]
        if low is not None and high is not None:
            parts.append(line(self._x(low), middle, self._x(high), middle, "span"))
        if mark is not None:
            parts.append(self._upright(mark, "mark"))
        parts.append(element("circle", cx=self._x(value), cy=middle, r=3, class_="dot"))
        return self._picture(parts)

    def axis(self, label: Callable[[float], str]) -> Markup:
        rough = (self.high - self.low) / max(self.width // 40, 1)
        power = 10 ** math.floor(math.log10(rough))
        step = min(size * power for size in (1, 2, 5, 10) if size * power >= rough)
        ticks = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return self._picture([text(label(n * step), self._x(n * step), 9, "tick") for n in ticks])

    def _x(self, value: float) -> float:
        return _EDGE + (value - self.low) / (self.high - self.low) * (self.width - 2 * _EDGE)

    def _upright(self, value: float, kind: str) -> Markup:
        return line(self._x(value), 0, self._x(value), _HEIGHT, kind)

    def _picture(self, parts: list[Markup]) -> Markup:
        return picture(self.width, _HEIGHT, None, *parts, kind="chart")
