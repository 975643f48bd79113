"""What a market offers a plan's rules to choose from, for the dashboard's forms and map."""

from typing import Any

from candy_engine.planning.problem.brief import Brief
from service.core.cash.requests import CashRequest
from service.core.cash.results import Terms
from service.core.requests import CapacityOption
from service.core.results import Part
from service.features.maps.territories import shapes_by_owner
from warehouse.build.published import Build


class KeptCandidate(Part):
    id: str
    name: str | None
    type: str | None
    lon: float
    lat: float


class Owner(Part):
    name: str
    territory: dict[str, Any] | None
    """All its territories as a GeoJSON MultiPolygon. Null if none protects any land."""


class PlanChoices(Part):
    candidates: list[KeptCandidate]
    capacity_options: list[CapacityOption]
    owners: list[Owner]
    max_picks: int
    """The most stores that a plan opens, unless it is told otherwise."""
    terms: Terms
    """Those that apply where a request gives none. `margin` is 0 if the market has none."""


def plan_choices(build: Build) -> PlanChoices:
    territories, options = build.market.territories, build.tables["capacity_options"].to_pylist()
    shapes = shapes_by_owner(territories)
    return PlanChoices(
        candidates=KeptCandidate.rows(build.tables["candidates"]),
        capacity_options=list(map(CapacityOption.parse, options)),
        owners=[Owner(name=name, territory=shapes.get(name)) for name in territories.owners],
        max_picks=Brief.max_picks,
        terms=Terms.of(CashRequest().terms(build), margin=build.market.trade.margin or 0),
    )
