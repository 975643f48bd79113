"""From the first screen to a first plan, and files that are dropped on the page."""

import shutil

import pytest
from playwright.sync_api import expect

from service.http.middleware import BODY_BYTES
from tests.support.chains import town
from tests.support.dashboard import MARKUP, dashboard, violations
from tests.support.files import users_files
from tests.support.importing import workbook
from tests.support.markets import bakery
from tests.support.servers import serving, started_again

AMES = "Store #,Name,Lat,Lon,Sales,Revenue\n" + "".join(
    f"{n},Sunrise #{n},42.0{n},-93.62,{n}00000,{n}50000\n" for n in (1, 2)
)
REVENUE = "Sales a year: use “Revenue”"


@pytest.fixture
def markets(web_home, twelve):
    """The folder of the server's markets. Those that a test makes are removed."""
    before = set((root := web_home / "markets").iterdir())
    yield root
    for made in set(root.iterdir()) - before:
        shutil.rmtree(made)


def test_a_store_list_is_offered_as_a_new_market_and_never_goes_into_an_example(markets, atlanta):
    dialog = atlanta.drop(**{"list.csv": AMES.replace("Sunrise #1", f"Sunrise #1 {MARKUP}")})
    expect(dialog.get_by_label("This file holds")).to_have_value("stores")
    atlanta.press(REVENUE)
    expect(dialog.locator("[data-column=sales]")).to_contain_text("$150,000 · $250,000")
    expect(dialog.locator(".points-map circle")).to_have_count(2)
    expect(dialog.locator(".segmented")).to_have_count(0)
    dialog.get_by_label("Name of the market").fill("Joe's Bakery")
    atlanta.double_click("Make the market", lambda: (markets / "joes-bakery").exists())

    expect(atlanta.page.locator("#tab-setup-competitors")).to_have_attribute(
        "aria-selected", "true"
    )
    saved = [args for name, args in atlanta.asked if name == "create_market" and args["name"]]
    assert len(saved) == 1
    assert not {"read_sites", "import_table"} & set(dict(atlanta.asked))
    assert not (markets / "atlanta").exists()
    stores = atlanta.server.call("describe_market", market="joes-bakery")["stores"]
    assert [store["actual_sales"] for store in stores] == [150_000, 250_000]


def test_each_of_several_files_gets_its_turn_and_a_bad_one_changes_nothing(markets, board):
    before = users_files(folder := bakery(markets / "several"))
    rivals = "Competitor,Lat,Lon\nCrust,41.52,-93.66\nCrumb,north,-93.65\n"
    dialog = board.open("market=several").drop(**{"scan.pdf": b"%PDF-1.7", "list.csv": rivals})
    expect(dialog).to_contain_text("They take the place of 1 competitor.")
    expect(dialog.locator(".left-out li")).to_contain_text(["Line 3"])
    expect(dialog).to_contain_text("Next: scan.pdf.")
    assert users_files(folder) == before

    board.press("Import, without 1 row")
    expect(dialog.get_by_role("alert")).to_contain_text("This is a PDF.")
    imported = users_files(folder)
    assert b"Crust" in imported["competitors.csv"]
    expect(board.button("Import")).to_be_disabled()
    board.press("Discard")
    expect(dialog).to_be_hidden()
    assert users_files(folder) == imported


def test_the_sites_tab_ranks_a_dropped_brokers_list_at_once_but_no_store_list(board):
    board.show("sites")
    expect(board.drop(**{"a.csv": AMES}).get_by_label("This file holds")).to_have_value("stores")
    board.press("Discard")
    assert "read_sites" not in dict(board.asked)
    board.drop(**{"b.csv": "Site,Lat,Lon,Asking Rent\nMill Lane,41.52,-93.66,60000\n"})
    expect(board.page.locator("#sites")).to_contain_text("Mill Lane")
    assert "import_table" not in dict(board.asked)


def test_a_file_past_the_limit_is_not_sent(board):
    most = board.server.http.get("/api/markets").json()["upload_bytes"]
    board.page.evaluate(
        """async (size) => {
            const { app } = await import("/static/js/main.js");
            app.importing.take([new File([new Uint8Array(size)], "sales.csv")]);
        }""",
        most + 1,
    )
    expect(board.page.locator("#import")).to_contain_text("It is 101 MB, and the limit is 100 MB.")
    assert not {"identify_file", "import_table"} & set(dict(board.settled().asked))


def test_the_file_and_its_answers_outlast_a_stopped_server(browser, markets):
    with serving(CANDY_HOME=markets.parent) as first, dashboard(browser, first) as board:
        dialog = board.open().drop(**{"list.csv": AMES})
        board.press(REVENUE)
        dialog.get_by_label("Name of the market").fill("Kept")
        first.process.terminate()
        first.process.wait()
        board.button("Make the market").click()
        expect(dialog.get_by_role("alert")).to_contain_text("The server is not answering.")

        with started_again(first, CANDY_HOME=markets.parent):
            expect(board.alert()).to_have_count(0)
            board.button("Make the market").click()
            expect(dialog).to_be_hidden()
            board.page.goto("about:blank")
    assert "250000" in (markets / "Kept" / "stores.csv").read_text()


@pytest.mark.acceptance
def test_an_untidy_workbook_leads_through_the_steps_to_a_printed_plan(browser, tmp_path):
    _, ours, rivals, sales = town(stores=14, noise=0.05, seed=1)
    stores = [
        [n, f"Sunrise #{n}", lat, lon, f"${sold:,.0f}"]
        for n, ((lon, lat, _), sold) in enumerate(zip(ours.tolist(), sales, strict=True), 1)
    ]
    head = [["Store list"], [], ["Store #", "Name", "Latitude", "Longitude", "Net Sales"]]
    book = workbook(
        Competition=[["Lon", "Lat"], *rivals[:, :2].tolist()],
        Sheet2=[*head, *stores, ["Total", None, None, None, f"${sales.sum():,.0f}"]],
    )
    with serving(CANDY_HOME=tmp_path) as server, dashboard(browser, server) as board:
        page = board.open().page
        assert violations(board) == []
        dialog = board.drop(**{"board pack.xlsx": book})
        expect(dialog.get_by_label("Name of the market")).to_have_value("Sunrise")
        assert violations(board.settled()) == []
        board.press("Make the market")
        board.press("Import")
        expect(page.locator("#ask-setup")).to_contain_text("2 to do")
        page.get_by_label("Gross margin").fill("35")
        page.get_by_label("Cost to open").fill("lots")
        board.press("Save and continue")
        expect(page.locator(".step").get_by_role("alert")).to_contain_text("Cost to open")
        page.get_by_label("Cost to open").fill("$1.2M")
        assert violations(board) == []
        board.press("Save and continue")
        board.press("Use this fit and continue")
        expect(page.locator("#first-plan")).to_be_visible()
        board.reload().enter("Budget", "2.5M")
        board.printed("plan pack")

        made = server.call("describe_market", market="Sunrise")
        assert (len(made["stores"]), made["competitors"], made["has_fit"]) == (14, 20, True)
        assert (made["margin"], made["formats"][0]["cost"]) == (0.35, 1_200_000)
        assert "budget=2500000" in page.url
        expect(page.locator("#ask-setup")).to_have_count(0)


@pytest.mark.acceptance
def test_a_place_makes_a_market_whose_steps_can_be_skipped_and_returned_to(markets, board):
    page = board.page
    page.get_by_role("link", name="Candy Engine").click()
    board.enter("A town, county, state or ZIP code", "story county, ia")
    board.press("Make the market")
    expect(page.locator("#step-title")).to_have_text("Do you have stores here?")
    for _ in range(4):
        board.press("Skip for now")
    expect(page.locator(".step .status")).to_contain_text(["no stores", "no competitors", "margin"])
    board.show("stores")
    board.reload().page.locator("#ask-setup").click()
    expect(page.locator("#step-title")).to_be_focused()
    expect(page.locator("#ask-setup")).to_contain_text("3 to do")
    page.go_back()
    expect(board.button("Story County, IA")).to_be_visible()


@pytest.mark.acceptance
def test_a_server_for_one_market_opens_it_and_a_public_one_offers_only_markets(browser, web_home):
    flags = "--public", "--market", "riverton"
    with serving(*flags, CANDY_HOME=web_home) as server, dashboard(browser, server) as board:
        page = board.open().page
        expect(page.get_by_role("combobox", name="Market")).to_have_value("riverton")
        expect(page.locator("#ask-setup")).to_have_count(0)
        expect(board.drop(**{"list.csv": AMES})).to_contain_text("This server saves nothing.")
        board.press("Discard")
        page.get_by_role("link", name="Candy Engine").click()
        expect(page.locator(".markets")).to_have_count(2)
        expect(page.locator(".way")).to_have_count(0)
        large = server.http.post("/api/identify_file", json={"text": "x" * BODY_BYTES})
        assert large.status_code == 413
