"""The national tracts around a point, as zones that belong to no market."""

from functools import cache

import duckdb
import numpy as np
import polars as pl

from candy_engine.model.trade import Trade
from candy_engine.model.travel import haversine_km
from candy_engine.model.zones import Zones
from warehouse.market.home import SETTINGS_FILE
from warehouse.market.inputs import Inputs
from warehouse.market.templates import settings_for
from warehouse.national import tables
from warehouse.readers.column_parser import conform
from warehouse.readers.columns import zone_columns
from warehouse.sql_files import OFFLINE, sql_text
from warehouse.tables.zones.described import described

# A tract's land may reach a circle from far outside it, and farthest where tracts are few.
_BEYOND_KM, _BEYOND_TRACTS = 25, 100


def zones_around(lon: float, lat: float, km: float) -> Zones:
    """Every tract with land within `km`, and some more, named and outlined as in a market."""
    tracts = tables.tracts()
    away = haversine_km(tracts["lon"].to_numpy(), tracts["lat"].to_numpy(), lon, lat)
    nearest = np.argsort(away, kind="stable")[: (away <= km + _BEYOND_KM).sum() + _BEYOND_TRACTS]
    rows = conform(tracts[nearest], zone_columns(_no_trade())).with_columns(in_area=pl.lit(True))
    with duckdb.connect(config={**OFFLINE}) as db:
        db.register("raw_tracts", described(rows))
        db.execute(sql_text("tables", "tracts"))
        return Zones(db.table("tracts").to_arrow_table(), None, _no_trade())


@cache
def whole_country() -> Zones:
    """With figures only."""
    return Zones(tables.tracts().to_arrow(), None, _no_trade())


@cache
def _no_trade() -> Trade:
    return Inputs({SETTINGS_FILE: settings_for("blank", "us")}).settings.to_trade()
