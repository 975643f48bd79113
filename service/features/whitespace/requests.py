"""The arguments of `whitespace`: the hurdle, and those rules of a plan that have a part in it."""

from typing import Any, Literal

from pydantic import Field

from candy_engine import limits
from service.core.cash.requests import CashRequest
from service.core.requests import Dollars, Share, Text
from service.features.planning.requests import By, MinIndex, PlanningRequest, ZoneSite
from service.features.sites.own_sites import OwnSite


def _as_in_a_plan(name: str) -> Any:
    return PlanningRequest.model_fields[name]


class WhitespaceRequest(CashRequest):
    by: By | None = None
    """By default county, if there are several."""
    hurdle_rate: Share | None = Field(None, ge=0, le=0.99)
    """The least IRR of a store, as 0.15; by default discount_rate."""
    min_index: MinIndex | None = None
    """In its place, the least net new sales, where our average store sells 100."""
    types: list[Text] | None = _as_in_a_plan("types")
    costs: dict[Text, Dollars] = _as_in_a_plan("costs")
    candidates: list[OwnSite] | None = _as_in_a_plan("candidates")
    imported_candidates: bool = _as_in_a_plan("imported_candidates")
    exclude: list[Text | ZoneSite] = _as_in_a_plan("exclude")
    min_spacing_km: float = _as_in_a_plan("min_spacing_km")
    max_store_loss: float | None = _as_in_a_plan("max_store_loss")
    open_in_territories: Literal["any"] | list[Text] = _as_in_a_plan("open_in_territories")
    max_picks: int = Field(limits.PICKS, ge=1, le=limits.PICKS)

    def as_plan(self) -> PlanningRequest:
        shared = WhitespaceRequest.model_fields.keys() & PlanningRequest.model_fields.keys()
        return PlanningRequest(effort="quick", **{name: getattr(self, name) for name in shared})

    def points(self) -> list[tuple[float, float]]:
        return self.as_plan().points()
