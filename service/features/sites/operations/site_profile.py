"""`site_profile`"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa
from pydantic import Field

from candy_engine.analysis.rings import ZoneGeometry, people_in
from candy_engine.model.columns import floats
from candy_engine.model.travel import KM_A_MILE, haversine_km
from service.core.notes import notes
from service.core.operation import Context, operation
from service.core.requests import ScenarioRequest
from service.core.results import Note, Part, Result
from service.core.zone_land import zone_geometry
from warehouse.build.published import Build

_COVERED = 0.98  # lakes and rivers leave gaps between outlines


class SiteProfileRequest(ScenarioRequest):
    lon: float
    lat: float
    miles: list[Annotated[float, Field(ge=0.01, le=100)]] = Field(
        [1, 3, 5], min_length=1, max_length=10
    )
    """The rings' radii, in a straight line."""
    limit: int = Field(10, ge=0, le=10_000)
    """How many of the nearest competitors, and of our nearest stores, to list."""


class Demographics(Part):
    """Null is unknown."""

    population: float | None
    households: float
    jobs: float | None
    income: float | None
    """The mean of the zones' median incomes, weighted by households. It is not a median."""
    child_share: float | None
    share_25_34: float | None
    no_vehicle_share: float | None
    foreign_born_share: float | None
    growth_since_2019: float | None
    """The change in population, as a fraction."""
    demand: float
    competitors: int
    our_stores: int


class SiteRing(Demographics):
    """Everything within `miles`, the smaller rings included."""

    miles: float
    inside_market: float
    """The part of the ring's area that the market covers; of its land, where the zones are
    bundled tracts. No one is counted in the rest."""


class Neighbor(Part):
    id: str
    name: str | None
    lon: float
    lat: float
    miles: float
    """In a straight line."""


class SiteProfile(Result):
    lon: float
    lat: float
    geoid: str | None
    """The zone at the point; null outside the market."""
    place: str | None
    county: str | None
    apportioned_by: list[Literal["area", "blocks", "points"]]
    """How zones that a ring cuts are shared: by the residents of their census blocks, by the
    area of their outlines, or by outlines drawn around their points."""
    rings: list[SiteRing]
    whole_market: Demographics
    competitors: list[Neighbor]
    """The nearest first, inside the rings or not."""
    stores: list[Neighbor]


@operation()
def site_profile(request: SiteProfileRequest, context: Context) -> SiteProfile:
    """Who lives within 1, 3 and 5 miles of a point, what they spend, and the nearest shops."""
    build, lon, lat = context.build(request), request.lon, request.lat
    zones = build.market.zones
    zones.check_point("the site", lon, lat)
    outcome, land = request.outcome(build), _land(build)
    competitors, ours = build.tables["competitors"], outcome.store_table()
    to_competitors, to_ours = _miles(competitors, lon, lat), _miles(ours, lon, lat)

    def figures(share: Any, job_share: Any, miles: float) -> dict[str, Any]:
        return people_in(zones, share, job_share)._asdict() | {
            "demand": outcome.demand.sum(axis=0) @ share,
            "competitors": (to_competitors <= miles).sum(),
            "our_stores": (to_ours <= miles).sum(),
        }

    drawn = {miles: land.ring(lon, lat, miles * KM_A_MILE) for miles in sorted(request.miles)}
    rings = [
        SiteRing(**figures(r.share, r.job_share, miles), miles=miles, inside_market=r.inside_market)
        for miles, r in drawn.items()
    ]
    bases = sorted({basis for ring in drawn.values() for basis in ring.bases})
    zone, everything = land.zone_at(lon, lat), np.ones(len(zones))
    here = {} if zone is None else zones.table.slice(zone, 1).to_pylist()[0]
    return SiteProfile(
        **notes(build, outcome, caveats=_caveats(rings, "area" in bases, "points" in bases)),
        **{key: here.get(key) for key in ("geoid", "place", "county")},
        lon=lon,
        lat=lat,
        apportioned_by=bases,
        rings=rings,
        whole_market=Demographics(**figures(everything, everything, np.inf)),
        competitors=_nearest(competitors, to_competitors, request.limit),
        stores=_nearest(ours, to_ours, request.limit),
    )


@lru_cache(maxsize=2)
def _land(build: Build) -> ZoneGeometry:
    return zone_geometry(build)


def _miles(shops: pa.Table, lon: float, lat: float) -> Any:
    return haversine_km(floats(shops, "lon"), floats(shops, "lat"), lon, lat) / KM_A_MILE


def _nearest(shops: pa.Table, miles: Any, limit: int) -> list[Neighbor]:
    rows = np.argsort(miles, kind="stable")[:limit]
    return Neighbor.rows(shops.take(rows).append_column("miles", pa.array(miles[rows])))


def _caveats(rings: list[SiteRing], by_area: bool, by_points: bool) -> Iterator[Note]:
    if by_area:
        message = "Rings share out each zone by area, as if its residents were spread evenly."
        yield Note("rings_by_area", message)
    if by_points:
        yield Note(
            "rings_by_points",
            "Zones' outlines are estimated from their points, with more people near each point,"
            " so small rings are rough, above all in the countryside.",
        )
    partial = [ring for ring in rings if ring.inside_market < _COVERED]
    if short := [f"{1 - r.inside_market:.0%} of the {r.miles:g}-mile ring" for r in partial]:
        message = f"Past the market's edge or over water, and not counted: {', '.join(short)}."
        yield Note("ring_past_market", message)
