"""GeoPackages and shapefiles, through GDAL."""

import sqlite3
import tempfile
import warnings
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyogrio
import shapely

from candy_engine.errors import InputError
from warehouse.readers.input_table import Choices, InputTable, pick_part
from warehouse.readers.parquet import from_arrow
from warehouse.readers.text import decode

_AS_BYTES = "ISO-8859-1"  # each byte becomes one letter, so the bytes can be had back
# A .dbf's byte for its code page, where that is unset, or only says "whatever Windows uses".
_NO_CODE_PAGE = (b"\0", b"\x03", b"\x57")


def read_geopackage(content: bytes, title: str, choices: Choices) -> InputTable:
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


def read_shapefile(parts: Mapping[str, bytes], choices: Choices) -> InputTable:
    """`parts` holds the contents of the shapefile's files, by ending."""
    if missing := [ending for ending in (".shp", ".shx", ".dbf") if ending not in parts]:
        raise InputError(
            f"A shapefile needs its {' and '.join(missing)} beside it. Keep its files in one"
            " folder, or in one zip."
        )
    if not parts[".shp"].startswith(b"\0\0\x27\x0a"):
        raise InputError("Its .shp is not a shapefile.")
    declared = not choices.encoding and (
        bool(parts.get(".cpg", b"").strip()) or parts[".dbf"][29:30] not in _NO_CODE_PAGE
    )
    with tempfile.TemporaryDirectory() as folder:
        for ending, content in parts.items():
            (Path(folder) / f"layer{ending}").write_bytes(content)
        return _read(
            Path(folder) / "layer.shp", None, "a shapefile", choices, as_bytes=not declared
        )


def _read(
    file: Path, layer: str | None, form: str, choices: Choices, *, as_bytes: bool = False
) -> InputTable:
    encoding = _AS_BYTES if as_bytes else None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # GDAL's remarks on conformance
        facts = pyogrio.read_info(file, layer=layer, encoding=encoding)
        choices.limits.check_cells(facts["features"] * (len(facts["fields"]) + 1))
        meta, arrow = pyogrio.read_arrow(file, layer=layer, encoding=encoding, return_fids=True)
    rows, shapes = arrow.num_rows, None
    if meta["geometry_type"]:
        name = meta["geometry_name"] or "wkb_geometry"
        shapes = shapely.from_wkb(arrow[name].to_pylist(), on_invalid="ignore")
        arrow = arrow.drop_columns(name)
    if arrow.column_names[0].lower() in ("fid", "ogc_fid"):  # a row number, and not the user's id
        arrow = arrow.remove_column(0)
    table = from_arrow(_decoded(arrow, choices.encoding, as_bytes=as_bytes), form, rows)
    table.shapes, table.crs, table.unit = shapes, meta["crs"], "feature"
    return table


def _decoded(arrow: pa.Table, encoding: str | None, *, as_bytes: bool) -> pa.Table:
    """GDAL passes on as text whatever bytes the file holds, and any but UTF-8 crash Arrow."""

    def stored(cell: bytes) -> bytes:
        return cell.decode().encode(_AS_BYTES) if as_bytes else cell

    names = [name.encode() for name in arrow.column_names]
    texts = {
        at: column.cast(pa.large_binary()).to_pylist()
        for at, column in enumerate(arrow.columns)
        if column.type in (pa.string(), pa.large_string())
    }
    # All in one call, since a whole table shows its encoding better than one cell does.
    cells = list({cell: None for column in (names, *texts.values()) for cell in column if cell})
    lines = b"".join(b" ".join(stored(cell).splitlines()) + b"\n" for cell in cells)
    read = dict(zip(cells, decode(lines, encoding).split("\n"), strict=False))
    columns = [
        pa.array(map(read.get, texts[at]), pa.string()) if at in texts else column
        for at, column in enumerate(arrow.columns)
    ]
    return pa.table(columns, names=[read.get(name, "") for name in names])
