"""A broker's file ranked on the map, and the fit to our stores."""

import base64
import shutil

import pytest
from playwright.sync_api import expect

from service.core.formatting import short_dollars
from service.reports.figures import typeset
from tests.support.chains import read_rows, small_chain, write_rows
from tests.support.dashboard import MARKUP, sheet, violations
from tests.support.importing import workbook

BROKER = [
    ["Available space, spring"],
    ["Property", "Lat", "Lng", "SF", "Asking Rent", "Monthly Rent"],
    ["Edgewood", 33.757, -84.349, 2000, "$90,000", 1000],
    [MARKUP, 33.88, -84.51, 2400, "$60,000", 2000],
    ["Swapped", -84.4, 33.6, 1800, "$50,000", 3000],
    ["Far out", 34.3, -84.6, 1500, "$45,000", 4000],
]


@pytest.fixture
def board(atlanta):
    return atlanta


@pytest.fixture(scope="module")
def chain(web_home):
    yield small_chain(web_home / "markets" / "chain", stores=12, candidates=3).name
    shutil.rmtree(web_home / "markets" / "chain")


def names(board):
    return board.page.locator("#sites [data-site] .name").all_inner_texts()


def shows(board, ranked):
    """Check the list and the markers against `evaluate_sites`."""
    expect(board.page.locator("#sites [data-site]")).to_have_count(len(ranked))
    assert names(board.settled()) == [site["name"] for site in ranked]
    for rank, site in enumerate(ranked, 1):
        assert board.figure("measure", f"[data-site={site['id']}]") == round(site["profit"])
        marker = board.page.locator("#markers").get_by_title(f"Site {rank}, {site['name']}")
        expect(marker).to_have_text([] if site["open"] else [str(rank)])


def test_a_dropped_workbook_is_ranked_on_the_map_and_follows_the_scenario(board):
    page, server, content = board.page, board.server, base64.b64encode(workbook(BROKER)).decode()
    board.drop(**{"broker.xlsx": base64.b64decode(content)})
    board.press("Rank these sites")
    sites = server.call("read_sites", base64=content)["sites"]
    shows(board, ranked := server.call("evaluate_sites", sites=sites)["sites"])
    assert MARKUP in names(board)

    page.get_by_role("button", name="3 sites · 1 row left out").click()
    expect(page.get_by_role("dialog")).to_contain_text("Row 5:")
    page.locator("[data-column=rent] select").select_option("Monthly Rent")
    expect(page.get_by_role("dialog")).to_contain_text("multiplied by 12")
    board.keys("Escape")
    sites = server.call("read_sites", base64=content, columns={"rent": "Monthly Rent"})["sites"]
    shows(board, cheaper := server.call("evaluate_sites", sites=sites)["sites"])
    assert cheaper[0]["profit"] > ranked[0]["profit"]

    page.locator("#markers").get_by_title("Site 1,").click()
    assert board.figure("net", "#sites") == round(cheaper[0]["net_new_sales"])
    assert violations(board) == []
    board.press("Add to the scenario")
    [added] = board.args()["add"]
    assert added["name"] == cheaper[0]["name"]
    shows(board, server.call("evaluate_sites", sites=sites, add=[added])["sites"])
    board.show("stores")
    expect(page.locator("#markers .site")).to_have_count(0)


def test_a_corrected_list_survives_a_reload_and_is_printed_exported_and_kept(board, web_home):
    stores = small_chain(web_home / "markets" / "keeping", stores=4) / "stores.csv"
    write_rows(stores, [one | {"sales": ""} for one in read_rows(stores)])
    page = board.open("market=keeping").page
    head = ["Property", "Ref", "Lat", "Lng", "Asking Rent", "Rent after incentives"]
    north = [head, *([f"Mill {n}", f"m{n}", 41.6, -93.6 - n / 50, 9e4, 4e4] for n in range(3))]
    content = workbook(South=[head, ["Dock", "d", 41.5, -93.6, 9e4, 8e4]], North=north)
    board.choose_file("spring.xlsx", content)
    board.press("South")
    page.get_by_role("button", name="1 site").click()
    page.get_by_label("Sheet").select_option("North")
    page.get_by_role("button", name="More columns").click()
    columns = {"id": "Ref", "rent": "Rent after incentives"}
    for name, header in columns.items():
        board.settled().page.locator(f"[data-column={name}] select").select_option(header)
    board.settled().reload()
    file = {"base64": base64.b64encode(content).decode(), "sheet": "North", "columns": columns}
    sites = board.server.call("read_sites", market="keeping", **file)["sites"]
    ranked = board.server.call("evaluate_sites", market="keeping", sites=sites)["sites"]
    assert {(site["id"], site["rent"]) for site in ranked} == {(f"m{n}", 4e4) for n in range(3)}
    shows(board, ranked)

    saved = sheet(board.download("Site report in Excel"), "sites")
    assert [row["profit"] for row in saved] == pytest.approx([site["profit"] for site in ranked])
    page.get_by_label("Sites that get a page").select_option("1")
    printed = board.printed("site report")
    expect(printed.locator(".sheet")).to_have_count(2)
    expect(printed.locator(".tile.profit")).to_contain_text(
        typeset(short_dollars(ranked[0]["profit"]))
    )
    board.keys("Escape")
    board.press("Keep this list")
    board.press("Keep in the market")
    expect(page.locator(".list-source")).to_contain_text("The market's candidate sites")
    shows(board, ranked)


@pytest.mark.acceptance
def test_a_file_that_leaves_something_open_asks(board):
    rows = [["Name", "E", "N"], ["Edgewood", -84.349, 33.757]]
    board.choose_file("a.xlsx", workbook(rows))
    for label, header in (("Longitude", "E"), ("Latitude", "N")):
        board.settled().page.locator("#sites").get_by_label(label).select_option(header)
    expect(board.page.locator("#sites [data-site] .name")).to_have_text(["Edgewood"])


@pytest.mark.acceptance
def test_the_fit_is_shown_and_once_saved_gives_the_imported_sites_a_range(board, chain):
    page, server = board.page, board.server
    board.show("fit")
    expect(board.button("Load stores with their sales")).to_be_visible()
    board.open(f"market={chain}")
    fit = server.call("calibrate", market=chain)
    expect(page.locator("#fit .verdict")).to_have_text(fit["verdict"])
    dots = page.locator("#fit circle").evaluate_all(
        "dots => dots.map(dot => [dot.cx.baseVal.value, -dot.cy.baseVal.value])"
    )
    for axis, key in enumerate(("predicted", "actual")):
        drawn = sorted(range(12), key=lambda at: dots[at][axis])
        assert drawn == sorted(range(12), key=lambda at: fit["stores"][at][key])

    board.show("sites")
    page.locator("[data-site=c1] button").click()
    expect(page.locator("#sites .open")).not_to_contain_text("80% range")
    board.show("fit")
    board.press("Save this fit")
    board.show("sites")
    expect(page.locator("#sites .open")).to_contain_text("80% range")
    shows(board, ranked := server.call("evaluate_sites", market=chain)["sites"])
    low = next(site["sales_low"] for site in ranked if site["id"] == "c1")
    assert board.figure("low", "#sites") == round(low)
