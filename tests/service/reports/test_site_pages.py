"""The site report and the fit's plot, opened from their files with the network blocked."""

import re

import numpy as np
import openpyxl
import pytest

from service import call
from service.cli.main import main
from service.core.formatting import short_dollars
from service.reports.figures import typeset
from tests.support.browser import chromium, open_tab
from tests.support.chains import read_rows, small_chain, write_rows
from tests.support.dashboard import MARKUP

FORMULA = "=1+1"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    good = small_chain(folder / "good", candidates=4)
    sites = read_rows(good / "candidates.csv")
    sites[0]["name"], sites[1]["name"] = MARKUP, FORMULA
    write_rows(good / "candidates.csv", sites)
    unrelated = np.random.default_rng(0).normal(1e6, 3e5, 7).tolist()
    weak = small_chain(folder / "weak", stores=7, candidates=2, sales=unrelated)
    for market in (good, weak):
        plot, pages = (str(folder / f"{market.name}{end}.html") for end in ("-fit", ""))
        assert main(["calibrate", "--apply", "--plot", plot, "--market", str(market)]) == 0
        assert main(["report", "site", pages, "--market", str(market)]) == 0
    return folder, call("evaluate_sites", market=str(good))["sites"]


@pytest.fixture(scope="module")
def shared(made):
    with chromium() as browser, open_tab(browser) as tab:
        yield tab


@pytest.fixture
def opened(made, shared):
    def opened(name):
        shared.page.goto((made[0] / f"{name}.html").as_uri())
        return shared.page

    yield opened
    assert (shared.errors, shared.blocked) == ([], [])


@pytest.mark.acceptance
def test_each_site_has_its_own_figures_and_maps(made, opened):
    page = opened("good")
    for site in made[1]:
        sheet = page.locator(f"#site-{site['rank']}")
        assert sheet.locator("h1").inner_text() == site["name"]
        tiles = sheet.locator(".tiles").inner_text()
        for key in ("sales", "sales_low", "sales_high", "net_new_sales", "profit"):
            assert typeset(short_dollars(site[key])) in tiles
        for case in site["sensitivity"]:
            assert (
                typeset(short_dollars(case["profit"])) in sheet.locator(".sensitivity").inner_text()
            )
        assert sheet.locator(".maps figure > svg").count() == 2
        assert sheet.locator(".rings thead").inner_text().split()[:6:2] == ["1", "3", "5"]


def test_it_prints_as_the_ranking_and_one_page_a_site(made, opened):
    pdf = opened("good").pdf(prefer_css_page_size=True)
    assert len(re.findall(rb"/Type /Page\b", pdf)) == 1 + len(made[1])


def test_a_weak_fit_gives_an_index_and_no_sales_in_dollars(opened):
    sheet = opened("weak").locator("#site-1")
    tiles = sheet.locator(".tiles").inner_text().lower()
    assert "sales index" in tiles
    assert "profit" not in tiles
    assert "does not beat the chain average" in sheet.locator(".verdict").inner_text()


def test_the_plot_has_a_dot_for_each_store(opened):
    assert opened("good-fit").locator("svg circle:has(title)").count() == 24


def test_the_workbook_keeps_names_as_text(made):
    header, *rows = openpyxl.load_workbook(made[0] / "good.xlsx")["sites"].rows
    names = [row[[cell.value for cell in header].index("name")] for row in rows]
    assert [cell.value for cell in names] == [site["name"] for site in made[1]]
    assert {cell.data_type for cell in names} == {"s"}
