"""Cash flows as a result gives them."""

from typing import Self

from candy_engine.analysis.cash_flow import CashFlow
from service.core.results import Part


class Terms(Part):
    """Those that were used, whether they were given, learned or the defaults."""

    discount_rate: float
    horizon_years: int
    tax_rate: float
    growth: float
    cost_growth: float
    ramp_up: list[float]
    margin: float
    learned: list[str]
    """The terms that come from the sales history."""


class CashYear(Part):
    """Dollars at the end of a year. Year 0 is today, when year 1's capital is paid."""

    year: int
    sales: float
    """Net of what our other stores lose."""
    yearly_costs: float
    profit: float
    """margin * sales - yearly_costs"""
    write_offs: float
    tax: float
    """tax_rate * (profit - write_offs)"""
    capital: float
    exit_costs: float
    cash: float
    """profit - tax - capital - exit_costs"""


class CashFlows(Part):
    terms: Terms
    years: list[CashYear]
    npv: float
    irr: float | None
    """Null where nothing is invested, or no single rate makes the NPV 0."""
    payback_years: float | None
    """When the cash is back for good. Null if that is after the horizon."""

    @classmethod
    def of_flow(cls, flow: CashFlow) -> Self:
        return cls.of(flow, terms=Terms.of(flow.terms, margin=flow.margin), years=years_of(flow))


def years_of(flow: CashFlow) -> list[CashYear]:
    lines = {name: getattr(flow, name) for name in CashYear.model_fields if name != "year"}
    return [
        CashYear(year=year, **{name: line[year] for name, line in lines.items()})
        for year in range(len(flow.cash))
    ]
