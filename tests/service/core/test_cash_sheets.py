"""The workbook's formulas, recalculated by spreadsheet engines that share no code with ours."""

import random
from dataclasses import replace

import numpy as np
import numpy_financial as npf
import pytest

from service.core.cash.results import CashFlows
from service.core.cash.sheets import cash_sheets
from service.core.exports.formats import FORMATS
from tests.support.cash_flows import (
    KINDS,
    by_gnumeric,
    by_ironcalc,
    returns_in,
    seeded_flow,
    values_in,
)

pytestmark = [
    pytest.mark.filterwarnings("ignore:Workbook contains no default style"),
    pytest.mark.parametrize("kind", KINDS),
    pytest.mark.parametrize(
        "engine", [by_ironcalc, pytest.param(by_gnumeric, marks=pytest.mark.acceptance)]
    ),
]


def workbooks(kind, folder):
    rng = random.Random(kind)
    for _ in range(3):
        flow, file = seeded_flow(kind, rng), folder / "plan.xlsx"
        file.write_bytes(FORMATS[".xlsx"](cash_sheets(CashFlows.of_flow(flow))))
        yield flow, file


def expected(flow):
    irr = npf.irr(flow.cash)
    returns = npf.npv(flow.terms.discount_rate, flow.cash), None if np.isnan(irr) else irr
    return pytest.approx([*returns, flow.payback_years], abs=1e-5)


def test_the_formulas_give_the_stored_values(engine, kind, tmp_path):
    for flow, file in workbooks(kind, tmp_path):
        stored, again = values_in(file), engine(file, {})
        assert returns_in(stored) == expected(flow)
        assert returns_in(again) == expected(flow)
        years = np.array(stored["cash_flows"][1:], float)
        assert np.array(again["cash_flows"][1:], float) == pytest.approx(years, abs=0.011)


def test_the_formulas_follow_every_input(engine, kind, tmp_path):
    inputs = {
        "Discount rate": 0.13,
        "Tax rate": 0.1,
        "Margin": 0.35,
        "Growth of yearly costs": 0.01,
        "Net new sales, of the forecast": 0.9,
    }
    for flow, file in workbooks(kind, tmp_path):
        terms = replace(flow.terms, discount_rate=0.13, tax_rate=0.1, cost_growth=0.01)
        costs = flow.yearly_costs * np.append(1, terms.cost_factors / flow.terms.cost_factors)
        other = replace(flow, terms=terms, margin=0.35, sales=0.9 * flow.sales, yearly_costs=costs)
        assert returns_in(engine(file, inputs)) == expected(other)
