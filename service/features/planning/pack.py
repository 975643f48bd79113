"""A plan with all that its printed pack shows besides, from one build of the market."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from candy_engine.model.outcome import Outcome
from service.core.cash.results import CashFlows
from service.core.operation import Context, PinnedContext
from service.core.requests import ScenarioRequest
from service.features.planning.operations.plan import SitesRequest, find_sites
from service.features.planning.results import Closure, Expansion, Pick, SitePlan
from warehouse.build.published import Build

_CENT = 0.005


class StoreImpact(NamedTuple):
    """A store that stays open, and its revenue without the plan and with all of it."""

    id: str
    name: str
    lon: float
    lat: float
    before: float
    after: float

    @property
    def change(self) -> float:
        return self.after - self.before if abs(self.after - self.before) > _CENT else 0.0

    @property
    def share(self) -> float | None:
        return self.change / self.before if self.before > _CENT else None


@dataclass(frozen=True)
class Pack:
    build: Build
    request: SitesRequest
    plan: SitePlan
    stores: list[StoreImpact]
    """The largest loss first."""

    @cached_property
    def decisions(self) -> dict[int, Pick | Closure | Expansion]:
        """By their numbers on the map. A pick's is its rank, as in `candy plan`."""
        plan = self.plan
        every: list[Pick | Closure | Expansion] = [*plan.best_first, *plan.closures]
        return dict(enumerate([*every, *plan.expansions], 1))

    @property
    def cash(self) -> CashFlows | None:
        """Unfitted sales against real costs would give an NPV with no basis."""
        return None if self.plan.unfitted else self.plan.cash


def pack_of(arguments: dict[str, object], context: Context) -> Pack:
    """`arguments` are those of `find_sites`."""
    request = SitesRequest.parse(arguments)
    build = context.build(request)
    request = request.resolved(build.folder)
    plan = find_sites.run(request, PinnedContext(expect=context.expect, pinned=build))
    planned = ScenarioRequest.parse(request.changes() | plan.changes())
    before, after = _by_store(request.outcome(build)), _by_store(planned.outcome(build))
    stores = [
        store._replace(after=after[key].before) for key, store in before.items() if key in after
    ]
    return Pack(build, request, plan, sorted(stores, key=lambda store: store.change))


def _by_store(outcome: Outcome) -> dict[tuple[str, bool], StoreImpact]:
    """By id, and whether a scenario adds it: a store that moves may keep its id."""
    return {
        (s.id, row >= outcome.first_added): StoreImpact(s.id, s.name or s.id, s.lon, s.lat, sold, 0)
        for row, (s, sold) in enumerate(zip(outcome.stores, outcome.revenue.tolist(), strict=True))
    }
