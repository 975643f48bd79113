import numpy as np
import pyarrow as pa
import pytest

from tests.support.markets import bakery
from warehouse.build import hexes
from warehouse.build.published import attach
from warehouse.build.run import BuildRun
from warehouse.build.steps import quick_rebuild, run_steps
from warehouse.market import reuse
from warehouse.market.home import find_market
from warehouse.market.reuse import reused, reusing


@pytest.fixture(autouse=True)
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(tmp_path))
    return tmp_path / "reused"


@pytest.fixture
def calls():
    return []


@pytest.fixture
def echo(calls):
    @reused
    def echo(*values):
        calls.append(values)
        return pa.table({"call": [len(calls)]})

    return echo


def contents(folder):
    with attach(folder.warehouse) as db:
        names = [name for (name,) in db.sql("SELECT table_name FROM duckdb_tables()").fetchall()]
        return {name: repr(db.table(name).fetchall()) for name in names if name != "manifest"}


@pytest.mark.parametrize(
    ("file", "old", "new", "tilings"),
    [
        ("market.toml", "base_spend = 400", "base_spend = 500", 0),
        ("competitors.csv", "-93.63", "-93.66", 0),
        ("zones.csv", "z00,-93.70", "z00,-93.72", 1),
    ],
)
def test_a_rebuild_gives_the_warehouse_of_a_build_from_nothing(
    tmp_path, monkeypatch, file, old, new, tilings
):
    folder = find_market(str(bakery(tmp_path / "riverton")))
    quick_rebuild(folder, {})
    before, tiled, tiling_of = contents(folder), [], hexes.tiling_of
    monkeypatch.setattr(hexes, "tiling_of", lambda *args: tiled.append(1) or tiling_of(*args))
    quick_rebuild(folder, {file: (folder.path / file).read_text().replace(old, new).encode()})
    rebuilt = contents(folder)
    assert len(tiled) == tilings
    assert rebuilt["hexes"] != before["hexes"]
    with BuildRun(folder) as run:
        list(run_steps(run))
    assert len(tiled) == tilings + 1
    assert contents(folder) == rebuilt


def test_only_equal_arguments_share_a_result(echo, calls):
    different = [
        pa.table({"a": [1.0, None]}),
        pa.table({"a": [None, 1.0]}),
        pa.table({"a": [1.0, np.nan]}),
        pa.table({"b": [1.0, None]}),
        pa.table({"a": [1, None]}),
        pa.table({"a": ["x", "yz"]}),
        pa.table({"a": ["xy", "z"]}),
        np.zeros((2, 3)),
        np.zeros((3, 2)),
    ]
    with reusing():
        first = [echo(value) for value in different]
        assert [echo(value) for value in different] == first
        assert echo(pa.table({"a": pa.chunked_array([[1.0], [None]], pa.float64())})) == first[0]
    assert len(calls) == len(different)


def test_nothing_is_kept_outside_a_build(echo, kept):
    assert echo(1) != echo(1)
    assert not kept.exists()


def test_other_code_does_not_share_a_result(echo, monkeypatch):
    with reusing():
        first = echo(1)
        monkeypatch.setattr(reuse, "_code_stamp", lambda: b"upgraded")
        assert echo(1) != first


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda kept: kept[:-20], lambda kept: kept[:-20] + b"?" + kept[-19:]]
)
def test_a_damaged_result_is_worked_out_again(echo, calls, kept, damage):
    with reusing():
        echo(1)
        [file] = kept.iterdir()
        file.write_bytes(damage(file.read_bytes()))
        assert echo(1) == echo(1)
    assert len(calls) == 2


def test_a_folder_that_cannot_be_written_does_not_stop_a_build(echo, kept):
    kept.write_bytes(b"")
    with reusing():
        assert echo(1)["call"].to_pylist() == [1]


@pytest.mark.parametrize(("limit", "value"), [("MOST_FILES", 3), ("MOST_BYTES", 1000)])
def test_the_folder_is_kept_within_its_limits(echo, kept, monkeypatch, limit, value):
    monkeypatch.setattr(reuse, limit, value)
    with reusing():
        for number in range(8):
            echo(number)
    assert len(list(kept.iterdir())) == 3
