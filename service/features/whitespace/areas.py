"""A market's counties or towns, and which of them a point lies in."""

import numpy as np
import shapely

from candy_engine.errors import InputError
from candy_engine.jit import Floats, Ints
from candy_engine.wording import by_reader
from service.features.maps.geography import zone_shapes
from service.features.planning.requests import By
from warehouse.build.published import Build
from warehouse.national.towns import NEAR, is_countryside

OUTSIDE = "Outside the area"
_UNNAMED = "Unnamed"


class Areas:
    """`of_zone` is a row of `names`, whose last is `OUTSIDE`: the buffer, and all beyond it."""

    def __init__(self, build: Build, by: By | None) -> None:
        zones = build.zones
        inside = np.flatnonzero(zones.in_area)
        counties, places = (zones.table[c].take(inside).to_pylist() for c in ("county", "place"))
        self.by: By = by or ("county" if len(set(counties)) > 1 or not any(places) else "town")
        own = counties if self.by == "county" else list(map(_town, places))
        if by and not any(own):
            column = "county" if by == "county" else "place"
            raise InputError(
                f"No zone has a {by}. Import zones with "
                + by_reader(f"a column `{column}`.", "a column for it.")
            )
        names, rows = np.unique([name or _UNNAMED for name in own], return_inverse=True)
        self.names: list[str] = [*names.tolist(), OUTSIDE]
        self.of_zone: Ints = np.full(len(zones), len(names))
        self.of_zone[inside] = rows
        self._build = build

    def of_points(self, lon: Floats, lat: Floats) -> Ints:
        """By the zone whose outline holds each, or else by the nearest outline."""
        found = np.full(len(lon), len(self.names) - 1)
        tree, points = shapely.STRtree(zone_shapes(self._build)), shapely.points(lon, lat)
        point, zone = tree.query_nearest(points, all_matches=False)
        found[point] = self.of_zone[zone]
        return np.where(self._build.zones.covers(lon, lat), found, len(self.names) - 1)


def _town(place: str | None) -> str | None:
    """The countryside near a town counts with it."""
    return place.removeprefix(NEAR) if place and is_countryside(place) else place
