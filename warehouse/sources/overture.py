"""Places from the Overture Maps Foundation's public bucket."""

import re
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from candy_engine.wording import by_reader
from warehouse.market.source_settings import RELEASE
from warehouse.progress import progress, tell
from warehouse.sources.cache import DAY
from warehouse.sources.hosts import OVERTURE as SOURCE
from warehouse.sources.hosts import OVERTURE_CATALOG as CATALOG
from warehouse.sources.http import SourceError, without_retries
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
    """The catalog's, or where that is down, the newest in the bucket that has places."""
    try:
        with without_retries():
            return CATALOG.fetch("", _latest, keep=DAY)
    except SourceError as error:
        tell(f"{error} Listing Overture's releases instead.")
    folders = (one.findtext("{*}Prefix", "") for one in _listed("release/", "CommonPrefixes"))
    named = [found[1] for one in folders if (found := re.fullmatch(f"release/({RELEASE})/", one))]
    # A release that is being uploaded has a folder before it has places.
    for release in sorted(named, key=lambda name: (name[:10], int(name[11:])), reverse=True):
        if _place_files(release):
            return release
    raise SOURCE.error(
        "it lists no release. "
        + by_reader("Set competitors.release in market.toml.", "Name one in the settings.")
    )


def places_in(boxes: Sequence[Box], release: str) -> Iterator[pl.DataFrame]:
    """The places near the boxes, a row group at a time. `categories` runs from the broadest."""
    listed = release_files(release)
    with progress(f"Overture Places {release}", len(listed)) as advance:
        for path, size in listed.items():
            file = open_places(path, size)
            groups = sorted({group for box in boxes for group in file.groups_within(box)})
            for group in groups:
                yield _as_shops(file.read(group, _COLUMNS))
                advance(1 / len(groups))
            advance(0 if groups else 1)


def release_files(release: str) -> dict[str, int]:
    """The size of each file, by path."""
    if not (files := _place_files(release)):
        raise SOURCE.error(
            f"release {release} has expired, or never existed. Overture deletes a release within"
            " 60 days. "
            + by_reader(
                "Without competitors.release in market.toml",
                "With no release named in the settings",
            )
            + ", the newest is used."
        )
    return files


def open_places(path: str, size: int) -> RemoteParquet:
    file = RemoteParquet(SOURCE, path, size)
    if missing := [field for field in _FIELDS if not _has(file.schema, field.split("."))]:
        old = "categories" in file.schema.names and "taxonomy" not in file.schema.names
        raise SOURCE.error(
            f"its files have no {', '.join(missing)}. "
            + ("That is the schema of before December 2025." if old else "Its schema has changed.")
            + by_reader(
                ' Name another in competitors.release, or set competitors.source = "overpass".',
                " In the settings, name another release, or take competitors from OpenStreetMap.",
            )
        )
    return file


def _has(fields: pa.Schema | pa.DataType, path: list[str]) -> bool:
    if not path:
        return True
    nested = isinstance(fields, pa.Schema) or pa.types.is_struct(fields)
    return nested and path[0] in fields.names and _has(fields.field(path[0]).type, path[1:])


def _latest(content: bytes) -> str:
    catalog = as_json(CATALOG, content, "its reply")
    latest = catalog.get("latest") if isinstance(catalog, dict) else None
    if not (isinstance(latest, str) and re.fullmatch(RELEASE, latest)):
        raise CATALOG.error("it names no latest release.")
    return latest


def _place_files(release: str) -> dict[str, int]:
    entries = _listed(f"release/{release}/theme=places/type=place/", "Contents")
    sizes = {one.findtext("{*}Key", ""): int(one.findtext("{*}Size", "0")) for one in entries}
    return {path: size for path, size in sizes.items() if path.endswith(".parquet")}


def _listed(prefix: str, tag: str) -> Iterator[ElementTree.Element]:
    """A folder's files, which S3 calls `Contents`, or its folders, the `CommonPrefixes`."""
    query = {"list-type": "2", "prefix": prefix, "delimiter": "/"}
    while True:
        page = SOURCE.fetch("", _listing, query=query, keep=DAY)
        yield from page.findall(f"{{*}}{tag}")
        token = page.findtext("{*}NextContinuationToken")
        if not token or token == query.get("continuation-token"):
            return
        query["continuation-token"] = token


def _listing(content: bytes) -> ElementTree.Element:
    try:
        page = ElementTree.fromstring(content)
    except ElementTree.ParseError:
        raise SOURCE.cut_short("its list of files", "it is not whole XML") from None
    if not page.tag.endswith("ListBucketResult"):
        raise SOURCE.error(f"{SOURCE.setting} does not answer as an S3 bucket.")
    return page


def _as_shops(table: pa.Table) -> pl.DataFrame:
    def field(path: str) -> pl.Series:
        column, *steps = path.split(".")
        values = table[column].combine_chunks()
        for step in steps:
            values = pc.struct_field(values, step)
        return pl.Series(values)

    wkb = np.array(table["geometry"].to_pylist(), object)
    points = shapely.centroid(shapely.from_wkb(wkb, on_invalid="ignore"))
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
    ).filter(pl.col("lon").is_finite())
    categories = pl.concat_list(pl.col("hierarchy").fill_null([]), "basic", "primary")
    return rows.with_columns(
        kind=pl.coalesce("primary", "basic"),
        closed=pl.col("status").eq_missing("permanently_closed"),  # null, the default, is open
        categories=categories.list.drop_nulls().list.unique(maintain_order=True),
    ).select(pl.col(name).cast(kind) for name, kind in SHOPS.items())
