"""What more weekly capacity is worth."""

import numpy as np
import pyarrow as pa

from candy_engine.jit import Floats
from candy_engine.model.outcome import Outcome
from candy_engine.model.supply import calendar_of, season_of
from candy_engine.model.trade import WEEKS_A_YEAR


def worth_of_capacity(outcome: Outcome, step: float) -> pa.Table:
    """The center table, with the dollars a year that `step` more capacity a week would ship.

    Shoppers do not see stock, so capacity changes no need, and each cap can be valued alone.
    """
    trade = outcome.market.trade

    def worth(objective: str) -> Floats:
        more = calendar_of(trade, objective).shipped(outcome.need, outcome.capacity + step)
        return more - outcome.shipped(objective)

    peak = outcome.need / WEEKS_A_YEAR * season_of(trade).max()
    shortfall = np.maximum(peak - outcome.capacity, 0)
    columns = {
        "value": worth("calendar_revenue"),
        "revenue_value": worth("revenue"),
        "lost": np.where(shortfall > 0, outcome.need - outcome.shipped("calendar_revenue"), 0),
        "shortfall": shortfall,
    }
    table = outcome.center_table()
    for name, values in columns.items():
        table = table.append_column(name, pa.array(values.ravel()))
    return table
