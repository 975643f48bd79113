"""Cells that tie share a place, and a method has one name."""

import pytest

from candy_engine.screening.study import METHOD_NAMES
from service import call
from service.core.operation import Context
from service.core.presentation import Table
from service.core.registry import OPERATIONS
from service.features.maps.hex_layers import hex_layer
from service.features.maps.requests import HexLayerRequest
from service.features.screening import presenter
from service.reports.screening import screening_report

HOUSTON = {"market": "houston"}
BY_INCOME = HOUSTON | {"weights": {"med_hh_income": 1}}  # the richest twentieth all score 10


def run(name, arguments):
    return OPERATIONS[name](arguments, Context())


def layer(**arguments):
    return hex_layer(HexLayerRequest.parse(arguments), Context())


@pytest.mark.parametrize("leave_out", [False, True])
def test_tied_cells_share_their_place_in_the_list_and_on_the_card(leave_out):
    every = BY_INCOME | {"top_n": 880}
    cells = call("overlay_suitability", **every, exclude_existing_independents=leave_out)["hexes"]
    listed = [cell["score"] for cell in cells]
    for cell in cells:
        above, below = cell["score"] + 1e-9, cell["score"] - 1e-9
        assert cell["number"] == 1 + sum(score > above for score in listed)
        assert cell["tied"] == (sum(below < score < above for score in listed) > 1)
    assert [cell["number"] for cell in cells[:3]] == [1, 1, 1]
    for cell in (cells[2], cells[100]):
        card = call("hex_profile", **BY_INCOME, h3=cell["h3"], exclude_existing=leave_out)
        assert card["numbers"]["overlay"] == cell["number"]
        assert ("overlay" in card["tied"]) == cell["tied"]


def test_ties_are_marked_in_the_terminal_on_the_map_and_in_agreement():
    blocks = presenter.suitability(run("overlay_suitability", BY_INCOME))
    table = next(block for block in blocks if isinstance(block, Table))
    assert [row["#"] for row in table.rows] == ["=1"] * 10
    assert layer(**BY_INCOME, layer="overlay").numbers == [1] * 10
    agreed = run("method_agreement", BY_INCOME | {"methods": ["overlay"]})
    assert [cell.mark for cell in agreed.hexes] == ["=1"] * 10
    assert [cell.mark for cell in run("method_agreement", HOUSTON).hexes[:3]] == ["1", "2", "3"]


def test_a_field_that_is_zero_everywhere_has_no_best_cells():
    spots = call("hot_spots", **HOUSTON, field="n_stores")
    assert (spots["hexes"], spots["hot"], spots["cells"]) == ([], 0, 880)
    assert "no_variation" in {note["code"] for note in spots["caveats"]}
    assert layer(**HOUSTON, layer="hot_spots", field="n_stores").best == []
    assert len(layer(**HOUSTON, layer="hot_spots", field="n_indep").best) == 10


def test_a_method_has_one_name_on_the_map_in_the_report_and_in_results():
    report = screening_report("houston", Context()).decode()
    trials = {one["method"]: one for one in call("validate", **HOUSTON)["methods"]}
    for method in ("overlay", "open", "learned"):
        name = METHOD_NAMES[method]
        assert layer(**HOUSTON, layer=method).label == name
        assert trials[method]["summary"].startswith(name)
        assert f"{name}<br>rank" in report
