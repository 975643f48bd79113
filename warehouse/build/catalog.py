"""What a warehouse holds, from the comments in it."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import duckdb

from candy_engine.errors import InputError
from warehouse.build.published import Build, attach

_RELATIONS = """
WITH relations AS (
    SELECT database_name, table_name, 'table' AS kind, comment FROM duckdb_tables()
    UNION ALL
    SELECT database_name, view_name, 'view', comment FROM duckdb_views()
)
SELECT table_name, kind, coalesce(r.comment, ''),
       list([column_name, data_type, coalesce(c.comment, '')] ORDER BY column_index)
FROM relations r JOIN duckdb_columns() c USING (database_name, table_name)
WHERE database_name = 'warehouse'
GROUP BY ALL
ORDER BY kind, table_name
"""


class Column(NamedTuple):
    name: str
    type: str
    comment: str


class Relation(NamedTuple):
    name: str
    kind: str
    comment: str
    columns: list[Column]


def relations(build: Build) -> list[Relation]:
    """The tables, then the views, each in order of name."""
    file = build.folder.latest_warehouse
    with suppress(duckdb.Error):  # an analyst's shell has locked it since this build was read
        return _read(file)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return _read(shutil.copyfile(file, Path(scratch) / "copy.duckdb"))
        except PermissionError:  # on Windows that lock bars even a copy
            raise InputError(
                "Another program has the warehouse open for writing. Open it read-only there."
            ) from None


def describe_schema(build: Build) -> str:
    """Every table, view and column with its comment, as Markdown."""
    lines = [
        f"# The {build.folder.name} warehouse",
        "",
        "Query it in DuckDB's SQL. It holds the baseline: the market as it stands, under its own"
        " assumptions, with no scenario. Money is in dollars.",
    ]
    for relation in relations(build):
        lines += ["", f"## {relation.name} ({relation.kind})", relation.comment, ""]
        lines += [f"- `{name}` {kind}: {comment}" for name, kind, comment in relation.columns]
    return "\n".join(lines) + "\n"


def _read(file: Path) -> list[Relation]:
    with attach(file) as db:
        return [
            Relation(name, kind, comment, [Column(*column) for column in columns])
            for name, kind, comment, columns in db.sql(_RELATIONS).fetchall()
        ]
