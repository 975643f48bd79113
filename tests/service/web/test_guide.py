"""docs/guide.md, followed as written. With --record, it takes the guide's pictures."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.dashboard import dashboard
from tests.support.files import ROOT
from tests.support.servers import serving

DOCS = ROOT / "docs"
FILES = DOCS / "guide"


@pytest.mark.acceptance
def test_the_guide_leads_from_the_store_list_to_the_pack(browser, tmp_path, pytestconfig):
    text = (DOCS / "guide.md").read_text("utf-8")
    verdict, best_site, backtest = re.findall(r"^> (.*)", text, re.M)
    pictures = DOCS / "images" if pytestconfig.getoption("record") else tmp_path
    taken = []

    def picture(name, of=None):
        board.settled().page.mouse.move(0, 0)
        expect(page.locator("#toast p")).to_have_count(0)
        (of or page).screenshot(path=pictures / f"{name}.png")
        taken.append(name)

    def sheet_in_preview(name, number):
        alone = page.context.new_page()
        alone.set_content(page.locator("#preview").get_attribute("srcdoc"))
        picture(name, alone.locator(".sheet").nth(number))
        alone.close()
        board.keys("Escape")

    with (
        serving(CANDY_HOME=tmp_path / "home") as server,
        dashboard(browser, server, width=1440, height=810) as board,
    ):
        page = board.open().page
        picture("start")
        board.drop(FILES / "stores.csv")
        page.get_by_label("Name of the market").fill("Bakery")
        expect(page.locator(".points-map text").first).to_be_visible()
        picture("import")
        board.press("Make the market")
        board.press("No thanks")
        board.drop(FILES / "competitors.csv")
        board.press("Import")
        board.press("Continue")
        costs = {"Gross margin": "35%", "Cost to open": "900k", "Running": "300k", "Rent": "90k"}
        for label, typed in costs.items():
            page.get_by_label(label).fill(typed)
        board.press("Save and continue")
        expect(page.locator(".verdict")).to_have_text(verdict)
        board.press("Use this fit and continue")
        page.locator("#first-plan input").fill("4.5M")
        board.press("Find the best sites")
        expect(page.locator("#markers .decision")).to_have_count(5)
        board.drawn()
        picture("dashboard")
        board.press("Print")
        sheet_in_preview("plan-pack", 0)

        board.press("Discard")
        board.show("sites")
        board.drop(FILES / "broker.csv")
        expect(page.locator("#sites [data-site] .name").first).to_have_text(best_site)
        page.locator("#sites .opener").first.click()
        picture("sites")
        expect(board.printed("site report").locator("[id^=site-]")).to_have_count(5)
        sheet_in_preview("site-report", 1)

        for name in ("weekly-sales.csv", "suppliers.csv"):
            board.drop(FILES / name)
            board.press("Import")
            expect(page.locator("#import")).to_be_hidden()
        board.show("backtest")
        expect(page.locator("#backtest")).to_contain_text(backtest)
        board.show("orders")
        expect(page.locator("#by-supplier")).to_contain_text("Example Bakery Supply")
    assert taken == re.findall(r"\(images/([\w-]+)\.png\)", text)
