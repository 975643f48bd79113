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
    houston.show("validation")
    assert violations(houston) == []
    rows = (
        houston.page.get_by_label("Each method on hidden shops")
        .locator("tbody tr")
        .all_inner_texts()
    )
    trials = houston.server.call("validate", market="houston")["methods"]
    for row, trial in zip(rows, trials, strict=True):
        assert f"{trial['auc']:.3f}" in row
    assert "No better" in rows[-1]
    assert "Worse" in houston.page.inner_text("#outcome")
    houston.show("scout")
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
    atlanta.show("validation")
    assert "20 shops are too few" in atlanta.page.inner_text("#panel-validation")
    atlanta.show("stores")
    atlanta.agrees_with(remove=["s1"])


def test_a_weight_above_one_follows_the_hand_that_drags_it(houston):
    page = houston.open("market=houston&w=pop:4,med_hh_income:1").page
    box = page.locator("#weight-pop").bounding_box()
    y = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] - 6, y)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, y, steps=8)
    page.mouse.up()
    weights = shown(houston.settled())["weights"]
    assert weights["pop"] / weights["med_hh_income"] == pytest.approx(2, rel=0.05)


def test_ties_are_marked_and_equal_cells_have_no_best_ten(houston):
    page = houston.open("market=houston&w=med_hh_income:1").page
    expect(page.locator("#markers .pick")).to_have_text(["=1"] * 10)
    expect(page.locator("#scouted .badge")).to_have_text(["=1"] * 20)
    houston.open("market=houston&screen=hot_spots&hot=n_stores")
    expect(page.locator("#side")).to_contain_text("Every cell has the same value")
    expect(page.locator("#markers .pick, #scouted, #legend .pick")).to_have_count(0)


@pytest.mark.acceptance
def test_the_screening_report_follows_the_weights_and_the_switch(houston):
    houston.open("market=houston&w=pop:3,med_hh_income:1&free=1")
    report = houston.printed("screening report")
    expect(report.locator("#scores")).to_contain_text("residents 75%")
    chosen = {"weights": {"pop": 3, "med_hh_income": 1}, "exclude_existing": True, "top_n": 10}
    cells = best(houston, "method_agreement", **chosen)
    expect(report.locator("table.areas tbody tr")).to_contain_text(cells)


def test_validation_can_be_cancelled_and_started_again(houston):
    houston.show("validation")
    held = houston.hold("validate")
    houston.page.goto(f"{houston.server.url}/#market=houston&w=pop:1")
    houston.wait_for(lambda: held)
    expect(houston.button("Cancel")).to_have_count(1)
    houston.press("Cancel")
    expect(houston.page.locator("#outcome")).to_contain_text("did not finish")
    houston.page.unroute_all(behavior="ignoreErrors")
    houston.press("Start again")
    expect(houston.page.locator("#outcome")).to_contain_text("AUC")
    assert houston.download("Validation in Excel").path().read_bytes().startswith(b"PK")
