"""Where the pages of a report break, and what the page of any result and its workbook hold."""

import io
import re
import shutil
import subprocess

import openpyxl
import pytest

from service.cli.main import main
from service.core.operation import Context
from service.core.registry import OPERATIONS
from service.reports import forms
from service.reports.figures import typeset
from tests.support.browser import chromium, open_tab
from tests.support.chains import small_chain
from tests.support.code_names import visible_text
from tests.support.prerequisites import need


def made(form, operation, **arguments):
    one = OPERATIONS[operation]
    return form(one, one.request.parse(arguments), Context())


@pytest.fixture(scope="module")
def printed():
    """The text of each page of a report."""
    need(shutil.which("pdftotext"), "Poppler is not installed")
    with chromium() as browser, open_tab(browser) as tab:

        def printed(html, style=""):
            tab.page.set_content(html.replace("</style>", f"{style}</style>", 1))
            pdf = tab.page.pdf(prefer_css_page_size=True)
            words = ["pdftotext", "-layout", "-", "-"]
            text = subprocess.run(words, input=pdf, capture_output=True, check=True).stdout
            return text.decode().split("\f")[:-1]

        yield printed


@pytest.mark.acceptance
def test_the_ranking_of_thirty_sites_is_one_page(printed, tmp_path):
    market, file = str(small_chain(tmp_path / "chain", candidates=30)), tmp_path / "sites.html"
    assert main(["calibrate", "--apply", "--market", market]) == 0
    assert main(["report", "site", str(file), "--top", "1", "--market", market]) == 0
    for style in ("", "#ranking .notes { padding-bottom: 70px; }"):  # as with more caveats
        ranking, site = printed(file.read_text("utf-8"), style)
        assert "Candy Engine" in ranking
        assert "Who lives here" in site


@pytest.mark.acceptance
def test_houstons_ten_areas_share_a_page_and_name_the_shops_that_count(printed):
    html = made(
        forms.report, "overlay_suitability", market="houston", exclude_existing_independents=True
    )
    for style in ("", ".why { padding-bottom: 12px; }"):  # as when each reason takes two lines
        assert len(printed(html, style)) == 3
    said = " ".join(visible_text(html))
    assert "cells that have an independent shop are left out" in said
    assert not re.search(r"\ba shop\b", said)


@pytest.mark.acceptance
def test_no_page_holds_only_a_last_row_or_the_small_print(printed):
    lengths = set()
    for weeks in range(13, 22):
        pages = printed(made(forms.report, "forecast_orders", weeks=weeks, runs=10))
        assert pages[-1].count("Norcross") >= 1
        assert pages[-1].count("Fulton") >= 1
        lengths.add(len(pages))
    assert lengths == {1, 2}


def test_a_page_says_what_it_is_and_puts_its_caveats_before_a_long_table():
    said = visible_text(
        made(forms.report, "forecast_orders", weeks=60, runs=10, remove=["s2"], max_km=9)
    )
    assert "Forecast of orders · Metro Atlanta" in said
    assert "stores closed: 1; reach in km: 9." in said
    assert said.index("By category") < said.index("Caveats") < said.index("By week")
    assert said[said.index("By week") :][1:4] == ["Week", "Year", "Center"]


def test_a_date_keeps_its_hyphens():
    assert typeset("2027-01-04: -$5 and -3%") == "2027-01-04: \u2212$5 and \u22123%"


def test_a_workbook_opens_on_its_words_and_keeps_its_other_sheets():
    book = openpyxl.load_workbook(io.BytesIO(made(forms.workbook, "what_if", remove=["s2"])))
    assert book.active.title == "in_words"
    assert {"stores", "summary", "notes"} < set(book.sheetnames)
    first = [row[0] for row in book.active.values]
    assert first[first.index("Caveats") + 1].startswith("The chain is an example")


def test_the_forecasts_file_names_its_centers_and_years(tmp_path):
    file = tmp_path / "orders.csv"
    words = ["--weeks", "60", "--start-week", "50", "--runs", "10", "--export", str(file)]
    assert main(["forecast", *words]) == 0
    header, *rows = (line.split(",") for line in file.read_text("utf-8").splitlines())
    assert header == ["week", "date", "dc", "mean", "peak", "p10", "p90", "center", "year"]
    assert {(row[2], row[7]) for row in rows} == {
        ("dc-east", "Norcross"),
        ("dc-west", "Fulton Industrial"),
    }
    weeks = [(int(row[8]), int(row[0])) for row in rows if row[2] == "dc-east"]
    assert weeks == sorted(set(weeks))
    assert (weeks[0], weeks[3], weeks[-1]) == ((1, 50), (2, 1), (3, 5))
