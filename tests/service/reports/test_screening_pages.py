"""The screening report and the map of cells, opened from their files with the network blocked."""

import re

import pytest

from service import call
from service.agents import saved_runs
from service.cli.main import main
from tests.support.browser import chromium, open_tab
from tests.support.dashboard import MARKUP
from tests.support.files import ROOT
from tests.support.markets import BAKERY, bakery


def test_the_page_holds_nothing_of_our_sales_unless_runs_are_asked_for(tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(tmp_path))
    market = bakery(tmp_path / "markets/riverton")

    def page(sales, *flags):
        (market / "stores.csv").write_text(
            f"id,lon,lat,sales,rent\nb1,-93.69,41.51,{sales},{sales}"
        )
        file = tmp_path / "page.html"
        words = ["report", "screening", str(file), "--market", "riverton", "--overwrite", *flags]
        assert main(words) == 0
        build = call("describe_market", market="riverton")["build"]
        return re.sub(rf"{build}|\d\d:\d\d", "", file.read_text("utf-8"))

    unasked = page(111_111)
    sample = saved_runs.load(ROOT / "tests/markets/runs-1/scripted-sample.json")
    saved_runs.save(
        sample.model_copy(update={"market": "riverton", "answer": "b1 sells $987,654."})
    )
    assert page(987_654) == unasked
    assert "$987,654" in page(987_654, "--runs")


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    riverton = bakery(folder / "riverton")
    (riverton / "market.toml").write_text(BAKERY.replace("Riverton", MARKUP))
    (riverton / "zones.csv").write_text(f"lon,lat,pop,place\n-93.63,41.54,900,{MARKUP}\n")
    for name, market in {"houston": "houston", "atlanta": "atlanta", "odd": riverton}.items():
        words = ["report", "screening", folder / f"{name}.html", "--market", market]
        assert main(list(map(str, words))) == 0
    call("render_map", market="houston", path=str(folder / "map.html"))
    return folder


@pytest.fixture(scope="module")
def shared(pages):
    with chromium() as browser, open_tab(browser) as tab:
        yield tab


@pytest.fixture
def opened(pages, shared):
    def opened(name):
        shared.page.goto((pages / f"{name}.html").as_uri())
        return shared.page

    yield opened
    assert (shared.errors, shared.blocked) == ([], [])


@pytest.mark.acceptance
def test_houstons_report_has_its_maps_and_the_validation_table(opened):
    page = opened("houston")
    for name in ("Weighted overlay", "Learned model", "How many methods", "Hot and cold spots"):
        assert page.get_by_role("img", name=name).first.locator("path[fill]").count() >= 2
    rows = page.locator("#trials tbody tr").all_inner_texts()
    for row, trial in zip(rows, call("validate", market="houston")["methods"], strict=True):
        assert f"{trial['auc']:.3f}" in row
        assert trial["method"] == "population" or f"± {trial['standard_error']:.3f}" in row
    assert "No method found hidden shops better" in page.locator(".verdict").first.inner_text()
    best = call("method_agreement", market="houston")["hexes"][0]
    assert best["h3"] in page.locator(".areas tbody tr").first.inner_text()


@pytest.mark.acceptance
def test_houstons_report_prints_as_three_pages(opened):
    pdf = opened("houston").pdf(prefer_css_page_size=True)
    assert len(re.findall(rb"/Type /Page\b", pdf)) == 3


def test_atlantas_report_warns_of_too_few_shops(opened):
    assert "20 shops are too few" in opened("atlanta").locator(".verdict").first.inner_text()


def test_names_stay_text(opened):
    page = opened("odd")
    assert MARKUP in page.locator("h1").inner_text()
    assert MARKUP in page.locator(".areas").inner_text()


@pytest.mark.acceptance
def test_houstons_map_opens_on_the_overlay_and_has_the_other_layers(opened):
    page = opened("map")
    page.wait_for_selector("#map[data-drawn=overlay]")
    assert "9.03" in page.locator("#planned li").first.inner_text()
    page.get_by_role("button", name="Hot spots").click()
    page.wait_for_selector("#map[data-drawn=hot_spots]")
    assert f"Cold spot ({call('hot_spots', market='houston')['cold']})" in page.inner_text(
        "#legend"
    )
    cell = call("hex_profile", market="houston", lon=-95.4, lat=29.75)
    x, y = page.evaluate("at => candyMap.getViewports()[0].project(at)", [cell["lon"], cell["lat"]])
    page.locator("#map").hover(position={"x": x, "y": y})
    page.wait_for_selector(f"#tooltip:has-text('{cell['h3']}')")
    assert f"{cell['scores']['learned']:.3f}" in page.inner_text("#tooltip")
