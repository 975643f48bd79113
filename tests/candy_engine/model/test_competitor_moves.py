"""Competitors that open and close in a scenario."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from candy_engine import Brief, Competitor, InputError, Scenario, find_sites, run_market
from candy_engine.model.learned import Learned
from tests.support.random_markets import as_if_fitted, random_world, somewhere
from tests.support.slow_twin import Twin

HERE = {"lon": -89.92, "lat": 40.06}


def with_ids(world):
    shops = [shop | {"id": f"r{n}"} for n, shop in enumerate(world.competitors)]
    return replace(world, competitors=shops)


@pytest.mark.parametrize("seed", range(30))
def test_it_equals_a_market_that_lists_them(seed):
    world, rng = with_ids(random_world(seed, substitution=0.5 * (seed % 2))), random.Random(seed)
    new = [somewhere(rng) | {"size": size} for size in (None, 3.0)]
    gone, stay = world.competitors[:2], world.competitors[2:]
    scenario = Scenario(
        add_competitors=pd.DataFrame(new), remove_competitors=[shop["id"] for shop in gone]
    )
    rebuilt = replace(world, competitors=[*stay, *(shop | {"id": "n"} for shop in new)])
    found, expected = run_market(world.market(), scenario=scenario), run_market(rebuilt.market())
    assert found.total_pull - found.own_pull == pytest.approx(Twin(rebuilt).rivals)
    assert found.revenue == pytest.approx(expected.revenue)
    assert found.breakdown == pytest.approx(expected.breakdown)
    assert sum(found.breakdown) == pytest.approx(found.totals.market)
    plans = [find_sites(outcome, Brief(budget=600_000)) for outcome in (found, expected)]
    assert plans[0].gain == pytest.approx(plans[1].gain)


@pytest.mark.parametrize("seed", range(10))
def test_under_a_fit_our_stores_keep_their_pull_and_the_market_is_untouched(seed):
    market = as_if_fitted(random_world(seed), seed).market()
    before = run_market(market)
    after = run_market(market, scenario=Scenario(add_competitors=[Competitor(**HERE)]))
    assert np.array_equal(after.own_pull, before.own_pull)
    assert (after.captured <= before.captured).all()
    assert after.competitor_pull.sum() > before.competitor_pull.sum()
    assert np.array_equal(run_market(market).total_pull, before.total_pull)


@pytest.fixture(scope="module")
def market():
    world = random_world(3)
    shops = [
        {"id": "m1", "name": "Mega-Mart 1", "brand": "Mega-Mart", "size": 2.0, "carries": "plain"},
        {"id": "m2", "name": "Mega-Mart", "brand": "Mega-Mart", "size": 4.0, "carries": "plain"},
        {"id": "j", "name": "Joe's", "brand": None, "size": 0.5, "carries": "specialty:a"},
    ]
    world.competitors = [shop | somewhere(random.Random(shop["id"])) for shop in shops]
    world.trade = replace(world.trade, learned=Learned(brands={"Mega-Mart": 1.7}))
    return world.market(assumed_competitors=pa.Table.from_pylist([HERE | {"shops": 2.5}]))


def moves(market, *added, removed=()):
    scenario = Scenario(add_competitors=added, remove_competitors=removed)
    return run_market(market, scenario=scenario).competitor_moves


@pytest.mark.parametrize("given", [{"brand": "megamart"}, {"name": "MEGA MART Northside"}])
def test_a_new_shop_is_like_its_brand(market, given):
    (shop,), outlets, _ = moves(market, Competitor(**HERE, **given))
    assert (shop.id, shop.brand, shop.size) == ("rival-0", "Mega-Mart", 3)
    assert outlets.appeal == pytest.approx([1.7])


def test_a_shop_of_no_known_brand_is_a_usual_one(market):
    (shop,), outlets, _ = moves(market, Competitor(**HERE, brand="Other", name="Mega-Mart"))
    assert (shop.size, outlets.appeal[0]) == (market.trade.competitor_size, 1)


def test_a_shop_that_closes_and_opens_in_place_changes_nothing(market):
    row = market.competitor_ids.index("j")
    again = Competitor(id="j", lon=market.competitors.lon[row], lat=market.competitors.lat[row])
    scenario = Scenario(add_competitors=[again], remove_competitors=["j"])
    expected = run_market(market).competitor_pull
    assert run_market(market, scenario=scenario).competitor_pull == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "ids"), [("m1", {"m1"}), ("mega mart", {"m1", "m2"}), ("JOE'S", {"j"})]
)
def test_a_closure_is_named_by_id_brand_or_name(market, text, ids):
    assert {market.competitor_ids[row] for row in moves(market, removed=[text]).closed} == ids


def test_assumed_competitors_outlast_the_listed_ones(market):
    outcome = run_market(market, scenario=Scenario(remove_competitors=["m1", "m2", "j"]))
    assert 0 < outcome.competitor_pull.sum() < run_market(market).competitor_pull.sum()


@pytest.mark.parametrize(
    ("added", "removed", "said"),
    [
        ([], ["Mega-Mert"], "Unknown competitor 'Mega-Mert'. Did you mean 'Mega-Mart'"),
        ([], [""], "Unknown competitor ''. Give an id"),
        ([HERE | {"id": "j"}], [], "Two competitors have the id 'j'"),
        ([HERE | {"id": "x"}] * 2, [], "Two competitors have the id 'x'"),
        ([HERE | {"size": -1}], [], "The size of competitor"),
        ([HERE | {"carries": ["fish"]}], [], "Unknown category 'fish'"),
        ([{"lon": 40.06, "lat": -89.92}], [], "look swapped"),
    ],
)
def test_what_cannot_be_is_refused(market, added, removed, said):
    with pytest.raises(InputError, match=said):
        moves(market, *added, removed=removed)
