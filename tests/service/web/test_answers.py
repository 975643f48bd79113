"""Performance, trade areas, orders, the backtest and rings: on screen, in print and in Excel."""

import csv
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from service.core.formatting import dollars
from tests.support.chains import small_chain
from tests.support.dashboard import MARKUP, sheet, violations
from tests.support.histories import MONDAY

FULL = {"market": "full"}
_PIXEL_OF = """async (point) => {
    const { app } = await import("/static/js/main.js");
    const [x, y] = app.map.camera.projection.value.pixelOf(point);
    const { left, top } = document.querySelector("#surface").getBoundingClientRect();
    return [left + x, top + y];
}"""


def cells(board, within):
    return board.page.locator(f"{within} tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )


def test_orders_on_screen_in_print_and_in_the_workbook_are_the_operations(board, full):
    board.open("market=full").show("orders")
    board.enter("Weeks", 8)
    board.enter("Service level, %", 90)
    plan = board.server.call("order_plan", **FULL, weeks=8, service_level=0.9)
    wanted = [[f"{line['cases']:,}", dollars(line["value"])] for line in plan["orders"]]
    assert [row[-2:] for row in cells(board, "#by-supplier")] == wanted != []
    verdict = f"Service level: {plan['service_level']:.1%}, for a target of 90.0%"
    expect(board.page.locator("#orders")).to_contain_text(verdict)
    assert violations(board) == []
    printed = board.printed("order plan").locator("body")
    expect(printed).to_contain_text(verdict)
    expect(printed).to_contain_text(MARKUP)
    with board.page.expect_download() as coming:
        board.page.get_by_role("dialog").get_by_role("button", name="in Excel").click()
    saved = [(row["supplier"], row["cases"]) for row in sheet(coming.value, "orders")]
    assert saved == [(MARKUP, line["cases"]) for line in plan["orders"]]


def test_stores_are_listed_by_their_gap_and_a_marker_opens_its_row(board, full):
    page = board.open("market=full").page
    best_first = sorted(full["stores"], key=lambda store: -store["performance_gap"])
    board.show("plan")
    page.locator("#markers").get_by_title(f"{best_first[0]['name']}:").dispatch_event("click")
    expect(page.locator("#existing .open")).to_have_attribute("data-store", best_first[0]["id"])
    board.show("performance")
    shown = page.locator("[data-rated] .delta").all_inner_texts()
    assert [int(gap.strip("%").replace("\N{MINUS SIGN}", "-")) for gap in shown] == [
        round(100 * store["performance_gap"]) for store in best_first
    ]
    assert board.figure("predicted", "#performers") == round(best_first[0]["predicted_sales"])


@pytest.mark.acceptance
def test_a_trade_area_is_drawn_as_observed_and_as_modelled(board, full):
    page = board.open("market=full").page
    board.show("customers")
    both = board.server.call("compare_trade_areas", **FULL)["stores"]
    assert [row[-1] for row in cells(board, "#trade-areas")] == [
        f"{s['overlap']:.0%}" for s in both
    ]
    page.get_by_label("Store to show on the map").select_option("s000")
    zones = board.settled().server.call("compare_trade_areas", **FULL, store="s000")["zones"]
    home = next(zone for zone in zones if zone["geoid"] == "z000")
    for side, button in (
        ("observed", "Where customers live"),
        ("modelled", "Where the model has them"),
    ):
        board.press(button)
        expect(page.locator("#legend")).to_contain_text(button)
        board.drawn()
        page.mouse.move(*page.evaluate(_PIXEL_OF, home))
        expect(page.locator("#tooltip")).to_contain_text(f"{home[side]:.1%} of its trade")
    assert violations(board) == []


@pytest.mark.acceptance
def test_the_backtest_is_drawn_worded_and_printed(board, full):
    board.open("market=full").show("backtest")
    orders = board.server.call("backtest", **FULL, openings=False)["orders"]
    missed = f"the forecast missed by {orders['error']:.1%}"
    expect(board.page.locator("#backtest")).to_contain_text(missed)
    expect(board.page.locator("#backtest circle.actual")).to_have_count(orders["weeks"])
    assert violations(board) == []
    board.press("Test past openings too")
    assert board.asked[-1] == ("backtest", FULL | {"openings": True})
    expect(board.printed("backtest").locator("body")).to_contain_text(missed)


@pytest.mark.acceptance
def test_the_rings_around_a_selected_zone(board):
    board.open("market=riverton&sel=z06").show("demand")
    at = board.server.call("get_tract", market="riverton", geoid="z06")["profile"]
    args = {"market": "riverton", "lon": at["lon"], "lat": at["lat"]}
    rings = board.server.call("site_profile", **args)["rings"]
    assert board.asked[-1][1].items() >= args.items()
    saved = sheet(board.download("Ring report in Excel"), "rings")
    assert [row["households"] for row in saved] == pytest.approx([r["households"] for r in rings])
    expect(board.page.locator("#rings-report")).to_contain_text("Households")


@pytest.mark.acceptance
def test_a_store_is_left_out_of_a_saved_fit_and_put_back(board, web_home, elsewhere):
    small_chain(web_home / "markets" / "choosy", stores=8)
    elsewhere("describe_market", market="choosy")
    page = board.open("market=choosy").page
    board.show("fit")
    page.get_by_label("Leave out a store").select_option("s003")
    expect(page.locator("#fit circle")).to_have_count(7)
    board.press("Save this fit")
    expect(page.locator("#fit-status")).to_have_text("This is the saved fit.")
    assert elsewhere("calibrate", market="choosy", saved=True)["options"] == {"leave_out": ["s003"]}
    page.get_by_role("button", name="back").click()
    expect(page.locator("#fit circle")).to_have_count(8)


@pytest.mark.acceptance
def test_weeks_past_a_year_say_which_year_and_centers_have_their_names(atlanta):
    atlanta.show("forecast")
    atlanta.enter("Weeks", 60)
    weeks = atlanta.page.locator(".weekly tbody th").all_inner_texts()
    assert (weeks[0], weeks[52], len(set(weeks))) == ("36", "36, year 2", 60)
    text = atlanta.download("Download CSV").path().read_text("utf-8-sig")
    saved = {(r["center"], r["year"], r["week"]) for r in csv.DictReader(text.splitlines())}
    assert len(saved) == 120
    assert {center for center, *_ in saved} == {"Norcross", "Fulton Industrial"}


@pytest.mark.acceptance
def test_a_proposed_store_opens_on_the_day_that_is_typed(board, full):
    board.open("market=full&scn=store@41.6,-93.601").show("forecast")
    day = str(MONDAY + timedelta(weeks=140))
    at_once = board.figure("expected_orders", "#forecast")
    board.enter("New stores open", day)
    later = board.server.call("forecast_orders", **board.args(), opening_date=day)
    assert board.figure("expected_orders", "#forecast") == round(later["expected_orders"]) < at_once
