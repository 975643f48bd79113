"""Ways to give input that need no shell's own syntax, and output that any reader takes."""

import json
import os
import shutil
import subprocess

import pytest

from service import call
from tests.support.markets import bakery
from tests.support.processes import CANDY, environment
from warehouse.market.home import find_market


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CANDY_MARKET", raising=False)
    return tmp_path / "home"


def test_pairs_give_what_json_gives(run):
    pairs = ["add=general@33.92,-84.36", "add=general@33.7,-84.4", "remove=s2,s3", "max-km=6"]
    points = [(-84.36, 33.92), (-84.4, 33.7)]
    added = [{"type": "general", "lon": lon, "lat": lat} for lon, lat in points]
    wanted = call("what_if", add=added, remove=["s2", "s3"], max_km=6)
    assert json.loads(run("call", "what_if", *pairs)) == wanted


def test_a_value_is_text_where_its_argument_is(run):
    reply = json.loads(run("call", "run_sql", "query=SELECT 1 = 1 FROM range(5)", "max_rows=2"))
    assert reply["rows"] == [[True], [True]]
    geoid = call("run_sql", query="SELECT min(geoid) FROM tracts")["rows"][0][0]
    assert json.loads(run("call", "get_tract", f"geoid={geoid}")) == call("get_tract", geoid=geoid)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_arguments_and_queries_come_from_files_as_windows_saves_them(run, tmp_path, encoding):
    query = "SELECT 'Café' AS name\r\nFROM range(3)"
    (sql := tmp_path / "query.sql").write_bytes(query.encode(encoding))
    assert run("sql", "--file", sql, "--format", "csv").split()[-1] == "Café"
    arguments = json.dumps({"query": query, "max_rows": 2}, ensure_ascii=False)
    (file := tmp_path / "arguments.json").write_bytes(arguments.encode(encoding))
    assert json.loads(run("call", "run_sql", "--file", file, "max_rows=1"))["rows"] == [["Café"]]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["call", "find_sites", "{budget:", "5e6}"], "NAME=VALUE pairs or --file"),
        (["call", "find_sites", "budgit=5M"], "budget"),
        (["call", "find_sites", "--budget", "5M"], "Give arguments as NAME=VALUE"),
        (["call", "find_sites", "budget=5M", "budget=6M"], "given twice"),
        (["call", "what_if", "max_km=far"], "max_km"),
        (["call", "what_if", "{}", "--file", "any.json"], "not both"),
        (["call", "what_if", "--file", "absent.json"], "Cannot read"),
        (["sql", "SELECT 1", "--file", "any.sql"], "not both"),
    ],
)
def test_unusable_arguments_name_their_cause(run, words, cause):
    assert cause in run(*words, exits=2)


def test_a_chosen_market_is_the_default_until_another_is_named(run, home, monkeypatch):
    folder = bakery(home.parent / "Café town")
    assert "is atlanta" in run("market", "use")
    run("market", "use", folder)
    assert "houston" in run("market", "use", "huston", exits=2)
    assert (find_market().path, find_market("houston").name) == (folder, "houston")
    monkeypatch.setenv("CANDY_MARKET", "houston")
    assert "houston, from CANDY_MARKET" in run("market", "use")
    assert "Unset it first" in run("market", "use", "atlanta", exits=2)


def test_a_default_that_is_gone_is_not_replaced_in_silence(run, home):
    run("market", "new", "mine", "--from", bakery(home.parent / "bakery"))
    run("market", "use", "mine")
    shutil.rmtree(home / "markets/mine")
    assert "candy market use NAME" in run("stores", exits=2)
    run("market", "use", "atlanta")
    assert find_market().bundled


def test_a_pipe_in_a_narrow_encoding_stops_no_command(home):
    folder = bakery(home.parent / "東京")
    env = environment(PYTHONIOENCODING="cp1252")
    done = subprocess.run([*CANDY, "market", "use", folder], env=env, capture_output=True)
    assert (done.returncode, done.stdout.strip()) == (0, b"The default market is ??.")
    assert find_market().path == folder


def test_a_reader_that_leaves_is_no_error():
    reading, writing = os.pipe()
    os.close(reading)
    words = [*CANDY, "market", "list"]
    done = subprocess.run(words, env=environment(), stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")
