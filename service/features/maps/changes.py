"""A scenario's closures, moves and competitors, as a map marks them."""

import math
from collections.abc import Iterator
from typing import Any

from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import Store
from service.core.competitors import competitor_changes, open_competitors
from service.core.formatting import dollars, where_known
from service.features.maps.markers import Marker, marker
from service.features.planning import presenter as wording
from service.features.planning.results import SitePlan
from warehouse.build.published import Build


def changes_content(build: Build, outcome: Outcome, plan: SitePlan | None) -> dict[str, Any]:
    moves = _moves(outcome, plan)
    content: dict[str, Any] = {
        "closed": list(_closed(outcome, plan, moves)),
        "moves": [
            [[store.lon, store.lat], [new.lon, new.lat]]
            for store in outcome.closed
            if (new := moves.get(store.id))
        ],
    }
    if changed := competitor_changes(outcome):
        shops = open_competitors(build.tables["competitors"], outcome).to_pylist()
        stay = shops[: len(shops) - len(outcome.competitor_moves.added)]
        content["competitors"] = [marker(s["name"] or "Unnamed", s["lon"], s["lat"]) for s in stay]
        for status in ("new", "closed"):
            content[f"{status}_competitors"] = [
                marker(s.name, s.lon, s.lat, {"Brand": s.brand, "Size": f"{s.size:g}"})
                for s in changed
                if s.status == status
            ]
    return content


def year_of(outcome: Outcome, year: int | None) -> str | None:
    """A decision's year, if the scenario has more than one."""
    return f"year {year or 1}" if outcome.scenario.last_year > 1 else None


def _moves(outcome: Outcome, plan: SitePlan | None) -> dict[str, Store]:
    """By the id of a store that closes, the one that takes its place."""
    moves = {store.replaces or store.id: store for store in outcome.added}
    if plan and plan.picks:
        sites = [pick.site for pick in plan.picks]
        picked = dict(zip(sites, outcome.added[-len(sites) :], strict=True))
        moves |= {move.id: picked[move.site] for move in plan.moves}
    return moves


def _closed(outcome: Outcome, plan: SitePlan | None, moves: dict[str, Store]) -> Iterator[Marker]:
    planned = {closure.id: closure for closure in plan.closures} if plan else {}
    gains = {id_: closure.marginal_gain for id_, closure in planned.items()}
    for store in sorted(outcome.closed, key=lambda store: -gains.get(store.id, -math.inf)):
        given, new = outcome.scenario.exit_of(store.id), moves.get(store.id)
        closure, year = planned.get(store.id), year_of(outcome, given.year)
        to = (new.name or new.id).removeprefix("New store in ") if new else None
        cost = closure.exit_cost if closure else given.exit_cost
        facts = {"Closes in": year, "Moves to": to, "Exit cost": where_known(dollars, cost or None)}
        shown = marker(store.name or store.id, store.lon, store.lat, facts)
        shown["detail"] = " · ".join(filter(None, [year, to and f"moves to {to}"]))
        if plan and closure:
            shown["figure"] = wording.gain_figure(
                plan, closure.marginal_gain, closure.net_new_index
            )
            shown["figure_is"] = wording.gain_label(plan)
        yield shown
