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
STEPS_A_DEGREE = 10_000  # coordinates are stored as integers
Rows = NDArray[np.integer[Any]]


def tract_outlines(rows: Rows) -> Any:
    """Shapely geometries for these rows of `tables.tracts()`. They do not overlap."""
    if not len(rows):
        return np.empty(0, object)
    x, y = (_table()[axis].take(rows).combine_chunks() for axis in "xy")
    offsets = []
    for _ in ("polygons", "rings", "points"):
        offsets.append(x.offsets.to_numpy())
        x, y = x.values, y.values
    points = np.column_stack([x, y]) / STEPS_A_DEGREE
    shapes = shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, points, offsets[::-1])
    whole = shapely.get_num_geometries(shapes) == 1
    shapes[whole] = shapely.get_geometry(shapes[whole], 0)
    return shapes


def tract_land_km2(rows: Rows) -> Floats:
    """In each county they add up to its true land area."""
    km2: Floats = _table()["land_km2"].to_numpy()[rows]
    return km2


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
def _table() -> pa.Table:
    return pq.read_table(pa.BufferReader(FILE.read_bytes()))
