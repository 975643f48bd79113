"""The wording of a query's rows, and of what a warehouse holds."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from service.core.presentation import Blocks, Heading, Table
from service.core.presenters import presents

if TYPE_CHECKING:
    from service.features.sql.operations.query import SqlRows
    from warehouse.build.published import Build


@presents("run_sql")
def rows(result: SqlRows) -> Blocks:
    """Each value is JSON, so that a null, an empty text and a line break all show as they are."""
    from service.core.exports.formats import records
    from service.core.exports.sheets import Sheet

    columns = (f"{name} {kind}" for name, kind in zip(result.columns, result.types, strict=True))
    yield f"Rows: {len(result.values):,}. Columns: {', '.join(columns)}."
    cells = [[json.dumps(value, ensure_ascii=False) for value in row] for row in result.values]
    yield Table("", records(Sheet("rows", result.columns, cells)))


def overview(build: Build) -> Blocks:
    from warehouse.build.catalog import relations
    from warehouse.sql_files import SQL, sql_names, sql_summary

    tables = [
        {"Name": one.name, "Kind": one.kind, "Holds": one.comment} for one in relations(build)
    ]
    yield Table(f"The {build.folder.name} warehouse, build {build.id}", tables)
    queries = [
        {"File": f"{n}.sql", "Asks": sql_summary("queries", n)} for n in sql_names("queries")
    ]
    yield Table(f"Worked queries, in {SQL / 'queries'}", queries)
    yield Heading("Try")
    yield 'candy sql "FROM store_summary", candy sql "DESCRIBE tracts", or candy sql --file FILE'
