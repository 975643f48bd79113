"""The address holds the view, and `load_view` reads it."""

import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.dashboard import MARKUP, dashboard
from tests.support.markets import bakery


def test_a_copied_link_yields_the_same_totals_and_the_same_view(atlanta):
    page = atlanta.page
    atlanta.add("specialty", 0.58, 0.38)
    page.get_by_role("checkbox", name="Eastern European").check()
    atlanta.enter("Exact size", 1.5)
    atlanta.press("Close Avalon")
    atlanta.show("supply")
    atlanta.enter("Capacity factor for Norcross, Latin American", 1.5)
    atlanta.show("assumptions")
    atlanta.enter("Distance decay", 1.6)
    atlanta.enter("Substitution", 0.4)
    atlanta.show("demand")
    page.get_by_label("Segment").select_option("caribbean")
    page.get_by_role("checkbox", name="Competitors").uncheck()
    atlanta.enter("Find a place", "13089022501")
    expect(page.locator("#zone-card")).to_be_visible()

    link = atlanta.copied("Copy link")
    assert link == page.url
    loaded = atlanta.server.call("load_view", link=link)
    assert loaded["dropped"] == []
    assert loaded["args"]["substitution"] == 0.4
    assert loaded["view"] == {
        "mode": "specialty",
        "segment": "caribbean",
        "selected": "13089022501",
        "competitors": False,
        "budget": None,
    }
    atlanta.agrees_with(**loaded["args"])

    marker = atlanta.middle_of("#marker-0")
    page.reload()
    atlanta.agrees_with(**loaded["args"])
    assert atlanta.copied("Copy link") == link
    assert atlanta.middle_of("#marker-0") == marker
    atlanta.show("assumptions")
    expect(page.locator("#beta")).to_have_value("1.6")
    expect(page.locator("#legend")).to_contain_text("Caribbean")
    expect(page.locator("#zone-card")).to_contain_text("13089022501")


@pytest.mark.acceptance
def test_back_and_forward_step_through_the_views(riverton):
    page = riverton.page
    riverton.press("Close Old Town")
    riverton.layer("Our share")
    page.go_back()
    expect(page.get_by_role("combobox", name="Layer")).to_have_value("demand")
    riverton.agrees_with(market="riverton", remove=["b1"])
    page.go_back()
    expect(page.locator("#summary")).to_have_text("Baseline")
    riverton.agrees_with(market="riverton")
    page.go_forward()
    page.go_forward()
    expect(page.get_by_role("combobox", name="Layer")).to_have_value("share")
    riverton.agrees_with(market="riverton", remove=["b1"])


@pytest.mark.parametrize("name", ["a@b & c=d+e #1 100%", "left|right", "Café 甘い", MARKUP])
def test_any_name_survives_a_link_and_stays_text(riverton, name):
    riverton.open("market=riverton&mode=primary").add("shop")
    riverton.enter("Name", name)
    assert riverton.args()["add"][0]["name"] == name
    expect(riverton.page.locator("#proposed .name")).to_have_text(name)
    expect(riverton.page.locator("#legend")).to_contain_text(name)
    expect(riverton.page.locator("main img")).to_have_count(0)


def test_a_broken_link_loads_the_rest_says_what_it_dropped_and_loses_no_work(riverton):
    riverton.press("Close Old Town")
    link = "market=riverton&" + urlencode({"scn": f"kiosk@41.5,-93.65|{MARKUP}", "closed": "zz"})
    riverton.open(link)
    riverton.agrees_with(market="riverton", add=[{"type": "kiosk", "lat": 41.5, "lon": -93.65}])
    dropped = riverton.server.call("load_view", link=link)["dropped"]
    assert len(dropped) == 2
    lines = [f"{one['part']}: {one['reason']}" for one in dropped]
    expect(riverton.alert().locator("p")).to_have_text(lines)
    assert riverton.page.url.endswith(link)
    riverton.press("Dismiss")
    expect(riverton.alert()).to_have_count(0)
    riverton.press("Undo")
    riverton.agrees_with(market="riverton", remove=["b1"])


def test_a_link_that_cannot_be_read_at_all_leaves_the_view_alone(riverton):
    riverton.press("Close Old Town")
    riverton.open("scn=" + "x" * 1_000_000)
    expect(riverton.alert()).to_contain_text("This link could not be read.")
    riverton.agrees_with(market="riverton", remove=["b1"])


def test_a_markets_own_odd_names_stay_text_in_the_page_the_link_and_the_csv(riverton, web_home):
    folder = bakery(web_home / "markets" / "odd")
    store, center = "b,1|x", '=1+1:"dc"'
    (folder / "stores.csv").write_text(f'id,name,lon,lat\n"{store}",{MARKUP},-93.69,41.51\n')
    (folder / "centers.csv").write_text(
        'id,name,lon,lat,bread,cake\n"=1+1:""dc""",<b>Depot</b>,-93.6,41.5,20000,\n'
    )
    page = riverton.open("market=odd").page
    expect(page.locator("#labels .ours").first).to_have_text(MARKUP)
    riverton.show("supply")
    expect(page.locator("[data-load$=cake] strong")).to_have_text("No cap")
    riverton.enter("Capacity factor for <b>Depot</b>, Bread", 2)
    riverton.show("forecast")
    rows = riverton.download("Download CSV").path().read_text("utf-8-sig").splitlines()
    assert rows[1].startswith('36,"\'=1+1:""dc""",')
    riverton.show("stores")
    riverton.press(f"Close {MARKUP}")
    args = riverton.args()
    assert args["remove"] == [store]
    assert args["capacity_scale"] == [{"dc": center, "category": "bread", "factor": 2}]
    expect(page.locator("main img, main b")).to_have_count(0)


@pytest.mark.acceptance
def test_without_a_clipboard_or_webgl_the_rest_still_works(browser, server):
    with dashboard(browser, server) as board:
        board.page.add_init_script(
            """delete Navigator.prototype.clipboard;
            const real = HTMLCanvasElement.prototype.getContext;
            HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
                return kind === "2d" ? real.call(this, kind, ...rest) : null;
            };"""
        )
        board.open("market=riverton")
        assert board.colour_at(*board.spot(0.5, 0.5))[3] > 0
        board.press("Close Old Town")
        board.press("Copy for assistant")
        text = board.page.get_by_role("textbox", name="Tool arguments").input_value()
        assert json.loads(text) == {"market": "riverton", "remove": ["b1"]}
        board.agrees_with(**json.loads(text))
