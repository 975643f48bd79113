"""How many more stores a market can hold at a hurdle rate."""

from dataclasses import replace

import numpy as np
import pytest

from candy_engine import Brief, Scenario, Store, find_sites, run_market
from candy_engine.analysis.cash_flow import cash_flow
from candy_engine.analysis.cash_terms import CashTerms
from candy_engine.planning import whitespace
from candy_engine.planning.whitespace import Whitespace
from tests.support.random_markets import as_if_fitted, random_world

TERMS = CashTerms(discount_rate=0.12, tax_rate=0.2, growth=0.04, ramp_up=(0.6, 0.85))
BRIEF = Brief(terms=TERMS, costs={"big": 60_000, "niche": 20_000}, effort="quick")


def outcome_of(seed, zones=14):
    world = random_world(seed, zones=zones, substitution=0.35 * (seed % 2))
    return run_market(as_if_fitted(world, seed).market())


def with_store(outcome, store):
    scenario = replace(outcome.scenario, add=[*outcome.scenario.add, store])
    return run_market(outcome.market, scenario=scenario)


def assert_settled(found):
    """Every store clears the hurdle and no other would, by fresh runs of the market."""
    after = found.after
    for at, own in enumerate(found.cash_flows()):
        flow = cash_flow(after, TERMS, after.without(after.first_added + at))
        assert own.cash == pytest.approx(flow.cash, abs=0.5)
        assert found.surplus[at] == pytest.approx(flow.npv, abs=0.5)
        assert flow.irr >= TERMS.discount_rate
    for site in set(range(len(found.sites))) - set(found.picks):
        assert cash_flow(with_store(after, found.sites.store(site)), TERMS, after).npv < 0.5


@pytest.mark.parametrize("seed", range(8))
def test_every_store_clears_the_hurdle_and_no_other_would(seed):
    assert_settled(Whitespace(outcome_of(seed), BRIEF))


@pytest.mark.parametrize("start", [[], list(range(20))])
def test_that_holds_wherever_the_search_stops(start, monkeypatch):
    monkeypatch.setattr(whitespace, "_searched", lambda _: start)
    found = Whitespace(outcome_of(1), BRIEF)
    assert found.picks
    assert_settled(found)


@pytest.mark.parametrize("seed", range(8))
def test_it_is_the_best_plan_with_no_budget(seed):
    outcome, brief = outcome_of(seed, zones=4), replace(BRIEF, min_spacing_km=2)
    plan = find_sites(outcome, replace(brief, budget=1e9, objective="npv", min_gain=0))
    assert plan.gap == 0
    assert Whitespace(outcome, brief).gain == pytest.approx(plan.gain, abs=0.5)


def test_the_next_site_would_just_clear_at_that_share_of_its_costs():
    found = Whitespace(outcome_of(1), BRIEF)
    nearest = found.next_sites(found.sites.origin % 2)
    assert len(nearest) == 2
    for area, (site, share) in nearest.items():
        flow = cash_flow(with_store(found.after, found.sites.store(site)), TERMS, found.after)
        assert found.sites.origin[site] % 2 == area
        assert 0 < share < 1
        assert replace(flow, sales=flow.sales / share).npv == pytest.approx(0, abs=0.5)


def test_a_hurdle_in_sales_ignores_costs():
    outcome = outcome_of(1)
    found = Whitespace(
        outcome, replace(BRIEF, costs={"big": 1e9, "niche": 1e9}), least_sales=40_000
    )
    assert found.picks
    assert found.added_sales() == pytest.approx(np.add(found.surplus, 40_000))
    assert min(found.surplus) >= 0


def test_a_scenarios_later_stores_count_as_open_today():
    market, store = outcome_of(1).market, Store(lon=-89.9, lat=40.05, type="big")
    now, later = (
        Whitespace(run_market(market, scenario=Scenario(add=[replace(store, year=year)])), BRIEF)
        for year in (1, 3)
    )
    assert (now.picks, now.gain) == (later.picks, later.gain)
