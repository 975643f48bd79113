"""The dashboard's screening view."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.dashboard import violations

HOUSTON = {"market": "houston", "top_n": 20}


def listed(board):
    rows = board.settled().page.locator("#scouted [data-cell]")
    return rows.evaluate_all("rows => rows.map(row => row.dataset.cell)")


def best(board, operation, **arguments):
    return [cell["h3"] for cell in board.server.call(operation, **HOUSTON | arguments)["hexes"]]


def shown(board):
    loaded = board.server.call("load_view", link=board.page.url)
    assert loaded["dropped"] == []
    return loaded["view"]


def test_houston_opens_on_the_overlay_with_the_validation_table(houston):
    assert listed(houston) == best(houston, "overlay_suitability")
    assert not houston.alert().count()
    rows = houston.page.locator("#panel-validation tbody tr").all_inner_texts()
    trials = houston.server.call("validate", market="houston")["methods"]
    for row, trial in zip(rows, trials, strict=True):
        assert f"{trial['auc']:.3f}" in row
    assert "No better" in rows[-1]
    assert "Worse" in houston.page.inner_text("#outcome")
    houston.page.locator("#scouted button").first.click()
    expect(houston.page.locator("#cell-card")).to_contain_text("12,415")
    assert violations(houston.settled()) == []


def test_a_slider_reranks_recolours_and_revalidates_and_the_link_keeps_it(houston):
    spots = [houston.spot(across / 10, 0.55) for across in (5, 6, 7)]
    before = [houston.colour_at(*spot) for spot in spots]
    houston.page.get_by_label("Household income").press("End")
    houston.wait_for(lambda: "w=" in houston.page.url)
    weights = shown(houston)["weights"]
    assert weights["med_hh_income"] == 1
    assert listed(houston) == best(houston, "overlay_suitability", weights=weights)
    assert [houston.colour_at(*spot) for spot in spots] != before
    trial = houston.server.call("validate", market="houston", method="overlay", weights=weights)
    assert f"AUC {trial['methods'][0]['auc']:.3f}" in houston.page.inner_text("#outcome")
    assert json.loads(houston.copied("Copy for assistant"))["weights"] == weights
    link = houston.page.url.partition("#")[2]
    houston.press("Reset")
    assert listed(houston) == best(houston, "overlay_suitability")
    assert listed(houston.open(link)) == best(houston, "overlay_suitability", weights=weights)


def test_the_focus_goes_to_the_slider_of_an_added_criterion(houston):
    adder = houston.page.get_by_label("Add a criterion")
    name = adder.locator("option").nth(1).get_attribute("value")
    adder.press("ArrowDown")
    assert houston.settled().page.evaluate("document.activeElement.id") == f"weight-{name}"
    expect(adder).to_have_value("")


def test_clicked_cells_get_their_look_alikes(houston):
    houston.layer("Look-alikes")
    assert listed(houston) == best(houston, "find_similar")
    houston.click_map(0.55, 0.5)
    houston.click_map(0.65, 0.6)
    like = shown(houston)["like"]
    assert len(like) == houston.page.locator("#rings .liked").count() == 2
    assert listed(houston) == best(houston, "find_similar", query=like)
    assert "Untested" in houston.page.inner_text("#outcome")
    assert like[0] in houston.download("Map as a web page").path().read_text().split("<main>")[0]
    houston.click_map(0.55, 0.5)
    assert listed(houston)[0] == like[1]


def test_hot_spots_of_a_field(houston):
    houston.layer("Hot spots")
    houston.page.get_by_label("Clusters of").select_option("n_indep")
    assert listed(houston) == best(houston, "hot_spots", field="n_indep")
    assert "Hot spot (41)" in houston.page.inner_text("#legend")
    x, y = houston.middle_of("#markers .pick >> nth=0")
    red, green, _, _ = houston.colour_at(x, y)
    assert red > 2 * green


@pytest.mark.acceptance
def test_a_planning_market_can_be_screened_and_keeps_its_scenario(atlanta):
    atlanta.open("market=atlanta&closed=s1").show("scout")
    assert listed(atlanta) == best(atlanta, "overlay_suitability", market="atlanta")
    assert "20 shops are too few" in atlanta.page.inner_text("#panel-validation")
    atlanta.show("stores")
    atlanta.agrees_with(remove=["s1"])
