"""Cash flows in words and as a table."""

from __future__ import annotations

from typing import TYPE_CHECKING

from service.core.formatting import short_dollars
from service.core.presentation import Row, Table

if TYPE_CHECKING:
    from service.core.cash.results import CashFlows, CashYear, Terms

_LEARNED = {"growth": "the growth (up to 3% either way)", "ramp_up": "the ramp-up"}
_LINES = {
    "sales": "Net new sales",
    "yearly_costs": "Yearly costs",
    "tax": "Tax",
    "capital": "Capital",
    "exit_costs": "Exit costs",
    "cash": "Cash",
}


def terms_sentence(terms: Terms) -> str:
    ramp = ", ".join(f"{share:.0%}" for share in terms.ramp_up)
    parts = [
        f"tax of {_rate(terms.tax_rate)}" if terms.tax_rate else "no tax",
        f"demand growing {_rate(terms.growth)} a year" if terms.growth else "no growth",
        *[f"costs growing {_rate(terms.cost_growth)}"] * bool(terms.cost_growth),
        f"new stores at {ramp} of mature sales in their first years" if ramp else "no ramp-up",
    ]
    learned = " and ".join(_LEARNED[name] for name in terms.learned)
    source = f" The history gives {learned}." if learned else ""
    return (
        f"The NPV counts {terms.horizon_years} years at {_rate(terms.discount_rate)},"
        f" with {', '.join(parts[:-1])} and {parts[-1]}.{source}"
    )


def returns_sentence(cash: CashFlows) -> str:
    irr = "" if cash.irr is None else f", and the IRR {cash.irr:.1%}"
    return f"The NPV is {short_dollars(cash.npv)}{irr}."


def irr_cell(irr: float | None) -> str:
    return "none" if irr is None else f"{irr:z,.1%}"


def cash_table(years: list[CashYear], title: str = "Cash flows, at the end of each year") -> Table:
    """A line that is 0 in every year is left out."""
    shown = [line for line in _LINES if any(abs(getattr(one, line)) >= 0.5 for one in years)]
    rows: list[Row] = [
        {"Year": str(one.year or "Today")}
        | {_LINES[line]: short_dollars(getattr(one, line)) for line in shown}
        for one in years
    ]
    return Table(title, rows)


def _rate(share: float) -> str:
    return f"{round(100 * share, 2):g}%"
