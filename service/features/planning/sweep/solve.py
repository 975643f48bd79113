"""One case of a sweep. A worker is sent its market, and so needs none of our files."""

import io
import pickle
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any

from candy_engine.analysis.cash_flow import gain_in
from candy_engine.errors import InputError
from candy_engine.model.market import Market
from candy_engine.model.outcome import run_market
from candy_engine.model.scenario import Scenario
from candy_engine.model.trade import Assumptions
from candy_engine.planning.plan import Plan, find_sites
from candy_engine.planning.problem.brief import Brief


@dataclass(frozen=True)
class Case:
    market: str
    number: int
    assumptions: Assumptions
    scenario: Scenario
    brief: Brief
    base_plan: Scenario
    """The scenario with the picks that were made under the base assumptions."""


def packed(market: Market) -> bytes:
    """The market as it was planned on, with the trips routed so far but without its outlines."""
    zones, data = market.zones.table, io.BytesIO()

    class Packer(pickle.Pickler):
        def reducer_override(self, one: Any) -> Any:
            return zones.drop_columns("geometry").__reduce__() if one is zones else NotImplemented

    # This protocol keeps arrays read-only. Otherwise numba would compile kernels for them again.
    Packer(data, protocol=5).dump(market)
    return data.getvalue()


@lru_cache(maxsize=2)
def _unpacked(data: bytes) -> Market:
    market: Market = pickle.loads(data)
    return market


def solve(case: Case, data: bytes) -> dict[str, Any]:
    """Plan afresh, and value the base plan, under the case's assumptions. `data` is `packed`."""
    market, objective = _unpacked(data), case.brief.objective
    row: dict[str, Any] = {"market": case.market, "case": case.number, **asdict(case.assumptions)}
    try:
        before = run_market(market, case.assumptions, case.scenario)
        plan = find_sites(before, case.brief)
        kept = run_market(market, case.assumptions, case.base_plan)
    except InputError as error:  # such as a required site that is no candidate in this case
        return row | {"error": str(error), "picks": []}
    base_gain = gain_in(objective, before, kept, case.brief.terms)
    row["base_plan_allowed"] = True
    if (most := case.brief.max_store_loss) is not None:
        after = dict(zip((store.id for store in kept.stores), kept.revenue, strict=True))
        pairs = zip(before.stores, before.revenue, strict=True)
        losses = (sold - after.get(store.id, sold) - most * sold for store, sold in pairs)
        row["base_plan_allowed"] = bool(max(losses, default=0) <= 1)
    if row["base_plan_allowed"]:  # else it would be compared with plans that keep a rule it breaks
        row["regret"] = round(max(plan.gain - base_gain, 0.0), 2)
        row["regret_share"] = row["regret"] / plan.gain if plan.gain > 0 else None
    return row | {
        "gain": plan.gain,
        "bound": plan.bound,
        "spent": plan.spent,
        "base_plan_gain": base_gain,
        "picks": picks_of(plan, market),
    }


def picks_of(plan: Plan, market: Market) -> list[dict[str, Any]]:
    """Each pick with its area: a candidate's own name, else the zone's place, else the zone.

    Closures follow, each as an area of its own.
    """
    picks: list[dict[str, Any]] = plan.picks.to_pylist()
    for pick in picks:
        place = market.zones.table["place"][market.zones.row(pick["geoid"])].as_py()
        pick["area"] = pick["name"] or place or pick["geoid"]
    names = {store.id: store.name or store.id for store in market.stores}
    for closure in plan.closures.to_pylist():
        site, area = f"close@{closure['id']}", f"Close {names[closure['id']]}"
        picks.append(closure | {"site": site, "area": area, "cost": closure["exit_cost"]})
    return picks
