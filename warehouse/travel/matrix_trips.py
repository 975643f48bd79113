"""The trips of a matrix, checked against the market as it now stands."""

import numpy as np
import polars as pl

from candy_engine.errors import InputError
from candy_engine.model.travel_times import Trips
from candy_engine.wording import by_reader, named
from warehouse.market.inputs import MATRIX, Inputs
from warehouse.national.nearby import nearest_rows
from warehouse.readers.input_table import short_list
from warehouse.tables.extracts import Caveat
from warehouse.travel.cutoff import Coverage, coverage, overlooked_zones
from warehouse.travel.matrix import ids_of, read_matrix, resolved
from warehouse.travel.positions import check_positions, check_trips
from warehouse.travel.units import UNITS, Pace, units_of, with_straight_km

_NEXT_DOOR_KM = 2


def matrix_trips(inputs: Inputs, points: pl.DataFrame) -> tuple[dict[int, Trips], list[Caveat]]:
    """The trips to each row of `points`, which lists the zones first, in the engine's order."""
    caveats: list[Caveat] = []
    rows = with_straight_km(_known_rows(inputs, points, caveats), points)
    # A matrix with no positions was put in the folder by hand, or by an earlier release.
    imported = bool(rows["to_lon"].count())
    length = "minutes" if rows["minutes"].count() else "km"
    check_positions(rows, points)
    if not imported:
        rows = _in_its_true_unit(rows, length, caveats)
    check_trips(rows, points, length)

    speed = inputs.settings.travel.reference_speed
    rows = _in_km(rows, speed)
    usual, stated = inputs.settings.to_trade().assumptions.max_km, inputs.settings.travel.reach_km
    if imported and not stated and (zones := overlooked_zones(rows, points, usual)):
        raise InputError(
            "The travel matrix has no row for these zones, though an outlet is near:"
            f" {short_list(zones)}. Import one that has their trips, or a row with no length if"
            " they have no route."
        )
    rows = _without_false_zeros(_by_position(rows, points), points, caveats)
    covered = _coverage(rows, points, inputs, length)
    if (stops_at := stated or covered.cut_off_km) < usual:
        caveats.append(_stops_short(stops_at, usual, speed, refuse=imported))

    reach = max(stated or covered.complete_km, usual)
    ends = rows["at"].unique().sort()
    routed = rows.filter(pl.col("km").is_finite()).select("at", "km", "origin").sort(pl.all())
    origin, km = routed["origin"].to_numpy().astype(np.int32), routed["km"].to_numpy()
    spans = routed["at"].search_sorted(ends, "left"), routed["at"].search_sorted(ends, "right")
    trips = {
        at: Trips(origin[low:high], km[low:high], reach)
        for at, low, high in zip(ends, *spans, strict=True)
    }
    return trips, caveats


def cut_off_km(inputs: Inputs, points: pl.DataFrame) -> float:
    """Where an imported matrix stops, if that is short of the market's `max_km`; else infinite."""
    rows = with_straight_km(_known_rows(inputs, points, []), points)
    length = "minutes" if rows["minutes"].count() else "km"
    rows = _by_position(_in_km(rows, inputs.settings.travel.reference_speed), points)
    return _coverage(_without_false_zeros(rows, points, []), points, inputs, length).cut_off_km


def _in_km(rows: pl.DataFrame, speed: float) -> pl.DataFrame:
    return rows.with_columns(km=pl.coalesce(pl.col("minutes") * speed / 60, "km"))


def _coverage(rows: pl.DataFrame, points: pl.DataFrame, inputs: Inputs, length: str) -> Coverage:
    unit = inputs.settings.travel.reference_speed / 60 if length == "minutes" else 1.0
    return coverage(rows, points, inputs.settings.to_trade().assumptions.max_km, unit)


def _known_rows(inputs: Inputs, points: pl.DataFrame, caveats: list[Caveat]) -> pl.DataFrame:
    """The rows that join a zone and a place of this market."""
    if MATRIX not in inputs.files:
        raise InputError(
            by_reader(
                f'market.toml: travel.source is "matrix", but there is no {MATRIX}. Import one'
                " with `candy import travel FILE`.",
                "The settings take trips from a travel matrix, and there is none. Load one.",
            )
        )
    ids = ids_of(points)
    rows = resolved(read_matrix(inputs.files[MATRIX]), ids["zone"], ids)
    if (bad := rows.filter(pl.col("problem").is_not_null(), ~pl.col("unknown"))).height:
        lines = bad.select("line", "problem").head(10).rows()
        raise InputError(
            "\n".join(f"{named(MATRIX, first=True)}: line {line}: {why}" for line, why in lines)
        )
    # The row that gives a place's position may be one whose other end has since gone.
    rows = rows.with_columns(
        pl.col("zone_lon", "zone_lat").backward_fill().forward_fill().over("zone"),
        pl.col("to_lon", "to_lat").backward_fill().forward_fill().over("kind", "to"),
    )
    stale, rows = rows.filter("unknown"), rows.filter(~pl.col("unknown"))
    if rows.is_empty():
        raise InputError(
            f"No row of {named(MATRIX)} runs from a zone to an outlet of this market. "
            + by_reader(
                "Load a matrix with `candy import travel FILE`, or run `candy market set"
                " travel.source=straight`.",
                "Load another, or measure trips as straight lines in the settings.",
            )
        )
    if stale.height:
        message = (
            "Rows of "
            + named(MATRIX)
            + f" that are not used: {stale.height:,}. On line {stale['line'][0]},"
            f" {stale['problem'][0]}"
        )
        caveats.append({"code": "matrix_rows_unused", "message": message})
    if idle := len(ids["zone"]) - rows["zone"].n_unique():
        message = (
            f"Zones with no row in the travel matrix, which so reach no other place: {idle:,}."
        )
        caveats.append({"code": "matrix_lacks_zones", "message": message})
    return rows


def _in_its_true_unit(rows: pl.DataFrame, length: str, caveats: list[Caveat]) -> pl.DataFrame:
    """Convert lengths that are plausible only in a smaller unit, such as seconds under minutes."""
    if not (pace := Pace.of(rows, length)) or not pace.rules_out(length):
        return rows
    # Trips that are too short are as likely to mean that a place has moved.
    smaller = pace.fits(name for name in units_of(length) if UNITS[name].factor < 1)
    if not smaller:
        message = f"{pace.worded(length)} Is " + named(MATRIX) + " in another unit?"
        caveats.append({"code": "matrix_speed", "message": message})
        return rows
    message = named(MATRIX, first=True) + f" is read as {smaller[0]}. {pace.worded(length)}"
    caveats.append({"code": "matrix_speed", "message": message})
    return rows.with_columns(pl.col(length) * UNITS[smaller[0]].factor)


def _by_position(rows: pl.DataFrame, points: pl.DataFrame) -> pl.DataFrame:
    """Each trip once, with the rows of `points` that it joins as `origin` and `at`."""
    points = points.with_row_index("at")
    zones = points.filter(kind="zone")
    rows = rows.select("zone", "to", "kind", "km", "straight")
    if (rows["kind"] == "zone").any():  # a zone reaches itself, unless the matrix says how far
        own = zones.select(zone="id", to="id", kind="kind", km=pl.lit(0.0), straight=pl.lit(0.0))
        rows = pl.concat([rows, own])
    return (
        rows.unique(["zone", "to", "kind"], keep="first")
        .join(zones.select(zone="id", origin="at"), "zone")
        .join(points.select("kind", "at", to="id"), ["kind", "to"])
    )


def _without_false_zeros(
    rows: pl.DataFrame, points: pl.DataFrame, caveats: list[Caveat]
) -> pl.DataFrame:
    """Some tools write 0 for no route. Only a place's own zone, or one next door, is 0 away."""
    far_zero = (pl.col("km") == 0) & (pl.col("straight") > _NEXT_DOOR_KM)
    if (ends := rows.filter(far_zero)["at"].unique()).is_empty():
        return rows
    places, count = points["lon", "lat"].to_numpy(), points.filter(kind="zone").height
    own = dict(zip(ends, nearest_rows(places[ends], places[:count])[0].tolist(), strict=True))
    false = far_zero & (pl.col("origin") != pl.col("at").replace_strict(own, default=-1))
    if zeros := rows.filter(false).height:
        message = (
            f"Trips of length 0 between points over {_NEXT_DOOR_KM} km apart, which are taken to"
            f" have no route: {zeros:,}."
        )
        caveats.append({"code": "matrix_zeros", "message": message})
    return rows.with_columns(km=pl.when(~false).then("km"))


def _stops_short(km: float, usual: float, speed: float, *, refuse: bool) -> Caveat:
    stops = (
        f"The travel matrix stops at {km:.3g} km ({km * 60 / speed:.3g} minutes), short of "
        + by_reader(f"max_km {usual:g}", f"the reach of {usual:g} km")
    )
    if refuse:
        raise InputError(
            f"{stops}, so sales would be too low. Import one that runs to {usual * 60 / speed:.3g}"
            " minutes, or "
            + by_reader(
                f"first run `candy market set trade.assumptions.max_km={km:.3g}`. If the pairs"
                " that it lacks cannot be driven at all, run `candy market set"
                f" travel.source=straight travel.reach_km={usual:g}` and import it again.",
                f"first lower the reach to {km:.3g} km in the settings. If the pairs that it"
                " lacks cannot be driven at all, set trips to straight lines and the longest"
                f" measured trip to {usual:g} km there, and load it again.",
            )
        )
    return {"code": "matrix_short", "message": stops + ", so no store reaches any farther."}
