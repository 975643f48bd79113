"""What a new store earns: the margin on the sales that it adds, less its yearly costs."""

from collections.abc import Sequence

import numpy as np

from candy_engine.errors import InputError
from candy_engine.jit import Floats, Ints
from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import Store
from candy_engine.model.trade import Trade
from candy_engine.wording import by_reader


def margin_of(trade: Trade) -> float:
    if not trade.margin:
        raise InputError(
            "Profit needs a margin above 0. "
            + by_reader(
                "Set `margin` under [trade] in market.toml, and each format's `running_cost` and"
                " `rent`: candy market set trade.margin=35%",
                "Set a margin in the settings, with each format's running cost and rent.",
            )
        )
    return trade.margin


def running_costs(trade: Trade, formats: Ints) -> Floats:
    return np.array([own.running_cost for own in trade.formats.values()], np.float64)[formats]


def rents(trade: Trade, formats: Ints, stated: Sequence[float | None] | None) -> Floats:
    """Each site's own rent, or else its format's."""
    usual = np.array([own.rent for own in trade.formats.values()], np.float64)[formats]
    own = np.array(stated, np.float64)  # None becomes NaN
    return np.where(np.isnan(own), usual, own)


def opening_cost(trade: Trade, stores: Sequence[Store]) -> float:
    """Each store's own cost, or else its format's."""
    usual = [own.cost for own in trade.formats.values()]
    return sum(usual[trade.format_index(s.type)] if s.cost is None else s.cost for s in stores)


def yearly_cost(trade: Trade, stores: Sequence[Store]) -> float:
    """The running costs and rents of these stores."""
    formats = np.array([trade.format_index(store.type) for store in stores], np.int64)
    stated = [store.rent for store in stores]
    return float((running_costs(trade, formats) + rents(trade, formats, stated)).sum())


def added_yearly_cost(outcome: Outcome) -> float:
    """That of the scenario's new stores, less that of the stores that it closes."""
    trade = outcome.market.trade
    return yearly_cost(trade, outcome.added) - yearly_cost(trade, outcome.closed)


def gain_between(before: Outcome, after: Outcome, objective: str, yearly_cost: float) -> float:
    """The change in an objective, where the stores that open between them cost `yearly_cost`."""
    more = float(after.shipped(objective).sum() - before.shipped(objective).sum())
    return margin_of(after.market.trade) * more - yearly_cost if objective == "profit" else more


def payback_years(cost: float, profit: float | None) -> float | None:
    return cost / profit if profit and profit > 0 else None
