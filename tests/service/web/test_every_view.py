"""Every tab, in each theme and at each size: axe, the keyboard, the layout, words and print."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.dashboard import dashboard, violations

pytestmark = pytest.mark.acceptance

LINKS = [
    "market=full&scn=store@41.6,-93.601&closed=s003&budget=1500000",
    "market=atlanta&budget=3000000",
    "market=houston",
]
SIZES = [(1280, 720), (1920, 1080), (768, 1024), (1024, 768)]
CODE = re.compile(
    r"`|(?<![\w-])--[a-z]|\bcandy [a-z]+ --|(?<![/\w])[a-z]+_[a-z_]+\b|\w\.(toml|csv|parquet)\b"
)
BOUNDED = "html, #toolbar, .scenario, .value, .panel-head, #side .scroll"
CONTROLS = "a[href], button, input, select, summary, [tabindex]"
_TABS = """async () => {
    const { app } = await import("/static/js/main.js");
    return app.questions.value.flatMap(({ tabs }) => tabs.map(({ id }) => id));
}"""
_SHOW = """async (id) => (await import("/static/js/main.js")).app.show(id)"""
_SPILLING = """all => all.filter(one => one.scrollWidth > one.clientWidth + 1)
    .map(one => one.id || one.className)"""
_WATCH_FOCUS = """all => {
    window.unreached = new Set(all);
    addEventListener("focusin", ({ target }) => unreached.delete(target));
    document.querySelector(".home").focus();
    unreached.delete(document.activeElement);
}"""


@pytest.fixture(params=LINKS, ids=lambda link: link.split("&")[0])
def views(request, browser, server, full):
    """A tab of the browser, and a way through the market's views."""
    with dashboard(browser, server) as board:
        board.open(request.param)

        def each():
            for tab in board.page.evaluate(_TABS):
                board.page.evaluate(_SHOW, tab)
                board.settled()
                yield tab

        yield board, each


def test_axe_finds_nothing_and_no_text_holds_a_code_name(views):
    board, each = views
    found = {}
    for tab in each():
        found[tab] = [match[0] for match in CODE.finditer(board.page.locator("body").inner_text())]
        for theme in ("dark", "light"):
            board.press(f"Use the {theme} theme")
            found[tab] += violations(board)
    assert len(found) > 4
    assert {tab: faults for tab, faults in found.items() if faults} == {}


def test_nothing_spills_at_any_size(views):
    board, each = views
    found = {}
    for tab in each():
        for width, height in SIZES:
            board.page.set_viewport_size({"width": width, "height": height})
            board.drawn()
            parts = board.page.locator(BOUNDED)
            found[tab, width] = parts.evaluate_all(_SPILLING)
    assert {view: parts for view, parts in found.items() if parts} == {}


def test_tab_reaches_every_control(views):
    board, each = views
    found = {}
    for tab in each():
        # Arrow keys move within radio buttons and tabs. A date takes a stop for each of its parts.
        skipped = "[tabindex='-1'], [type=radio], :disabled"
        controls = board.page.locator(f":is({CONTROLS}):visible:not({skipped})")
        controls.evaluate_all(_WATCH_FOCUS)
        for _ in range(controls.count() + 12):
            if board.page.evaluate("unreached.size"):
                board.page.keyboard.press("Tab")
        found[tab] = board.page.evaluate("[...unreached].map(one => one.outerHTML)")
    assert {tab: controls for tab, controls in found.items() if controls} == {}


def test_whatever_can_be_printed_is(views):
    board, each = views
    printed = set()
    for _ in each():
        offered = board.page.locator("#export-menu button:not([aria-disabled])").all_text_contents()
        for title in {text.strip()[10:] for text in offered if "Print the" in text} - printed:
            text = board.printed(title).locator("body").inner_text()
            assert [match[0] for match in CODE.finditer(text)] == [], title
            board.keys("Escape")
            expect(board.page.locator("#preview")).to_have_count(0)
            printed.add(title)
    assert printed
