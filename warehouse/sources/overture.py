"""Places from the Overture Maps Foundation's public bucket."""

import re
from xml.etree import ElementTree

import httpx
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from warehouse.market.source_settings import RELEASE
from warehouse.progress import progress
from warehouse.sources.hosts import OVERTURE as SOURCE
from warehouse.sources.hosts import OVERTURE_CATALOG as CATALOG
from warehouse.sources.remote_parquet import Box, RemoteParquet
from warehouse.sources.replies import as_json
from warehouse.tables.extracts import SHOPS

_FIELDS = (
    "id",
    "geometry",
    "bbox.xmin",
    "bbox.ymin",
    "names.primary",
    "brand.names.primary",
    "confidence",
    "operating_status",
    "basic_category",
    "taxonomy.primary",
    "taxonomy.hierarchy",
)
_COLUMNS = sorted({field.partition(".")[0] for field in _FIELDS})


def newest_release() -> str:
    catalog = CATALOG.fetch("", lambda reply: as_json(CATALOG, CATALOG.body(reply), "its reply"))
    latest = catalog.get("latest") if isinstance(catalog, dict) else None
    if not (isinstance(latest, str) and re.fullmatch(RELEASE, latest)):
        raise CATALOG.error("it names no latest release. Set competitors.release in market.toml.")
    return latest


def places_in(box: Box, release: str) -> pl.DataFrame:
    """Every place in the box, of any category. `categories` runs from the broadest down."""
    listed = release_files(release)
    found = [SHOPS.to_frame()]
    with progress(f"Overture Places {release}", len(listed)) as advance:
        for path, size in listed.items():
            file = open_places(path, size)
            groups = file.groups_within(box)
            for group in groups:
                found.append(_as_shops(file.read(group, _COLUMNS), box))
                advance(1 / len(groups))
            advance(0 if groups else 1)
    places = pl.concat(found)
    if places.is_empty():
        raise SOURCE.error(f"release {release} has no place of any kind in the market.")
    return places


def release_files(release: str) -> dict[str, int]:
    """The size of each file, by path."""
    query = {"list-type": "2", "prefix": f"release/{release}/theme=places/type=place/"}
    files: dict[str, int] = {}
    while True:
        page = SOURCE.fetch("", _listing, query=query)
        for entry in page.findall("{*}Contents"):
            if (path := entry.findtext("{*}Key", "")).endswith(".parquet"):
                files[path] = int(entry.findtext("{*}Size", "0"))
        token = page.findtext("{*}NextContinuationToken")
        if not token or token == query.get("continuation-token"):
            break
        query["continuation-token"] = token
    if not files:
        raise SOURCE.error(
            f"release {release} has expired, or never existed. Overture deletes a release within"
            " 60 days. Without competitors.release in market.toml, the newest is used."
        )
    return files


def open_places(path: str, size: int) -> RemoteParquet:
    file = RemoteParquet(SOURCE, path, size)
    if missing := [field for field in _FIELDS if not _has(file.schema, field.split("."))]:
        old = "categories" in file.schema.names and "taxonomy" not in file.schema.names
        raise SOURCE.error(
            f"its files have no {', '.join(missing)}. "
            + ("That is the schema of before December 2025." if old else "Its schema has changed.")
            + ' Name another in competitors.release, or set competitors.source = "overpass".'
        )
    return file


def _has(fields: pa.Schema | pa.DataType, path: list[str]) -> bool:
    if not path:
        return True
    nested = isinstance(fields, pa.Schema) or pa.types.is_struct(fields)
    return nested and path[0] in fields.names and _has(fields.field(path[0]).type, path[1:])


def _listing(reply: httpx.Response) -> ElementTree.Element:
    try:
        page = ElementTree.fromstring(SOURCE.body(reply))
    except ElementTree.ParseError:
        raise SOURCE.cut_short("its list of files", "it is not whole XML") from None
    if not page.tag.endswith("ListBucketResult"):
        raise SOURCE.error(f"{SOURCE.setting} does not answer as an S3 bucket.")
    return page


def _as_shops(table: pa.Table, box: Box) -> pl.DataFrame:
    def field(path: str) -> pl.Series:
        column, *steps = path.split(".")
        values = table[column].combine_chunks()
        for step in steps:
            values = pc.struct_field(values, step)
        return pl.Series(values)

    wkb = np.array(table["geometry"].to_pylist(), object)
    points = shapely.centroid(shapely.from_wkb(wkb, on_invalid="ignore"))
    west, south, east, north = box
    rows = pl.DataFrame(
        {
            "id": field("id"),
            "name": field("names.primary"),
            "brand": field("brand.names.primary"),
            "lon": shapely.get_x(points),
            "lat": shapely.get_y(points),
            "confidence": field("confidence"),
            "status": field("operating_status").cast(pl.String),
            "primary": field("taxonomy.primary").cast(pl.String),
            "basic": field("basic_category").cast(pl.String),
            "hierarchy": field("taxonomy.hierarchy").cast(pl.List(pl.String)),
        }
    ).filter(pl.col("lon").is_between(west, east), pl.col("lat").is_between(south, north))
    categories = pl.concat_list(pl.col("hierarchy").fill_null([]), "basic", "primary")
    return rows.with_columns(
        kind=pl.coalesce("primary", "basic"),
        closed=pl.col("status").eq_missing("permanently_closed"),  # null, the default, is open
        categories=categories.list.drop_nulls().list.unique(maintain_order=True),
    ).select(pl.col(name).cast(kind) for name, kind in SHOPS.items())
