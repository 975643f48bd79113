"""What a market's printed maps share: its land, counties, border and places."""

import numpy as np
import shapely
from shapely.geometry import shape

from service.features.maps.geography import landmarks, zone_shapes
from service.reports.drawing.maps import Map
from warehouse.build.published import Build

_MOST_PLACES = 200


class Backdrop:
    def __init__(self, build: Build) -> None:
        self.zones, known = zone_shapes(build), landmarks(build)
        self.places = known["places"][:_MOST_PLACES]
        self._counties = np.array([shape(one["geometry"]) for one in known["counties"]["features"]])
        rings = known["border"]["coordinates"] if known["border"] else []
        self._border = [shapely.Polygon(ring) for ring in rings]
        self._buffer = self.zones[~build.zones.in_area]

    def draw_land(self, drawn: Map) -> None:
        drawn.areas(self.zones, "land")
        if len(self._counties):
            drawn.areas(self._counties, "border")
        self.mark_area(drawn)

    def mark_area(self, drawn: Map) -> None:
        """Mute the buffer, and draw the border between it and the area."""
        if self._border:
            drawn.areas(self._buffer, "buffer")
            drawn.areas(self._border, "area-border")
