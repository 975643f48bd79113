"""The arguments that operations share."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from candy_engine import limits
from candy_engine.errors import InputError
from candy_engine.frames import names_in
from candy_engine.model.outcome import Outcome, run_market
from candy_engine.model.scenario import AddedCapacity, CapacityScale, Competitor, Exit, Scenario
from candy_engine.model.trade import RANGES
from candy_engine.wording import by_reader
from service.core.formatting import parse_money
from service.core.results import if_given
from service.core.saved_fit.site_terms import store_of
from service.core.standing import shared_run
from warehouse.build.published import Build
from warehouse.market.checked import Checked
from warehouse.market.home import MarketFolder
from warehouse.market.scenarios import SavedScenario, find_scenario


def _money(value: object) -> object:
    return parse_money(value) if isinstance(value, str) else value


def _percent(value: object) -> object:
    if isinstance(value, str) and value.strip().endswith("%"):
        return value.strip()[:-1].strip() + "e-2"
    return value


def _is_share(value: float) -> float:
    if value > 1:
        raise InputError(f"Give a share, such as 0.05 for 5%, not {value:g}.")
    return value


def _segments(value: object) -> object:
    return value.replace("+", " ").replace(",", " ").split() if isinstance(value, str) else value


def _categories(value: object) -> object:
    return names_in(value) if isinstance(value, str) else value


def _attributes(value: object) -> object:
    if not value:
        return {}
    from warehouse.readers.attributes import typed_attributes  # Polars is slow to load

    return typed_attributes(value)


_FLATTENED = "attributes."
_T = TypeVar("_T")
CASH_TERMS = (
    *("discount_rate", "horizon_years", "tax_rate", "growth", "cost_growth"),
    *("ramp_up", "start_date"),
)
"""A saved scenario may hold these too. Only a `CashRequest` reads them."""

Text = Annotated[str, Field(max_length=500)]
Dollars = Annotated[float, Field(ge=0, le=limits.DOLLARS), BeforeValidator(_money)]
Share = Annotated[float, BeforeValidator(_percent), AfterValidator(_is_share)]
"""0.12, or as people type it, 12%."""
Year = Annotated[int, Field(ge=1, le=limits.PLAN_YEARS)]


@dataclass(frozen=True)
class FlagAlias:
    """Marks a field whose flag has another spelling too, such as `--top` for `--top-n`."""

    flag: str


class Request(Checked):
    market: Text | None = None
    """The market's name. By default `CANDY_MARKET`, or else atlanta."""

    def within_reach(self, build: Build) -> Build:
        """The build, with all the demand loaded that this request can reach."""
        return build


class NewStore(Checked):
    """A store to open."""

    id: Text | None = None
    """Its id in results. Give a candidate's id to mark that candidate as open."""
    type: Text | None = None
    """One of the market's store formats; by default the first."""
    lon: float
    lat: float
    size: float | None = Field(None, gt=0)
    """Relative size, where 1 is a usual store. By default its format's."""
    segments: Annotated[list[Text], BeforeValidator(_segments)] = Field([], max_length=100)
    """What a specialty store carries. By default the three with the most demand in reach."""
    name: Text | None = None
    dc: Text | None = None
    """The center that supplies it; by default the nearest."""
    cost: Dollars | None = None
    """What opening it costs; by default its format's cost."""
    rent: Dollars | None = None
    """Dollars a year, on top of its format's running cost; by default its format's rent."""
    address: Text | None = None
    """Only shown."""
    rough_location: Text | None = if_given()
    floor_area: float | None = Field(None, gt=0)
    """Square feet, which give the size if none is stated."""
    attributes: Annotated[dict[str, float | str], BeforeValidator(_attributes)] = Field(
        {}, max_length=limits.ATTRIBUTES, exclude_if=lambda value: not value
    )
    """Further columns, such as parking."""
    year: Year | None = if_given()
    """The year of the plan in which it opens; by default 1."""
    replaces: Text | None = if_given()
    """The id of a store that closes, and whose fitted strength or weakness it keeps."""

    @model_validator(mode="before")
    @classmethod
    def _unflattened(cls, values: object) -> object:
        """A result's frame has a column such as `attributes.parking`, and may be passed back."""
        if not isinstance(values, dict) or values.get("attributes"):
            return values
        flat = [key for key in values if str(key).startswith(_FLATTENED)]
        rest = {key: value for key, value in values.items() if key not in flat}
        return rest | {"attributes": {key.removeprefix(_FLATTENED): values[key] for key in flat}}


class CapacityChange(Checked):
    """A factor on a center's weekly capacity."""

    dc: Text
    category: Text = "*"
    """One category, `specialty:*` or `*`."""
    factor: float = Field(ge=0)


class CapacityOption(Checked):
    """More capacity for one category at a center."""

    dc: Text
    category: Text
    weekly: Dollars
    cost: Dollars
    name: Text | None = if_given()


class NewCapacity(CapacityOption):
    cost: Dollars = 0
    year: Year | None = if_given()


class StoreExit(Checked):
    id: Text
    year: Year | None = if_given()
    exit_cost: Dollars | None = if_given()


class NewCompetitor(Checked):
    """A competitor that opens."""

    lon: float
    lat: float
    brand: Text | None = if_given()
    name: Text | None = if_given()
    size: Annotated[float, Field(gt=0)] | None = if_given()
    carries: Annotated[list[Text], BeforeValidator(_categories)] = Field(
        [], max_length=100, exclude_if=lambda value: not value
    )
    id: Text | None = if_given()


def _not_repeated(saved: list[_T], given: list[_T]) -> list[_T]:
    """Both lists as one. A plan repeats its scenario's own changes, which must count once.

    An item with the id of a saved one takes its place.
    """
    further, merged = list(given), []
    for item in saved:
        id_ = getattr(item, "id", None)
        again = next((s for s in further if s == item or (id_ and vars(s)["id"] == id_)), None)
        if again:
            further.remove(again)
        merged.append(again or item)
    return [*merged, *further]


def _assumption(name: str) -> Any:
    known = RANGES[name]
    usual = f"Usually {known.usual[0]:g} to {known.usual[1]:g}; by default the market's."
    low, high = known.allowed
    return Field(None, ge=low, le=high, description=f"{known.meaning} {usual}")


class ScenarioRequest(Request):
    """A market under the assumptions and a scenario."""

    scenario: Text | None = None
    """A saved scenario to start from. The other arguments apply on top of it."""
    base_spend: float | None = _assumption("base_spend")
    income_elasticity: float | None = _assumption("income_elasticity")
    child_boost: float | None = _assumption("child_boost")
    critical_mass: float | None = _assumption("critical_mass")
    specialty_affinity: float | None = _assumption("specialty_affinity")
    beta: float | None = _assumption("beta")
    alpha: float | None = _assumption("alpha")
    max_km: float | None = _assumption("max_km")
    outside_option: float | None = _assumption("outside_option")
    substitution: float | None = _assumption("substitution")
    add: list[NewStore] = Field([], max_length=limits.SCENARIO_STORES)
    """Stores to open. Those with no id get new-0, new-1 and so on."""
    remove: list[Text] = Field([], max_length=limits.CANDIDATES)
    """Ids of existing stores to close."""
    capacity_scale: list[CapacityChange] = Field([], max_length=limits.SCENARIO_STORES)
    """Changes to the centers' capacity. Factors multiply."""
    add_capacity: list[NewCapacity] = Field([], max_length=limits.SCENARIO_STORES)
    """Dollars a week to add to capacities, after any factors."""
    exits: list[StoreExit] = Field([], max_length=limits.SCENARIO_STORES)
    """Stores to close, where the year or the exit cost is not the default."""
    add_competitors: list[NewCompetitor] = Field([], max_length=limits.SCENARIO_STORES)
    """Competitors that open, by default like the other shops of their brand."""
    remove_competitors: list[Text] = Field([], max_length=limits.SCENARIO_STORES)
    """Competitors that close: ids as in `site_profile`, or a brand or name for all such shops."""

    def assumptions(self) -> dict[str, float]:
        """The assumptions that this request sets."""
        return self.model_dump(include=set(RANGES), exclude_none=True)

    def last_year(self) -> int:
        timed: list[NewStore | StoreExit | NewCapacity] = [
            *self.add,
            *self.exits,
            *self.add_capacity,
        ]
        return max((one.year or 1 for one in timed), default=1)

    def points(self) -> list[tuple[float, float]]:
        """Where this request puts stores or sites. A competitor needs no demand of its own."""
        return [(store.lon, store.lat) for store in self.add]

    def within_reach(self, build: Build) -> Build:
        if not build.settings.area.buffer:
            return build
        whole = self.resolved(build.folder)
        return build.reaching(whole.max_km, whole.points())

    def changes(self) -> dict[str, Any]:
        """The assumptions and changes, as any operation that runs the market takes them."""
        names = ScenarioRequest.model_fields.keys() - {"market", "scenario"}
        return self.model_dump(include=names, exclude_defaults=True)

    def resolved(self, folder: MarketFolder) -> Self:
        """The same request, with the arguments of its saved scenario merged in."""
        if self.scenario is None:
            return self
        saved = ScenarioRequest.stored(find_scenario(folder, self.scenario))
        merged: dict[str, object] = {
            "scenario": None,
            "capacity_scale": [*saved.capacity_scale, *self.capacity_scale],
        }
        for name in ("remove", "remove_competitors"):
            merged[name] = list(dict.fromkeys([*getattr(saved, name), *getattr(self, name)]))
        for name in ("add", "add_capacity", "exits", "add_competitors"):
            merged[name] = _not_repeated(getattr(saved, name), getattr(self, name))
        return self.model_copy(update=saved.assumptions() | self.assumptions() | merged)

    @classmethod
    def stored(cls, saved: SavedScenario) -> Self:
        unread = set(CASH_TERMS) - cls.model_fields.keys()
        try:
            if saved.damage:
                raise InputError(saved.damage)
            if extra := [key for key in ("market", "scenario") if key in saved.arguments]:
                raise InputError(f"Its arguments cannot hold {extra[0]}.")
            return cls.parse({k: v for k, v in saved.arguments.items() if k not in unread})
        except InputError as error:
            raise InputError(
                by_reader(f"The scenario in {saved.file}", f"The saved scenario {saved.name!r}")
                + f" cannot be read. {error}"
            ) from None

    @staticmethod
    def check_fits(saved: SavedScenario, build: Build) -> Outcome:
        """Run a saved scenario alone. The market may have changed since it was saved."""
        request = ScenarioRequest.stored(saved)
        try:
            return request.outcome(build)
        except InputError as error:
            raise InputError(
                f"The saved scenario {saved.name!r} no longer fits this market. {error} "
                + by_reader(
                    f"Edit {saved.file}, or save it again.", "Change it, and save it again."
                )
            ) from None

    def outcome(self, build: Build, *, shared: bool = False) -> Outcome:
        """A `shared` one is only to be read, as other requests may be given it too."""
        if self.scenario is not None:
            try:
                return self.resolved(build.folder).outcome(build, shared=shared)
            except InputError:
                self.check_fits(find_scenario(build.folder, self.scenario), build)
                raise
        given, build = self.assumptions(), self.within_reach(build)
        add = [store_of(store.model_dump(), build, given) for store in self.add]
        closed = dict.fromkeys([*self.remove, *filter(None, (store.replaces for store in add))])
        scenario = Scenario(
            add=[
                replace(s, replaces=None) if s.replaces and s.replaces in build.closed_stores else s
                for s in add
            ],
            # A scenario that closes a store outlives the store itself.
            remove=[id_ for id_ in closed if id_ not in build.closed_stores],
            capacity_scale=[CapacityScale(**scale.model_dump()) for scale in self.capacity_scale],
            add_capacity=[AddedCapacity(**more.model_dump()) for more in self.add_capacity],
            exits=[Exit(**e.model_dump()) for e in self.exits if e.id not in build.closed_stores],
            add_competitors=[Competitor(**shop.model_dump()) for shop in self.add_competitors],
            remove_competitors=self.remove_competitors,
        )
        assumptions = replace(build.market.trade.assumptions, **given)
        if shared:
            return shared_run(build, assumptions, scenario)
        return run_market(build.market, assumptions, scenario)
