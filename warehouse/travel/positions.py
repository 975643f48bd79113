"""Where a matrix's zones and outlets stood, and whether they still do.

travel.csv gives each position once, in the first row that names the place, as the file may have
millions of rows. Without positions, the trips themselves show a place that has moved far.
"""

import numpy as np
import polars as pl

from candy_engine.errors import InputError
from candy_engine.model.travel import haversine_km
from candy_engine.wording import by_reader, named
from warehouse.market.inputs import MATRIX
from warehouse.national.nearby import nearest
from warehouse.readers.input_table import short_list
from warehouse.travel.units import Pace

_SAME_PLACE_KM = 0.2  # as far as a second geocoder may put the same door
_SHORTEST = 3
_TOP_KMH = 60, 130
_TOP_OVER_MEDIAN = 2.5
_LEEWAY_KM, _WIDEST_ZONE_KM = 1, 15
_WAY_OUT = "Put that right, or measure the trips again. To move a place, " + by_reader(
    "first run `candy market set travel.source=straight`, then move it, then `candy import"
    " travel` a new matrix.",
    "first set trips to straight lines in the settings, then move it, then load a new matrix.",
)


def with_positions(rows: pl.DataFrame, points: pl.DataFrame) -> pl.DataFrame:
    """Records where each place stands now, unless the rows already say where it stood."""
    for end, kind in (("zone", pl.lit("zone")), ("to", pl.col("kind"))):
        place = pl.struct(kind=kind, id=end)
        now = rows.select(place.struct.unnest()).join(
            points.unique(["kind", "id"]), ["kind", "id"], "left", maintain_order="left"
        )
        for axis in ("lon", "lat"):
            stood = pl.col(f"{end}_{axis}").drop_nulls().first().over(place)
            once = pl.when(place.is_first_distinct()).then(stood.fill_null(now[axis].round(6)))
            rows = rows.with_columns(once.alias(f"{end}_{axis}"))
    return rows


def check_positions(rows: pl.DataFrame, points: pl.DataFrame) -> None:
    """Refuse a matrix whose trips were measured to places that have since moved."""
    stood = pl.concat(
        [
            rows.select(kind="kind", id="to", x="to_lon", y="to_lat"),
            rows.select(kind=pl.lit("zone"), id="zone", x="zone_lon", y="zone_lat"),
        ]
    ).drop_nulls()
    changed = stood.unique(maintain_order=True).join(points, ["kind", "id"], maintain_order="left")
    km = haversine_km(*changed["x", "y", "lon", "lat"].to_numpy().T)
    far = changed.with_columns(km=km).filter(km > _SAME_PLACE_KM).iter_rows(named=True)
    moved = {_named(place): f"{_named(place)} by {place['km']:,.1f} km" for place in far}
    if moved:
        raise InputError(
            f"The trips in {named(MATRIX)} were measured before these moved:"
            f" {short_list([*moved.values()])}. {_WAY_OUT}"
        )


def check_trips(rows: pl.DataFrame, points: pl.DataFrame, length: str) -> None:
    """Refuse a matrix if most of a place's shortest trips could not be made from where it is.

    `length` is the column minutes or km, and the rows have `straight` too.
    """
    if not (pace := Pace.of(rows, length)):
        return
    # The most straight km that one minute, or one km of road, can cover.
    most = 1.0
    if length == "minutes":
        most = float(np.clip(_TOP_OVER_MEDIAN * 60 / pace.median, *_TOP_KMH)) / 60
    rows = rows.filter(pl.col(length) > 0).with_columns(
        beyond=pl.col("straight") - pl.col(length) * most - _LEEWAY_KM
    )
    if (doubted := rows.filter(pl.col("beyond") > 0)["zone"].unique()).is_empty():
        return
    # Another tool may have started its trips anywhere in a zone.
    width = pl.col("zone").replace_strict(_widths(points, doubted), default=0.0)
    rows = rows.with_columns(impossible=pl.col("beyond") > width).sort(length, "zone", "to")
    for kind, end in ((pl.col("kind"), "to"), (pl.lit("zone"), "zone")):
        place = pl.struct(kind=kind, id=end)
        found = (
            rows.filter(pl.int_range(pl.len()).over(place) < _SHORTEST)
            .filter(pl.col("impossible").mean().over(place) > 0.5, "impossible")
            .with_columns(place.struct.unnest())
            .unique(["kind", "id"], keep="first", maintain_order=True)
            .join(points, ["kind", "id"], maintain_order="left")
        )
        if found.height:
            first = found.row(0, named=True)
            raise InputError(
                f"The trips in {named(MATRIX)} cannot be those of where these stand:"
                f" {short_list([_named(one) for one in found.iter_rows(named=True)])}. From zone"
                f" {first['zone']!r} to {first['to']!r} it gives {first[length]:.3g} {length}, and"
                f" they are {first['straight']:,.1f} km apart. {_WAY_OUT}"
            )


def _widths(points: pl.DataFrame, ids: pl.Series) -> dict[str, float]:
    """How far each of these zones is from the next."""
    zones = points.filter(kind="zone")
    some = zones.filter(pl.col("id").is_in(ids.implode()))
    apart = zones["lon", "lat"].unique().to_numpy()
    widths = dict.fromkeys(some["id"], float(_WIDEST_ZONE_KM))
    # The nearest of the two is the zone itself.
    for row, _, metres in nearest(some["lon", "lat"].to_numpy(), apart, 1000 * _WIDEST_ZONE_KM, 2):
        if metres:
            widths[some["id"][row]] = metres / 1000
    return widths


def _named(place: dict[str, object]) -> str:
    name = f" ({place['name']})" if place["name"] else ""
    return f"{place['kind']} {place['id']!r}{name}"
