"""The order plan's rules, on needs that are small enough to work out by hand."""

import numpy as np
import pytest

from candy_engine import limits
from candy_engine.errors import InputError
from candy_engine.forecasting.horizon import Weeks
from candy_engine.forecasting.need import Need
from candy_engine.forecasting.replenishment.items import Item, Terms
from candy_engine.forecasting.replenishment.plan import plan_orders, weeks_to_forecast

WEEKS = 60


def need_of(mean, cv=0.0):
    """`mean` is dollars by week and category, at one center with one cap. Errors are normal."""
    mean = np.array(mean, float).reshape(len(mean), 1, -1)
    count = mean.shape[2]

    def draw(rng, runs):
        return mean * (1 + cv * rng.standard_normal((runs, *mean.shape))).clip(0)

    weeks = Weeks(np.arange(len(mean)), None)
    return Need(weeks, tuple(map(str, range(count))), np.zeros(count, int), mean, draw, cv > 0)


def item(category=0, on_hand=None, on_order=(), **terms):
    usual = {"supplier": "A", "lead_time_days": 14, "case_value": 10}
    return Item(0, category, Terms(**usual | terms), on_hand, on_order)


def planned(items, mean, cv=0.0, cap=np.inf, weeks=20, runs=None):
    runs = runs or (None if cv else 200)
    return plan_orders(items, need_of(mean, cv), np.array([[float(cap)]]), weeks, runs)


def steady(*dollars):
    return np.tile(dollars, (WEEKS, 1)).astype(float)


def received(plan, at=0):
    return plan.listed.received[:, at].tolist()


def test_stock_and_open_orders_are_used_up_first():
    plan = planned([item(on_hand=35, on_order=[(5, 12)])], steady(100), weeks=7)
    assert received(plan) == [0, 0, 0, 5, 10, 0, 8, 10, 10]
    assert plan.revised.level == 1


@pytest.mark.parametrize(("days", "first"), [(0, 0), (1, 1), (7, 1), (8, 2), (42, 6)])
def test_sales_lost_before_the_first_delivery_are_apart_and_not_ordered_for(days, first):
    plan = planned([item(on_hand=0, lead_time_days=days)], steady(100), weeks=3)
    assert received(plan) == [0] * first + [10] * 3
    assert plan.revised.lost_before.tolist() == [100 * first]
    assert plan.revised.level == plan.revised.fill_rate == 1


def test_a_peak_is_built_as_late_as_the_cap_allows_even_past_the_last_week():
    mean = steady(100)
    mean[9] = 270
    plan = planned([item()], mean, cap=150, weeks=6)
    assert received(plan) == [0, 0, 10, 10, 10, 10, 12, 15]
    assert plan.build_ahead[5:10, 0].tolist() == pytest.approx([0, 2, 7, 12, 0])


@pytest.mark.parametrize("days", [14, 35])
def test_categories_share_one_cap_whoever_orders_first(days):
    mean = steady(600, 400)
    mean[15] *= 2
    plan = planned([item(0), item(1, lead_time_days=days)], mean, cap=1250)
    assert plan.listed.received.sum(axis=1).max() == 125
    assert plan.as_forecast.lost.sum() <= 10  # whole cases
    assert plan.build_ahead[14].sum() == pytest.approx(75)


def test_what_no_building_can_meet_is_reported():
    mean = steady(100)
    mean[4] = 500
    plan = planned([item()], mean, cap=150)
    assert received(plan)[:6] == [0, 0, 15, 15, 15, 10]
    assert plan.as_forecast.lost.tolist() == [700 - 450]


def test_a_lasting_shortage_is_shared_in_proportion():
    plan = planned([item(0), item(1, lead_time_days=28)], steady(600, 400), cap=500)
    assert plan.listed.received[4:22].mean(axis=0) == pytest.approx([30, 20], abs=1)


def test_a_category_with_no_supplier_keeps_its_share_of_the_cap():
    assert max(received(planned([item(0)], steady(600, 400), cap=500))) == 30


@pytest.mark.parametrize("terms", [{"min_cases": 30}, {"min_dollars": 150, "case_cost": 5}])
def test_a_minimum_makes_orders_larger_and_fewer(terms):
    assert received(planned([item(**terms)], steady(100), weeks=7))[2:] == [30, 0, 0] * 2 + [30]


def test_a_suppliers_minimum_brings_all_its_categories_forward():
    items = [item(at, supplier_min_dollars=450) for at in (0, 1)]
    plan = planned(items, steady(100, 50), weeks=6)
    assert plan.listed.received[2:].tolist() == [[30, 15], [0, 0], [0, 0]] * 2


def test_a_minimum_that_the_cap_has_no_room_for_is_never_broken():
    plan = planned([item(on_hand=0, supplier_min_cases=20)], steady(100), cv=0.1, cap=150)
    assert not plan.listed.received.any()
    assert plan.revised.level == 0


def test_safety_stock_is_the_textbooks_for_normal_need():
    plan = planned([item(lead_time_days=0)], steady(100_000), cv=0.1)
    assert plan.safety_stock[:20].mean() == pytest.approx(1.645 * 1000, rel=0.03)
    # The normal loss function at 1.645 is 0.0209.
    assert 1 - plan.revised.fill_rate == pytest.approx(0.0209 * 0.1, rel=0.1)


@pytest.mark.parametrize("level", [0.9, 0.95, 0.99])
def test_each_level_is_reached_with_long_lead_times_minimums_and_a_cap(level):
    mean = steady(5000, 2000, 300)
    mean[14:16] *= 1.8
    terms = {"service_level": level, "supplier_min_dollars": 3000}
    items = [
        item(0, **terms),
        item(1, supplier="B", lead_time_days=30, **terms),
        item(2, min_cases=40, **terms),
    ]
    plan = planned(items, mean, cv=0.3, cap=12_000, runs=500)
    assert plan.revised.levels == pytest.approx([level] * 3, abs=0.02)


def test_safety_stock_covers_the_whole_of_a_peak_that_holds_receipts_at_the_cap():
    mean = steady(5000)
    mean[15] *= 2.5
    plan = planned([item()], mean, cv=0.1, cap=7000)
    assert np.flatnonzero(plan.build_ahead).tolist() == [12, 13, 14]
    # Week 12's order is placed in week 10. Five weeks vary by 500 each, and the peak by 1,250.
    longer = np.sqrt((5 * 500**2 + 1250**2) / (3 * 500**2))
    assert plan.safety_stock[12, 0] / plan.safety_stock[5, 0] == pytest.approx(longer, rel=0.08)
    assert plan.met[15, 0] > 0.88


def test_the_safe_weeks_of_a_long_build_do_not_pay_for_a_shortage_at_the_peak():
    mean = steady(5000)
    mean[14] *= 3
    plan = planned([item()], mean, cv=0.1, cap=6200)
    assert (plan.build_ahead > 0).sum() >= 8
    assert plan.met[14, 0] > 0.9


def test_a_glut_today_does_not_thin_the_safety_stock():
    usual, glut = (planned([item(on_hand=n)], steady(1000), cv=0.2, runs=200) for n in (None, 1500))
    assert (usual.safety_stock == glut.safety_stock).all()


@pytest.mark.parametrize("seed", range(25))
def test_listed_orders_keep_every_rule_and_give_the_projected_stock(seed):
    rng, count = np.random.default_rng(seed), 4
    least = {name: float(rng.choice([0, 300, 900])) for name in "AB"}
    items = [
        item(
            at,
            on_hand=float(rng.integers(0, 90)),
            on_order=[(int(rng.integers(0, 6)), 9.0)],
            supplier=(name := "AB"[at % 2]),
            supplier_min_dollars=least[name],
            lead_time_days=int(rng.integers(0, 30)),
            case_value=float(rng.integers(5, 40)),
            min_cases=int(rng.choice([0, 5, 20])),
        )
        for at in range(count)
    ]
    mean, cap = rng.gamma(2, 100, (WEEKS, count)), rng.uniform(700, 2000)
    plan = planned(items, mean, cv=0.2, cap=cap, weeks=12, runs=200)
    value, cases = plan.network.value, plan.listed.received
    due = plan.due[: len(cases)]
    assert ((cases + due) @ value <= np.maximum(cap, due @ value) + 1e-4).all()
    spent = {name: np.zeros(12) for name in least}
    for at, one in enumerate(items):
        ordered = cases[one.terms.lead_weeks :, at][:12]
        assert ordered.sum() == cases[:, at].sum()
        assert (ordered[ordered > 0] >= one.terms.min_cases).all()
        spent[one.terms.supplier] += ordered * value[at]
        stock = one.on_hand
        for week in range(len(cases)):
            stock = max(stock + cases[week, at] + due[week, at] - mean[week, at] / value[at], 0)
            assert plan.listed.stock[week, at] == pytest.approx(stock)
    assert all((own[own > 0] >= least[name] - 1e-6).all() for name, own in spent.items())


def test_too_much_work_is_refused_before_any_is_done():
    with pytest.raises(InputError, match=f"the limit is {limits.ORDER_DRAWS:,}"):
        planned([item()], np.ones((WEEKS, 2000)))
    with pytest.raises(InputError, match="lead time of 10 weeks, weeks must be from 1 to 497"):
        weeks_to_forecast(500, 10)
