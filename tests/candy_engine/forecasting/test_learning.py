"""A made-up chain's season, trend, variation and ramp-up come back from its history."""

from datetime import date, timedelta

import numpy as np
import pytest

from candy_engine import InputError
from candy_engine.forecasting.backtests.orders import past_forecast, score
from candy_engine.forecasting.learning.holidays import holidays
from candy_engine.forecasting.learning.pattern import Pattern, Typed
from candy_engine.forecasting.learning.ramp import Ramp
from tests.support.histories import history_of, ramp, season, weekly_sales

YEARLY = np.random.default_rng(0).lognormal(13, 0.4, 30)
OPENED = [*range(20, 140, 15), *[-999] * 22]
WEEKS = 156
AHEAD = WEEKS + np.arange(52)


def chain(weeks=WEEKS, **more):
    return weekly_sales(YEARLY, weeks, **{"opened": OPENED, "growth": 0.06} | more)


def truth(**more):
    return np.nansum(chain(WEEKS + 52, chain_cv=0, store_cv=0, **more), axis=0)[AHEAD]


def forecast_of(pattern, ahead=AHEAD):
    return pattern.level @ pattern.maturity(ahead) * pattern.outlook(ahead).mean


def miss(found, true):
    return abs(found - true).sum() / true.sum()


@pytest.fixture(scope="module")
def pattern():
    return Pattern(history_of(chain()))


def test_the_season_comes_back(pattern):
    true = np.array([season(pattern.history.day(week)) for week in AHEAD])
    assert pattern.factors(AHEAD) == pytest.approx(true / true.mean(), rel=0.07)
    assert pattern.season == pytest.approx(true / true.mean(), rel=0.07)


def test_easter_follows_its_date(pattern):
    # It fell on April 21, 12 and 4 in the history, and never as early as this.
    weeks = pattern.history.week_of(date(2024, 3, 31)) + np.arange(-1, 4)
    factors = pattern.factors(weeks)
    assert factors[1] / np.delete(factors, 1).max() > 1.3


def test_the_trend_and_the_variation_come_back_and_openings_are_no_trend(pattern):
    assert pattern.growth == pytest.approx(0.06, abs=0.015)
    assert pattern.demand_cv == pytest.approx(np.hypot(0.04, 0.1 / 30**0.5), abs=0.012)


def test_the_ramp_comes_back(pattern):
    assert pattern.ramp.openings == 8
    assert pattern.ramp.at(np.arange(2, 120)) == pytest.approx(ramp(np.arange(2, 120)), abs=0.05)


def test_a_chain_whose_stores_all_opened_in_its_history_has_a_ramp_and_no_false_trend():
    opened = np.arange(0, 160, 16.0)
    sales = weekly_sales(YEARLY[:10], 182, opened=opened)
    pattern = Pattern(history_of(sales, stated_opening=opened))
    assert pattern.growth == pytest.approx(0, abs=0.03)
    assert pattern.ramp.first_year == pytest.approx(0.75, abs=0.05)


def test_the_forecast_is_near_the_truth(pattern):
    assert miss(forecast_of(pattern), truth()) < 0.03


def test_gaps_refunds_and_one_wild_week_leave_the_forecast_as_it_was():
    sales = chain()
    sales[np.random.default_rng(0).random(sales.shape) < 0.05] = np.nan
    sales[:, 120:124], sales[:, 140] = np.nan, sales[:, 140] * 4
    sales[12, 150] = -900
    assert miss(forecast_of(Pattern(history_of(sales))), truth()) < 0.045


def test_a_closed_store_leaves_the_forecast():
    sales = chain()
    sales[20:, 130:] = np.nan
    open_share = np.nansum(chain(WEEKS + 52)[:20, AHEAD]) / np.nansum(chain(WEEKS + 52)[:, AHEAD])
    assert miss(forecast_of(Pattern(history_of(sales))), truth() * open_share) < 0.03


def test_the_forecast_follows_a_recent_change_of_level():
    sales = chain()
    sales[:, -10:] *= 1.3
    assert miss(forecast_of(Pattern(history_of(sales)), AHEAD[:13]), truth()[:13] * 1.3) < 0.06


@pytest.mark.parametrize("noise", [0.0, 0.04])
@pytest.mark.parametrize("weeks", [[-1], [-2], [-3], [-2, -1]])
@pytest.mark.parametrize(("stores", "factor"), [(slice(None), 1.3), (slice(None), 2), (12, 100)])
def test_one_or_two_high_weeks_at_the_end_move_neither_level_nor_band(noise, weeks, stores, factor):
    sales, ahead = chain(165, chain_cv=noise), 165 + np.arange(26)
    clean = Pattern(history_of(sales.copy()))
    sales[stores, weeks] *= factor
    odd = Pattern(history_of(sales))
    assert miss(forecast_of(odd, ahead), forecast_of(clean, ahead)) < 0.03
    assert odd.outlook(ahead).covariance.diagonal().max() < 0.1**2
    assert odd.level / odd.level.sum() == pytest.approx(clean.level / clean.level.sum(), rel=0.1)


def test_a_stores_own_yearly_peak_is_no_slip():
    sales = chain()
    sales[12, 30::52] *= 8
    sales[13, 90] *= 8
    assert np.argwhere(Pattern(history_of(sales)).stores.spikes).tolist() == [[13, 90]]


def test_a_typed_ramp_takes_no_young_store_past_the_largest():
    sales = weekly_sales(np.full(10, 5e5), 60)
    sales[0, :55] = np.nan
    pattern = Pattern(history_of(sales), Typed(ramp=(0.3,) * 3))
    grown = pattern.level[:, None] * pattern.maturity(np.array([60, 80]))
    assert grown[0] == pytest.approx(grown[1:].mean(), rel=0.15)


def test_the_band_holds_about_eight_weeks_in_ten():
    histories = [history_of(chain(WEEKS + 26, chain_cv=0.15, seed=seed)) for seed in range(12)]
    found = score([past_forecast(history, WEEKS, 26, Typed()) for history in histories])
    assert 0.72 <= found.coverage <= 0.88
    assert abs(found.bias) < 0.03
    assert found.error < min(found.rules.values())


def test_typed_settings_win_and_the_learned_ones_are_still_known(pattern):
    typed = Typed(season=(3.0,) + (1.0,) * 51, growth=0.0, ramp=(0.1,) * 3)
    over = Pattern(pattern.history, typed)
    index = over.outlook(AHEAD).mean
    assert index[0] / index[1:] == pytest.approx(3, rel=0.01)
    # The history ends at Christmas, which must not pass for the level.
    assert forecast_of(over).sum() == pytest.approx(truth().sum() / 1.03, rel=0.04)
    assert over.ramp.at(np.array([-1, 0, 12, 14])).tolist() == [0, 0.1, 0.1, 1]
    assert over.season == pytest.approx(pattern.season)
    assert over.growth == pytest.approx(pattern.growth)


def test_six_months_show_no_trend_and_widen_the_band_for_unseen_weeks():
    pattern = Pattern(history_of(chain(26)))
    assert (pattern.growth, pattern.seen.sum()) == (None, 26)
    doubt = pattern.outlook(np.array([40, 60])).covariance.diagonal()
    assert doubt[0] > 2 * doubt[1]


def test_under_eight_weeks_are_refused():
    with pytest.raises(InputError, match="has 7 weeks with sales, and a forecast needs 8"):
        Pattern(history_of(chain(7)))


def test_a_history_whose_refunds_outweigh_its_sales_is_refused():
    with pytest.raises(InputError, match="more than refunds"):
        Pattern(history_of(np.array([[1.0, -9.0] * 10])))


def test_a_history_by_month_gives_the_year_and_its_broad_season():
    days = np.repeat(chain() / 7, 7, axis=1)
    month = (np.datetime64("2019-01-07") + np.arange(WEEKS * 7)).astype("datetime64[M]")
    for one in np.unique(month):
        days[:, month == one] = days[:, month == one].mean(axis=1, keepdims=True)
    pattern = Pattern(history_of(days.reshape(30, WEEKS, 7).sum(axis=2), period="month"))
    quarters = [each.reshape(4, 13).sum(axis=1) for each in (forecast_of(pattern), truth())]
    assert quarters[0] == pytest.approx(quarters[1], rel=0.05)
    assert pattern.holidays() == []
    assert 0.03 < pattern.demand_cv < 0.12


def test_a_chain_that_shuts_every_winter_is_forecast_to_shut():
    sales = chain()
    for year in range(3):
        sales[:, 52 * year : 10 + 52 * year][:, 1:] = 0
    found = forecast_of(Pattern(history_of(sales)))
    assert found[2:9].sum() < 0.05 * truth()[2:9].sum()
    assert miss(found[12:], truth()[12:]) < 0.06


def test_a_typed_ramp_is_read_back_by_month():
    assert Ramp.of_months((0.5, 0.5, 0.8)).by_month(5) == pytest.approx(
        [0.5, 0.5, 0.8, 1, 1], abs=0.03
    )


def test_holidays_fall_on_their_real_dates():
    moving = ("Super Bowl", "Easter", "Mother's Day", "Memorial Day", "Labor Day", "Thanksgiving")
    days = [f"{holidays(2024)[name]:%m-%d}" for name in moving]
    assert days == ["02-11", "03-31", "05-12", "05-27", "09-02", "11-28"]
    assert holidays(2021)["Super Bowl"] == date(2021, 2, 1) + timedelta(6)
