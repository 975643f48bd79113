"""The chart of cash flows: a bar for each year, and a line of the cash so far."""

from collections.abc import Sequence
from itertools import accumulate

from markupsafe import Markup

from service.core.formatting import short_dollars
from service.reports.drawing.axes import Axis, levels
from service.reports.drawing.svg import element, line, picture, text
from service.reports.figures import typeset

_LEFT, _BELOW, _EDGE = 52, 18, 8
_MOST_LABELS = 21


def cash_chart(cash: Sequence[float], width: int = 720, height: int = 180) -> Markup:
    so_far = list(accumulate(cash))
    low, high = min(0, *cash, *so_far), max(1, *cash, *so_far)
    room = 0.05 * (high - low)
    x = Axis(-0.5, len(cash) - 0.5, _LEFT, width - _EDGE)
    y = Axis(low - room, high + room, height - _BELOW, _EDGE)
    parts, half = levels(x, y, lambda tick: typeset(short_dollars(tick))), 0.3 * (x.at(1) - x.at(0))
    for year, amount in enumerate(cash):
        top, bottom = y.at(max(amount, 0)), y.at(min(amount, 0))
        size = {"x": x.at(year) - half, "y": top, "width": 2 * half, "height": bottom - top}
        parts.append(element("rect", class_="paid" if amount < 0 else "earned", **size))
        if len(cash) <= _MOST_LABELS or year % 5 == 0:
            parts.append(text(str(year or "Today"), x.at(year), y.start + 12, "tick"))
    points = [(x.at(year), y.at(amount)) for year, amount in enumerate(so_far)]
    parts += [
        line(x.start, y.at(0), x.end, y.at(0), "zero"),
        element(
            "polyline", points=" ".join(f"{a:.1f},{b:.1f}" for a, b in points), class_="so-far"
        ),
        *(element("circle", cx=a, cy=b, r=2, class_="dot") for a, b in points),
    ]
    return picture(width, height, "Each year's cash, and the cash so far", *parts, kind="chart")
