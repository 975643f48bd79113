"""A site keeps its terms, and figures are shown only as far as the saved fit bears them out."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.chains import read_rows, small_chain, write_rows
from tests.support.dashboard import exported, marked, number, rows

SUITES = (
    b"id,name,lon,lat,cost,rent\n"
    b"a,Suite 100,-93.6,41.6,1300000,90000\n"
    b"b,Suite 200,-93.6,41.6,450000,0\n"
)


def add_site(board, site):
    board.page.locator(f"[data-site={site}] .opener").click()
    board.press("Add to the scenario")


def save_as(board, name):
    board.press("Scenarios")
    board.enter("Save this scenario as", name)
    expect(board.page.get_by_role("dialog")).to_contain_text(f"Saved “{name}”")
    board.settled()


def test_an_added_site_keeps_its_id_cost_and_rent_when_nudged_edited_saved_and_compared(board):
    page = board.open("market=twelve").page
    board.choose_file("suites.csv", SUITES)
    expect(page.locator("[data-site]")).to_have_count(2)
    alone = board.settled().figure("measure", "[data-site=a]")
    add_site(board, "a")
    page.locator("#marker-0").press("ArrowLeft")
    board.wait_for(lambda: board.args()["add"][0]["lon"] < -93.6)
    expect(page.locator("[data-site=a]")).to_contain_text("Added as A")
    expect(page.locator("[data-site=b]")).not_to_contain_text("Added as")
    assert board.settled().figure("measure", "[data-site=a]") == alone
    expect(board.button("Add to the scenario")).to_have_count(0)

    board.show("stores")
    board.press("Edit Suite 100")
    board.enter("Exact size", 1.5)
    expect(page.locator("#areas [data-figure=people]")).to_have_count(3)
    [store] = board.args()["add"]
    assert (store["id"], store["cost"], store["rent"], store["size"]) == ("a", 1.3e6, 9e4, 1.5)
    board.agrees_with(**board.args())
    save_as(board, "Dear")
    board.keys("Escape")
    board.press("Reset")
    board.show("sites")
    add_site(board, "b")
    save_as(board, "Cheap")
    page.get_by_role("combobox", name="Compare").select_option("Dear")
    both = board.settled().server.call("compare_scenarios", market="twelve", a="Dear", b="Cheap")
    names = ("cost-a", "cost-b", "yearly-a", "yearly-b", "profit-a", "profit-b")
    assert [board.figure(name, "#comparison") for name in names] == [
        *(1_300_000, 450_000, 190_000, 100_000),
        *(round(both[side]["profit"]) for side in "ab"),
    ]
    paybacks = page.get_by_role("row", name="Pays back in").get_by_role("cell").all_inner_texts()
    assert paybacks[1:3] == [f"{both[side]['payback_years']:.1f} years" for side in "ab"]
    board.keys("Escape")
    board.press("Put this file away")


@pytest.mark.acceptance
def test_picks_are_listed_best_first_and_one_that_never_pays_back_is_marked(board):
    page = board.open("market=twelve&p=45,,,,,,,,&budget=2500000").page
    plan = board.server.call("find_sites", **board.args(), budget=2.5e6)
    picks = sorted(plan["picks"], key=lambda pick: -pick["marginal_gain"])
    assert picks != plan["picks"]
    gains = [number(gain.get_attribute("title")) for gain in page.locator(".picks .delta").all()]
    assert gains == [round(pick["marginal_gain"]) for pick in picks]
    unpaid = [pick["never_pays_back"] for pick in picks]
    assert set(unpaid) == {True, False}
    assert ["Never pays" in row for row in page.locator(".picks li").all_inner_texts()] == unpaid
    listed = rows(board, ".picks li")
    for rank, name in listed:
        expect(page.locator("#markers").get_by_title(f"Pick {rank}, {name}:")).to_have_text(rank)
    content = exported(board)
    assert marked(content, "number") == listed
    in_file = [store for store in content["stores"] if "number" in store]
    assert [(one["lon"], "never pays" in one["detail"]) for one in in_file] == [
        (pick["lon"], pick["never_pays_back"]) for pick in picks
    ]


def test_the_saved_fit_is_applied_shown_and_replaced_only_on_request(board, web_home, elsewhere):
    folder = small_chain(web_home / "markets" / "refitted", stores=8)
    elsewhere("describe_market", market="refitted")
    page = board.open("market=refitted").page
    board.show("assumptions")
    board.enter("Child boost", 1)
    board.show("fit")
    expect(page.locator("#fit-status")).to_have_text("No fit is saved yet.")

    mine = elsewhere("apply_calibration", market="refitted", leave_out=["s000"])
    board.press("Save this fit")
    expect(board.alert()).to_contain_text("The fit was not saved.")
    board.press("Dismiss")
    expect(page.locator("#fit-status")).to_have_text("This is the saved fit.")
    expect(page.locator("#fit .verdict")).to_have_text(mine["verdict"])
    expect(page.locator("#fit circle")).to_have_count(7)
    expect(board.button("Save this fit")).to_have_count(0)
    board.agrees_with(market="refitted", child_boost=1)

    stores = read_rows(folder / "stores.csv")
    write_rows(folder / "stores.csv", [one | {"sales": 2 * int(one["sales"])} for one in stores])
    elsewhere("describe_market", market="refitted")
    board.press("Reset")
    expect(page.locator("#fit-status")).to_contain_text("This is not the saved fit")
    board.press("Save this fit")
    expect(page.get_by_role("dialog")).to_contain_text("made with s000 left out")
    board.press("Keep the saved fit")
    assert "apply_calibration" not in dict(board.asked)
    board.press("Save this fit")
    board.press("Replace it")
    expect(page.locator("#fit-status")).to_have_text("This is the saved fit.")
    expect(page.locator("#fit circle")).to_have_count(7)
    board.show("supply")


def amounts(text):
    return set(re.findall(r"\$[\d,.]*\d[kM]?", text))


@pytest.mark.acceptance
def test_under_a_weak_fit_a_plan_and_a_comparison_show_an_index(board, web_home, elsewhere):
    sales = range(600_000, 1_300_000, 100_000)
    small_chain(web_home / "markets" / "weak", stores=7, sales=sales)
    elsewhere("apply_calibration", market="weak")
    page = board.open("market=weak&budget=1000000").page
    plan = board.server.call("find_sites", market="weak", budget=1e6)
    expect(page.locator("#plan [data-figure=gain]")).to_have_text(f"+{plan['net_new_index']:.0f}")
    budgets = {"$0", "$250k", "$500k", "$750k", "$1M", "$1.5M", "$2M"}
    assert amounts(page.locator("#plan").inner_html()) <= budgets
    assert (
        amounts(
            str(page.locator("#markers .pick").evaluate_all("all => all.map(one => one.title)"))
        )
        == set()
    )
    in_file = [store for store in exported(board)["stores"] if "number" in store]
    assert len(in_file) == 2
    assert amounts(str(in_file)) == {"$500k"}
    save_as(board, "Grow")
    expect(page.locator("#comparison [data-figure=change]")).to_have_text(
        f"+{plan['net_new_index']:.0f}"
    )
    assert amounts(page.locator("#comparison").inner_text()) == {"$0", "$1M", "$200k"}
    assert not amounts(page.locator("#saved").inner_text())

    board.keys("Escape")
    board.open("market=weak&scn=store@41.6,-93.601&closed=s000").show("stores")
    moved = board.server.call("what_if", **board.args())
    assert board.figure("revenue") == round(moved["baseline"]["revenue"])
    change = page.locator("#outcome [data-figure=change]").inner_text()
    assert int(change.replace("\N{MINUS SIGN}", "-")) == round(moved["net_new_index"])
    assert not amounts(page.locator("#proposed").inner_html())
    sold = {"$600k", "$700k", "$800k", "$900k", "$1M", "$1.1M", "$1.2M"}
    assert amounts(page.locator("#existing").inner_text()) == sold
    store = board.server.call("describe_market", market="weak")["stores"][1]
    page.locator("[data-store=s001] .opener").click()
    assert board.settled().figure("predicted", "#existing") == round(store["predicted_sales"])
    board.show("forecast")
    expect(page.locator("#forecast")).to_contain_text("an index of")
    assert not amounts(page.locator("#forecast").inner_text())


@pytest.mark.acceptance
def test_sites_that_the_fit_cannot_rank_have_no_numbers(board, web_home, elsewhere):
    sales = range(900_000, 907_000, 1000)
    small_chain(web_home / "markets" / "flat", stores=7, candidates=3, sales=sales)
    elsewhere("apply_calibration", market="flat")
    page = board.open("market=flat").page
    board.show("sites")
    expect(page.locator("#sites")).to_contain_text("These sites cannot be ranked")
    assert rows(board, "#sites [data-site]") == [("", f"Site {n}") for n in (1, 2, 3)]
    expect(page.locator("#markers .site")).to_have_text([""] * 3)
    expect(page.locator("#sites [data-figure]")).to_have_count(0)
    assert [(site["number"], site["figure"]) for site in exported(board)["sites"]] == [(0, "")] * 3


def test_a_proposed_store_goes_by_its_name_and_never_by_its_id(board):
    page = board.open("market=twelve&scn=store@41.6,-93.601").page
    board.choose_file("suites.csv", SUITES)
    page.locator("[data-site=a] .opener").click()
    expect(page.locator("#sites .open")).to_contain_text("New store A")
    expect(page.locator("body")).not_to_contain_text("new-0")


def test_an_added_site_keeps_the_attributes_that_our_stores_have(board, web_home, elsewhere):
    stores = small_chain(web_home / "markets" / "parked", stores=4) / "stores.csv"
    write_rows(stores, [row | {"Parking": 20} for row in read_rows(stores)])
    elsewhere("describe_market", market="parked")
    page = board.open("market=parked").page
    board.choose_file("list.csv", b"id,lon,lat,parking,Broker\na,-93.6,41.6,40,Bo\n")
    add_site(board, "a")
    board.wait_for(lambda: "parking" in page.url)
    page.reload()
    assert board.settled().args()["add"][0]["attributes"] == {"parking": 40}
