SCENARIO = {
    "maxKm": 9,
    "add": [{"type": "specialty", "lon": -84.2, "lat": 33.93, "name": "Café </script> =1+1"}],
    "remove": ["s2"],
    "capacity_scale": [{"dc": "dc-east", "factor": 1.5}],
}


def cases(folder):
    return {
        "budget_curve": {"budgets": ["1.5M", 3e6], "method": "greedy"},
        "capacity_value": SCENARIO | {"step": 500},
        "describe_market": {},
        "find_sites": {"budget": "4M", "effort": "quick"},
        "forecast_orders": SCENARIO | {"weeks": 6, "runs": 50, "demand_cv": 0.1, "seed": 3},
        "geocode": {"query": "12 Mill St, Atlanta"},
        "get_tract": SCENARIO | {"geoid": "13089022501"},
        "load_view": {"link": "#scn=general@33.9,-84.3&closed=s1,gone&mode=share"},
        "render_map": {"layer": "share", "path": str(folder / "map.html"), "overwrite": True},
        "run_sql": {"query": "SELECT geoid, pop, 1 / 3 AS third FROM tracts ORDER BY 1 LIMIT 5"},
        "search_place": {"query": "spring"},
        "segment_markets": {"segment": "eastasia", "limit": 3},
        "store_performance": SCENARIO,
        "what_if": SCENARIO,
    }
