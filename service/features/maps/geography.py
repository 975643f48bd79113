"""What a map shows of a build whatever the scenario: outlines, place names and competitors."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import shapely

from warehouse.build.published import Build

Kept = TypeVar("Kept")
_DECIMALS = 6  # of a degree: about 10 cm


def once_a_build(make: Callable[[Build], Kept]) -> Callable[[Build], Kept]:
    kept: WeakKeyDictionary[Build, Kept] = WeakKeyDictionary()

    @wraps(make)
    def get(build: Build) -> Kept:
        if build not in kept:
            kept[build] = make(build)
        return kept[build]

    return get


@once_a_build
def zones_geojson(build: Build) -> bytes:
    """The zones in geoid order, as outlines, or as points where a market has none."""
    rows = build.zones.table.select(["geoid", "place", "county"]).to_pylist()
    areas = land_km2(build)
    for at, row in enumerate(rows):
        row["land_km2"] = areas[at] if areas else None
    collection = _collection(zip(zone_shapes(build), rows, strict=True))
    return json.dumps(collection, separators=(",", ":")).encode()


@once_a_build
def hexes_geojson(build: Build) -> bytes:
    """The cells in the order of their ids, shaped as the zones are: a cell's `geoid` is its id."""
    named = build.tables["hexes"].select(["h3", "place", "county"])
    rows = named.rename_columns({"h3": "geoid"}).to_pylist()
    collection = _collection(zip(hex_shapes(build), rows, strict=True))
    return json.dumps(collection, separators=(",", ":")).encode()


@once_a_build
def landmarks(build: Build) -> dict[str, Any]:
    """County outlines, places with the largest first, and competitors. Callers share the result."""
    competitors = build.tables["competitors"].select(["id", "name", "lon", "lat"]).to_pylist()
    return {"counties": _counties(build), "places": _places(build), "competitors": competitors}


def land_km2(build: Build) -> list[float] | None:
    """Each zone's area, if all are known. A zone that is all water counts as a hectare."""
    areas = build.zones.table["land_km2"]
    return None if areas.null_count else [max(area, 0.01) for area in areas.to_pylist()]


def zone_bounds(build: Build) -> list[float]:
    """West, south, east and north of the outlines."""
    return [float(edge) for edge in shapely.total_bounds(zone_shapes(build))]


def zone_shapes(build: Build) -> Any:
    """An array of Shapely geometries in geoid order."""
    return shapely.from_wkb(build.zones.table["geometry"].to_pylist())


def hex_shapes(build: Build) -> Any:
    return shapely.from_wkb(build.tables["hexes"]["geometry"].to_pylist())


def _collection(features: Iterable[tuple[Any, dict[str, Any]]]) -> dict[str, Any]:
    return {
        "type": "FeatureCollection",
        "features": [
            {"type": "Feature", "properties": properties, "geometry": _geometry(shape)}
            for shape, properties in features
        ],
    }


def _geometry(shape: Any) -> Any:
    rounded = shapely.transform(shape, lambda points: points.round(_DECIMALS))
    return json.loads(shapely.to_geojson(shapely.orient_polygons(rounded)))


def _rows_by(build: Build, column: str) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, name in enumerate(build.zones.table[column].to_pylist()):
        if name:
            rows[name].append(row)
    return dict(sorted(rows.items()))


def _counties(build: Build) -> dict[str, Any]:
    shapes = shapely.make_valid(zone_shapes(build), method="structure", keep_collapsed=False)
    outlined = (shapely.get_dimensions(shapes) == 2) & ~shapely.is_empty(shapes)
    return _collection(
        (shapely.union_all(shapes[rows][outlined[rows]]), {"name": name})
        for name, rows in _rows_by(build, "county").items()
        if outlined[rows].any()
    )


def _places(build: Build) -> list[dict[str, Any]]:
    zones, places = build.zones, []
    people = np.nan_to_num(zones.pop)
    for name, rows in _rows_by(build, "place").items():
        if name.startswith("Unincorporated "):  # what is left of a county has no middle to label
            continue
        weights = people[rows] if people[rows].any() else None
        lon, lat = (np.average(axis[rows], weights=weights) for axis in (zones.lon, zones.lat))
        places.append(
            {
                "name": name,
                "lon": round(float(lon), _DECIMALS),
                "lat": round(float(lat), _DECIMALS),
                "population": round(float(people[rows].sum())),
            }
        )
    return sorted(places, key=lambda place: place["population"], reverse=True)
