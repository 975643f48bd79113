"""What a market's history shows, under the settings that its user typed."""

from candy_engine.forecasting.history import History
from candy_engine.forecasting.learning.pattern import FEWEST_WEEKS, Pattern, Typed
from candy_engine.model.trade import WEEKS_A_YEAR
from warehouse.market.settings import Settings
from warehouse.market.templates import example_seasons


def pattern_of(history: History | None, settings: Settings) -> Pattern | None:
    if history is None or history.known.any(axis=0).sum() < FEWEST_WEEKS:
        return None
    return Pattern(history, typed_in(settings, history.weeks))


def typed_in(settings: Settings, weeks: int) -> Typed:
    """An example's season was not typed. It holds only until the history has a year of `weeks`."""
    trade = settings.trade
    gives_way = trade.season in example_seasons() and weeks >= WEEKS_A_YEAR
    season = settings.to_trade().season if trade.season and not gives_way else None
    return Typed(season, settings.ramp, trade.growth, trade.demand_cv)
