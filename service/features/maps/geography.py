"""What a map shows of a build whatever the scenario: outlines, place names and competitors."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely

from service.core.caching import cached_per_build
from service.features.places.gazetteer import center_of_population
from warehouse.build.published import Build
from warehouse.national.towns import is_countryside

_DECIMALS = 6  # of a degree: about 10 cm


@cached_per_build
def zones_geojson(build: Build) -> bytes:
    """The zones in geoid order, as outlines, or as points where a market has none."""
    rows = build.zones.table.select(["geoid", "place", "county"]).to_pylist()
    areas = land_km2(build)
    for at, row in enumerate(rows):
        row["land_km2"] = areas[at] if areas else None
    return _geojson(zone_shapes(build), rows)


@cached_per_build
def hexes_geojson(build: Build) -> bytes:
    """The cells in the order of their ids, shaped as the zones are: a cell's `geoid` is its id."""
    named = build.tables["hexes"].select(["h3", "place", "county"])
    return _geojson(hex_shapes(build), named.rename_columns({"h3": "geoid"}).to_pylist())


@cached_per_build
def landmarks(build: Build) -> dict[str, Any]:
    """County outlines, places with the largest first, and competitors. Callers share the result."""
    competitors = build.tables["competitors"].select(["id", "name", "lon", "lat"]).to_pylist()
    return {"counties": _counties(build), "places": _places(build), "competitors": competitors}


def land_km2(build: Build) -> list[float] | None:
    """Each zone's area, if all are known. A zone that is all water counts as a hectare."""
    areas = build.zones.table["land_km2"]
    return None if areas.null_count else [max(area, 0.01) for area in areas.to_pylist()]


def zone_shapes(build: Build) -> Any:
    """An array of Shapely geometries in geoid order."""
    return shapely.from_wkb(build.zones.table["geometry"].to_pylist())


def hex_shapes(build: Build) -> Any:
    return shapely.from_wkb(build.tables["hexes"]["geometry"].to_pylist())


def _geojson(shapes: Any, rows: list[dict[str, Any]]) -> bytes:
    return json.dumps(_collection(zip(shapes, rows, strict=True)), separators=(",", ":")).encode()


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
    places: list[dict[str, Any]] = []
    for name, rows in _rows_by(build, "place").items():
        if not is_countryside(name):  # the land between towns has no middle to label
            lon, lat = center_of_population(build.zones, rows)
            people = round(float(np.nansum(build.zones.pop[rows])))
            places.append({"name": name, "lon": lon, "lat": lat, "population": people})
    return sorted(places, key=lambda place: place["population"], reverse=True)
