"""Cash flows against an example worked by hand, and their returns against numpy-financial."""

import random
from dataclasses import replace
from datetime import date

import numpy as np
import numpy_financial as npf
import pytest

from candy_engine import InputError, Scenario, Store, run_market
from candy_engine.analysis.cash_flow import CashFlow, Outlay, cash_flow
from candy_engine.analysis.cash_terms import CashTerms
from candy_engine.model.scenario import AddedCapacity, Exit
from candy_engine.model.trade import Assumptions, Format, Trade
from tests.support.cash_flows import KINDS, seeded_flow
from tests.support.random_markets import World

WEST, EAST = {"lon": -91.0, "lat": 40.0}, {"lon": -90.0, "lat": 40.0}
TERMS = CashTerms(
    horizon_years=4,
    tax_rate=0.25,
    growth=0.1,
    cost_growth=0.05,
    ramp_up=[0.5, 0.8],
    start_date=date(2030, 7, 1),
)


def two_towns(weekly=None):
    """Each spends $520,000 a year, all at a store in the town. We have one in the west."""
    shop = Format(cost=120_000, carries=("plain",), running_cost=80_000, rent=20_000)
    assumptions = Assumptions(base_spend=520, max_km=5, outside_option=0)
    trade = Trade(category="plain", formats={"shop": shop}, margin=0.4, assumptions=assumptions)
    people = {"pop": 2000.0, "households": 1000, "median_income": 60_000, "child_share": 0.2}
    world = World(trade, [{"geoid": "w", **WEST, **people}, {"geoid": "e", **EAST, **people}])
    world.centers.append({"id": "dc", **WEST})
    world.capacity.append({"dc": "dc", "category": "plain", "weekly_capacity": weekly})
    world.stores.append({"id": "west", **WEST})
    return world.market()


def flow_of(weekly=None, **changes):
    return cash_flow(run_market(two_towns(weekly), None, Scenario(**changes)), TERMS)


def test_an_opening_ramps_up_grows_and_is_taxed():
    flow = flow_of(add=[Store(**EAST)])
    # 520,000 x 1.1 a year x (0.5, 0.8, 1, 1)
    assert flow.sales == pytest.approx([0, 260_000, 457_600, 629_200, 692_120])
    assert flow.yearly_costs == pytest.approx([0, 100_000, 105_000, 110_250, 115_762.5])
    assert flow.profit == pytest.approx([0, 4_000, 78_040, 141_430, 161_085.5])
    # A quarter of the profit less 30,000 of depreciation.
    assert flow.tax == pytest.approx([0, -6_500, 12_010, 27_857.5, 32_771.375])
    assert flow.cash == pytest.approx([-120_000, 10_500, 66_030, 113_572.5, 128_314.125])
    assert flow.npv == pytest.approx(-120_000 + 9_545.45 + 54_570.25 + 85_328.70 + 87_640.27)
    assert flow.payback_years == pytest.approx(2 + 43_470 / 113_572.5)


def test_a_later_opening_is_paid_for_and_ramps_up_from_its_own_year():
    flow = flow_of(add=[Store(**EAST, year=3)])
    assert flow.sales == pytest.approx([0, 0, 0, 314_600, 553_696])
    assert flow.capital.tolist() == [0, 0, 120_000, 0, 0]
    assert flow.write_offs.tolist() == [0, 0, 0, 60_000, 60_000]
    assert flow.cash == pytest.approx([0, 0, -120_000, 26_692.5, 94_286.925])
    assert flow.payback_years == pytest.approx(3 + 93_307.5 / 94_286.925)


def test_growth_stops_at_a_cap_until_capacity_is_added():
    # The center ships 1,144,000 a year, which both towns need in year 2.
    capped = flow_of(22_000, add=[Store(**EAST)])
    assert capped.sales == pytest.approx([0, 260_000, 457_600, 514_800, 451_880])
    more = AddedCapacity(dc="dc", category="plain", weekly=1_000, cost=7_000, year=4)
    expanded = flow_of(22_000, add=[Store(**EAST)], add_capacity=[more]) - capped
    assert expanded.sales == pytest.approx([0, 0, 0, 0, 52_000], abs=1e-6)
    assert expanded.cash == pytest.approx([0, 0, 0, -7_000, 17_350], abs=1e-6)


def test_a_closure_loses_its_sales_saves_its_costs_and_writes_off_its_exit():
    flow = flow_of(exits=[Exit(id="west", year=3, exit_cost=40_000)])
    assert flow.profit == pytest.approx([0, 0, 0, -141_430, -161_085.5])
    assert flow.cash == pytest.approx([0, 0, -40_000, -96_072.5, -120_814.125])
    assert (flow.irr, flow.payback_years) == (None, None)


@pytest.mark.parametrize(
    ("lease_end", "due"),
    [
        (None, [9, 9, 9]),
        (date(2029, 1, 1), [0, 0, 0]),
        (date(2031, 6, 30), [0, 0, 0]),
        (date(2031, 7, 1), [9, 0, 0]),
        (date(2033, 6, 30), [9, 9, 0]),
    ],
)
def test_leaving_is_free_from_the_year_in_which_the_lease_ends(lease_end, due):
    assert [TERMS.exit_cost(9, lease_end, year) for year in (1, 2, 3)] == due


def test_a_closure_takes_its_exit_cost_from_the_store():
    market = two_towns()
    market.stores[0] = replace(market.stores[0], exit_cost=9_000, lease_end=date(2031, 12, 31))
    for year, paid in ((1, 9_000), (2, 0)):
        after = run_market(market, None, Scenario(exits=[Exit(id="west", year=year)]))
        assert cash_flow(after, TERMS).exit_costs.sum() == paid


def test_the_stages_give_each_year_its_whole_weight_and_each_store_its_ramp():
    stages = TERMS.stages(3)
    assert sum(stage.weights for stage in stages) == pytest.approx(np.ones(4))
    in_year_2 = sum(stage.weights for stage in stages if stage.opened_by >= 2)
    assert in_year_2 == pytest.approx([0, 0.5, 0.8, 1])


def test_payback_waits_until_later_capital_is_back_too():
    outlays = [Outlay(1, 50), Outlay(3, 200)]
    flow = CashFlow.of(CashTerms(horizon_years=4), 1, np.full(4, 100.0), outlays)
    assert flow.cash.tolist() == [-50, 100, -100, 100, 100]
    assert flow.payback_years == 2.5


@pytest.mark.parametrize(
    "wrong",
    [{"discount_rate": 10}, {"tax_rate": -0.1}, {"horizon_years": 0}, {"ramp_up": [0.9, 0.5]}],
)
def test_terms_that_make_no_sense_are_refused_by_name(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        CashTerms(**wrong)


def test_a_change_after_the_horizon_is_refused():
    with pytest.raises(InputError, match="year 5, but horizon_years is 4"):
        flow_of(add=[Store(**EAST, year=5)])


@pytest.mark.parametrize("kind", KINDS)
def test_npv_and_irr_equal_numpy_financials(kind):
    rng = random.Random(kind)
    for _ in range(50):
        flow = seeded_flow(kind, rng)
        assert flow.npv == pytest.approx(npf.npv(flow.terms.discount_rate, flow.cash), abs=1e-4)
        theirs = npf.irr(flow.cash)
        if KINDS[kind]:
            assert flow.irr == pytest.approx(theirs, abs=1e-6)
        else:
            assert flow.irr is None
            assert np.isnan(theirs)


def of_cash(*cash):
    terms = CashTerms(horizon_years=len(cash) - 1)
    return CashFlow.of(terms, 1, np.array(cash[1:], float), [Outlay(1, -cash[0])])


def test_a_small_loss_at_the_end_leaves_the_irr():
    cash = (-100, 70, 70, -5)
    assert of_cash(*cash).irr == pytest.approx(npf.irr(cash))
    assert npf.irr(cash) > 0.2


def test_there_is_no_irr_between_two_rates_or_where_the_cash_comes_first():
    assert of_cash(-100, 230, -132).irr is None  # the NPV is 0 at both 10% and 20%
    assert of_cash(0, 100, -120).irr is None  # a loan at 20%, which is no return
