"""`candy sql`"""

import json
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from candy_engine.errors import InputError, check_range
from service.cli.app import app
from service.cli.grid import show_grid
from service.cli.options import Market, Overwrite
from service.cli.output import say, show_blocks
from service.cli.running import export_to
from service.core.files import Target, text_of
from service.features.sql.presenter import overview

if TYPE_CHECKING:
    from warehouse.query.workers import Reply

_MOST_ROWS = 1_000_000
_MOST_BYTES = 200_000_000
_TABLE_ROWS = 100


@app.command
def sql(
    query: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    file: Path | None = None,
    format: Literal["table", "csv", "json", "parquet"] | None = None,
    export: str | None = None,
    overwrite: Overwrite = False,
    max_rows: int | None = None,
    max_seconds: float = 60,
    path: bool = False,
    market: Market = None,
) -> None:
    """Run read-only SQL on a market's warehouse. With no query, list what it holds.

    Parameters
    ----------
    query
        One SELECT in DuckDB's SQL. It may come on standard input instead.
    file
        Read the query from this file.
    format
        How to print the rows. Default: table.
    export
        Write the rows to a .csv, .xlsx, .geojson or .parquet file instead.
    max_rows
        Stop after this many rows. Default: 100 for a table, and otherwise all.
    max_seconds
        Stop the query after this long. Default: 60, which is also the most.
    path
        Print where the warehouse file is, for other tools.
    """
    from service.core.exports.formats import FORMATS
    from service.core.operation import Context
    from service.core.requests import Request
    from service.features.sql.operations.query import SqlRequest, query_market
    from warehouse.query.workers import QueryLimits

    context = Context(say=say)
    if query and query.startswith("--") and "\n" not in query:  # and so not a comment
        raise InputError(f"Unknown option {query[:80]!r}. See candy sql --help.")
    if path:
        if query or file or export or format:
            raise InputError("--path prints the warehouse's file, and takes no query or format.")
        folder = context.build(Request.parse({"market": market})).folder
        print(folder.warehouse)
        if folder.standby.exists():
            say(
                "Another program has that file open, so it still holds an earlier build."
                " Close it there, and run this again."
            )
        return
    if file and query is not None:
        raise InputError("Give a query or --file, and not both.")
    if export and format:
        raise InputError("--export takes its format from the file's name, so leave out --format.")
    if format == "parquet" and sys.stdout.isatty():
        raise InputError("Parquet is not text. Use --export FILE.parquet.")
    suffixes = [*FORMATS, ".parquet"]
    target = None if export is None else Target.checked(export, suffixes, overwrite=overwrite)
    kind = target.path.suffix.lower()[1:] if target else format or "table"
    if file:
        query = text_of(file)
    text = _standard_input() if query in (None, "-") else query
    if not (text and text.strip()):
        if query is not None or kind != "table":
            raise InputError('Give a query, such as "FROM store_summary".')
        show_blocks(overview(context.build(Request.parse({"market": market}))))
        return

    rows = max_rows if max_rows is not None else _TABLE_ROWS if kind == "table" else _MOST_ROWS
    check_range("--max-rows", rows, 1, _MOST_ROWS)
    request = SqlRequest.parse({"market": market, "query": text, "max_seconds": max_seconds})
    limits = QueryLimits(request.max_seconds, rows, _MOST_BYTES, 2 * _MOST_BYTES)
    _, reply = query_market(request, context, limits, arrow=kind == "parquet")
    if reply.truncated and kind != "table" and max_rows is None:
        raise InputError(
            f"The result is over the limit of {_MOST_ROWS:,} rows or {_MOST_BYTES / 1e6:g} MB."
            " Pass --max-rows for a part of it, or open the file that candy sql --path names."
        )
    _deliver(reply, kind, target)
    if reply.truncated:
        say("The query has more rows than these. Raise --max-rows, or --export them all.")


def _standard_input() -> str:
    if not sys.stdin or sys.stdin.isatty():
        return ""
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("The query on standard input is not UTF-8 text.") from None


def _deliver(reply: "Reply", kind: str, target: Target | None) -> None:
    from service.core.exports.formats import csv_text, records
    from service.core.exports.sheets import Sheet

    if kind == "parquet":
        (target.write if target else sys.stdout.buffer.write)(_parquet(reply.body))
        if target:
            say(f"Wrote {target.path}")
        return
    shapes = (at for at, name in enumerate(reply.types) if name.partition("(")[0] == "GEOMETRY")
    sheet = Sheet("query", reply.columns, reply.rows(), next(shapes, None))
    if target:
        export_to(target, [sheet])
    elif kind == "csv":
        sys.stdout.buffer.write(csv_text(sheet).encode())
    elif kind == "json":
        print("[" + ",\n ".join(map(json.dumps, records(sheet))) + "]")
    else:
        show_grid(sheet)


def _parquet(stream: bytes) -> bytes:
    """Written by DuckDB, which knows all its own types and marks geometry as GeoParquet."""
    import duckdb
    import pyarrow as pa

    with tempfile.TemporaryDirectory() as scratch, duckdb.connect() as db:
        file = Path(scratch) / "rows.parquet"
        try:
            db.from_arrow(pa.ipc.open_stream(stream).read_all()).write_parquet(str(file))
        except duckdb.Error as error:
            raise InputError(f"These rows cannot be written as Parquet: {error}") from None
        return file.read_bytes()
