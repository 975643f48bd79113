"""A site's cash flows are those of the scenario with it, less those of the scenario without it."""

import random
from dataclasses import replace

import pytest

from candy_engine import Scenario, Store, run_market
from candy_engine.analysis.appraisal import Appraisal
from candy_engine.analysis.cash_flow import cash_flow
from candy_engine.analysis.cash_terms import CashTerms
from candy_engine.analysis.site_cash import site_cash_flows
from candy_engine.model.scenario import AddedCapacity, Exit
from tests.support.random_markets import as_if_fitted, random_world, somewhere


@pytest.mark.parametrize("last_year", [1, 3])
def test_each_sites_cash_equals_that_of_a_scenario_that_adds_it(last_year):
    for seed in range(30):
        rng = random.Random(seed)
        world = random_world(seed, 12, rng.choice([0, 0.5]))
        market = (as_if_fitted(world, seed) if seed % 2 else world).market()
        terms = CashTerms(
            horizon_years=6,
            tax_rate=0.2,
            growth=rng.choice([0, 0.15, -0.1]),
            cost_growth=0.03,
            ramp_up=rng.choice([[], [0.4, 0.8]]),
        )
        years = [rng.randint(1, last_year) for _ in range(6)]
        *sites, added = (Store(type="big", year=year, **somewhere(rng)) for year in years[:4])
        more = {"category": "plain", "weekly": 3000, "cost": 1e4, "year": years[4]}
        scenario = Scenario(
            add=[added],
            exits=[Exit(id=store["id"], year=years[5]) for store in world.stores[:1]],
            add_capacity=[AddedCapacity(dc=dc["id"], **more) for dc in world.centers[:1]],
        )
        before = run_market(market, None, scenario)
        appraisal = Appraisal(before, before.market.outlets_of(sites))
        for site, flow in zip(sites, site_cash_flows(before, appraisal, sites, terms), strict=True):
            after = run_market(market, None, replace(scenario, add=[added, site]))
            assert flow.cash == pytest.approx(cash_flow(after, terms, before).cash, abs=1e-5)
