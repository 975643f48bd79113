"""The Plan and Whitespace tabs, and the editors of a scenario's other changes."""

import json
import re
from urllib.parse import quote

import openpyxl
import pytest
from playwright.sync_api import expect

from service.core.formatting import short_dollars
from service.reports.figures import typeset
from tests.support.chains import read_rows, small_chain, write_rows
from tests.support.dashboard import MARKUP, exported, number, rows, violations

OWNER = f"Ada {MARKUP}"


@pytest.fixture(scope="module")
def network(web_home, elsewhere):
    """A fitted chain with exit costs, candidates, a territory, and a center that is nearly full."""
    folder = small_chain(web_home / "markets" / "network", stores=10, candidates=6)
    stores = read_rows(folder / "stores.csv")
    write_rows(folder / "stores.csv", [store | {"exit_cost": 20_000} for store in stores])
    here = {key: stores[0][key] for key in ("lon", "lat")}
    write_rows(folder / "territories.csv", [{"owner": OWNER, **here, "radius_km": 3}])
    elsewhere("apply_calibration", market="network")
    weekly = sum(float(store["sales"]) for store in stores) / 52
    write_rows(folder / "centers.csv", [{"id": "dc", "name": "Depot", **here, "sales": weekly}])
    option = {"dc": "dc", "category": "sales", "weekly": weekly, "cost": 50_000, "name": "Annex"}
    write_rows(folder / "capacity_options.csv", [option])
    return elsewhere("describe_market", market="network")


@pytest.fixture
def chain(board, network):
    return board.open("market=network")


def linked(board):
    """The arguments of `find_sites` that the address bar holds, as the server reads them."""
    read = board.server.call("load_view", link=board.page.url)
    assert read["dropped"] == []
    shown = {key: read["view"].get(key) for key in ("budget", "objective")}
    return read["args"] | read.get("terms", {}) | read.get("rules", {}) | shown


def with_rules(link, **rules):
    return f"{link}&rules={quote(json.dumps(rules))}"


def unfold(board, title):
    for summary in ("#rules > summary", f"#rules .fold > summary:has-text('{title}')"):
        found = board.page.locator(summary)
        if not found.evaluate("one => one.parentElement.open"):
            found.click()


def choose(board, label, option):
    board.page.get_by_role("combobox", name=label).select_option(label=option)
    board.settled()


def check_everywhere(board, plan):
    """The screen, the pack and the workbook all give this plan. It returns the pack's proof."""
    page, cash = board.page, plan["cash"]
    decisions = [*sorted(plan["picks"], key=lambda pick: pick["rank"]), *plan["closures"]]
    decisions = list(enumerate([*decisions, *plan["expansions"]], 1))
    by_year = sorted(decisions, key=lambda pair: pair[1]["year"])

    assert board.figure("gain", "#plan") == round(plan["gain"])
    for end in ("low", "high"):
        assert board.figure(end, "#plan") == round(plan["gain_range"][end])
    assert board.figure("gain" if plan["objective"] == "npv" else "npv", "#plan") == round(
        cash["npv"]
    )
    expect(page.locator("[data-figure=irr]")).to_have_text(f"{cash['irr']:.1%}")
    expect(page.locator("[data-figure=payback]")).to_have_text(f"{cash['payback_years']:.1f} years")
    numbers = [str(at) for at, _ in by_year]
    assert [badge for badge, _ in rows(board, "#plan .picks > li")] == numbers
    gains = [number(one.get_attribute("title")) for one in page.locator(".picks .delta").all()]
    assert gains == [round(one["marginal_gain"]) for _, one in by_year]
    for (_, one), text in zip(by_year, page.locator(".picks > li").all_inner_texts(), strict=True):
        assert "chance" not in one or f"{min(max(one['chance'], 0.01), 0.99):.0%} chance" in text
    assert sorted(page.locator("#markers .decision").all_inner_texts()) == sorted(numbers)

    sheets = openpyxl.load_workbook(
        board.download("Excel").path().open("rb"), data_only=True, read_only=True
    )
    header, *listed = sheets["decisions"].values
    found = [dict(zip(header, row, strict=True)) for row in listed]
    assert [(row["number"], row["year"], row["marginal_gain"]) for row in found] == [
        (at, one["year"], pytest.approx(one["marginal_gain"], abs=0.01)) for at, one in decisions
    ]
    returns = {row[0]: row[1] for row in sheets["returns"].values if len(row) > 1}
    assert (returns["NPV"], returns["IRR"]) == pytest.approx((cash["npv"], cash["irr"]))

    board.press("Print")
    pack = page.frame_locator("#preview")
    expect(pack.locator(".tile.lead b")).to_have_text(typeset(short_dollars(cash["npv"])))
    expect(pack.locator("#decisions .number")).to_have_text(numbers)
    printed = pack.locator("#decisions tr:has(.number)").all_inner_texts()
    for (_, one), text in zip(by_year, printed, strict=True):
        assert typeset(short_dollars(one["marginal_gain"])) in text
    said = pack.locator("#proof").inner_text()
    board.keys("Escape")
    return said


def test_a_constrained_plan_is_the_same_on_screen_in_print_and_in_the_workbook(chain):
    page = chain.page
    chain.show("plan")
    chain.press("Most profit")
    unfold(chain, "Protect our stores")
    chain.enter("Least distance from a store of ours, km", 0.5)
    chain.enter("Most of its sales that a store may lose, %", 29)
    unfold(chain, "Cash terms")
    chain.enter("Tax on profit, %", 21)
    chain.enter("Hurdle rate, %", 7)
    unfold(chain, "Capacity to buy")
    page.get_by_label("Offer our 1 kept option").check()
    chain.enter("Budget", "1.1M")
    first = chain.server.call("find_sites", **linked(chain))
    best, second = sorted(first["picks"], key=lambda pick: pick["rank"])
    page.locator("#markers").get_by_title("Pick 2,").dispatch_event("click")
    chain.press("Require this site")
    page.locator(".picks > li:not(:has-text('Required')) > .row:has(.pick)").click()
    chain.press("Exclude it")

    assert linked(chain.reload()) == chain.args() | {
        "budget": 1.1e6,
        "objective": "profit",
        "tax_rate": 0.21,
        "hurdle_rate": 0.07,
        "min_spacing_km": 0.5,
        "max_store_loss": 0.29,
        "imported_capacity_options": True,
        "require": [second["site"]],
        "exclude": [best["geoid"]],
    }
    plan = chain.server.call("find_sites", **linked(chain))
    sites = {pick["site"] for pick in plan["picks"]}
    assert (second["site"] in sites, best["site"] in sites) == (True, False)
    expect(page.locator("#rules .count")).to_have_text("5 set")
    expect(page.locator("#markers .excluded")).to_have_count(1)
    expect(page.locator("#rings .territory")).to_have_count(1)
    said = check_everywhere(chain, plan)
    assert f"must not open in zone {best['geoid']}" in said
    assert "no store loses over 29% of its sales" in said

    page.locator("#marked li:has(.excluded) button").click()
    assert "exclude" not in linked(chain.settled())
    chain.press("Undo")
    assert chain.figure("gain", "#plan") == round(plan["gain"])
    chain.press("Reset")
    assert linked(chain) == chain.args() | {"budget": None, "objective": None}


def test_a_plan_with_closures_and_years_is_the_same_everywhere_and_is_adopted_whole(chain):
    page = chain.page
    chain.show("plan")
    unfold(chain, "Where to open")
    page.get_by_label("At our kept candidates").check()
    choose(chain, "Require a site", "Site 1")
    unfold(chain, "Closures and moves")
    choose(chain, "Stores that may close or move", "Any store")
    chain.enter("Fewest closures", 1)
    choose(chain, "Keep a store open", "s003")
    unfold(chain, "Capacity to buy")
    page.get_by_label("Offer our 1 kept option").check()
    unfold(chain, "Budgets by year")
    choose(chain, "Plan over", "2 years")
    chain.enter("Year 1", "550k")
    chain.enter("Year 2", "1.1M")
    chain.press("Find sites")

    asked = linked(chain)
    assert (asked["yearly_budgets"], asked["keep_open"]) == ([550e3, 1.1e6], ["s003"])
    plan = chain.server.call("find_sites", **asked)
    assert all((plan["picks"], plan["closures"], plan["expansions"]))
    assert {pick["year"] for pick in plan["picks"]} == {1, 2}
    assert "it must open Site 1; any store may close; s003 must" in check_everywhere(chain, plan)
    expect(page.locator("#markers .closure")).to_have_count(len(plan["closures"]))
    content = exported(chain)
    assert [one["name"] for one in content["closed"]] == [one["name"] for one in plan["closures"]]
    assert ["Its net present value", short_dollars(plan["gain"], signed=True)] in content["figures"]

    chain.press("Adopt this plan")
    adopted = chain.agrees_with(**chain.args())
    assert adopted["cash"]["npv"] == pytest.approx(plan["gain"])
    assert adopted["spent"] == pytest.approx(plan["spent"])
    assert chain.figure("plan-gain", "#returns") == round(plan["gain"])
    assert not linked(chain).keys() & {"require", "min_closures", "imported_capacity_options"}


def test_long_work_waits_for_a_click(chain):
    """The first reply is the event by which the server says that a call is long."""
    page, notice = chain.page, "This may take about 9 minutes."
    said = {"stage": "Working", "done": 0, "message": "", "notice": notice}
    event = f"event: progress\ndata: {json.dumps(said)}\n\n"
    page.route(
        "**/api/budget_curve",
        lambda route: route.fulfill(body=event, content_type="text/event-stream"),
        times=1,
    )
    chain.open("market=network&budget=500000")
    expect(page.locator("#plan")).to_contain_text(notice)
    assert [name for name, _ in chain.asked].count("budget_curve") == 1
    chain.press("Try other budgets")
    page.locator(".curve .dot").last.focus()
    chain.keys("Enter")
    assert linked(chain)["budget"] == 1e6


def test_whitespace_is_counted_by_the_plans_rules(atlanta):
    page = atlanta.open(with_rules("market=atlanta", min_spacing_km=4, max_picks=1)).page
    atlanta.show("whitespace")
    atlanta.enter("Hurdle rate, %", 20)
    room = atlanta.server.call("whitespace", min_spacing_km=4, hurdle_rate=0.2)
    expect(page.locator("[data-figure=more]")).to_have_text(f"{room['more']} more stores")
    assert atlanta.figure("npv", "#whitespace") == round(room["npv"])
    expect(page.locator("#markers .room")).to_have_count(room["more"])
    for area in (area for area in room["areas"] if area["more"]):
        row = f"[data-area='{area['name']}']"
        expect(page.locator(f"{row} .tally")).to_have_text(str(area["more"]))
        assert atlanta.figure("area-worth", row) == round(area["npv"])
    atlanta.press("Print")
    heading = page.frame_locator("#preview").locator("h1")
    expect(heading).to_contain_text(f"room for {room['more']} more stores at a hurdle rate of 20%")


@pytest.mark.acceptance
def test_whitespace_shades_the_area_that_a_click_opens(atlanta):
    page = atlanta.page
    atlanta.show("whitespace")
    choose(atlanta, "Count by", "Town")
    room = atlanta.reload().server.call("whitespace", by="town")
    x, y = atlanta.middle_of("#markers .room >> nth=0")
    page.add_style_tag(content="#markers { display: none }")
    page.mouse.click(x, y)
    expect(page.locator("#whitespace .open")).to_have_attribute(
        "data-area", room["sites"][0]["area"]
    )
    red, green, blue, _ = atlanta.colour_at(x, y)
    assert green > max(red, blue) + 10
    assert violations(atlanta) == []
    atlanta.reload()


def test_rivals_closures_capacity_and_terms_are_edited(chain):
    page = chain.page
    chain.press("Close s002")
    chain.press("Edit s002")
    choose(chain, "Closes in", "Year 3")
    chain.enter("Exit cost", "45k")
    chain.keys("Escape")
    chain.add("store")
    choose(chain, "Opens in", "Year 2")
    page.locator("#more-changes > summary").click()
    chain.press("Add a competitor")
    chain.click_map(0.5, 0.5)
    chain.press("Close a competitor")
    shop = chain.server.http.get("/api/landmarks?market=network").json()["competitors"][0]
    chain.drawn()
    page.mouse.click(*page.evaluate(_PIXEL_OF, shop))
    chain.press("Add capacity")
    chain.enter("More sales a week", "20k")
    chain.press("Add this capacity")
    chain.press("Set the cash terms")
    chain.enter("Discount rate, %", 7)
    chain.keys("Escape")

    args = chain.args()
    assert args["exits"] == [{"id": "s002", "year": 3, "exit_cost": 45_000}]
    assert (args["add"][0]["year"], args["add_capacity"][0]["weekly"]) == (2, 20_000)
    assert (len(args["add_competitors"]), args["remove_competitors"]) == (1, [shop["id"]])
    outcome = chain.agrees_with(**args, discount_rate=0.07)
    assert chain.figure("npv", "#returns") == round(outcome["cash"]["npv"])


_PIXEL_OF = """async (point) => {
    const { app } = await import("/static/js/main.js");
    app.map.camera.lookAt(point, 13);
    const { left, top } = document.querySelector("#surface").getBoundingClientRect();
    const [x, y] = app.map.camera.projection.value.pixelOf(point);
    return [left + x, top + y];
}"""


@pytest.mark.acceptance
def test_a_brokers_list_goes_into_the_link_without_its_notes(chain):
    page, near = chain.page, chain.server.call("describe_market", market="network")["stores"]
    lines = [
        f"{n},Lot {n},{s['lon'] + 0.01},{s['lat']},90000,secret" for n, s in enumerate(near[4:8])
    ]
    chain.choose_file("lots.csv", "\n".join(["id,name,lon,lat,rent,remark", *lines]).encode())
    expect(page.locator("#sites [data-site]")).to_have_count(4)
    chain.show("plan")
    unfold(chain, "Where to open")
    page.get_by_label("At the sites of a broker's list").check()
    page.locator("#markers").get_by_title("Candidate: Lot 2").dispatch_event("click")
    chain.press("Require it")
    chain.press("Most profit")
    chain.enter("Budget", "500k")
    assert "secret" not in page.url
    assert rows(chain.reload(), "#plan .picks > li") == [("1", "Lot 2")]
    plan = chain.server.call("find_sites", **linked(chain))
    assert (plan["picks"][0]["site"], plan["picks"][0]["yearly_cost"]) == ("2", 190_000)
    assert chain.figure("gain", "#plan") == round(plan["gain"])


@pytest.mark.acceptance
def test_rules_that_conflict_take_the_plan_away_and_say_why(atlanta):
    page = atlanta.open("market=atlanta&budget=1000000&sel=13089022501").page
    atlanta.press("Require general")
    expect(page.locator(".under-way").get_by_role("alert")).to_contain_text("budget")
    expect(page.locator("#markers .pick")).to_have_count(0)
    for name in ("Print", "Adopt this plan"):
        expect(atlanta.button(name)).to_be_disabled()
    atlanta.press("Exclude this zone")
    assert (linked(atlanta)["exclude"], "require" in linked(atlanta)) == (["13089022501"], False)
    expect(page.locator("#markers .pick")).to_have_count(1)


@pytest.mark.acceptance
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_rule_is_accessible(chain, theme):
    chain.page.emulate_media(color_scheme=theme)
    rules = {"may_close": ["s002"], "imported_candidates": True, "require": ["c1"]}
    chain.open(with_rules("market=network&budget=1000000", **rules, exclude=["c2"]))
    unfold(chain, "Where to open")
    for summary in chain.page.locator("#rules .fold:not([open]) > summary").element_handles():
        summary.click()
    chain.page.locator(".picks .row").first.click()
    expect(chain.page.get_by_label(OWNER)).to_be_attached()
    assert violations(chain) == []


@pytest.mark.acceptance
def test_without_a_margin_the_page_says_what_needs_one(riverton):
    riverton.show("plan")
    expect(riverton.button("Best NPV")).to_be_disabled()
    expect(riverton.page.locator(".goal")).to_contain_text("need a margin")
    riverton.show("whitespace")
    room = riverton.server.call("whitespace", market="riverton", min_index=80)
    expect(riverton.page.locator("#markers .room")).to_have_count(room["more"])
    expect(riverton.page.locator("#whitespace")).to_contain_text("80% of what our average store")


@pytest.mark.acceptance
def test_unfitted_or_weak_a_plan_with_closures_shows_no_returns(board, web_home, elsewhere):
    sales = range(600_000, 1_300_000, 100_000)
    small_chain(web_home / "markets" / "shaky", stores=7, sales=sales)
    link = with_rules("market=shaky&budget=500000", may_close="any", min_closures=1, effort="quick")
    page = board.open(link).page
    expect(page.locator(".headline")).to_contain_text("unfitted")
    assert not re.search("NPV|IRR|ays back", page.locator(".headline, .picks").evaluate_all(_HTML))

    elsewhere("apply_calibration", market="shaky")
    plan = board.reload().server.call("find_sites", **linked(board))
    assert plan["unit"] == "index"
    page.locator(".picks .row:has(.closure)").click()
    markup = page.locator("#plan .headline, .picks").evaluate_all(_HTML)
    shown = set(re.findall(r"\$\d+(?:[.,]\d+)*[kM]?", markup))
    assert shown <= {"$0", "$500k", "$100k", "$100,000"}  # the budget, and a store's own costs


_HTML = "all => all.map(one => one.innerHTML).join()"
