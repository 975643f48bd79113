"""A market's trips as the warehouse's tables, and those tables as the engine's `Travel`."""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa

from candy_engine.model.travel_times import Place, Point, Route, TravelTimes, Trips
from candy_engine.model.zones import Zones
from warehouse.market.inputs import MATRIX, Inputs
from warehouse.market.travel_settings import TravelSettings
from warehouse.tables.extracts import Caveat
from warehouse.travel.matrix_trips import matrix_trips
from warehouse.travel.routers import roads_of

POINTS = """
SELECT 'zone' AS kind, geoid AS id, NULL::VARCHAR AS name, lon, lat FROM tracts
UNION ALL SELECT 'store', id, name, lon, lat FROM stores
UNION ALL SELECT 'competitor', id, name, lon, lat FROM competitors
UNION ALL SELECT 'candidate', id, name, lon, lat FROM candidates
ORDER BY kind DESC, id
"""
_TRADE_AREA_MINUTES = 15
_NAMES = {
    "matrix": "in the market's own travel matrix",
    "osrm": "drive times from an OSRM server",
    "pbf": "drive times on OpenStreetMap roads",
}
# The new routes that one call may ask for, and the seconds that a server may take over a table.
_IN_A_BUILD = 200_000_000, 120
_ON_DEMAND = 3_000_000, 20


def measure_trips(
    inputs: Inputs, folder: Path, points: pl.DataFrame
) -> tuple[pa.Table, pa.Table, list[Caveat]]:
    """The rows of travel_times and travel_points. Straight lines need none."""
    settings, zones = inputs.settings.travel, points.filter(kind="zone")
    source = settings.chosen(MATRIX in inputs.files) if zones.height else "straight"
    trips: dict[int, Trips] = {}
    caveats: list[Caveat] = []
    if source == "matrix":
        trips, caveats = matrix_trips(inputs, points)
    elif source != "straight":
        usual = inputs.settings.to_trade().assumptions.max_km
        reach = max(settings.reach_km or _TRADE_AREA_MINUTES * settings.reference_speed / 60, usual)
        most, seconds = _IN_A_BUILD
        roads = roads_of(
            settings, folder, (zones["lon"].to_numpy(), zones["lat"].to_numpy()), seconds
        )
        ends: list[Point] = points.select("lon", "lat").rows()
        trips = dict(enumerate(roads.trips(ends, reach, most, lambda _: True)))

    found = list(trips.values())
    at = pl.Series(list(trips), dtype=pl.Int64)
    reached = points[at].with_columns(
        source=pl.lit(source),
        reach_km=pl.Series([one.reach_km for one in found], dtype=pl.Float64),
        off_road_km=pl.Series([one.off_road_km for one in found], dtype=pl.Float64),
    )
    end = np.repeat(np.arange(len(found)), [len(one.zone) for one in found])
    km = np.concatenate([np.empty(0), *(one.km for one in found)])
    times = pl.DataFrame(
        {
            "zone": zones["id"][np.concatenate([np.empty(0, np.int32), *(t.zone for t in found)])],
            "to": reached["id"][end],
            "kind": reached["kind"][end],
            "minutes": km * 60 / settings.reference_speed,
            "km": km,
        }
    )
    return times.to_arrow(), reached.to_arrow(), caveats


def travel_of(
    settings: TravelSettings, tables: dict[str, pa.Table], zones: Zones, folder: Path | None
) -> TravelTimes:
    """Without the market's `folder` there is no router, and so only the trips in the tables."""
    times = pl.DataFrame(tables["travel_times"]).with_columns(
        pl.col("zone").replace_strict(zones.row_of, return_dtype=pl.Int32)
    )
    origin, km = times["zone"].to_numpy(), times["km"].to_numpy()
    spans = times.with_row_index().group_by("kind", "to").agg(pl.col("index").min(), pl.len())
    rows = {(kind, to): slice(low, low + count) for kind, to, low, count in spans.iter_rows()}

    points = tables["travel_points"].to_pylist()
    known: dict[Place, Trips] = {}
    for point in sorted(points, key=lambda point: point["kind"] != "zone"):
        own, at = rows.get((point["kind"], point["id"]), slice(0)), (point["lon"], point["lat"])
        trips = Trips(origin[own], km[own], point["reach_km"], point["off_road_km"])
        known.setdefault((*at, ""), trips)
        if point["kind"] != "zone":
            known[*at, point["name"] or point["id"]] = trips
    source, speed = points[0]["source"], settings.reference_speed
    name = f"{_NAMES[source]}, with a minute counted as {speed / 60:.3g} km"
    route = _on_demand(settings, folder, zones, known) if folder and source != "matrix" else None
    return TravelTimes(source, name, speed, (zones.lon, zones.lat), known, route)


def _on_demand(
    settings: TravelSettings, folder: Path, zones: Zones, known: dict[Place, Trips]
) -> Route:
    most, seconds = _ON_DEMAND
    roads = cache(lambda: roads_of(settings, folder, (zones.lon, zones.lat), seconds))

    def route(points: list[Point], reach_km: float) -> list[Trips]:
        # Only the market's own points go to disk: a dragged store leaves hundreds behind.
        return roads().trips(points, reach_km, most, lambda point: (*point, "") in known)

    return route
