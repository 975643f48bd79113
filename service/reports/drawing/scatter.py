"""Predicted against actual sales, on one log scale, so that equal errors look equal."""

import math
from collections.abc import Sequence

from markupsafe import Markup

from service.core.formatting import short_dollars
from service.reports.drawing.svg import element, line, picture, text, truncated

_SIDE, _LEFT, _BELOW, _EDGE = 380, 52, 32, 8
_PADDING = 1.15
_MOST_TICKS = 8


def scatter(
    points: Sequence[tuple[float, float, str]],
    low: float = 1.0,
    high: float = 1.0,
    ranges: Sequence[tuple[float, float]] = (),
) -> Markup:
    """Points are actual sales, predicted sales and a name. The band is `low` to `high` times the
    prediction, and the points outside it are hollow. With `ranges`, each point has its own bar
    in place of the band."""
    floor = min(actual for actual, _, _ in points) / 10  # one wild prediction squashes no others
    points = [(actual, max(predicted, floor), name) for actual, predicted, name in points]
    ranges = [(max(under, floor), max(over, floor)) for under, over in ranges]
    shown = [sales for pair in (*(point[:2] for point in points), *ranges) for sales in pair]
    least, most = min(shown) / _PADDING, max(shown) * _PADDING

    def x(sales: float) -> float:
        return _LEFT + _SIDE * math.log(sales / least) / math.log(most / least)

    def y(sales: float) -> float:
        return _EDGE + _SIDE - (x(sales) - _LEFT)

    under, over = max(low, least / most), min(high, most / least)
    corners = [(least, least), (least * over, least), (most, most / over), (most, most)]
    corners += [(most * under, most), (least, least / under)]
    band = " ".join(f"{x(across):.1f},{y(up):.1f}" for across, up in corners)
    parts = [element("polygon", points=band, class_="band")]
    for tick in _ticks(least, most):
        parts += [
            line(x(tick), y(least), x(tick), y(most), "grid"),
            line(x(least), y(tick), x(most), y(tick), "grid"),
            text(short_dollars(tick), x(tick), y(least) + 12, "tick"),
            text(short_dollars(tick), x(least) - 4, y(tick) + 3, "tick", "end"),
        ]
    parts += [
        element("rect", x=_LEFT, y=_EDGE, width=_SIDE, height=_SIDE, class_="frame"),
        line(x(least), y(least), x(most), y(most), "zero"),
        text("Actual sales", _LEFT + _SIDE / 2, _EDGE + _SIDE + _BELOW - 5),
        element("g", text("Predicted sales", -_EDGE - _SIDE / 2, 9), transform="rotate(-90)"),
    ]
    for (actual, _, _), (under, over) in zip(points, ranges, strict=False):
        parts.append(line(x(actual), y(under), x(actual), y(over), "bar"))
    ranges = ranges or [(low * predicted, high * predicted) for _, predicted, _ in points]
    for (actual, predicted, name), (under, over) in zip(points, ranges, strict=True):
        kind = "dot" if under <= actual <= over else "dot outlier"
        title = element("title", truncated(name, 80))
        parts.append(element("circle", title, cx=x(actual), cy=y(predicted), r=3, class_=kind))
    size = _LEFT + _SIDE + 2 * _EDGE, _EDGE + _SIDE + _BELOW
    return picture(*size, "Each store's predicted against its actual sales", *parts, kind="chart")


def _ticks(least: float, most: float) -> list[float]:
    """Round amounts between these two, as closely spaced as `_MOST_TICKS` allows."""
    powers = range(math.floor(math.log10(least)), math.ceil(math.log10(most)))
    for steps in ((1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 2, 3, 5), (1, 2, 5), (1, 3), (1,)):
        amounts = (step * 10.0**power for power in powers for step in steps)
        if len(ticks := [amount for amount in amounts if least <= amount <= most]) <= _MOST_TICKS:
            break
    return ticks
