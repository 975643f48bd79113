"""The outlines and land areas that scripts/draw_tracts.py estimates for the national tracts."""

from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import shapely
from numpy.typing import NDArray

from candy_engine.jit import Flags, Floats
from warehouse.market.home import BUNDLED

FILE = BUNDLED / "us" / "outlines.parquet"
BORDERLANDS = BUNDLED / "us" / "borderlands.wkb"
STEPS_A_DEGREE = 10_000  # coordinates are stored as integers
_LEVELS = ("polygons", "rings", "points")
Rows = NDArray[np.integer[Any]]


def tract_outlines(rows: Rows) -> Any:
    """Shapely geometries for these rows of `tables.tracts()`. They do not overlap."""
    if not len(rows):
        return np.empty(0, object)
    x, y = (_table()[axis].take(rows).combine_chunks() for axis in "xy")
    offsets = []
    for _ in _LEVELS:
        offsets.append(x.offsets.to_numpy())
        x, y = x.values, y.values
    points = np.column_stack([x, y]) / STEPS_A_DEGREE
    shapes = shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, points, offsets[::-1])
    whole = shapely.get_num_geometries(shapes) == 1
    shapes[whole] = shapely.get_geometry(shapes[whole], 0)
    return shapes


def tracts_meeting(bounds: tuple[float, float, float, float]) -> Rows:
    """The rows of the tracts whose own bounds meet these: west, south, east and north."""
    west, south, east, north = _bounds()
    across = (west <= bounds[2]) & (east >= bounds[0])
    return np.flatnonzero(across & (south <= bounds[3]) & (north >= bounds[1]))


def tract_land_km2(rows: Rows) -> Floats:
    """In each county they add up to its true land area."""
    km2: Floats = _table()["land_km2"].to_numpy()[rows]
    return km2


@cache
def borderlands() -> Any:
    """The parts of Canada and Mexico near the border, with Canada's side of the Great Lakes."""
    return shapely.from_wkb(BORDERLANDS.read_bytes())


def dissolved(shapes: Any, drawn: Flags) -> Any:
    """The union of zones' outlines. It is quick for drawn ones, which share their vertices."""
    parts = list(shapely.make_valid(shapes[~drawn]))
    if drawn.any():
        try:
            whole = shapely.coverage_union_all(shapes[drawn])
        except shapely.errors.GEOSException:
            whole = None
        if not shapely.is_valid(whole):  # some overlap, or meet away from a vertex
            whole = shapely.union_all(shapes[drawn])
        if not parts:
            return whole
        parts.append(whole)
    return shapely.union_all(parts)


@cache
def _bounds() -> list[Floats]:
    axes = []
    for axis in "xy":
        nested = _table()[axis].combine_chunks()
        starts = np.arange(len(nested))
        for _ in _LEVELS:
            starts, nested = nested.offsets.to_numpy()[starts], nested.values
        axes.append(nested.to_numpy() / STEPS_A_DEGREE)
    return [end.reduceat(axis, starts) for end in (np.minimum, np.maximum) for axis in axes]


@cache
def _table() -> pa.Table:
    return pq.read_table(pa.BufferReader(FILE.read_bytes()))
