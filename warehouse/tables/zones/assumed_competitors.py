"""Where the list of competitors stops short of the demand, and how many shops to assume there.

Without them that demand would look uncontested, and the sites beside it would win falsely.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
import shapely

from candy_engine.jit import Flags, Floats
from warehouse.market.settings import Settings
from warehouse.national import tables
from warehouse.national.area import COUNTY
from warehouse.national.counties import counties_by_code
from warehouse.national.nearby import nearest
from warehouse.national.states import STATES
from warehouse.readers.input_table import short_list
from warehouse.tables.extracts import Caveat
from warehouse.tables.zones.buffer import HOUSEHOLDS, Coverage

_FARTHEST_METRES = 150_000
_WITNESSES = 3  # a shop is surely in a state if this many of its nearest tracts are
# The share of the shops expected there that shows a county, or a state, to be in the list.
_LISTED_COUNTY, _LISTED_STATE = 0.25, 0.03
_TELLING = 5  # expected shops, of which a whole list has none in under 1% of counties
_STRAYS = 0.1  # of those: shops just over a border may be nearest to a tract on this side
_ROUNDS = 3
_CELL_DEGREES = 0.025
_SCHEMA = pl.Schema(dict.fromkeys(("lon", "lat", "shops"), pl.Float64()))


class Assumed(NamedTuple):
    rows: pl.DataFrame
    caveats: list[Caveat]


def assume_competitors(
    settings: Settings, coverage: Coverage, listed: pl.DataFrame, searched: Flags
) -> Assumed:
    """As many shops for each household as the area has, wherever the list does not go.

    It does go to the national tracts that are `searched`, even if it has no shop there.
    """
    nothing = Assumed(_SCHEMA.to_frame(), [])
    if listed.is_empty() or not (settings.competitors.assume_beyond and coverage.buffer.any()):
        return nothing
    tracts = _with_shops(coverage, listed.select("lon", "lat").to_numpy())
    if not (rate := _rate(tracts.filter("in_area"))):
        return nothing
    tracts = tracts.with_columns(searched=searched)
    # The counties that the list skips thin out the rate, and a truer rate may show more of them.
    for _ in range(_ROUNDS):
        tracts = tracts.with_columns(skipped=_is_skipped(rate))
        rate = _rate(tracts.filter("in_area", ~pl.col("skipped")))
    unlisted = tracts.filter(pl.col("skipped") | (pl.col("in_buffer") & ~_is_listed(rate)))
    if (unlisted := unlisted.filter(pl.col("households") > 0, ~pl.col("searched"))).is_empty():
        return nothing
    return Assumed(_in_cells(unlisted, rate), [_caveat(unlisted, rate)])


def _with_shops(coverage: Coverage, shops: Floats) -> pl.DataFrame:
    """The national tracts, each with the listed shops that are nearest to it."""
    tracts = tables.tracts().select(
        "lon",
        "lat",
        households=HOUSEHOLDS,
        county=COUNTY,
        state=pl.col("geoid").str.head(2),
        in_area=pl.Series(coverage.area),
        in_buffer=pl.Series(coverage.buffer),
    )
    points = tracts.select("lon", "lat").to_numpy()
    pairs = pl.DataFrame(
        list(nearest(shops, points, _FARTHEST_METRES, _WITNESSES)),
        {"shop": pl.Int64, "row": pl.Int64, "metres": pl.Float64},
        orient="row",
    )
    side = tracts.select(pl.struct("state", "in_area")).to_series()[pairs["row"]]
    by_shop = pairs.with_columns(side=side).group_by("shop")
    homes = by_shop.agg(pl.col("row").first(), sure=pl.col("side").n_unique() == 1)
    return tracts.with_columns(
        shops=np.bincount(homes["row"], minlength=len(tracts)),
        sure_shops=np.bincount(homes.filter("sure")["row"], minlength=len(tracts)),
        among_shops=_in_hull(points, shops[homes["shop"].to_numpy()]),
    )


def _in_hull(points: Floats, shops: Floats) -> Flags:
    hull = shapely.multipoints(shops).convex_hull
    inside: Flags = shapely.intersects_xy(hull, *points.T)
    return inside


def _rate(tracts: pl.DataFrame) -> float:
    return float(tracts["shops"].sum()) / max(float(tracts["households"].sum()), 1.0)


def _is_listed(rate: float) -> pl.Expr:
    """A tract is in the list if its county is, or if the list goes on around it in its state."""

    def has(shops: pl.Expr, share: float, homes: pl.Expr, *parts: str) -> pl.Expr:
        least = (share * rate * homes.sum()).clip(1)
        return (shops.sum() >= least).over(*parts, "in_area")

    homes, among = pl.col("households"), pl.col("among_shops")
    in_state = has(pl.col("sure_shops"), _LISTED_STATE, homes.filter(among), "state")
    return has(pl.col("shops"), _LISTED_COUNTY, homes, "county") | (among & in_state)


def _is_skipped(rate: float) -> pl.Expr:
    """A county of the area may lie past the list's end too, but it takes more to show that."""
    homes, shops = (pl.col(one).sum().over("county", "in_area") for one in ("households", "shops"))
    bare = (rate * homes >= _TELLING) & (shops <= _STRAYS * rate * homes)
    return pl.col("in_area") & ~pl.col("searched") & bare & ~_is_listed(rate)


def _in_cells(tracts: pl.DataFrame, rate: float) -> pl.DataFrame:
    """Merged on a grid, since every run of the market measures the trips to each row."""
    homes, point = pl.col("households"), pl.col("lon", "lat")
    cells = tracts.group_by((point / _CELL_DEGREES).floor().name.prefix("cell_"))
    rows = cells.agg(((point * homes).sum() / homes.sum()).round(5), shops=homes.sum() * rate)
    return rows.select(_SCHEMA.names()).sort("lon", "lat")


def _caveat(unlisted: pl.DataFrame, rate: float) -> Caveat:
    by_size = unlisted.group_by("county").agg(pl.col("households").sum())
    codes = by_size.sort("households", "county", descending=True)["county"]
    names = [f"{counties_by_code()[code].full_name} ({STATES[code[:2]].postal})" for code in codes]
    message = (
        f"The list of competitors does not cover {short_list(names, 3)}. Shops like those listed"
        f" are assumed there, one for every {1 / rate:,.0f} households. Import the real ones to"
        " replace them."
    )
    return {"code": "competitors_assumed", "message": message}
