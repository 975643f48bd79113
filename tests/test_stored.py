"""What users stored or copied from the docs keeps working."""

import re

import pytest

from service import call
from tests.support.files import ROOT


def test_a_format_1_folder_opens_whole():
    market = str(ROOT / "tests/markets/format-1")
    result = call("store_performance", market=market)
    assert {store["id"]: round(store["revenue"]) for store in result["stores"]} == {
        "b1": 698_833,
        "b2": 63_510,
    }
    assert result["totals"]["revenue"] - result["totals"]["calendar_revenue"] == pytest.approx(
        5051, abs=1
    )
    assert "ignored_columns" not in [caveat["code"] for caveat in result["caveats"]]


def test_the_python_in_the_reference_runs():
    names = {}
    for example in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/reference.md").read_text("utf-8"), re.S
    ):
        exec(example, names)
    assert len(names["orders"]["weeks"]) == 24
    assert names["plan"].picks["geoid"].to_pylist() == ["b"]
