"""What a plan maximises."""

from typing import NamedTuple

import numpy as np

from candy_engine.analysis.profit import margin_of
from candy_engine.jit import Floats
from candy_engine.model.supply import Calendar, calendar_of
from candy_engine.planning.problem.decisions import Decisions

CENT = 0.005  # half a cent: sums of money that differ by less are equal


class Objective(NamedTuple):
    """`margin` times the dollars shipped over the `calendar`, less the yearly costs."""

    calendar: Calendar
    margin: float
    yearly_cost: Floats  # by decision


def objective_of(name: str, decisions: Decisions) -> Objective:
    trade = decisions.sites.outcome.market.trade
    calendar = calendar_of(trade, name)
    if name == "profit":
        return Objective(calendar, float(margin_of(trade)), decisions.yearly_cost)
    return Objective(calendar, 1.0, np.zeros(len(decisions)))
