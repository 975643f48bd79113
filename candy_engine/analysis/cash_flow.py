"""A scenario's cash, year by year, with its net present value and internal rate of return."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from candy_engine.analysis import profit
from candy_engine.analysis.cash_terms import CashTerms, Stage
from candy_engine.jit import Floats
from candy_engine.model.outcome import Outcome, run_market
from candy_engine.model.scenario import Scenario, Store
from candy_engine.model.supply import calendar_of
from candy_engine.model.trade import Trade


class Outlay(NamedTuple):
    """What one decision costs from its year on. A closure's `yearly_cost` is below 0."""

    year: int
    capital: float = 0.0
    exit_cost: float = 0.0
    yearly_cost: float = 0.0


@dataclass(frozen=True)
class CashFlow:
    """Each array has an entry for today, and then one for the end of each year.

    `sales` are net of what our other stores lose. A tax below 0 lowers the chain's other tax.
    """

    terms: CashTerms
    margin: float
    sales: Floats
    yearly_costs: Floats
    capital: Floats
    exit_costs: Floats
    write_offs: Floats  # capital in equal parts up to the horizon, and exit costs at once

    @staticmethod
    def of(terms: CashTerms, margin: float, sales: Floats, outlays: Iterable[Outlay]) -> "CashFlow":
        """`sales` is by year of the horizon."""
        costs, capital, exits, write_offs = np.zeros((4, terms.horizon_years + 1))
        for year, paid, exit_cost, yearly_cost in outlays:
            costs[year:] += yearly_cost
            capital[year - 1] += paid
            exits[year - 1] += exit_cost
            write_offs[year:] += paid / (terms.horizon_years - year + 1)
            write_offs[year] += exit_cost
        costs[1:] *= terms.cost_factors
        return CashFlow(terms, margin, np.append(0.0, sales), costs, capital, exits, write_offs)

    def __sub__(self, other: "CashFlow") -> "CashFlow":
        lines = ("sales", "yearly_costs", "capital", "exit_costs", "write_offs")
        return replace(self, **{one: getattr(self, one) - getattr(other, one) for one in lines})

    @property
    def profit(self) -> Floats:
        return self.margin * self.sales - self.yearly_costs

    @property
    def tax(self) -> Floats:
        return self.terms.tax_rate * (self.profit - self.write_offs)

    @cached_property
    def cash(self) -> Floats:
        return self.profit - self.tax - self.capital - self.exit_costs

    @property
    def npv(self) -> float:
        # A dot product's last digit depends on the processor.
        return math.fsum(self.cash * self.terms.discount)

    @property
    def irr(self) -> float | None:
        """The one rate, or else the one above 0, at which an investment's `npv` is 0."""
        cash = np.trim_zeros(self.cash.round(2))
        if not len(cash) or cash[0] > 0:
            return None
        roots = np.roots(cash)  # of 1 + the rate
        rates = roots[(abs(roots.imag) < 1e-9) & (roots.real > 0)].real - 1
        if len(rates) > 1:  # a small loss in the last years adds a root far below 0
            rates = rates[rates >= 0]
        return float(rates[0]) if len(rates) == 1 else None

    @property
    def payback_years(self) -> float | None:
        """When the cash, undiscounted, is back for good. None if that is after the horizon."""
        spent = self.capital + self.exit_costs
        after_year = self.cash.cumsum()
        if after_year[-1] < 0:
            return None
        if not len(short := np.flatnonzero(after_year < 0)):
            return 0.0
        last = int(short[-1])
        return last + min(float(-after_year[last] / (self.cash + spent)[last + 1]), 1.0)


def opening_of(trade: Trade, store: Store) -> Outlay:
    costs = profit.opening_cost(trade, [store]), 0.0, profit.yearly_cost(trade, [store])
    return Outlay(store.year or 1, *costs)


def outlays_of(outcome: Outcome, terms: CashTerms) -> Iterator[Outlay]:
    """Those of the scenario's openings, closures and added capacity."""
    scenario, trade = outcome.scenario, outcome.market.trade
    yield from (opening_of(trade, store) for store in scenario.add)
    for store in outcome.closed:
        given = scenario.exit_of(store.id)
        year, cost = given.year or 1, given.exit_cost
        if cost is None:
            cost = terms.exit_cost(store.exit_cost, store.lease_end, year)
        yield Outlay(year, 0.0, cost, -profit.yearly_cost(trade, [store]))
    for added in scenario.add_capacity:
        yield Outlay(added.year or 1, added.cost)


def shipped_by_year(outcome: Outcome, terms: CashTerms, need: Floats | None = None) -> Floats:
    """`calendar_revenue` as demand grows under the same caps. `need` replaces the outcome's."""
    calendar = calendar_of(outcome.market.trade, "calendar_revenue")
    need = outcome.need if need is None else need
    grown = terms.demand_factors[:, None, None] * need
    return np.asarray(calendar.shipped(grown, outcome.capacity).sum(axis=(1, 2)))


def at_stage(outcome: Outcome, stage: Stage) -> Outcome:
    """The same market with the part of the scenario that is in place at a stage."""
    scenario = outcome.scenario.until(stage.opened_by, stage.changed_by)
    if scenario is outcome.scenario:
        return outcome
    return run_market(outcome.market, outcome.assumptions, scenario)


def sales_by_year(outcome: Outcome, terms: CashTerms) -> Floats:
    """The whole chain's sales, with each change in its year and new stores ramping up."""
    terms.check_year(last := outcome.scenario.last_year, "The scenario has a change in")
    shipped = (s.weights * shipped_by_year(at_stage(outcome, s), terms) for s in terms.stages(last))
    return sum(shipped, np.zeros(terms.horizon_years))


def cash_flow(after: Outcome, terms: CashTerms, before: Outcome | None = None) -> CashFlow:
    """What a scenario adds to another, or else to the market as it stands."""
    margin = profit.margin_of(after.market.trade)
    before = before or run_market(after.market, after.assumptions, Scenario())
    with_it, without = (
        CashFlow.of(terms, margin, sales_by_year(one, terms), outlays_of(one, terms))
        for one in (after, before)
    )
    return with_it - without


def gain_in(objective: str, before: Outcome, after: Outcome, terms: CashTerms) -> float:
    """What one scenario adds to another, in any of the planner's objectives."""
    if objective == "npv":
        return cash_flow(after, terms, before).npv
    costs = profit.added_yearly_cost(after) - profit.added_yearly_cost(before)
    return profit.gain_between(before, after, objective, costs)
