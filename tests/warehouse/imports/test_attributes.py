"""Further columns of stores and candidates are kept as attributes, spelled one way."""

from datetime import date

import pytest

from candy_engine import limits
from tests.support.importing import SAVES, TINY, asked, read_tiny, table, workbook
from warehouse.imports.storing import table_file
from warehouse.tables.raw import ignored_columns, read_raw


def sites(headers, *rows):
    body = ([f"n{at}", 33.7 + at / 100, -84.3, *row] for at, row in enumerate(rows))
    return [["Name", "Lat", "Lon", *headers], *body]


def built(files, kind="stores"):
    """Each row's attributes, as a build reads them from the market's file."""
    pairs = read_raw(TINY.changed(files), kind).rows["attributes"].to_list()
    return [{pair["key"]: pair["value"] for pair in row} for row in pairs]


def imported(content, kind="stores", **choices):
    found = read_tiny(content, kind, **choices)
    assert found.bad == {}
    return built(table_file(found.batch), kind)


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["1,200", " 12 ", "35%", "$4.50", "-3", "(7)"], ["1200", "12", "0.35", "4.5", "-3", "-7"]),
        (["$85K", "$1.2M", "40 spaces", "~30", "100+"], ["85000", "1200000", "40", "30", "100"]),
        (["Yes", "n", "TRUE", "false", ""], ["1", "0", "1", "0", None]),
        (["x", "", "X", "✓"], ["1", "0", "1", "1"]),
        (["2020-01-01", "2 July 2021", "12/31/1999"], ["2020", "2021.499", "1999.997"]),
        (["25/12/2020", "1/7/2020"], ["2020.981", "2020.497"]),
        ([" Strip  MALL", "n/a", "-", "#REF!", "10-20"], ["strip mall", None, None, None, "10-20"]),
        (["=cmd()", "-a+1", "@b", "Total", "Café"], ["=cmd()", "-a+1", "@b", "total", "café"]),
        (["a" * 500], ["a" * limits.ATTRIBUTE_LENGTH]),
    ],
)
def test_values_are_the_same_by_import_and_by_hand(cells, meant):
    content = table(sites(["Drive-Thru?"], *([cell] for cell in cells)))
    expected = [{"drive_thru": value} if value else {} for value in meant]
    assert imported(content) == expected
    assert built({"candidates.csv": content.encode()}, "candidates") == expected


def test_a_workbook_and_decimal_commas_give_the_same():
    headers = ["Traffic", "Frontage", "Patio", "Remodeled"]
    expected = [{"traffic": "12500", "frontage": "1.125", "patio": "1", "remodeled": "2020.085"}]
    assert imported(workbook(sites(headers, [12500, 1.125, True, date(2020, 2, 1)]))) == expected
    assert imported(table(sites(["Remodel Date"], [43862]))) == [{"remodel_date": "2020.085"}]
    european = f"Name;Lat;Lon;{';'.join(headers)}\nn;33,7;-84,3;12.500;1,125;Y;01.02.2020\n"
    assert imported(european) == expected


@pytest.mark.parametrize("save", SAVES)
def test_what_the_import_uses_is_no_attribute(save):
    headers = ["Status", "City", "Zip", "Rent", "Rent Period", "CAM/yr", "Jan", "Feb", "Parking"]
    row = ["Open", "Ames", "50010", 5000, "monthly", 200, 50_000, 60_000, 12]
    found = read_tiny(save(sites(headers, row, ["Closed", *row[1:]])))
    assert built(table_file(found.batch)) == [{"parking": "12"}]
    assert found.said["attributes"] == "Kept as attributes: parking."
    assert "Parking" not in found.report.unused_columns


def test_a_kept_column_is_not_taken_for_another_by_the_build():
    headers = ["Format", "Status", "Area", "Sales", "Revenue"]
    rows = sites(headers, ["Mall", "Closed", "North", 5e5, 1], ["Street", "Open", "South", 6e5, 2])
    files = table_file(read_tiny(table(rows), columns={"status": "", "sales": "Sales"}).batch)
    assert built(files) == [
        {"format": "mall", "area": "north"},
        {"format": "street", "area": "south"},
    ]
    assert read_raw(TINY.changed(files), "stores").rows["sales"].to_list() == [5e5, 6e5]
    assert imported(files["stores.csv"]) == built(files)


def test_a_store_with_several_rows_has_its_latest_values():
    months = (
        f"1,33.7,-84.3,2021-{m:02},50000,{ {2: 10, 11: 30}.get(m, '') }" for m in range(1, 13)
    )
    assert imported("\n".join(["id,lat,lon,Month,Sales,Parking", *months])) == [{"parking": "30"}]
    twice = "id,lat,lon,Parking\n1,33.7,-84.3,5\n1,33.7,-84.3,6\n"
    assert imported(twice) == [{"parking": "5"}]


def test_columns_past_the_limit_are_named_and_can_be_chosen():
    headers = [f"Trait {at}" for at in range(limits.ATTRIBUTES + 2)]
    content = table(sites(headers, ["a"] * len(headers)))
    assert "'Trait 100', 'Trait 101'" in read_tiny(content).said["too_many_attributes"]
    assert len(built({"stores.csv": content.encode()})[0]) == limits.ATTRIBUTES
    chosen = imported(content, columns={"attributes": "Trait 101+trait 3"})
    assert chosen == [{"trait_3": "a", "trait_101": "a"}]
    assert imported(content, columns={"attributes": ""}) == [{}]
    assert "no column 'Trait'" in str(asked(content, columns={"attributes": "Trait"}))


def test_only_shared_columns_count_as_used():
    files = {
        "stores.csv": table(sites(["Drive-Thru?", "Manager"], ["Y", "Al"])).encode(),
        "candidates.csv": table(sites(["DriveThru", "Broker"], ["N", "Bo"])).encode(),
    }
    raws = {kind: read_raw(TINY.changed(files), kind) for kind in ("stores", "candidates")}
    assert ignored_columns(raws, []) == {"candidates.csv": ["Broker"], "stores.csv": ["Manager"]}
    assert ignored_columns(raws, ["manager"]) == {"candidates.csv": ["Broker"]}
