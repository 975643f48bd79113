"""A wider buffer than a build's own, for a request that reaches farther. It is held in memory."""

from typing import NamedTuple

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa

from candy_engine.jit import Floats
from candy_engine.progress import checkpoint
from warehouse.market.settings import Settings
from warehouse.national import tables as national
from warehouse.national.nearby import nearest_rows
from warehouse.readers.market_csv import SITE_KINDS
from warehouse.sql_files import OFFLINE, sql_text
from warehouse.tables.extracts import Caveat
from warehouse.tables.zones.assumed_competitors import assume_competitors
from warehouse.tables.zones.buffer import (
    MARGIN_KM,
    Coverage,
    buffer_rows,
    has_buffer,
    with_sites_near,
)
from warehouse.tables.zones.described import described


class Widened(NamedTuple):
    tables: dict[str, pa.Table]  # only those that change
    assumed: list[Caveat]


def tracts_to_add(
    settings: Settings, tables: dict[str, pa.Table], points: Floats, km: float, *, around_area: bool
) -> tuple[str, ...]:
    """The national tracts within `km` of the points, and perhaps the area, left to load."""
    area = _zones(tables).filter("in_area")
    if around_area:
        ours = (np.column_stack([tables[kind]["lon"], tables[kind]["lat"]]) for kind in SITE_KINDS)
        zones = area.select("lon", "lat").to_numpy()
        points = np.concatenate([points, with_sites_near(zones, np.concatenate([*ours]), km)])
    rest = pl.DataFrame(tables["nearby_tracts"]).filter(
        ~pl.col("loaded"), ~pl.col("geoid").is_in(settings.sources.skip_tracts)
    )
    away = nearest_rows(rest.select("lon", "lat").to_numpy(), points, km + MARGIN_KM)[1]
    if not (away <= km).any() or not has_buffer(settings, area):
        return ()
    return tuple(rest.filter(np.isfinite(away))["geoid"])


def widened(
    settings: Settings, tables: dict[str, pa.Table], added: tuple[str, ...], *, own_zones: bool
) -> Widened:
    zones, ids = _zones(tables), national.tracts()["geoid"]
    nearby = pl.DataFrame(tables["nearby_tracts"])
    is_new = ids.is_in(added).to_numpy()
    was_buffer = ids.is_in(zones.filter(~pl.col("in_area"))["geoid"].implode()).to_numpy()
    was_loaded = ids.is_in(nearby.filter("loaded")["geoid"].implode()).to_numpy()
    area = zones.filter("in_area")
    new = buffer_rows(is_new, area, alike=own_zones)
    checkpoint()
    blank = area.clear().with_columns(wkt=pl.lit(None, pl.String))
    with duckdb.connect(config={**OFFLINE}) as db:
        db.register("raw_tracts", described(pl.concat([blank, new], how="diagonal_relaxed")))
        db.execute(sql_text("tables", "tracts"))
        rows = db.table("tracts").to_arrow_table().cast(tables["tracts"].schema)
    checkpoint()
    listed = pl.DataFrame(tables["competitors"].select(["lon", "lat"]))
    coverage = Coverage(was_loaded & ~was_buffer, was_buffer | is_new)
    searched = ids.is_in(nearby.filter("searched")["geoid"].implode()).to_numpy()
    assumed = assume_competitors(settings, coverage, listed, searched)
    loaded = pl.col("loaded") | pl.col("geoid").is_in(added)
    changed = {
        "tracts": pa.concat_tables([tables["tracts"], rows]),
        "nearby_tracts": nearby.with_columns(loaded=loaded).to_arrow(),
        "assumed_competitors": assumed.rows.to_arrow(),
    }
    return Widened(changed, assumed.caveats)


def _zones(tables: dict[str, pa.Table]) -> pl.DataFrame:
    return pl.DataFrame(tables["tracts"].drop_columns("geometry"))
