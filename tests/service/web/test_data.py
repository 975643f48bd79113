"""The Data question changes what the user saw, once, and loses nothing that was typed."""

import shutil

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.support.chains import read_rows
from tests.support.dashboard import MARKUP, dashboard, violations
from tests.support.markets import bakery
from tests.support.servers import serving
from tests.support.source_replies import shop
from tests.support.source_server import public_sources
from tests.support.two_state_market import TRACTS

FORGET_DRAFTS = """async () => {
    const { data } = (await import("/static/js/main.js")).app;
    data.rows.open(null);
    data.discard();
}"""
STORES = "id,name,lon,lat,Manager\nb1,Old Town,-93.69,41.51,Al\nb2,Mill,-93.66,41.53,Bo\n"


@pytest.fixture
def mine(web_home):
    """A market that a test may change. The others' tests do not expect it in the list."""
    folder = bakery(web_home / "markets" / "mine")
    (folder / "stores.csv").write_text(STORES)
    yield folder
    for left in (*folder.parent.glob("mine*"), web_home / "deleted"):
        shutil.rmtree(left, ignore_errors=True)


@pytest.fixture
def data(shared, mine):
    shared.start_over("market=mine", width=1024, height=640).page.evaluate(FORGET_DRAFTS)
    yield shared
    shared.check_clean()


def open_row(board, name, kind="stores"):
    board.show("tables")
    board.page.locator(f"#table-{kind}").click()
    board.settled().press(f"Correct {name}")


def status(board):
    return board.page.locator(".data-status").last


def test_a_typed_row_outlives_a_stopped_server_and_is_saved_once(data, mine):
    page = data.page
    open_row(data, "Mill")
    page.get_by_label("Name", exact=True).fill(MARKUP)
    data.drawn()
    page.locator("#row-pin").press("Shift+ArrowRight")
    page.route("**/api/edit_table", lambda route: route.abort())
    data.press("Save")
    expect(status(data)).to_contain_text("The server is not answering.")
    page.unroute_all()
    data.reload().asked.clear()
    expect(page.get_by_label("Name", exact=True)).to_have_value(MARKUP)
    data.double_click("Save", lambda: not page.locator("#row-editor").count())
    assert [path for path, _ in data.asked].count("edit_table") == 1
    first, second = read_rows(mine / "stores.csv")
    assert (first["name"], second["name"], second["Manager"]) == ("Old Town", MARKUP, "Bo")
    assert float(second["lon"]) > -93.66
    expect(page.get_by_role("cell", name=MARKUP, exact=True)).to_be_visible()
    data.press("Undo this")
    expect(status(data)).to_contain_text("Taken back")
    assert (mine / "stores.csv").read_text() == STORES


def test_a_stale_page_deletes_no_other_row(data, mine):
    open_row(data, "Old Town")
    (mine / "stores.csv").write_text(newer := STORES.replace("b1,Old Town", "b3,Harbor"))
    data.press("Delete")
    expect(status(data)).to_contain_text("changed after they were shown")
    assert (mine / "stores.csv").read_text() == newer


def test_a_market_that_does_not_build_is_mended_from_its_history(data, mine):
    data.server.call("set_market", market="mine", settings={"trade.margin": 0.3})
    (mine / "market.toml").write_text("format = ")
    data.reload()
    data.alert().get_by_role("button", name="History").click()
    data.settled().press("Undo change 1")
    data.press("Take them all back")
    expect(data.page.locator("#outcome [data-figure=market]")).to_be_visible()
    expect(data.page.locator(".notice, .broken")).to_have_count(0)
    assert (mine / ".history/000002/before/market.toml").read_text() == "format = "


def test_a_deleted_market_can_be_brought_back_later(data, mine):
    page = data.page
    data.show("settings")
    page.get_by_text("Rename or delete this market").click()
    data.press("Delete this market")
    data.double_click("Delete the market", lambda: "mine" not in page.url)
    assert not mine.exists()
    data.open("start")
    page.get_by_text("Deleted markets (1)").click()
    data.press("Restore mine")
    expect(page.get_by_label("Market", exact=True)).to_have_value("mine")
    assert (mine / "stores.csv").read_text() == STORES


@pytest.mark.acceptance
def test_settings_are_refused_plainly_kept_and_saved_and_the_market_is_renamed(data, mine):
    page = data.page
    data.show("settings")
    data.enter("Gross margin", "35")
    expect(status(data)).to_contain_text("Gross margin must be a share up to 100%")
    data.reload()
    expect(page.get_by_label("Gross margin")).to_have_value("35")
    data.enter("Gross margin", "35%")
    expect(status(data)).to_contain_text("Set the gross margin to 35%.")
    page.get_by_text("Add a store format").click()
    page.get_by_label("Name of the format").fill("drive thru")
    data.enter("Its cost to open", "450k")
    expect(page.get_by_text("Store format: drive thru")).to_be_visible()
    assert violations(data) == []
    page.get_by_text("Rename or delete this market").click()
    page.get_by_label("Trade", exact=True).fill("pies")
    data.enter("Name of the market", "mine-2")
    expect(status(data)).to_contain_text("Renamed to mine-2.")
    expect(page.get_by_label("Trade", exact=True)).to_have_value("pies")
    market = data.server.call("describe_market", market=data.settled().args()["market"])
    assert (market["market"], market["margin"], market["formats"][-1]["cost"]) == (
        "mine-2",
        0.35,
        450e3,
    )


@pytest.mark.acceptance
def test_a_pin_is_dragged_and_the_table_is_saved_for_excel(data, mine):
    page = data.page
    open_row(data, "Mill")
    data.drawn()
    x, y = data.middle_of("#row-pin")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y - 40, steps=3)
    page.mouse.up()
    data.press("Save")
    expect(status(data)).to_contain_text("Moved the store Mill.")
    lat = float(read_rows(mine / "stores.csv")[1]["lat"])
    assert lat > 41.53
    with data.download("Excel").path().open("rb") as file:
        assert list(openpyxl.load_workbook(file).worksheets[0].values)[2][3:] == (lat, "Bo")
    assert violations(data) == []
    expect(data.printed("stores").get_by_role("cell", name="Old Town")).to_be_visible()


@pytest.mark.acceptance
def test_a_market_with_no_demand_model_has_its_data(houston):
    houston.show("tables")
    expect(houston.page.locator("#table-zones")).to_contain_text("screened but not planned")
    houston.show("settings")
    expect(houston.page.get_by_label("Gross margin")).to_have_value("65%")


@pytest.mark.acceptance
def test_competitors_are_chosen_and_fetched_and_a_sharp_fall_is_asked_about(browser, tmp_path):
    folder = bakery(tmp_path / "markets" / "town")
    (folder / "competitors.csv").unlink()
    shops = [
        shop(f"s{n}", name, -93.68 + n / 90, 41.52, "bakery") for n, name in enumerate("ABCDE")
    ]
    with (
        public_sources() as sources,
        serving("--market", "town", CANDY_HOME=tmp_path, **sources.env) as server,
        dashboard(browser, server) as board,
    ):
        sources.hold(TRACTS, shops)
        board.open("market=town").show("tables")
        refresh = board.page.locator("#refresh")
        refresh.locator("summary").click()
        refresh.get_by_label("Add to kinds of competitor").select_option(label="Bakery")
        expect(refresh).to_contain_text("Competitors, from Overture Maps (127.0.0.1)")
        assert not sources.asked
        board.press("Fetch")
        expect(refresh).to_contain_text("The market has 5 competitors.")
        shutil.rmtree(tmp_path / "downloads")
        sources.hold(TRACTS, shops[:1])
        board.press("Fetch")
        expect(refresh).to_contain_text("fell by 80%")
        board.press("The fall is real: use the new figures")
        expect(refresh).to_contain_text("The market has 1 competitor.")
        board.check_clean()
