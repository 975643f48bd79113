"""The shapes of a market's tracts, each named for the place that covers most of it."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import shapely

from warehouse.national.counties import County
from warehouse.sources.downloads import download
from warehouse.sources.hosts import BOUNDARIES
from warehouse.sources.replies import as_features


def boundary_path(year: int, state: str, level: str) -> str:
    return f"geo/tiger/GENZ{year}/shp/cb_{year}_{state}_{level}_500k.zip"


def states_of(ids: Iterable[str]) -> list[str]:
    return sorted({code[:2] for code in ids})


def tract_shapes(state: str, counties: Mapping[str, County], year: int) -> pl.DataFrame:
    """The tracts of those counties that are in the state, each with its centroid."""
    rows = _features(year, state, "tract", ("GEOID", "ALAND"))
    rows = rows.filter(pa.array([one[:5] in counties for one in rows["GEOID"].to_pylist()], "bool"))
    ids, shapes = rows["GEOID"].to_pylist(), _shapes(rows)
    if empty := {code for code in counties if code[:2] == state} - {one[:5] for one in ids}:
        raise BOUNDARIES.error(f"the {year} file has no tract in {counties[min(empty)]}.")
    if shapely.is_missing(shapes).any():
        raise BOUNDARIES.error(f"tract {ids[shapely.is_missing(shapes).argmax()]} has no shape.")
    lon, lat = shapely.get_coordinates([_centre(shape) for shape in shapes]).round(6).T
    columns = {
        "geoid": ids,
        "land_km2": rows["ALAND"].to_numpy() / 1e6,
        "lon": lon,
        "lat": lat,
        "wkt": shapely.to_wkt(shapes, rounding_precision=6).tolist(),
    }
    return pl.DataFrame(columns)


def tract_places(tracts: pl.DataFrame, counties: Mapping[str, County], year: int) -> pl.DataFrame:
    """The place of each of one state's `tract_shapes`."""
    ids, shapes = tracts["geoid"].to_list(), shapely.from_wkt(tracts["wkt"].to_numpy())
    places = _features(year, ids[0][:2], "place", ("NAME",))
    names = covering_places(shapes, _shapes(places), places["NAME"].to_pylist())
    outside = (f"Unincorporated {counties[geoid[:5]].full_name}" for geoid in ids)
    named = [name or other for name, other in zip(names, outside, strict=True)]
    return pl.DataFrame({"geoid": ids, "place": named})


def covering_places(tracts: Any, places: Any, names: list[str]) -> list[str | None]:
    """For each tract the place with most of its area, unless more of it lies in no place."""
    tracts, places = shapely.make_valid(tracts), shapely.make_valid(places)
    tract, place = shapely.STRtree(places).query(tracts, "intersects")
    shared = shapely.area(shapely.intersection(tracts[tract], places[place]))
    uncovered = shapely.area(tracts) - np.bincount(tract, shared, len(tracts))
    found: list[str | None] = [None] * len(tracts)
    for pair in np.argsort(shared, kind="stable"):
        if shared[pair] > 0 and shared[pair] >= uncovered[tract[pair]]:
            found[tract[pair]] = names[place[pair]]
    return found


def _centre(shape: Any) -> Any:
    west, _, east, _ = shape.bounds
    if east - west > 180:  # the Aleutians lie either side of the date line
        shape = max(shapely.get_parts(shape), key=shapely.area)
    return shape.centroid


def _features(year: int, state: str, level: str, columns: tuple[str, ...]) -> pa.Table:
    read = partial(as_features, BOUNDARIES, columns=columns)
    return download(BOUNDARIES, boundary_path(year, state, level), read)


def _shapes(rows: pa.Table) -> Any:
    return shapely.from_wkb(np.array(rows["wkb"].to_pylist(), object))
