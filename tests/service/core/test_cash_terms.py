"""Where the terms of an NPV come from."""

import numpy as np
import pytest

from service import call
from tests.support.histories import rows_of, weekly_sales
from tests.support.markets import tiny


def test_growth_and_ramp_up_are_learned_unless_they_are_set_or_given(tmp_path, run):
    tiny(folder := tmp_path / "growing")
    calm = {"chain_cv": 0.01, "store_cv": 0.01}
    sales = weekly_sales(np.array([5e5, 7e5]), 208, opened=np.array([-500, 60]), growth=0.1, **calm)
    rows_of(sales, ["s1", "s2"]).write_parquet(folder / "history.parquet")
    run("market", "set", "trade.margin=40%", "--market", folder)

    def terms(**given):
        return call("what_if", market=str(folder), remove=["s1"], **given)["cash"]["terms"]

    learned = terms()
    assert learned["learned"] == ["growth", "ramp_up"]
    assert (learned["growth"], learned["cost_growth"]) == (0.03, 0.03)
    assert learned["ramp_up"][0] == pytest.approx(0.75, abs=0.06)

    run("market", "set", "trade.growth=5%", "trade.ramp.1-6=0.5", "--market", folder)
    typed = terms()
    assert (typed["growth"], typed["cost_growth"], typed["learned"]) == (0.05, 0, [])
    assert typed["ramp_up"] == [0.75]
    assert terms(growth=0.01, ramp_up=[0.2]) == typed | {"growth": 0.01, "ramp_up": [0.2]}
