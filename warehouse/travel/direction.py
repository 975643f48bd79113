"""Reading a matrix whose trips start at the outlets as one whose trips end there."""

from collections.abc import Collection, Mapping

import polars as pl

from warehouse.travel.matrix import OUTLETS, ids_of, resolved, spellings_of
from warehouse.travel.units import with_straight_km

_ENOUGH_TO_COMPARE = 6


def zone_to_outlet(rows: pl.DataFrame, points: pl.DataFrame) -> pl.DataFrame:
    """The rows with their ids resolved, and two flags: `turned` round, and `spare`.

    A row is spare if it joins two outlets, or is the way back of a trip that is also given.
    """
    ids = ids_of(points)
    zones = list(spellings_of(ids["zone"]))
    outlets = [typed for kind in OUTLETS for typed in spellings_of(ids[kind])]
    from_outlet = pl.col("zone").is_in(outlets).fill_null(False)
    only_outlet = from_outlet & ~pl.col("zone").is_in(zones)
    to_zone = pl.col("to").is_in(zones).fill_null(False)
    between_outlets = only_outlet & ~to_zone & pl.col("to").is_in(outlets).fill_null(False)
    rows = rows.with_columns(spare=between_outlets)
    found = _read(rows, only_outlet & to_zone, ids)
    # Zones and stores often both count from 1, so that a row can be read either way.
    if rows.select((from_outlet & to_zone & ~only_outlet).any()).item():
        backwards = _read(rows, pl.lit(True), ids, outlets_only=True)
        found = max(found, backwards, key=lambda reading: _plausibility(reading, points))
    return found


def _read(
    rows: pl.DataFrame,
    turn: pl.Expr,
    ids: Mapping[str, Collection[str]],
    *,
    outlets_only: bool = False,
) -> pl.DataFrame:
    turned = pl.col("turned")
    rows = rows.with_columns(turned=turn).with_columns(
        zone=pl.when(turned).then("to").otherwise("zone"),
        to=pl.when(turned).then("zone").otherwise("to"),
        kind=pl.when(~turned | ~pl.col("kind").str.contains("(?i)^zones?$")).then("kind"),
    )
    ends = {**ids, "zone": ()} if outlets_only else ids
    parts = rows.partition_by("turned", "spare")
    rows = pl.concat(resolved(part, ids["zone"], ends) for part in parts).sort("line")
    given_both_ways = turned & (~turned).any().over("zone", "to", "kind")
    spare = pl.col("spare") | (given_both_ways & pl.col("problem").is_null())
    return rows.with_columns(spare=spare, problem=pl.when(~spare).then("problem"))


def _plausibility(reading: pl.DataFrame, points: pl.DataFrame) -> tuple[int, float]:
    """How many rows make sense, and then how closely their lengths follow the straight lines."""
    sound = with_straight_km(reading.filter(pl.col("problem").is_null()), points)
    sound = sound.with_columns(length=pl.coalesce("minutes", "km"))
    timed = sound.drop_nulls(["length", "straight"])
    if timed.height < _ENOUGH_TO_COMPARE:
        return sound.height, 0.0
    likeness = pl.corr("length", "straight", method="spearman").fill_nan(0)
    return sound.height, timed.select(likeness).item()
