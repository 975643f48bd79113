"""The values that colour a map's zones."""

import numpy as np

from candy_engine.model.choice import share_of
from candy_engine.model.outcome import Outcome
from service.core.caching import cached_per_build
from service.core.operation import Context
from service.core.results import Part
from service.core.standing import standing
from service.features.maps.geography import drawn_rows
from service.features.maps.requests import LayersRequest
from warehouse.build.published import Build


class ZoneLayers(Part):
    """One value for each zone, in geoid order. Dollars are a year's, before supply caps."""

    build: str
    segment: str | None
    """Null in a market with no segments."""
    stores: list[str]
    """Ids of the open stores."""
    standing: list[int | None]
    """Each store's rank by sales without the scenario, from 0; null for an added store."""
    demand: list[float]
    """In all categories."""
    specialty: list[float]
    """The segment's specialty demand."""
    share: list[float]
    """Our share of the demand, from 0 to 1."""
    uncaptured: list[float]
    """Demand that no store of ours captures."""
    primary: list[int]
    """The index in `stores` of the one that takes the most from the zone, or -1."""


def zone_layers(request: LayersRequest, context: Context) -> ZoneLayers:
    """Every layer's value in every zone, under a scenario."""
    build = context.build(request)
    return layers_of(build, request.outcome(build, shared=True), request.segment)


def layers_of(build: Build, outcome: Outcome, segment: str | None) -> ZoneLayers:
    trade, demand = build.market.trade, outcome.demand.sum(axis=0)
    captured = (outcome.demand * outcome.own_share).sum(axis=0)
    specialty = np.zeros_like(demand)
    if segment or trade.segments:
        first = trade.first_specialty
        largest = outcome.demand[first:] @ build.zones.in_area
        category = trade.segment_index(segment) if segment else first + int(largest.argmax())
        specialty, segment = outcome.demand[category], trade.segments[category - first]
    rank_of = _sales_ranks(build.published)
    ranks = [rank_of[store.id] for store in outcome.stores[: outcome.first_added]]
    rows = drawn_rows(build)
    demand, specialty, captured = demand[rows], specialty[rows], captured[rows]
    # Rounded far below what a colour or a tooltip shows, which halves the JSON.
    return ZoneLayers(
        build=build.id,
        segment=segment or None,
        stores=[store.id for store in outcome.stores],
        standing=ranks + [None] * len(outcome.added),
        demand=demand.round(2).tolist(),
        specialty=specialty.round(2).tolist(),
        share=share_of(captured, demand).round(6).tolist(),
        uncaptured=np.maximum(demand - captured, 0).round(2).tolist(),
        primary=outcome.primary_store[rows].tolist(),
    )


@cached_per_build
def _sales_ranks(build: Build) -> dict[str, int]:
    """No scenario changes these, so trade areas keep their colours while stores are tried."""
    outcome = standing(build)
    order = np.argsort(-outcome.captured.sum(axis=1), kind="stable")
    return {outcome.stores[row].id: place for place, row in enumerate(order)}
