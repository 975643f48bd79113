"""An analyst's open DuckDB shell blocks nothing, and nothing that we do disturbs it."""

import subprocess
import sys
from contextlib import contextmanager

import pytest

from service import call
from service.core.builds import rebuild
from service.core.operation import Context
from service.core.requests import Request
from tests.support.markets import bakery
from tests.support.processes import candy
from warehouse.build.catalog import describe_schema

SHELL = """
import duckdb, sys
db = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "True")
for line in sys.stdin:
    print(db.execute(line).fetchall(), flush=True)
"""
COUNT = "SELECT count(*) FROM stores"


@contextmanager
def shell(file, *, read_only):
    words = [sys.executable, "-c", SHELL, file, str(read_only)]
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def run(statement):
            print(statement, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        assert run("SELECT 1") == "[(1,)]"
        run.process = process
        yield run


@pytest.fixture
def build(tmp_path):
    return Context().build(Request(market=str(bakery(tmp_path / "bakery"))))


def stores(build):
    return call("run_sql", market=str(build.folder.path), query=COUNT)["rows"][0][0]


def add_store(build):
    with (build.folder.path / "stores.csv").open("a") as file:
        file.write("b2,New Town,-93.62,41.55\n")


@pytest.mark.parametrize("read_only", [True, False])
@pytest.mark.acceptance
def test_an_open_shell_blocks_neither_commands_nor_a_refresh(build, read_only):
    with shell(build.folder.warehouse, read_only=read_only) as run:
        assert "## stores (table)" in describe_schema(build)
        assert stores(build) == 1
    with shell(build.folder.warehouse, read_only=read_only) as run:
        assert "Old Town" in candy("stores", "--market", build.folder.path).stdout
    with shell(build.folder.warehouse, read_only=read_only) as run:
        add_store(build)
        assert rebuild(build.folder).id != build.id
        assert stores(build) == 2
        assert run(COUNT) == "[(1,)]"
    assert stores(build) == 2


@pytest.mark.parametrize("writes", ["before", "after"])
@pytest.mark.acceptance
def test_a_shells_unsaved_changes_never_reach_a_new_build(build, writes):
    with shell(build.folder.warehouse, read_only=False) as run:
        if writes == "before":
            assert run("DELETE FROM stores") == "[(1,)]"
        add_store(build)
        rebuild(build.folder)
        if writes == "after":
            assert run("DELETE FROM stores") == "[(1,)]"
        assert stores(build) == 2
        run.process.kill()
    assert stores(build) == 2
    with shell(build.folder.warehouse, read_only=False) as run:
        assert run(COUNT) == "[(2,)]"
