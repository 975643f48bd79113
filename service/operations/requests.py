"""The arguments that operations share."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from candy_engine import limits
from candy_engine.outcome import Outcome, run_market
from candy_engine.scenario import CapacityScale, Scenario, Store
from candy_engine.trade import RANGES
from service.money import parse_money
from warehouse.checked import Checked
from warehouse.published import Build


def _money(value: object) -> object:
    return parse_money(value) if isinstance(value, str) else value


def _names(value: object) -> object:
    return value.replace("+", " ").replace(",", " ").split() if isinstance(value, str) else value


Text = Annotated[str, Field(max_length=500)]
Dollars = Annotated[float, Field(ge=0, le=limits.DOLLARS), BeforeValidator(_money)]


class Request(Checked):
    market: Text | None = None
    """The market's name. By default `CANDY_MARKET`, or else atlanta."""


class NewStore(Checked):
    """A store to open."""

    type: Text | None = None
    """One of the market's store formats; by default the first."""
    lon: float
    lat: float
    size: float | None = Field(None, gt=0)
    """Relative size, where 1 is a usual store. By default its format's."""
    segments: Annotated[list[Text], BeforeValidator(_names)] = Field([], max_length=100)
    """What a specialty store carries. By default the three with the most demand in reach."""
    name: Text | None = None
    dc: Text | None = None
    """The center that supplies it; by default the nearest."""


class CapacityChange(Checked):
    """A factor on a center's weekly capacity."""

    dc: Text
    category: Text = "*"
    """One category, `specialty:*` or `*`."""
    factor: float = Field(ge=0)


def _assumption(name: str) -> Any:
    known = RANGES[name]
    usual = f"Usually {known.usual[0]:g} to {known.usual[1]:g}; by default the market's."
    low, high = known.allowed
    return Field(None, ge=low, le=high, description=f"{known.meaning} {usual}")


class ScenarioRequest(Request):
    """A market under the nine assumptions and a scenario."""

    base_spend: float | None = _assumption("base_spend")
    income_elasticity: float | None = _assumption("income_elasticity")
    child_boost: float | None = _assumption("child_boost")
    critical_mass: float | None = _assumption("critical_mass")
    specialty_affinity: float | None = _assumption("specialty_affinity")
    beta: float | None = _assumption("beta")
    alpha: float | None = _assumption("alpha")
    max_km: float | None = _assumption("max_km")
    outside_option: float | None = _assumption("outside_option")
    add: list[NewStore] = Field([], max_length=limits.SCENARIO_STORES)
    """Stores to open. They get the ids new-0, new-1, ..."""
    remove: list[Text] = Field([], max_length=limits.CANDIDATES)
    """Ids of existing stores to close."""
    capacity_scale: list[CapacityChange] = Field([], max_length=limits.SCENARIO_STORES)
    """Changes to the centers' capacity. Factors multiply."""

    def outcome(self, build: Build) -> Outcome:
        given = self.model_dump(include=set(RANGES), exclude_none=True)
        scenario = Scenario(
            add=[Store(**store.model_dump()) for store in self.add],
            remove=self.remove,
            capacity_scale=[CapacityScale(**scale.model_dump()) for scale in self.capacity_scale],
        )
        return run_market(build.market, replace(build.market.trade.assumptions, **given), scenario)
