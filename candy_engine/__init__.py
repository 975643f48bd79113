"""The mathematics of Candy Engine: data frames or Arrow tables in, Arrow tables out.

The names in `__all__` are the public API. They load on first use, because numba is slow to import.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from candy_engine.analysis.cash_flow import cash_flow
    from candy_engine.analysis.cash_terms import CashTerms
    from candy_engine.errors import InputError
    from candy_engine.forecasting.orders import Simulation, forecast
    from candy_engine.model.market import Market
    from candy_engine.model.outcome import run_market
    from candy_engine.model.scenario import (
        AddedCapacity,
        CapacityScale,
        Competitor,
        Exit,
        Scenario,
        Store,
    )
    from candy_engine.model.trade import Assumptions, Format, Trade
    from candy_engine.planning.plan import find_sites
    from candy_engine.planning.problem.brief import Brief, Candidate

__all__ = [
    "AddedCapacity",
    "Assumptions",
    "Brief",
    "Candidate",
    "CapacityScale",
    "CashTerms",
    "Competitor",
    "Exit",
    "Format",
    "InputError",
    "Market",
    "Scenario",
    "Simulation",
    "Store",
    "Trade",
    "cash_flow",
    "find_sites",
    "forecast",
    "run_market",
]

_HOMES = {
    "analysis.cash_flow": ["cash_flow"],
    "analysis.cash_terms": ["CashTerms"],
    "errors": ["InputError"],
    "forecasting.orders": ["Simulation", "forecast"],
    "model.market": ["Market"],
    "model.outcome": ["run_market"],
    "planning.problem.brief": ["Brief", "Candidate"],
    "planning.plan": ["find_sites"],
    "model.scenario": ["AddedCapacity", "CapacityScale", "Competitor", "Exit", "Scenario", "Store"],
    "model.trade": ["Assumptions", "Format", "Trade"],
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
