"""A history as people save it gives the rows that a clean one does, or says what is wrong."""

import gzip
import io
from datetime import date, datetime, timedelta

import polars as pl
import pytest

from candy_engine.errors import InputError
from tests.support.importing import TINY, table, workbook, zipped
from tests.support.sales_files import MONDAY, days, imported, long, months, steady
from warehouse.imports.history import reading
from warehouse.readers import parts
from warehouse.readers.input_table import FileLimits

WEEKS, MONTHS, SIX = days(4), months(3), timedelta(6)


def one_store(dates):
    return [("101", day, 1000.0 + n) for n, day in enumerate(dates)]


def parquet(frame):
    frame.write_parquet(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("header", "written"),
    [
        ("week", str),
        ("Week ending", lambda day: f"{day + SIX:%m/%d/%Y}"),
        ("W/E", lambda day: f"{day + SIX:%d.%m.%y}"),
        ("Period", lambda day: f"W/E {day + SIX:%d %b %Y}"),
        ("Date", lambda day: f'"{day:%a, %b %d, %Y}"'),
        ("Date", lambda day: (day - date(1899, 12, 30)).days),
        ("Date", lambda day: f"{day:%Y%m%d}"),
        ("Date", lambda day: f"{day}T08:30:00Z"),
        ("Date", lambda day: f"{day:%G-W%V}"),
        ("Week", lambda day: f"{day:%G%V}"),
        ("Week", lambda day: f"{day:%m/%d/%y} - {day + SIX:%m/%d/%y}"),
        ("Year,Week", lambda day: f"{day:%G,%V}"),
        ("Year,Month,Week,Week ending", lambda day: f"{day:%G,%b,%V},{day + SIX}"),
    ],
)
def test_weeks_however_they_are_written(header, written):
    rows = [(store, written(day), sales) for store, day, sales in one_store(WEEKS)]
    found = imported(long(rows, f"Store #,{header},Net sales"))
    assert (found.stored, found.period) == (one_store(WEEKS), "week")


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("Month", "%b %Y"),
        ("Month", "%b-%y"),
        ("Date", "%Y-%m"),
        ("Period", "%Y%m"),
        ("Date", "%m/%d/%Y"),
        ("Date", "%d/%m/%Y"),
        ("Date", "%Y-%m-28"),
        ("Year,Month", "%Y,%B"),
        ("Month,Yr", "%m,%y"),
    ],
)
def test_months_however_they_are_written(header, form):
    rows = [(store, day.strftime(form), sales) for store, day, sales in one_store(MONTHS)]
    found = imported(long(rows, f"Store,{header},Revenue"))
    assert (found.stored, found.period) == (one_store(MONTHS), "month")


def test_transactions_add_up_by_day_and_refunds_are_netted():
    rows = [
        ("Elm", "2023-01-02 09:15", "Gin", '"$1,200.50"', 3),
        ("Elm", "2023-01-02 17:40", "GIN", "($200.00)", -1),
        ("Elm", "2023-01-02 17:41", "Gin", "50-", ""),
        ("Elm", "2023-01-03 10:00", "Rum", "1.2k", ""),
        ("Elm", "2023-01-03 11:00", "Rum", "-", ""),
    ]
    found = imported(long(rows, "Store name,Timestamp,Department,Amount,Qty"))
    assert found.period == "day"
    assert found.stored == [
        ("101", MONDAY, "Gin", 950.5, 2),
        ("101", MONDAY + timedelta(1), "Rum", 1200, None),
    ]
    assert "2 rows" in found.said["refunds"]


def test_refunds_in_a_column_or_marked_by_type():
    gross = [("101", day, 1000, 40) for day in WEEKS]
    assert imported(long(gross, "store,date,Gross sales,Returns")).stored[0][2] == 960
    assert imported(long(gross, "store,date,Net sales,Returns")).stored[0][2] == 1000
    with pytest.raises(InputError, match="before or after 'Returns'"):
        imported(long(gross, "store,date,Sales,Returns"))
    typed = [("101", d, *row) for d in WEEKS for row in (("Sale", 1000), ("Return", 40))]
    assert imported(long(typed, "store,date,Type,sales")).stored[0][2] == 960


@pytest.mark.parametrize(("header", "marks"), [("Type", ("Sale", "Void")), ("Voided", ("N", "Y"))])
def test_voided_sales_are_never_added(header, marks):
    rows = [("101", d, *row) for d in WEEKS for row in zip(marks, (1000, 40), strict=True)]
    content, condition = long(rows, f"store,date,{header},sales"), f"{header}!={marks[1]}"
    with pytest.raises(InputError, match=f'--where "{condition}"'):
        imported(content)
    assert imported(content, where=[condition]).stored[0][2] == 1000
    reversals = [(*row[:3], -40) if row[3] == 40 else row for row in rows]
    assert imported(long(reversals, f"store,date,{header},sales")).stored[0][2] == 960


def test_a_pivot_table_names_each_store_once():
    top = ["Store", "Department", "Jan 2023", "Feb 2023", "Mar 2023"]
    rows = [[id_, kind, *[900 + at] * 3] for id_ in (101, 102) for at, kind in enumerate("AB")]
    pivot = [
        rows[0],
        ["", *rows[1][1:]],
        ["101 Total", "", *[1801] * 3],
        rows[2],
        ["", *rows[3][1:]],
    ]
    assert imported(table([top, *pivot])).stored == imported(table([top, *rows])).stored
    down = [(id_ * (day == WEEKS[0]), day, 1000) for id_ in ("101", "102") for day in WEEKS]
    assert imported(long(down)).stored == sorted(steady(WEEKS, ("101", "102")))


def test_typed_columns_keep_their_local_day():
    late = pl.Series([datetime(2023, 1, n, 23) for n in (2, 3, 4)])
    frame = pl.DataFrame(
        {"store_id": [103.0] * 3, "date": late.dt.replace_time_zone("America/Chicago")}
    ).with_columns(sales=pl.Series([5, None, 7]).cast(pl.Decimal(9, 2)), tags=["a"])
    assert imported(parquet(frame)).stored == [("0103", MONDAY, 5), ("0103", date(2023, 1, 4), 7)]


@pytest.mark.parametrize("save", [table, workbook])
@pytest.mark.parametrize(
    "top",
    [
        [["Store", "Jan 2023", "Feb 2023", "Mar 2023", "Q1 2023", "Total"]],
        [["Store", *MONTHS, "YTD", "Sales 2023"]],
        [["Sales in 2023"], ["Store", "Jan", "Feb", "Mar", "Q1", "Total"]],
        [["", "2023", "", "", "", ""], ["Store", "Jan", "Feb", "Mar", "Q1", "Total"]],
        [["Store", "sales_2023_01", "sales_2023_02", "sales_2023_03", "q1", "all"]],
    ],
)
def test_a_column_for_each_month_without_its_totals(save, top):
    rows = [[101, 1000, 1001, 1002, 3003, 3003], [102, None, "-", 500, 500, 500]]
    found = imported(save([*top, *rows, ["Total", 1000, 1001, 1502, 3503, 3503]]))
    assert found.stored == [*one_store(MONTHS), ("102", MONTHS[2], 500)]


def test_a_column_for_each_week_in_thousands():
    ends = [f"W/E {day + SIX:%m/%d/%y}" for day in WEEKS[:3]]
    rows = [["Sales ($000)"], ["Store", "Category", *ends, "Jan 2023"]]
    rows += [
        [101, "Gin", 1, 2, 3, 6],
        [101, "Rum", 1.5, "", "", 1.5],
        [101, "Total", 2.5, 2, 3, 7.5],
    ]
    assert imported(table(rows)).stored == [
        *(("101", day, "Gin", 1000 * n) for n, day in enumerate(WEEKS[:3], 1)),
        ("101", MONDAY, "Rum", 1500),
    ]


def test_totals_with_and_without_labels_are_not_counted():
    rows = steady(WEEKS, ("Elm", "Total Wine Ash"))
    totals = [("Elm", "Total", 4000), ("All stores", MONDAY, 2000), ("", "", 8000)]
    totals += [("", day, 2000) for day in WEEKS]
    assert imported(long(rows + totals)).stored == sorted(steady(WEEKS, ("0103", "101")))


def test_the_53rd_week():
    rows = [("101", week, 1000) for week in ("2020-W52", "2020-W53", "2021-W01")]
    assert [row[1] for row in imported(long(rows)).stored] == days(3, first=date(2020, 12, 21))
    # Weeks that begin again on 1 January leave a day over.
    dates = days(4, first=date(2022, 12, 10)) + days(20, first=date(2023, 1, 1))
    found = imported(long([("101", day, 100 if day == dates[3] else 700) for day in dates]))
    assert {day.weekday() for _, day, _ in found.stored} == {6}
    assert sorted(sales for *_, sales in found.stored) == [700] * 22 + [800]


def test_a_weekday_that_shifts_or_a_week_cut_at_new_year():
    dates = days(8, first=date(2020, 12, 7))
    shifted = [day + timedelta(n == 1) - timedelta(n == 6) for n, day in enumerate(dates)]
    rows = steady(shifted, ["101"]) + steady([date(2021, 1, 1)], ["101"], 50)
    found = imported(long(rows, "store,week,sales"))
    assert found.stored == [("101", day, 1000 + 50 * (n == 3)) for n, day in enumerate(dates)]
    assert "2020-12-15" in found.said["weekdays"]


def test_periods_that_have_not_ended_or_begun():
    this_week = date.today() - timedelta(2)
    dates = days(6, first=this_week - timedelta(21))
    rows = steady(dates[:4], ["101"]) + steady(dates[4:], ["101"], 0)
    found = imported(long([*rows, ("101", "2199-01-07", 5)]))
    assert found.stored == steady(dates[:3], ["101"])
    assert f"from {this_week} has not ended" in found.said["unfinished"]
    assert found.bad == {8: "its date, 2199-01-07, is in the future."}


def test_bad_rows_are_named_by_line():
    faults = [("101", "soon", 5), ("", MONDAY, 5), ("101", MONDAY, "lots"), ("1.2E+11", MONDAY, 5)]
    found = imported(long([*one_store(WEEKS), *faults, ("101", MONDAY, 1, 200)]))
    assert found.stored == one_store(WEEKS)
    assert (found.report.rows, found.report.good_rows) == (9, 4)
    causes = ["not 'soon'", "no store", "not 'lots'", "rounded the id", "it has 4 cells"]
    assert all(cause in found.bad[line] for line, cause in enumerate(causes, 6))


def test_rows_that_come_twice():
    twice = long(one_store(WEEKS) + one_store(WEEKS)[2:])
    with pytest.raises(InputError, match=r"copies of earlier rows: 2 rows \(lines 6, 7\)"):
        imported(twice)
    assert imported(twice, duplicates="drop").stored == one_store(WEEKS)
    assert imported(twice, duplicates="add").stored[3][2] == 2006
    till = [("101", day, price) for day in days(3, 1) for price in (3, 3, 4, 5, 6)]
    assert imported(long(till)).stored[0][2] == 21
    with pytest.raises(InputError, match="--duplicates"):
        imported(long(till + till[:5]))


def test_unknown_stores_are_kept_and_named():
    found = imported(long(steady(WEEKS, ("101", "103", "7", "8"))))
    assert set(found.frame["store_id"]) == {"101", "0103", "7", "8"}
    assert "2 stores that the market lacks, with 50.0%" in found.said["history_unknown_stores"]
    assert found.said["history_missing_stores"].endswith("1 store: 102.")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (long(steady(WEEKS, ["7"])), "None of its stores is in the market. 'store_id' holds '7'"),
        (long([]), "It has no rows"),
        (long(steady(WEEKS, sales=-5)), "above zero"),
        (long([("101", 5)], "store,sales"), "No column is named for date"),
        (long([("101", MONDAY, 5)], "store,date,profit"), "No column is named for sales"),
        (long(steady([MONDAY])), "may stand for a day, a week or a month"),
        (long(steady(["03/04/2023", "10/04/2023"])), "--dates"),
        (long(steady(["13/04/2023", "04/20/2023"])), "Write all of its dates one way"),
        (long(steady(days(6, 28))), "28 days apart"),
        (long(steady(months(13)[::3])), "days apart"),
        (long(steady(["2023-01", "2023-02-06"])), "mixes periods"),
        (long(steady(["2023-W52", "2023-W53"])), "2023 has no week 53"),
        (long(steady(["2023,1", "2023,2"]), "store,Fiscal year,week,sales"), "fiscal year"),
        (long(steady([1, 2]), "store,week,sales"), "which year"),
        (long([(101, 5, 5, 5)], "store,Nov,Dec,Jan"), "which year"),
        (long(steady(days(2) + days(2, first=date(1985, 1, 7)))), "limit is 30 years"),
        (long(steady(days(10), ("101", "7", "8", "9"), 12.5)), 'sales=thousands"'),
        (
            long(
                [("101", d, s, 9) for d in WEEKS for s in ("Actual", "Budget")], "id,date,v,sales"
            ),
            '--where "v=Actual"',
        ),
        (
            long([("101", d, n, 9) for d in WEEKS for n in range(201)], "id,date,category,sales"),
            "201 categories",
        ),
        (b"PAR1 and no more", "damaged"),
    ],
    ids=lambda value: value[-24:],
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError) as caught:
        imported(content)
    assert cause in str(caught.value)


def test_sales_far_from_those_of_the_stores_file_are_asked_about():
    chain = TINY.changed({"stores.csv": b"id,lon,lat,sales\n101,-84.3,33.8,52000000\n"})
    with pytest.raises(InputError, match=r"0\.001002 times what the stores' file"):
        imported(long(one_store(WEEKS)), chain)
    assert imported(long(one_store(WEEKS)), chain, units={"sales": "thousands"}).stored[0][2] == 1e6


@pytest.fixture
def small_blocks(monkeypatch):
    for name, size in (("_READ_WHOLE", 500), ("_FIRST_BLOCK", 300), ("_BLOCK", 900)):
        monkeypatch.setattr(parts, name, size)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("cp1252"),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
        lambda text: zipped({"sales.csv": text}),
    ],
)
def test_a_file_read_in_blocks_gives_the_same_rows_and_lines(save):
    header, dates = "Store;Date;Category;Sales;Note", days(150)
    names = ["Gin"] * 100 + ["Crème"] * 50
    lines = [f"101;{d};{names[n]};{1200 + n}{',5' * (n > 60)};" for n, d in enumerate(dates)]
    lines[40] += '"two\nlines"'
    lines[90:90] = [header, "", "Total;;;9;"]
    lines += ["101;never;Gin;5;", "", "Source: the till"]
    found = imported(save("\n".join(["Sales by week", header, *lines])))
    rows = [("101", day, names[n], 1200 + n + 0.5 * (n > 60)) for n, day in enumerate(dates)]
    assert found.stored == rows[100:] + rows[:100]
    assert list(found.bad) == [157]


@pytest.mark.usefixtures("small_blocks")
def test_where_holds_across_blocks_and_the_limits_are_checked_first(monkeypatch):
    content = long([(*row, row[1].year) for row in steady(days(80))], "store,date,sales,y")
    assert len(imported(content, where=["y=2024"]).stored) == 3 * 28
    monkeypatch.setattr(reading, "LIMITS", FileLimits(rows=100, lines=100))
    with pytest.raises(InputError, match="241 lines, and the limit is 100"):
        imported(content)
    with pytest.raises(InputError, match="240 rows, and the limit is 100"):
        imported(parquet(pl.read_csv(content.encode())))
