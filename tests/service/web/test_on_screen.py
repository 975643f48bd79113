"""A click acts once, and what is shown, saved or exported is what is on screen, from one build."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import open_tab
from tests.support.chains import small_chain
from tests.support.dashboard import content_of, exported, marked, rows

KIOSKS = "market=riverton&scn=kiosk@41.55,-93.62|kiosk@41.52,-93.66@@@Mill|shop@41.5,-93.62"
_ROWS = "rows => rows.map(({ children }) => [children[0].innerText, children[1].firstChild.data])"
_DASHBOARD_COLOURS = """async () => {
    const { values, scale } = (await import("/static/js/main.js")).app.zones.colours.value;
    return values.map((store) => `rgb(${scale.color(store).join(", ")})`);
}"""
_FILE_COLOURS = """() => {
    const { data, getFillColor } = candyMap.props.layers[0].props;
    return data.features.map((_, index) => `rgb(${getFillColor(_, { index }).join(", ")})`);
}"""
_WATCH_BUILDS = """async () => {
    const { feeds, market } = (await import("/static/js/main.js")).app;
    const drawn = [market, ...feeds.all.flatMap(({ feed, anyBuild }) => (anyBuild ? [] : feed))];
    window.mostBuilds = 0;
    new MutationObserver(() => {
        const builds = new Set(drawn.flatMap(({ value }) => value?.build ?? []));
        mostBuilds = Math.max(mostBuilds, builds.size);
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
}"""


def legend_of(page):
    """The colour of each of the legend's classes, by its label."""
    classes = page.locator("#legend ul:not(.kinds) li")
    pairs = "rows => rows.map(row => [row.textContent, row.firstChild.style.backgroundColor])"
    return dict(classes.evaluate_all(pairs))


def test_a_double_click_removes_or_adds_one_store_but_undoes_two_steps(board):
    board.open(f"{KIOSKS}&sel=z05").show("stores")
    board.double_click("Remove New store A")
    assert [store["type"] for store in board.args()["add"]] == ["kiosk", "shop"]
    board.double_click("Add a Patisserie store here")
    assert [store["type"] for store in board.args()["add"]] == ["kiosk", "shop", "patisserie"]
    board.double_click("Undo")
    assert [store["type"] for store in board.args()["add"]] == ["kiosk", "kiosk", "shop"]
    board.double_click("Close Old Town")
    assert board.args()["remove"] == ["b1"]

    board.button("Add a Kiosk store here").focus()
    for _ in range(3):
        board.page.keyboard.down("Enter")
    board.page.keyboard.up("Enter")
    assert len(board.settled().args()["add"]) == 4


def test_a_double_click_saves_or_deletes_one_scenario_which_can_be_put_back(board, saved):
    for name in ("A", "B"):
        board.server.call("save_scenario", market="riverton", name=name, remove=["b1"])
    board.open(KIOSKS).press("Scenarios")
    board.page.get_by_label("Save this scenario as").fill("C")
    board.double_click("Save")
    expect(board.page.locator("#saved .name")).to_have_text(["A", "B", "C"])
    board.double_click("Delete A", lambda: not board.button("Delete A").count())
    assert list(saved()) == ["B", "C"]
    board.double_click("Put it back")
    expect(board.page.locator("#saved .name")).to_have_text(["A", "B", "C"])
    writes = [name for name, _ in board.asked if name in ("save_scenario", "delete_scenario")]
    assert writes == ["save_scenario", "delete_scenario", "save_scenario"]


def test_only_the_assumption_that_was_changed_is_kept(board, saved):
    board.open("market=riverton&mode=share").show("assumptions")
    board.enter("Reach in km", 7)
    board.enter("Distance decay", 1.5)
    board.press("Undo")
    only = {"market": "riverton", "max_km": 7}
    empty = {"add": [], "remove": [], "capacity_scale": []}
    assert board.args() == only | empty
    assert [args for name, args in board.asked if name == "what_if"][-1] == only
    board.press("Scenarios")
    board.enter("Save this scenario as", "Farther")
    expect(board.page.locator("#saved .name")).to_have_text(["Farther"])
    assert saved()["Farther"]["args"] == only | empty


def test_a_link_with_every_assumption_keeps_them(board):
    every = board.server.call("describe_market", market="riverton")["defaults"] | {"beta": 1.5}
    board.open("market=riverton&p=" + ",".join(map(str, every.values()))).show("stores")
    board.press("Close Old Town")
    assert every.items() <= board.args().items()
    board.agrees_with(market="riverton", remove=["b1"], beta=1.5)


@pytest.fixture(scope="module")
def busy_map(shared, twelve, browser):
    """A view with all that a map can hold: what the screen showed, and its export, opened."""
    tab = shared.start_over("market=riverton", width=1024, height=640)
    stores = "store@41.6,-93.6|store@41.52,-93.66@@@Mill"
    tab.open(f"market=twelve&scn={stores}&budget=1000000&mode=primary&comp=0&store=s001")
    seen = {"planned": rows(tab, ".picks li"), "legend": legend_of(tab.page)}
    tab.show("stores")
    seen["proposed"] = rows(tab, "#proposed li")
    tab.show("sites")
    seen["site"] = rows(tab, "#sites [data-site]")
    seen["colours"] = tab.page.evaluate(_DASHBOARD_COLOURS)
    seen["layers"] = tab.server.call("layers", **tab.args())
    saved = tab.download("Map as a web page").path()
    file = saved.rename(saved.with_suffix(".html"))
    with open_tab(browser, file.as_uri(), width=800, height=400) as opened:
        opened.page.wait_for_selector("#map[data-drawn=primary]")
        yield seen, opened.page
        assert (opened.errors, opened.blocked) == ([], [])


@pytest.mark.acceptance
def test_the_exported_map_has_the_marks_names_and_switches_that_were_on_screen(busy_map):
    seen, page = busy_map
    assert seen["proposed"] == [("A", "New store A"), ("B", "Mill")]
    assert (len(seen["planned"]), len(seen["site"])) == (2, 3)
    for kind in ("proposed", "planned", "site"):
        assert [tuple(row) for row in page.locator(f"#{kind} button").evaluate_all(_ROWS)] == seen[
            kind
        ]
    expect(page.locator("#switches [name=competitor]")).not_to_be_checked()
    expect(page.locator("#switches")).to_contain_text("minutes from s001")


def test_with_over_nine_stores_none_shares_a_colour_that_the_legend_names(busy_map):
    seen, page = busy_map
    added = {"new-0": "New store A", "new-1": "Mill"}
    names = [*(added.get(store, store) for store in seen["layers"]["stores"]), None]
    stores = [names[store] for store in seen["layers"]["primary"]]
    in_file = {re.sub(r"^[AB]\. ", "", name): colour for name, colour in legend_of(page).items()}
    assert list(in_file) == list(seen["legend"])
    for legend, colours in (
        (seen["legend"], seen["colours"]),
        (in_file, page.evaluate(_FILE_COLOURS)),
    ):
        named = {name: colour for name, colour in legend.items() if name in stores}
        assert len(named) == 9
        assert set(added.values()) < set(named)
        assert f"{len(set(stores) - {None}) - 9} other stores" in legend
        for name, colour in named.items():
            assert {one for one, own in zip(stores, colours, strict=True) if own == colour} == {
                name
            }


def test_a_plan_that_is_being_redone_is_exported_and_saved_once_it_is_ready(board, saved):
    page = board.open("market=riverton&budget=400000").page
    old = rows(board, ".picks li")
    board.show("stores")
    held = board.hold("find_sites")
    board.button("Close Old Town").click()
    with page.expect_download() as coming:
        board.button("Map as a web page").click()
        board.button("Scenarios").click()
        page.get_by_label("Save this scenario as").fill("Moved")
        board.button("Save").click()
        expect(page.get_by_role("dialog")).to_contain_text("Waiting for the plan")
        board.wait_for(lambda: held)
        page.unroute_all()
    expect(page.locator("#saved .name")).to_have_text(["Moved"])
    board.keys("Escape")
    board.show("plan")
    new = rows(board, ".picks li")
    assert marked(content_of(coming.value), "number") == new != old
    plan = board.server.call("find_sites", market="riverton", remove=["b1"], budget=4e5)
    points = {(store["lon"], store["lat"]) for store in saved()["Moved"]["args"]["add"]}
    assert points == {(pick["lon"], pick["lat"]) for pick in plan["picks"]}


@pytest.mark.acceptance
@pytest.mark.parametrize("layer", ["overlay", "open"])
def test_the_exported_cells_are_those_listed_when_served_ones_are_left_out(board, layer):
    dense = "w=pop_density_km2:1,n_shops_ring1:0"  # the default weights shun served cells anyway
    with_served = rows(board.open(f"market=twelve&screen={layer}&{dense}"), "#scouted li")[:10]
    board.page.get_by_label("Leave out cells").check()
    listed = rows(board.settled(), "#scouted li")[:10]
    shared_places = [(place.removeprefix("="), name) for place, name in listed]
    assert marked(exported(board), "number") == shared_places
    assert listed != with_served


@pytest.mark.parametrize("more", ["", "&free=1"])
def test_a_look_alikes_card_has_its_rows_score_and_rank_and_says_why(board, more):
    cell = board.server.call("overlay_suitability", market="twelve", top_n=30)["hexes"][-1]["h3"]
    page = board.open(f"market=twelve&screen=open&like={cell}{more}").page
    row = page.locator("#scouted button").nth(1)
    row.click()
    card = board.settled().page.locator("#cell-card")
    score = row.locator(".amount").inner_text()
    line = card.get_by_role("row", name="Look-alikes").get_by_role("cell")
    expect(line).to_have_text(["Look-alikes", score, "2"])
    expect(card).to_contain_text(row.get_attribute("title"))


@pytest.mark.acceptance
def test_after_a_rebuild_no_two_panels_show_different_builds(board, web_home, elsewhere):
    folder = small_chain(web_home / "markets" / "changing", stores=3)

    def rebuild(seed):
        small_chain(folder, stores=3, seed=seed)
        elsewhere("describe_market", market="changing")

    rebuild(1)
    page = board.open("market=changing&screen=overlay").page
    page.evaluate(_WATCH_BUILDS)
    old = rows(board, "#scouted li")
    rebuild(2)
    page.locator("#scouted button").first.click()
    best = board.settled().server.call("overlay_suitability", market="changing", top_n=20)["hexes"]
    assert [name for _, name in rows(board, "#scouted li")] == [cell["label"] for cell in best]
    assert rows(board, "#scouted li") != old

    board.show("stores")
    rebuild(3)
    board.button("Map as a web page").click()
    expect(board.alert()).to_contain_text("The market was rebuilt")
    board.press("Dismiss")
    now = board.agrees_with(market="changing")
    assert now["build"] in exported(board)["made"]
    assert page.evaluate("mostBuilds") == 1
