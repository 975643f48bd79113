"""`run_sql`"""

from typing import Any

from pydantic import ConfigDict, Field

from candy_engine.wording import named
from service.core.builds import rebuild
from service.core.notes import notes
from service.core.operation import Context, Effect, operation
from service.core.requests import Request
from service.core.results import Note, Result
from warehouse.build.published import Build
from warehouse.query.workers import QueryLimits, Reply, Unavailable, run_query

MOST_ROWS = 100_000
MOST_SECONDS = 60
_MOST_BYTES = 16_000_000
# What an assistant can read.
_USUAL_ROWS = 1_000
_USUAL_BYTES = 40_000
_ATTEMPTS = 3


class SqlRequest(Request):
    query: str = Field(min_length=1, max_length=100_000)
    """One SELECT in DuckDB's SQL. `SHOW TABLES` and `DESCRIBE name` tell what there is."""
    max_rows: int | None = Field(None, ge=1, le=MOST_ROWS)
    """The most rows to return. By default as many as fit in 40 kB, up to 1,000."""
    max_seconds: float = Field(10, gt=0, le=MOST_SECONDS)
    """When to stop the query."""


class SqlRows(Result):
    model_config = ConfigDict(serialize_by_alias=True)

    columns: list[str]
    types: list[str]
    """Each column's type in DuckDB."""
    values: list[list[Any]] = Field(alias="rows")  # as a name, it would hide `Part.rows`
    """NaN and infinity are null. Dates, geometry (WKT) and integers past 64 bits are text."""
    truncated: bool
    """Whether the query has more rows than these."""


@operation(Effect.RUNS_SQL)
def run_sql(request: SqlRequest, context: Context) -> SqlRows:
    """Read-only SQL on the market's baseline, with no scenario.

    Tables: tracts, segments, competitors, stores, candidates, centers, capacity, demand, flows,
    store_revenue, center_load, hexes, manifest, dropped_competitors, tract_margins, blocks,
    other_places, market_edge, travel_times, travel_points, customers, customer_areas,
    assumed_competitors, nearby_tracts, history, store_history, store_weeks, category_history,
    store_mix, season, suppliers, stock, capacity_options, territories.
    Views: zone_summary, place_summary, county_summary, category_summary, store_summary,
    trade_areas, customer_trade_areas, weekly_history.
    """
    size = _MOST_BYTES if request.max_rows else _USUAL_BYTES
    limits = QueryLimits(
        request.max_seconds, request.max_rows or _USUAL_ROWS, size, 2 * _MOST_BYTES
    )
    build, reply = query_market(request, context, limits)
    rows, caveats = reply.rows(), []
    if reply.truncated:
        more = (
            "select fewer columns"
            if len(rows) < (request.max_rows or 0)
            else "raise " + named("max_rows")
        )
        message = f"The rows after the first {len(rows):,} are left out. Aggregate, or {more}."
        caveats.append(Note("rows_truncated", message))
    return SqlRows.of(reply, **notes(build, caveats=caveats, modelled=True), rows=rows)


def query_market(
    request: SqlRequest, context: Context, limits: QueryLimits, *, arrow: bool = False
) -> tuple[Build, Reply]:
    """The reply, with the build that it was read from."""
    build = context.build(request)
    for _ in range(_ATTEMPTS - 1):
        try:
            return build, run_query(build, request.query, limits, arrow=arrow)
        except Unavailable:
            # Either a new build was just published, or an analyst's shell has locked the file.
            # A rebuild makes a new file, which is not locked.
            newer = context.build(request)
            build = rebuild(build.folder) if newer is build else newer
    return build, run_query(build, request.query, limits, arrow=arrow)
