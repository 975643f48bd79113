"""One asset for each table and view, from the market's files to the published warehouse."""

from collections.abc import Callable
from functools import partial

import dagster as dg

from dagster_project.metadata import PREVIEW_ROWS, described
from dagster_project.resources import MarketRun
from dagster_project.steps import PUBLISH, step
from warehouse.build.staging import Staging
from warehouse.sql_files import sql_summary

# Each group's tables, and what each is made from.
_MARKET_TABLES = {
    "zones": {
        "tracts": ["raw_zones"],
        "segments": ["raw_zones"],
        "blocks": ["raw_extracts", "tracts"],
        "tract_margins": ["raw_extracts", "tracts"],
        "market_edge": ["raw_edge"],
    },
    "shops": {
        "competitors": ["raw_competitors"],
        "dropped_competitors": ["raw_competitors"],
        "other_places": ["raw_extracts"],
    },
    "chain": {
        "centers": ["raw_centers"],
        "capacity": ["raw_centers"],
        "stores": ["raw_stores", "centers"],
        "candidates": ["raw_candidates", "centers"],
    },
    "travel": {"travel_times": ["raw_travel"], "travel_points": ["raw_travel"]},
}
_BASELINE_TABLES = ("demand", "flows", "store_revenue", "center_load")
_VIEWS = {
    "trade_areas": ["flows"],
    "zone_summary": ["tracts", "demand", "trade_areas"],
    "place_summary": ["zone_summary"],
    "county_summary": ["zone_summary"],
    "category_summary": ["demand", "flows"],
    "store_summary": ["stores", "store_revenue", "tracts", "trade_areas"],
}


def _step(
    name: str,
    description: str,
    deps: list[str],
    group: str,
    make: Callable[[Staging], int],
    *,
    shows: str = "",
    kind: str = "duckdb",
) -> dg.AssetsDefinition:
    """An asset that `make` builds. The UI previews the table of its name, or else `shows`."""

    def run(market: MarketRun) -> dg.MaterializeResult[None]:
        rows = make(market.staging)
        if not market.watched:
            return dg.MaterializeResult()
        return described(rows, *market.staging.look_at(shows or name, PREVIEW_ROWS))

    return step(name, deps, run, description=description, group_name=group, kinds={kind})


def _raw(kind: str, group: str, *needs: str) -> dg.AssetsDefinition:
    description = f"The market's {kind} as its files give them, with each row's line."
    make = partial(Staging.load_raw, kind=kind)
    return _step(f"raw_{kind}", description, ["raw_settings", *needs], group, make, kind="polars")


def _table(name: str, deps: list[str], group: str) -> dg.AssetsDefinition:
    make = partial(Staging.make_table, name=name)
    return _step(name, sql_summary("tables", name), deps, group, make)


def _view(name: str, deps: list[str]) -> dg.AssetsDefinition:
    make = partial(Staging.make_view, name=name)
    return _step(name, sql_summary("views", name), deps, "views", make)


_STEPS = [
    _step(
        "raw_settings",
        "The formats, segments and categories in market.toml.",
        ["snapshot"],
        "files",
        Staging.load_settings,
        kind="polars",
    ),
    _step(
        "raw_extracts",
        "The snapshot's blocks, other places and margins of error, where a live build gave them.",
        ["raw_settings"],
        "files",
        Staging.load_extracts,
        shows="raw_blocks",
        kind="polars",
    ),
    _step(
        "raw_edge",
        "The border of the zones, traced from their shapes.",
        ["tracts"],
        "zones",
        Staging.trace_edge,
        kind="python",
    ),
    _step(
        "raw_travel",
        "Trips from each zone to the zones and outlets in reach, from a matrix or a router.",
        ["tracts", "stores", "competitors", "candidates"],
        "travel",
        Staging.measure_trips,
        kind="python",
    ),
    _raw("zones", "zones"),
    _raw("competitors", "shops"),
    _raw("centers", "chain"),
    _raw("stores", "chain", "centers"),  # a store names its center
    _raw("candidates", "chain", "raw_stores"),  # they share the stores' rules
    *(
        _table(name, deps, group)
        for group, tables in _MARKET_TABLES.items()
        for name, deps in tables.items()
    ),
    _step(
        "baseline",
        "The engine's run of the market as it stands.",
        [name for tables in _MARKET_TABLES.values() for name in tables],
        "baseline",
        Staging.run_baseline,
        shows="raw_flows",
        kind="python",
    ),
    *(_table(name, ["baseline"], "baseline") for name in _BASELINE_TABLES),
    _step(
        "raw_hexes",
        "The zones' people shared among H3 cells, with the shops and places in each.",
        ["tracts", "blocks", "demand", "competitors", "stores", "other_places"],
        "screening",
        Staging.lay_hexes,
        kind="python",
    ),
    _table("hexes", ["raw_hexes"], "screening"),
    *(_view(name, deps) for name, deps in _VIEWS.items()),
]
_FEEDING = {key for one in _STEPS for key in one.dependency_keys}


def _publish(market: MarketRun) -> dg.MaterializeResult[None]:
    facts = market.staging.publish()
    return described(1, facts, build=facts["build"][0].as_py())


ASSETS = [
    *_STEPS,
    step(
        PUBLISH,
        [one.key.to_user_string() for one in _STEPS if one.key not in _FEEDING],
        _publish,
        description="What the warehouse was built from. Writing it publishes the warehouse.",
        group_name="publish",
        kinds={"duckdb"},
    ),
]
