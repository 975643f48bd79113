"""A history sets the level, and a scenario's changes apply on top."""

from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa
import pytest

from candy_engine import (
    AddedCapacity,
    Assumptions,
    Competitor,
    Exit,
    Format,
    InputError,
    Market,
    Scenario,
    Simulation,
    Store,
    Trade,
    forecast,
    run_market,
)
from candy_engine.forecasting.horizon import Horizon
from candy_engine.forecasting.learning.pattern import Pattern, Typed
from candy_engine.forecasting.need import need_of
from tests.support.histories import history_of, weekly_sales

TOWNS = {"id": ["a", "b"], "lon": [-90, -89], "lat": [40, 40]}
TRADE = Trade(
    category="plain",
    formats={"shop": Format(cost=1, carries=("plain",))},
    assumptions=Assumptions(outside_option=0),
)
STEADY = np.array([[1000.0], [3000.0]]).repeat(104, axis=1)
TWIN = Store(lon=-90, lat=40)
FIRST = date(2021, 1, 4)


def outcome(capacity=None, **scenario):
    """The model gives each town's one store $100 a week, and a twin takes half."""
    tables = {"stores": pa.table(TOWNS), "centers": pa.table(TOWNS)}
    if capacity:
        caps = {"dc": ["a", "b"], "category": ["plain"] * 2, "weekly_capacity": capacity}
        tables["capacity"] = pa.table(caps)
    zones = pa.table(TOWNS | {"geoid": ["a", "b"], "demand": [5200, 5200]})
    return run_market(Market(TRADE, zones, **tables), scenario=Scenario(**scenario))


def pattern(sales=STEADY, typed=None, **more):
    return Pattern(history_of(sales, ["a", "b"], **more), typed)


def by_center(scenario, learned, **horizon):
    return need_of(scenario, Horizon(**horizon), learned).mean.sum(axis=2)


def test_it_begins_the_week_after_the_history_at_its_level_whatever_the_seed():
    for seed in (1, 2):
        sim = Simulation(weeks=2, outage_probability=0, seed=seed)
        rows = forecast(outcome(), sim, need_of(outcome(), sim, pattern())).weeks.to_pylist()
        assert [row["date"] for row in rows[::2]] == [FIRST, date(2021, 1, 11)]
        assert [row["mean"] for row in rows] == pytest.approx([1000, 3000] * 2)
        assert all(row["p10"] < row["mean"] < row["p90"] for row in rows)


def test_a_year_with_53_weeks_skips_no_date():
    weeks = Horizon(weeks=3, start_week=52).weeks_after(history_of(STEADY[:, :90]))
    assert weeks.numbers.tolist() == [52, 53, 1]
    assert weeks.dates == [date(2020, 12, 21), date(2020, 12, 28), FIRST]


@pytest.mark.parametrize(
    ("horizon", "message"),
    [
        ({"start_date": date(2020, 6, 1)}, "runs until 2021-01-03, so start_date must be later"),
        ({"start_date": date(2040, 1, 1)}, "over 520 weeks after the history"),
        ({"start_date": FIRST, "start_week": 3}, "not both"),
        ({"opening_dates": {"nobody": FIRST}}, "added store 'nobody'"),
    ],
)
def test_a_start_or_an_opening_that_cannot_be_is_refused(horizon, message):
    with pytest.raises(InputError, match=message):
        by_center(outcome(), pattern(), **horizon)


def test_a_closing_takes_the_stores_real_sales_away():
    assert by_center(outcome(remove=["b"]), pattern())[0] == pytest.approx([1000, 0])


def test_neighbours_gain_or_lose_no_more_than_the_models_share_of_real_sales():
    """The model takes the two to be alike, and each to recapture two thirds of the other."""
    zone = pa.table({"geoid": ["z"], "lon": [-90], "lat": [40], "demand": [5200]})
    pair = {"lon": [-90, -90], "lat": [40, 40]}
    rival = pa.table({"lon": [-90], "lat": [40], "size": [0.5]})
    market = Market(TRADE, zone, stores=pa.table(pair | {"id": ["a", "b"]}), competitors=rival)
    closed = run_market(market, scenario=Scenario(remove=["a"]))
    assert by_center(closed, pattern())[0] == pytest.approx(3000 + 1000 * 2 / 3)


def test_a_new_store_ramps_up_from_its_date_and_so_does_what_it_takes():
    learned = pattern(typed=Typed(ramp=(0.5,)))
    found = by_center(outcome(add=[TWIN]), learned, opening_date=date(2021, 1, 20), weeks=8)
    # Real sales are 20 times the model's, so the twin matures at $1,000 and takes $500.
    assert found[:, 0] == pytest.approx([1000] * 2 + [1250] * 4 + [1500] * 2)
    assert found[:, 1] == pytest.approx(3000)


def test_each_store_may_have_a_date_of_its_own():
    added = outcome(
        add=[TWIN, Store(lon=-89, lat=40, id="east"), Store(lon=-90, lat=40, id="late")]
    )
    dates = {"east": date(2021, 1, 11), "late": date(2030, 1, 1)}
    found = by_center(added, pattern(), opening_dates=dates, weeks=2)
    assert found == pytest.approx(np.array([[1500, 3000], [1500, 2500]]))


def test_a_first_order_that_fills_the_shelves_takes_no_more_from_a_neighbour():
    found = by_center(outcome(add=[TWIN]), pattern(typed=Typed(ramp=(5.0,))), weeks=1)
    assert found[0, 0] == pytest.approx(500 + 5000)


def test_a_moved_store_trades_until_its_day_and_does_not_ramp():
    moved = outcome(remove=["a"], add=[Store(lon=-89, lat=40, id="a")])
    found = by_center(moved, pattern(typed=Typed(ramp=(0.1,))), opening_date=date(2021, 1, 11))
    assert found[:2] == pytest.approx(np.array([[1000, 3000], [0, 2000 + 500]]))


def test_a_young_store_goes_on_ramping():
    sales = STEADY.copy()
    sales[0, :100], sales[0, 100:] = np.nan, 500
    found = by_center(outcome(), pattern(sales, Typed(ramp=(0.5, 0.5))), weeks=6)
    assert found[:, 0] == pytest.approx([500] * 5 + [1000], rel=0.01)


def test_a_store_with_no_history_sells_its_stated_sales_or_the_models_in_scale():
    sales = STEADY.copy()
    sales[0] = np.nan
    assert by_center(outcome(), pattern(sales))[0] == pytest.approx([3000, 3000])
    stated = pattern(sales, stated_sales=np.array([5200.0, np.nan]))
    assert by_center(outcome(), stated)[0] == pytest.approx([100, 3000])
    later = pattern(sales, stated_opening=np.array([106.0, np.nan]))
    assert by_center(outcome(), later, weeks=3)[:, 0] == pytest.approx([0, 0, 3000])


def test_caps_and_outages_act_on_the_historys_level():
    capped, sim = outcome([800.0, 1e4]), Simulation(weeks=10, outage_probability=0, demand_cv=0)
    found = forecast(capped, sim, need_of(capped, sim, pattern()))
    assert (found.lost_to_peaks, found.expected_orders) == pytest.approx((2000, 38_000))
    sim = Simulation(weeks=10, outage_probability=1)
    found = forecast(outcome(), sim, need_of(outcome(), sim, pattern()))
    assert (found.expected_orders, found.lost_to_outages) == pytest.approx((0, 40_000))


def test_the_historys_categories_have_their_own_seasons_and_share_a_cap():
    summer = np.where(abs(np.arange(104) % 52 - 26) < 8, 0.6, 0.2)
    learned = pattern(
        categories=("Fudge", "Ices"),
        by_category=4000 * np.array([1 - summer, summer]),
        mix=np.array([[1.0, 0.0], [0.6, 0.4]]),
    )
    capped, sim = outcome([1e4, 1500.0]), Simulation(weeks=52, outage_probability=0, demand_cv=0)
    need = need_of(capped, sim, learned)
    assert (need.categories, need.capped_as.tolist()) == (("Fudge", "Ices"), [0, 0])
    assert need.mean[:, 0] == pytest.approx(np.tile([1000, 0], (52, 1)))
    assert need.mean[[5, 26], :, 1].sum(axis=1) == pytest.approx([800, 2400], rel=0.05)
    ordered = forecast(capped, sim, need).categories["ordered"].to_numpy()
    assert ordered[2:].sum() == pytest.approx(1500 * 52)


def test_a_dropped_category_is_not_forecast_but_one_that_is_out_of_season_is():
    week = np.arange(104)
    sold = np.array([np.full(104, 1.0), week < 94, abs(week % 52 - 14) < 4, week >= 92]) * 1000.0
    learned = pattern(
        np.array([sold.sum(axis=0) / 2] * 2),
        categories=("Steady", "Dropped", "Eggs", "New"),
        by_category=sold,
    )
    need = need_of(outcome(), Horizon(), learned).mean.sum(axis=1)
    assert need[4] == pytest.approx([1000, 0, 0, 1000], abs=150)
    assert need[:, 1].max() < 1
    assert need[14, 2] > 600


def test_each_centers_band_holds_about_eight_of_its_weeks_in_ten():
    inside = []
    for seed in range(8):
        sales = weekly_sales(np.array([1e5, 9e5]), 182, store_cv=0.2, seed=seed)
        need = need_of(outcome(), Horizon(), pattern(sales[:, :156]))
        low, high = np.quantile(
            need.draw(np.random.default_rng(0), 500)[..., 0], [0.1, 0.9], axis=0
        )
        inside.append((low <= sales[:, 156:].T) & (high >= sales[:, 156:].T))
    assert np.mean(inside, axis=(0, 1)) == pytest.approx([0.8, 0.8], abs=0.08)


def test_without_a_history_a_typed_ramp_and_growth_apply_to_the_model():
    added, start = outcome(add=[Store(lon=-89.5, lat=40), TWIN]), {"start_date": date(2027, 3, 3)}
    assert need_of(added, Horizon(**start)).weeks.first == date(2027, 3, 1)
    found = by_center(outcome(remove=["a"], add=[TWIN]), None, ramp=(0.5,), growth=0.1, weeks=53)
    assert found[[0, 52], 0] == pytest.approx([50, 110], rel=0.001)
    with pytest.raises(InputError, match="needs a start_date too"):
        by_center(added, None, opening_date=FIRST)


@pytest.mark.parametrize("learned", [False, True])
@pytest.mark.parametrize(
    ("later", "at_once"),
    [
        (
            {"add": [replace(TWIN, lon=-89, dc="a", year=2)]},
            {"add": [replace(TWIN, lon=-89, dc="a")]},
        ),
        ({"exits": [Exit(id="a", year=2)]}, {"remove": ["a"]}),
        (
            {"exits": [Exit(id="a", year=2)], "add": [replace(TWIN, id="a", dc="b", year=2)]},
            {"remove": ["a"], "add": [replace(TWIN, id="a", dc="b")]},
        ),
    ],
)
def test_a_change_of_year_2_counts_from_week_53(learned, later, at_once):
    today, planned, done = (
        by_center(outcome(**changes), pattern() if learned else None, weeks=56)
        for changes in ({}, later, at_once)
    )
    assert not np.allclose(today, done)
    assert planned[:52] == pytest.approx(today[:52])
    assert planned[52:] == pytest.approx(done[52:])


def test_a_later_closure_leaves_the_first_years_openings_as_they_were():
    opened = {"add": [replace(TWIN, dc="b")]}
    alone = by_center(outcome(**opened), pattern(), weeks=54)
    both = by_center(outcome(**opened, exits=[Exit(id="a", year=2)]), pattern(), weeks=54)
    assert both[:52] == pytest.approx(alone[:52])
    assert both[52:] == pytest.approx(
        by_center(outcome(**opened, remove=["a"]), pattern(), weeks=2)
    )


def test_an_opening_date_wins_over_the_year_and_the_replaced_store_trades_until_then():
    moved = outcome(add=[replace(TWIN, dc="b", year=2, replaces="a")], exits=[Exit(id="a", year=2)])
    need = by_center(moved, pattern(), weeks=3, opening_date=date(2021, 1, 18))
    assert need[:, 0] == pytest.approx([1000, 1000, 0], abs=1e-6)
    assert need[2, 1] > need[1, 1] == pytest.approx(3000)


def test_capacity_of_year_2_ships_from_week_53():
    more = outcome(
        [60, 100], add_capacity=[AddedCapacity(dc="a", category="plain", weekly=30, year=2)]
    )
    rows = forecast(more, Simulation(weeks=54, outage_probability=0, runs=1)).weeks.to_pylist()
    assert [row["mean"] for row in rows[::2]] == pytest.approx([60] * 52 + [90] * 2)


def test_a_new_competitor_takes_its_share_of_the_level():
    rival = outcome(add_competitors=[Competitor(lon=-90, lat=40, size=1)])
    assert by_center(rival, pattern(), weeks=1)[0] == pytest.approx([500, 3000])
