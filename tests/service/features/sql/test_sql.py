import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from candy_engine import InputError
from service import call
from service.core.builds import rebuild
from service.core.operation import Context
from service.features.sql.operations.query import run_sql
from tests.support.files import ROOT
from tests.support.markets import bakery
from tests.support.prerequisites import need
from tests.support.processes import CANDY, environment
from tests.support.servers import serving, until
from warehouse.query.workers import MOST_WORKERS, stop_idle_workers

ENDLESS = "SELECT count(*) FROM range(1000000000000000)"


def ask(query, **more):
    return call("run_sql", query=query, **more)


def workers(parent=None):
    def is_worker(process):
        with suppress(OSError, psutil.Error):  # Windows does not tell of one that is starting
            return "query.worker" in str(process.cmdline())

    return list(filter(is_worker, psutil.Process(parent).children()))


def test_rows_come_with_their_columns_types_and_build():
    result = ask("SELECT id, size AS id FROM stores ORDER BY 1 DESC LIMIT 2; -- the last two")
    assert (result["columns"], result["types"]) == (["id", "id"], ["VARCHAR", "DOUBLE"])
    assert (result["rows"], result["truncated"]) == ([["s5", 1.0], ["s4", 1.1]], False)
    assert ask("SELECT build FROM manifest")["rows"] == [[result["build"]]]


@pytest.mark.parametrize(
    ("query", "cell"),
    [
        ("SHOW TABLES", "assumed_competitors"),
        ("describe stores", "id"),
        ("SUMMARIZE stores", "id"),
        ("/* é */ (SELECT 'read_csv(')", "read_csv("),
        ("PIVOT capacity ON category USING sum(weekly_capacity) ORDER BY dc", "dc-east"),
        ("SELECT 1 AS query", 1),
    ],
)
def test_the_ways_to_read(query, cell):
    assert ask(query)["rows"][0][0] == cell


def test_every_type_is_valid_json():
    result = run_sql({"query": "FROM test_all_types()", "max_rows": 3}, Context())
    plain = json.loads(json.dumps(result.model_dump(), allow_nan=False))
    assert json.loads(result.model_dump_json()) == plain
    most = dict(zip(plain["columns"], plain["rows"][1], strict=True))
    assert most["bigint"] == 2**63 - 1
    assert most["hugeint"] == str(2**127 - 1)
    assert most["double_array"] == [42.0, None, None, None, None, -42.0]
    assert most["map"]["key2"] == "goose"
    assert most["date_array"][:2] == ["1970-01-01", "infinity"]
    assert most["geometry"].startswith("GEOMETRYCOLLECTION")
    odd = """SELECT 'nan'::JSON, '[1e999]'::JSON, 'a " NaN \\', {a: 1.5}::VARIANT, NULL"""
    assert ask(odd)["rows"] == [[None, [None], 'a " NaN \\', {"a": 1.5}, None]]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM stores",
        "CREATE TABLE mine AS SELECT 1",
        "CREATE TEMP TABLE mine AS PIVOT capacity ON category",
        "WITH gone AS (DELETE FROM stores RETURNING id) FROM gone",
        "EXPLAIN ANALYZE DELETE FROM stores",
        "SELECT 1; COMMIT; DROP TABLE stores",
        "COPY stores TO '{folder}/out.csv'",
        "EXPORT DATABASE '{folder}/out'",
        "FROM '{folder}/private.csv'",
        "FROM read_text('{folder}/private.csv')",
        "FROM glob('{folder}/*')",
        "FROM query('FROM enable_logging()')",
        "FROM histogram('{folder}/private.csv', word)",
        "ATTACH '{folder}/new.duckdb'",
        "ATTACH ':memory:' AS other",
        "INSTALL '{folder}/none.duckdb_extension'",
        "LOAD json",
        "SET enable_external_access = true",
        "SET VARIABLE kept = 1",
        "RESET lock_configuration",
        "PRAGMA enable_profiling",
        "CALL enable_logging()",
        'FROM system.main."Enable_Logging" /* ( */ ()',
        "FROM enable_profiling(save_location := '{folder}/out.json')",
    ],
)
def test_a_query_can_only_read_the_warehouse(query, tmp_path):
    (tmp_path / "private.csv").write_text("word\nswordfish\n")
    state = "SELECT (SELECT list(setting) FROM pg_settings), (SELECT count(*) FROM stores)"
    before = ask(state)["rows"], ask("SHOW ALL TABLES")["rows"]
    with pytest.raises(InputError, match=r"(?i)read-only|one SQL|not offered|disabled") as refusal:
        ask(query.format(folder=tmp_path))
    assert "swordfish" not in str(refusal.value)
    assert [file.name for file in tmp_path.iterdir()] == ["private.csv"]
    assert (ask(state)["rows"], ask("SHOW ALL TABLES")["rows"]) == before


def test_no_reply_names_a_path_of_this_machine(candy_home):
    views = ask("SELECT schema_name || '.' || view_name FROM duckdb_views()")["rows"]
    queries = [f"FROM {view}" for (view,) in views] + ["FROM manifest", "FROM '~/a.csv'"]
    queries += ["FROM 'a.parquet'", "FROM duckdb_extensions()", "SELECT ST_Area(NULL)"]
    assert "FROM pg_catalog.pg_settings" in queries
    for query in queries:
        try:
            said = str(ask(query, max_rows=5_000))
        except InputError as error:
            said = str(error)
        for path in (candy_home, ROOT, Path.home() / ".duckdb", sys.prefix):
            assert str(path) not in said, query


@pytest.mark.parametrize(
    ("query", "told"),
    [
        ("SELEC 1", 'syntax error at or near "SELEC"'),
        ("SELECT nmae FROM stores", 'Candidate bindings: "name"'),
        ("-- nothing", "one SQL statement, not 0"),
        ("SELECT 1\0; SELECT 2", "NUL"),
        ("SELECT (repeat('[', 500) || repeat(']', 500))::JSON", "nested more than 32"),
        ("SELECT repeat('x', 33000000)", "over the limit of 32 MB"),
    ],
)
def test_a_bad_query_is_explained(query, told):
    with pytest.raises(InputError, match=told):
        ask(query)


def test_rows_are_limited_and_say_so():
    endless = ask("FROM range(1000000000000000)")
    assert (len(endless["rows"]), endless["truncated"]) == (1_000, True)
    assert "rows_truncated" in [note["code"] for note in endless["caveats"]]
    assert [ask("FROM range(5)", max_rows=n)["truncated"] for n in (4, 5)] == [True, False]
    wide = ask("FROM tracts")
    assert wide["truncated"]
    assert len(json.dumps(wide["rows"], separators=(",", ":"))) < 41_000
    assert len(ask("FROM tracts", max_rows=1_200)["rows"]) == 1_200


@pytest.mark.acceptance
def test_a_server_carries_on_after_runaway_queries():
    need(sys.platform == "linux", "only Linux enforces the memory limit")
    runaways = [
        ({"query": ENDLESS, "max_seconds": 0.3}, "time limit of 0.3 s"),
        ({"query": "SELECT len(range(1000000000))", "max_seconds": 60}, "memory limit"),
        ({"query": "SELECT len(repeat('x', 2000000000))", "max_seconds": 60}, "memory limit"),
    ]
    with serving() as server:
        for arguments, told in runaways:
            reply = server.http.post("/api/run_sql", json=arguments)
            assert (reply.status_code // 100, told in reply.text) == (4, True), reply.text
            assert workers(server.process.pid) == []
            assert server.call("run_sql", query="SELECT count(*) FROM tracts")["rows"] == [[1200]]


def test_a_query_dies_with_its_caller():
    ask("SELECT 1")
    with subprocess.Popen([*CANDY, "sql", ENDLESS], env=environment()) as caller:
        [worker] = until(lambda: workers(caller.pid))
        until(lambda: worker.cpu_times().user > 0.6)
        caller.kill()
    until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE, 30)


def test_workers_are_few_keep_no_secrets_and_are_replaced_when_they_die(monkeypatch):
    stop_idle_workers()
    monkeypatch.setenv("CANDY_TOKEN", "made-up")
    with ThreadPoolExecutor(12) as pool:
        answers = pool.map(lambda n: ask(f"SELECT {n}")["rows"][0][0], range(60))
    assert list(answers) == list(range(60))
    assert 1 <= len(workers()) <= MOST_WORKERS
    for worker in workers():
        assert "CANDY_TOKEN" not in worker.environ()
        worker.kill()
        if sys.platform == "linux":  # until it can be reaped, which the pool must be left to do
            os.waitid(os.P_PID, worker.pid, os.WEXITED | os.WNOWAIT)
        else:
            worker.wait()
    assert ask("SELECT 1")["rows"] == [[1]]


def test_a_publish_during_a_call_cannot_mislabel_its_rows(tmp_path):
    folder, seen = bakery(tmp_path / "bakery"), []

    class Overtaken(Context):
        def build(self, request):
            seen.append(super().build(request))
            if len(seen) == 1:
                (folder / "stores.csv").write_text("id,lon,lat\nlater,-93.69,41.51\n")
                rebuild(seen[0].folder)
            return seen[-1]

    query = "SELECT build, id FROM manifest, stores"
    result = run_sql({"market": str(folder), "query": query}, Overtaken())
    assert result.values == [[result.build, "later"]]
    assert result.build != seen[0].id
