"""The formats that sources answer in: JSON, delimited text and zipped shapefiles."""

import csv
import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from warehouse.sources.http import Source


def as_json(source: Source, content: bytes, what: str) -> Any:
    if not content.strip():
        raise source.cut_short(what, "it is empty")
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        raise source.cut_short(what, "it is not whole JSON") from None


def as_rows(
    source: Source, content: bytes, what: str, columns: Sequence[str]
) -> list[dict[str, str]]:
    """The rows of a file separated by bars, or else by commas."""
    text = content.decode("utf-8-sig", errors="replace")
    bars = "|" in text.partition("\n")[0]
    lines = io.StringIO(text, newline="")
    reader = (
        csv.DictReader(lines, delimiter="|", quoting=csv.QUOTE_NONE)
        if bars
        else csv.DictReader(lines)
    )
    require(source, what, reader.fieldnames or [], columns)
    rows = list(reader)
    if not rows or None in rows[-1].values():
        raise source.cut_short(what, "its last row is not whole")
    return rows


def as_features(
    source: Source, file: Path, columns: Sequence[str], *, shapes: bool = True
) -> pa.Table:
    """Columns of a zipped shapefile, with its shapes as WKB in `wkb`."""
    import pyogrio

    try:
        with zipfile.ZipFile(file) as archive:
            damaged = archive.testzip()
        if not damaged:
            require(source, file.name, pyogrio.read_info(file)["fields"], columns)
            _, table = pyogrio.read_arrow(file, columns=list(columns), read_geometry=shapes)
            return table.rename_columns({"wkb_geometry": "wkb"}) if shapes else table
    except (zipfile.BadZipFile, zlib.error, EOFError):
        pass
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError):
        raise source.error(f"{file.name} holds no shapefile that can be read.") from None
    raise source.cut_short(file.name, "it is not a whole zip file")


def require(source: Source, what: str, found: Iterable[str], columns: Iterable[str]) -> None:
    found = set(found)
    if not found:
        raise source.cut_short(what, "it is empty")
    if missing := [name for name in columns if name not in found]:
        raise source.error(
            f"{what} has no column {', '.join(missing[:6])}. Its layout has changed."
        )


def lacking(ids: Sequence[str]) -> str:
    return f"{len(ids):,} of the market's tracts, such as {', '.join(sorted(ids)[:3])}"
