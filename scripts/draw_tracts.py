"""Remake warehouse/bundled/us/outlines.parquet from the Census Bureau's county boundaries.

    python scripts/draw_tracts.py cb_2016_us_county_500k.shp

Each county is divided among its tracts by the Voronoi cells of their centers of population, and its
true land area is shared among them by the cells' areas. Neighbours share their vertices exactly, so
any set of outlines dissolves quickly.
"""

import sys
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import shapely

from warehouse.national import tables
from warehouse.national.outlines import FILE, STEPS_A_DEGREE
from warehouse.national.voronoi import areas_km2, from_mercator, to_mercator, voronoi_cells

GRID = 1 / STEPS_A_DEGREE
TOLERANCE = 0.004  # degrees, to which the counties are simplified
ISLET = 1e-4  # square degrees, about 1 km²
FOOTHOLD = 0.001  # degrees around a center of population that lies outside its county's outline


def county_shapes(path: str, codes: set[str], points: Any) -> tuple[list[str], Any]:
    """Without empty islets, or the far Aleutians, which would stretch maps round the world."""
    _, table = pyogrio.read_arrow(path, columns=["GEOID"])
    states = {code[:2] for code in codes}
    table = table.filter([code[:2] in states for code in table["GEOID"].to_pylist()])
    shapes = shapely.coverage_simplify(shapely.from_wkb(table["wkb_geometry"]), TOLERANCE)
    parts, county = shapely.get_parts(shapes, return_index=True)
    kept = (shapely.area(parts) > ISLET) & (shapely.bounds(parts)[:, 0] < 0)
    kept[shapely.STRtree(parts).query(points, "intersects")[1]] = True
    return table["GEOID"].to_pylist(), shapely.multipolygons(parts[kept], indices=county[kept])


def draw(path: str, tracts: pl.DataFrame) -> Any:
    at = tracts.select("lon", "lat").to_numpy()
    points, codes = shapely.points(at), tracts["geoid"].str.head(5).to_list()
    known, counties = county_shapes(path, set(codes), points)
    row_of = {code: row for row, code in enumerate(known)}
    home = np.array([row_of.get(code, -1) for code in codes])
    # Connecticut and part of Alaska have new codes, but their tracts lie in the old counties.
    home[home < 0] = shapely.STRtree(counties).nearest(points[home < 0])
    on_land = ~tracts.select(is_water()).to_series().to_numpy()

    pieces, owners = [], []
    for county, shape in enumerate(counties):
        rows = np.flatnonzero((home == county) & on_land)
        cells = voronoi_cells(to_mercator(at[rows]), shapely.transform(shape, to_mercator))
        pieces += list(shapely.intersection(shapely.transform(cells, from_mercator), shape))
        owners += list(rows)
    inside = np.zeros(len(at), np.bool_)
    inside[owners] = shapely.contains(np.array(pieces), points[owners])
    pieces += list(shapely.buffer(points[~inside], FOOTHOLD, quad_segs=1))
    owners += list(np.flatnonzero(~inside))

    lines = shapely.union_all(shapely.boundary(shapely.get_parts(pieces)), grid_size=GRID)
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(lines)))
    middles = shapely.point_on_surface(faces)
    face, piece = shapely.STRtree(pieces).query(middles, "dwithin", distance=GRID)
    # Of the pieces that hold a face the last wins, so a foothold is cut out of its neighbour.
    order = np.lexsort((piece, -shapely.distance(middles[face], np.array(pieces)[piece])))
    owner = np.full(len(faces), -1)
    owner[face[order]] = np.array(owners)[piece[order]]
    groups = pl.DataFrame({"owner": owner}).with_row_index().filter(pl.col("owner") >= 0)
    groups = groups.group_by("owner").agg("index").sort("owner")
    assert len(groups) == len(tracts), "A tract has no outline."
    shapes = np.array([shapely.union_all(faces[rows]) for rows in groups["index"].to_list()])
    return shapely.orient_polygons(shapely.normalize(shapes))


def is_water() -> pl.Expr:
    """The Census numbers tracts that are all water from 9900."""
    return pl.col("geoid").str.slice(5, 2) == "99"


def main(path: str) -> None:
    tracts = tables.tracts()
    shapes = draw(path, tracts)
    true_land = dict(tables.counties().select("fips", "land_km2").rows())
    county, drawn = pl.col("geoid").str.head(5), pl.lit(pl.Series(areas_km2(shapes))) * ~is_water()
    land = tracts.with_columns(drawn=drawn).select(
        county.replace_strict(true_land) * pl.col("drawn") / pl.col("drawn").sum().over(county)
    )
    _, points, offsets = shapely.to_ragged_array(shapes)
    columns = {"land_km2": land.to_series().round(3).to_arrow()}
    for name, axis in zip(("x", "y"), points.T, strict=True):
        nested = pa.array(np.round(axis * STEPS_A_DEGREE).astype(np.int32))
        for starts in offsets:
            nested = pa.ListArray.from_arrays(starts, nested)
        columns[name] = nested
    pq.write_table(
        pa.table(columns),
        FILE,
        compression="zstd",
        compression_level=19,
        use_dictionary=False,
        column_encoding={axis + ".list.element" * 3: "DELTA_BINARY_PACKED" for axis in "xy"},
    )


if __name__ == "__main__":
    main(sys.argv[1])
