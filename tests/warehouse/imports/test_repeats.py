"""Several rows, or columns, for one thing."""

import calendar
from datetime import date, timedelta

import pytest

from candy_engine import InputError
from tests.support.importing import FILES, SAVES, asked, read_tiny, table

ELM, OAK = ["Elm", 33.76, -84.38], ["Oak", 33.78, -84.35]
HEAD = ["Store", "Lat", "Lon"]
MONTHS = list(calendar.month_abbr)[1:]
YEAR_END = date(2024, 12, 31)


def years(content, **choices):
    found = read_tiny(content, **choices)
    assert found.bad == {}
    return found.rows.select("sales", "months", "sales_until").rows()


@pytest.mark.parametrize("file", ["sales-by-month.csv", "sales-by-month-with-id.csv"])
def test_a_stores_months_add_up_to_its_year(file):
    assert years(FILES / file) == [(1_278_000, None, YEAR_END), (1_038_000, None, YEAR_END)]


@pytest.mark.parametrize(
    ("headers", "periods"),
    [
        (["Month"], [[f"{name}-24"] for name in MONTHS]),
        (["Period"], [[f"2024{month:02}"] for month in range(1, 13)]),
        (["Date"], [[f"{month}/1/2024"] for month in range(1, 13)]),
        (["Date"], [[f"01/{month:02}/2024"] for month in range(1, 13)]),
        (["Year", "Month"], [[2024, name] for name in MONTHS]),
        (["Fiscal Year", "Period"], [["FY24", f"P{month}"] for month in range(1, 13)]),
        (["Quarter"], [[f"Q{quarter} 2024"] for quarter in range(1, 5)]),
        (["Week Ending"], [[YEAR_END - timedelta(weeks=week)] for week in range(52)]),
    ],
)
def test_periods_may_be_written_in_many_ways(headers, periods):
    half = periods[: len(periods) // 2]
    rows = [[*ELM, *one, 30_000] for one in periods] + [[*OAK, *one, 30_000] for one in half]
    assert years(table([[*HEAD, *headers, "Sales"], *rows])) == [
        (30_000 * len(periods), None, YEAR_END),
        (30_000 * len(half), 6, YEAR_END),
    ]


@pytest.mark.parametrize(
    ("header", "figure"), [("Monthly Sales", 1e5), ("Sales ($000)", 100), ("TTM Sales", 1.2e6)]
)
def test_monthly_rows_are_not_multiplied_twice(header, figure):
    rows = [[*ELM, f"2024-{month:02}", figure, 5000] for month in range(1, 13)]
    found = read_tiny(table([[*HEAD, "Month", header, "Monthly Rent"], *rows]))
    assert found.rows.select("sales", "rent").rows() == [(1_200_000, 60_000)]


def test_a_pivot_table_names_each_store_once():
    rows = [[*ELM, "Jan", 1e5, 5000], ["", "", "", "Feb", 1e5, 5000], ["Elm Total", *[""] * 3, 2e5]]
    found = read_tiny(table([[*HEAD, "Month", "Sales", "Rent"], *rows]))
    assert found.rows.select("name", "sales", "months", "rent").rows() == [("Elm", 2e5, 2, 60_000)]


def test_skipping_a_bad_month_skips_its_store():
    rows = [[*ELM, "Jan", 1e5], [*ELM, "Feb", "lots"], [*OAK, "Jan", 1e5], [*OAK, "Feb", 1e5]]
    found = read_tiny(table([[*HEAD, "Month", "Sales"], *rows]))
    assert (found.rows["name"].to_list(), list(found.bad)) == (["Oak"], [2, 3])


def test_a_store_that_closed_during_the_year_is_left_out_whole():
    rows = [[*ELM, "Jan", "Open"], [*ELM, "Feb", "Closed"], [*OAK, "Jan", "Planned"]]
    found = read_tiny(table([[*HEAD, "Month", "Status"], *rows, [*OAK, "Feb", "Open"]]))
    assert found.rows["name"].to_list() == ["Oak"]


def test_several_years_are_a_question():
    assert '--where "Year=2023"' in str(asked(FILES / "zones-by-year.csv", "zones"))
    zones = read_tiny(FILES / "zones-by-year.csv", "zones", where=["Year=2023"]).rows
    assert (zones["pop"].sum(), zones["geoid"].to_list()) == (15_300, ["30301", "30302"])

    months = [f"{name}-{year}" for year in (23, 24) for name in MONTHS]
    sales = [1e5] * 12 + [2e5] * 12
    down = [[*HEAD, "Month", "Sales"], *([*ELM, *one] for one in zip(months, sales, strict=True))]
    for file in table(down), table([[*HEAD, *months], [*ELM, *sales]]):
        assert asked(file).options == ["year=2024", "year=2023"]
        assert years(file, where=["year=2024"]) == [(2_400_000, None, YEAR_END)]


@pytest.mark.parametrize("save", SAVES)
def test_a_column_for_each_month_adds_up_too(save):
    rows = [
        ["2024 sales ($000)"],
        [*HEAD, *MONTHS, "Total"],
        [*ELM, *[100] * 12, 1200],
        [*OAK, *["-"] * 9, 50, 50, 50, 150],
    ]
    assert years(save(rows)) == [(1_200_000, None, YEAR_END), (150_000, 3, YEAR_END)]


@pytest.mark.parametrize(
    ("title", "header", "months"),
    [
        ("", "Q1 2024 Sales", 3),
        ("", "Sales (6 months)", 6),
        ("", "Sales Mar 2024", 1),
        ("Nine months ended September 30, 2024", "Sales", 9),
        ("Sales for the quarter ended March 31, 2025", "Sales", 3),
        ("For the month ended March 31, 2025", "Sales", 1),
        ("Sales, week ending 3/8/2025", "Sales", 0.23),
        ("Sales 1/1/2025 - 3/31/2025", "Sales", 3),
        ("January 1 - March 31, 2025", "Sales", 3),
        ("Sales, Feb 4, 2024 - Feb 1, 2025", "Sales", None),
        ("Nine months ended September 30, 2024", "Annual Sales", None),
        ("", "Sales, last 12 months", None),
        ("", "TTM Sales Jun 2024", None),
        ("Store list, March 2024", "Sales", None),
    ],
)
def test_sales_for_part_of_a_year_are_marked(title, header, months):
    [(sales, part, _)] = years(table([[title], [*HEAD, header], [*ELM, 300_000]]))
    assert (sales, part) == (300_000, months)


@pytest.mark.parametrize(
    ("title", "header"),
    [("Sales for the 18 months ended June 30, 2024", "Sales"), ("", "Sales (18 months)")],
)
def test_sales_for_more_than_a_year_are_not_taken_for_one(title, header):
    file = table([[title], [*HEAD, header], [*ELM, 300_000]])
    with pytest.raises(InputError, match="18 months"):
        read_tiny(file)
    assert read_tiny(file, units={"sales": "18 months"}).rows["sales"].to_list() == [200_000]
    assert read_tiny(file, units={"sales": "yearly"}).rows["sales"].to_list() == [300_000]


@pytest.mark.parametrize(
    ("title", "answer"),
    [("Period 3 FY25 sales", "1 month"), ("Acme Candy Q1 2025 sales", "3 months")],
)
def test_a_title_that_may_mean_part_of_a_year_is_a_question(title, answer):
    file = table([[title], [*HEAD, "Sales"], [*ELM, 300_000]])
    assert asked(file).options == ["sales=yearly", f"sales={answer}"]


def test_running_totals_are_not_added_up():
    rows = [[*ELM, name, 1e5 * month] for month, name in enumerate(MONTHS, 1)]
    header = [*HEAD, "Month", "YTD Sales"]
    assert years(table([header, *rows])) == [(1_200_000, None, None)]
    assert asked(table([header, *rows[6:]])).options[0] == "Month=Dec"


@pytest.mark.parametrize("count", [12, 13])
def test_a_column_for_each_fiscal_period_adds_up(count):
    periods = [f"P{number + 1}" for number in range(count)]
    assert years(table([[*HEAD, *periods], [*ELM, *[1e5] * count]])) == [(1e5 * count, None, None)]


def test_a_total_under_a_monthly_title_is_not_multiplied():
    rows = [["Monthly sales"], [*HEAD, *MONTHS, "Sales"], [*ELM, *[1e5] * 12, 1.2e6]]
    assert years(table(rows)) == [(1_200_000, None, None)]


def test_a_rival_counts_once_however_often_it_was_inspected():
    def visits(name):
        rows = [[*one, f"2024-0{month}-11"] for one in (ELM, OAK) for month in (1, 5, 9)]
        return table([[name, "Lat", "Lon", "Inspection Date"], *rows])

    assert read_tiny(visits("DBA"), "competitors").rows["name"].to_list() == ["Elm", "Oak"]
    assert '--column "name=Licensee"' in str(asked(visits("Licensee"), "competitors"))


def test_two_surveys_of_zones_with_no_ids_are_a_question():
    points = [(lat, lon) for _, lat, lon in (ELM, OAK)]
    rows = [[lat + n / 1e4, lon, 2018 + n, 4000 + n] for lat, lon in points for n in (0, 5)]
    file = table([["Lat", "Lon", "Survey", "Pop"], *rows])
    assert asked(file, "zones").options == ["Survey=2023", "Survey=2018"]
    assert read_tiny(file, "zones", where=["Survey=2023"]).rows["pop"].sum() == 8010


def test_sales_to_date_are_a_question():
    file = table([[*HEAD, "YTD Sales Sep 2024"], [*ELM, 900_000]])
    assert asked(file).options == ["sales=9 months", "sales=yearly"]
    assert years(file, units={"sales": "9 months"}) == [(900_000, 9, date(2024, 9, 30))]


def test_rows_for_parts_of_a_store_or_zone_are_chosen_among_or_added_up():
    rows = [[*one, part, 4e5] for one in (ELM, OAK) for part in ("Shop", "Online")]
    for kind, header, name in ("stores", "Sales", "sales"), ("zones", "Population", "pop"):
        file = table([[*HEAD, "Channel", header], *rows])
        assert '--column "sum_over=Channel"' in str(asked(file, kind))
        assert read_tiny(file, kind, where=["Channel=Shop"]).rows[name].to_list() == [4e5, 4e5]
        summed = read_tiny(file, kind, columns={"sum_over": "Channel"})
        assert summed.rows[name].to_list() == [8e5, 8e5]


def test_a_copied_row_counts_once_and_rows_that_disagree_count_not_at_all():
    found = read_tiny(table([[*HEAD, "Sales"], [*ELM, 9e5], [*ELM, 9e5], [*OAK, 7e5], [*OAK, 8e5]]))
    assert (found.rows["name"].to_list(), list(found.bad)) == (["Elm"], [4, 5])
    rivals = table([[*HEAD, "Category"], [*ELM, "Cakes"], [*ELM, "Bread"]])
    assert len(read_tiny(rivals, "competitors").rows) == 1
    assert len(read_tiny(table([[*HEAD, "Suite"], [*ELM, 1], [*ELM, 2]]), "candidates").rows) == 2


@pytest.mark.parametrize("label", ["North Total", "Total North", "Subtotal - North", "Average"])
def test_a_subtotal_is_no_store_but_a_shop_named_total_is(label):
    rows = [[*ELM, 9e5], [label, "", "", 9e5], ["Total Wine", *OAK[1:], 7e5], ["", "", "", 16e5]]
    found = read_tiny(table([[*HEAD, "Sales"], *rows]))
    assert (found.rows["name"].to_list(), found.bad) == (["Elm", "Total Wine"], {})
