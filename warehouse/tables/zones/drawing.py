"""Outlines and land areas for zones that are only points.

A national tract has the cell that is bundled with it, so its outline is the same in every market.
Other Census zones, such as block groups, divide the land of the tracts that they stand for. Any
other zones are drawn among themselves.
"""

from typing import Any

import numpy as np
import polars as pl
import shapely

from candy_engine.jit import Flags, Floats
from warehouse.national import tables
from warehouse.national.counties import CONNECTICUT
from warehouse.national.coverage import are_census_zones, covered_tracts
from warehouse.national.nearby import in_space
from warehouse.national.outlines import Rows, tract_land_km2, tract_outlines
from warehouse.national.voronoi import (
    KM_A_DEGREE,
    areas_km2,
    from_mercator,
    to_mercator,
    voronoi_cells,
)

_SAME_TRACT_DEGREES = 5  # between a tract's centroid and its people, which in Alaska can be far
_LONE_KM = 1.0
_RADIUS_KM = (0.05, 25.0)
# In units of a zone's spacing: how far it reaches outward, and how far to meet its neighbours.
_OUTWARD, _INWARD = 0.6, 3.0
_OUTLIER = 10  # times the median spacing
_DECIMALS = 6
_WORLD = shapely.box(-180, -90, 180, 90)
# Connecticut's counties changed their codes in 2022, so it counts as one.
_COUNTY = pl.col("geoid").str.head(5).str.replace(f"^{CONNECTICUT}.*", CONNECTICUT)


def with_outlines(zones: pl.DataFrame) -> pl.DataFrame:
    """The zones with `drawn_wkb` where they have no outline, and `land_km2` where they had none."""
    shapes = shapely.from_wkt(zones["wkt"].to_numpy(), on_invalid="ignore")
    points, stated = zones.select("lon", "lat").to_numpy(), zones["land_km2"].to_numpy()
    broken = ~shapely.is_valid(shapes)
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
    is_drawn = ~(shapely.area(shapes) > 0)
    is_drawn &= (abs(points) <= (180, 90)).all(axis=1)
    land = np.where(np.isnan(stated), areas_km2(shapes), stated)

    tract = _national_rows(zones)
    national, others = is_drawn & (tract >= 0), is_drawn & (tract < 0)
    shapes[national] = tract_outlines(tract[national])
    land[national] = tract_land_km2(tract[national])
    if others.any():
        shapes[others], land[others] = _draw_others(zones, others, tract[tract >= 0])
    drawn = shapely.to_wkb(np.where(is_drawn, shapes, None))
    estimate = pl.Series(land.round(4), nan_to_null=True)
    return zones.with_columns(
        drawn_wkb=pl.Series(drawn.tolist(), dtype=pl.Binary),
        land_km2=pl.coalesce("land_km2", estimate),
        land_estimated=pl.col("land_km2").is_null() & estimate.is_not_null(),
    )


def _national_rows(zones: pl.DataFrame) -> Rows:
    """Each zone's row among the national tracts, or -1."""
    known = tables.tracts().select("geoid", x="lon", y="lat").with_row_index("row")
    both = zones.select("geoid", "lon", "lat").join(known, "geoid", "left", maintain_order="left")
    apart = (pl.col("lon") - pl.col("x")).abs() + (pl.col("lat") - pl.col("y")).abs()
    row = pl.when(apart < _SAME_TRACT_DEGREES).then(pl.col("row").cast(pl.Int64)).otherwise(-1)
    return both.select(row).to_series().to_numpy()


def _draw_others(zones: pl.DataFrame, wanted: Flags, taken: Rows) -> tuple[Any, Floats]:
    """The outlines and land of the wanted zones. `taken` are the tracts that other zones are."""
    points = zones.select("lon", "lat").to_numpy().round(_DECIMALS - 1)
    usable = (abs(points) <= (180, 90)).all(axis=1)
    spots, spot = np.unique(points[usable], axis=0, return_inverse=True)
    stated = np.bincount(spot, zones["land_km2"].fill_null(0).to_numpy()[usable]).astype(float)
    spot = spot[wanted[usable]]
    shapes = _among_themselves(spots, stated)[spot]
    land = areas_km2(shapes)
    if are_census_zones(zones):
        free = covered_tracts(zones)
        free[taken] = False
        tracts = _rows_by_county(tables.tracts(), free)
        for county, rows in _rows_by_county(zones.filter(wanted), True).items():
            if county in tracts:
                cells, km2 = _dividing(tracts[county], spots[spot[rows]])
                found = km2 > 0
                shapes[rows[found]], land[rows[found]] = cells[found], km2[found]
    shapes = shapely.transform(shapes, lambda points: points.round(_DECIMALS))
    broken = ~shapely.is_valid(shapes)
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
    return shapes, land / np.bincount(spot)[spot]  # zones at one point share its land


def _rows_by_county(zones: pl.DataFrame, wanted: Flags | bool) -> dict[str, Rows]:
    rows = zones.select(_COUNTY).with_row_index().filter(wanted).group_by("geoid").agg("index")
    return {county: np.array(found) for county, found in rows.iter_rows()}


def _dividing(tracts: Rows, points: Floats) -> tuple[Any, Floats]:
    """The points' cells in the land of these tracts. A cell that misses its point has no area."""
    whole = shapely.coverage_union_all(tract_outlines(tracts))
    spots, spot = np.unique(points, axis=0, return_inverse=True)
    cells = voronoi_cells(to_mercator(spots), shapely.transform(whole, to_mercator))
    cells = shapely.make_valid(shapely.transform(cells, from_mercator))
    shapely.prepare(whole)
    cut = ~shapely.contains(whole, cells)
    cells[cut] = shapely.intersection(cells[cut], whole)
    km2 = areas_km2(cells) * tract_land_km2(tracts).sum() / areas_km2(whole)
    return cells[spot], (km2 * shapely.contains_xy(whole, spots))[spot]


def _among_themselves(points: Floats, stated_km2: Floats) -> Any:
    """The cells of distinct points, which end in an arc where no near neighbour bounds them."""
    spacing = _spacing_km(points)
    usual = _OUTLIER * np.median(spacing)
    radius = np.clip(_OUTWARD * np.minimum(spacing, usual), *_RADIUS_KM)
    radius = np.where(stated_km2 > 0, np.sqrt(stated_km2 / np.pi).clip(*_RADIUS_KM), radius)
    flat = to_mercator(points)
    km = KM_A_DEGREE * np.cos(np.radians(from_mercator(flat)[:, 1]))  # in a unit of the plane
    margin = (radius / km).max()
    cells = voronoi_cells(flat, shapely.box(*flat.min(axis=0) - margin, *flat.max(axis=0) + margin))

    corners, cell = shapely.get_coordinates(cells, return_index=True)
    away = np.linalg.norm(corners - flat[cell], axis=1) * km[cell]
    among = shapely.contains_xy(shapely.multipoints(flat).convex_hull, corners)
    near = among & (away <= _INWARD * np.minimum(spacing, usual)[cell])
    is_open = np.bincount(cell, ~near) > 0
    discs = shapely.buffer(shapely.points(flat[is_open]), (radius / km)[is_open], quad_segs=4)
    arcs, of_arc = shapely.get_coordinates(discs, return_index=True)
    near &= is_open[cell]
    owner = np.concatenate([of_arc, (np.cumsum(is_open) - 1)[cell[near]]])
    order = np.argsort(owner, kind="stable")
    reach = shapely.multipoints(np.concatenate([arcs, corners[near]])[order], indices=owner[order])
    cells[is_open] = shapely.intersection(cells[is_open], shapely.convex_hull(reach))

    cells = shapely.transform(cells, from_mercator)
    past = ~shapely.contains(_WORLD, cells)
    cells[past] = shapely.intersection(shapely.make_valid(cells[past]), _WORLD)
    return cells


def _spacing_km(points: Floats) -> Floats:
    """The mean distance from each point to its three nearest."""
    from scipy.spatial import KDTree  # slow to load

    if len(points) == 1:
        return np.array([_LONE_KM / _OUTWARD])
    tree = KDTree(in_space(points)[1] / 1000)
    km: Floats = tree.query(tree.data, range(2, min(4, len(points)) + 1))[0].mean(axis=1)
    return km
