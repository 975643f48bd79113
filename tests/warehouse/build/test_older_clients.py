"""BI tools open the warehouse through drivers that are releases behind our DuckDB."""

import json
import subprocess
import sys

import pytest

from service.core.operation import Context
from service.core.requests import Request
from tests.support.processes import environment
from warehouse.build.catalog import relations
from warehouse.build.published import attach

READ_EVERYTHING = """
import duckdb, json, sys
db = duckdb.connect(sys.argv[1], read_only=True)
rows = {name: len(db.table(name).fetchall()) for name in sys.argv[2:]}
revenue = db.sql("SELECT round(sum(revenue)) FROM store_summary").fetchall()[0][0]
print(json.dumps([duckdb.__version__, rows, revenue]))
"""


def test_the_file_is_in_the_format_of_duckdb_1_4(built_bakery):
    warehouse = Context().build(Request(market=str(built_bakery))).folder.warehouse
    assert warehouse.read_bytes()[8:20] == b"DUCK" + (67).to_bytes(8, "little")


@pytest.mark.acceptance
@pytest.mark.parametrize("release", ["1.4", "1.5"])
def test_an_older_client_reads_every_table_and_view(tmp_path, release):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", tmp_path]
    subprocess.run([*pip, f"duckdb=={release}.*"], check=True)
    build = Context().build(Request(market="atlanta"))
    with attach(build.folder.warehouse) as db:
        rows = {one.name: len(db.table(one.name)) for one in relations(build)}
        [(revenue,)] = db.sql("SELECT round(sum(revenue)) FROM store_summary").fetchall()
    words = [sys.executable, "-c", READ_EVERYTHING, build.folder.warehouse, *rows]
    version, *found = json.loads(
        subprocess.check_output(words, env=environment(PYTHONPATH=tmp_path))
    )
    assert version.startswith(release)
    assert found == [rows, revenue]
