"""Atlanta, and a synthetic nation made of copies of it."""

import numpy as np
import polars as pl

from candy_engine import Market
from service.core.builds import current_build
from warehouse.build.published import Build
from warehouse.market.home import find_market

_COLUMNS = 14


def atlanta() -> Build:
    return current_build(find_market("atlanta"), lambda _: None)


def tiled(tiles: int) -> Market:
    """Copies with their stores and centers, each turned on the globe so that distances hold."""
    build = atlanta()
    tables = {}
    for name in ("tracts", "segments", "stores", "competitors", "centers", "capacity"):
        table = build.tables[name]
        frame = pl.DataFrame(table.drop_columns(["geometry"] if name == "tracts" else []))
        tables[name] = pl.concat(_copy(frame, tile) for tile in range(tiles)).to_arrow()
    return Market(build.settings.to_trade(), tables.pop("tracts"), **tables)


def _copy(frame: pl.DataFrame, tile: int) -> pl.DataFrame:
    ids = [name for name in ("geoid", "id", "dc") if name in frame.columns]
    frame = frame.with_columns((f"t{tile:02}-" + pl.col(name)).alias(name) for name in ids)
    if "lon" not in frame.columns:
        return frame
    lon, lat = np.radians(frame["lon"].to_numpy() + 84.4), np.radians(frame["lat"].to_numpy())
    x, y, z = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)
    north = np.radians(3 * (tile // _COLUMNS))
    x, z = x * np.cos(north) - z * np.sin(north), x * np.sin(north) + z * np.cos(north)
    return frame.with_columns(
        lon=np.degrees(np.arctan2(y, x)) - 120 + 3.5 * (tile % _COLUMNS),
        lat=np.degrees(np.arcsin(z)),
    )
