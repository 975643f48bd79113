"""Seeded cash flows of each kind that a plan can have."""

import numpy as np

from candy_engine.analysis.cash_flow import CashFlow, Outlay
from candy_engine.analysis.cash_terms import CashTerms

# Whether each has an IRR.
KINDS = {
    "one opening": True,
    "years of capital": True,
    "a late start": True,
    "a poor return": True,
    "closures": True,
    "free closures": False,
    "only losses": False,
}


def seeded_flow(kind, rng):
    terms = CashTerms(
        horizon_years=rng.choice([6, 10, 25, 40]),
        discount_rate=rng.choice([0, 0.07, 0.2]),
        tax_rate=0 if kind in ("only losses", "a poor return") else rng.choice([0, 0.25]),
        cost_growth=rng.choice([0, 0.02]),
    )
    years = {"years of capital": (1, 2, 3), "a late start": (3, 4)}.get(kind, (1,))
    sales, outlays = np.zeros(terms.horizon_years), []
    for year in years:
        cost, sold = rng.uniform(2e6, 4e6), rng.uniform(1e6, 3e6) * 1.02**terms.years
        if "closures" in kind:
            outlays.append(Outlay(year, 0, cost * (kind == "closures"), -1.5e6))
            sold = -sold / 1.02**terms.years
        else:
            cost *= 8 if kind == "a poor return" else 1
            outlays.append(Outlay(year, cost, 0, 3e6 if kind == "only losses" else 1e5))
        sales += sold * (terms.years >= year)
    return CashFlow.of(terms, 0.4, sales, outlays)
