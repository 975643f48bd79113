"""Only shops that trade are stores or competitors, and `--where` chooses among the rest."""

from datetime import date, timedelta

import pytest
from openpyxl.styles import Font

from candy_engine import InputError
from tests.support.importing import ATLANTA, FILES, SAVES, TINY, asked, read_tiny, table, workbook
from warehouse.tables.raw import read_raw

SOON = date.today() + timedelta(days=90)


def shops(header, *cells):
    rows = ([f"n{at}", 33.7 + at / 100, -84.3, cell] for at, cell in enumerate(cells))
    return [["Name", "Lat", "Lon", header], *rows]


def names(rows, kind="stores", **choices):
    found = read_tiny(table(rows) if isinstance(rows, list) else rows, kind, **choices)
    assert found.bad == {}
    return found.rows["name"].to_list()


def test_closed_and_proposed_shops_are_left_out():
    assert names(FILES / "closed-on.csv", "competitors") == ["Rival One"]
    found = read_tiny(FILES / "status-closed.csv")
    assert found.rows["name"].to_list() == ["Elm"]
    assert "closed or planned, by 'Status': 2 rows (lines 3, 4)" in found.said["not_open"]
    assert found.report.unused_columns == []


@pytest.mark.parametrize(
    ("header", "trading", "not_trading"),
    [
        ("Store Status", ["Active", "", "Temporarily closed"], ["Inactive", "Opening soon"]),
        ("business_status", ["OPERATIONAL", "CLOSED_TEMPORARILY"], ["CLOSED_PERMANENTLY"]),
        ("Status", ["A"], ["I"]),
        ("Comp Status", ["Comp", "New"], ["Closed"]),
        ("Status", ["Comp", "Non-Comp", "New", "Relocated"], []),
        ("Stage", ["Mature", "Ramp"], []),
        ("Status", ["Open - expansion planned", "Open (former Gap)"], ["Closed - lease expired"]),
        ("Status", ["Closed (temporarily)", "Remodeling"], ["Planned - renovation of former bank"]),
        ("STORE_STAT", ["OP"], ["CL"]),
        ("Close Date", ["1/1/1900", "1753-01-01", "1970-01-01"], ["6/30/2021"]),
        ("Out of Business Date", [""], ["6/30/2021"]),
        ("Notes", ["Closed 12/25", "Patio closed", "Remodel planned"], ["Store closed in 2022"]),
        ("Status", ["Owned", "Leased"], ["Sold"]),
        ("Close", ["2000", "1900"], []),
        ("Open?", ["Y", "yes"], ["N"]),
        ("is_closed", ["FALSE"], ["TRUE"]),
        ("Closed", [""], ["x"]),
        ("Closed", ["", "9999-12-31", SOON], ["3/4/2021", "2019"]),
        ("Date Closed", ["-"], ["Jun 2020"]),
        ("Open Date", ["2015-03-04"], [SOON, f"Q4 {SOON.year + 1}", "Coming soon"]),
        ("Notes", ["Closed Sundays", "Near the closed mall"], ["Closed 2021", "closed"]),
    ],
)
def test_a_status_may_be_a_word_a_flag_or_a_date(header, trading, not_trading):
    kept = [f"n{at}" for at in range(len(trading))]
    assert names(shops(header, *trading, *not_trading), "competitors") == kept


@pytest.mark.parametrize("kind", ["stores", "candidates"])
@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Remodel Status", ["Planned", "Proposed"]),
        ("Pharmacy Status", ["Open", "Closed"]),
        ("Anchor Status", ["Leased", "Available"]),
        ("Sunday", ["Closed", "Open"]),
        ("Ownership", ["Leased", "Owned"]),
        ("Inspection", ["Passed", "Approved"]),
        ("City", ["Prospect", "Pipeline", "Salem", "Dover", "Troy"]),
        ("Closed", [1, 4]),
        ("Status", ["Available - lease expired", "Available (Starbucks passed)"]),
    ],
)
def test_what_is_said_of_something_else_drops_no_row(header, cells, kind):
    assert len(names(shops(header, *cells), kind)) == len(cells)


@pytest.mark.parametrize(
    ("header", "trading", "doubtful"),
    [
        ("Existing/Proposed", "Existing", "Proposed"),
        ("Type", "Existing", "Closed"),
        ("License Status", "Active", "Out of Business"),
        ("Location End Date", "", "6/30/2021"),
        ("Closing Date", "", "6/30/2021"),
        ("Notes", "", "Coming soon"),
    ],
)
def test_what_may_be_a_shops_status_is_a_question(header, trading, doubtful):
    rows = shops(header, trading, doubtful)
    for kind in ("stores", "competitors"):
        assert f"{header!r} holds {doubtful!r}" in str(asked(table(rows), kind))
    assert names(rows, "competitors", columns={"status": header}) == ["n0"]
    assert names(rows, "competitors", columns={"status": ""}) == ["n0", "n1"]


def test_a_status_of_open_outweighs_a_doubt_and_is_asked_about_against_plain_evidence():
    def dated(header):
        return f"Name,Lat,Lon,Status,{header}\nElm,33.7,-84.3,Open,3/14/2015\nOak,33.8,-84.3,Open,"

    assert names(dated("Closing Date")) == ["Elm", "Oak"]
    assert "'Status' and 'Date Closed' disagree" in str(asked(dated("Date Closed")))
    assert names(dated("Date Closed"), columns={"status": "Status"}) == ["Elm", "Oak"]
    assert names(dated("Date Closed"), columns={"status": "Date Closed"}) == ["Oak"]


def test_a_place_name_is_no_status():
    header, elm, oak = shops("Sales", 9e5, 8e5)
    oak[0] = "Oak (closed Sundays)"
    assert names([header, ["Prospect"], elm, ["Mount Prospect"], oak]) == ["n0", oak[0]]


@pytest.mark.parametrize(
    ("headers", "cells", "stays"),
    [
        ("status", "Closed", False),
        ("closed_on", "2021-06-30", False),
        ("close_date", "1900-01-01", True),
        ("closing_date", "2015-03-14", True),
        ("remodel_status", "Planned", True),
        ("status", "Open - expansion planned", True),
        ("status", "C", True),
        ("status", "Approved", True),
        ("notes", "Closed 2020", True),
        ("status,close_date", "Open,2021-06-30", True),
    ],
)
def test_a_market_file_loses_a_store_only_on_plain_and_unopposed_evidence(headers, cells, stays):
    text = f"lon,lat,{headers}\n-84.2,33.7,{cells}\n"
    assert len(read_raw(TINY.changed({"stores.csv": text.encode()}), "stores").rows) == stays


@pytest.mark.parametrize("save", SAVES)
def test_a_subheading_or_a_name_may_say_that_a_store_is_closed(save):
    header, elm, oak, ash = shops("Sales", 9e5, 8e5, "lots")
    rows = [header, ["North"], elm, ["Oak (CLOSED)", *oak[1:]], [], ["Closed stores"], ash]
    assert names(save(rows)) == ["n0"]


def test_a_site_is_dropped_when_it_is_taken_and_not_when_it_is_planned():
    rows = shops("Status", "Available", "Proposed", "Toured", "Leased", "Off market")
    assert names(rows, "candidates") == ["n0", "n1", "n2"]
    assert names(shops("Open Date", SOON), "candidates") == ["n0"]
    for doubtful in ("Closed", "Leased to Starbucks"):
        assert asked(table(shops("Status", "Available", doubtful)), "candidates").about == "where"


def test_a_status_that_is_not_understood_is_a_question():
    rows = shops("Status", "Open", "Mothballed", "Closed")
    assert '--where "Status!=Mothballed"' in str(asked(table(rows)))
    assert names(rows, where=["Status!=Mothballed"]) == ["n0"]
    assert names(rows, where=["status=open", "status=closed"]) == ["n0", "n2"]
    assert names(rows, columns={"status": ""}) == ["n0", "n1", "n2"]
    assert names(shops("Status", "Franchise", "Company")) == ["n0", "n1"]
    assert names(shops("Zustand", "open", "closed"), columns={"status": "Zustand"}) == ["n0"]


def test_hidden_and_struck_out_rows_are_a_question():
    def edit(sheet):
        sheet.row_dimensions[3].hidden = True
        sheet["A4"].font = Font(strike=True)
        sheet.row_dimensions.group(5, hidden=True)

    book = workbook(shops("Note", "", "", "", ""), edit)
    assert "rows 3, 4. Say what to do with them: --hidden skip" in str(asked(book))
    assert names(book, read_hidden=False) == ["n0", "n3"]
    assert len(names(book, read_hidden=True)) == 4


def test_one_file_gives_our_stores_and_our_rivals():
    rows = shops("Banner", "HY-VEE #1", "Fareway", "Hy-Vee Wine", "")
    rows.append(["bad", "north", "", "Kum & Go"])
    assert names(rows, where=["banner~hy-vee"]) == ["n0", "n2"]
    assert names(rows, "competitors", where=["Banner!~hy-vee", "name!=BAD"]) == ["n1", "n3"]
    assert names(rows, where=["Banner=fareway", "Banner="]) == ["n1", "n3"]
    assert names(rows, where=["Banner~vee", "Name=n2"]) == ["n2"]


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("Banner", "takes COLUMN=VALUE"),
        ("Brand=A", "no column 'Brand' for --where, only 'Name'"),
        ("Banner=B", "No row meets 'Banner=B'. Banner holds 'A'"),
    ],
)
def test_a_condition_that_cannot_be_met_says_why(condition, cause):
    with pytest.raises(InputError, match=cause):
        read_tiny(table(shops("Banner", "A")), where=[condition])


def test_a_hand_edited_market_file_is_understood_and_its_stores_keep_their_ids():
    text = (
        "($ in thousands)\nname,lon,lat,sales,status,opened\n"
        f"Oak,-84.2,33.7,980,Open,{SOON}\nElm,-84.3,33.7,-,Closed,\n"
    )
    raw = read_raw(ATLANTA.changed({"stores.csv": text.encode()}), "stores")
    assert raw.rows.select("id", "name", "sales").rows() == [("store-2", "Oak", 980_000)]
    assert raw.ignored == []
