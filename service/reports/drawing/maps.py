"""A vector map: shapes, markers, labels that do not overlap, and a scale bar."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import shapely
from markupsafe import Markup

from candy_engine.analysis.rings import flat_km
from candy_engine.jit import Floats
from candy_engine.model.travel import EARTH_KM, KM_A_MILE
from service.features.maps.ramps import Classes
from service.reports.drawing.svg import element, line, picture, text, truncated

_PATH_UNITS = 10  # to a pixel: whole numbers make paths half as long
_MARGIN = 12
_LANDMARKS = 8
_LETTER_WIDTH, _LINE_HEIGHT, _LONGEST_LABEL = 4.9, 10, 22
_MARKERS = {
    "rival": "m0-4.2 4 7h-8z",
    "store": "m-3.5-3.5h7v7h-7z",
    "site": "m0-9 2.6 5.6 6 .7-4.4 4.2 1.2 6-5.4-3-5.4 3 1.2-6-4.4-4.2 6-.7z",
    "center": "m0-6 6 6-6 6-6-6z",
    "opens": "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
    "closes": "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
    "move": "m-6 0h12",
}
Box = tuple[float, float, float, float]


class Figure(NamedTuple):
    svg: Markup
    legend: list[tuple[str, str]]


class Map:
    """Later shapes lie on top. A label is left out if it would overlap an earlier one."""

    def __init__(
        self, lon: float, lat: float, km_per_pixel: float, width: int, height: int
    ) -> None:
        self._centre, self._km_per_pixel = (lon, lat), km_per_pixel
        self._width, self._height = width, height
        self._drawn: list[Markup] = []
        self._labels: list[Markup] = []
        self._taken: list[Box] = [(0, height - 24, width / 3, height)]  # the scale bar

    @classmethod
    def around(cls, lon: float, lat: float, km: float, width: int, height: int) -> Self:
        return cls(lon, lat, km / (min(width, height) / 2 - _MARGIN), width, height)

    @classmethod
    def fitting(cls, shapes: Any, width: int, height: int, least_km: float = 2) -> Self:
        west, south, east, north = shapely.total_bounds(shapes)
        lon, lat = (west + east) / 2, (south + north) / 2
        across, up = abs(flat_km(shapely.get_coordinates(shapes), lon, lat)).max(axis=0)
        scales = (across / (width / 2 - _MARGIN), max(up, least_km) / (height / 2 - _MARGIN))
        return cls(lon, lat, max(scales), width, height)

    def areas(self, shapes: Any, kind: str, fill: str | None = None) -> None:
        """Polygons as one path."""
        flat = shapely.transform(self._in_view(np.asarray(shapes)), self._pixels)
        flat = shapely.simplify(flat, 0.25)
        if path := "".join(map(_path, shapely.get_rings(shapely.get_parts(flat)))):
            scale = f"scale({1 / _PATH_UNITS})"
            self._drawn.append(element("path", d=path, class_=kind, fill=fill, transform=scale))

    def classes(self, shapes: Any, classes: Classes, kind: str = "zone") -> None:
        for at, color in enumerate(classes.colors):
            self.areas(shapes[classes.of == at], kind, color)

    def ring(self, miles: float) -> None:
        """A circle about the map's centre."""
        x, y, radius = self._width / 2, self._height / 2, miles * KM_A_MILE / self._km_per_pixel
        self._drawn.append(element("circle", cx=x, cy=y, r=radius, class_="ring"))
        self._label(f"{miles:g} mi", [(x, y - radius + 3)], "ring")

    def markers(self, points: Sequence[tuple[float, float]], kind: str) -> None:
        shown = [
            (x, y) for x, y in self._pixels(np.reshape(points, (-1, 2))) if self._contains(x, y)
        ]
        if kind in ("site", "store", "center"):
            self._taken += [(x - 5, y - 5, x + 5, y + 5) for x, y in shown]
        if path := "".join(f"M{x:.1f} {y:.1f}{_MARKERS[kind]}" for x, y in shown):
            self._drawn.append(element("path", d=path, class_=kind))

    def link(self, start: tuple[float, float], end: tuple[float, float], kind: str) -> None:
        self._drawn.append(line(*self._pixel(*start), *self._pixel(*end), kind))

    def badge(self, lon: float, lat: float, number: int, kind: str = "") -> None:
        """A numbered disc on its point, or beside it with a leader if another is in the way."""
        (x, y), radius = self._pixel(lon, lat), 6.5 if number < 100 else 8.5
        turns = [(reach, step * math.pi / 4) for reach in (16, 30) for step in range(8)]
        spots = [(x + r * math.cos(a), y - r * math.sin(a)) for r, a in [(0, 0), *turns]]
        boxes = [(at - radius, up - radius, at + radius, up + radius) for at, up in spots]
        at, up = spots[self._first_free(boxes) or 0]
        if (at, up) != (x, y):
            self._drawn += [line(x, y, at, up, "leader"), element("circle", cx=x, cy=y, r=1.5)]
        disc = element("circle", cx=at, cy=up, r=radius)
        self._labels.append(element("g", disc, text(str(number), at, up + 2.8), class_=kind))

    def label(self, lon: float, lat: float, words: str, kind: str, *, aside: bool = False) -> None:
        """A name at or beside a point, if there is room for it."""
        (x, y), words = self._pixel(lon, lat), truncated(words, _LONGEST_LABEL)
        side = len(words) * _LETTER_WIDTH / 2 + 7
        beside = [(x, y + 14), (x, y - 8), (x + side, y + 3), (x - side, y + 3)]
        farther = [(x, y + 26), (x, y - 20), (x + side + 14, y + 3), (x - side - 14, y + 3)]
        on_it = [(x, y + 3), *(beside + farther) * aside]
        if self._contains(x, y):
            self._label(words, on_it if kind == "place" else beside, kind)

    def name_places(self, places: Sequence[dict[str, Any]]) -> None:
        """The largest come first, and may stand aside, as stores tend to lie on them."""
        for at, place in enumerate(places):
            self.label(place["lon"], place["lat"], place["name"], "place", aside=at < _LANDMARKS)

    def figure(self, description: str, classes: Classes | None = None) -> Figure:
        parts = [*self._drawn, *self._labels, self._scale_bar()]
        svg = picture(self._width, self._height, description, *parts, kind="map")
        return Figure(svg, classes.legend if classes else [])

    def _label(self, words: str, spots: list[tuple[float, float]], kind: str) -> None:
        half = len(words) * _LETTER_WIDTH / 2
        boxes = [(x - half, y + 2 - _LINE_HEIGHT, x + half, y + 2) for x, y in spots]
        if (free := self._first_free(boxes)) is not None:
            self._labels.append(text(words, *spots[free], f"label {kind}-name"))

    def _first_free(self, boxes: list[Box]) -> int | None:
        """Take the first box that is on the map and clear of the others."""
        for at, (left, top, right, bottom) in enumerate(boxes):
            clear = (right < a or c < left or bottom < b or d < top for a, b, c, d in self._taken)
            if self._contains(left, top) and self._contains(right, bottom) and all(clear):
                self._taken.append(boxes[at])
                return at
        return None

    def _scale_bar(self) -> Markup:
        most = self._width / 4 * self._km_per_pixel / KM_A_MILE
        power = 10 ** math.floor(math.log10(most))
        miles = max(step * power for step in (1, 2, 5) if step * power <= most)
        length, y = miles * KM_A_MILE / self._km_per_pixel, self._height - 8
        bar = element("path", d=f"M8 {y - 3}v3h{length:.1f}v-3", class_="scale")
        words = f"{miles:g} mi · {miles * KM_A_MILE:,.{1 if miles < 5 else 0}f} km"
        return bar + text(words, 8, y - 6, "label", "start")

    def _pixels(self, points: Floats) -> Floats:
        km = flat_km(points, *self._centre)
        pixels: Floats = km * (1, -1) / self._km_per_pixel + (self._width / 2, self._height / 2)
        return pixels

    def _pixel(self, lon: float, lat: float) -> tuple[float, float]:
        x, y = self._pixels(np.array([[lon, lat]]))[0]
        return x, y

    def _contains(self, x: float, y: float) -> bool:
        return 0 <= x <= self._width and 0 <= y <= self._height

    def _in_view(self, shapes: Any) -> Any:
        return shapes[self.shows(shapes)]

    def shows(self, shapes: Any) -> Any:
        """Whether any of each shape may be in view."""
        lon, lat = self._centre
        degrees = math.degrees(0.55 * self._km_per_pixel / EARTH_KM)
        up = degrees * self._height
        across = degrees * self._width / math.cos(math.radians(min(abs(lat) + up, 89)))
        west, south, east, north = shapely.bounds(shapes).T
        seen = (west < lon + across) & (east > lon - across) & (south < lat + up)
        return seen & (north > lat - up)


def marker_key(kind: str) -> Markup:
    """A marker by itself, for a legend."""
    size = 20 if kind == "site" else 12
    mark = element("path", d=f"M{size / 2} {size / 2}{_MARKERS[kind]}", class_=kind)
    return picture(size, size, None, mark, kind="key")


def _path(ring: Any) -> str:
    points = (shapely.get_coordinates(ring)[:-1] * _PATH_UNITS).round().astype(int)
    if not len(points):
        return ""
    steps = " ".join(map(str, np.diff(points, axis=0).ravel())).replace(" -", "-")
    return f"M{points[0, 0]} {points[0, 1]}l{steps}z"
