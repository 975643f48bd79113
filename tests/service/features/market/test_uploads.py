"""Making markets and importing tables from a file's content, as the dashboard does."""

import base64
import gzip
import json

import pytest

from candy_engine.errors import InputError
from candy_engine.progress import Stopped, Watcher, watched
from service.cli.main import main
from service.core.dispatcher import Dispatcher
from service.core.operation import Context
from service.core.registry import find_operation
from service.core.uploads import requests
from service.core.uploads.labels import KIND_LABELS
from service.features.data.kinds import TABLE_KINDS
from service.http.middleware import BODY_BYTES, UPLOAD_BODY_BYTES
from tests.support.files import ROOT, contents, users_files
from tests.support.importing import batch_geocoder, workbook
from tests.support.markets import tiny
from tests.support.servers import serving
from warehouse.imports.kinds import KINDS

STORES = (
    "Store #,Name,Lat,Lon,Sales\n"
    '1,SUNRISE #1 / AMES,42.03,-93.62,"$900,000"\n'
    '2,SUNRISE #2 / NEVADA,42.02,-93.45,"$700,000"\n'
)
WITH_A_BAD_ROW = STORES + "3,SUNRISE #3,north,-93.5,$1M\n"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def market(home):
    return tiny(home / "markets" / "tiny")


def call(operation, **arguments):
    return find_operation(operation)(arguments, Context())


def sent(content):
    return {"base64": base64.b64encode(content).decode()}


def stop_at(stage):
    watcher = Watcher(lambda now: now.stage == stage and now.done > 0.5 and watcher.stop.set())
    return watched(watcher)


def test_a_market_from_a_store_list_is_the_one_that_the_terminal_makes(home, tmp_path):
    tried = call("create_market", text=STORES, dry_run=True)
    assert (tried.title, tried.created, len(tried.reading.points)) == ("Sunrise", False, 2)
    sales = next(one for one in tried.reading.columns if one.name == "sales")
    assert (sales.label, sales.header) == ("Sales a year", "Sales")
    assert sales.examples == ["$900,000", "$700,000"]
    assert not (home / "markets").exists()

    made = call("create_market", name="Joe\u2019s Bakery", text=STORES)
    assert (made.market, made.counties) == ("joes-bakery", tried.counties)
    assert call("describe_market", market=made.market).title == "Joe\u2019s Bakery"
    (file := tmp_path / "stores.csv").write_text(STORES)
    assert main(["market", "new", "typed", "--stores", str(file)]) == 0
    ours, theirs = (users_files(home / "markets" / name) for name in ("joes-bakery", "typed"))
    ours["market.toml"] = ours["market.toml"].replace("Joe\u2019s Bakery".encode(), b"typed")
    assert ours == theirs


@pytest.mark.parametrize(
    "counties",
    [["19169", "Boone, IA"], "Story, Boone, IA", ["Story", "Boone", "IA"], [19169, 19015]],
)
def test_counties_come_as_a_list_or_as_text(counties):
    assert call("create_market", counties=counties, dry_run=True).counties == ["19015", "19169"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("tiny", "exists already"),
        ("TINY!", "exists already"),
        ("Atlanta", "exists already"),
        ("../up", "slash"),
        ("?!", "a letter or a digit"),
    ],
)
def test_a_name_that_is_taken_or_unusable_changes_nothing(home, market, name, cause):
    before = contents(home)
    with pytest.raises(InputError, match=cause):
        call("create_market", name=name, counties="19169")
    assert contents(home) == before


def test_a_copy_has_a_title_of_its_own(home, market):
    copy = call("create_market", name="What if?", copy_of="tiny")
    assert call("describe_market", market=copy.market).title == "What if?"
    assert (home / "markets/what-if/stores.csv").read_text() == (market / "stores.csv").read_text()


def test_a_refused_or_cancelled_market_leaves_nothing(home):
    with pytest.raises(InputError, match="1 of 3 rows cannot be used"):
        call("create_market", name="mine", text=WITH_A_BAD_ROW)
    with pytest.raises(Stopped), stop_at("Building the market"):
        call("create_market", name="mine", text=STORES)
    assert contents(home) == {}


def test_bad_rows_are_left_out_only_when_asked_and_undo_brings_the_table_back(market):
    before = users_files(market)
    given = {"market": "tiny", "kind": "stores", "name": "C:\\mine\\new.csv"}
    given["text"] = "id,lat,lon\nn1,33.76,-84.37\nn2,north,-84.3\n"
    tried = call("import_table", **given, dry_run=True)
    assert (tried.replaces, [row.line for row in tried.reading.bad_rows]) == ("2 stores", [3])
    with pytest.raises(InputError, match=r"^new\.csv: 1 of 2 rows cannot be used"):
        call("import_table", **given)
    with pytest.raises(Stopped), stop_at("Building the market"):
        call("import_table", **given, skip_bad=True)
    assert users_files(market) == before

    done = call("import_table", **given, skip_bad=True)
    assert done.summary == "Imported 1 store from new.csv, in place of 2 stores"
    assert [one.id for one in call("describe_market", market="tiny").stores] == ["n1"]
    call("undo_change", market="tiny")
    assert users_files(market) == before


@pytest.mark.parametrize(
    ("text", "label", "sales"),
    [
        ("lat,lon,Sales,Revenue\n42,-93.6,800000,900000\n", "Sales a year: use “Revenue”", 900),
        (
            "lat,lon,Sales\n" + "".join(f"42.{n},-93.6,85{n}\n" for n in range(4)),
            "In thousands",
            850,
        ),
        (
            "id,lat,lon,Year,Sales\n1,42,-93.6,2023,600000\n1,42,-93.6,2024,700000\n",
            "Only rows whose Year is “2024”",
            700,
        ),
        ("City,State,Sales\nAmes,IA,500000\n", "Place each row at the middle of its ZIP", 500),
    ],
)
def test_each_answer_settles_its_question(home, text, label, sales):
    asked = call("create_market", name="mine", text=text)
    assert not asked.created
    assert not (home / "markets").exists()
    (answer,) = (one for one in asked.reading.question.answers if one.label.startswith(label))
    reading = call("create_market", text=text, dry_run=True, **answer.arguments).reading
    assert (
        next(one.examples[0] for one in reading.columns if one.name == "sales") == f"${sales},000"
    )


def test_addresses_are_sent_only_with_consent_and_only_once(monkeypatch):
    text = 'name,address\nElm,"1 Elm St, Ames, IA"\n'
    with batch_geocoder({"1 Elm St": ("Exact", -93.62, 42.03)}) as census:
        monkeypatch.setenv("CANDY_CENSUS_GEOCODER_URL", census.url)
        asked = call("create_market", text=text, dry_run=True).reading.question
        refused = call("create_market", text=text, dry_run=True, geocode=False).reading
        assert (asked.about, refused.can_be_rough, census.asked) == ("geocode", True, [])
        for _ in range(2):
            placed = call("create_market", text=text, dry_run=True, geocode=True).reading
        assert (placed.points[0].lon, len(census.asked)) == (-93.62, 1)


def kinds_of(**given):
    return {one.sheet: one.kinds[0].kind for one in call("identify_file", **given).tables}


@pytest.mark.parametrize(
    ("file", "kind"),
    [
        ("docs/guide/stores.csv", "stores"),
        ("docs/guide/broker.csv", "candidates"),
        ("docs/guide/suppliers.csv", "suppliers"),
        ("docs/guide/weekly-sales.csv", "history"),
        ("tests/data/files/two-row-header.xlsx", "stores"),
        ("tests/data/files/sales-by-month.csv", "stores"),
        ("tests/data/files/latin1-zones.zip", "zones"),
        ("tests/data/travel/seconds.csv", "travel"),
        ("warehouse/bundled/atlanta/capacity_options.csv", "capacity-options"),
    ],
)
def test_a_file_is_told_by_its_content(file, kind):
    assert list(kinds_of(**sent((ROOT / file).read_bytes())).values()) == [kind]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Store,ZIP\n" + "".join(f"7,5001{n}\n" for n in range(4)), "customers"),
        (
            "Store Name,Brand,lat,lon\n" + "".join(f"A,{n}x,42.{n},-93\n" for n in range(4)),
            "competitors",
        ),
        ("Franchisee,lat,lon,Radius (miles)\nJo,42,-93,3\n", "territories"),
        ("Category,Cases on hand\nBread,40\n", "stock"),
        ("DC,lat,lon,Weekly capacity\nEast,42,-93,90000\n", "centers"),
        ("Store #,Week ending,Net sales\n7,2024-01-06,9000\n", "history"),
    ],
)
def test_other_kinds_are_told_by_their_headers(text, kind):
    assert kinds_of(text=text) == kinds_of(**sent(gzip.compress(text.encode()))) == {None: kind}


def test_a_file_of_headers_alone_says_so():
    with pytest.raises(InputError, match="headers, but no rows"):
        kinds_of(text="Name,Lat,Lon\n")


def test_rows_on_our_own_stores_are_no_brokers_list(market):
    stores = call("describe_market", market="tiny").stores
    text = "Site,Lat,Lon,Rent\n" + "".join(f"{s.name},{s.lat},{s.lon},90000\n" for s in stores)
    assert kinds_of(text=text) == {None: "candidates"}
    assert kinds_of(text=text, market="tiny") == {None: "stores"}


def test_each_sheet_of_a_workbook_is_told_apart():
    rows = [["Prepared for the board"], [], ["Name", "Lat", "Lon"], ["Elm", 42.03, -93.62]]
    book = sent(workbook(Notes=[["Read me"]], Ours=rows, Rivals=rows))
    assert kinds_of(**book, name="competitors.xlsx") == {"Ours": "stores", "Rivals": "competitors"}
    reading = call("create_market", **book, sheet="Ours", dry_run=True).reading
    assert (reading.sheets, reading.sheet) == (["Notes", "Ours", "Rivals"], "Ours")


def test_every_kind_has_a_label():
    assert set(KIND_LABELS) == set(KINDS)
    assert {name: kind.label for name, kind in TABLE_KINDS.items()} == KIND_LABELS


def test_only_a_server_that_writes_offers_them():
    for dispatcher in (Dispatcher(public=True), Dispatcher(writes=False)):
        assert not {"create_market", "import_table"} & set(dispatcher.operations)


def test_a_file_past_the_limit_is_refused(monkeypatch):
    assert requests.UPLOAD_BYTES * 4 / 3 + 100_000 < UPLOAD_BODY_BYTES
    monkeypatch.setattr(requests, "UPLOAD_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        call("create_market", text=STORES, dry_run=True)


def test_over_http_only_a_file_to_import_may_be_large_and_no_folder_is_named(home, market):
    row = "s1,2024-01-0{},100," + "x" * 80 + "{}\n"
    rows = (row.format(n % 7 + 1, n) for n in range(BODY_BYTES // 90))
    history = {"market": "tiny", "kind": "history", "dry_run": True}
    history["text"] = "store,date,sales,receipt\n" + "".join(rows)
    with serving(CANDY_HOME=home) as server:
        streamed = {"Accept": "text/event-stream"}
        reply = server.http.post("/api/import_table", json=history, headers=streamed)
        assert "event: progress" in reply.text
        result = json.loads(reply.text.rpartition("event: result\ndata: ")[2])
        assert result["reading"]["good_rows"] == BODY_BYTES // 90
        assert server.http.post("/api/read_sites", json=history).status_code == 413
        for refused in (
            {"name": "new", "copy_of": str(market)},
            {"name": "tiny", "states": "IA"},
        ):
            reply = server.http.post("/api/create_market", json=refused)
            assert (reply.status_code, str(home) in reply.text) == (400, False)
        areas = server.http.post("/api/areas", json={"query": "story co"}).json()["areas"]
        assert {"name": "Story County, IA", "kind": "county", "argument": "counties"} in areas
        drawn = server.http.post("/api/backdrop", json={"bounds": [-94, 41.8, -93.2, 42.3]}).json()
        assert (drawn["towns"][0]["name"], len(drawn["states"])) == ("Ames", 1)
