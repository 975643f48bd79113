"""`call` in a notebook: frames in, and frames out."""

import json
import pickle
import re
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from candy_engine import InputError
from service import call
from tests.support.files import ROOT

SITES = [
    {"id": "1", "lon": -84.2, "lat": 33.5, "cost": 900_000},
    {"id": "2", "lon": -84.5, "lat": 33.9, "type": "specialty", "segments": ["latam"]},
    {"id": "3", "lon": -84.1, "lat": 33.9, "name": "Lilburn"},
]
PANDAS = pd.DataFrame(SITES).astype({"id": int})
FRAMES = {
    "NaN for what is missing": PANDAS,
    "pd.NA and NaT": PANDAS.convert_dtypes().assign(address=pd.NaT),
    "ids as floats": PANDAS.astype({"id": float}),
    "ids as the index": PANDAS.set_index("id"),
    "ids as the index and a column": PANDAS.set_index("id", drop=False),
    "an unnamed index": PANDAS.set_axis([9, 4, 6]),
    "numbers among text": PANDAS.assign(id=[1, "2", 3], cost=["900k", None, pd.NA]),
    "decimals and categories": PANDAS.astype({"type": "category"}).assign(
        cost=[Decimal(900_000), None, None]
    ),
    "Polars": pl.DataFrame(SITES).with_columns(pl.col("cost").fill_null(np.nan)),
}


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_a_frame_stands_for_a_list_of_records(frame):
    assert call("what_if", add=frame) == call("what_if", add=SITES)


@pytest.mark.parametrize("column", [pd.Series, pd.Index, pd.Categorical, pl.Series, np.array])
def test_a_column_stands_for_a_list_and_a_numpy_scalar_for_a_number(column):
    found = call("forecast_orders", remove=column(["s2"]), weeks=np.int8(2), beta=np.float32(1.5))
    assert found == call("forecast_orders", remove=["s2"], weeks=2, beta=1.5)


def test_a_geoid_may_be_a_numpy_integer():
    assert call("get_tract", geoid=np.int64(13089021305)) == call("get_tract", geoid="13089021305")


def test_wrong_values_get_the_messages_that_plain_ones_get():
    with pytest.raises(InputError, match=r"add\[0\]: Unknown key 'long'. Did you mean 'lon'"):
        call("what_if", add=PANDAS.rename(columns={"lon": "long"}))
    with pytest.raises(InputError, match=r"add\[1\].lat is needed"):
        call("what_if", add=PANDAS.assign(lat=[33.5, np.nan, 33.9]))
    with pytest.raises(InputError, match="beta should be a finite number"):
        call("what_if", beta=np.float64("nan"))


def test_a_result_is_still_plain_data():
    result = call("store_performance")
    assert json.loads(json.dumps(result)) == result
    copy = pickle.loads(pickle.dumps(result))
    assert copy == result
    # A frame has the same columns in every market, and so also those that only sales fill.
    blank = dict.fromkeys(["actual_sales", "predicted_sales", "performance_gap", "index"])
    assert copy.to_polars().to_dicts() == [blank | store for store in result["stores"]]


def test_an_empty_table_keeps_its_columns_and_their_types():
    some, none = (call("find_sites", candidates=SITES, budget=budget) for budget in ("5M", 0))
    assert (len(some["picks"]) > 0, none["picks"]) == (True, [])
    assert none.to_polars().schema == some.to_polars("picks").schema
    assert list(none.to_pandas()) == list(some["picks"][0])


def test_a_plans_frame_of_stores_goes_back_in():
    plan = call("find_sites", candidates=SITES, budget="5M")
    for add in (plan.to_pandas("add"), plan.to_polars("add")):
        assert call("what_if", add=add)["scenario"] == pytest.approx(plan["after"])


def test_nested_records_become_columns_and_lists_stay_lists():
    cells = call("overlay_suitability")
    parts = cells["hexes"][0]["parts"]
    assert parts
    assert {name: cells.to_pandas()[f"parts.{name}"][0] for name in parts} == parts
    closing = call("what_if", remove=["s2"])
    assert closing.to_polars("closed_stores").to_dicts() == closing["closed_stores"]
    assert closing.to_polars("change").to_dicts() == [closing["change"]]


def test_a_wrong_table_is_explained(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'stores'"):
        call("store_performance").to_pandas("store")
    with pytest.raises(InputError, match="no main table"):
        call("render_map", path=str(tmp_path)).to_pandas()


def test_sql_rows_keep_their_names_and_types():
    query = """SELECT '007' AS id, 2 AS id, sum(3) AS total, 1.5 AS part, NULL::DOUBLE AS blank,
        DATE '2024-02-29' AS day, [1, 2] AS list, 1e30::HUGEINT AS huge"""
    frame = call("run_sql", query=query).to_polars()
    assert frame.columns == ["id", "id_1", "total", "part", "blank", "day", "list", "huge"]
    assert frame.rows() == [("007", 2, 3, 1.5, None, date(2024, 2, 29), [1, 2], str(int(1e30)))]
    empty = call("run_sql", query=f"{query} LIMIT 0").to_polars("rows")
    assert empty.dtypes[:6] == frame.dtypes[:6]


def test_a_frame_of_cut_sql_rows_warns():
    with pytest.warns(UserWarning, match="more than these 5 rows"):
        assert len(call("run_sql", query="FROM range(6)", max_rows=5).to_pandas()) == 5


def test_the_manuals_examples_run():
    page, made = (ROOT / "docs/notebooks.md").read_text(encoding="utf-8"), {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, made)
    assert sorted(made["ranked"]["id"]) == ["101", "102", "103"]
    assert made["picks"]["cost"].sum() == made["plan"]["spent"] > 0
    assert made["orders"]["week"].n_unique() == 12
    assert made["tracts"].shape == (1200, 3)
    assert list(made["revenue"]["name"]) == ["old", "Kiosk"]
    assert made["chosen"]["geoid"].to_list() == ["2"]
