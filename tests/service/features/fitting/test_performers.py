"""After a fit, each store's actual sales stand beside the prediction that does not use them."""

import pytest

from service import call
from service.core.formatting import dollars
from tests.support.chains import read_rows, small_chain, text_for_assistants, write_rows
from tests.support.results import amounts, map_content

HERE = {"lon": -93.6, "lat": 41.6}
FIGURES = ("actual_sales", "predicted_sales", "performance_gap")
SOLD = {f"${sales:,}" for sales in range(600_000, 1_300_000, 100_000)}


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """s003 sells twice what its place explains, s005 half, and s000 has traded for five months."""
    folder = small_chain(tmp_path_factory.mktemp("chains") / "uneven", noise=0.02)
    rows = read_rows(folder / "stores.csv")
    rows[3]["sales"], rows[5]["sales"] = int(rows[3]["sales"]) * 2, int(rows[5]["sales"]) // 2
    rows[0]["months"] = 5
    write_rows(folder / "stores.csv", rows)
    call("apply_calibration", market=str(folder))
    return str(folder)


@pytest.mark.acceptance
def test_the_stores_that_beat_and_miss_their_places_are_named(uneven):
    text = text_for_assistants("store_performance", market=uneven)
    assert "Largest over-performers: s003 (+" in text
    assert "Largest under-performers: s005 (-" in text
    assert "Stores without a full year of sales, whose revenue is modelled: 1." in text


def test_the_gap_is_the_same_in_the_result_the_view_the_export_and_the_map(uneven, candy, tmp_path):
    young, *stores = call("store_performance", market=uneven)["stores"]
    assert young.keys() & FIGURES == {"predicted_sales"}
    for store in stores:
        assert store["revenue"] == pytest.approx(store["actual_sales"], rel=0.01)
        gap = store["actual_sales"] / store["predicted_sales"] - 1
        assert store["performance_gap"] == pytest.approx(gap)
    figures = [stores[2][key] for key in FIGURES]
    query = f"SELECT {', '.join(FIGURES)} FROM store_summary WHERE store_id = 's003'"
    assert call("run_sql", market=uneven, query=query)["rows"][0] == pytest.approx(figures)
    candy("stores", "--market", uneven, "--export", tmp_path / "stores.csv")
    exported = read_rows(tmp_path / "stores.csv")[3]
    assert [float(exported[key]) for key in FIGURES] == pytest.approx(figures)
    candy("map", tmp_path / "map.html", "--market", uneven)
    tooltip = dict(map_content(tmp_path / "map.html")["stores"][3]["rows"])
    assert tooltip["Predicted"] == dollars(figures[1])
    assert tooltip["Against prediction"] == f"{figures[2]:+.0%}"


def test_a_weak_fit_gives_dollars_for_todays_stores_and_none_for_a_change(weak, candy, tmp_path):
    assert amounts(candy("stores", "--market", weak)) >= SOLD
    predicted = {
        dollars(store["predicted_sales"])
        for store in call("store_performance", market=weak)["stores"]
    }
    saved = call("save_scenario", market=weak, name="move", add=[HERE], remove=["s000"])
    moved = ["--market", weak, "--scenario", "move"]
    change = call("what_if", market=weak, scenario="move")["net_new_index"]
    assert saved["net_new_index"] == pytest.approx(change)
    for number, words in enumerate(
        (["what-if", *moved], ["stores", *moved], ["scenario", "list", "--market", weak])
    ):
        shown = candy(*words, "--export", tmp_path / f"{number}.csv")
        assert amounts(shown) <= SOLD | predicted
        columns = read_rows(tmp_path / f"{number}.csv")[0].keys()
        assert not columns & {"revenue", "captured", "change", "totals.revenue"}
        assert columns & {"index", "change_index", "net_new_index"}
    candy("map", tmp_path / "map.html", *moved)
    content = map_content(tmp_path / "map.html")
    assert amounts(str(content["stores"])) <= SOLD | predicted
    assert dict(content["figures"])["Net new index"] == f"{change:+.0f}"
    call("delete_scenario", market=weak, name="move")
