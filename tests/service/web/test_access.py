"""By keyboard, by touch, in light and dark, on a small screen and on a tablet."""

import pytest
from playwright.sync_api import expect

from tests.support.dashboard import dashboard, violations

BUSY = "scn=specialty@33.95,-84.13&closed=s1&cap=dc-east:*=0.5&p=,,,,,1.5,,,&sel=13089022501"
CONTROLS = "button, input, select, summary, [tabindex]"


def tab_to(board, target):
    """Press Tab until the target has the focus."""
    handle = target.element_handle()
    for _ in range(150):
        if handle.evaluate("one => one === document.activeElement"):
            return
        board.page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


@pytest.mark.parametrize("scheme", ["light", pytest.param("dark", marks=pytest.mark.acceptance)])
def test_axe_finds_nothing_in_any_state(atlanta, scheme):
    page = atlanta.page
    page.emulate_media(color_scheme=scheme)
    atlanta.open(f"{BUSY}&unknown=1").press("Edit New store A")
    page.get_by_label("Find a place").fill("dec")
    expect(page.get_by_role("listbox")).to_be_visible()
    assert violations(atlanta) == []
    atlanta.open(f"{BUSY}&budget=1500000").show("forecast")
    assert violations(atlanta) == []
    atlanta.show("plan")
    atlanta.press("Discard")
    atlanta.show("assumptions")
    atlanta.enter("Distance decay", 50)
    assert violations(atlanta) == []
    atlanta.keys("Tab", "Control+z")
    atlanta.show("supply")
    assert violations(atlanta) == []
    page.get_by_role("button", name="caveats").click()
    assert violations(atlanta) == []


@pytest.mark.acceptance
def test_the_theme_follows_the_system_until_it_is_chosen(riverton):
    body = riverton.page.locator("body")
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")
    riverton.page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", "rgb(24, 28, 36)")
    riverton.press("Use the light theme")
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")
    riverton.press("Use the dark theme")


def test_tab_reaches_every_control(atlanta):
    page = atlanta.open(BUSY).page
    atlanta.press("Edit New store A")
    # Arrow keys move within radio buttons and tabs.
    controls = page.locator(f":is({CONTROLS}):visible:not([tabindex='-1'], [type=radio])")
    controls.evaluate_all(
        """all => {
            window.unreached = new Set(all);
            addEventListener("focusin", ({ target }) => unreached.delete(target));
        }"""
    )
    atlanta.keys(*["Tab"] * (controls.count() + 4))
    assert page.evaluate("[...unreached].map(one => one.outerHTML)") == []


@pytest.mark.acceptance
def test_a_whole_session_by_keyboard(riverton):
    page = riverton.page
    tab_to(riverton, page.get_by_label("Find a place"))
    page.keyboard.type("z06")
    riverton.keys("Enter")
    expect(page.locator("#zone-card")).to_contain_text("z06")
    tab_to(riverton, page.get_by_role("combobox", name="Layer"))
    riverton.keys("ArrowDown")
    expect(page.locator("#legend")).to_contain_text("Our share")
    tab_to(riverton, page.locator("#surface"))
    riverton.keys("Escape")
    expect(page.locator("#zone-card")).to_have_count(0)
    riverton.keys("Enter")
    expect(page.locator("#zone-card")).to_contain_text("z06")

    tab_to(riverton, riverton.button("Add kiosk"))
    riverton.keys("Enter", "+", "ArrowRight", "Enter")
    [placed] = riverton.args()["add"]
    assert placed["lat"] == 41.525
    assert -93.64 < placed["lon"] < -93.63
    expect(page.locator("#marker-0")).to_be_focused()
    riverton.keys("Shift+ArrowUp")
    [moved] = riverton.args()["add"]
    assert moved["lat"] > placed["lat"]
    riverton.agrees_with(market="riverton", add=[moved])
    riverton.keys("ArrowUp", "ArrowUp", "Control+z")
    assert riverton.args()["add"] == [placed]
    riverton.keys("Delete")
    assert riverton.args()["add"] == []

    tab_to(riverton, page.locator("#ask-plan"))
    riverton.keys("Enter")
    tab_to(riverton, page.get_by_label("Budget"))
    page.keyboard.type("500k")
    riverton.keys("Enter")
    tab_to(riverton, riverton.button("Adopt this plan"))
    riverton.keys("Enter")
    plan = riverton.server.call("find_sites", market="riverton", budget="500k")
    riverton.agrees_with(market="riverton", add=plan["add"])
    expect(page.get_by_role("tab", name="Stores")).to_be_focused()


def fits(board):
    """The page does not scroll, the map has room, and the top row's parts do not overlap."""
    page, window = board.page, board.page.viewport_size
    extent = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
    assert page.evaluate(extent) == [window["width"], window["height"]]
    surface = page.locator("#surface").bounding_box()
    assert min(surface["width"], surface["height"]) > 360
    spilling = "all => all.filter(one => one.scrollWidth > one.clientWidth + 1).map(String)"
    assert page.locator("#toolbar, .scenario, .value, .panel-head").evaluate_all(spilling) == []


def test_it_fits_1280_by_720(atlanta):
    fits(atlanta.open(BUSY))
    for last in ("#explore input", ".scenario button", "#zone-card button"):
        expect(atlanta.page.locator(last).last).to_be_in_viewport(ratio=0.99)


@pytest.mark.acceptance
def test_the_scenarios_summary_is_whole_at_1280(atlanta):
    summary = atlanta.page.locator("#summary")
    expect(summary).to_have_text("Baseline")
    assert summary.evaluate("one => one.scrollWidth <= one.clientWidth")


@pytest.mark.acceptance
def test_it_fits_a_tablet_either_way_up_and_works_by_touch(browser, server):
    with dashboard(browser, server, width=768, height=1024, has_touch=True) as board:
        page = board.open(BUSY).page
        fits(board)
        board.button("Close the zone's card").tap()
        board.button("Add general").tap()
        board.drawn()
        page.touchscreen.tap(*board.spot(0.7, 0.7))
        expect(page.locator("#marker-1")).to_be_visible()
        x, y = board.middle_of("#marker-1")
        finger = page.context.new_cdp_session(page)
        for kind, up in (("touchStart", 0), ("touchMove", 30), ("touchMove", 60), ("touchEnd", 60)):
            points = [] if kind == "touchEnd" else [{"x": x, "y": y - up}]
            finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        board.wait_for(lambda: "mode=share" in page.url)
        assert board.middle_of("#marker-1") == pytest.approx((x, y - 60), abs=1)
        board.agrees_with(**board.args())
        assert violations(board) == []
        page.set_viewport_size({"width": 1024, "height": 768})
        fits(board)
