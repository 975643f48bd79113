"""The service that order plans would have given against real chains' weekly orders."""

import os
from datetime import date
from pathlib import Path

import numpy as np

from benchmarks import iowa
from benchmarks.orders import CHAINS, market_of
from candy_engine.forecasting.backtests.orders import origin_of
from candy_engine.forecasting.horizon import Horizon
from candy_engine.forecasting.learning.pattern import Pattern
from candy_engine.forecasting.need import need_of
from candy_engine.forecasting.replenishment.items import Item, Terms
from candy_engine.forecasting.replenishment.plan import plan_orders, weeks_to_forecast
from candy_engine.model.outcome import run_market
from candy_engine.model.scenario import Scenario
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
        build = current_build(find_market(market), lambda _: None)
        days = [date(year, month, 1) for year in years for month in (1, 4, 7, 10)]
        simulated, met, lost, needed, safety = np.mean([_quarter(build, d) for d in days], axis=0)
        cells = f"{simulated:.1%} | {met:.1%} | {1 - lost / needed:.1%} | {safety:.2f}"
        print(f"| {chain} | {cells} |", flush=True)


def _quarter(build, day: date) -> list[float]:
    """The plan knows the weeks before that day, and is tried on the stores that it knew."""
    history = build.history
    origin = origin_of(history, day)
    known, weeks = history.until(origin), min(_WEEKS, history.weeks - origin - _TERMS.lead_weeks)
    unseen = [id_ for id_, seen in zip(known.stores, known.has_sales, strict=True) if not seen]
    listed = {store.id for store in build.market.stores}
    closed = Scenario(remove=[id_ for id_ in unseen if id_ in listed])
    outcome = run_market(build.market, scenario=closed)
    horizon = Horizon(weeks=weeks_to_forecast(weeks, _TERMS.lead_weeks))
    need = need_of(outcome, horizon, Pattern(known))
    plan = plan_orders([Item(0, 0, _TERMS)], need, outcome.capacity, weeks)
    rows = known.has_sales & np.isin(known.stores, list(listed))
    real = plan.tried_on(history.dollars[rows, origin:].sum(axis=0).clip(0)[None, :, None])
    served = slice(_TERMS.lead_weeks, _TERMS.lead_weeks + weeks)
    safety = plan.safety_stock[served].sum() / plan.network.mean[served].sum()
    return [plan.revised.level, real.level, real.lost.sum(), real.needed.sum(), safety]
