"""From whatever places a row (shapes, projected coordinates, one cell of both) to lon and lat."""

from typing import Any

import numpy as np
import polars as pl
import pyproj
import shapely

from candy_engine.errors import InputError
from warehouse.imports.draft import Draft
from warehouse.readers.numbers import read_degrees

_DECIMALS = 9  # well under a millimetre
_POINT = shapely.GeometryType.POINT


def split_pairs(draft: Draft) -> None:
    """`33.78, -84.38` in one cell, as a web map copies it. Latitude is first, unless named last."""
    if "coordinates" not in draft.source:
        return
    if "lon" in draft.source or draft.sheet.shapes is not None:
        del draft.source["coordinates"]
        return
    text = draft.rows["coordinates"].str.strip_chars("()[] ")
    pair = text.str.extract_groups(r"^([^,; ]+(?: [NSEW])?) ?[,; ] ?([^,; ]+(?: [NSEW])?)$")
    lat, lon = (read_degrees(pair.struct.field(at).fill_null("")) for at in "12")
    if draft.header("coordinates").lower().startswith(("lon", "lng")):
        lon, lat = lat, lon
    draft.update(lon=lon, lat=lat)
    draft.reject(
        text.is_not_null() & (lon.is_null() | lat.is_null()),
        lambda row: f"coordinates should be like 33.78, -84.38, not {row['coordinates'][:40]!r}.",
    )


def to_degrees(draft: Draft) -> None:
    """Fill `lon`, `lat` and `wkt` in WGS 84. A point's own shape wins over columns beside it."""
    shapes = _shapes(draft)
    stated = draft.rows.select("lon", "lat").to_numpy()
    crs = _crs(draft)
    if shapes is None:
        _set_points(draft, _moved(stated, crs))
        return
    if crs is None and np.nanmax(np.abs(shapely.bounds(shapes)), initial=0) > 360:
        raise InputError(
            "Its shapes are not in degrees, and it names no coordinate system. Keep a shapefile's"
            " .prj beside it, or name the system, as in --crs EPSG:26916."
        )
    shapes = shapely.transform(shapes, lambda points: _moved(points, crs))
    lost = ~shapely.is_missing(shapes) & ~np.isfinite(shapely.bounds(shapes)).all(axis=1)
    draft.reject(pl.Series(lost), lambda _: "its shape lies outside its coordinate system.")
    shapes[lost] = None
    is_point = shapely.get_type_id(shapes) == _POINT
    shapes, inner = _across_180(shapes)
    # An outline's columns may give a better point, such as its center of population.
    in_degrees = (np.abs(stated) <= [180, 90]).all(axis=1)
    keep = in_degrees & (~is_point | draft.layout.is_chosen("lon"))
    if not keep.any():
        draft.source = {name: at for name, at in draft.source.items() if name not in ("lon", "lat")}
    _set_points(draft, np.where((keep | np.isnan(inner[:, 0]))[:, None], stated, inner))
    areas = np.where(shapely.get_dimensions(shapes) == 2, shapes, None)
    outlines = shapely.to_wkt(areas, rounding_precision=7)
    draft.update(wkt=pl.Series(outlines.tolist(), dtype=pl.String))
    if not np.isnan(inner[~keep & ~is_point]).all():
        draft.remark("inner_points", "A shape that is not a point is placed at its middle.")


def _shapes(draft: Draft) -> Any:
    shapes = draft.sheet.shapes
    if shapes is None and "wkt" in draft.source:
        column, text = draft.sheet.columns[draft.source["wkt"]], draft.rows["wkt"]
        parse, cells = (
            (shapely.from_wkb, column) if column.dtype == pl.Binary else (shapely.from_wkt, text)
        )
        shapes = parse(np.array(cells.to_list(), object), on_invalid="ignore")
        unread = text.is_not_null() & pl.Series(shapely.is_missing(shapes))
        draft.reject(unread, lambda row: f"{row['wkt'][:30]!r} is not a shape in well-known text.")
    if shapes is None:
        return None
    return shapely.force_2d(np.where(shapely.is_empty(shapes), None, shapes))


def _crs(draft: Draft) -> pyproj.CRS | None:
    stated = draft.choices.crs or draft.sheet.crs
    if not stated or "undefined" in stated[:40].lower():  # how a GeoPackage says that it has none
        return None
    try:
        crs = pyproj.CRS.from_user_input(stated)
    except pyproj.exceptions.CRSError:
        raise InputError(
            f"{stated[:60]!r} is not a known coordinate system. Name one, as in --crs EPSG:26916."
        ) from None
    if not crs.equals("OGC:CRS84", ignore_axis_order=True):
        draft.remark("reprojected", f"Coordinates were converted from {crs.name} to WGS 84.")
    return crs


def _moved(points: Any, crs: pyproj.CRS | None) -> Any:
    if crs is None or not len(points):
        return points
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


def _set_points(draft: Draft, points: Any) -> None:
    lon, lat = (pl.Series(values).fill_nan(None) for values in points.T)
    draft.update(lon=lon, lat=lat)
