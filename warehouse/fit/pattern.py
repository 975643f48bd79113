"""What a market's history shows, under the settings that its user typed."""

from contextlib import suppress

import numpy as np
import pyarrow as pa

from candy_engine.errors import InputError
from candy_engine.forecasting.history import History
from candy_engine.forecasting.learning.pattern import Pattern, Typed
from candy_engine.model.supply import season_of
from candy_engine.model.trade import WEEKS_A_YEAR
from warehouse.market.settings import Settings
from warehouse.market.templates import example_seasons


def pattern_of(history: History | None, settings: Settings) -> Pattern | None:
    """None if there is no history, or too little in it to learn from."""
    with suppress(InputError):
        return Pattern(history, typed_in(settings, history.weeks)) if history else None
    return None


def typed_in(settings: Settings, weeks: int) -> Typed:
    """An example's season was not typed. It holds only until the history has a year of `weeks`."""
    trade = settings.trade
    gives_way = trade.season in example_seasons() and weeks >= WEEKS_A_YEAR
    season = settings.to_trade().season if trade.season and not gives_way else None
    return Typed(season, settings.ramp, trade.growth, trade.demand_cv)


def season_table(history: History | None, settings: Settings) -> pa.Table:
    """The season that plans use, beside the learned one. Learning it takes a year of history."""
    pattern = pattern_of(history, settings) if history and history.weeks >= WEEKS_A_YEAR else None
    factor = season_of(settings.to_trade())
    if pattern and not pattern.typed.season:
        factor = pattern.season
    learned = pattern.season if pattern else pa.nulls(WEEKS_A_YEAR, pa.float64())
    return pa.table({"week": np.arange(WEEKS_A_YEAR) + 1, "factor": factor, "learned": learned})
