"""What a scenario costs and earns, against the market as it stands."""

from candy_engine.analysis import profit
from candy_engine.analysis.cash_flow import cash_flow, outlays_of
from candy_engine.model.outcome import Outcome
from service.core.cash.requests import CashRequest
from service.core.cash.results import CashFlows
from service.core.results import Part
from service.core.saved_fit.reliability import reliability_of
from warehouse.build.published import Build


class Returns(Part):
    cost: float
    """The cost of opening its new stores, each at its own cost or else its format's."""
    exit_costs: float
    capacity_cost: float
    spent: float
    """Those three together, in whatever year."""
    yearly_cost: float
    """Its new stores' running costs and rents, less those of the stores that it closes."""
    profit: float | None
    """margin x the change in calendar_revenue - yearly_cost, once every change is in place and
    mature. Null without a margin, or under `index`."""
    payback_years: float | None
    """spent / profit; null where it never pays back."""
    cash: CashFlows | None
    """With each change in its year. Null where `profit` is, and where nothing changes."""


def returns_of(request: CashRequest, build: Build, before: Outcome, after: Outcome) -> Returns:
    changes, trade = any(vars(after.scenario).values()), after.market.trade
    # Terms may have to be learned from a history, which takes time.
    needed = request.given_terms() or after.closed or (changes and trade.margin)
    terms = request.terms(build) if needed else None
    exit_costs = sum(one.exit_cost for one in outlays_of(after, terms)) if terms else 0.0
    cost, yearly = profit.opening_cost(trade, after.added), profit.added_yearly_cost(after)
    capacity_cost = sum(one.cost for one in after.scenario.add_capacity)
    earned = cash = None
    if trade.margin and reliability_of(build).unit == "dollars":
        earned = profit.gain_between(before, after, "profit", yearly)
        if changes and terms:
            cash = CashFlows.of_flow(cash_flow(after, terms, before))
    spent = cost + exit_costs + capacity_cost
    return Returns(
        cost=cost,
        exit_costs=exit_costs,
        capacity_cost=capacity_cost,
        spent=spent,
        yearly_cost=yearly,
        profit=earned,
        payback_years=profit.payback_years(spent, earned),
        cash=cash,
    )
