"""The service that order plans would have given against real chains' weekly orders."""

import os
from datetime import date
from pathlib import Path

import numpy as np

from benchmarks import iowa
from benchmarks.orders import CHAINS, market_of
from candy_engine.forecasting.backtests.orders import origin_of
from candy_engine.forecasting.history import History
from candy_engine.forecasting.horizon import Weeks
from candy_engine.forecasting.learning.pattern import Pattern
from candy_engine.forecasting.need import Need
from candy_engine.forecasting.replenishment.items import Item, Terms
from candy_engine.forecasting.replenishment.plan import plan_orders, weeks_to_forecast
from service.core.builds import current_build
from warehouse.market.home import find_market

_TERMS = Terms(supplier="All", lead_time_days=14, case_value=120)
_WEEKS, _YEARS = 11, 4  # the deliveries then end with the quarter


def report() -> None:
    weekly = iowa.weekly()
    last = weekly["week"].max().year
    years = range(last - _YEARS + 1, last + 1)
    print(f"| Target 95%, {years[0]}-{last} | Simulated | Real weeks met | Real fill rate", end="")
    print(" | Safety stock, weeks |\n|---" + "|--:" * 4 + "|")
    for chain in CHAINS:
        market = market_of(chain, weekly, Path(os.environ["CANDY_HOME"]))
        history = current_build(find_market(market), lambda _: None).history
        days = [date(year, month, 1) for year in years for month in (1, 4, 7, 10)]
        simulated, met, lost, needed, safety = np.mean([_quarter(history, d) for d in days], axis=0)
        cells = f"{simulated:.1%} | {met:.1%} | {1 - lost / needed:.1%} | {safety:.2f}"
        print(f"| {chain} | {cells} |", flush=True)


def _quarter(history: History, day: date) -> list[float]:
    """The plan knows the weeks before that day, and is tried on the stores that it knew."""
    origin, lead = origin_of(history, day), _TERMS.lead_weeks
    known, weeks = history.until(origin), min(_WEEKS, history.weeks - origin - lead)
    need = _need(Pattern(known), origin + np.arange(weeks_to_forecast(weeks, lead)))
    plan = plan_orders([Item(0, 0, _TERMS)], need, np.full((1, 1), np.inf), weeks)
    sold = history.dollars[known.has_sales, origin:].sum(axis=0).clip(0)
    real, served = plan.tried_on(sold[None, :, None]), slice(lead, lead + weeks)
    safety = plan.safety_stock[served].sum() / plan.network.mean[served].sum()
    return [plan.revised.level, real.level, real.lost.sum(), real.needed.sum(), safety]


def _need(pattern: Pattern, weeks: np.ndarray) -> Need:
    """The whole chain's, with no market: today's holds stores that had not yet opened."""
    outlook = pattern.outlook(weeks)
    mean = (pattern.level @ pattern.maturity(weeks) * outlook.mean)[:, None, None]

    def draw(rng: np.random.Generator, runs: int) -> np.ndarray:
        return outlook.factors(rng, runs)[..., None, None] * mean

    return Need(Weeks(weeks, None), ("all",), np.zeros(1, np.int64), mean, draw, varies=True)
