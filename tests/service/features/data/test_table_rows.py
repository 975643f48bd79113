import base64
import csv
import io
from datetime import date, timedelta

import openpyxl
import polars as pl
import pytest

from candy_engine.errors import InputError
from candy_engine.wording import plain_words
from service.core.operation import Context
from service.core.registry import find_operation
from service.features.data.contents import contents_of
from service.features.data.editing import RowEdit
from service.features.data.kinds import TABLE_KINDS
from service.reports.forms import workbook
from tests.support.markets import copy_of_atlanta
from warehouse.imports.kinds import KINDS
from warehouse.market.home import find_market
from warehouse.market.inputs import read_inputs

UNTIDY = (
    "Our shops, 2025\r\n"
    "Store Name;Longitude;Latitude;Sales (thousands);Manager;Status;Exit fee\r\n"
    "Café Nord;-93,69;41,51;1.250,5;Zoë;Open;-\r\n"
    "Old Mill;-93,66;41,53;900;Al;Closed;\r\n"
    "Harbor;-93,63;41,55;700;Bo;Open;20000\r\n"
)


def rows_of(page):
    keys = [column["key"] for column in page["columns"]]
    return [
        dict(zip(keys, row["values"], strict=True))
        | {"number": row["number"], "left_out": row["left_out"]}
        for row in page["records"]
    ]


@pytest.fixture
def edit(ask):
    def edit(kind, action, row=None, **cells):
        version = ask("read_table", kind=kind)["version"]
        return ask("edit_table", kind=kind, action=action, row=row, cells=cells, version=version)

    return edit


def tried(folder, kind, action, at=None, **cells):
    """The files after an edit, without the build that would follow."""
    market = find_market(str(folder))
    inputs = read_inputs(market)
    contents = contents_of(TABLE_KINDS[kind], market, inputs)
    change = RowEdit(contents, inputs, action, at, cells).change()
    after = contents_of(TABLE_KINDS[kind], market, inputs.changed(change))
    return contents.rows.collect(), after.rows.collect()


@pytest.mark.acceptance
def test_every_kind_that_can_be_imported_is_listed_with_where_it_came_from(
    town, ask, run, tmp_path
):
    (file := tmp_path / "May list.csv").write_text("name,lon,lat\nA,-93.6,41.5\nB,-93.7,41.5\n")
    run("import", "competitors", file, "--market", "town")
    tables = {one["kind"]: one for one in ask("list_tables")["tables"]}
    assert tables.keys() == KINDS.keys()
    rivals = tables["competitors"]
    assert (rivals["row_count"], rivals["file"], rivals["day"]) == (2, file.name, str(date.today()))
    assert [kind for kind, one in tables.items() if one["loaded"]] == [
        "stores",
        "competitors",
        "zones",
    ]
    assert "No store has sales" in tables["stores"]["missing"]


def test_a_correction_keeps_all_else_in_an_untidy_file_and_can_be_undone(town, ask, edit):
    (town / "stores.csv").write_bytes(original := UNTIDY.encode("cp1252"))
    before = rows_of(ask("read_table", kind="stores"))
    assert [row["sales"] for row in before] == [1_250_500, 900_000, 700_000]
    cells = {"name": "=Quay", "sales": "1.5M", "lon": -93.62, "Manager": "@Cy", "type": "KIOSK"}
    done = edit("stores", "change", 3, **cells)
    wanted = cells | {"sales": 1_500_000, "type": "kiosk", "Manager": "'@Cy"}
    assert rows_of(ask("read_table", kind="stores")) == [*before[:2], before[2] | wanted]
    saved = list(csv.DictReader(io.StringIO((town / "stores.csv").read_text("utf-8"))))
    assert [row["name"] for row in saved] == ["Café Nord", "Old Mill", "'=Quay"]
    stores = ask("describe_market")["stores"]
    assert {store["id"] for store in stores} == {before[0]["id"], before[2]["id"]}
    ask("undo_change", change=done["change"])
    assert (town / "stores.csv").read_bytes() == original


def test_the_users_own_figures_are_never_respelled_in_a_file_with_decimal_commas(town):
    rows = "id;lon;lat;Traffic\na;-93,69;41,51;12,5\nb;-93,66;41,53;1.200\n"
    (town / "stores.csv").write_text(rows)
    with pytest.raises(InputError, match="would alter its column 'Traffic'"):
        tried(town, "stores", "change", 0, name="A")


def test_an_edit_says_what_it_has_cut_off(town, ask, edit):
    weeks = [("b1", date(2025, 1, 6) + timedelta(7 * n), 100.0) for n in range(30)]
    (town / "stores.csv").write_text("id,lon,lat\nb1,-93.69,41.51\nb2,-93.66,41.53\n")
    rows = [*weeks, *(("b2", *week[1:]) for week in weeks)]
    pl.DataFrame(rows, ["store_id", "date", "sales"], orient="row").write_parquet(
        town / "history.parquet"
    )
    assert edit("stores", "change", 1, name="Quay")["caveats"] == []
    assert any("b1" in one["message"] for one in edit("stores", "change", 1, id="b9")["caveats"])


WEEKS = "".join(f"s1,{date(2025, 1, 6) + timedelta(7 * n)},{900 + n}\n" for n in range(30))
FILES = {
    "stores": "id,name,lon,lat,type,floor_area,sales,months,sales_until,opened,rent,exit_cost,"
    "lease_end,Manager\ns1,A,-84.38,33.78,general,2100,400000,6,2025-12-31,2025-07-01,90000,20000,"
    "2029-06-30,Al\n0102,B,-84.3,33.8,general,2500,900000,12,2025-12-31,2019-01-01,80000,0,,Bo\n",
    "candidates": "id,name,lon,lat,floor_area,rent,cost\n7,C,-84.3,33.7,2100,90000,1200000\n",
    "competitors": "id,name,lon,lat,size,brand\n7,C,-84.3,33.7,1.5,Crumb\n",
    "history": "store_id,date,sales\n" + WEEKS,
    "customers": "store_id,geoid,visits,spend\ns1,13089022501,40,900\n",
    "stock": "dc,category,on_hand,on_order,due\ndc-east,traditional,50,20,2027-01-04\n",
    "territories": "owner,lon,lat,radius_km\nAda,-84.3,33.8,4\n",
    **dict.fromkeys(("centers", "suppliers", "capacity-options")),
}


@pytest.mark.parametrize(
    "kind", [pytest.param(k, marks=[pytest.mark.acceptance] * (k != "stores")) for k in FILES]
)
def test_a_table_that_is_saved_for_excel_loads_again_as_it_was(home, ask, kind):
    copy_of_atlanta(home / "markets" / "town")
    if FILES[kind]:
        assert ask("import_table", kind=kind, text=FILES[kind])["imported"]
    before, read = rows_of(ask("read_table", kind=kind)), find_operation("read_table")
    saved = workbook(read, read.request.parse({"market": "town", "kind": kind}), Context())
    content = base64.b64encode(saved).decode()
    assert ask("import_table", kind=kind, base64=content)["reading"]["question"] is None
    assert rows_of(ask("read_table", kind=kind)) == before != []


def test_a_stale_page_or_a_second_click_edits_no_other_row(town, ask):
    (town / "stores.csv").write_text("id,lon,lat\na,-93.69,41.51\nb,-93.66,41.53\n")
    seen = {"kind": "stores", "version": ask("read_table", kind="stores")["version"], "row": 1}
    ask("edit_table", action="delete", **seen)
    for again in ({"action": "delete"}, {"action": "change", "cells": {"name": "X"}}):
        with pytest.raises(InputError, match="changed after they were shown"):
            ask("edit_table", **seen, **again)
    assert (town / "stores.csv").read_text() == "id,lon,lat\nb,-93.66,41.53\n"


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"lon": "93.69"}, "other sign on its longitude"),
        ({"lat": None}, "lat"),
        ({"sales": "lots"}, "should be a number"),
        ({"sales": "-5"}, "(?i)sales"),
        ({"type": "barn"}, "barn"),
        ({"size": 2000}, "not a floor area"),
        ({"opened": "someday"}, "should be a date"),
        ({"colour": "red"}, "Unknown column"),
    ],
)
def test_a_cell_that_an_import_would_refuse_is_refused(town, cells, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        tried(town, "stores", "change", 0, **cells)
    assert "row.csv" not in str(refusal.value)


def test_a_row_that_breaks_the_market_changes_nothing(town, edit):
    before = (town / "stores.csv").read_bytes()
    with plain_words(), pytest.raises(InputError, match="b1") as refusal:
        edit("stores", "add", id="b1", name="Twin", lon=-93.65, lat=41.52)
    assert ".csv" not in str(refusal.value)
    assert (town / "stores.csv").read_bytes() == before


@pytest.mark.acceptance
def test_the_one_bad_cell_of_a_market_that_does_not_build_can_be_mended(town, ask, edit):
    (town / "stores.csv").write_text("id,lon,lat,sales\na,-93.69,41.51,9x\nb,-93.66,41.53,\n")
    assert ask("list_tables")["caveats"][0]["code"] == "does_not_build"
    with pytest.raises(InputError, match="Another row cannot be read"):
        edit("stores", "change", 2, name="B")
    assert edit("stores", "change", 1, sales="900k")["build"]


@pytest.mark.parametrize(
    ("kind", "file", "cells"),
    [
        ("centers", None, {"capacity:traditional": 123_000.0}),
        ("suppliers", None, {"lead_time_days": 12.0}),
        ("capacity-options", None, {"cost": 450_000.0}),
        ("candidates", "name,lon,lat\nA,-84.3,33.8\nB,-84.4,33.7\n", {"rent": 90_000.0}),
        ("stock", "dc,category,on_hand_cases\ndc-east,traditional,5\n", {"on_hand_cases": 9.0}),
        ("territories", "owner,store_id,radius_km\nAnn,s1,3\nBo,s2,4\n", {"radius_km": 5.0}),
        ("customers", "store_id,geoid,visits\ns1,13089022501,40\n", {"visits": 44.0}),
        ("travel", "zone,to,kind,minutes\nz1,s1,store,4\nz2,s1,store,6\n", {"minutes": 5.0}),
        ("zones", "id,lon,lat,pop\nz1,-84.3,33.8,900\nz2,-84.4,33.7,800\n", {"pop": 950.0}),
    ],
)
def test_each_kind_changes_only_the_cell_that_was_typed(home, tmp_path, kind, file, cells):
    folder = copy_of_atlanta(tmp_path / "metro")
    if file:
        (folder / TABLE_KINDS[kind].file).write_text(file)
    before, after = tried(folder, kind, "change", 0, **cells)
    assert after.to_dicts() == [before.row(0, named=True) | cells, *before[1:].to_dicts()]


@pytest.mark.acceptance
def test_a_first_row_makes_the_table_and_the_last_can_be_deleted(town, ask, edit):
    edit("candidates", "add", name="Mill Rd", lon=-93.65, lat=41.52, rent="$4,000/month")
    assert [row["rent"] for row in rows_of(ask("read_table", kind="candidates"))] == [48_000]
    edit("candidates", "delete", 1)
    assert ask("describe_market")["candidates"] == 0


def test_a_public_competitor_is_corrected_apart_from_its_source(home, ask, edit):
    folder = copy_of_atlanta(home / "markets" / "town")
    source = (folder / "snapshot/competitors.parquet").read_bytes()
    first, second, *_ = rows_of(ask("read_table", kind="competitors"))
    edit("competitors", "change", 1, name="=Moved", lon=-84.4, size=2)
    edit("competitors", "delete", 2)
    now = rows_of(ask("read_table", kind="competitors"))
    assert now[0] == first | {"name": "=Moved", "lon": -84.4, "size": 2}
    (dropped,) = rows_of(ask("read_table", kind="competitors", left_out=True))
    assert dropped == second | {"left_out": "You dropped it"}
    assert (folder / "snapshot/competitors.parquet").read_bytes() == source
    assert ",=Moved" not in (folder / "corrections.csv").read_text()
    assert tried(folder, "competitors", "keep", 1)[1]["_left_out"].count() == 0
    edit("competitors", "empty")
    assert ask("describe_market")["competitors"] == 0


def test_a_correction_does_not_hide_a_cell_that_is_typed_later(town):
    (town / "competitors.csv").write_text("id,name,lon,lat,size\nr1,Rival,-93.63,41.54,1\n")
    (town / "corrections.csv").write_text("action,id,size\nresize,r1,3\n")
    before, after = tried(town, "competitors", "change", 0, size=2)
    assert (before["size"].item(), after["size"].item()) == (3, 2)


def test_a_history_is_searched_sorted_and_corrected(town, ask):
    weeks = [date(2025, 1, 6) + timedelta(7 * n) for n in range(30)]
    rows = [(store, day, 100.0 * at) for store in ("b1", "gone") for at, day in enumerate(weeks)]
    pl.DataFrame(rows, ["store_id", "date", "sales"], orient="row").write_parquet(
        town / "history.parquet"
    )
    page = ask(
        "read_table", kind="history", search="GON 2025-02", sort="sales", descending=True, limit=3
    )
    assert (page["total"], page["matching"]) == (60, 4)
    assert [(row["number"], row["sales"]) for row in rows_of(page)] == [
        (38, 700),
        (37, 600),
        (36, 500),
    ]
    before, after = tried(town, "history", "change", 37, sales="$1,234")
    assert after.join(before, on=after.columns, how="anti", nulls_equal=True).rows() == [
        ("gone", weeks[7], None, 1234, None)
    ]
    assert len(after) == 60
    for cells, cause in (
        ({"date": "2025-01-06"}, "Another row"),
        ({"date": "2025-01-07"}, "by week"),
        ({"store_id": "b9"}, "Unknown store"),
    ):
        with pytest.raises(InputError, match=cause):
            tried(town, "history", "change", 37, **cells)


@pytest.mark.acceptance
def test_the_workbook_holds_the_rows_under_their_labels(town):
    (town / "stores.csv").write_text(
        "id,name,lon,lat,Manager\n10,=1+1,-93.69,41.51,Al\n9,B,-93.6,41.5,\n"
    )
    read = find_operation("read_table")
    request = read.request.parse({"market": "town", "kind": "stores", "sort": "id"})
    sheet = openpyxl.load_workbook(io.BytesIO(workbook(read, request, Context()))).worksheets[0]
    assert list(sheet.values) == [
        ("Id", "Name", "Longitude", "Latitude", "Manager"),
        ("9", "B", -93.6, 41.5, None),
        ("10", "=1+1", -93.69, 41.51, "Al"),
    ]
    assert sheet["B3"].data_type == "s"
