"""GeoPackages and shapefiles, through GDAL."""

import sqlite3
import tempfile
import warnings
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

import pyogrio
import shapely

from candy_engine.errors import InputError
from warehouse.files.parquet import sheet_of
from warehouse.files.sheet import Choices, Sheet, pick_part


def read_geopackage(content: bytes, title: str, choices: Choices) -> Sheet:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "layers.gpkg").write_bytes(content)
        # Only stored tables: a view is a query, and could run for ever.
        with closing(sqlite3.connect(file)) as db:
            stored = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
            tables = {name for (name,) in db.execute(stored)}
            if not {"gpkg_contents", "gpkg_spatial_ref_sys"} <= tables:
                raise InputError("This is a SQLite database, and not a GeoPackage.")
            listed = db.execute("SELECT table_name, data_type FROM gpkg_contents").fetchall()
        names = [name for name, kind in listed if name in tables and kind == "features"]
        if choices.sheet or not names:
            names += [name for name, kind in listed if name in tables and kind == "attributes"]
        if not names:
            raise InputError("This GeoPackage has no table of features.")
        layer = pick_part(names, choices.sheet, title, "layer")
        return _read(file, layer, f"layer {layer!r} of a GeoPackage", choices)


def read_shapefile(parts: Mapping[str, bytes], choices: Choices) -> Sheet:
    """From the contents of its files, by ending."""
    if missing := [ending for ending in (".shp", ".shx", ".dbf") if ending not in parts]:
        raise InputError(
            f"A shapefile needs its {' and '.join(missing)} beside it. Keep its files in one"
            " folder, or in one zip."
        )
    if not parts[".shp"].startswith(b"\0\0\x27\x0a"):
        raise InputError("Its .shp is not a shapefile.")
    with tempfile.TemporaryDirectory() as folder:
        for ending, content in parts.items():
            (Path(folder) / f"layer{ending}").write_bytes(content)
        return _read(Path(folder) / "layer.shp", None, "a shapefile", choices)


def _read(file: Path, layer: str | None, form: str, choices: Choices) -> Sheet:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # GDAL's remarks on conformance
        facts = pyogrio.read_info(file, layer=layer)
        choices.limits.check_cells(facts["features"] * (len(facts["fields"]) + 1))
        encoding = None if layer else choices.encoding
        meta, table = pyogrio.read_arrow(file, layer=layer, encoding=encoding, return_fids=True)
    rows, shapes = table.num_rows, None
    if meta["geometry_type"]:
        name = meta["geometry_name"] or "wkb_geometry"
        shapes = shapely.from_wkb(table[name].to_pylist(), on_invalid="ignore")
        table = table.drop_columns(name)
    if table.column_names[0].lower() in ("fid", "ogc_fid"):  # a row number, and not the user's id
        table = table.remove_column(0)
    sheet = sheet_of(table, form, rows)
    sheet.shapes, sheet.crs, sheet.unit = shapes, meta["crs"], "feature"
    return sheet
