"""The plots of a backtest: forecasts against weeks, and predicted against measured losses."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from markupsafe import Markup

from service.core.formatting import short_dollars
from service.features.backtest.results import Origin
from service.reports.drawing.axes import Axis, levels
from service.reports.drawing.svg import element, line, picture, text, truncated
from service.reports.figures import typeset

_LEFT, _BELOW, _EDGE = 52, 32, 8
_MOST_DATES = 9


class Loss(NamedTuple):
    predicted: float
    measured: float
    low: float
    high: float
    name: str


def bands(origins: Sequence[Origin], width: int = 720, height: int = 250) -> Markup:
    """Each forecast's mean and 80% band, and the actual weeks. Those outside it are hollow."""
    weeks = [week for origin in origins for week in origin.weeks]
    first, last = min(week.date for week in weeks), max(week.date for week in weeks)
    values = [0.0, *(value for week in weeks for value in (week.p90, week.actual or 0))]
    x = Axis(first.toordinal() - 4, last.toordinal() + 4, _LEFT, width - _EDGE)
    y = Axis(min(values), max(*values, 1) * 1.04, height - 18, _EDGE)
    parts = levels(x, y, short_dollars)
    for day, label in _dates(first, last):
        parts += [
            line(x.at(day.toordinal()), y.start, x.at(day.toordinal()), y.start + 3, "zero"),
            text(label, x.at(day.toordinal()), y.start + 13, "tick"),
        ]
    dots = []
    for origin in origins:
        # Half a week at each end gives even a single week some width.
        days = [week.date.toordinal() for week in origin.weeks]
        across = [x.at(day) for day in (days[0] - 3, *days, days[-1] + 3)]
        padded = [origin.weeks[0], *origin.weeks, origin.weeks[-1]]
        low, mean, high = (
            [f"{at:.1f},{y.at(getattr(w, name)):.1f}" for at, w in zip(across, padded, strict=True)]
            for name in ("p10", "mean", "p90")
        )
        parts += [
            element("polygon", points=" ".join(low + high[::-1]), class_="band"),
            element("polyline", points=" ".join(mean), class_="mean"),
        ]
        for at, week in zip(across[1:-1], origin.weeks, strict=True):
            if week.actual is not None:
                kind = "actual" if week.p10 <= week.actual <= week.p90 else "outlier"
                title = element("title", f"{week.date}: {short_dollars(week.actual)}")
                dots.append(element("circle", title, cx=at, cy=y.at(week.actual), r=2, class_=kind))
    description = "Each forecast and its 80% band, against the actual weeks"
    return picture(width, height, description, *parts, *dots, kind="chart")


def losses(points: Sequence[Loss], width: int = 448, height: int = 260) -> Markup:
    """Each measured loss with its 80% range. Those whose range misses the prediction are hollow."""
    most = max(0.05, *(point.predicted for point in points)) * 1.08
    # One wild store squashes no others: it is drawn at the edge.
    low = max(min(-0.02, *(point.low for point in points)), -0.75)
    high = max(most, *(point.high for point in points))
    x = Axis(-0.02 * most, most, _LEFT, width - 2 * _EDGE)
    y = Axis(low - 0.01, high + 0.01, height - _BELOW, _EDGE)
    parts = levels(x, y, _percent)
    for tick in x.ticks():
        parts += [
            line(x.at(tick), y.start, x.at(tick), y.end, "grid"),
            text(_percent(tick), x.at(tick), y.start + 12, "tick"),
        ]
    parts += [
        line(x.start, y.at(0), x.end, y.at(0), "none"),
        line(x.at(0), y.at(0), x.at(most), y.at(most), "zero"),
        text("Predicted loss", (x.start + x.end) / 2, height - 5),
        element("g", text("Measured loss", -(y.start + y.end) / 2, 9), transform="rotate(-90)"),
        *(
            line(x.at(p.predicted), y.at(p.low), x.at(p.predicted), y.at(p.high), "bar")
            for p in points
        ),
    ]
    for point in points:
        kind = "dot" if point.low <= point.predicted <= point.high else "dot outlier"
        title, at = element("title", truncated(point.name, 120)), x.at(point.predicted)
        parts.append(element("circle", title, cx=at, cy=y.at(point.measured), r=3, class_=kind))
    description = "Each neighbour's measured loss, with its 80% range, against its predicted loss"
    return picture(width, height, description, *parts, kind="chart")


def _percent(share: float) -> str:
    return typeset(f"{share:z.0%}")


def _dates(first: date, last: date) -> list[tuple[date, str]]:
    """The starts of months, as many apart as leaves room for their labels."""
    days = (first + timedelta(n) for n in range(-3, (last - first).days + 4))
    starts = [day for day in days if day.day == 1]
    if len(starts) < 2:
        return [(day, f"{day.day} {day:%b %Y}") for day in sorted({first, last})]
    apart = next((n for n in (1, 3, 6, 12, 24) if len(starts) <= n * _MOST_DATES), 60)
    return [(day, f"{day:%b %Y}") for day in starts if (12 * day.year + day.month - 1) % apart == 0]
