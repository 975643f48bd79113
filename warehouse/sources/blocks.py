"""The 2020 census blocks of a market's tracts: where within each tract the people live."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

import polars as pl

from warehouse.sources import connecticut
from warehouse.sources.downloads import download, is_cached
from warehouse.sources.hosts import BLOCKS as SOURCE
from warehouse.sources.http import Rejected, SourceError
from warehouse.sources.replies import as_features

COLUMNS = ("GEOID20", "POP20", "ALAND20", "INTPTLON20", "INTPTLAT20")
_FIRST_WITH_COUNTS = 2022


def blocks_path(year: int, state: str) -> str:
    year = max(year, _FIRST_WITH_COUNTS)
    return f"geo/tiger/TIGER{year}/TABBLOCK20/tl_{year}_{state}_tabblock20.zip"


def state_blocks(year: int, state: str, tracts: Collection[str]) -> pl.DataFrame:
    """Each year's file has the same blocks, so another serves where the firewall rejects one."""
    first = max(year, _FIRST_WITH_COUNTS)
    other = first - 1 if first > _FIRST_WITH_COUNTS else first + 1
    paths = [blocks_path(one, state) for one in (first, other)]
    paths.sort(key=lambda path: not is_cached(SOURCE, path))
    read = partial(read_blocks, tracts=tracts)
    try:
        blocks = download(SOURCE, paths[0], read)
    except Rejected as rejected:
        try:
            blocks = download(SOURCE, paths[1], read)
        except SourceError:
            raise rejected from None
    if blocks.is_empty():
        raise SOURCE.error(f"the file of state {state} has no block in the market's tracts.")
    return blocks


def read_blocks(file: Path, tracts: Collection[str]) -> pl.DataFrame:
    rows = pl.DataFrame(as_features(SOURCE, file, COLUMNS, shapes=False))
    tract = pl.col("GEOID20").str.head(11)
    now = connecticut.current_ids(rows.select(tract.unique()).to_series(), tracts)
    try:
        return rows.filter(tract.is_in(pl.Series(list(now), dtype=pl.String).implode())).select(
            block="GEOID20",
            geoid=tract.replace(now),
            lon=pl.col("INTPTLON20").cast(pl.Float64),
            lat=pl.col("INTPTLAT20").cast(pl.Float64),
            pop=pl.col("POP20").cast(pl.Int64),
            land_km2=pl.col("ALAND20").cast(pl.Float64) / 1e6,
        )
    except pl.exceptions.InvalidOperationError:
        raise SOURCE.error(f"{file.name} has a point or a count that is no number.") from None
