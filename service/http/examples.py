"""The request that `/docs` fills in for each route. Every one works as it stands."""

from typing import Any

from service.core.operation import Effect
from warehouse.market.home import DEFAULT_MARKET

_POINT = {"lon": -84.3, "lat": 33.8}
_LIST = {"name": "sites.csv", "text": "name,lon,lat\nCorner lot,-84.3,33.8\n"}
_ARGUMENTS: dict[str, dict[str, Any]] = {
    "areas": {"query": "Denver"},
    "backdrop": {"bounds": [-85, 33, -84, 34]},
    "budget_curve": {"budgets": ["2M", "4M"], "effort": "quick"},
    "drive_time_areas": _POINT,
    "evaluate_sites": {"sites": [_POINT]},
    "find_sites": {"budget": "4M", "effort": "quick"},
    "geocode": {"query": "Decatur", "offline": True},
    "get_tract": {"geoid": "13089022501"},
    "hex_profile": _POINT,
    "identify_file": _LIST,
    "load_view": {"link": "#closed=s1"},
    "read_sites": _LIST,
    "read_table": {"kind": "stores"},
    "run_sql": {"query": "SELECT id, name FROM stores"},
    "search_place": {"query": "Decatur", "offline": True},
    "site_profile": _POINT,
    "what_if": {"add": [_POINT]},
    "whitespace": {"hurdle_rate": 0.3},
}
_NEEDS = {
    "backtest": "a sales history",
    "calibrate": "its stores' sales",
    "compare_scenarios": "a saved scenario",
    "compare_trade_areas": "customers",
}


def example_of(name: str, effects: Effect = Effect.NONE) -> dict[str, Any]:
    """The part of a route's request body in OpenAPI that holds its example.

    Where there is none it is an empty one, or the page would make one up from the schema.
    """
    if Effect.WRITES in effects:
        why = "None, since this changes a market"
    elif name in _NEEDS:
        why = f"None, since this needs a market with {_NEEDS[name]}"
    else:
        return {"example": {"market": DEFAULT_MARKET, **_ARGUMENTS.get(name, {})}}
    return {"examples": {"none": {"summary": why, "value": ""}}}
