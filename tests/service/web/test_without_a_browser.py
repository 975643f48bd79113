"""The dashboard's pure modules, and the shapes that its types are generated from."""

import shutil
import subprocess
from pathlib import Path

import pytest

from service.http.replies import AreaCollection, Landmarks, MarketList
from tests.support.prerequisites import need

HERE = Path(__file__).parent


@pytest.mark.parametrize("file", sorted(HERE.rglob("*.test.js")), ids=lambda file: file.name)
def test_javascript_units(file):
    need(shutil.which("node"), "Node is not installed")
    done = subprocess.run(["node", "--test", file], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("market", ["atlanta", "riverton"])
@pytest.mark.parametrize(
    ("route", "shape"),
    [
        ("zones", AreaCollection),
        ("hexes", AreaCollection),
        ("landmarks", Landmarks),
        ("markets", MarketList),
    ],
)
def test_a_reply_that_no_model_builds_has_its_documented_shape(server, market, route, shape):
    reply = server.http.get(f"/api/{route}", params={"market": market})
    assert shape.model_validate_json(reply.content, strict=True, extra="forbid")
