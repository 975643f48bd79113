"""What a week without sales is taken to mean."""

import numpy as np
import pytest

from tests.support.histories import history_of, weekly_sales

YEARLY = np.full(10, 5e5)


def test_a_late_first_sale_is_an_opening_and_a_long_last_silence_a_closing():
    sales = weekly_sales(YEARLY, 100, opened=[40, 3, *[-999] * 8])
    sales[2, 70:], sales[3, 97:] = np.nan, np.nan
    history = history_of(sales)
    assert history.opened.tolist() == [40, *[-np.inf] * 9]
    assert np.flatnonzero(history.closed).tolist() == [2]
    assert history.last_sale[2] == 69
    assert np.argwhere(history.gaps).tolist() == [[3, 97], [3, 98], [3, 99]]


def test_zeros_before_an_opening_and_after_a_closing_are_as_blanks():
    sales = weekly_sales(YEARLY, 100, opened=[40, *[-999] * 9])
    sales[2, 70:] = np.nan
    blanks, zeros = history_of(sales), history_of(np.nan_to_num(sales))
    for name in ("opened", "closed", "known"):
        assert np.array_equal(getattr(blanks, name), getattr(zeros, name))


def test_a_stated_opening_wins_unless_the_store_sold_before_it():
    sales = weekly_sales(YEARLY, 100, opened=[40, 40, *[-999] * 8])
    stated = np.array([-500, 60, -10, 30, *[np.nan] * 6])
    assert history_of(sales, stated_opening=stated).opened[:4].tolist() == [-500, 40, -10, -np.inf]


def test_many_stores_that_begin_in_one_week_are_newly_reported():
    sales = weekly_sales(YEARLY, 100)
    sales[:6, :30] = np.nan
    assert np.isinf(history_of(sales).opened).all()


@pytest.mark.parametrize(("store_cv", "missing"), [(0.6, 0.05), (0.05, 0.5)])
def test_orders_that_come_in_lumps_or_often_skip_a_week_have_true_zeros(store_cv, missing):
    sales = weekly_sales(YEARLY, 100, store_cv=store_cv)
    sales[np.random.default_rng(1).random(sales.shape) < missing] = np.nan
    sales[0, 30:60] = np.nan
    history = history_of(sales)
    assert history.gaps[0, 30:60].all()
    assert history.gaps[1:].sum() < 0.1 * np.isnan(sales[1:]).sum()


def test_steady_sales_with_missing_weeks_have_gaps():
    sales = weekly_sales(YEARLY, 100)
    missing = np.random.default_rng(1).random(sales.shape) < 0.05
    missing[:, 50:62], missing[:, 0] = True, False
    history = history_of(np.where(missing, np.nan, sales))
    assert np.array_equal(history.gaps, missing)
    assert not history.closed.any()


def test_a_zero_that_is_written_is_true_unless_it_lasts_for_weeks():
    sales = weekly_sales(YEARLY, 100)
    sales[0, 20], sales[1, 40:46] = 0, 0
    assert np.argwhere(history_of(sales).gaps).tolist() == [[1, week] for week in range(40, 46)]


def test_a_chain_that_shuts_every_winter_has_neither_gaps_nor_closings():
    sales = weekly_sales(YEARLY, 165)
    for year in range(3):
        sales[:, 44 + 52 * year : 62 + 52 * year] = np.nan
    history = history_of(sales)
    assert not history.closed.any()
    assert history.gaps.mean() < 0.02
    assert history.known[:, 45:61].all()
