"""A plan's pack, opened from its file with the network blocked, and its workbook."""

import json
import re

import numpy_financial as npf
import openpyxl
import pytest

from service import call
from service.cli.main import main
from service.core.formatting import dollars, short_dollars
from service.reports.figures import typeset
from tests.support.browser import chromium, open_tab
from tests.support.cash_flows import by_ironcalc, returns_in, values_in
from tests.support.chains import read_rows, small_chain, write_rows
from tests.support.dashboard import MARKUP
from tests.support.markets import bakery, tiny

FORMULA = "=1+1"


@pytest.fixture(scope="module")
def browser_tab():
    with chromium() as browser, open_tab(browser) as tab:
        yield tab


@pytest.fixture
def packed(browser_tab, tmp_path, capsys):
    """The plan, the open page and the workbook's path."""

    def packed(*flags):
        page = tmp_path / "pack.html"
        capsys.readouterr()
        assert main(["report", "plan", str(page), "--json", *map(str, flags)]) == 0
        browser_tab.page.goto(page.as_uri())
        return json.loads(capsys.readouterr().out), browser_tab.page, tmp_path / "pack.xlsx"

    yield packed
    assert (browser_tab.errors, browser_tab.blocked) == ([], [])


def shown(dollars, **options):
    return typeset(short_dollars(dollars, **options))


def cells(page, rows):
    return [row.split("\t") for row in page.locator(rows).all_inner_texts()]


def test_a_plan_over_years_has_every_part(packed, tmp_path):
    market = tiny(tmp_path / "tiny")
    stores = read_rows(market / "stores.csv")
    stores[0]["name"], stores[1]["name"] = MARKUP, FORMULA
    write_rows(market / "stores.csv", stores)
    (market / "centers.csv").write_text("id,name,lon,lat,sales\ndc,Depot,-84.37,33.74,200000\n")
    options = "dc,category,weekly,cost\ndc,sales,500000,50000\n"
    (market / "capacity_options.csv").write_text(options)
    plan, page, file = packed(
        *("--market", market, "--base-spend", 3000, "--tax-rate", 0.25, "--ramp-up", "0.6"),
        *("--yearly-budgets", "150k,100k", "--cost", "store=100k", "--imported-capacity-options"),
        *("--may-close", "s1", "--min-closures", 1, "--save", "board"),
    )
    cash, decisions = plan["cash"], [*plan["picks"], *plan["closures"], *plan["expansions"]]
    assert all(plan[kind] for kind in ("picks", "closures", "expansions"))
    assert shown(cash["npv"]) in page.locator(".tiles").inner_text()
    assert "tax of 25%" in page.locator("#basis").inner_text()

    for year, body in zip(plan["years"], page.locator("#decisions tbody").all(), strict=True):
        heading, *rows = cells(body, "tr")
        assert f"{shown(year['spent'])} spent, of {shown(year['budget'])}" in heading[0]
        gains = [shown(one["marginal_gain"]) for one in decisions if one["year"] == year["year"]]
        assert sorted(row[5] for row in rows) == sorted(gains)
    assert page.locator("#map .badge.chosen").count() == len(plan["picks"])
    assert page.locator("#map .badge:not(.chosen)").count() == 1
    assert page.locator("#map .map .move").count() == len(plan["moves"])
    assert page.locator("#map .map .center").count() == 1

    header, *years = cells(page, "#cash tr")
    assert [row[header.index("Cash")] for row in years] == [shown(y["cash"]) for y in cash["years"]]
    assert page.locator("#cash .paid, #cash .earned").count() == len(years)
    replayed = call("what_if", market=str(market), scenario="board")["stores"]
    [stays] = (store for store in replayed if store["status"] == "open")
    [row] = cells(page, "#stores tbody tr")
    assert (row[0], row[2]) == (FORMULA, shown(stays["change"], signed=True))
    assert cells(page, ".recapture tbody tr")[0][0] == MARKUP
    assert plan["proof"] in page.locator("#proof").inner_text()
    assert f"{MARKUP} may close; it closes at least 1 store" in page.locator("#proof").inner_text()
    assert page.locator("img, script").count() == 0
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 2

    returns = pytest.approx([plan["gain"], cash["irr"], cash["payback_years"]])
    assert returns_in(values_in(file)) == returns
    assert returns_in(by_ironcalc(file, {})) == returns
    dearer = returns_in(by_ironcalc(file, {"Discount rate": 0.2}))[0]
    assert dearer == pytest.approx(npf.npv(0.2, [year["cash"] for year in cash["years"]]))
    book = openpyxl.load_workbook(file)
    assert (book["our_stores"]["B2"].value, book["our_stores"]["B2"].data_type) == (FORMULA, "s")
    calculating = {t.title for t in book for row in t.rows for c in row if c.data_type == "f"}
    assert calculating == {"returns", "cash_flows"}


@pytest.mark.acceptance
def test_a_fitted_chain_with_territories_gets_its_range_chances_and_owners(packed, tmp_path):
    market = small_chain(tmp_path / "chain", stores=12)
    stores = read_rows(market / "stores.csv")
    owned = [{"owner": MARKUP, "store": store["id"], "radius_km": 0.2} for store in stores]
    write_rows(tmp_path / "owners.csv", owned)
    file = str(tmp_path / "owners.csv")
    assert main(["import", "territories", file, "--market", str(market)]) == 0
    call("apply_calibration", market=str(market))
    plan, page, file = packed("--market", market, "--max-picks", 2, "--hurdle-rate", 0.15)
    ends, trust = plan["gain_range"], page.locator("#trust").inner_text()
    assert f"{short_dollars(ends['low'])} to {short_dollars(ends['high'])}" in trust
    assert "at least 15%" in trust
    chances = [int(row[6].rstrip("%")) for row in cells(page, "#decisions tbody tr:not(.year)")]
    picks = sorted(plan["picks"], key=lambda pick: pick["rank"])
    assert chances == pytest.approx([100 * pick["chance"] for pick in picks], abs=1)
    [owner], [row] = plan["owners"], cells(page, ".owners tbody tr")
    assert (row[0], row[3]) == (MARKUP, typeset(dollars(owner["change"], signed=True)))
    assert values_in(file)["owners"][1][0] == MARKUP


def test_without_a_margin_there_is_no_cash(packed, tmp_path):
    plan, page, file = packed("--market", bakery(tmp_path / "bakery"), "--budget", "1M")
    assert page.locator("#decisions tbody tr:not(.year)").count() == len(plan["picks"]) > 0
    assert "they need a margin" in page.locator("#trust").inner_text()
    assert not re.search("NPV|Profit a year", page.locator("main").inner_text())
    assert next(iter(values_in(file))) == "decisions"


def test_an_unfitted_or_weakly_fitted_chain_gets_no_cash(packed, tmp_path):
    market = small_chain(tmp_path / "weak", stores=7, sales=range(600_000, 1_300_000, 100_000))
    flags = ("--market", market, "--max-picks", 2, "--may-close", "any", "--min-closures", 1)
    _, page, file = packed(*flags)
    assert "left out until the model is fitted" in page.locator("#trust").inner_text()
    assert page.locator("#cash").count() == 0
    assert not {"returns", "cash_flows", "cash"} & set(values_in(file))

    call("apply_calibration", market=str(market))
    plan, page, file = packed(*flags, "--overwrite")
    assert plan["picks"]
    assert "too weak for dollars" in page.locator("#trust").inner_text()
    for part in ("#stores", ".recapture", "#proof"):
        assert "$" not in page.locator(part).inner_text()
    assert "Adds" not in page.locator("#decisions").inner_text()
    headers = {header for rows in values_in(file).values() for header in rows[0]}
    assert not headers & {"marginal_gain", "gain", "captured", "before", "change", "Cash"}


@pytest.mark.acceptance
def test_a_plan_that_changes_nothing_says_so(packed, tmp_path):
    _, page, file = packed("--market", tiny(tmp_path / "tiny"), "--budget", 0)
    assert page.locator("h1").inner_text() == "Change nothing"
    assert returns_in(by_ironcalc(file, {})) == [0, None, 0]


def test_a_workbook_that_exists_is_kept(tmp_path, capsys):
    (tmp_path / "pack.xlsx").write_text("mine")
    assert main(["report", "plan", str(tmp_path / "pack.html")]) != 0
    assert "pack.xlsx" in capsys.readouterr().err
    assert [(one.name, one.read_text()) for one in tmp_path.glob("pack*")] == [
        ("pack.xlsx", "mine")
    ]
