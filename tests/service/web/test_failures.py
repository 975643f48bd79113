"""What goes wrong is said plainly, and no work is lost."""

import pytest
from playwright.sync_api import expect

from tests.support.dashboard import dashboard
from tests.support.markets import bakery
from tests.support.servers import serving, started_again

TOKEN = "open-sesame-0123456789"
CLOSED = {"market": "riverton", "remove": ["b1"]}


@pytest.mark.acceptance
def test_a_failed_request_is_retried_by_hand(riverton):
    page = riverton.page
    page.route("**/api/what_if", lambda route: route.fulfill(status=500, body="<h1>Oops</h1>"))
    riverton.press("Close Old Town")
    expect(riverton.alert()).to_contain_text("The server failed (error 500).")
    expect(page.locator("#outcome .stale")).to_be_visible()
    assert riverton.args()["remove"] == ["b1"]
    page.unroute_all()
    riverton.press("Retry")
    riverton.agrees_with(**CLOSED)
    expect(page.locator(".notice, .stale")).to_have_count(0)


def test_a_busy_server_is_asked_again_unprompted(riverton):
    riverton.page.route("**/api/what_if", lambda route: route.fulfill(status=503))
    riverton.press("Close Old Town")
    expect(riverton.alert()).to_contain_text("The server is busy.")
    riverton.page.unroute_all()
    expect(riverton.alert()).to_have_count(0)
    riverton.agrees_with(**CLOSED)


def test_a_scenario_that_the_server_refuses_gives_its_reason_and_can_be_undone(riverton):
    riverton.press("Close Old Town")
    riverton.show("assumptions")
    riverton.enter("Distance decay", 50)
    expect(riverton.alert()).to_contain_text("The distance decay must be at most 10, not 50.")
    riverton.alert().get_by_role("button", name="Undo").click()
    riverton.agrees_with(**CLOSED)
    expect(riverton.page.locator("#beta")).to_have_value("2")


@pytest.mark.acceptance
def test_a_specialty_store_with_no_demand_in_reach_is_named_and_can_be_mended(atlanta):
    atlanta.add("specialty", 0.93, 0.8)
    expect(atlanta.alert()).to_contain_text("'New store A' has no specialty demand")
    atlanta.page.get_by_role("checkbox", name="Caribbean").check()
    atlanta.agrees_with(**atlanta.args())
    expect(atlanta.alert()).to_have_count(0)


def test_a_failed_export_says_so(riverton):
    riverton.page.route("**/api/map", lambda route: route.abort())
    riverton.press("Map as a web page")
    expect(riverton.alert()).to_contain_text("The map was not exported.")


def test_a_market_rebuilt_meanwhile_is_picked_up(riverton, web_home):
    folder = bakery(web_home / "markets" / "growing")
    riverton.open("market=growing")
    with (folder / "stores.csv").open("a") as stores:
        stores.write("b2,Harbor,-93.62,41.55\n")
    riverton.wait_for(
        lambda: len(riverton.server.call("describe_market", market="growing")["stores"]) == 2
    )
    riverton.press("Close Old Town")
    expect(riverton.button("Close Harbor")).to_be_visible()
    riverton.agrees_with(market="growing", remove=["b1"])


def test_work_goes_on_while_the_server_is_stopped_and_it_may_come_back_with_a_token(
    browser, web_home
):
    with serving(CANDY_HOME=web_home) as first, dashboard(browser, first) as board:
        page = board.open("market=riverton").page
        first.process.terminate()
        first.process.wait()
        board.press("Close Old Town")
        expect(board.alert()).to_contain_text("The server is not answering.")
        board.add("kiosk")
        link = board.copied("Copy link")
        page.go_back()
        expect(page.locator("#summary")).to_have_text("1 closed")
        page.go_forward()
        expect(page.locator("#summary")).to_have_text("1 new store, 1 closed")

        with started_again(first, CANDY_HOME=web_home, CANDY_TOKEN=TOKEN):
            expect(page.get_by_role("dialog")).to_contain_text("needs an access token")
            board.enter("Token", "wrong")
            expect(page.get_by_role("dialog")).to_contain_text("That token was refused.")
            board.enter("Token", TOKEN)
            expect(board.alert()).to_have_count(0)
            first.http.headers["Authorization"] = f"Bearer {TOKEN}"
            assert page.url == link
            assert len(board.agrees_with(**board.args())["new_stores"]) == 1


def test_figures_turn_grey_while_the_server_hangs(board):
    held = board.hold("what_if")
    board.button("Close Old Town").click()
    expect(board.page.locator("#outcome .stale")).to_be_visible()
    held[0].fallback()
    board.agrees_with(**CLOSED)
    expect(board.page.locator(".stale")).to_have_count(0)


@pytest.mark.acceptance
def test_long_work_is_cancelled_and_started_again(board):
    board.hold("forecast_orders/words")
    board.page.locator("#ask-supply").click()
    board.press("Cancel")
    expect(board.page.locator("#side")).to_contain_text("It was cancelled.")
    expect(board.alert()).to_have_count(0)
    board.page.unroute_all(behavior="ignoreErrors")
    board.press("Start again")
    orders = board.server.call("forecast_orders", market="riverton")
    assert board.figure("expected_orders", "#forecast") == round(orders["expected_orders"])
