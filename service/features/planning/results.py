"""What `find_sites` returns. Money is dollars a year, but for outlays and an NPV."""

from typing import Any, ClassVar, Literal

from service.core.cash.results import CashFlows
from service.core.requests import NewCapacity, StoreExit
from service.core.results import (
    AddedStore,
    CenterLoad,
    Part,
    Prediction,
    Recapture,
    Said,
    Totals,
    if_any,
)
from service.core.territories.results import OWNERS_DOLLARS, OwnerChange


class Pick(Part):
    site: str
    """Its name in `require` and `exclude`."""
    type: str
    geoid: str
    name: str | None
    place: str | None
    county: str | None
    lon: float
    lat: float
    size: float
    segments: list[str]
    dc: str | None
    required: bool
    year: int
    cost: float
    yearly_cost: float
    """Running cost and rent."""
    gain: float
    """What it adds to the picks before it."""
    marginal_gain: float
    """What the plan loses without it, in the objective."""
    rank: int
    """1 for the largest `marginal_gain`. People see the picks in this order."""
    net_new_index: float | None
    """The sales that the plan loses without it, where our average store sells 100."""
    profit: float | None
    """What it earns with the other picks open; null if the plan's `profit` is null."""
    payback_years: float | None
    """cost / profit"""
    never_pays_back: bool
    """Whether `profit` is known, and not above 0."""
    chance: float | None = None
    """That its NPV at `hurdle_rate` is above 0. Null without a margin, or a `gain_range`."""
    attributes: dict[str, float | str] = if_any()
    reach_missing: float | None = None
    """The part of the households in its reach that no zone holds. Null outside the US."""


class Closure(Recapture):
    """A store to close, and where its sales go once the whole plan is in place."""

    place: str | None
    lon: float
    lat: float
    year: int
    exit_cost: float
    yearly_saving: float
    """Running cost and rent."""
    gain: float
    """What it adds to the closures before it. Closures come first, then expansions, then picks."""
    marginal_gain: float
    """What the plan loses without it, in the objective."""
    net_new_index: float | None
    """The sales that the plan adds by it, where our average store sells 100."""


class Move(Part):
    """A closure and a nearby pick."""

    id: str
    name: str
    site: str
    km: float
    closes: int
    opens: int
    """The years of the two. Between them there may be no store."""


class Expansion(Part):
    """A capacity option that the plan buys."""

    name: str | None
    dc: str
    category: str
    weekly: float
    cost: float
    year: int
    gain: float
    marginal_gain: float


class PlanYear(Part):
    year: int
    budget: float
    spent: float


class GainRange(Part):
    low: float
    high: float


class SitePlan(Prediction):
    modelled_dollars: ClassVar = {
        **dict.fromkeys(("gain", "bound", "greedy_gain", "before", "after", "centers"), True),
        **{kind: {"__all__": {"gain", "marginal_gain"}} for kind in ("picks", "expansions")},
        **OWNERS_DOLLARS,
        "closures": {
            "__all__": {"gain", "marginal_gain", *Recapture.model_fields} - {"id", "name"}
        },
    }

    method: str
    objective: str
    budget: float
    picks: list[Pick]
    closures: list[Closure]
    moves: list[Move]
    expansions: list[Expansion]
    years: list[PlanYear]
    spent: float
    gain: float
    """In the objective, against the request's own scenario."""
    gain_range: GainRange | None = None
    """Its 80% range, from the saved fit's errors. Null without a fit that gives dollars."""
    hurdle_rate: float | None = None
    """Of the picks' chances."""
    net_new_index: float | None
    """The sales that it adds, where our average store sells 100."""
    bound: float
    """No plan on these candidates gains more, whatever `min_gain` is."""
    gap: float | None
    """(bound - gain) / |gain|. Null where the plan gains nothing and another might."""
    proof: Said
    """What was proved, and how."""
    bound_leaves_out: list[str]
    """Rules that the plan keeps and the bound does not, which can only widen the gap."""
    greedy_gain: float | None
    """Null where the plan may do more than open stores."""
    yearly_cost: float
    """The picks' running costs and rent, less those of the closures."""
    profit: float | None
    """What the plan adds a year after those, whatever the objective. Null without a margin, or
    where `unit` is index."""
    payback_years: float | None
    """spent / profit; null where it never pays back."""
    cash: CashFlows | None
    """What the plan adds in each year, whatever the objective. Null where `profit` is."""
    stop_reason: Literal["budget", "min_gain", "exhausted", "max_picks"]
    candidates: int
    ruled_out_by_territories: int
    """Candidates besides those, which lie in another owner's territory."""
    owners: list[OwnerChange]
    before: Totals
    after: Totals
    centers: list[CenterLoad]
    """With the picks open."""
    add: list[AddedStore]
    """The scenario's added stores plus the picks, ready for the next call."""
    remove: list[str]
    exits: list[StoreExit]
    add_capacity: list[NewCapacity]
    """These three go with `add`, and hold the scenario's own too."""

    @property
    def best_first(self) -> list[Pick]:
        return sorted(self.picks, key=lambda pick: pick.rank)

    def changes(self) -> dict[str, Any]:
        """The arguments that put the plan in place, on top of the request's other ones."""
        return self.model_dump(include={"add", "remove", "exits", "add_capacity"})

    def for_people(self) -> dict[str, Any]:
        return Prediction.for_people(self.model_copy(update={"picks": self.best_first}))
