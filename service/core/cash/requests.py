"""The arguments that turn sales into a net present value."""

from datetime import date
from typing import Any, Self

import numpy as np
from pydantic import Field

from candy_engine import limits
from candy_engine.analysis.cash_terms import CashTerms
from candy_engine.forecasting.learning.ramp import Ramp
from service.core.requests import CASH_TERMS, ScenarioRequest, Share
from warehouse.build.published import Build
from warehouse.market.home import MarketFolder
from warehouse.market.scenarios import find_scenario

_NEARLY_MATURE = 0.98  # nearer than this, a learned share is noise that only slows a plan
_LASTING_GROWTH = 0.03  # a history's last year says little about a faster trend over a decade


class CashRequest(ScenarioRequest):
    """A scenario, and the terms of its cash flows. Those left out are the market's."""

    discount_rate: Share | None = None
    """Of the NPV; by default 0.1."""
    horizon_years: int | None = None
    """The years that the NPV counts; by default 10."""
    tax_rate: Share | None = None
    growth: Share | None = None
    """Of demand in a year, as 0.03. By default learned, or 0."""
    cost_growth: Share | None = None
    ramp_up: list[Share] | None = Field(None, max_length=limits.HORIZON_YEARS)
    """A new store's share of mature sales in its first years. By default learned."""
    start_date: date | None = None
    """Of year 1, for leases. By default today."""

    def given_terms(self) -> dict[str, Any]:
        return self.model_dump(include=set(CASH_TERMS), exclude_none=True)

    def resolved(self, folder: MarketFolder) -> Self:
        if self.scenario is None:
            return self
        whole = super().resolved(folder)
        saved = CashRequest.stored(find_scenario(folder, self.scenario))
        return whole.model_copy(update=saved.given_terms() | self.given_terms())

    def terms(self, build: Build) -> CashTerms:
        given: dict[str, Any] = build.settings.finance.model_dump(exclude_none=True)
        given |= self.resolved(build.folder).given_terms()
        if "growth" not in given and (typed := build.settings.trade.growth) is not None:
            given["growth"] = typed
        learned = []
        if "growth" not in given and build.pattern and (trend := build.pattern.growth):
            growth = round(min(max(trend, -_LASTING_GROWTH), _LASTING_GROWTH), 4)
            # A learned trend includes rising prices, which costs do not escape.
            given = {"growth": growth, "cost_growth": max(growth, 0)} | given
            learned.append("growth")
        if "ramp_up" not in given:
            given["ramp_up"] = _ramp_up(build)
            learned += ["ramp_up"] * bool(given["ramp_up"] and not build.settings.ramp)
        return CashTerms(**given, learned=learned)


def _ramp_up(build: Build) -> list[float]:
    """The market's typed or learned ramp, by year. An early peak does not count."""
    ramp = build.pattern.stores.ramp if build.pattern else Ramp()
    if build.settings.ramp:
        ramp = Ramp.of_months(build.settings.ramp)
    years = int(ramp.ages[-1] // 52) + 1
    shares = ramp.by_month(12 * years).reshape(years, 12).mean(axis=1).round(2)
    rising = np.minimum.accumulate(shares[::-1])[::-1]
    mature = 1 if build.settings.ramp else _NEARLY_MATURE
    return [share for share in rising.tolist() if share < mature]
