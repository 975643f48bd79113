"""Converting shapes, projected coordinates and `lat, lon` cells to lon and lat in WGS 84."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
import shapely

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.imports.batch import ImportBatch
from warehouse.readers.numbers import read_degrees

if TYPE_CHECKING:  # slow to load, and most files are in longitude and latitude
    import pyproj

_DECIMALS = 9  # well under a millimetre
_POINT = shapely.GeometryType.POINT


def split_pairs(batch: ImportBatch) -> None:
    """`33.78, -84.38` in one cell, as a web map copies it. Latitude is first, unless named last."""
    if "coordinates" not in batch.mapping:
        return
    if "lon" in batch.mapping or batch.table.shapes is not None:
        del batch.mapping["coordinates"]
        return
    text = batch.rows["coordinates"].str.strip_chars("()[] ")
    pair = text.str.extract_groups(r"^([^,; ]+(?: [NSEW])?) ?[,; ] ?([^,; ]+(?: [NSEW])?)$")
    lat, lon = (read_degrees(pair.struct.field(at).fill_null("")) for at in "12")
    if batch.header("coordinates").lower().startswith(("lon", "lng")):
        lon, lat = lat, lon
    batch.update(lon=lon, lat=lat)
    batch.reject(
        text.is_not_null() & (lon.is_null() | lat.is_null()),
        lambda row: f"coordinates should be like 33.78, -84.38, not {row['coordinates'][:40]!r}.",
    )


def to_degrees(batch: ImportBatch) -> None:
    """Fill `lon`, `lat` and `wkt` in WGS 84. A point's own shape wins over columns beside it."""
    shapes = _shapes(batch)
    stated = batch.rows.select("lon", "lat").to_numpy()
    crs = _crs(batch)
    if shapes is None:
        _set_points(batch, _reprojected(stated, crs))
        return
    if crs is None and np.nanmax(np.abs(shapely.bounds(shapes)), initial=0) > 360:
        raise InputError(
            "Its shapes are not in degrees, and it names no coordinate system. Keep a shapefile's"
            " .prj beside it, "
            + by_reader("or name the system, as in --crs", "or name the system, such as")
            + " EPSG:26916."
        )
    shapes = shapely.transform(shapes, lambda points: _reprojected(points, crs))
    lost = ~shapely.is_missing(shapes) & ~np.isfinite(shapely.bounds(shapes)).all(axis=1)
    batch.reject(pl.Series(lost), "its shape lies outside its coordinate system.")
    shapes[lost] = None
    is_point = shapely.get_type_id(shapes) == _POINT
    shapes, inner = _across_180(shapes)
    # An outline's columns may give a better point, such as its center of population.
    in_degrees = (np.abs(stated) <= [180, 90]).all(axis=1)
    keep = in_degrees & (~is_point | batch.schema.is_chosen("lon"))
    if not keep.any():
        batch.mapping = {
            name: at for name, at in batch.mapping.items() if name not in ("lon", "lat")
        }
    _set_points(batch, np.where((keep | np.isnan(inner[:, 0]))[:, None], stated, inner))
    areas = np.where(shapely.get_dimensions(shapes) == 2, shapes, None)
    outlines = shapely.to_wkt(areas, rounding_precision=7)
    batch.update(wkt=pl.Series(outlines.tolist(), dtype=pl.String))
    if not np.isnan(inner[~keep & ~is_point]).all():
        batch.remark("inner_points", "A shape that is not a point is placed at its middle.")


def _shapes(batch: ImportBatch) -> Any:
    shapes = batch.table.shapes
    if shapes is None and "wkt" in batch.mapping:
        column, text = batch.table.columns[batch.mapping["wkt"]], batch.rows["wkt"]
        parse, cells = (
            (shapely.from_wkb, column) if column.dtype == pl.Binary else (shapely.from_wkt, text)
        )
        shapes = parse(np.array(cells.to_list(), object), on_invalid="ignore")
        unread = text.is_not_null() & pl.Series(shapely.is_missing(shapes))
        batch.reject(unread, lambda row: f"{row['wkt'][:30]!r} is not a shape in well-known text.")
    if shapes is None:
        return None
    return shapely.force_2d(np.where(shapely.is_empty(shapes), None, shapes))


def _crs(batch: ImportBatch) -> pyproj.CRS | None:
    stated = batch.choices.crs or batch.table.crs
    if not stated or "undefined" in stated[:40].lower():  # how a GeoPackage says that it has none
        return None
    import pyproj

    try:
        crs = pyproj.CRS.from_user_input(stated)
    except pyproj.exceptions.CRSError:
        raise InputError(
            f"{stated[:60]!r} is not a known coordinate system. "
            + by_reader("Name one, as in --crs", "Name one, such as")
            + " EPSG:26916."
        ) from None
    if not crs.equals("OGC:CRS84", ignore_axis_order=True):
        batch.remark("reprojected", f"Coordinates were converted from {crs.name} to WGS 84.")
    return crs


def _reprojected(points: Any, crs: pyproj.CRS | None) -> Any:
    if crs is None or not len(points):
        return points
    import pyproj

    try:
        move = pyproj.Transformer.from_crs(crs, "OGC:CRS84", always_xy=True)
    except pyproj.exceptions.ProjError:
        raise InputError(f"{crs.name} cannot be converted to longitude and latitude.") from None
    moved = np.column_stack(move.transform(*points.T.tolist())).round(_DECIMALS)
    return np.where(np.isnan(points), np.nan, moved)


def _across_180(shapes: Any) -> tuple[Any, Any]:
    """The shapes, cut where they cross 180°, and their middles, which may lie on that line."""
    bounds = shapely.bounds(shapes)
    crosses = (bounds[:, 2] - bounds[:, 0] > 180) & (np.abs(bounds) <= 180).all(axis=1)
    whole, cut = shapes.copy(), shapes.copy()
    for at in np.flatnonzero(crosses):
        joined = shapely.transform(shapes[at], lambda xy: xy + (xy[:, :1] < 0) * [360, 0])
        whole[at] = shapely.union_all(shapely.make_valid(shapely.get_parts(joined)))
        west, east = (whole[at] & shapely.box(edge, -90, edge + 180, 90) for edge in (0, 180))
        cut[at] = west | shapely.transform(east, lambda xy: xy - [360, 0])
    inner = _inner_points(whole)
    inner[:, 0] -= 360 * (crosses & (inner[:, 0] > 180))
    return cut, inner


def _inner_points(shapes: Any) -> Any:
    """Each centroid, or a point inside an area that bends around its centroid."""
    points = shapely.centroid(shapes)
    areas = shapely.make_valid(shapes)
    astray = (shapely.get_dimensions(shapes) == 2) & ~shapely.intersects(areas, points)
    points[astray] = shapely.point_on_surface(areas[astray])
    return shapely.bounds(points)[:, :2].round(_DECIMALS)


def _set_points(batch: ImportBatch, points: Any) -> None:
    lon, lat = (pl.Series(values).fill_nan(None) for values in points.T)
    batch.update(lon=lon, lat=lat)
