"""Houston against a separate implementation's results, and against the published figures."""

import csv

import h3
import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import spearmanr

from candy_engine.screening.cells import Cells
from candy_engine.screening.screen import Screen
from service import call
from service.core.operation import Context
from service.core.requests import Request
from tests.support.files import ROOT

with (ROOT / "tests/expected/houston.csv").open() as file:
    EXPECTED = {row["h3"]: row for row in csv.DictReader(file)}


def houston(operation, **arguments):
    return call(operation, market="houston", **arguments)


def every(operation, key, **arguments):
    found = houston(operation, top_n=len(EXPECTED), **arguments)["hexes"]
    by_id = {cell["h3"]: cell[key] for cell in found}
    return np.array([by_id[cell] for cell in EXPECTED])


def expected(column):
    return np.array([float(row[column]) for row in EXPECTED.values()])


@pytest.fixture(scope="module")
def validation():
    return houston("validate", list_cells=True)


def test_the_overlay():
    assert every("overlay_suitability", "score") == pytest.approx(expected("overlay"), abs=0.002)
    result = houston("overlay_suitability")
    assert result["screened_out"] == 230
    for cell in result["hexes"]:
        assert sum(cell["parts"].values()) == pytest.approx(cell["score"])


def test_hot_spots():
    assert every("hot_spots", "z") == pytest.approx(expected("overlay_gi_z"), abs=0.002)
    p = every("hot_spots", "p")
    passing = np.sort(p) <= 0.05 * np.arange(1, len(p) + 1) / len(p)
    assert (every("hot_spots", "significant") == (p <= np.sort(p)[passing].max())).all()


@pytest.mark.acceptance
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("field", ["overlay", "n_indep"])
def test_hot_spots_equal_esdas(field):
    from esda import G_Local
    from libpysal.weights import W

    rings = {cell: sorted(set(h3.grid_ring(cell, 1)) & set(EXPECTED)) for cell in EXPECTED}
    values = every("hot_spots", "value", field=field)
    theirs = G_Local(values, W(rings, id_order=list(rings)), "B", permutations=0, star=True).Zs
    assert every("hot_spots", "z", field=field) == pytest.approx(theirs, abs=1e-9)


def test_the_blocks(validation):
    found = {cell: block["block"] for block in validation["blocks"] for cell in block["hexes"]}
    assert found == {cell: int(row["block"]) for cell, row in EXPECTED.items()}


def test_validation_gives_the_published_figures(validation):
    methods = {one["method"]: one for one in validation["methods"]}
    learned = methods.pop("learned")
    assert {
        name: (round(m["auc"], 3), round(m["precision_at_k"], 3)) for name, m in methods.items()
    } == {
        "random": (0.5, 0.285),
        "population": (0.752, 0.458),
        "overlay": (0.708, 0.427),
        "open": (0.733, 0.452),
    }
    by_block = [round(block["auc"], 3) for block in methods["overlay"]["blocks"]]
    assert by_block == [0.744, 0.550, 0.762, 0.810, 0.676]
    assert learned["auc"] >= 0.75
    assert 0 < learned["difference"] < learned["standard_error"]
    assert not learned["beats_population"]


@pytest.mark.parametrize("block", range(5))
def test_shuffling_a_hidden_blocks_shops_changes_none_of_its_scores(block):
    build = Context().build(Request(market="houston"))
    table, study = build.tables["hexes"], build.settings.screening.to_study()
    vectors = np.random.default_rng(0).normal(size=(len(EXPECTED), 8))
    screen = Screen(Cells(table), study, lambda: vectors)
    rows = np.arange(len(EXPECTED))
    rows[screen.block == block] = np.random.default_rng(block).permutation(
        rows[screen.block == block]
    )
    moved = {name: table[name].take(rows) for name in ("n_shops", "n_indep", "n_chain")}
    count = dict(zip(EXPECTED, moved["n_shops"].to_pylist(), strict=True))
    moved["n_shops_ring1"] = [sum(count.get(c, 0) for c in h3.grid_disk(cell, 1)) for cell in count]
    columns = {name: table[name] for name in table.column_names}
    shuffled = Screen(Cells(pa.table(columns | moved)), study, lambda: vectors)
    for method in screen.methods:
        assert (
            shuffled.held_out_scores(method, block) == screen.held_out_scores(method, block)
        ).all()
        assert (shuffled.scores(method).values != screen.scores(method).values).any()


def test_learned_scores_are_explained_by_their_parts():
    result = houston("find_similar", engine="learned")
    for cell in result["hexes"]:
        odds = result["intercept"] + sum(cell["parts"].values())
        assert cell["score"] == pytest.approx(1 / (1 + np.exp(-odds)))
        assert f"({max(cell['parts'].values(), key=abs):+.2f})" in cell["why"].split(";")[0]


def test_agreement_is_that_of_the_rankings():
    overlay, learned = (
        every("overlay_suitability", "score"),
        every("find_similar", "score", engine="learned"),
    )
    tops = [set(np.argsort(-scores)[:88]) for scores in (overlay, learned)]
    result = houston("method_agreement", methods=["overlay", "learned"])
    assert result["pairs"][0]["overlap"] == len(tops[0] & tops[1]) / 88
    assert result["pairs"][0]["rank_correlation"] == pytest.approx(spearmanr(overlay, learned)[0])
    assert result["unanimous"] == len(tops[0] & tops[1])
