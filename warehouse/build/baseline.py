"""The engine's run of a market as it stands, as the raw tables that sql/tables reads."""

import pyarrow as pa

from candy_engine.model.outcome import run_market
from warehouse.build.published import engine_market
from warehouse.market.settings import Settings

_TEXT, _NUMBER = pa.string(), pa.float64()
_SALES = {"captured": _NUMBER, "revenue": _NUMBER}
_COLUMNS = {
    "demand": {"geoid": _TEXT, "category": _TEXT, "demand": _NUMBER},
    "flows": {"geoid": _TEXT, "store_id": _TEXT, "category": _TEXT, **_SALES},
    "store_revenue": dict.fromkeys(("id", "name", "type", "dc"), _TEXT)
    | {"size": _NUMBER, "segments": pa.list_(_TEXT), **_SALES},
    "center_load": {"dc": _TEXT, "category": _TEXT}
    | dict.fromkeys(("weekly_need", "capacity", "fill"), _NUMBER),
}


def baseline_tables(settings: Settings, tables: dict[str, pa.Table]) -> dict[str, pa.Table]:
    """The tables by name. They are empty for a market that has cells to screen, but no zones."""
    if not tables["tracts"].num_rows:
        return {name: pa.schema(columns).empty_table() for name, columns in _COLUMNS.items()}
    outcome = run_market(engine_market(settings, tables))
    return {
        "demand": outcome.demand_table(),
        "flows": outcome.flow_table(),
        "store_revenue": outcome.store_table(),
        "center_load": outcome.center_table(),
    }
