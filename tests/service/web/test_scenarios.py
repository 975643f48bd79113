"""Saved scenarios and trade areas."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.support.dashboard import MARKUP, dashboard, number, violations
from tests.support.files import ROOT
from tests.support.servers import serving

KIOSK = {"type": "kiosk", "lat": 41.55, "lon": -93.62}
WITH_KIOSK = "market=riverton&scn=kiosk@41.55,-93.62"


def test_a_scenario_is_saved_compared_opened_deleted_and_put_back(riverton, saved):
    page = riverton.page
    riverton.server.call("save_scenario", market="riverton", name="Shut", remove=["b1"])
    riverton.open(WITH_KIOSK).press("Scenarios")
    riverton.enter("Save this scenario as", MARKUP)
    expect(page.locator("#saved .name")).to_have_text([MARKUP, "Shut"])
    assert saved()[MARKUP]["args"]["add"] == [KIOSK | {"segments": []}]
    page.get_by_role("combobox", name="Compare").select_option("Shut")
    both = riverton.server.call("compare_scenarios", market="riverton", a="Shut", b=MARKUP)
    assert riverton.settled().figure("change", "#comparison") == round(both["change"]["revenue"])
    assert violations(riverton) == []

    riverton.press(f"Delete {MARKUP}")
    expect(page.locator("#saved .name")).to_have_text(["Shut"])
    assert list(saved()) == ["Shut"]
    riverton.press("Put it back")
    expect(page.locator("#saved .name")).to_have_count(2)
    riverton.press("Open Shut")
    riverton.agrees_with(market="riverton", scenario="Shut")
    riverton.press("Undo")
    riverton.agrees_with(market="riverton", scenario=MARKUP)


def test_a_scenario_is_replaced_only_by_its_own_button(riverton, saved):
    riverton.server.call("save_scenario", market="riverton", name="North", remove=["b1"])
    riverton.open(WITH_KIOSK).press("Scenarios")
    riverton.enter("Save this scenario as", "north")
    expect(riverton.button("Replace it")).to_be_focused()
    assert saved()["North"]["args"]["remove"] == ["b1"]
    riverton.keys("Enter")
    expect(riverton.page.get_by_role("dialog")).to_contain_text("Saved “")
    assert [one["summary"] for one in saved().values()] == ["1 new store"]


def test_a_public_server_offers_nothing_that_writes(browser, server, web_home, saved):
    server.call("save_scenario", market="riverton", name="Shut", remove=["b1"])
    with serving("--public", CANDY_HOME=web_home) as public, dashboard(browser, public) as board:
        board.open("market=riverton").press("Scenarios")
        expect(board.page.locator("dialog button")).to_have_text(["", "Open"])
        board.press("Open Shut")
        board.agrees_with(market="riverton", remove=["b1"])


@pytest.mark.parametrize(("button", "store"), [("Midtown", "s1"), ("Edit New store A", "new-0")])
def test_a_store_shows_its_trade_areas_and_their_kind_of_distance(atlanta, button, store):
    page = atlanta.open("scn=general@33.87,-84.33").page
    page.locator("#side").get_by_role("button", name=button).first.click()
    found = atlanta.settled().server.call("drive_time_areas", store=store, **atlanta.args())
    people = page.locator("#areas [data-figure=people]")
    expect(people).to_have_text([f"{area['population']:,.0f}" for area in found["areas"]])
    demands = page.locator("#areas [data-figure=demand]").all()
    assert [number(one.get_attribute("title")) for one in demands] == [
        round(area["demand"]) for area in found["areas"]
    ]
    expect(page.locator("#areas")).to_contain_text("straight lines at 40 km/h")
    expect(page.locator("#rings .area")).to_have_count(3)
    shown = atlanta.server.call("load_view", link=page.url)["view"]
    assert shown.get("store") == (store if store == "s1" else None)


def test_a_plan_with_every_kind_of_change_is_shown_linked_and_saved_whole(shared, web_home):
    folder = shutil.copytree(ROOT / "tests/markets/format-1", web_home / "markets" / "mill")
    board, page, server, mill = shared, shared.page, shared.server, {"market": folder.name}
    plan = {
        "add": [KIOSK | {"segments": ["nordic"], "year": 2, "replaces": "b2"}],
        "exits": [{"id": "b2", "year": 2, "exit_cost": 5000}],
        "add_capacity": [{"dc": "hub", "category": "bread", "weekly": 900, "name": "Oven"}],
        "add_competitors": [{"lon": -93.68, "lat": 41.51, "name": MARKUP}],
        "remove_competitors": ["r1"],
        "discount_rate": 0.05,
    }
    try:
        first = server.call("save_scenario", **mill, name="Plan", **plan)
        board.start_over("market=mill").press("Scenarios")
        board.press("Open Plan")
        npv = board.reload().agrees_with(**mill, scenario="Plan")["cash"]["npv"]
        assert board.figure("npv", "#returns") == round(npv)
        names = ["Station", "Oven", "Rival", MARKUP, "Discount rate 5%"]
        expect(page.locator("#changes .name")).to_have_text(names)
        expect(page.locator("#markers .competitor")).to_have_count(2)
        expect(page.locator("#summary")).to_contain_text("1 capacity change, 2 competitor changes")
        assert violations(board) == []

        board.press("Scenarios")
        board.enter("Save this scenario as", "Copy")
        expect(page.locator("#saved .name")).to_have_text(["Copy", "Plan"])
        copy = server.call("list_scenarios", **mill)["scenarios"][0]
        assert (copy["args"], copy["terms"]) == (first["args"], first["terms"])
        board.keys("Escape")
        for name in names:
            board.press(f"Remove {name}")
        board.agrees_with(**mill, add=plan["add"])
        assert "terms" not in page.url
        board.check_clean()
    finally:
        board.start_over("market=riverton")
        shutil.rmtree(folder)
