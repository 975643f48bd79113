"""What a fit learned, as the model applies it."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from candy_engine import Brief, Candidate, Format, Scenario, Store, find_sites, run_market
from candy_engine.model.anchoring import anchored
from candy_engine.model.learned import Learned, Region, Term
from candy_engine.planning import openings as planning
from tests.support.chains import NESTED, by_id, crow_km, huff, town, town_market

ZONES, OURS, RIVALS, SALES = town(8, 0.2, seed=2, truth=NESTED)
PARKING = Term(kind="attribute", column="parking", effect=0.02, usual=40, low=20, high=60)
MALL = Term(kind="attribute", column="setting", level="mall", effect=-0.5, usual=0.25, high=1)
NEARBY = (
    Term(kind="households", km=3, effect=0.3, usual=8.5, low=7, high=10),
    Term(kind="competitors", km=5, effect=0.6, usual=1, low=0, high=3),
)
REGION = Region(lon=-93.5, lat=41.6, km=9, effect=0.4)


def test_terms_brands_rivals_sales_regions_and_workers_enter_as_pull_and_demand():
    given = [{"parking": 30, "setting": "Mall"}, {"parking": 500}, {"setting": "street"}, *[{}] * 5]
    brands, sold = np.resize(["big", "small", ""], 20), np.resize([4e5, np.nan, 1e5, 2.5e4], 20)
    jobs = np.resize([0, 900.0, 50], 120)
    learned = Learned(
        terms=(PARKING, MALL),
        regions=(REGION,),
        brands={"big": 3},
        sales_exponent=0.5,
        usual_sales=1e5,
    )
    columns = {
        "stores": {"attributes": given},
        "competitors": {"brand": brands, "sales": sold},
        "zones": {"jobs": jobs},
    }
    market = town_market(
        ZONES, OURS, RIVALS, NESTED, columns=columns, learned=learned, worker_weight=0.3
    )
    # 500 spaces count as 60, the most that was fitted to, and what is not given has no effect.
    appeal = np.exp([-0.2 - 0.375, 0.4, 0.125, 0, 0, 0, 0, 0])
    theirs = np.where(brands == "big", 3, 1) * np.resize([2, 1, 1, 0.5], 20)
    km = crow_km(ZONES, np.array([[REGION.lon, REGION.lat]]))[:, 0]
    demand = 300 * (ZONES[:, 2] + 0.3 * jobs) * np.exp(0.4 * np.exp(-0.5 * (km / 9) ** 2))
    assert run_market(market).revenue == pytest.approx(
        huff(ZONES, demand, OURS, RIVALS, NESTED, appeal=appeal, rival_appeal=theirs)
    )


def test_surroundings_count_the_competitors_nearby_and_no_store_of_ours():
    market, none_of_ours = (town_market(ZONES, ours, RIVALS) for ours in (OURS, OURS[:0]))
    fade = (np.exp(-crow_km(OURS, RIVALS) / 5) - np.exp(-4)).clip(0)
    found = market.values_of(NEARBY[1], market.stores)
    assert found == pytest.approx(np.log1p(fade.sum(axis=1)), abs=0.02)
    for term in NEARBY:
        one, other = (each.values_of(term, market.stores) for each in (market, none_of_ours))
        assert one.tolist() == other.tolist()


@pytest.mark.parametrize("own_sites", [False, True])
@pytest.mark.parametrize("substitution", [0, 0.4, 0.7])
def test_plans_match_brute_force_and_no_bound_is_below_it(own_sites, substitution, monkeypatch):
    formats = {name: Format(cost=100_000, carries=("goods",)) for name in ("store", "kiosk")}
    kiosk = Term(kind="format", level="kiosk", effect=0.3, high=1)
    learned = Learned(terms=(*NEARBY, PARKING, MALL, kiosk), regions=(REGION,))
    zones = ZONES[:8]
    market = town_market(zones, OURS[:3], RIVALS, NESTED, learned=learned, formats=formats)
    sales = run_market(market).revenue * [0.7, 1.1, 0.9]
    market = anchored(market, by_id(sales))
    # Where this is not the value that was anchored at, new sites have a factor too.
    assumptions = replace(market.trade.assumptions, substitution=substitution)
    outcome = run_market(market, assumptions)
    sites = [Store(lon=x, lat=y, type=kind) for kind in formats for x, y, _ in zones.tolist()]
    brief = Brief(budget=200_000, min_gain=1)
    if own_sites:
        sites = [
            replace(site, id=f"c{n}", attributes={"parking": 20 + n * 17 % 40, "setting": setting})
            for n, (site, setting) in enumerate(zip(sites, ["mall", "street"] * 8, strict=True))
        ]
        brief = replace(brief, candidates=[Candidate(**vars(site)) for site in sites])

    def gain(add):
        after = run_market(market, assumptions, Scenario(add=list(add)))
        return after.totals.revenue - outcome.totals.revenue

    best = max(map(gain, combinations(sites, 2)))
    assert find_sites(outcome, brief).gain == pytest.approx(best)
    # Markets this small are tried in full, so turn that off to test the search and the bounds.
    monkeypatch.setattr(planning, "few_plans", lambda problem: not len(problem.decisions))
    plan = find_sites(outcome, brief)
    assert plan.gain - 0.05 <= best <= plan.bound + 0.05
    assert plan.gain == pytest.approx(gain(plan.scenario.add))
