"""`--append` replaces what a file says again, and loses nothing else."""

from datetime import timedelta

import pytest

from candy_engine.errors import InputError
from tests.support.importing import read
from tests.support.sales_files import CHAIN, days, imported, long, months, steady

WEEKS = days(6)
HEADER = "store_id,date,category,sales"


def by_category(dates, stores=("101", "102"), categories=("Gin", "Rum"), sales=1000):
    return [(s, d, c, sales) for s in stores for c in categories for d in dates]


PLAIN = imported(long(steady(WEEKS[:4]))).inputs
SPLIT = imported(long(by_category(WEEKS[:4]), HEADER)).inputs


def test_repeated_weeks_are_replaced_and_appending_again_changes_nothing():
    file = long(steady(WEEKS[3:], ("101", "102", "103"), 1200))
    found = imported(file, PLAIN, append=True)
    assert found.stored == sorted(steady(WEEKS[:3]) + steady(WEEKS[3:], sales=1200))
    assert "adds 2 new weeks" in found.said["appended"]
    assert "replaces 3 rows, of $3,000" in found.said["appended"]
    assert imported(file, found.inputs, append=True).inputs == found.inputs


def test_a_file_of_one_store_leaves_the_others():
    found = imported(long(steady(WEEKS[3:5], ["101"], 1200)), PLAIN, append=True)
    others = steady(WEEKS[:4], ("102", "0103")) + steady(WEEKS[:3], ["101"])
    assert found.stored == sorted(others + steady(WEEKS[3:5], ["101"], 1200))
    assert "0103, 102" in found.said["stores_absent"]


def test_a_file_of_one_category_leaves_the_others():
    file = long(by_category(WEEKS[3:5], categories=["GIN"], sales=900), HEADER)
    found = imported(file, SPLIT, append=True)
    totals = dict(found.frame["category", "sales"].group_by("category").sum().rows())
    assert totals == {"Gin": 6000 + 3600, "Rum": 8000}
    assert "'Rum'" in found.said["categories_absent"]


def test_a_restated_week_drops_a_row_that_it_omits_but_corrections_do_not():
    week = by_category(WEEKS[3:4], sales=900)
    restated = imported(long(week[:3], HEADER), SPLIT, append=True)
    assert len(restated.stored) == 15
    assert f"102 Rum {WEEKS[3]}" in restated.said["withdrawn"]
    assert len(imported(long(week[::3], HEADER), SPLIT, append=True).stored) == 16


@pytest.mark.parametrize(
    ("dates", "period"), [(days(4, 1), "day"), (days(4), "week"), (months(4), "month")]
)
def test_a_file_of_one_date_has_the_period_of_the_history(dates, period):
    before = imported(long(steady(dates[:3]))).inputs
    found = imported(long(steady([f"{dates[3]:%d/%m/%Y}"])), before, append=True)
    assert (found.stored, found.period) == (sorted(steady(dates)), period)


def test_units_and_unknown_stores_carry_over():
    before = imported(long(steady(WEEKS[:2], ("101", "007")))).inputs
    rows = [(store, WEEKS[1], 900, 4) for store in ("101", "7")]
    found = imported(long(rows, "store,date,sales,units"), before, append=True)
    assert found.stored[:2] == [("007", WEEKS[0], 1000, None), ("007", WEEKS[1], 900, 4)]


@pytest.mark.parametrize(
    ("before", "content", "cause"),
    [
        (PLAIN, long(steady(days(9, 1))), "It is by day, and the market's history is by week"),
        (PLAIN, long(steady([WEEKS[4] + timedelta(6)])), '--column "week_ending=date"'),
        (PLAIN, long(steady([WEEKS[4] + timedelta(2)])), "begin on Wednesdays"),
        (PLAIN, long(by_category(WEEKS), HEADER), "--column category=."),
        (PLAIN, long(steady(WEEKS, sales=1)), "0.001 times what the market's history"),
        (SPLIT, long(steady(WEEKS)), "It has no categories"),
        (SPLIT, long(by_category(WEEKS, categories=("Gin", "Rums")), HEADER), "counted twice"),
        (CHAIN.changed({"history.parquet": b"notes"}), long(steady(WEEKS)), "it is damaged"),
    ],
    ids=range(8),
)
def test_a_file_that_does_not_suit_the_history_is_refused(before, content, cause):
    with pytest.raises(InputError) as caught:
        imported(content, before, append=True)
    assert cause in str(caught.value)


def test_without_append_the_file_replaces_the_history_and_says_so():
    found = imported(long(steady(WEEKS[4:])), PLAIN)
    assert found.stored == sorted(steady(WEEKS[4:]))
    assert f"goes back to {WEEKS[0]}" in found.said["history_replaced"]


def test_only_a_history_can_be_appended():
    with pytest.raises(InputError, match="for a history, and not for stores"):
        read("lon,lat\n-84.3,33.8\n", append=True)
