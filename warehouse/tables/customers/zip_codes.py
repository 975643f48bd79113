"""Which zones each ZIP code covers.

A ZIP code is known only by a point, a land area and a population. So the zones' residents are
shared among the codes around them, until both add up. Each zone is then linked to the code that
holds most of it, and each code to the zone that holds most of it.
"""

from functools import cache

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from warehouse.national.tables import zctas
from warehouse.tables.customers.zone_map import OUTSIDE, Floats, Rows, ZoneMap, in_km
from warehouse.tables.extracts import credit

CREDIT = credit(
    "zip_codes",
    "2025 Gazetteer and ACS 2019-2023",
    "Customers' ZIP codes are placed by the US Census Bureau's ZIP Code Tabulation Areas.",
)
_NEIGHBOURS = 12
_ROUNDS = 20
_FARTHEST_KM = 150
_SAME_PLACE_KM = 25
_LINKS = pl.Schema({"zip": pl.String(), "geoid": pl.String(), "share": pl.Float64()})


@cache
def zip_areas() -> pl.DataFrame:
    """Every ZIP code that has an area. Those of PO boxes have none."""
    return zctas().with_columns(pl.col("pop").fill_null(0) + 1)


def zones_are_postal(zones: ZoneMap) -> bool:
    """Whether a postal code can only be a zone's own id: the zones are ZIP codes, or abroad."""
    codes = _around(zones)
    named = zones.ids.str.zfill(5).to_frame("zcta").with_row_index("row").join(codes, on="zcta")
    apart = np.linalg.norm(zones.points[named["row"].to_numpy()] - _points(named), axis=1)
    return codes.is_empty() or 2 * int((apart < _SAME_PLACE_KM).sum()) > len(zones.ids)


def zip_links(zones: ZoneMap) -> pl.DataFrame:
    """The `zip` codes in the market, each with its zones' `geoid` and `share` of its households."""
    codes = _around(zones)
    if not codes.is_empty():
        codes = codes.filter(_in_market(zones, codes))
    if codes.is_empty():
        return _LINKS.to_frame()
    zone, code, people = _residents(zones, codes, fill=True)
    pairs = pl.DataFrame({"zip": codes["zcta"][code], "geoid": zones.ids[zone], "people": people})
    pairs = pairs.with_columns(share=zones.weights[zone]).sort("people", "zip", "geoid")
    most = pl.col("zip").is_last_distinct() | pl.col("geoid").is_last_distinct()
    share = pl.col("share") / pl.col("share").sum().over("zip")
    return pairs.filter(most).select("zip", "geoid", share).sort("zip", "geoid")


def _points(codes: pl.DataFrame) -> Floats:
    return in_km(codes.select("lon", "lat").to_numpy())


def _around(zones: ZoneMap) -> pl.DataFrame:
    km = zones.tree.query(_points(zip_areas()), distance_upper_bound=_FARTHEST_KM)[0]
    return zip_areas().filter(np.isfinite(km))


def _in_market(zones: ZoneMap, codes: pl.DataFrame) -> pl.Series:
    """A code is in the market if its point is, or if the zones hold most of its people."""
    inside = zones.locate(codes.select("lon", "lat").to_numpy()) != OUTSIDE
    _, code, people = _residents(zones, codes, fill=False)
    held = np.bincount(code, people, len(codes))
    return pl.Series(inside | (2 * held > codes["pop"].to_numpy() + 1))


def _residents(zones: ZoneMap, codes: pl.DataFrame, *, fill: bool) -> tuple[Rows, Rows, Floats]:
    """Pairs of a zone and a code, with the people in both. `fill` leaves no code part empty."""
    points, pop = _points(codes), codes["pop"].to_numpy()
    zone, code = _neighbours(zones, points)
    km2 = ((zones.points[zone] - points[code]) ** 2).sum(axis=1)
    # The variance of a home's position, as both the code and the zone have some extent.
    spread = 0.1 * codes["land_km2"].to_numpy()[code] + 0.05 * zones.spacing[zone] ** 2 + 0.05
    people = pop[code] / spread * np.exp(-km2 / (2 * spread)) + 1e-100 / (1 + km2)
    residents = zones.people + 1e-3
    if fill and not zones.people.any():
        residents = zones.weights
    people *= (residents / np.bincount(zone, people))[zone]
    for _ in range(_ROUNDS):
        room = pop / np.bincount(code, people)
        people *= (room if fill else np.minimum(room, 1))[code]
        people *= (residents / np.bincount(zone, people))[zone]
    return zone, code, people


def _neighbours(zones: ZoneMap, points: Floats) -> tuple[Rows, Rows]:
    """Each zone with its nearest codes, and each code with its nearest zones."""

    def nearest(tree: KDTree, to: Floats) -> tuple[Rows, Rows]:
        found = tree.query(to, range(1, min(_NEIGHBOURS, tree.n) + 1))[1]
        return np.repeat(np.arange(len(to)), found.shape[1]), found.ravel()

    zone, its_code = nearest(KDTree(points), zones.points)
    code, its_zone = nearest(zones.tree, points)
    pairs = np.unique(np.concatenate([zone, its_zone]) * len(points) + np.r_[its_code, code])
    return pairs // len(points), pairs % len(points)
