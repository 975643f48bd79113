"""A plan's decisions as the parts of a result."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from candy_engine.analysis import profit
from candy_engine.analysis.diversion import recapture
from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import Exit
from candy_engine.planning.network.moves import paired
from candy_engine.planning.plan import Plan
from service.core.edge import with_reach_missing
from service.core.requests import ScenarioRequest
from service.core.saved_fit.reliability import SalesIndex
from service.core.saved_fit.site_terms import Row
from service.features.planning.results import Closure, Move, Pick
from warehouse.build.published import Build


def picks_of(
    build: Build, plan: Plan, before: Outcome, index: SalesIndex, margin: float | None
) -> Iterator[Pick]:
    zones = before.market.zones
    added_sales = plan.marginal_gains("calendar_revenue")
    stores = plan.scenario.add[len(before.scenario.add) :]
    rows = with_reach_missing(build, before, plan.picks.to_pylist())
    for row, sales, store in zip(rows, added_sales, stores, strict=True):
        earned = margin * sales - row["yearly_cost"] if margin else None
        zone = zones.row(row["geoid"])
        yield Pick(
            **row,
            attributes=dict(store.attributes),
            place=zones.table["place"][zone].as_py(),
            county=zones.table["county"][zone].as_py(),
            net_new_index=index.of(sales),
            profit=earned,
            payback_years=profit.payback_years(row["cost"], earned),
            never_pays_back=earned is not None and earned <= 0,
        )


def closures_of(plan: Plan, before: Outcome, after: Outcome, index: SalesIndex) -> list[Closure]:
    """The one that adds the most first."""
    if not (rows := plan.closures.to_pylist()):
        return []
    stores = {row["id"]: row for row in recapture(before, after)}
    closures = (
        Closure(
            **stores[row["id"]] | row,
            place=before.market.zones.place_at(stores[row["id"]]["lon"], stores[row["id"]]["lat"]),
            net_new_index=index.of(sales),
        )
        for row, sales in zip(rows, plan.marginal_gains("calendar_revenue", Exit), strict=True)
    )
    return sorted(closures, key=lambda one: -round(one.marginal_gain, 2))


def moves_of(plan: Plan, before: Outcome) -> list[Move]:
    ids, sites = set(plan.closures["id"].to_pylist()), plan.picks["site"].to_pylist()
    closed = [store for store in before.stores if store.id in ids]
    opened = plan.scenario.add[len(before.scenario.add) :]
    return [
        Move(
            id=closed[one].id,
            name=closed[one].name or closed[one].id,
            site=sites[at],
            km=km,
            closes=plan.scenario.exit_of(closed[one].id).year or 1,
            opens=opened[at].year or 1,
        )
        for one, at, km in paired(before, closed, opened)
    ]


def changes_of(request: ScenarioRequest, plan: Plan, own: dict[str, Row]) -> dict[str, Any]:
    """The request's own changes as it gave them, and then the plan's."""
    given, whole = request.model_dump(), plan.scenario
    stores = given["add"]
    for site, store in zip(plan.picks["site"].to_pylist(), whole.add[len(stores) :], strict=True):
        area = own[site]["floor_area"] if site in own else None
        stores.append(asdict(store) | {"id": store.id or None, "floor_area": area})
    exits = whole.exits[len(whole.exits) - len(plan.closures) :]
    return {
        "add": stores,
        "remove": [*request.remove, *(one.id for one in exits)],
        "exits": [*given["exits"], *map(asdict, exits)],
        "add_capacity": list(map(asdict, whole.add_capacity)),
    }
