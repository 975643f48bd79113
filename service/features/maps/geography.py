"""What a map shows of a build whatever the scenario: outlines, place names and competitors.

A request may run on a wider build than the published one. A browser holds only the published
build's outlines, so those are what maps draw, and `drawn_rows` picks their values.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import shapely

from candy_engine.jit import Ints
from candy_engine.model.columns import floats
from candy_engine.model.zones import Zones
from service.core.caching import cached_per_build
from warehouse.build.published import Build
from warehouse.national.outlines import dissolved
from warehouse.national.states import STATES
from warehouse.national.towns import is_countryside

_DECIMALS = 6  # of a degree: about 10 cm
_MOST_COUNTIES = 400  # the lines between more would hide the colours
_CONTINENT_DEGREES = 60
_SLIVER = 5e-4  # square degrees, about 5 km²: a smaller hole is a pond, or a gap between outlines
_COMPACT = (",", ":")


def drawn_rows(build: Build) -> Ints:
    """The rows of the published build's zones among this build's."""
    if build.narrower is None:
        return np.arange(len(build.zones))
    return np.array([build.zones.row_of[geoid] for geoid in build.published.zones.ids])


@cached_per_build
def zones_geojson(build: Build) -> bytes:
    """The published zones in geoid order. Those of the buffer have `in_area`, which is false."""
    build = build.published
    rows = build.zones.table.select(["geoid", "place", "county"]).to_pylist()
    areas = land_km2(build)
    for at, row in enumerate(rows):
        row["land_km2"] = areas[at] if areas else None
    for at in np.flatnonzero(~build.zones.in_area).tolist():
        rows[at]["in_area"] = False
    return _geojson(zone_shapes(build), rows)


@cached_per_build
def hexes_geojson(build: Build) -> bytes:
    """The cells in the order of their ids, shaped as the zones are: a cell's `geoid` is its id."""
    named = build.tables["hexes"].select(["h3", "place", "county"])
    return _geojson(hex_shapes(build), named.rename_columns({"h3": "geoid"}).to_pylist())


def areas_geojson(build: Build, areas: Mapping[str, Ints]) -> Any:
    """Named groups of rows of the zones, each shaped as one zone whose `geoid` is its name."""
    outlines = _land_of(build.zones, zone_shapes(build), list(areas.values()))
    rows = [{"geoid": name, "place": name, "county": None} for name in areas]
    return json.loads(_geojson(outlines, rows))


@cached_per_build
def landmarks(build: Build) -> dict[str, Any]:
    """The area's counties, border and places, and the competitors. Callers share the result."""
    return landmarks(build.published) if build.narrower else json.loads(landmarks_json(build))


def landmarks_json(build: Build) -> bytes:
    """The counties are JSON from the start, as a country's take a while to parse."""
    build = build.published
    zones, shapes = build.zones, zone_shapes(build)
    others = {
        "places": _places(zones),
        "competitors": build.tables["competitors"].select(["id", "name", "lon", "lat"]).to_pylist(),
        "border": None if zones.in_area.all() else _border(zones, shapes),
        "frame": _frame(zones, shapes),
    }
    return b'{"counties": %s, %s' % (_counties(zones, shapes), json.dumps(others).encode()[1:])


def land_km2(build: Build) -> list[float] | None:
    """Each zone's area, if all are known. A zone that is all water counts as a hectare."""
    areas = build.zones.table["land_km2"]
    return None if areas.null_count else list(np.maximum(areas.to_numpy(), 0.01).tolist())


def zone_shapes(build: Build) -> Any:
    """An array of Shapely geometries in geoid order."""
    return shapely.from_wkb(build.zones.table["geometry"].to_pylist())


def hex_shapes(build: Build) -> Any:
    return shapely.from_wkb(build.tables["hexes"]["geometry"].to_pylist())


def _geojson(shapes: Any, rows: Sequence[dict[str, Any]]) -> bytes:
    encode = json.JSONEncoder(separators=_COMPACT).encode
    features = ",".join(
        f'{{"type":"Feature","properties":{encode(row)},"geometry":{geometry}}}'
        for row, geometry in zip(rows, _geometries(shapes), strict=True)
    )
    return f'{{"type":"FeatureCollection","features":[{features}]}}'.encode()


def _geometries(shapes: Any) -> Any:
    rounded = shapely.transform(shapes, lambda points: points.round(_DECIMALS))
    return shapely.to_geojson(shapely.orient_polygons(rounded))


def _rows_by(zones: Zones, names: pa.ChunkedArray) -> dict[str, Ints]:
    """The rows of the area's zones that have each name."""
    rows = pa.table({"name": names, "row": np.arange(len(zones))}).filter(zones.in_area)
    groups = rows.group_by("name", use_threads=False).aggregate([("row", "list")]).sort_by("name")
    pairs = zip(groups["name"].to_pylist(), groups["row_list"], strict=True)
    return {name: own.values.to_numpy() for name, own in pairs if name}


def _land_of(zones: Zones, shapes: Any, groups: Sequence[Any]) -> Any:
    drawn, shapes = floats(zones.table, "outline_drawn") > 0, shapes.copy()
    shapes[~drawn] = shapely.make_valid(shapes[~drawn], method="structure", keep_collapsed=False)
    return np.array([dissolved(shapes[rows], drawn[rows]) for rows in groups], object)


def _counties(zones: Zones, shapes: Any) -> bytes:
    """The area's counties or, where it has very many, its states, as GeoJSON."""
    groups = _rows_by(zones, zones.table["county"])
    if len(groups) > _MOST_COUNTIES:
        states = [STATES.get(geoid[:2]) if len(geoid) >= 11 else None for geoid in zones.ids]
        if all(states):
            groups = _rows_by(zones, pa.chunked_array([[state and state.name for state in states]]))
    outlines = _land_of(zones, shapes, list(groups.values()))
    return _geojson(outlines, [{"name": name} for name in groups])


def _border(zones: Zones, shapes: Any) -> Any:
    """The lines around the area, as a GeoJSON MultiLineString."""
    rings = shapely.get_rings(shapely.get_parts(_land_of(zones, shapes, [zones.in_area])))
    areas = shapely.area(shapely.polygons(rings))
    return json.loads(
        _geometries(shapely.multilinestrings(rings[areas >= min(_SLIVER, max(areas))]))
    )


def _frame(zones: Zones, shapes: Any) -> list[float] | None:
    """The bounds to open a map on, where those are not all the zones'.

    It leaves out the buffer, and the few far zones of a large area, such as Alaska's and Hawaii's.
    """
    framed = zones.in_area.copy()
    points = np.column_stack([zones.lon, zones.lat])
    if np.ptp(zones.lon[framed]) > _CONTINENT_DEGREES:
        low, high = np.percentile(points[framed], [1, 99], axis=0)
        near = framed & (abs(points - (low + high) / 2) <= 0.75 * (high - low)).all(axis=1)
        framed = near if near.sum() >= 0.98 * framed.sum() else framed
    return None if framed.all() else list(shapely.total_bounds(shapes[framed]).tolist())


def _places(zones: Zones) -> list[dict[str, Any]]:
    """Each at its zones' center of population, the largest first."""
    coded = zones.table["place"].filter(zones.in_area).fill_null("").combine_chunks()
    coded = coded.dictionary_encode()
    place, people = coded.indices.to_numpy(), np.nan_to_num(zones.pop[zones.in_area])
    totals = np.bincount(place, people)
    weights = np.where(totals[place] > 0, people, 1)
    lon, lat = (
        (np.bincount(place, weights * axis[zones.in_area]) / np.bincount(place, weights)).tolist()
        for axis in (zones.lon, zones.lat)
    )
    places = [
        {"name": name, "lon": round(x, 6), "lat": round(y, 6), "population": round(total)}
        for name, x, y, total in zip(
            coded.dictionary.to_pylist(), lon, lat, totals.tolist(), strict=True
        )
        if name and not is_countryside(name)  # the land between towns has no middle to label
    ]
    return sorted(places, key=lambda one: (-one["population"], one["name"]))
