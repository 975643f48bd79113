"""The factors that give our stores their real sales."""

from dataclasses import replace

import numpy as np
import pytest

from candy_engine import Scenario, Store, run_market
from candy_engine.analysis.elasticity import pull_elasticity
from candy_engine.analysis.next_door import next_door_loss
from candy_engine.model.anchoring import anchored
from tests.support.chains import NESTED, by_id, huff, town, town_market
from tests.support.random_markets import random_world

ZONES, OURS, RIVALS, SALES = town(16, 0.2, seed=1, truth=NESTED)
DEMAND = ZONES[:, 2] * 300
BESIDE = np.array([OURS[4, 0] + 0.01, OURS[4, 1], 1])
OPENING = Scenario(add=[Store(lon=BESIDE[0], lat=BESIDE[1])])


def anchored_town(sales=SALES, truth=NESTED, rivals=RIVALS):
    return anchored(town_market(ZONES, OURS, rivals, truth), by_id(sales))


@pytest.mark.parametrize("substitution", [0, 0.4, 0.9])
def test_the_factors_that_made_the_sales_are_found(substitution):
    truth = NESTED | {"substitution": substitution}
    factor = np.random.default_rng(0).lognormal(0, 0.4, 16)
    factor[3] = 1
    sales = huff(ZONES, DEMAND, OURS, RIVALS, truth, appeal=factor)
    market = anchored_town(np.where(factor == 1, np.nan, sales), truth)
    assert market.anchors.factor == pytest.approx(factor)
    assert market.anchors.blind == pytest.approx(huff(ZONES, DEMAND, OURS, RIVALS, truth))
    assert run_market(market).revenue == pytest.approx(sales)
    assert not market.anchors.unmet.any()


@pytest.mark.parametrize("seed", range(20))
def test_stores_of_several_categories_get_their_sales_and_dollars_are_conserved(seed):
    world = random_world(seed, substitution=[0, 0.5][seed % 2])
    market, rng = world.market(), np.random.default_rng(seed)
    made = anchored(market, {})
    factor = rng.lognormal(0, 0.5, len(market.stores))
    made = made.with_anchors(made.anchors._replace(factor=factor))
    sales = run_market(made).captured.sum(axis=1)
    outcome = run_market(anchored(market, {f"s{n}": sold for n, sold in enumerate(sales)}))
    assert outcome.captured.sum(axis=1) == pytest.approx(sales)
    assert sum(outcome.breakdown) == pytest.approx(outcome.totals.market)


def test_a_scenario_leaves_the_factors_as_they_are_and_a_new_site_has_none():
    market = anchored_town()
    outcome = run_market(market, scenario=replace(OPENING, remove=["000"]))
    stores, factor = np.vstack([OURS[1:], BESIDE]), np.append(market.anchors.factor[1:], 1)
    assert outcome.revenue == pytest.approx(
        huff(ZONES, DEMAND, stores, RIVALS, NESTED, appeal=factor)
    )
    assert sum(outcome.breakdown) == pytest.approx(DEMAND.sum())


@pytest.mark.parametrize("times", [12, 1000])
def test_a_store_beyond_its_demand_is_reported_and_spoils_nothing_around_it(times):
    odd = np.arange(16) == 4
    market = anchored_town(np.where(odd, SALES * times, SALES))
    assert market.anchors.unmet.tolist() == odd.tolist()
    assert run_market(market).revenue[~odd] == pytest.approx(SALES[~odd])
    unknown = anchored_town(np.where(odd, np.nan, SALES))
    assert run_market(market, scenario=OPENING).revenue == pytest.approx(
        run_market(unknown, scenario=OPENING).revenue
    )


@pytest.mark.parametrize("of_demand", [0.7, 0.9, 1, 1.1])
def test_a_monopoly_with_no_outside_option_divides_its_demand_as_its_sales(of_demand):
    truth = NESTED | {"outside_option": 0}
    in_reach = huff(ZONES, DEMAND, OURS, RIVALS[:0], truth).sum()
    market = anchored_town(SALES / SALES.sum() * in_reach * of_demand, truth, RIVALS[:0])
    assert run_market(market).revenue == pytest.approx(SALES / SALES.sum() * in_reach)
    assert market.anchors.unmet.tolist() == [of_demand != 1] * 16
    # Any common factor gives these sales. Only one keeps new sites in scale with our stores.
    assert np.log(market.anchors.factor).mean() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("times", [1, 9])
def test_another_substitution_keeps_the_sales_and_changes_what_an_opening_takes(times):
    sales = np.where(np.arange(16) == 4, SALES * times, SALES)
    market, from_ours = anchored_town(sales), []
    for substitution in (0, 0.4, 0.8):
        assumptions = replace(market.trade.assumptions, substitution=substitution)
        before, after = (run_market(market, assumptions, one) for one in (None, OPENING))
        assert before.revenue == pytest.approx(run_market(market).revenue)
        from_ours.append((before.revenue - after.revenue[:-1]).sum() / after.revenue[-1])
    assert from_ours[0] < from_ours[1] < from_ours[2]
    steeper = run_market(market, replace(market.trade.assumptions, beta=2))
    assert steeper.revenue != pytest.approx(sales, rel=0.05)


@pytest.mark.parametrize("substitution", [0, 0.4])
def test_next_door_loss_is_what_opening_each_twin_takes(substitution):
    truth = NESTED | {"substitution": substitution}
    market = anchored_town(truth=truth)
    factor, losses = np.append(market.anchors.factor, 1), []
    for row, store in enumerate(OURS):
        after = huff(ZONES, DEMAND, np.vstack([OURS, store]), RIVALS, truth, appeal=factor)
        losses.append(1 - after[row] / SALES[row])
    assert next_door_loss(run_market(market)) == pytest.approx(np.median(losses))


def test_the_elasticity_is_that_of_a_stores_sales_to_its_own_pull():
    before = huff(ZONES, DEMAND, OURS, RIVALS, NESTED)
    after = [huff(ZONES, DEMAND, OURS, RIVALS, NESTED, appeal=1 + by) for by in np.eye(16) * 1e-6]
    found = pull_elasticity(run_market(town_market(ZONES, OURS, RIVALS, NESTED)))
    assert found == pytest.approx((np.diag(after) / before - 1) / 1e-6, rel=1e-4)
