"""The outlines of the market's territories, as a map draws them."""

import json
from collections import defaultdict
from typing import Any

import numpy as np
import pyproj
import shapely

from candy_engine.model.territories import Territories, Territory
from candy_engine.model.travel import EARTH_KM

_BEARINGS = np.linspace(0, 360, 49)
_DEGREES = 1e-4  # about 10 m
_SPHERE = pyproj.Geod(a=1000 * EARTH_KM, f=0)


def territories_content(territories: Territories) -> dict[str, Any]:
    lines = [_outline(one) for one in territories.all if one.wkb or one.radius_km]
    if not lines:
        return {}
    drawn = shapely.multilinestrings(shapely.get_parts(lines))
    return {"territories": json.loads(shapely.to_geojson(shapely.transform(drawn, _rounded)))}


def shapes_by_owner(territories: Territories) -> dict[str, Any]:
    """Each owner's territories as one GeoJSON MultiPolygon, whose parts may overlap."""
    parts: defaultdict[str, list[Any]] = defaultdict(list)
    for one in territories.all:
        if one.wkb:
            parts[one.owner] += [*shapely.get_parts(shapely.from_wkb(one.wkb).simplify(_DEGREES))]
        elif one.radius_km:
            parts[one.owner].append(shapely.Polygon(_outline(one)))
    whole = {owner: shapely.multipolygons(own) for owner, own in parts.items()}
    return {
        owner: json.loads(shapely.to_geojson(shapely.transform(shape, _rounded)))
        for owner, shape in whole.items()
    }


def _outline(territory: Territory) -> Any:
    if territory.wkb:
        return shapely.from_wkb(territory.wkb).simplify(_DEGREES).boundary
    start = np.full((3, len(_BEARINGS)), [[territory.lon], [territory.lat], [territory.radius_km]])
    lon, lat, _ = _SPHERE.fwd(start[0], start[1], _BEARINGS, 1000 * start[2])
    return shapely.linestrings(np.unwrap(lon, period=360), lat)


def _rounded(points: Any) -> Any:
    return points.round(5)
