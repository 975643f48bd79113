"""The range of a scenario's gain, and each new store's chance of an NPV above 0."""

import random
from dataclasses import replace

import numpy as np
import pytest

from candy_engine import Scenario, Store, run_market
from candy_engine.analysis import profit
from candy_engine.analysis.appraisal import Appraisal
from candy_engine.analysis.cash_flow import cash_flow
from candy_engine.analysis.cash_terms import CashTerms
from candy_engine.analysis.certainty import Certainty
from candy_engine.analysis.contributions import Changes
from candy_engine.analysis.site_errors import SiteErrors
from candy_engine.fitting.accuracy import prediction_interval
from candy_engine.model.anchoring import anchored
from candy_engine.model.scenario import AddedCapacity, Exit
from tests.support.chains import NESTED, by_id, town, town_market
from tests.support.random_markets import as_if_fitted, random_world, somewhere

TERMS = CashTerms(horizon_years=6, tax_rate=0.2, growth=0.06, cost_growth=0.02, ramp_up=(0.5, 0.8))
USUAL = SiteErrors.of_range(0.7, 1.5, stores=50)


def changed_market(seed, last_year=3):
    """Openings, closures and added capacity in several years, on top of a store that is added."""
    rng = random.Random(seed)
    world = random_world(seed, zones=10, substitution=rng.choice([0, 0.4, 0.8]))
    market = as_if_fitted(world, seed).market()
    first = Store(type="big", **somewhere(rng))

    def year():
        return rng.randint(1, last_year)

    kinds = [{"type": "big"}, {"type": "big"}, {"type": "niche", "segments": ["a", "b"]}]
    scenario = Scenario(
        add=[first, *(Store(year=year(), **kind, **somewhere(rng)) for kind in kinds)],
        exits=[Exit(id=store.id, year=year(), exit_cost=9000) for store in market.stores[1:]],
        add_capacity=[
            AddedCapacity(dc=dc, category="plain", weekly=4000, cost=50_000, year=year())
            for dc in market.centers.named
        ],
    )
    return run_market(market, scenario=Scenario(add=[first])), run_market(market, scenario=scenario)


@pytest.fixture(scope="module")
def chain():
    zones, ours, rivals, sales = town(20, 0.2, 3, NESTED)
    market = town_market(zones, ours, rivals, NESTED, margin=0.3)
    return run_market(anchored(market, by_id(sales)))


def with_changes(chain, **changes):
    return run_market(chain.market, scenario=Scenario(**changes))


@pytest.mark.parametrize("seed", range(25))
def test_with_no_error_the_gain_is_the_models_own_in_every_objective(seed):
    before, after = changed_market(seed)
    before = before if seed % 4 == 0 else run_market(after.market)
    certainty = Certainty(before, after, SiteErrors.of_range(1, 1, stores=50))
    costs = profit.added_yearly_cost(after) - profit.added_yearly_cost(before)
    for objective in ("revenue", "calendar_revenue", "profit"):
        gain = profit.gain_between(before, after, objective, costs)
        assert certainty.range(objective) == pytest.approx([gain] * 3, abs=0.5)
    npv = cash_flow(after, TERMS, before).npv
    assert certainty.range("npv", TERMS) == pytest.approx([npv] * 3, abs=0.5)


@pytest.mark.parametrize("seed", range(25))
def test_each_stores_contribution_is_what_the_centers_lose_without_it(seed):
    before, after = changed_market(seed)
    changes = Changes(before, after)
    each = changes.each(changes.opens, np.zeros_like(changes.opens))
    for at, row in enumerate(range(len(after.stores) - 3, len(after.stores))):
        lost = after.need - after.without(row).need
        assert each.need[at] == pytest.approx(lost.ravel(), abs=0.5)
        assert each.own[at] == pytest.approx(after.captured[row].sum(), abs=0.5)


@pytest.mark.parametrize("seed", range(12))
def test_with_no_error_a_chance_turns_at_the_cost_that_makes_the_npv_0(seed):
    _, after = changed_market(seed)
    *others, last = after.scenario.add

    def costing(cost):
        add = [*others, replace(last, cost=cost, rent=0)]
        return run_market(after.market, scenario=replace(after.scenario, add=add))

    free, dear = (cash_flow(costing(c), TERMS, after.without(-1)).npv for c in (0, 1))
    even = free / (free - dear)
    for cost in (max(even - 50, 0), max(even + 50, 0)):
        certainty = Certainty(run_market(after.market), costing(cost), SiteErrors.of_range(1, 1, 9))
        assert certainty.chances(TERMS)[-1] == (cost < even)


@pytest.mark.parametrize("seed", range(8))
def test_one_stores_range_is_its_appraisal_at_the_fits_ends(seed):
    before, after = changed_market(seed)
    site = after.added[1]
    after = run_market(before.market, scenario=Scenario(add=[*before.added, site]))
    appraisal = Appraisal(before, before.market.outlets_of([site]))
    found = Certainty(before, after, USUAL, ends=np.array([[0.6, 1.1]])).range("calendar_revenue")
    ends = sorted(appraisal.effect(0, factor).calendar_gain for factor in (0.6, 1.1))
    assert [found.low, found.high] == pytest.approx(ends, rel=0.02, abs=1)


def test_a_store_that_just_breaks_even_at_the_low_end_has_a_chance_of_90_percent(chain):
    site, terms = Store(lon=-93.55, lat=41.62), CashTerms()
    after = with_changes(chain, add=[site])
    cost = 0.7 * (cash_flow(after, terms).npv + 1)
    certainty = Certainty(chain, with_changes(chain, add=[replace(site, cost=cost)]), USUAL)
    assert certainty.chances(terms) == pytest.approx([0.9], abs=0.002)


@pytest.mark.parametrize("stores", [3, 8, 9, 40])
def test_the_errors_have_the_fits_own_range(stores):
    rng = np.random.default_rng(stores)
    actual, held_out = rng.lognormal(0, 0.3, stores), np.ones(stores)
    errors = SiteErrors.of(held_out, actual, *rng.normal(0, 1, (2, stores)), np.zeros(stores, int))
    assert np.exp(errors.ends) == pytest.approx(prediction_interval(held_out, actual), rel=0.002)


def test_errors_that_neighbours_share_are_found_and_drawn_together():
    rng = np.random.default_rng(0)
    lon, lat = np.repeat(rng.uniform(0, 20, (2, 60)), 4, axis=1) + rng.normal(0, 0.01, (2, 240))
    by_town, own = np.repeat(rng.normal(0, 0.3, 60), 4), rng.normal(0, 0.3, 240)

    def correlations(log_errors):
        errors = SiteErrors.of(np.ones(240), np.exp(log_errors), lon, lat, np.zeros(240, int))
        places = np.array([0, 0.01, 10]), np.zeros(3)
        return np.corrcoef(errors.draw(*places, np.tile(errors.ends, (3, 1)), rng).T)[0, 1:]

    (near, far), (unrelated, _) = correlations(by_town + own / 2), correlations(own)
    assert near > 0.55
    assert unrelated < 0.3
    assert 0.05 < far < 0.2


def test_many_stores_are_surer_than_one_but_less_so_than_independent_ones(chain):
    zones = chain.market.zones

    def width(count):
        add = [Store(lon=zones.lon[at], lat=zones.lat[at]) for at in range(30, 30 + count)]
        found = Certainty(chain, with_changes(chain, add=add), USUAL).range("revenue")
        return np.log(found.high / found.low)

    assert 1.5 * width(1) / 25**0.5 < width(25) < 0.7 * width(1)


def test_a_fit_that_overrates_its_best_stores_lowers_the_range_of_the_best_sites(chain):
    rng, zones = np.random.default_rng(0), chain.market.zones
    add = [Store(lon=zones.lon[at], lat=zones.lat[at]) for at in range(30, 40)]
    after = with_changes(chain, add=add)
    above, noise = rng.normal(0, 1, 200), rng.normal(0, 0.2, 200)
    held_out = after.revenue[-10:].mean() / 2 * np.exp(above)

    def middle(slope):
        actual = held_out * np.exp(slope * above + noise)
        errors = SiteErrors.of(held_out, actual, *rng.normal(0, 5, (2, 200)), np.zeros(200, int))
        assert errors.overrating.slope == pytest.approx(slope, abs=0.04)
        found = Certainty(chain, after, errors).range("revenue")
        return (found.low * found.high) ** 0.5 / found.gain

    assert middle(0) == pytest.approx(1, abs=0.06)
    assert middle(-0.4) < 0.88


def test_a_closure_loses_no_more_than_the_store_sold(chain):
    after = with_changes(chain, remove=["004"])
    found = Certainty(chain, after, SiteErrors.of_range(0.1, 10, 5), (0.1, 0.7)).range("revenue")
    assert -chain.revenue[4] < found.low < found.gain < found.high < 0


def test_a_doubt_about_substitution_widens_the_range(chain):
    store = chain.stores[0]
    after = with_changes(chain, add=[Store(lon=store.lon, lat=store.lat)])
    sure, unsure = (Certainty(chain, after, USUAL, e).range("revenue") for e in ((), (0.1, 0.7)))
    assert unsure.low < sure.low < sure.high < unsure.high


def test_a_store_that_moves_next_door_is_surer_than_a_new_one_there(chain):
    old = chain.stores[4]
    new = Store(lon=old.lon + 0.001, lat=old.lat, size=old.size)

    def width(store):
        after = with_changes(chain, add=[store], remove=[old.id])
        found = Certainty(chain, after, USUAL).range("revenue")
        return found.high - found.low

    assert width(replace(new, replaces=old.id)) < width(new) / 3


def test_the_draws_repeat_and_no_change_has_no_range(chain):
    after = with_changes(chain, add=[Store(lon=-93.55, lat=41.62)], remove=["002"])
    one, other = (Certainty(chain, after, USUAL, (0.2, 0.6)).range("profit") for _ in range(2))
    assert one == other
    assert Certainty(chain, chain, USUAL).range("npv", TERMS) == pytest.approx([0] * 3, abs=0.01)
    assert not len(Certainty(chain, chain, USUAL).chances(TERMS))
