"""From a history to whole weeks, and to each store's last year, opening and closing."""

from datetime import date, timedelta

import numpy as np
import pytest

from tests.support.sales_files import MONDAY, STORES, days, learned, long, months, steady
from warehouse.tables.history import ends

WEEKS = days(110)


def with_column(header, *cells):
    lines = STORES.splitlines()
    return "".join(f"{line},{cell}\n" for line, cell in zip(lines, [header, *cells], strict=True))


def row_of(found, id_):
    return found.history.sales[found.history.stores.index(id_)]


@pytest.mark.parametrize(
    ("dates", "in_a_year", "until"),
    [
        (days(400, 1), 365, date(2024, 2, 5)),
        (days(52), 52, date(2023, 12, 31)),
        (days(53), 52, date(2024, 1, 7)),
        (months(12), 12, date(2023, 12, 31)),
        (months(14), 12, date(2024, 2, 29)),
    ],
)
def test_the_last_twelve_months_are_an_exact_sum(dates, in_a_year, until):
    sales = [1000 + n for n in range(len(dates))]
    store = learned(long([("101", *row) for row in zip(dates, sales, strict=True)])).stores["101"]
    assert (store.sales, store.months, store.sales_until) == (sum(sales[-in_a_year:]), 12, until)
    assert (store.opened, store.closed, store.estimated_sales) == (None, None, 0)


def test_six_months_are_no_full_year():
    found = learned(long(steady(days(26))))
    assert (found.stores["101"].sales, found.stores["101"].months) == (26_000, 6)
    assert "only 26 weeks" in found.said["history_short"]


@pytest.mark.parametrize(
    ("last", "first_week", "weeks"),
    [(date(2023, 1, 25), date(2023, 1, 9), 2), (date(2023, 1, 28), date(2023, 1, 8), 3)],
)
def test_days_become_whole_weeks(last, first_week, weeks):
    found = learned(long(steady(days((last - MONDAY).days - 1, 1, date(2023, 1, 4)))))
    assert (found.history.first, found.history.period) == (first_week, "day")
    assert row_of(found, "101").tolist() == [7000] * weeks


def test_a_week_that_lacks_three_days_is_unknown_unless_the_store_opened_or_closed_in_it():
    dates = days(7 * 30, 1)
    rows = steady(dates[:30] + dates[33:50] + dates[52:], ["101"])
    found = learned(long(rows + steady(dates[75:143], ["102"]) + steady(dates[::7], ["0103"])))
    assert np.isnan(row_of(found, "101")).nonzero()[0].tolist() == [4]
    assert row_of(found, "101")[7] == 5000
    assert row_of(found, "102")[[10, 20]].tolist() == [2000, 3000]
    assert (found.stores["102"].opened, found.stores["102"].closed) == (dates[75], dates[142])
    assert (row_of(found, "0103") == 1000).all()


def test_months_are_spread_over_their_days():
    found = learned(long([("101", "2023-01", 3100), ("101", "2023-02", 5600)]))
    assert found.history.day(found.history.weeks) == date(2023, 3, 1)
    assert row_of(found, "101") == pytest.approx([700] * 4 + [1400] * 4)


@pytest.mark.parametrize(
    ("dates", "lost", "year"),
    [
        (days(420, 1), slice(301, 312), 365),
        (WEEKS, slice(80, 84), 52),
        (months(20), slice(14, 15), 12),
    ],
)
@pytest.mark.parametrize("others", [(), ("102", "0103")])
def test_gaps_are_filled_and_said(dates, lost, year, others):
    kept = [day for day in dates if day not in dates[lost]]
    found = learned(long(steady(kept, ["101"]) + steady(dates, others)))
    store = found.stores["101"]
    assert store.sales == pytest.approx(1000 * year, rel=0.005)
    assert store.sales - store.estimated_sales == pytest.approx(1000 * (year - len(dates[lost])))
    assert store.months == 12
    assert "1 store: 101" in found.said["history_gaps"]


def test_a_gap_at_a_peak_is_filled_from_the_other_stores():
    rows = [(s, d, 1000 * (3 if d == WEEKS[100] else 1)) for s, d, _ in steady(WEEKS)]
    rows.remove(("101", WEEKS[100], 3000))
    assert learned(long(rows)).stores["101"].estimated_sales == pytest.approx(3000, rel=0.01)


def test_a_year_that_is_mostly_gaps_is_no_full_year():
    found = learned(long(steady(WEEKS[:70] + WEEKS[96:], ["101"]) + steady(WEEKS, ["102"])))
    store = found.stores["101"]
    assert (store.sales, store.months, store.is_open) == (26_000, 6, True)


def test_zeros_before_an_opening_and_after_a_closing():
    rows = steady(WEEKS, ["101"]) + steady(WEEKS[84:], ["102"]) + steady(WEEKS[:70], ["0103"])
    found = learned(long(rows + steady(WEEKS[:84], ["102"], 0) + steady(WEEKS[70:], ["0103"], 0)))
    new, old = found.stores["102"], found.stores["0103"]
    assert (new.opened, new.sales, new.months, new.stated_opened) == (WEEKS[84], 26_000, 6, None)
    assert (old.is_open, old.closed) == (False, WEEKS[70] - timedelta(1))
    assert "0103 (2024-05-05)" in found.said["history_closed_stores"]
    assert np.isnan(found.history.stated_opening).all()
    assert not found.history.stated_closed.any()


@pytest.mark.parametrize(
    ("header", "cell", "is_open"),
    [
        ("status", "Open", True),
        ("sales,sales_until", "60000,2025-12-31", True),
        ("opened", "2025-06-01", True),
        ("sales,sales_until", "60000,2024-06-30", False),
    ],
)
def test_the_stores_file_can_say_that_a_silent_store_is_open(header, cell, is_open):
    rows = steady(WEEKS, ("101", "102")) + steady(WEEKS[:70], ["0103"])
    found = learned(long(rows), with_column(header, "", "", cell))
    assert found.stores["0103"].is_open == is_open
    assert found.history.closed.tolist() == [not is_open, False, False]
    assert ("history_silent_stores" in found.said) == is_open


def test_a_store_that_the_file_marks_as_closed_keeps_its_row_and_point():
    found = learned(long(steady(WEEKS)), with_column("status", "", "Closed", ""))
    assert found.history.stated_closed.tolist() == [False, False, True]
    assert (found.stores["102"].is_open, found.stores["102"].lon) == (False, -84.31)


def test_most_stores_falling_silent_at_once_have_not_closed():
    found = learned(long(steady(WEEKS[:100]) + steady(WEEKS[100:], ["101"])))
    assert all(store.is_open for store in found.stores.values())


def test_a_part_last_month_and_months_not_filled_in_are_not_used():
    dates = months(24)
    rows = steady(dates[:20]) + steady(dates[20:21], sales=400) + steady(dates[21:], sales=0)
    found = learned(long(rows))
    assert (found.stores["101"].sales, found.stores["101"].sales_until) == (
        12_000,
        date(2024, 8, 31),
    )
    assert "from 2024-09-01, has 40%" in found.said["history_part_period"]


def test_a_last_month_that_is_low_every_year_is_whole():
    rows = [("101", day, 400 if day.month == 9 else 1000) for day in months(21)]
    assert learned(long(rows)).stores["101"].sales_until == date(2024, 9, 30)


def test_categories_add_up_to_the_stores():
    mixes = {"101": {"Gin": 300, "Rum": 700}, "102": {"Gin": 50, "": 5}, "9": {"Ale": 1}}
    rows = [(s, d, *one) for s, mix in mixes.items() for one in mix.items() for d in WEEKS]
    history = learned(long(rows, "store,date,category,sales")).history
    assert history.categories == ("Uncategorized", "Gin", "Rum")
    assert history.by_category.sum(axis=0) == pytest.approx(np.nansum(history.sales, axis=0))
    assert (history.mix / 52).tolist() == [[0, 0, 0], [0, 300, 700], [5, 50, 0]]


def test_a_chain_too_large_for_all_its_years_keeps_the_latest(monkeypatch):
    monkeypatch.setattr(ends, "MOST_STORE_WEEKS", 3 * 120)
    dates = days(150)
    found = learned(long(steady(dates, ("101", "102")) + steady(dates[:20], ["0103"])))
    assert (found.history.first, found.stores["101"].sales) == (dates[30], 52_000)
    assert found.stores["0103"].closed == dates[20] - timedelta(1)
    assert f"since {dates[30]}" in found.said["history_cut"]
