"""A copy of a warehouse in memory, on which a query can do nothing but read.

A copy, because a process with the file attached may read its bytes, tells its path, and would
keep an analyst from opening it. This module loads only DuckDB, so that a worker starts quickly.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import duckdb

_SETTINGS: dict[str, str | int] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    # No spilling to disk, and no default that names the user's home.
    "temp_directory": "",
    "home_directory": "none",
    "extension_directory": "none",
    "secret_directory": "none",
    # Sums then add up in one order, so the same query gives the same answer.
    "threads": 1,
}
_OPENINGS = frozenset(
    {"(", "select", "from", "with", "values", "table", "pivot", "unpivot"}
    | {"describe", "desc", "show", "summarize"}
)
# Other table functions read files, run SQL from a string, or change settings from inside a SELECT.
_TABLE_FUNCTIONS = frozenset(
    {"range", "generate_series", "unnest", "repeat", "repeat_row", "json_each", "json_tree"}
    | {"histogram", "histogram_values", "summary", "test_all_types", "pragma_table_info"}
    | {f"duckdb_{what}" for what in ("tables", "views", "columns", "schemas", "constraints")}
    | {f"duckdb_{what}" for what in ("functions", "types", "keywords")}
)


class Refused(Exception):
    """A query that is not run. The message says why."""


class Sandbox:
    def __init__(self, file: str, working_bytes: int) -> None:
        """`working_bytes` is what a query may use, beyond the copy."""
        self._db = db = duckdb.connect(config={**_SETTINGS})
        quoted = file.replace("'", "''")
        db.execute(f"ATTACH '{quoted}' AS published (READ_ONLY)")
        db.execute("COPY FROM DATABASE published TO memory; DETACH published")
        [(self.build,)] = db.sql("SELECT build FROM manifest").fetchall()
        [(held,)] = db.sql("SELECT sum(memory_usage_bytes) FROM duckdb_memory()").fetchall()
        functions = "SELECT function_name FROM duckdb_functions() WHERE function_type LIKE 'table%'"
        self._barred = {name for (name,) in db.sql(functions).fetchall()} - _TABLE_FUNCTIONS
        db.execute(f"SET memory_limit = '{held + working_bytes}B'; SET TimeZone = 'UTC'")
        db.execute("SET enable_external_access = false; SET lock_configuration = true")

    @contextmanager
    def relation(self, query: str) -> Iterator[duckdb.DuckDBPyRelation]:
        """The query's rows. Its connection is its own, so nothing lasts until the next query."""
        with self._db.cursor() as connection:
            self._check(query)
            connection.execute("BEGIN TRANSACTION READ ONLY")
            yield connection.sql(_without_semicolon(query))

    def _check(self, query: str) -> None:
        if "\0" in query:
            raise Refused("The query holds a NUL character.")
        statements = self._db.extract_statements(query)
        if len(statements) != 1:
            raise Refused(f"Give one SQL statement, not {len(statements)}.")
        words = _words(query)
        # A PIVOT that finds its own columns counts as MULTI.
        if statements[0].type.name not in ("SELECT", "MULTI") or words[0] not in _OPENINGS:
            raise Refused(
                "SQL here is read-only: give a SELECT, PIVOT, DESCRIBE, SHOW or SUMMARIZE."
            )
        for word, following in pairwise(words):
            if word in self._barred and following == "(":
                raise Refused(f"SQL here reads only the warehouse, so {word}() is not offered.")


def _without_semicolon(query: str) -> str:
    """A relation cannot be made from a query that has a comment after its semicolon."""
    text = bytearray(query.encode())
    for start, kind in duckdb.tokenize(query):
        if kind.name != "comment" and text[start] == ord(";"):
            text[start] = ord(" ")
    return text.decode()


def _words(query: str) -> list[str]:
    """DuckDB's own tokens, in lower case and without quotes or comments."""
    text, tokens = query.encode(), duckdb.tokenize(query)
    ends = [start for start, _ in tokens[1:]] + [len(text)]
    pieces = (
        text[start:end].decode(errors="replace")
        for (start, kind), end in zip(tokens, ends, strict=True)
        if kind.name != "comment"
    )
    return [word[0].lower() for piece in pieces if (word := re.search(r"\w+|\(", piece))]
