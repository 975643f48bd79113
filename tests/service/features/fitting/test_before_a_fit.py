"""With sales loaded and no fit, the model's dollars never pass for ours."""

import re
from pathlib import Path

import pytest

from service import call
from service.core.formatting import dollars, short_dollars
from tests.support.chains import read_rows, small_chain, text_for_assistants, write_rows
from tests.support.results import codes, map_content

HERE = {"lon": -93.6, "lat": 41.6}
AS_OURS = re.compile(r"[Ww]e (would )?(sell|capture)|Our share|Revenue\|(?!\$)|Payback\||pays back")


def sales_in(market):
    return {row["id"]: float(row["sales"]) for row in read_rows(Path(market, "stores.csv"))}


def caveat(result):
    (found,) = (note for note in result["caveats"] if note["code"] == "unfitted_sales")
    return found["message"]


def test_stores_lead_with_what_they_sold(unfitted, candy):
    sales, result = sales_in(unfitted), call("store_performance", market=unfitted)
    sold, modelled = map(short_dollars, (sum(sales.values()), result["totals"]["revenue"]))
    assert {store["id"]: store["actual_sales"] for store in result["stores"]} == sales
    assert f"sold {sold}, where the unfitted model gives {modelled}." in caveat(result)
    shown = candy("stores", "--market", unfitted)
    assert shown.startswith(f"Our 24 stores with a full year of sales sold {sold}.")
    assert "Actual sales Unfitted revenue" in shown
    assert f"{dollars(sales['s000'])} {dollars(result['stores'][0]['revenue'])}" in shown


def test_the_totals_follow_the_assumptions_and_not_the_scenario(unfitted):
    richer = call("store_performance", market=unfitted, base_spend=300)
    closed = call("what_if", market=unfitted, base_spend=300, remove=["s000"])
    assert f"gives {short_dollars(richer['totals']['revenue'])}." in caveat(richer)
    assert caveat(closed) == caveat(richer)


def test_a_new_store_under_a_closed_ones_id_has_sold_nothing(unfitted):
    moved = {"market": unfitted, "remove": ["s000"], "add": [HERE | {"id": "s000"}]}
    rows = [row for row in call("what_if", **moved)["stores"] if row["id"] == "s000"]
    assert [row.get("actual_sales") for row in rows] == [sales_in(unfitted)["s000"], None]
    assert "actual_sales" not in call("store_performance", **moved)["stores"][-1]


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("describe_market", {}),
        ("store_performance", {}),
        ("what_if", {"add": [HERE], "remove": ["s001"]}),
        ("evaluate_sites", {"sites": [HERE]}),
        ("find_sites", {"candidates": [HERE], "objective": "profit", "require": ["site-1"]}),
        ("budget_curve", {"candidates": [HERE], "budgets": [1e6]}),
        ("forecast_orders", {"weeks": 1}),
        ("capacity_value", {}),
        ("drive_time_areas", {"store": "s000"}),
    ],
)
def test_text_calls_the_models_dollars_unfitted(unfitted, operation, arguments):
    text = text_for_assistants(operation, market=unfitted, **arguments)
    answer = text.partition("\nNote: ")[0]
    assert "unfitted" in answer.lower()
    assert not AS_OURS.search(answer)
    assert text.count("where the unfitted model gives") == 1


def test_programs_keep_their_figures(unfitted):
    site = call("evaluate_sites", market=unfitted, sites=[HERE | {"cost": 1}], base_spend=900)
    assert site["unit"] == "dollars"
    assert site["sites"][0]["payback_years"] > 0
    assert "unfitted_sales" in codes(call("run_sql", market=unfitted, query="FROM store_revenue"))


def test_a_maps_tooltips_give_actual_sales(unfitted, candy, tmp_path):
    candy("map", tmp_path / "map.html", "--market", unfitted)
    content = map_content(tmp_path / "map.html")
    rows = dict(content["stores"][0]["rows"])
    assert rows["Actual sales"] == dollars(sales_in(unfitted)["s000"])
    assert "Revenue a year" not in rows | dict(content["figures"])


def test_sales_of_part_of_a_year_are_no_total(tmp_path, candy):
    folder = small_chain(tmp_path / "young", stores=3)
    rows = [row | {"months": 5} for row in read_rows(folder / "stores.csv")]
    write_rows(folder / "stores.csv", rows)
    shown = candy("stores", "--market", folder)
    assert shown.startswith("The unfitted model")
    assert "Actual sales" not in shown
    assert "Once 3 stores have a full year of sales" in shown
