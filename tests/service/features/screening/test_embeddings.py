"""Imported vectors are licensed: they score cells, and appear nowhere."""

import json
import shutil
import subprocess
import zipfile

import numpy as np
import pytest

from candy_engine import InputError
from service import call
from service.cli.main import main
from service.core.operation import Context
from service.features.maps.hex_layers import hex_layer
from service.features.maps.requests import HexLayerRequest
from tests.support.embeddings import VECTOR_DIGITS, import_vectors
from tests.support.prerequisites import need
from warehouse.market.home import BUNDLED

ENGINE = {"engine": "embeddings"}


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """Houston with vectors for all but one cell, and those vectors."""
    folder = shutil.copytree(BUNDLED / "houston", tmp_path_factory.mktemp("own") / "houston")
    before = call("validate", market=str(folder))
    assert "embeddings" not in [one["method"] for one in before["methods"]]
    return folder, import_vectors(folder, leave_out=1)


def test_scores_are_cosines_to_the_querys_mean(imported):
    folder, vectors = imported
    query = list(vectors)[100:103]
    result = call("find_similar", market=str(folder), query=query, top_n=880, **ENGINE)
    mean = np.mean([vectors[cell] for cell in query], axis=0)
    assert {cell["h3"]: cell["score"] for cell in result["hexes"]} == pytest.approx(
        {h3: v @ mean / np.linalg.norm(v) / np.linalg.norm(mean) for h3, v in vectors.items()}
    )
    assert "cells_without_vectors" in [note["code"] for note in result["caveats"]]
    assert "own_embeddings" in [note["code"] for note in result["sources"]]


def test_vectors_of_noise_are_validated_as_no_better(imported):
    [trial] = call("validate", market=str(imported[0]), method="embeddings")["methods"]
    assert trial["auc"] == pytest.approx(0.5, abs=0.1)
    assert trial["verdict"] == "worse"


def test_they_are_in_no_result_table_export_map_or_report(imported, tmp_path, capsys):
    folder, vectors = imported
    here, cell = {"market": str(folder)}, next(iter(vectors))
    results = [
        call("find_similar", **here, **ENGINE, query=[cell], top_n=880),
        call("hex_profile", **here, h3=cell),
        call("hot_spots", **here, field="embeddings", top_n=880),
        *(call(name, **here) for name in ("validate", "method_agreement", "describe_market")),
        hex_layer(HexLayerRequest(**here, layer="embeddings"), Context()).model_dump(),
    ]
    assert "embeddings" in results[1]["scores"]
    for [table] in call("run_sql", **here, query="SHOW TABLES")["rows"]:
        results.append(call("run_sql", **here, query=f'FROM "{table}"'))
    with pytest.raises(InputError):
        call("run_sql", **here, query=f"FROM '{folder}/licensed/embeddings.parquet'")
    for words in (
        ["similar", "--engine", "embeddings", "--top", 880, "--export", tmp_path / "like.xlsx"],
        ["map", tmp_path / "map.html", "--layer", "embeddings", "--export", tmp_path / "map.csv"],
        ["report", "screening", tmp_path / "report.html"],
    ):
        assert main([*map(str, words), "--market", str(folder)]) == 0
    with zipfile.ZipFile(tmp_path / "like.xlsx") as book:
        texts = [book.read(name).decode() for name in book.namelist()]
    texts += [
        (tmp_path / name).read_text("utf-8") for name in ("map.html", "map.csv", "report.html")
    ]
    texts += [json.dumps(results), *capsys.readouterr()]
    assert VECTOR_DIGITS in str(vectors[cell].tolist())
    assert [text[:80] for text in texts if VECTOR_DIGITS in text] == []


def test_git_ignores_every_file_that_the_import_added(imported):
    folder = imported[0]
    git = [need(shutil.which("git"), "git is not installed"), "-C", folder]
    subprocess.run([*git, "init", "--quiet"], check=True)
    seen = subprocess.check_output([*git, "ls-files", "--others", "--exclude-standard"], text=True)
    own = {
        file.relative_to(BUNDLED / "houston").as_posix()
        for file in (BUNDLED / "houston").rglob("*.*")
    }
    assert set(seen.split()) == own | {".gitignore"}
    assert (folder / "licensed/embeddings.parquet").exists()
