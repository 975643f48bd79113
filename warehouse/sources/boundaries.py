"""The shapes of a market's tracts, each named for the place that covers most of it."""

from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import shapely

from warehouse.national.counties import County
from warehouse.sources.counties import boundary_path
from warehouse.sources.hosts import BOUNDARIES
from warehouse.sources.replies import as_features


def tract_shapes(counties: Mapping[str, County], year: int, skip: Collection[str]) -> pl.DataFrame:
    frames = [_of_state(state, counties, year, skip) for state in states_of(counties)]
    tracts = pl.concat(frames).sort("geoid")
    if empty := set(counties) - set(tracts["geoid"].str.head(5)):
        raise BOUNDARIES.error(f"the {year} file has no tract in {counties[min(empty)]}.")
    return tracts


def states_of(ids: Iterable[str]) -> list[str]:
    return sorted({code[:2] for code in ids})


def _of_state(
    state: str, counties: Mapping[str, County], year: int, skip: Collection[str]
) -> pl.DataFrame:
    rows = _features(year, state, "tract", ("GEOID", "ALAND"))
    kept = [one[:5] in counties and one not in skip for one in rows["GEOID"].to_pylist()]
    rows = rows.filter(pa.array(kept, pa.bool_()))
    ids, shapes = rows["GEOID"].to_pylist(), _shapes(rows)
    if shapely.is_missing(shapes).any():
        raise BOUNDARIES.error(f"tract {ids[shapely.is_missing(shapes).argmax()]} has no shape.")
    places = _features(year, state, "place", ("NAME",))
    names = covering_places(shapes, _shapes(places), places["NAME"].to_pylist())
    own = [counties[geoid[:5]] for geoid in ids]
    lon, lat = shapely.get_coordinates([_centre(shape) for shape in shapes]).round(6).T
    columns = {
        "geoid": ids,
        "county": [county.name for county in own],
        "place": [n or f"Unincorporated {c.full_name}" for n, c in zip(names, own, strict=True)],
        "land_km2": rows["ALAND"].to_numpy() / 1e6,
        "lon": lon,
        "lat": lat,
        "wkt": shapely.to_wkt(shapes, rounding_precision=6).tolist(),
    }
    text = dict.fromkeys(("geoid", "county", "place", "wkt"), pl.String())
    return pl.DataFrame(columns, schema_overrides=text)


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
    return BOUNDARIES.download(boundary_path(year, state, level), read)


def _shapes(rows: pa.Table) -> Any:
    return shapely.from_wkb(np.array(rows["wkb"].to_pylist(), object))
