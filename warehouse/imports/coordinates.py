"""Checks on coordinates: missing, swapped, of the wrong sign, outside the market, or shared."""

import io
from collections.abc import Callable
from contextlib import suppress

import h3
import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from candy_engine.errors import InputError
from candy_engine.model.zones import Zones
from candy_engine.wording import by_reader, labelled
from warehouse.imports.batch import ImportBatch
from warehouse.market.inputs import READY_MADE_CELLS, Inputs
from warehouse.readers.input_table import NeedsChoice, counted, short_list
from warehouse.tables.zones.buffer import zones_of

Floats = NDArray[np.float64]
_LON, _LAT = pl.col("lon"), pl.col("lat")
_ZEROS = (_LON == 0) & (_LAT == 0)
# How a point is mistyped, and the correction.
_MISTAKES: dict[str, Callable[[Floats, Floats], tuple[Floats, Floats]]] = {
    "longitude and latitude swapped": lambda lon, lat: (lat, lon),
    "the other sign on its longitude": lambda lon, lat: (-lon, lat),
    "the other sign on its latitude": lambda lon, lat: (lon, -lat),
    "the other sign on both": lambda lon, lat: (-lon, -lat),
    "longitude and latitude swapped, and a minus sign put back": lambda lon, lat: (-lat, lon),
}
_SOUTHERNMOST = -60
_FAR_DEGREES = 10
_NEAR_DEGREES = 2  # near Greenwich or the equator, both signs are true of real places
# Degrees west and north: the 48 states, Alaska, Hawaii and Puerto Rico.
_US = (((66, 125), (24, 50)), ((130, 180), (51, 72)), ((154, 161), (18, 23)), ((64, 68), (17, 19)))


def blank_null_island(batch: ImportBatch) -> None:
    """0, 0 is what many programs write for a point that they do not know."""
    origin = np.zeros((2, 1))
    if len(batch.rows.filter(_ZEROS)) and not market_zones(batch.inputs).covers(*origin)[0]:
        is_known = ~_ZEROS.fill_null(False)
        batch.update(lon=pl.when(is_known).then(_LON), lat=pl.when(is_known).then(_LAT))


def check_points(batch: ImportBatch) -> None:
    wanted = by_reader("lon and lat", "a longitude and a latitude") + ", or an address" * (
        "address" in batch.rows.columns
    )
    batch.reject(_LON.is_null() & _LAT.is_null(), f"it has no location. Give {wanted}.")
    batch.reject(
        (_LON.abs() > 360) | (_LAT.abs() > 360),
        "its point is not in degrees. "
        + by_reader(
            "Name the file's system, as in --crs EPSG:26916.",
            "Name the file's coordinate system, such as EPSG:26916.",
        ),
    )


def check_against_market(batch: ImportBatch) -> None:
    zones = market_zones(batch.inputs)
    lon, lat = batch.rows.select("lon", "lat").to_numpy().T
    inside = pl.Series(zones.covers(lon, lat))
    for mistake, fix in _MISTAKES.items():
        to_lon, to_lat = fix(lon, lat)
        mistyped = zones.covers(to_lon, to_lat) & (
            np.hypot(to_lon - lon, to_lat - lat) > _NEAR_DEGREES
        )
        _reject_mistake(batch, ~inside & pl.Series(mistyped), "the market", mistake)
    batch.reject(
        ~inside & ((_LON == 0) | (_LAT == 0) | (_LON == _LAT)),
        lambda row: (
            f"{labelled('lon')} {row['lon']:g}, {labelled('lat')} {row['lat']:g} stands for an"
            " unknown point."
        ),
    )
    if len(outside := batch.rows.filter(batch.valid & ~inside)):
        batch.warn(
            "outside_market",
            f"Outside the market: {len(outside):,} of {counted(len(batch.good), 'row')}"
            f" ({batch.lines(outside)}). They are kept, and count only where a zone is in reach.",
        )


def check_zone_points(batch: ImportBatch) -> None:
    """Zones make the market, so they are checked against each other and against the globe."""
    batch.reject(
        _LAT.is_between(-90, _SOUTHERNMOST),
        lambda row: (
            f"{labelled('lat')} {row['lat']:g} is in Antarctica, so longitude and latitude look"
            " swapped."
        ),
    )
    placed = batch.good.filter(~_ZEROS, _LON.abs() <= 180, _LAT.abs() <= 90).select("lon", "lat")
    # Of two that differ in sign, this takes the negative: a minus sign is lost, and never gained.
    middle = placed.select(pl.all().quantile(0.5, "lower")).row(0) if len(placed) else (180, 90)
    lon, lat = batch.rows.select("lon", "lat").to_numpy().T
    away = _degrees_from(middle, lon, lat)
    batch.reject(_ZEROS & pl.Series(away > _FAR_DEGREES), "0, 0 stands for an unknown point.")
    far = away > max(_FAR_DEGREES, 3 * np.sort(away)[(len(placed) - 1) // 2])
    for mistake, fix in _MISTAKES.items():
        nearer = 3 * _degrees_from(middle, *fix(lon, lat)) < away
        _reject_mistake(batch, pl.Series(far & nearer), "the area of the other zones", mistake)
    if not (batch.choices.crs or batch.table.crs) and len(batch.good):
        _check_whole_file(batch)


def _check_whole_file(batch: ImportBatch) -> None:
    """Catch a mistake that all zones share, by comparing them with those that they replace."""
    lon, lat = batch.good.select("lon", "lat").to_numpy().T
    doubt = None
    unsigned = (_LON.is_between(*west) & _LAT.is_between(*north) for west, north in _US)
    if batch.good.select(pl.any_horizontal(unsigned).all()).item():
        doubt = "outside the United States, but inside with a minus sign on each longitude"
    with suppress(InputError):  # a new market has no zones yet
        former = market_zones(batch.inputs)
        if former.covers(lon, lat).any():
            return
        for mistake, fix in _MISTAKES.items():
            if former.covers(*fix(lon, lat)).mean() > 0.5:
                doubt = f"outside the market, but inside it with {mistake}"
    if doubt:
        raise NeedsChoice(
            f"These zones lie {doubt}.",
            "Correct the file; or, if it is right, "
            + by_reader("say so with --crs EPSG:4326.", "choose the coordinate system EPSG:4326."),
            "crs",
            ["EPSG:4326"],
        )


def _degrees_from(point: tuple[float, ...], lon: Floats, lat: Floats) -> Floats:
    return np.hypot((lon - point[0] + 180) % 360 - 180, lat - point[1])


def _reject_mistake(batch: ImportBatch, rows: pl.Series, area: str, how: str) -> None:
    batch.reject(
        rows,
        lambda row: (
            f"{labelled('lon')} {row['lon']:g}, {labelled('lat')} {row['lat']:g} is outside"
            f" {area}, but inside it with {how}."
        ),
    )


def warn_of_shared_points(batch: ImportBatch) -> None:
    groups = batch.good.group_by(_LON.round(6), _LAT.round(6), maintain_order=True).agg("line")
    if shared := [lines for lines in groups["line"].to_list() if len(lines) > 1]:
        listed = short_list([" = ".join(map(str, lines[:4])) for lines in shared], 4)
        batch.warn(
            "shared_coordinates",
            f"{sum(map(len, shared)):,} rows share their coordinates with another"
            f" ({batch.table.unit}s {listed}). They may be duplicates, or placed only by ZIP code.",
        )


def likely_mistake(inputs: Inputs, points: Floats) -> str | None:
    """How points that lie outside the market were mistyped, if that puts most of them inside."""
    zones = market_zones(inputs)
    if zones.covers(*points.T).mean() > 0.5:
        return None
    fits = (how for how, fix in _MISTAKES.items() if zones.covers(*fix(*points.T)).mean() > 0.5)
    return next(fits, None)


def raw_zones(inputs: Inputs) -> pl.DataFrame:
    """The zones as the files give them, with their buffer, in a market that must have some."""
    if (rows := zones_of(inputs).drop_nulls(["lon", "lat"])).is_empty():
        raise InputError(
            "The market has no zones. "
            + by_reader("Load them with `candy import zones FILE`.", "Load its zones first.")
        )
    return rows


def market_zones(inputs: Inputs) -> Zones:
    """The zones' points, read from the files, since an import must work when the build does not."""
    points = zones_of(inputs).select("lon", "lat").drop_nulls().to_numpy()
    if not len(points) and READY_MADE_CELLS in inputs.files:
        cells = pl.read_parquet(io.BytesIO(inputs.files[READY_MADE_CELLS]), columns=["h3"])
        points = np.array([h3.cell_to_latlng(cell)[::-1] for cell in cells["h3"]])
    if not len(points):
        raise InputError("None of the market's zones has a point.")
    ids, people = list(map(str, range(1, len(points) + 1))), np.ones(len(points))
    zones = pa.table({"geoid": ids, "lon": points[:, 0], "lat": points[:, 1], "pop": people})
    return Zones(zones, None, inputs.settings.to_trade())
