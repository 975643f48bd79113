"""What a plan maximises."""

from typing import NamedTuple

import numpy as np

from candy_engine.analysis.cash_flow import CashFlow, Outlay
from candy_engine.analysis.cash_terms import CashTerms, Stage
from candy_engine.analysis.profit import margin_of
from candy_engine.jit import Floats
from candy_engine.model.supply import Calendar, calendar_of
from candy_engine.model.trade import Trade
from candy_engine.planning.problem.decisions import Decisions

CENT = 0.005  # half a cent: sums of money that differ by less are equal


class Objective(NamedTuple):
    """`margin` times the dollars shipped over the `calendar`, less each decision's `charge`."""

    calendar: Calendar
    margin: float
    charge: Floats  # by decision


def objective_of(name: str, decisions: Decisions, terms: CashTerms) -> Objective:
    """For stores that all open in year 1."""
    trade, stage = decisions.sites.outcome.market.trade, Stage(1, 1, terms.maturity(1))
    charge = charges(name, terms, 1, decisions.cost, 0.0, decisions.yearly_cost)
    return Objective(*value_of_sales(name, trade, terms, stage), charge)


def value_of_sales(
    name: str, trade: Trade, terms: CashTerms, stage: Stage
) -> tuple[Calendar, float]:
    """The calendar and the margin of an objective.

    Under `npv` the calendar holds every week of the horizon, each weighted by its present value.
    """
    calendar = calendar_of(trade, name)
    if name != "npv":
        return calendar, float(margin_of(trade)) if name == "profit" else 1.0
    worth = margin_of(trade) * (1 - terms.tax_rate) * terms.discount[1:] * stage.weights
    if not (margin := float(worth @ terms.demand_factors)):
        return calendar, 0.0
    a_week = np.outer(terms.demand_factors, calendar.share / calendar.weeks)[worth > 0]
    level, of_week = np.unique(a_week.ravel(), return_inverse=True)
    weeks = np.bincount(of_week, np.outer(worth[worth > 0], calendar.weeks).ravel()) / margin
    return Calendar(level * weeks, weeks), margin


def charges(
    name: str,
    terms: CashTerms,
    year: int,
    capital: Floats,
    exit_cost: Floats | float,
    yearly: Floats,
) -> Floats:
    """What decisions of one year take from an objective, apart from their effect on sales."""
    if name != "npv":
        return yearly * (name == "profit")
    no_sales = np.zeros(terms.horizon_years)
    worth = [-CashFlow.of(terms, 0, no_sales, [Outlay(year, *one)]).npv for one in np.eye(3)]
    return worth[0] * capital + worth[1] * exit_cost + worth[2] * yearly
