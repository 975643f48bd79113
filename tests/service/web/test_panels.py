"""Each thing that a planner does in the panels, with the page's figures held against the API."""

import csv
import json
import math

import pytest
from playwright.sync_api import expect

from service.core.formatting import dollars, short_dollars
from tests.support import flawed_markets
from tests.support.dashboard import number

BROOKHAVEN = {"type": "general", "lat": 33.87, "lon": -84.33}
WITH_BROOKHAVEN = "scn=general@33.87,-84.33"


def test_it_opens_on_the_baseline_with_its_caveats(atlanta):
    result = atlanta.agrees_with()
    expect(atlanta.page.locator("#summary")).to_have_text("Baseline")
    spend = atlanta.page.locator("#outcome [data-figure=market]")
    expect(spend).to_have_text(short_dollars(result["scenario"]["market"]))
    expect(spend).to_have_attribute("title", dollars(result["scenario"]["market"]))
    expect(atlanta.page).to_have_title("Metro Atlanta · Candy Engine")
    atlanta.press(f"Example data, {len(result['caveats'])} caveats")
    worded = atlanta.server.http.post("/api/what_if/words", json={}).json()["result"]
    for note in worded["caveats"] + worded["sources"] + worded["checks"]:
        expect(atlanta.page.get_by_role("dialog")).to_contain_text(note["message"])


def test_a_store_closes_and_reopens(atlanta):
    atlanta.press("Close Midtown")
    result = atlanta.agrees_with(remove=["s1"])
    gained = result["breakdown"]["competitors"] - result["baseline_breakdown"]["competitors"]
    assert atlanta.figure("competitors-change") == round(gained) > 0
    for heir in ("to_our_stores", "to_competitors", "to_outside"):
        assert atlanta.figure(heir, ".editor") == round(result["closed_stores"][0][heir])
    expect(atlanta.page.locator("#summary")).to_have_text("1 closed")
    expect(atlanta.page.get_by_role("img", name="Midtown: closed")).to_be_visible()
    atlanta.press("Reopen Midtown")
    atlanta.agrees_with()


def test_a_store_is_added_where_the_map_is_clicked_then_edited_and_removed(atlanta):
    atlanta.add("general", 0.47, 0.36)
    assert atlanta.middle_of("#marker-0") == pytest.approx(atlanta.spot(0.47, 0.36), abs=1)
    [store] = atlanta.args()["add"]
    atlanta.agrees_with(add=[store])
    atlanta.enter("Exact size", 2.5)
    atlanta.page.get_by_label("Size", exact=True).press("ArrowLeft")
    atlanta.enter("Name", "Riverside")
    atlanta.enter("Latitude", 33.9)
    atlanta.page.get_by_label("Supplied by").select_option(label="Norcross")
    store |= {"size": 2.4, "name": "Riverside", "lat": 33.9, "dc": "dc-east"}
    [diversion] = atlanta.agrees_with(add=[store])["new_stores"]
    assert atlanta.args()["add"] == [store]
    for source in ("from_our_stores", "from_competitors", "from_outside"):
        assert atlanta.figure(source, ".editor") == round(diversion[source])
    atlanta.press("Remove Riverside")
    atlanta.agrees_with()
    expect(atlanta.page.locator("#marker-0")).to_have_count(0)


def test_typing_and_the_focus_survive_an_answer_that_redraws_the_panel(board):
    page = board.open("market=riverton&scn=kiosk@41.52,-93.68").page
    board.press("Edit New store A")
    before, held = board.figure("revenue"), board.hold("what_if")
    board.button("Close Old Town").click()
    board.wait_for(lambda: held)
    name = page.get_by_label("Name", exact=True)
    name.press_sequentially("Mll")
    name.press("ArrowLeft")
    name.press("ArrowLeft")
    held[0].fallback()
    page.unroute_all()
    assert board.settled().figure("revenue") != before
    board.keys("i", "Enter")
    assert board.args()["add"][0]["name"] == "Mill"
    expect(name).to_be_focused()
    board.press("Undo")
    expect(name).to_have_value("")


@pytest.mark.acceptance
def test_a_specialty_store_starts_with_the_segments_in_reach(atlanta):
    atlanta.add("specialty", 0.58, 0.38)
    [store] = atlanta.args()["add"]
    carried = atlanta.agrees_with(add=[store])["stores"][-1]["segments"]
    expect(atlanta.page.locator(".editor :checked[type=checkbox]")).to_have_count(len(carried))
    atlanta.page.get_by_role("checkbox", name="Latin American").click()
    atlanta.agrees_with(add=[store | {"segments": [one for one in carried if one != "latam"]}])


def test_undo_and_redo_step_through_the_work_and_even_a_reset(atlanta):
    atlanta.open(WITH_BROOKHAVEN)
    atlanta.press("Close Avalon")
    atlanta.layer("Uncaptured")
    atlanta.press("Reset")
    atlanta.agrees_with()
    atlanta.press("Undo")
    atlanta.agrees_with(add=[BROOKHAVEN], remove=["s4"])
    atlanta.keys("Control+z")
    atlanta.agrees_with(add=[BROOKHAVEN])
    expect(atlanta.page.get_by_role("combobox", name="Layer")).to_have_value("uncaptured")
    atlanta.press("Redo")
    atlanta.agrees_with(add=[BROOKHAVEN], remove=["s4"])


@pytest.mark.acceptance
def test_a_plan_is_made_for_profit(atlanta):
    atlanta.show("plan")
    atlanta.press("Most profit")
    atlanta.enter("Budget", "3M")
    plan = atlanta.server.call("find_sites", budget=3e6, objective="profit")
    assert atlanta.figure("gain", "#plan") == round(plan["profit"])
    expect(atlanta.page.locator(".headline")).to_contain_text("profit a year")


def test_a_plan_shows_quick_picks_then_the_proven_ones_and_is_adopted(atlanta):
    page, brief = atlanta.page, {"add": [BROOKHAVEN], "budget": 4e6}
    atlanta.open(WITH_BROOKHAVEN).show("plan")
    held = atlanta.hold("find_sites", lambda args: args["effort"] == "normal")
    page.get_by_label("Budget").fill("$4m")
    atlanta.button("Find sites").click()
    atlanta.wait_for(lambda: held)
    quick = atlanta.server.call("find_sites", **brief, effort="quick")
    assert atlanta.figure("gain", "#plan") == round(quick["gain"])
    expect(page.locator("#markers .pick")).to_have_count(len(quick["picks"]))
    expect(page.locator(".proof")).to_have_count(0)

    held[0].fallback()
    plan = atlanta.settled().server.call("find_sites", **brief)
    assert atlanta.figure("gain", "#plan") == round(plan["gain"])
    gains = [number(gain.get_attribute("title")) for gain in page.locator(".picks .delta").all()]
    assert gains == sorted((round(pick["marginal_gain"]) for pick in plan["picks"]), reverse=True)
    expect(page.locator("#markers .pick")).to_have_text([f"{n}" for n in range(len(gains), 0, -1)])
    gap = (
        f"within {math.ceil(plan['gap'] * 1e4) / 1e4:.2%} of" if plan["gap"] else "Proven the best"
    )
    expect(page.locator(".proof")).to_contain_text(gap)
    # The page names in plain words the rules that the bound leaves out.
    assert page.locator(".proof").get_attribute("title").startswith(plan["proof"].split(". ")[0])

    budgets = [1e6, 2e6, 3e6, 4e6, 6e6, 8e6]
    curve = atlanta.server.call("budget_curve", add=[BROOKHAVEN], budgets=budgets)
    expected = [plan if point["budget"] == 4e6 else point for point in curve["points"]]
    dots = [text.split(" gains ") for text in page.locator(".dot title").all_text_contents()]
    assert [number(budget) for budget, _ in dots] == budgets
    assert [gain for _, gain in dots] == [short_dollars(point["gain"]) for point in expected]

    ranks = [pick["rank"] for pick in plan["picks"]]
    page.locator(".picks button").first.click()
    atlanta.press("Show its zone")
    expect(page.locator("#zone-card")).to_contain_text(plan["picks"][ranks.index(1)]["geoid"])
    atlanta.press("Adopt this plan")
    best_first = [plan["add"][1 + ranks.index(rank)] for rank in sorted(ranks)]
    adopted = atlanta.agrees_with(add=[BROOKHAVEN, *best_first])
    assert adopted["scenario"] == pytest.approx(plan["after"])
    assert atlanta.figure("calendar_revenue-change") == round(adopted["change"]["calendar_revenue"])
    expect(page.locator("#markers .pick")).to_have_count(0)
    expect(page.locator("#markers .proposed")).to_have_count(len(plan["add"]))


def test_a_budget_that_is_no_amount_or_buys_nothing_says_so(riverton):
    riverton.show("plan")
    riverton.enter("Budget", "plenty")
    expect(riverton.page.get_by_role("alert")).to_have_text("Give dollars, such as 10M or 750k.")
    assert "find_sites" not in dict(riverton.asked)
    riverton.enter("Budget", "1,000")
    expect(riverton.page.locator("#plan")).to_contain_text("below the cheapest store")
    expect(riverton.button("Adopt this plan")).to_be_disabled()
    riverton.press("Discard")
    assert "budget" not in riverton.page.url


def test_a_plan_on_show_follows_the_scenario(riverton):
    riverton.open("market=riverton&budget=500000").show("stores")
    riverton.press("Close Old Town")
    riverton.show("plan")
    plan = riverton.server.call("find_sites", market="riverton", remove=["b1"], budget=5e5)
    assert riverton.figure("gain", "#plan") == round(plan["gain"])


@pytest.mark.acceptance
def test_load_is_shown_past_capacity_and_factors_change_it(atlanta):
    atlanta.show("supply")
    atlanta.enter("Capacity factor for Norcross, Traditional", 0.25)
    atlanta.enter("Capacity factor for Fulton Industrial, all categories", 2)
    scales = [
        {"dc": "dc-east", "category": "traditional", "factor": 0.25},
        {"dc": "dc-west", "category": "*", "factor": 2},
    ]
    for load in atlanta.agrees_with(capacity_scale=scales)["centers"]:
        cell = atlanta.page.locator(f"[data-load='{load['dc']}:{load['category']}'] strong")
        assert cell.inner_text() == f"{load['weekly_need'] / load['capacity']:.0%}"
    expect(atlanta.page.locator("td.over strong")).to_have_text("242%")
    best = atlanta.server.call("capacity_value", capacity_scale=scales)["centers"][0]
    expect(atlanta.page.locator(".advice")).to_contain_text(
        f"{short_dollars(best['value'])} a year"
    )
    atlanta.enter("Capacity factor for Norcross, Traditional", -1)
    assert atlanta.args()["capacity_scale"] == scales
    atlanta.enter("Capacity factor for Norcross, Traditional", 0)
    expect(atlanta.page.locator("td.over strong")).to_have_text("Shut")


def test_the_forecast_as_chart_table_and_csv(atlanta):
    atlanta.open(WITH_BROOKHAVEN).show("forecast")
    for settings in ({"start_week": 48, "outage_probability": 0.1}, {}):
        atlanta.enter("From week", settings.get("start_week", 36))
        atlanta.enter("Outage %", settings.get("outage_probability", 0.03) * 100)
        orders = atlanta.server.call("forecast_orders", add=[BROOKHAVEN], **settings)
        for name in ("expected_orders", "expected_lost", "lost_to_peaks", "lost_to_outages"):
            assert atlanta.figure(name, "#forecast") == round(orders[name])
    weeks = orders["weeks"]
    expect(atlanta.page.locator(".orders .spot")).to_have_count(len(weeks))
    cells = [number(text) for text in atlanta.page.locator(".weekly td").all_text_contents()]
    in_order = sorted(weeks, key=lambda row: ((row["week"] - 36) % 52, row["dc"]))
    assert cells == [round(row[key]) for row in in_order for key in ("mean", "peak")]
    text = atlanta.download("Download CSV").path().read_text("utf-8-sig")
    for saved, row in zip(csv.DictReader(text.splitlines()), weeks, strict=True):
        assert (int(saved["week"]), saved["dc"]) == (row["week"], row["dc"])
        amounts = [float(saved["mean"]), float(saved["peak"])]
        assert amounts == pytest.approx([row["mean"], row["peak"]], abs=0.006)


@pytest.mark.acceptance
def test_with_a_history_the_forecast_starts_after_it_and_has_a_range(board, web_home, elsewhere):
    flawed_markets.six_old_months(web_home / "markets" / "young")
    weeks = elsewhere("forecast_orders", market="young")["weeks"]
    board.open("market=young").show("forecast")
    expect(board.page.get_by_label("From week")).to_have_value("28")
    expect(board.page.locator(".weekly tbody th").first).to_have_text("Jul 8, 2019")
    expect(board.page.locator(".orders path.band")).to_have_count(1)
    cells = [number(text) for text in board.page.locator(".weekly td").all_text_contents()]
    assert cells == [round(row[key]) for row in weeks for key in ("mean", "p10", "p90")]
    text = board.download("Download CSV").path().read_text("utf-8-sig")
    saved = [(row["date"], float(row["p90"])) for row in csv.DictReader(text.splitlines())]
    assert saved == [(row["date"], pytest.approx(row["p90"], abs=0.006)) for row in weeks]


@pytest.mark.acceptance
def test_the_assumptions_are_explained_set_and_restored(atlanta):
    atlanta.show("assumptions")
    market = atlanta.server.call("describe_market")
    wanted = {name: round(value * 1.25, 4) or 0.4 for name, value in market["defaults"].items()}
    for name, value in wanted.items():
        box = atlanta.page.locator(f"#{name}")
        expect(box).to_have_accessible_description(market["assumptions"][name]["meaning"])
        box.fill(str(value))
        box.press("Enter")
    atlanta.agrees_with(**wanted)
    assert wanted.items() <= atlanta.args().items()
    expect(atlanta.page.locator("#summary")).to_have_text("10 assumptions changed")
    atlanta.page.get_by_label("Reach in km slider").press("ArrowRight")
    atlanta.agrees_with(**wanted | {"max_km": 11})
    atlanta.press("Restore defaults")
    atlanta.agrees_with()


@pytest.mark.acceptance
def test_the_panel_can_be_hidden_to_leave_the_map(atlanta):
    page = atlanta.page
    atlanta.press("Hide the panel")
    expect(page.locator("#side")).to_be_hidden()
    assert page.locator("#map").bounding_box()["width"] == 1280
    atlanta.press("Show the panel")
    expect(page.locator("#side")).to_be_visible()


def test_the_arguments_for_an_assistant_give_the_same_figures(atlanta):
    atlanta.open(f"{WITH_BROOKHAVEN}&closed=s2&cap=dc-east:*=0.5&p=,,,,,1.5,,,")
    args = json.loads(atlanta.copied("Copy for assistant"))
    assert set(args) == {"market", "beta", "add", "remove", "capacity_scale"}
    atlanta.agrees_with(**args)


@pytest.mark.acceptance
def test_another_market_brings_its_own_formats_and_lacks_what_it_lacks(atlanta):
    page = atlanta.page
    atlanta.press("Close Avalon")
    page.get_by_role("combobox", name="Market").select_option("riverton")
    atlanta.agrees_with(market="riverton")
    expect(page.locator(".adders button")).to_have_text(["Add shop", "Add kiosk", "Add patisserie"])
    atlanta.show("demand")
    expect(page.get_by_role("radio")).to_have_count(4)
    expect(page.get_by_label("Segment")).to_have_count(0)
    atlanta.show("supply")
    expect(page.locator("#side")).to_contain_text("no centers")
    atlanta.show("stores")
    atlanta.add("kiosk", 0.5, 0.3)
    assert atlanta.agrees_with(**atlanta.args())["stores"][-1]["size"] == 0.4
    atlanta.show("forecast")
    orders = atlanta.server.call("forecast_orders", **atlanta.args())
    assert atlanta.figure("expected_orders", "#forecast") == round(orders["expected_orders"])
    atlanta.press("Undo")
    atlanta.press("Undo")
    atlanta.agrees_with(market="atlanta", remove=["s4"])


@pytest.mark.acceptance
def test_a_format_that_was_being_placed_is_not_carried_into_another_market(board):
    board.open("market=twelve").press("Add store")
    board.press("Undo")
    board.click_map(0.5, 0.3)
    assert board.args()["market"] == "riverton"
    assert not board.args().get("add")


@pytest.mark.acceptance
def test_a_long_plan_is_shown_as_long_and_stops_when_it_is_replaced_or_left(atlanta):
    def health():
        return atlanta.server.http.get("/health").json()

    def make_long(route):
        long = {"max_km": 500, "effort": "thorough", "may_close": "any"}
        route.continue_(post_data=json.dumps(route.request.post_data_json | long))

    def plan_for(budget):
        atlanta.page.get_by_label("Budget").first.fill(budget)
        atlanta.page.keyboard.press("Enter")

    before = health()["stopped"]
    atlanta.page.route("**/api/find_sites", make_long)
    atlanta.show("plan")
    plan_for("60M")
    expect(atlanta.page.get_by_text("This may take about")).to_be_visible(timeout=30_000)
    plan_for("61M")
    atlanta.wait_for(lambda: health()["stopped"] > before and health()["lanes"]["slow"]["running"])
    atlanta.page.goto("about:blank")
    atlanta.wait_for(lambda: not health()["lanes"]["slow"]["running"])
    assert health()["stopped"] >= before + 2
    atlanta.open("market=riverton")  # the next test starts over from the page
