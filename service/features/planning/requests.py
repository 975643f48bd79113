"""The arguments that say what to plan, shared by `find_sites` and `budget_curve`."""

from dataclasses import fields
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from candy_engine import limits
from candy_engine.errors import InputError, unknown
from candy_engine.model.outcome import Outcome
from candy_engine.planning.problem.brief import Brief
from candy_engine.wording import by_reader
from service.core.cash.requests import CashRequest
from service.core.requests import CapacityOption, Dollars, FlagAlias, Share, Text
from service.core.saved_fit.reliability import can_rank
from service.core.saved_fit.site_terms import Row, store_of
from service.features.sites.own_sites import OwnSite, site_rows
from warehouse.build.published import Build
from warehouse.market.checked import Checked

Objective = Literal["calendar_revenue", "revenue", "profit", "npv"]
Effort = Literal["quick", "normal", "thorough"]
# Whitespace takes these two, and a link holds them beside a plan's rules.
By = Literal["county", "town"]
MinIndex = Annotated[float, Field(ge=1, le=10_000)]


class ZoneSite(Checked):
    """A zone's candidate of one type, or of any."""

    geoid: Text
    type: Text | None = None


def _ids(value: object) -> object:
    return [value] if isinstance(value, str) and value != "any" else value or []


class PlanningRequest(CashRequest):
    method: Literal["best", "greedy"] = "best"
    """`best` searches whole plans. `greedy`, the published baseline, adds one store at a time."""
    objective: Objective = "calendar_revenue"
    """`calendar_revenue` applies supply caps week by week; `revenue` in an average week. `profit`
    is the margin on `calendar_revenue`, less running costs and rent. `npv` discounts the cash."""
    effort: Effort = "normal"
    """How hard the search and the proof work."""
    types: list[Text] | None = Field(None, max_length=1000)
    """The store formats to choose from; by default all."""
    costs: Annotated[dict[Text, Dollars], FlagAlias("--cost")] = Field({}, max_length=1000)
    """What a store of each format costs to open; by default the market's figures."""
    cost_general: Dollars | None = None
    """Short for costs.general."""
    cost_specialty: Dollars | None = None
    """Short for costs.specialty."""
    min_gain: Dollars = Brief.min_gain
    """The least that each pick must add to those before it. Under npv, by default 0."""
    max_picks: int = Field(Brief.max_picks, ge=0, le=limits.PICKS)
    """The most stores to open."""
    candidates: list[OwnSite] | None = Field(None, max_length=limits.CANDIDATES)
    """Your own sites to choose from, in place of every inhabited zone."""
    imported_candidates: bool = False
    """Choose from the candidates that were imported into the market."""
    require: list[Text | ZoneSite] = Field([], max_length=limits.PICKS)
    """Sites that must open, each as `type@geoid` or as the id of one of `candidates`."""
    exclude: list[Text | ZoneSite] = Field([], max_length=limits.CANDIDATES)
    """Sites that must not open. A bare geoid rules out every type in that zone."""
    min_spacing_km: float = Field(Brief.min_spacing_km, ge=0)
    """The least straight-line distance from a pick to any other store of ours, new or old."""
    max_stores: dict[Text, Annotated[int, Field(ge=0)]] = Field({}, max_length=1000)
    """The most new stores of each format."""
    max_store_loss: Share | None = Field(None, ge=0)
    """The largest share of its revenue that any open store may lose: 0.05 is 5%."""
    may_close: Annotated[Literal["any"] | list[Text], BeforeValidator(_ids)] = Field([])
    """`any`, or the ids of the stores that may close. Each saves its running cost and rent."""
    keep_open: list[Text] = Field([], max_length=limits.CANDIDATES)
    """Ids of stores to leave out of `may_close`."""
    min_closures: int = Field(0, ge=0)
    max_closures: int | None = Field(None, ge=0)
    capacity_options: list[CapacityOption] = Field([], max_length=limits.CAPACITY_OPTIONS)
    """Weekly capacity on offer, each bought whole or not at all."""
    imported_capacity_options: bool = False
    """Offer the market's own list too."""
    open_in_territories: Annotated[Literal["any"] | list[Text], BeforeValidator(_ids)] = Field([])
    """`any`, or the owners in whose territories a plan may open."""

    def points(self) -> list[tuple[float, float]]:
        return [*super().points(), *((site.lon, site.lat) for site in self.candidates or [])]

    def own_rows(self, build: Build) -> list[Row] | None:
        """The user's own candidate sites, or None if every inhabited zone is a candidate."""
        own = self.imported_candidates or self.candidates is not None
        return site_rows(self.candidates, build) if own else None

    def brief(self, budget: float, build: Build, outcome: Outcome) -> Brief:
        given = self.model_dump(include={field.name for field in fields(Brief)})
        for name, cost in (("general", self.cost_general), ("specialty", self.cost_specialty)):
            if cost is not None and given["costs"].setdefault(name, cost) != cost:
                raise InputError(
                    by_reader(f"cost_{name} and costs give two costs", "Two costs are given")
                    + f" for {name!r}."
                )
        if self.imported_candidates and self.candidates is not None:
            raise InputError(
                by_reader(
                    "Give candidates or imported_candidates, not both.",
                    "Plan on a list of sites or on the loaded ones, not both.",
                )
            )
        if (rows := self.own_rows(build)) is not None:
            assumptions = self.resolved(build.folder).assumptions()
            given["candidates"] = [store_of(row, build, assumptions) for row in rows]
        given["require"], given["exclude"] = labels_of(self.require), labels_of(self.exclude)
        given["budget"], given["terms"] = budget, self.terms(build)
        if self.objective == "npv" and "min_gain" not in self.model_fields_set:
            given["min_gain"] = 0.0  # the discount rate is the hurdle
        if self.imported_capacity_options:
            given["capacity_options"] += _imported_options(build)
        if self.may_close != "any":  # as in `remove`, a request outlives a store
            given["may_close"] = [id_ for id_ in self.may_close if id_ not in build.closed_stores]
        if self.keep_open:
            given["may_close"] = _without(self.keep_open, given["may_close"], build, outcome)
        if not can_rank(build, outcome):  # any pick but the required ones would be arbitrary
            given["min_gain"] = limits.DOLLARS
        return Brief(**given)


def _without(
    kept: list[str], may_close: str | list[str], build: Build, outcome: Outcome
) -> list[str]:
    known = [store.id for store in build.market.stores]
    if strange := set(kept).difference(known, build.closed_stores):
        raise unknown("store", min(strange), known)
    if may_close == "any":
        may_close = [store.id for store in outcome.stores[: outcome.first_added]]
    return sorted(set(may_close).difference(kept))


def _imported_options(build: Build) -> list[Row]:
    if not (rows := build.tables["capacity_options"].to_pylist()):
        raise InputError(
            "This market has no capacity options. "
            + by_reader("Import some: candy import capacity-options FILE", "Load some first.")
        )
    return list(rows)


def labels_of(sites: list[str | ZoneSite]) -> list[str]:
    return [
        site if isinstance(site, str) else "@".join(filter(None, (site.type, site.geoid)))
        for site in sites
    ]
