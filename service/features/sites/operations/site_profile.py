"""`site_profile`"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
from pydantic import Field

from candy_engine.analysis.rings import Ring, ZoneGeometry, people_in
from candy_engine.errors import InputError
from candy_engine.model.columns import floats
from candy_engine.model.travel import KM_A_MILE, haversine_km
from candy_engine.model.zones import Zones
from candy_engine.wording import by_reader
from service.core.competitors import open_competitors, points_of
from service.core.notes import notes
from service.core.operation import Context, operation
from service.core.requests import ScenarioRequest, Text
from service.core.results import Names, Note, Part, Result, if_given
from service.core.zone_land import zone_geometry
from service.features.places.gazetteer import Entry
from service.features.sites.ring_centers import center_of
from warehouse.build.published import Build
from warehouse.national import tables, towns
from warehouse.national.nearby import nearest_rows
from warehouse.national.outlines import borderlands

_COVERED = 0.98  # lakes and rivers leave gaps between outlines
_NOTABLE = 0.005
# These notes are about what stores sell, and rings hold only people, demand and shops.
_OF_SALES_ONLY = ("travel", "no_stores", "reach_past_edge", "supply_capped", "peaks_capped")


class SiteProfileRequest(ScenarioRequest):
    place: Text | None = None
    """A US town or ZIP code, or a name in the market. Or give lon and lat."""
    lon: float | None = None
    lat: float | None = None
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
    demand: float | None
    """This and the shops are null where the profile is `national`."""
    competitors: int | None
    """Those listed. Null where the list does not go."""
    our_stores: int | None


class SiteRing(Demographics):
    """Everything within `miles`, the smaller rings included."""

    miles: float
    inside_market: float
    """The part of the ring's area that the market covers; of its land, where the zones are
    bundled tracts. No one is counted in the rest."""
    households_missing: float | None = if_given()
    """The part of the ring's households that no zone holds, by the national tracts, if any."""


class Neighbor(Part):
    id: str
    name: str | None
    lon: float
    lat: float
    miles: float
    """In a straight line."""


class SiteProfile(Result):
    name: str | None = if_given()
    """What `place` was taken for, unless that is a point."""
    kind: str | None = if_given()
    """What sort of thing that is, as in `search_place`."""
    national: bool | None = if_given()
    """True where no market was named, `place` lies outside the default one, and the figures come
    from the national tracts. `whole_market` is then the United States."""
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
    """Its area, without the buffer."""
    competitors: list[Neighbor]
    """The nearest first, inside the rings or not."""
    stores: list[Neighbor]


class Study(NamedTuple):
    """A profile, with what its map shows."""

    profile: SiteProfile
    zones: Zones
    build: Build | None = None
    our_points: Sequence[tuple[float, float]] = ()
    competitor_points: Sequence[tuple[float, float]] = ()


@operation()
def site_profile(request: SiteProfileRequest, context: Context) -> SiteProfile:
    """Who lives within 1, 3 and 5 miles of a place, what they spend, and the nearest shops."""
    return study(request, context).profile


def study(request: SiteProfileRequest, context: Context) -> Study:
    if request.place is None:
        if request.lon is None or request.lat is None:
            raise InputError("Give a place, or " + by_reader("both lon and lat.", "a point."))
        return _in_market(request, Entry("", "point", request.lon, request.lat), context)
    if request.lon is not None or request.lat is not None:
        raise InputError("Give a place or a point, and not both.")
    at, in_market = center_of(request.place, request.market, context)
    found = _in_market(request, at, context) if in_market else _in_nation(request, at)
    if at.source == "national" and at.kind != "point":
        sources = [*found.profile.sources, Note("us_places", towns.CREDIT)]
        return found._replace(profile=found.profile.model_copy(update={"sources": sources}))
    return found


def _in_market(request: SiteProfileRequest, at: Entry, context: Context) -> Study:
    build, lon, lat = context.build(request), at.lon, at.lat
    build.market.zones.check_point("the site", lon, lat)
    build = build.reaching(max(request.miles) * KM_A_MILE, [(lon, lat)], far=True)
    zones, outcome, land = build.market.zones, request.outcome(build), _land(build)
    competitors, ours = (
        open_competitors(build.tables["competitors"], outcome),
        outcome.store_table(),
    )
    to_competitors, to_ours = _miles(competitors, lon, lat), _miles(ours, lon, lat)

    def figures(share: Any, job_share: Any, rivals: Any, stores: Any) -> dict[str, Any]:
        return people_in(zones, share, job_share)._asdict() | {
            "demand": outcome.demand.sum(axis=0) @ share,
            "competitors": rivals.sum(),
            "our_stores": stores.sum(),
        }

    drawn = _draw(land, at, request.miles)
    rings = [
        SiteRing(
            **figures(ring.share, ring.job_share, to_competitors <= miles, to_ours <= miles),
            miles=miles,
            inside_market=ring.inside_market,
            households_missing=_households_missing(build, at, miles),
        )
        for miles, ring in drawn.items()
    ]
    assumed = build.tables["assumed_competitors"]
    unlisted, to_unlisted = floats(assumed, "shops"), _miles(assumed, lon, lat)
    for row, ring in enumerate(rings):
        if not ring.competitors and unlisted[to_unlisted <= ring.miles].sum() >= 1:
            rings[row] = ring.model_copy(update={"competitors": None})
    area, where = zones.in_area.astype(float), _whereabouts(land, at, drawn)
    whole = figures(area, area, _in_area(competitors, zones), _in_area(ours, zones))
    caveats = [*_of_method(where["apportioned_by"]), *_past_market(rings)]
    said = notes(build, outcome, caveats=caveats)
    for kind in (said["caveats"], said["sources"]):
        kind[:] = [note for note in kind if note.code not in _OF_SALES_ONLY]
    profile = SiteProfile(
        **said,
        **where,
        rings=rings,
        whole_market=Demographics(**whole),
        competitors=_nearest(competitors, to_competitors, request.limit),
        stores=_nearest(ours, to_ours, request.limit),
    )
    return Study(profile, zones, build, points_of(ours), points_of(competitors))


def _in_nation(request: SiteProfileRequest, at: Entry) -> Study:
    """From the national tracts alone, which know people and nothing of a trade or its shops."""
    from warehouse.build.national_zones import whole_country, zones_around  # slow to load

    if request.changes() or request.scenario:
        raise InputError(
            f"{at.name} lies outside the default market. Name a market that holds it, or leave"
            " out the scenario and the assumptions."
        )
    zones, country = zones_around(at.lon, at.lat, max(request.miles) * KM_A_MILE), whole_country()
    land = ZoneGeometry(zones, other_land=lambda box: np.array([borderlands() & box]))
    drawn = _draw(land, at, request.miles)
    if not any(ring.share.any() for ring in drawn.values()):
        raise InputError(
            f"No bundled tract has land within {max(request.miles):g} miles of {at.name}. They"
            " cover the 50 states and DC; Puerto Rico needs a market with a live build."
        )

    def figures(of: Zones, share: Any) -> dict[str, Any]:
        unknown = dict.fromkeys(("demand", "competitors", "our_stores"))
        return people_in(of, share, share)._asdict() | unknown

    where, credit = _whereabouts(land, at, drawn), tables.TRACTS_CREDIT
    message = (
        "No market was named, and the default one does not cover this place, so demand and shops"
        " are not known. "
        + by_reader(
            "`candy market new NAME --around PLACE` makes a market here.",
            "Make a market here to see them.",
        )
    )
    rings = [
        SiteRing(**figures(zones, ring.share), miles=miles, inside_market=ring.inside_market)
        for miles, ring in drawn.items()
    ]
    caveats = [*_of_method(where["apportioned_by"]), *_past_market(rings, "Outside the US")]
    profile = SiteProfile(
        build="national",
        sources=[Note(credit["code"], f"{credit['vintage']}. {credit['credit']}")],
        checks=[],
        caveats=[Note("no_market_here", message), *caveats],
        names=Names(market="United States"),
        **where,
        national=True,
        rings=rings,
        whole_market=Demographics(**figures(country, np.ones(len(country)))),
        competitors=[],
        stores=[],
    )
    return Study(profile, zones)


def _draw(land: ZoneGeometry, at: Entry, miles: list[float]) -> dict[float, Ring]:
    return {one: land.ring(at.lon, at.lat, one * KM_A_MILE) for one in sorted(miles)}


def _whereabouts(land: ZoneGeometry, at: Entry, drawn: dict[float, Ring]) -> dict[str, Any]:
    zone = land.zone_at(at.lon, at.lat)
    here = {} if zone is None else land.zones.table.slice(zone, 1).to_pylist()[0]
    return {key: here.get(key) for key in ("geoid", "place", "county")} | {
        "lon": at.lon,
        "lat": at.lat,
        "apportioned_by": sorted({basis for ring in drawn.values() for basis in ring.bases}),
        **({} if at.kind == "point" else {"name": at.name, "kind": at.kind}),
    }


def _households_missing(build: Build, at: Entry, miles: float) -> float | None:
    share = build.missing_reach.share(np.array([[at.lon, at.lat]]), miles * KM_A_MILE)[0]
    return round(float(share), 4) if share >= _NOTABLE else None


def _in_area(shops: pa.Table, zones: Zones) -> Any:
    """Whether each shop's nearest zone is in the area, and not in the buffer."""
    if zones.in_area.all():
        return np.ones(shops.num_rows, np.bool_)
    points = np.column_stack([floats(shops, "lon"), floats(shops, "lat")])
    return zones.in_area[nearest_rows(points, np.column_stack([zones.lon, zones.lat]))[0]]


@lru_cache(maxsize=2)
def _land(build: Build) -> ZoneGeometry:
    return zone_geometry(build)


def _miles(shops: pa.Table, lon: float, lat: float) -> Any:
    return haversine_km(floats(shops, "lon"), floats(shops, "lat"), lon, lat) / KM_A_MILE


def _nearest(shops: pa.Table, miles: Any, limit: int) -> list[Neighbor]:
    rows = np.argsort(miles, kind="stable")[:limit]
    return Neighbor.rows(shops.take(rows).append_column("miles", pa.array(miles[rows])))


def _of_method(bases: list[str]) -> Iterator[Note]:
    if "area" in bases:
        message = "Rings share out each zone by area, as if its residents were spread evenly."
        yield Note("rings_by_area", message)
    if "points" in bases:
        yield Note(
            "rings_by_points",
            "Zones' outlines are estimated from their points, with more people near each point,"
            " so small rings are rough. Around a rural town they tend to count too few.",
        )


def _past_market(
    rings: list[SiteRing], where: str = "Past the market's edge or over water"
) -> Iterator[Note]:
    said = []
    partial = [ring for ring in rings if ring.inside_market < _COVERED]
    if short := [f"{1 - r.inside_market:.0%} of the {r.miles:g}-mile ring" for r in partial]:
        said.append(f"{where}, and not counted: {', '.join(short)}.")
    lacking = [(ring.households_missing, ring.miles) for ring in rings if ring.households_missing]
    if short := [f"{share:.0%} in the {miles:g}-mile ring" for share, miles in lacking]:
        said.append(f"Households that the market's zones leave out: about {', '.join(short)}.")
    if said:
        yield Note("ring_past_market", " ".join(said))
