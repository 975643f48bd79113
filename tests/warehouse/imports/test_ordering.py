"""Suppliers and stock, as people write them."""

from datetime import date

import pytest

from tests.support.importing import SAVES, asked, read, read_tiny, table, workbook
from warehouse.imports.kinds import KINDS
from warehouse.tables.ordering import read_ordering

TERMS = {"Supplier": "Acme", "Category": "traditional", "Case value": 120}
DAYS = {"Lead time (days)": 14}


def one_row(cells, save=table):
    return save([list(cells), list(cells.values())])


def stored(content, kind="suppliers", **choices):
    """The rows as a build reads them back, without their blank cells."""
    found = read_tiny(content, kind, **choices)
    assert not found.bad
    inputs = found.batch.inputs.changed(KINDS[kind].files(found.batch, None))
    rows = read_ordering(inputs, kind).rows.drop("line", "file", "is_example", strict=False)
    return [{k: v for k, v in row.items() if v is not None} for row in rows.to_dicts()]


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize(
    ("cells", "column", "value"),
    [
        ({"Lead time (weeks)": 2}, "lead_time_days", 14),
        ({"lead_weeks": 1.5}, "lead_time_days", 10.5),
        ({"Lead time": "3 wks"}, "lead_time_days", 21),
        ({"Lead time (days)": "2 weeks"}, "lead_time_days", 14),
        ({"Lead time (business days)": 10}, "lead_time_days", 14),
        ({"Lead time": 2, "Lead time unit": "Weeks"}, "lead_time_days", 14),
        (DAYS | {"MOQ": 50}, "min_cases", 50),
        (DAYS | {"Minimum order": "1,200 cases"}, "min_cases", 1200),
        (DAYS | {"Minimum order": "$1,200"}, "min_dollars", 1200),
        (DAYS | {"Minimum order ($)": 1200}, "min_dollars", 1200),
        (DAYS | {"Min order value": 1200}, "min_dollars", 1200),
        (DAYS | {"Vendor minimum ($)": 900}, "supplier_min_dollars", 900),
        (DAYS | {"Case price": "$66.50"}, "case_cost", 66.5),
        (DAYS | {"Service level": 95}, "service_level", 0.95),
        (DAYS | {"Service level": "99.9%"}, "service_level", 0.999),
        (DAYS | {"Service level (%)": 0.9}, "service_level", 0.9),
    ],
)
def test_terms_are_read_in_the_units_that_the_file_states(cells, column, value, save):
    [row] = stored(one_row(TERMS | cells, save))
    assert row[column] == value
    assert row.keys() == {"supplier", "category", "case_value", "lead_time_days", column}


def test_a_lead_time_with_no_unit_is_asked_about():
    text = one_row(TERMS | {"Lead time": 2})
    assert '--column "lead_time_weeks=Lead time"' in str(asked(text, "suppliers"))
    assert stored(text, columns={"lead_time_weeks": "Lead time"})[0]["lead_time_days"] == 14


def test_a_cost_alone_does_not_pass_for_what_a_case_sells_for():
    text = "vendor,category,lead days,case cost\nAcme,traditional,7,60"
    assert "what a case sells for" in str(asked(text, "suppliers"))
    [row] = stored(text, columns={"case_value": "case cost"})
    assert (row["case_value"], row.get("case_cost")) == (60, None)


def test_bad_terms_are_named_by_their_lines():
    rows = [
        "a,7,9,,",
        "A,7,9,,",
        "b,400,9,,",
        "c,7,0,,",
        "d,7,9,100%,",
        "e,7,9,,2 pallets",
        "f,,9,,",
    ]
    text = "supplier,category,lead_time_days,case_value,service_level,min_order\n"
    bad = read_tiny(text + "\n".join(f"Acme,{row}" for row in rows), "suppliers").bad
    causes = ["on line 2 already", "0 to 365", "$0.01", "50% to 99.9%", "pallets", "no lead time"]
    assert list(bad) == [3, 4, 5, 6, 7, 8]
    assert all(cause in said for cause, said in zip(causes, bad.values(), strict=True))


def test_stock_is_read_with_what_is_on_order():
    rows = [
        ["Stock report"],
        ["Warehouse", "Category", "Qty on hand", "On order", "ETA"],
        ["East", "latam", 1200, "30 cs", date(2027, 1, 4)],
        ["Total", None, 1200, 30, None],
    ]
    assert stored(workbook(rows), "stock") == [
        {
            "dc": "East",
            "category": "latam",
            "on_hand_cases": 1200,
            "on_order_cases": 30,
            "due": date(2027, 1, 4),
        }
    ]


@pytest.mark.parametrize(
    ("header", "column"),
    [
        ("On hand ($)", "on_hand_value"),
        ("Inventory at retail", "on_hand_value"),
        ("Stock at cost ($)", "on_hand_cost"),
        ("Cases on hand", "on_hand_cases"),
    ],
)
def test_stock_is_cases_or_dollars_as_its_header_says(header, column):
    assert stored(f"category,{header}\nlatam,900", "stock") == [{"category": "latam", column: 900}]


def test_plain_dollars_of_stock_are_asked_about_once_a_case_has_a_cost():
    with pytest.raises(Exception, match="may be at cost"):
        read("category,Stock value\nlatam,900", "stock")
    found = read(
        "category,Stock value\nlatam,900", "stock", columns={"on_hand_cost": "Stock value"}
    )
    assert found.rows["on_hand_cost"].to_list() == [900]


def test_stock_is_never_counted_twice_or_in_single_units():
    text = (
        "category,on hand,uom,on order\na,50,CS,10\na,50,CS,20\nb,9,EA,\nc,-1,CS,\nd,1,CS,\nd,1,CS,"
    )
    bad = read_tiny(text, "stock").bad
    causes = {3: "repeats the stock", 4: "'EA'", 5: "negative", 7: "repeats an earlier row"}
    assert bad.keys() == causes.keys()
    assert all(cause in bad[line] for line, cause in causes.items())


def test_a_center_that_is_named_once_for_several_rows_is_not_guessed():
    assert list(read_tiny("dc,category,on hand\nEast,a,5\n,b,6\n*,c,7", "stock").bad) == [3]


def test_a_due_date_that_reads_two_ways_is_asked_about():
    assert asked("category,on hand,on order,due\na,5,5,03/04/2027", "stock").about == "dates"
