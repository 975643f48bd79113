"""The trips of a matrix, and how far they can be taken to be complete."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from candy_engine.errors import InputError
from candy_engine.jit import Floats, Ids
from candy_engine.travel import haversine_km
from candy_engine.travel_times import Trips
from warehouse.inputs import MATRIX, Inputs
from warehouse.sources.extracts import Caveat
from warehouse.travel.matrix import ENDS, read_matrix, resolved

_CUT_OFF = 1.03  # a longest trip of 14.9 minutes means a matrix cut at 15
_USUAL_KMH = 5, 150
_APART_KM = 2


class _Listed(NamedTuple):
    """The rows that lead to one point. `km` is NaN for no route; `straight` is for every zone."""

    zone: Ids
    km: Floats
    nearest_absent: float
    straight: Floats


def matrix_trips(inputs: Inputs, points: pl.DataFrame) -> tuple[dict[int, Trips], list[Caveat]]:
    """By row of `points`, whose zones come first and in the engine's order."""
    if MATRIX not in inputs.files:
        raise InputError(
            f'market.toml: travel.source is "matrix", but there is no {MATRIX}. Import one with'
            " `candy import travel FILE`."
        )
    ids = {kind: points.filter(kind=kind)["id"].to_list() for kind in ENDS}
    rows = resolved(read_matrix(inputs.files[MATRIX]), ids)
    if (bad := rows.filter(pl.col("problem").is_not_null(), ~pl.col("unknown"))).height:
        lines = bad.select("line", "problem").head(10).rows()
        raise InputError("\n".join(f"{MATRIX}: line {line}: {why}" for line, why in lines))
    stale, rows = rows.filter("unknown"), rows.filter(~pl.col("unknown"))
    if rows.is_empty():
        raise InputError(f"No row of {MATRIX} joins a zone and an outlet of this market.")

    speed = inputs.settings.travel.reference_speed
    listed = _by_point(rows, points, speed)
    km = np.concatenate([one.km for one in listed.values()])
    straight = np.concatenate([one.straight for one in listed.values()])
    unit = speed / 60 if rows["minutes"].count() else 1.0
    longest = float(np.nanmax(km, initial=0))
    if (whole := math.ceil(longest / unit) * unit) <= longest * _CUT_OFF:
        longest = whole
    # No absent pair is nearer than its straight line, at the best pace of any that is there.
    timed = (straight > 0.5) & ~np.isnan(km)
    pace = float((km[timed] / straight[timed]).min()) if timed.any() else 0.0
    absent = min(one.nearest_absent for one in listed.values())
    shown = math.inf if absent == math.inf else max(longest, pace * absent)

    usual = inputs.settings.to_trade().assumptions.max_km
    stated = inputs.settings.travel.reach_km
    reach = max(stated or shown, usual)
    caveats = list(_doubts(km, straight, speed))
    if usual > (stated or shown):
        message = (
            f"The travel matrix stops at {shown:.3g} km ({shown * 60 / speed:.3g} minutes), short"
            f" of max_km {usual:g}. The pairs that it leaves out are taken to be out of reach."
        )
        caveats.append({"code": "matrix_short", "message": message})
    if stale.height:
        message = (
            f"Rows of {MATRIX} that are not used: {stale.height:,}. On line {stale['line'][0]},"
            f" {stale['problem'][0]}"
        )
        caveats.append({"code": "matrix_rows_unused", "message": message})
    if idle := len(ids["zone"]) - rows["zone"].n_unique():
        message = (
            f"Zones with no row in the travel matrix, which so reach no other place: {idle:,}."
        )
        caveats.append({"code": "matrix_lacks_zones", "message": message})
    trips = {}
    for at, one in listed.items():
        routed = np.isfinite(one.km)
        trips[at] = Trips.in_order(one.zone[routed], one.km[routed], reach)
    return trips, caveats


def _by_point(rows: pl.DataFrame, points: pl.DataFrame, speed: float) -> dict[int, _Listed]:
    points = points.with_row_index("at")
    zones = points.filter(kind="zone")
    km = pl.coalesce(pl.col("minutes") * speed / 60, "km")
    rows = rows.select("zone", "to", "kind", km=km)
    if (rows["kind"] == "zone").any():  # a zone reaches itself, unless the matrix says how far
        own = zones.select(zone="id", to="id", kind="kind", km=pl.lit(0.0))
        rows = pl.concat([rows, own])
    rows = (
        rows.unique(["zone", "to", "kind"], keep="first")
        .join(zones.select(zone="id", origin="at"), "zone")
        .join(points.select("kind", "at", to="id"), ["kind", "to"])
    )
    lon, lat, count = points["lon"].to_numpy(), points["lat"].to_numpy(), zones.height
    listed = {}
    for (at,), group in rows.sort("at").partition_by("at", as_dict=True).items():
        origin = group["origin"].to_numpy().astype(np.int32)
        straight = haversine_km(lon[:count], lat[:count], lon[at], lat[at])
        absent = float(np.delete(straight, origin).min(initial=math.inf))
        listed[at] = _Listed(origin, group["km"].to_numpy(), absent, straight[origin])
    return listed


def _doubts(km: Floats, straight: Floats, speed: float) -> Iterator[Caveat]:
    apart = straight > _APART_KM
    if zeros := int((km[apart] == 0).sum()):
        message = (
            f"Trips of length 0 between points over {_APART_KM} km apart: {zeros:,}. Where there is"
            " no route, the travel matrix should be blank."
        )
        yield {"code": "matrix_zeros", "message": message}
    if (timed := apart & (km > 0)).any():
        kmh = float(np.median(straight[timed] / km[timed])) * speed
        if not _USUAL_KMH[0] <= kmh <= _USUAL_KMH[1]:
            message = (
                f"The travel matrix implies {kmh:,.3g} km/h as the crow flies. Is it in minutes,"
                " or in km?"
            )
            yield {"code": "matrix_speed", "message": message}
