"""The 2020 census blocks of a market's tracts: where within each tract the people live."""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from warehouse.sources import connecticut
from warehouse.sources.boundaries import states_of
from warehouse.sources.hosts import BLOCKS as SOURCE
from warehouse.sources.replies import as_features

COLUMNS = ("GEOID20", "POP20", "ALAND20", "INTPTLON20", "INTPTLAT20")
_FIRST_WITH_COUNTS = 2022


def blocks_path(year: int, state: str) -> str:
    year = max(year, _FIRST_WITH_COUNTS)
    return f"geo/tiger/TIGER{year}/TABBLOCK20/tl_{year}_{state}_tabblock20.zip"


def market_blocks(year: int, tracts: Collection[str]) -> pl.DataFrame:
    def of_state(state: str) -> pl.DataFrame:
        own = [geoid for geoid in tracts if geoid.startswith(state)]
        return SOURCE.download(blocks_path(year, state), lambda file: read_blocks(file, own))

    return pl.concat(of_state(state) for state in states_of(tracts)).sort("block")


def read_blocks(file: Path, tracts: Collection[str]) -> pl.DataFrame:
    rows = pl.DataFrame(as_features(SOURCE, file, COLUMNS, shapes=False))
    tract = pl.col("GEOID20").str.head(11)
    now = connecticut.current_ids(SOURCE, rows.select(tract.unique()).to_series(), tracts)
    if not now:
        raise SOURCE.error(f"{file.name} has no block in any of the market's tracts.")
    try:
        return rows.filter(tract.is_in(list(now))).select(
            block="GEOID20",
            geoid=tract.replace(now),
            lon=pl.col("INTPTLON20").cast(pl.Float64),
            lat=pl.col("INTPTLAT20").cast(pl.Float64),
            pop=pl.col("POP20").cast(pl.Int64),
            land_km2=pl.col("ALAND20").cast(pl.Float64) / 1e6,
        )
    except pl.exceptions.InvalidOperationError:
        raise SOURCE.error(f"{file.name} has a point or a count that is no number.") from None
