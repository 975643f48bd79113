"""One asset for each table and view, from the market's files to the published warehouse."""

import dagster as dg

from warehouse.inputs import KINDS
from warehouse.sql_files import sql_summary
from warehouse.staging import Staging

_MARKET_TABLES = {
    "tracts": ["raw_zones"],
    "segments": ["raw_zones"],
    "competitors": ["raw_competitors"],
    "centers": ["raw_centers"],
    "capacity": ["raw_centers"],
    "stores": ["raw_stores", "centers"],
    "candidates": ["raw_candidates", "centers"],
    "dropped_competitors": ["raw_competitors"],
    "blocks": ["raw_extracts", "tracts"],
    "other_places": ["raw_extracts"],
    "tract_margins": ["raw_extracts", "tracts"],
    "market_edge": ["raw_edge"],
}
# A store names its center, and candidates share the stores' rules.
_RAW_NEEDS = {"stores": ["centers"], "candidates": ["raw_stores"]}
_BASELINE_TABLES = ("demand", "flows", "store_revenue", "center_load")
_VIEWS = {
    "trade_areas": ["flows"],
    "zone_summary": ["tracts", "demand", "trade_areas"],
    "place_summary": ["zone_summary"],
    "county_summary": ["zone_summary"],
    "category_summary": ["demand", "flows"],
    "store_summary": ["stores", "store_revenue", "tracts", "trade_areas"],
}


def _rows(count: int) -> dg.MaterializeResult[None]:
    return dg.MaterializeResult(metadata={"dagster/row_count": count})


@dg.asset(group_name="files", kinds={"polars"})
def raw_settings(staging: dg.ResourceParam[Staging]) -> dg.MaterializeResult[None]:
    """The formats, segments and categories in market.toml."""
    return _rows(staging.load_settings())


@dg.asset(deps=[raw_settings], group_name="files", kinds={"polars"})
def raw_extracts(staging: dg.ResourceParam[Staging]) -> dg.MaterializeResult[None]:
    """The snapshot's blocks, other places and margins of error, where a live build gave them."""
    return _rows(staging.load_extracts())


@dg.asset(deps=["tracts"], group_name="market")
def raw_edge(staging: dg.ResourceParam[Staging]) -> dg.MaterializeResult[None]:
    """The border of the zones, traced from their shapes."""
    return _rows(staging.trace_edge())


def _raw_asset(kind: str) -> dg.AssetsDefinition:
    @dg.asset(
        name=f"raw_{kind}",
        description=f"The market's {kind} as its files give them, with each row's line.",
        deps=[raw_settings, *_RAW_NEEDS.get(kind, [])],
        group_name="files",
        kinds={"polars"},
    )
    def raw(staging: dg.ResourceParam[Staging]) -> dg.MaterializeResult[None]:
        return _rows(staging.load_raw(kind))

    return raw


def _table_asset(name: str, deps: list[str], group: str) -> dg.AssetsDefinition:
    summary = sql_summary("tables", name)

    @dg.asset(name=name, description=summary, deps=deps, group_name=group, kinds={"duckdb"})
    def table(staging: dg.ResourceParam[Staging]) -> dg.MaterializeResult[None]:
        return _rows(staging.make_table(name))

    return table


def _view_asset(name: str, deps: list[str]) -> dg.AssetsDefinition:
    summary = sql_summary("views", name)

    @dg.asset(name=name, description=summary, deps=deps, group_name="views", kinds={"duckdb"})
    def view(staging: dg.ResourceParam[Staging]) -> dg.MaterializeResult[None]:
        return _rows(staging.make_view(name))

    return view


@dg.asset(deps=list(_MARKET_TABLES), group_name="baseline")
def baseline(staging: dg.ResourceParam[Staging]) -> dg.MaterializeResult[None]:
    """The engine's run of the market as it stands."""
    return _rows(staging.run_baseline())


@dg.asset(
    deps=[*_MARKET_TABLES, *_BASELINE_TABLES, *_VIEWS], group_name="publish", kinds={"duckdb"}
)
def manifest(staging: dg.ResourceParam[Staging]) -> dg.MaterializeResult[None]:
    """What the warehouse was built from. Writing it publishes the warehouse."""
    return dg.MaterializeResult(metadata={"build": staging.publish()})


ASSETS = [
    raw_settings,
    raw_extracts,
    raw_edge,
    *map(_raw_asset, KINDS),
    *(_table_asset(name, deps, "market") for name, deps in _MARKET_TABLES.items()),
    baseline,
    *(_table_asset(name, ["baseline"], "baseline") for name in _BASELINE_TABLES),
    *(_view_asset(name, deps) for name, deps in _VIEWS.items()),
    manifest,
]
