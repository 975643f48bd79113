"""`drive_time_areas`"""

import math
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from candy_engine.errors import InputError, unknown
from candy_engine.jit import Ids
from candy_engine.model.market import Outlets
from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import Store
from candy_engine.model.travel import Travel
from candy_engine.wording import by_reader
from service.core.notes import notes
from service.core.operation import Context, operation
from service.core.requests import ScenarioRequest, Text
from service.core.results import Note, Part, Result
from service.features.sites.outlines import outline
from warehouse.build.published import Build

_USUAL_MINUTES = (5.0, 10.0, 15.0)
_ROUNDING = 1 + 1e-13  # a trip of exactly 10 minutes is within 10 minutes


class DriveTimeRequest(ScenarioRequest):
    store: Text | None = None
    """The id of an open store, such as s1 or new-0. Or else give lon and lat."""
    lon: float | None = None
    lat: float | None = None
    minutes: list[Annotated[float, Field(gt=0, le=180)]] | None = Field(
        None, min_length=1, max_length=12
    )
    """The longest trip of each area; by default 5, 10 and 15."""

    def within_reach(self, build: Build) -> Build:
        build = super().within_reach(build)
        if self.lon is not None and self.lat is not None:
            points = [(self.lon, self.lat)]
        else:
            ours = build.tables["stores"].to_pylist()
            points = [(one["lon"], one["lat"]) for one in ours if one["id"] == self.store]
        km = max(self.minutes or _USUAL_MINUTES) * build.settings.travel.reference_speed / 60
        return build.reaching(km, points or self.resolved(build.folder).points())


class DriveTimeArea(Part):
    """The zones from which the trip takes at most `minutes`. It includes the smaller areas."""

    minutes: float
    zones: list[str]
    population: float | None
    """Null where the market's zones have no population."""
    households: float | None
    demand: float
    """Dollars a year, in all categories."""
    captured: float | None
    """What the store takes from these zones before supply caps; null if no store was given."""
    outline: dict[str, Any] | None
    """The zones' land as a GeoJSON MultiPolygon; null where there is no zone."""


class DriveTimeAreas(Result):
    store: str | None
    name: str | None
    lon: float
    lat: float
    travel: str
    """How trips were measured: straight, matrix, osrm or pbf."""
    reference_speed: float
    """The km/h at which km and minutes convert."""
    areas: list[DriveTimeArea]
    """The smallest first."""


@operation()
def drive_time_areas(request: DriveTimeRequest, context: Context) -> DriveTimeAreas:
    """The 5, 10 and 15 minute trade areas of a store or a point: zones, people, demand, outline.

    With no road times, they are straight lines.
    """
    build = context.build(request)
    outcome = request.outcome(build)
    travel = outcome.market.travel
    row, outlet = _destination(request, outcome)
    minutes = sorted(set(request.minutes or _usual_minutes(travel)))
    trips = outcome.market.pairs(outlet, minutes[-1] * travel.speed / 60 * _ROUNDING)
    areas = [
        _area(outcome, row, most, trips.zone[trips.km <= most * travel.speed / 60 * _ROUNDING])
        for most in minutes
    ]
    store = None if row is None else outcome.stores[row]
    point = outlet if row is None else None
    return DriveTimeAreas(
        **notes(build, outcome, caveats=_caveats(request, travel, areas), sites=point),
        store=store.id if store else None,
        name=store.name or store.id if store else None,
        lon=outlet.lon[0],
        lat=outlet.lat[0],
        travel=travel.kind,
        reference_speed=travel.speed,
        areas=areas,
    )


def _usual_minutes(travel: Travel) -> list[float]:
    """A matrix cannot be extended, so its areas stop where it does."""
    longest = travel.reach_km * 60 / travel.speed if travel.kind == "matrix" else math.inf
    return [
        minutes if minutes <= longest * _ROUNDING else math.floor(longest * 10) / 10
        for minutes in _USUAL_MINUTES
    ]


def _destination(request: DriveTimeRequest, outcome: Outcome) -> tuple[int | None, Outlets]:
    """The store's row if there is one, and the place that trips go to."""
    lon, lat = request.lon, request.lat
    if request.store is None and lon is not None and lat is not None:
        point = Store(lon=lon, lat=lat, name=f"{lat:g}, {lon:g}")
        return None, outcome.market.outlets_of([point], "point")
    if request.store is None or lon is not None or lat is not None:
        raise InputError(
            "Give either " + by_reader("store, or both lon and lat.", "a store or a point.")
        )
    ids = [store.id for store in outcome.stores]
    if request.store in request.remove:
        raise InputError(f"Store {request.store!r} is closed in this scenario.")
    if request.store not in ids:
        raise unknown("store", request.store, ids)
    row = ids.index(request.store)
    return row, outcome.outlets.take(np.array([row]))


def _area(outcome: Outcome, store: int | None, minutes: float, within: Ids) -> DriveTimeArea:
    zones, rows, captured = outcome.market.zones, np.sort(within), None
    if store is not None:
        flows = outcome.flows
        captured = flows.captured[(flows.store == store) & np.isin(flows.zone, rows)].sum()
    return DriveTimeArea(
        minutes=minutes,
        zones=[zones.ids[row] for row in rows],
        population=None if np.isnan(zones.pop).all() else np.nansum(zones.pop[rows]),
        households=zones.households[rows].sum() if zones.households.any() else None,
        demand=outcome.demand[:, rows].sum(),
        captured=captured,
        outline=outline(zones, rows),
    )


def _caveats(
    request: DriveTimeRequest, travel: Travel, areas: list[DriveTimeArea]
) -> Iterator[Note]:
    if not request.minutes and (longest := areas[-1].minutes) < _USUAL_MINUTES[-1]:
        message = f"The travel matrix stops at {longest:g} minutes, and so do these areas."
        yield Note("areas_cut_short", message)
    if travel.kind == "straight":
        message = f"With no road times, minutes are straight lines at {travel.speed:g} km/h."
        yield Note("straight_line_minutes", message)
    if not areas[-1].zones:
        yield Note("empty_areas", f"No zone is within {areas[-1].minutes:g} minutes of this point.")
