"""How far a matrix is complete. Most tools stop at a cutoff, and do not say so in the file."""

import math
from typing import NamedTuple

import numpy as np
import polars as pl

from candy_engine.model.travel import EARTH_KM
from warehouse.national.nearby import in_space, nearest_rows
from warehouse.travel.units import APART_KM

_ROUND_UP = 1.03  # a longest trip of 14.9 minutes means a matrix cut at 15
# A cutoff drops the long trips, where a river or an island takes short ones too.
_LONG, _MOSTLY = 0.7, 0.75
_MARGIN = 1.1
_ACROSS_WATER = 0.1  # the share of the zones close to outlets that may truly reach none
_BLANK_BY_CUTOFF = 1 / 3  # fewer blanks than this share of the rows mean no route
_ENDS_AT_ONCE = 256


class Coverage(NamedTuple):
    complete_km: float
    """No missing trip is known to be shorter than this."""
    cut_off_km: float
    """Where a cutoff has dropped trips that are within the market's reach; else infinite."""


class _Missing(NamedTuple):
    """Pairs with no trip, with their lengths guessed at the matrix's usual pace."""

    pairs: int
    long: int
    nearest_km: float
    """As the crow flies."""

    @property
    def look_cut_off(self) -> bool:
        return self.long > _MOSTLY * self.pairs


def coverage(rows: pl.DataFrame, points: pl.DataFrame, max_km: float, unit: float) -> Coverage:
    """`rows` has `km`, `straight`, `kind`, and `origin` and `at`, which are rows of `points`.

    `unit` is the km in one of the file's own units, to which a cutoff is likely to be round.
    """
    paces = rows.filter(pl.col("straight") > APART_KM).select(pl.col("km") / pl.col("straight"))
    best, usual = paces.select(a=pl.min("km"), b=pl.median("km")).fill_null(0).row(0)
    complete = cut_off = math.inf
    overall = _longest(rows, unit)
    # Trips to stores and trips between zones often come from separate runs of a tool.
    for part in rows.partition_by("kind"):
        longest, routed = _longest(part, unit), part.drop_nulls("km")
        missing = _missing(part, part, points, usual, longest)
        if routed.height and part["km"].null_count() > _BLANK_BY_CUTOFF * part.height:
            with_blanks = _missing(part, routed, points, usual, longest)
            missing = with_blanks if with_blanks.look_cut_off else missing
        if not missing.pairs:
            continue
        # No missing trip is shorter than its straight line, at the best pace of any that is there.
        least = best * missing.nearest_km
        complete = min(complete, max(overall, least))
        if not (missing.look_cut_off and routed.height):
            continue
        # The longest of a few trips may fall well short of the cutoff.
        stops = max(longest, least)
        slack = max(1 + 2 / routed.height, _ROUND_UP)
        at_most = max(stops * slack, usual * missing.nearest_km * _MARGIN)
        if at_most < overall:
            complete = min(complete, stops)
        if at_most < max_km:
            cut_off = min(cut_off, math.floor(min(stops * 10.1, stops * 10 + 0.5)) / 10 or stops)
    return Coverage(complete, cut_off)


def overlooked_zones(rows: pl.DataFrame, points: pl.DataFrame, max_km: float) -> list[str]:
    """Zones with no row though a listed outlet is close by, if a river cannot explain so many."""
    zones = points.filter(kind="zone")
    usual = rows.select(pl.col("straight").filter(pl.col("km") <= max_km).median()).item() or 0
    listed = rows.select("kind", id="to").filter(pl.col("kind") != "zone")
    if (outlets := points.join(listed, ["kind", "id"], "semi")).is_empty():
        return []
    _, km = nearest_rows(zones["lon", "lat"].to_numpy(), outlets["lon", "lat"].to_numpy())
    close = zones["id"].filter(km < usual / 2)
    absent = close.filter(~close.is_in(rows["zone"].unique().implode()))
    return absent.to_list() if len(absent) > _ACROSS_WATER * len(close) else []


def _longest(rows: pl.DataFrame, unit: float) -> float:
    longest: float = rows.select(pl.max("km").fill_null(0)).item()
    whole = math.ceil(longest / unit - 1e-9) * unit
    return whole if whole <= longest * _ROUND_UP else longest


def _missing(
    rows: pl.DataFrame, given: pl.DataFrame, points: pl.DataFrame, pace: float, longest: float
) -> _Missing:
    """The pairs, of any zone and an end of `rows`, that are not among those `given`."""
    from scipy.spatial import KDTree  # slow to load

    count, ends = points.filter(kind="zone").height, rows["at"].unique().to_numpy()
    if not (pairs := count * len(ends) - given.height):
        return _Missing(0, 0, math.inf)
    places = in_space(points["lon", "lat"].to_numpy())[1]
    zones, short = KDTree(places[:count]), pairs
    if pace:
        km = _LONG * longest / pace
        metres = 2000 * EARTH_KM * math.sin(min(km / EARTH_KM, math.pi) / 2)  # as a chord
        near = int(zones.count_neighbors(KDTree(places[ends]), metres))
        short = max(near - int((given["straight"] <= km).sum()), 0)

    # Among an end's nearest zones, one more than it has trips from, is the nearest that it lacks.
    at = given["at"].to_numpy().astype(np.int64)
    known = np.sort(np.append(at * count + given["origin"].to_numpy(), np.iinfo(np.int64).max))
    trips, least = np.bincount(at, minlength=points.height), math.inf
    ends = ends[np.argsort(trips[ends], kind="stable")].astype(np.int64)
    for some in np.array_split(ends, -(-len(ends) // _ENDS_AT_ONCE)):
        ranks = range(1, min(trips[some[-1]] + 1, count) + 1)
        apart, zone = zones.query(places[some], ranks, distance_upper_bound=least)
        pair = some[:, None] * count + zone
        least = apart[known[known.searchsorted(pair)] != pair].min(initial=least)
    return _Missing(pairs, pairs - short, 2 * EARTH_KM * math.asin(min(least / 2000 / EARTH_KM, 1)))
