"""Units are understood wherever a table states them, and asked for where it does not."""

import pytest

from candy_engine import InputError
from tests.support.importing import FILES, SAVES, asked, read_tiny, table, workbook
from warehouse.readers.columns import STORES
from warehouse.readers.market_csv import read_market_csv

PLACE = ["Lat", "Lon"]
ELM, OAK = [33.76, -84.38], [33.78, -84.35]


def first(found, *names):
    assert found.bad == {}
    return found.rows.select(names).row(0)


@pytest.mark.parametrize(
    ("file", "values"),
    [
        ("thousands-in-title.xlsx", {"sales": 1_250_000}),
        ("monthly-in-merged-header.xlsx", {"sales": 1_248_000, "rent": 78_000}),
        ("units-row.xlsx", {"sales": 1_250_000, "floor_area": pytest.approx(1937.5, abs=0.01)}),
        ("region-subtotals.xlsx", {"sales": 1_250_000}),
    ],
)
def test_a_finance_teams_workbook_gives_yearly_dollars(file, values):
    found = read_tiny(FILES / file)
    assert found.rows["name"].to_list() == ["Elm", "Oak", "Ash"]
    assert first(found, *values) == tuple(values.values())


def test_two_years_under_one_header_are_a_question():
    question = asked(FILES / "two-row-header.xlsx")
    assert '--column "sales=Sales FY24"' in str(question)
    found = read_tiny(FILES / "two-row-header.xlsx", columns={"sales": "Sales FY24"})
    assert found.rows["sales"].to_list() == [1_250_000, 980_000, 1_410_000]
    assert found.rows["sales_until"][0].year == 2024


@pytest.mark.parametrize(
    ("title", "sales", "rent"),
    [
        ("Store results, $000s", 1200, 60),
        ("All figures in thousands of dollars", 1200, 60),
        ("Sales by store (USD '000)", 1200, 60),
        ("$ in millions", 1.2, 0.06),
        ("Sales in $K; rent in dollars", 1200, 60_000),
        ("In thousands, except rent", 1200, 60_000),
        ("Dollars in thousands, except sales per square foot", 1200, 60),
        ("Sales in thousands, rent per month", 1200, 5000),
        ("Average monthly figures", 100_000, 5000),
        ("Monthly sales and rent ($000)", 100, 5),
        ("Acme Candy ($ in thousands)", 1200, 60),
        ("Acme Candy - Monthly Sales", 100_000, 60_000),
        ("Quarterly sales", 300_000, 60_000),
        ("Stores over $1,000,000 near Thousand Oaks", 1_200_000, 60_000),
        ("Weekly store list", 1_200_000, 60_000),
    ],
)
def test_a_title_gives_units_to_the_columns_that_it_is_about(title, sales, rent):
    rows = [[title], [*PLACE, "Sales", "Rent", "Sq Ft"], [*ELM, sales, rent, 2000]]
    assert first(read_tiny(table(rows)), "sales", "rent", "floor_area") == (1_200_000, 60_000, 2000)


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize(
    ("heading", "figures", "footnote"),
    [
        ([["", "", "$000", ""], [*PLACE, "Sales", "Rent"]], [1200, 60], []),
        ([[*PLACE, "Sales", "Rent"], ["deg", "-", "$M", "per month"]], [1.2, 5000], []),
        ([["Location", "", "Sales", "Rent"], [*PLACE, "FY24", "Monthly"]], [1.2e6, 5000], []),
        ([[*PLACE, "Sales", "Rent"], ["", "", "FY24", ""], ["", "", "$k", "$"]], [1200, 6e4], []),
        ([[*PLACE, "Sales*", "Rent"]], [1200, 60_000], ["* Sales are in thousands"]),
        ([["", "", "", "$ in thousands"], [*PLACE, "Sales", "Rent ($)"]], [1200, 60_000], []),
        ([[*PLACE, "Sales", "Rent*"]], [1.2e6, 5000], ["* per month"]),
        ([[*PLACE, "Sales (1)", "Rent"]], [1e5, 60_000], ["(1) Average per month"]),
        ([[*PLACE, "Mthly Sales", "Rent"]], [1e5, 60_000], []),
        ([[*PLACE, "AUV ($K)", "Rent"]], [1200, 60_000], []),
    ],
)
def test_units_may_stand_above_or_below_the_header(save, heading, figures, footnote):
    found = read_tiny(save([*heading, [*ELM, *figures], [], footnote]))
    assert first(found, "sales", "rent") == (1_200_000, 60_000)


@pytest.mark.parametrize(("name", "sales"), [("Monthly Sales", 1e5), ("Sales ($000)", 1200)])
def test_a_sheets_name_is_a_title(name, sales):
    file = workbook(**{name: [[*PLACE, "Sales", "Rent"], [*ELM, sales, 60_000]]})
    assert first(read_tiny(file), "sales", "rent") == (1_200_000, 60_000)


def assert_unchanged(rows):
    """In an import, and in a market's folder, where nothing can be asked."""
    names, file = ("floor_area", "sales", "rent", "months", "sales_until"), table(rows)
    expected = (2000, 1_200_000, 60_000, None, None)
    assert first(read_tiny(file), *names) == expected
    assert (
        read_market_csv(file.encode(), "stores.csv", STORES).rows.select(names).row(0) == expected
    )


@pytest.mark.parametrize(
    "text",
    [
        "Parking: $75 per month per space",
        "Utilities average $900 per month",
        "Note: sales are refreshed weekly",
        "* Rent is paid monthly",
        "* Oak opened in June; 7 months of sales",
        "Note: Oak was closed for 2 weeks",
        "* Elm was remodeled in 2019",
        "Sales by store (excludes stores open less than 6 months)",
        "Serving thousands of customers since 1987",
        "Q1 2025 board pack: store list",
        "Rent includes $200 per month for signage",
        "Foot traffic (per week)",
        "Storage is $12 per sq ft",
        "Patio of 40 sq m not included",
        "Sales exclude stores opened in 2024",
    ],
)
def test_a_title_or_a_footnote_about_something_else_changes_nothing(text):
    rows = [["Name", *PLACE, "Sq Ft", "Sales", "Rent"], ["Elm", *ELM, 2000, 1_200_000, 60_000]]
    assert_unchanged([[text], *rows, [], [text + "."]])


@pytest.mark.parametrize(
    ("after", "header", "cell"),
    [
        ("Sales", "Delivery Frequency", "Weekly"),
        ("Sales", "Frequency", "Weekly"),
        ("Sales", "Volume Type", "M"),
        ("Annual Rent", "Billing Frequency", "Monthly"),
        ("Annual Rent", "Lease Type", "Monthly"),
        ("Annual Rent", "Rent Period", "Monthly"),
        ("SF", "Unit", "K"),
        ("SF", "Patio Units", "sq m"),
    ],
)
def test_a_neighbouring_column_is_not_a_figures_units(after, header, cell):
    columns = [("SF", 2000), ("Sales", 1_200_000), ("Annual Rent", 60_000)]
    columns.insert([name for name, _ in columns].index(after) + 1, (header, cell))
    headers, cells = zip(*columns, strict=True)
    assert_unchanged([[*PLACE, *headers], [*ELM, *cells]])


def test_a_column_that_may_hold_units_is_a_question_and_no_guess_in_a_folder():
    file = table([[*PLACE, "Rent", "Period"], [*ELM, 40_000, "Monthly"]])
    assert asked(file).options == ["rent=yearly", "rent=monthly"]
    assert first(read_tiny(file, units={"rent": "yearly"}), "rent") == (40_000,)
    assert read_market_csv(file.encode(), "stores.csv", STORES).rows["rent"].to_list() == [40_000]


def test_a_footnote_to_one_row_does_not_convert_the_others():
    rows = [[*PLACE, "Sales"], [*ELM, 1_200_000], [*OAK, "90000*"], ["* Sales per month"]]
    assert "sales=monthly" in asked(table(rows)).options


def test_a_second_answer_about_a_column_keeps_the_first():
    file = table([["Acme monthly sales in thousands"], [*PLACE, "Sales"], [*ELM, 100]])
    assert "sales=thousands monthly" in asked(file, units={"sales": "thousands"}).options
    assert first(read_tiny(file, units={"sales": "thousands monthly"}), "sales") == (1_200_000,)


def test_sales_under_an_unknown_header_are_a_question():
    for header in "MTD Sales", "Weekly Volume", "P3":
        file = table([[*PLACE, header], [*ELM, 25_000]])
        assert f'--column "sales={header}"' in str(asked(file))
    others = [[*PLACE, "Sales Rank", "Sales Tax", "Sales Rep"], [*ELM, 3, 98_000, "North"]]
    assert first(read_tiny(table(others)), "sales") == (None,)


def test_a_number_formats_units_count_and_its_rounding_does_not():
    def edit(sheet):
        sheet["C3"].number_format = "#,##0,"
        sheet["D3"].number_format = '"$"0.00"/SF"'
        sheet["E3"].number_format = '0\\ "m²"'

    rows = [["$ in thousands"], [*PLACE, "Sales", "Rent", "Area"], [*ELM, 1_200_000, 10, 100]]
    assert first(read_tiny(workbook(rows, edit)), "sales", "rent") == (1_200_000, 10_763.91)


def test_a_brokers_cells_carry_their_own_units():
    rows = read_tiny(FILES / "units-in-cells.csv", "candidates").rows
    assert rows["rent"].to_list() == [48_000, 54_000, 48_000]
    assert rows["floor_area"].round().to_list() == [2000, 1800, 1991]


@pytest.mark.parametrize(
    ("headers", "cells", "rent"),
    [
        (["Rent"], ["$24 PSF NNN"], 48_000),
        (["Rent"], ["$2.00/SF/mo"], 48_000),
        (["Rent"], ["$4k per month"], 48_000),
        (["Rent"], ["48,000 p.a."], 48_000),
        (["Rent"], ["Negotiable"], None),
        (["Monthly Rent"], ["$48,000/yr"], 48_000),
        (["Rent ($/m)"], [4000], 48_000),
        (["Rent", "Rent Period"], [4000, "Monthly"], 48_000),
        (["Rent/mo", "Rent/yr"], [4000, 48_000], 48_000),
        (["Asking Rate ($/SF/Yr)"], [24], 48_000),
        (["Rent/SF/Mo"], [2], 48_000),
        (["Rent per m²"], [100], 18_580.61),
        (["Rent/SF", "CAM/SF", "Taxes"], [20, 3, 1], 48_000),
        (["Base Rent PSF", "NNN", "Insurance"], [20, "$4.00", 0.5], 48_000),
        (["Monthly Rent", "CAM"], [3500, 500], 48_000),
        (["Total Rent", "CAM"], [48_000, 8000], 48_000),
        (["Rent", "NNN"], [48_000, "Yes"], 48_000),
    ],
)
def test_rent_is_a_years_whole_payment_however_it_is_quoted(headers, cells, rent):
    found = read_tiny(table([[*PLACE, "SF", *headers], [*ELM, "±2,000 RSF", *cells]]), "candidates")
    assert first(found, "rent") == (rent,)


def test_a_rent_in_other_units_than_its_neighbours_is_refused():
    found = read_tiny(FILES / "rent-mixed.csv", "candidates")
    assert found.rows["rent"].to_list() == [54_000, 48_000]
    assert "far below the others" in found.bad[2]
    rents = {"Rent": (4000, 54_000), "Monthly Rent": (54_000, 4000), "Rent/SF": (54_000, 24)}
    for header, (odd, usual) in rents.items():
        rows = [[*PLACE, "SF", header], *([*ELM, 2000, rent] for rent in (odd, usual, usual))]
        assert list(read_tiny(table(rows), "candidates").bad) == [2]


@pytest.mark.parametrize(
    ("title", "header", "figure", "answer", "value"),
    [
        ("", "Rent", 4000, "rent=monthly", 48_000),
        ("", "Rent/SF", 2, "rent_per_sqft=monthly", 48_000),
        ("", "Cost", 600, "cost=thousands", 600_000),
        ("", "Sales", 1.2, "sales=millions", 1_200_000),
        ("$ in thousands", "Rent", 48_000, "rent=ones", 48_000),
        ("Monthly sales report", "Sales", 100_000, "sales=monthly", 1_200_000),
        ("Monthly sales", "FY24 Sales", 1_200_000, "sales=yearly", 1_200_000),
        ("Sales and monthly rent", "Sales", 1_200_000, "sales=yearly", 1_200_000),
        ("Acme sales in thousands", "Sales", 12_000, "sales=thousands", 12_000_000),
    ],
)
def test_figures_that_belie_their_units_are_a_question(title, header, figure, answer, value):
    file = table([[title], [*PLACE, "SF", header], *[[*ELM, 2000, figure]] * 4])
    question = asked(file)
    assert answer in question.options
    assert f'--units "{answer}"' in str(question)
    name, words = answer.split("=")
    assert first(read_tiny(file, units={name: words}), name.split("_")[0]) == (value,)


def test_a_column_of_tiny_rents_may_be_by_the_square_foot():
    file = table([[*PLACE, "SF", "Rent"], [*ELM, 2000, 24], [*OAK, 2000, 30]])
    assert '--column "rent_per_sqft=Rent"' in str(asked(file, "candidates"))
    found = read_tiny(file, "candidates", columns={"rent_per_sqft": "Rent"})
    assert first(found, "rent") == (48_000,)
    with pytest.raises(InputError, match="'fortnightly' is no unit of rent"):
        read_tiny(file, "candidates", units={"rent": "fortnightly"})


def test_a_list_with_money_that_would_go_unused_is_a_question():
    file = FILES / "unknown-money-columns.csv"
    assert '--column "rent=Asking"' in str(asked(file, "candidates"))
    found = read_tiny(file, "candidates", columns={"rent": "Asking"})
    assert found.rows.select("rent", "cost").rows() == [(101_400, 600_000), (72_400, 1_400_000)]
    assert first(read_tiny(file, "candidates", columns={"rent": ""}), "rent") == (None,)

    def listed(header, cell):
        return table([[*PLACE, "Rent", header], [*ELM, 48_000, cell]])

    assert '--column "cost=Works"' in str(asked(listed("Works", "$600,000"), "candidates"))
    for header, cell in ("Median HH Income", "$85,000"), ("Lease Term", 10), ("Traffic", 31_000):
        assert first(read_tiny(listed(header, cell), "candidates"), "rent") == (48_000,)


def test_further_costs_are_added_once_the_user_says_so():
    rows = [
        [*PLACE, "Rent", "Build Cost", "Permits", "Utilities"],
        [*ELM, 48e3, 6e5, "$900", "$6k"],
    ]
    assert '--column "rent=Rent+Utilities"' in str(asked(table(rows), "candidates"))
    chosen = {"rent": "Rent+Utilities"}
    assert "cost=Build Cost+Permits" in str(asked(table(rows), "candidates", columns=chosen))
    found = read_tiny(table(rows), "candidates", columns=chosen | {"cost": "Build Cost+Permits"})
    assert first(found, "rent", "cost") == (54_000, 600_900)


def test_full_width_digits_are_digits():
    wide = str.maketrans({sign: chr(ord(sign) + 0xFEE0) for sign in "0123456789.-"})
    row = "Elm,-84.38,33.76,1250000".translate(wide)
    rows = read_tiny(f"name,lon,lat,sales\n{row}\n").rows
    assert rows.select("lon", "lat", "sales").rows() == [(-84.38, 33.76, 1_250_000)]
