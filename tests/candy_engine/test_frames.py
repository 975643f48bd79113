"""The engine gives the same answer for a data frame as for the plain values that it holds."""

import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from candy_engine import (
    Brief,
    Candidate,
    CapacityScale,
    Format,
    InputError,
    Market,
    Scenario,
    Store,
    Trade,
    find_sites,
    run_market,
)
from tests.support.processes import environment

TRADE = Trade(
    category="plain",
    segments=("east", "west"),
    formats={"shop": Format(cost=100, carries=("plain", "segments"))},
)
TABLES = {
    "zones": {
        "geoid": ["3", "2", "1"],
        "lon": [-90.0, -89.99, -89.98],
        "lat": [40.0, 40.0, 40.01],
        "pop": [1000, 3000, 2000],
        "median_income": [50_000.5, None, 90_000.0],
    },
    "segments": {"geoid": ["1", "2"], "segment": ["west", "east"], "share": [0.25, 0.5]},
    "stores": {
        "id": ["8", "7"],
        "name": ["Mill", None],
        "lon": [-90.0, -89.98],
        "lat": [40.0, 40.0],
        "size": [None, 1.5],
        "dc": [None, "2"],
        "segments": [["west"], None],
    },
    "competitors": {
        "lon": [-89.99, -89.97],
        "lat": [40.01, 40.0],
        "size": [2.5, None],
        "carries": [["plain", "east"], None],
    },
    "centers": {"id": ["2", "1"], "lon": [-90.1, -89.9], "lat": [40.0, 40.0]},
    "capacity": {"dc": ["2", "1"], "category": ["plain"] * 2, "weekly_capacity": [500, None]},
}
IDS = ("geoid", "id", "dc")


def each_column(change):
    return lambda table: {name: change(name, values) for name, values in table.items()}


@each_column
def numeric_ids(name, values):
    return [value and int(value) for value in values] if name in IDS else values


@each_column
def decimals(_, values):
    return [Decimal(str(value)) if isinstance(value, float) else value for value in values]


@each_column
def lists_as_text(_, values):
    return ["+".join(value) if isinstance(value, list) else value for value in values]


def indexed(table):
    frame = pd.DataFrame(numeric_ids(table))
    return frame.set_index(frame.columns[0])


FRAMES = {
    "pandas": pd.DataFrame,
    "pandas with pd.NA": lambda table: pd.DataFrame(table).convert_dtypes(),
    "pandas with numeric ids": lambda table: pd.DataFrame(numeric_ids(table)),
    "pandas with the id as its index": indexed,
    "pandas categoricals": lambda table: pd.DataFrame(lists_as_text(table)).astype("category"),
    "pandas decimals": lambda table: pd.DataFrame(decimals(table)),
    "Polars": pl.DataFrame,
    "Polars with NaN": lambda table: pl.DataFrame(numeric_ids(table)).with_columns(
        pl.selectors.numeric().cast(pl.Float64).fill_null(np.nan)
    ),
    "Polars categoricals": lambda table: pl.DataFrame(table).cast({pl.String: pl.Categorical}),
    "Polars decimals": lambda table: pl.DataFrame(decimals(table)),
}


def market_of(frame):
    return Market(TRADE, **{name: frame(table) for name, table in TABLES.items()})


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_a_market_of_frames_equals_one_of_arrow_tables(frame):
    found, expected = run_market(market_of(frame)), run_market(market_of(pa.table))
    assert found.store_table() == expected.store_table()
    assert found.flow_table() == expected.flow_table()
    assert found.center_table() == expected.center_table()


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_a_scenario_takes_frames_for_its_lists(frame):
    scenario = Scenario(
        add=frame(TABLES["stores"]),
        remove=pd.Series([7, 8]),
        capacity_scale=frame({"dc": ["2"], "factor": [0.5]}),
    )
    assert scenario == Scenario(
        add=[
            Store(id="8", name="Mill", lon=-90, lat=40, segments=["west"]),
            Store(id="7", lon=-89.98, lat=40, size=1.5, dc="2"),
        ],
        remove=["7", "8"],
        capacity_scale=[CapacityScale(dc="2", factor=0.5)],
    )


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_a_plan_takes_its_candidates_as_a_frame(frame):
    sites = frame({"id": ["5", "6"], "lon": [-89.99, -89.98], "lat": [40, 40], "cost": [50, None]})
    brief = Brief(budget=100, min_gain=0, candidates=sites, require=np.array([6]))
    assert brief.candidates == [
        Candidate(id="5", lon=-89.99, lat=40, cost=50),
        Candidate(id="6", lon=-89.98, lat=40),
    ]
    assert find_sites(run_market(market_of(frame)), brief).picks["site"].to_pylist() == ["6"]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame({"lon": [1], "latt": [2]}), "Unknown column 'latt'. Did you mean 'lat'"),
        (pl.DataFrame({"lon": [1.0], "lat": [np.nan]}), "needs a value for 'lat'"),
        (pd.DataFrame({"lon": [1, "west"], "lat": [2, 2]}), "'lon' .* a number, not 'west'"),
        (pd.DataFrame([[1, 2, 3]], columns=["lon", "lat", "lat"]), "'lat' is in .* twice"),
    ],
)
def test_a_frame_that_cannot_be_read_is_explained(frame, message):
    with pytest.raises(InputError, match=message):
        Scenario(add=frame)


def test_zones_must_be_a_frame_of_numbers():
    with pytest.raises(InputError, match="not a LazyFrame"):
        Market(TRADE, pl.LazyFrame(TABLES["zones"]))
    with pytest.raises(InputError, match=r"'pop' .* a number, not '1,000'"):
        Market(TRADE, pd.DataFrame(TABLES["zones"] | {"pop": ["1,000", 2, 3]}))


def test_polars_frames_need_no_pandas():
    script = """
import sys
class NoPandas:
    def find_spec(self, name, *_):
        if name == "pandas":
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, NoPandas())
import polars as pl, service.core.frames
from candy_engine import Scenario
print(Scenario(add=pl.DataFrame({"id": [7], "lon": [1.0], "lat": [2.0]})).add[0].id)
"""
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=environment()).strip() == b"7"
    )
