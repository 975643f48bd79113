"""The arguments that say which weeks to forecast, and under what."""

import math
from datetime import date
from typing import Any

from pydantic import Field

from candy_engine import limits
from candy_engine.fitting.priors import Z_80
from candy_engine.forecasting.horizon import DEMAND_CV, GROWTH, Horizon
from candy_engine.forecasting.need import USUAL_SITE_ERROR, Need, need_of
from candy_engine.model.outcome import Outcome
from service.core.requests import ScenarioRequest, Text
from warehouse.build.published import Build


class HorizonRequest(ScenarioRequest):
    weeks: int = Field(Horizon.weeks, ge=1, le=limits.WEEKS)
    """How many weeks."""
    start_week: int | None = Field(None, ge=1, le=52)
    """Week of the year to start from. By default that after the history, or 36."""
    start_date: date | None = None
    """Or a day in the first week."""
    opening_date: date | None = None
    """When added stores open; by default as their year begins."""
    opening_dates: dict[Text, date] = Field({}, max_length=limits.SCENARIO_STORES)
    """The same for single stores, by id."""
    growth: float | None = Field(None, ge=GROWTH[0], le=GROWTH[1])
    """A year's trend, as 0.03. By default learned, or 0."""
    demand_cv: float | None = Field(None, ge=DEMAND_CV[0], le=DEMAND_CV[1])
    """Coefficient of variation of weekly need. By default learned, or 0."""

    def horizon(self, build: Build) -> Horizon:
        """What the request does not say comes from market.toml."""
        trade = build.settings.trade
        typed = {"growth": trade.growth, "demand_cv": trade.demand_cv, "ramp": build.settings.ramp}
        own = HorizonRequest.model_fields.keys() - ScenarioRequest.model_fields.keys()
        given: dict[str, Any] = typed | self.model_dump(include=own, exclude_none=True)
        return Horizon(**given)

    def need(self, build: Build, outcome: Outcome) -> Need:
        fit, error = build.settings.calibration, USUAL_SITE_ERROR
        if fit and 0 < fit.range_low < fit.range_high:
            error = math.log(fit.range_high / fit.range_low) / (2 * Z_80)
        return need_of(outcome, self.horizon(build), build.pattern, error)
