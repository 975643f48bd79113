import csv
import io
import json
import sys

import duckdb
import pyarrow.parquet as pq
import pytest

from service.cli.main import main
from tests.support.processes import candy


@pytest.fixture
def sql(capsysbinary, monkeypatch):
    def run(*words, stdin="", code=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        ended = main(["sql", *map(str, words)])
        out, err = capsysbinary.readouterr()
        assert ended == code, err
        run.said = err.decode()
        return out if "parquet" in words else out.decode()

    return run


def test_a_table_lines_up_and_shows_no_control_characters(sql):
    query = "FROM (VALUES ('a' || chr(27), 1234.5::DOUBLE, 2019), (NULL, 2, NULL)) t(name, x, year)"
    assert sql(query).splitlines() == [
        "name         x  year",
        "-----  -------  ----",
        "a\\x1b  1,234.5  2019",
        "NULL       2.0  NULL",
    ]


def test_a_narrow_terminal_gets_a_block_for_each_row(sql, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "12")
    shown = sql("SELECT id, name FROM stores LIMIT 2")
    assert shown == "id    s1\nname  Midtown\n\nid    s2\nname  Decatur Square\n"


def test_a_table_stops_at_a_hundred_rows_and_other_formats_give_all(sql):
    query = "SELECT geoid, pop FROM tracts"
    assert len(sql(query).splitlines()) == 2 + 100
    assert "more rows" in sql.said
    as_json = json.loads(sql(query, "--format", "json"))
    as_csv = list(csv.DictReader(io.StringIO(sql(query, "--format", "csv"))))
    assert len(as_json) == 1200
    assert [row | {"pop": float(row["pop"])} for row in as_csv] == as_json
    assert pq.read_table(io.BytesIO(sql(query, "--format", "parquet"))).to_pylist() == as_json


def test_parquet_keeps_geometry_and_honours_max_rows(sql, tmp_path):
    sql(
        "SELECT geoid, geometry FROM tracts",
        "--export",
        tmp_path / "zones.parquet",
        "--max-rows",
        7,
    )
    with duckdb.connect() as db:
        rows = db.read_parquet(str(tmp_path / "zones.parquet"))
        assert (len(rows), str(rows.types[-1])[:8]) == (7, "GEOMETRY")


def test_a_result_past_the_limit_is_refused_rather_than_cut(sql):
    assert sql("FROM range(1000001)", "--format", "parquet", code=2) == b""
    assert "1,000,000 rows" in sql.said


def test_repeated_names_lose_no_value(sql):
    found = json.loads(sql("SELECT 1 a, 2 a, 3 a_1", "--format", "json"))
    assert found == [{"a": 1, "a_2": 2, "a_1": 3}]


def test_a_query_may_come_on_stdin_or_start_with_a_comment(sql):
    query = "-- How many?\nSELECT count(*) AS n FROM stores;"
    done = candy("sql", "--format", "csv", stdin=query)
    assert (done.returncode, done.stdout) == (0, "n\n5\n")
    assert sql(query) == sql("-", stdin="\ufeff" + query) == "n\n-\n5\n"


def test_no_query_lists_what_there_is(sql):
    shown = sql()
    assert "Distribution centers." in shown
    assert "zone_summary" in shown
    assert "01_store_ranking.sql" in shown


def test_path_names_a_file_that_duckdb_opens(sql):
    with duckdb.connect(sql("--path").strip(), read_only=True) as db:
        assert db.sql("SELECT count(*) FROM zone_summary").fetchall() == [(1200,)]


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["DROP TABLE stores"], "read-only"),
        (["--format", "csv"], "Give a query"),
        (["--pth"], "--pth"),
        (["--path", "SELECT 1"], "takes no query"),
        (["SELECT 1", "--max-rows", "0"], "--max-rows must be"),
        (["SELECT 1", "--export", "rows.txt"], "should end in .csv"),
    ],
)
def test_bad_input_exits_2(sql, words, told):
    assert sql(*words, code=2) == ""
    assert told in sql.said
