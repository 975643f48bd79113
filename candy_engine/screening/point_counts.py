"""Adding to a table of cells what stands in them: shops, our stores and other places."""

import h3.api.basic_int as h3
import numpy as np
import pyarrow as pa
import shapely

from candy_engine.jit import Floats, Ints
from candy_engine.model.columns import floats
from candy_engine.model.travel import EARTH_KM
from candy_engine.screening import grid


def cell_shapes(cells: Ints) -> pa.Table:
    """Each cell's centre and outline."""
    lon, lat = grid.centres(cells)
    outlines = pa.array(shapely.to_wkb(grid.outlines(cells)), pa.binary())
    return pa.table({"lon": lon, "lat": lat, "wkb": outlines})


def nearest_shops(shapes: pa.Table, shops: pa.Table) -> pa.Table:
    """The km from each cell's centre to the nearest shop."""
    km = _nearest_km(floats(shapes, "lon"), floats(shapes, "lat"), shops)
    return pa.table({"dist_nearest_shop_km": pa.array(km, from_pandas=True)})


def with_places(
    hexes: pa.Table, shops: pa.Table, stores: pa.Table, other_places: pa.Table
) -> pa.Table:
    """The cells, which are in order of id, with their counts. A point in none is not counted.

    Cells that come with counts of shops keep them unless `shops` has rows.
    """
    cells = grid.cell_ids(hexes["h3"].to_pylist())
    found = {"n_stores": _count(cells, stores)}
    found["n_places"] = _count(cells, other_places) + (0 if other_places.num_rows else np.nan)
    if counts_shops(hexes, shops):
        found["n_shops"] = _count(cells, shops)
        found["n_chain"] = _count(cells, shops.filter(shops["chain"]))
        found["n_indep"] = found["n_shops"] - found["n_chain"]
    found["n_shops_ring1"] = _around(cells, found.get("n_shops", floats(hexes, "n_shops")))
    return pa.table(
        {name: hexes[name] for name in hexes.column_names}
        | {name: pa.array(values, from_pandas=True) for name, values in found.items()}
    )


def counts_shops(hexes: pa.Table, shops: pa.Table) -> bool:
    return bool(shops.num_rows) or "n_shops" not in hexes.column_names


def _count(cells: Ints, points: pa.Table) -> Floats:
    at = grid.cells_at(
        floats(points, "lon"), floats(points, "lat"), h3.get_resolution(int(cells[0]))
    )
    rows = grid.rows_of(cells, at)
    return np.bincount(rows[rows >= 0], minlength=len(cells)).astype(np.float64)


def _around(cells: Ints, counts: Floats) -> Floats:
    """Each cell's count with its neighbours'. Few cells have any, so those hand theirs out."""
    given = np.flatnonzero(counts)
    rows = grid.rows_of(cells, grid.disks(cells[given], 1))
    amounts = np.broadcast_to(counts[given, None], rows.shape)
    return np.bincount(rows[rows >= 0], amounts[rows >= 0], len(cells)).astype(np.float64)


def _nearest_km(lon: Floats, lat: Floats, shops: pa.Table) -> Floats:
    if not shops.num_rows:
        return np.full(len(lon), np.nan)
    from scipy.spatial import KDTree

    tree = KDTree(_on_sphere(floats(shops, "lon"), floats(shops, "lat")))
    km: Floats = 2 * EARTH_KM * np.arcsin((tree.query(_on_sphere(lon, lat))[0] / 2).clip(max=1))
    return km


def _on_sphere(lon: Floats, lat: Floats) -> Floats:
    lon, lat = np.radians(lon), np.radians(lat)
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
