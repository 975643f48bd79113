"""`get_tract`"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from candy_engine.model.outcome import Outcome
from candy_engine.model.travel import haversine_km
from service.core.notes import notes
from service.core.operation import Context, operation
from service.core.requests import ScenarioRequest, Text
from service.core.results import Note, Part, Result, known

_NEAREST = 3


class TractRequest(ScenarioRequest):
    geoid: Text
    """The zone's id: for a tract, its 11-digit GEOID."""


class Profile(Part):
    """What is known of a zone; null is unknown."""

    county: str | None
    place: str | None
    lon: float
    lat: float
    land_km2: float | None
    pop: float | None
    households: float | None
    median_income: float | None
    child_share: float | None
    no_vehicle_share: float | None
    foreign_born_share: float | None
    segments: dict[str, float | None]
    """Each segment's share of the residents."""


class Growth(Part):
    pop_2019: float
    change: float
    change_share: float | None
    apportioned: bool
    """Whether the tract was redrawn in 2020, so that its 2019 count is an estimate by area."""


class CategoryDemand(Part):
    category: str
    demand: float
    captured: float
    share: float
    """Our share, before supply caps."""


class NearbyStore(Part):
    id: str
    name: str
    km: float
    """In a straight line."""
    captured: float
    """Dollars a year that it takes from this zone."""


class Tract(Result):
    geoid: str
    profile: Profile
    change_since_2019: Growth | None
    demand: float
    in_area: bool
    """False in the buffer around the area, where no store is planned."""
    categories: list[CategoryDemand]
    primary_store: NearbyStore | None
    nearest_stores: list[NearbyStore]


@operation()
def get_tract(request: TractRequest, context: Context) -> Tract:
    """One zone: its people, its growth since 2019, its demand and our share, and nearby stores."""
    build = context.build(request)
    outcome = request.outcome(build)
    zones, trade = build.market.zones, build.market.trade
    # A spreadsheet drops the leading zero of states 01 to 09.
    padded = request.geoid.zfill(11)
    zone = zones.row(padded if padded in zones.row_of else request.geoid)
    row = zones.table.slice(zone, 1).to_pylist()[0]
    shares = dict(zip(trade.segments, map(known, zones.segment_share[:, zone]), strict=True))
    growth, stores = _growth(row), _stores(outcome, zone)
    by_category = zip(
        trade.categories, outcome.demand[:, zone], outcome.own_share[:, zone], strict=True
    )
    return Tract(
        **notes(build, outcome, caveats=_caveats(outcome, zone, row, growth)),
        geoid=zones.ids[zone],
        profile=row | {"segments": shares},
        change_since_2019=growth,
        demand=outcome.demand[:, zone].sum(),
        in_area=zones.in_area[zone],
        categories=[
            CategoryDemand(category=category, demand=demand, captured=demand * share, share=share)
            for category, demand, share in by_category
            if demand > 0
        ],
        primary_store=stores[primary] if (primary := outcome.primary_store[zone]) >= 0 else None,
        nearest_stores=sorted(stores, key=lambda store: (store.km, store.id))[:_NEAREST],
    )


def _growth(row: dict[str, Any]) -> Growth | None:
    if row["pop"] is None or row["pop_2019"] is None:
        return None
    change = row["pop"] - row["pop_2019"]
    return Growth(
        pop_2019=row["pop_2019"],
        change=change,
        change_share=change / row["pop_2019"] if row["pop_2019"] else None,
        apportioned=row["pop_2019_basis"] == "apportioned",
    )


def _stores(outcome: Outcome, zone: int) -> list[NearbyStore]:
    flows, here = outcome.flows, outcome.flows.zone == zone
    captured = np.bincount(flows.store[here], flows.captured[here], len(outcome.stores))
    zones, outlets = outcome.market.zones, outcome.outlets
    km = haversine_km(outlets.lon, outlets.lat, zones.lon[zone], zones.lat[zone])
    return [
        NearbyStore(id=store.id, name=store.name or store.id, km=km[row], captured=captured[row])
        for row, store in enumerate(outcome.stores)
    ]


def _caveats(
    outcome: Outcome, zone: int, row: dict[str, Any], growth: Growth | None
) -> Iterator[Note]:
    if row["land_estimated"]:
        source = "the land nearest to its point" if row["outline_drawn"] else "its outline"
        yield Note("land_estimated", f"This zone's land area is an estimate, from {source}.")
    if growth and growth.apportioned:
        message = "This tract was redrawn in 2020, so its 2019 population is an estimate by area."
        yield Note("apportioned_2019", message)
    if outcome.market.zones.pop[zone] == 0:
        yield Note("no_residents", "No one lives in this zone.")
    if outcome.market.zones.imputed[zone]:
        message = "This zone's income or child share is unknown, so it takes the usual one."
        yield Note("imputed_zone", message)
