"""The engine's run of a market as it stands, as the raw tables that sql/tables reads."""

from typing import NamedTuple

import pyarrow as pa

from candy_engine.model.anchoring import anchored
from candy_engine.model.outcome import run_market
from warehouse.build.published import engine_market
from warehouse.fit.data import FitData
from warehouse.fit.pattern import season_table
from warehouse.fit.renewal import renewed
from warehouse.fit.store_sales import known_sales
from warehouse.market.settings import FIT_METHOD, Settings
from warehouse.tables.extracts import Caveat
from warehouse.tables.history.weekly import history_of

_TEXT, _NUMBER = pa.string(), pa.float64()
_SALES = {"captured": _NUMBER, "revenue": _NUMBER}
_COLUMNS = {
    "demand": {"geoid": _TEXT, "category": _TEXT, "demand": _NUMBER},
    "flows": {"geoid": _TEXT, "store_id": _TEXT, "category": _TEXT, **_SALES},
    "store_revenue": dict.fromkeys(("id", "name", "type", "dc"), _TEXT)
    | {"size": _NUMBER, "segments": pa.list_(_TEXT), **_SALES}
    | dict.fromkeys(("actual_sales", "predicted_sales", "pull_factor"), _NUMBER),
    "center_load": {"dc": _TEXT, "category": _TEXT}
    | dict.fromkeys(("weekly_need", "capacity", "fill"), _NUMBER),
}


class Baseline(NamedTuple):
    tables: dict[str, pa.Table]  # empty for a market that has cells to screen, but no zones
    settings: Settings  # with the saved fit brought up to date
    caveats: list[Caveat]


def run_baseline(name: str, settings: Settings, tables: dict[str, pa.Table]) -> Baseline:
    season = {"season": season_table(history_of(tables), settings)}
    if not tables["tracts"].num_rows:
        empty = {table: pa.schema(columns).empty_table() for table, columns in _COLUMNS.items()}
        return Baseline(empty | season, settings, [])
    market = engine_market(settings, tables)
    settings, caveats = renewed(
        settings, FitData(name, market, tables, settings.calibration, settings.impacts)
    )
    market, saved = market.with_trade(settings.to_trade()), settings.calibration
    sales = known_sales(FitData(name, market, tables, saved))
    if saved and saved.method >= FIT_METHOD:
        market = anchored(market, sales)
    outcome = run_market(market)
    stores, anchors, unknown = outcome.store_table(), market.anchors, [None] * len(market.stores)
    # The fit has seen each store's sales, which would hide most of a small chain's gaps.
    held_out = [saved.held_out.get(store.id, 1.0) if saved else 1.0 for store in market.stores]
    for column, values in {
        "actual_sales": [sales.get(store.id) for store in market.stores],
        "predicted_sales": anchors.blind * held_out if anchors else unknown,
        "pull_factor": anchors.factor if anchors else unknown,
    }.items():
        stores = stores.append_column(column, pa.array(values, _NUMBER))
    made = {
        "demand": outcome.demand_table(),
        "flows": outcome.flow_table(),
        "store_revenue": stores,
        "center_load": outcome.center_table(),
    }
    return Baseline(made | season, settings, caveats)
