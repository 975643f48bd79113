"""A real chain's untidy workbooks become a fitted market, a plan and its pack, with no terminal."""

import csv
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

import httpx
import pytest
from playwright.sync_api import expect

from service.core.formatting import short_dollars
from service.reports.figures import typeset
from tests.support.dashboard import dashboard, sheet
from tests.support.importing import workbook
from tests.support.prerequisites import sample
from tests.support.servers import on_loopback, serving, started_again, until

FAREWAY = {"market": "Fareway"}


@pytest.fixture(scope="module")
def outlets():
    """Fareway's stores with a full year of sales, and Iowa's other outlets."""
    with sample("iowa_outlets_2021.csv").open(encoding="utf-8") as file:
        placed = [row for row in csv.DictReader(file) if row["lon"] and row["months"] == "12"]
    ours = [row for row in placed if row["name"].startswith("FAREWAY")]
    return ours, placed


@pytest.fixture
def closed_network():
    """The variables that send a server's outside calls to a dead end, and the calls that came."""
    asked = []

    class DeadEnd(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            asked.append(self.path)
            self.send_error(502)

        def do_GET(self):
            self.do_CONNECT()

    with on_loopback(DeadEnd) as url:
        yield {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "127.0.0.1"}, asked


def store_list(ours):
    """A title, sales in thousands, a blank row, stray spaces, a total and a sheet of notes."""
    rows = []
    for row in ours:
        named = [f" {row['name']} ", int(row["store_id"]), row["city"].title()]
        rows.append([*named, row["lat"], row["lon"], float(row["sales"]) / 1000])
    head = ["Store Name", "Store #", "City", "Latitude", "Longitude", "Net Sales"]
    total = ["Grand Total", None, None, None, None, sum(row[-1] for row in rows)]
    title = [["Store performance, 2021"], ["($ in thousands)"], []]
    return workbook(
        Notes=[["Prepared by finance"]], Stores=[*title, head, *rows[:40], [], *rows[40:], total]
    )


def competitor_list(placed):
    """Every outlet in the state, ours among them."""
    rows = [[row["name"], f"{row['lat']}, {row['lon']}"] for row in placed]
    return workbook([["Licensed outlets"], [], ["Competitor", "Coordinates"], *rows])


def is_up(server):
    with suppress(httpx.TransportError):
        return server.http.get("/health").is_success


def check_plan(board, plan):
    assert board.figure("gain", "#plan") == round(plan["gain"])
    assert board.figure("npv", "#plan") == round(plan["cash"]["npv"])
    expect(board.page.locator("#markers .decision")).to_have_count(len(plan["picks"]))


def test_from_workbooks_to_a_printed_pack_and_through_a_restart(
    browser, outlets, closed_network, tmp_path
):
    (ours, placed), (proxies, asked) = outlets, closed_network
    (stores := tmp_path / "Stores FINAL v2.xlsx").write_bytes(store_list(ours))
    (rivals := tmp_path / "outlets.xlsx").write_bytes(competitor_list(placed))
    env = {"CANDY_HOME": tmp_path / "empty", **proxies}
    with serving(**env) as server, dashboard(browser, server) as board:
        page = board.open().page
        board.pick("Choose a file", stores)
        expect(page.locator(".points-map circle")).to_have_count(len(ours))
        page.get_by_label("Name of the market").fill("Fareway")
        board.press("Make the market")
        expect(page.locator("#step-title")).to_contain_text("Where else")
        board.drop(rivals)
        expect(page.locator("#import")).to_contain_text("as our own stores")
        board.press("Import")
        board.press("Continue")
        page.get_by_label("Gross margin").fill("25%")
        page.get_by_label("Cost to open").fill("250k")
        board.press("Save and continue")
        board.press("Use this fit and continue")
        expect(page.locator("#first-plan")).to_be_visible()
        board.enter("Budget", "1M")

        market = server.call("describe_market", **FAREWAY)
        sold = {store["id"]: store["actual_sales"] for store in market["stores"]}
        assert sold == pytest.approx({row["store_id"]: float(row["sales"]) for row in ours})
        assert (market["has_fit"], market["margin"]) == (True, 0.25)
        assert market["competitors"] == len(placed) - len(ours)
        plan = server.call("find_sites", **FAREWAY, budget=1e6)
        assert (plan["unit"], len(plan["picks"])) == ("dollars", 4)
        check_plan(board, plan)
        pack = board.printed("plan pack")
        npv = typeset(short_dollars(plan["cash"]["npv"]))
        expect(pack.locator(".tile.lead b")).to_have_text(npv)
        gains = sorted((pick["marginal_gain"] for pick in plan["picks"]), reverse=True)
        saved = sheet(board.download("Plan pack in Excel"), "decisions")
        assert [row["marginal_gain"] for row in saved] == pytest.approx(gains, abs=0.01)

        server.process.terminate()
        server.process.wait()
        with started_again(server, **env):
            until(lambda: is_up(server))
            check_plan(board.reload(), plan)
            page.get_by_role("link", name="Candy Engine").click()
            expect(board.button("Fareway")).to_be_visible()
            assert server.call("describe_market", **FAREWAY) == market
            page.goto("about:blank")
    assert asked == []
