"""What people call the arguments, settings, columns, files and operations that have code names.

A name that reads well with spaces for its underscores, such as `discount_rate`, needs no entry.
"""

_ASSUMPTIONS = {
    "alpha": "size effect",
    "beta": "distance decay",
    "demand_scale": "level of demand",
    "max_km": "reach in km",
    "sales_exponent": "effect of a competitor's sales",
    "worker_weight": "weight of workers",
}
_ARGUMENTS = {
    "a": "first scenario",
    "add": "list of new stores",
    "add_capacity": "added capacity",
    "add_competitors": "list of new competitors",
    "b": "second scenario",
    "base64": "file",
    "by": "grouping",
    "capacity_scale": "change of capacity",
    "cost_general": "cost of a general store",
    "cost_specialty": "cost of a specialty store",
    "crs": "coordinate system",
    "demand_cv": "weekly variation of demand",
    "exclude": "list of excluded sites",
    "exits": "list of closures",
    "h3": "cell",
    "hold": "list of held parameters",
    "horizon_years": "horizon in years",
    "ids": "list of sites",
    "imported_candidates": "list of loaded sites",
    "imported_capacity_options": "list of loaded capacity options",
    "keep_open": "list of stores kept open",
    "leave_out": "list of stores left out",
    "max_closures": "limit on closures",
    "max_picks": "limit on new stores",
    "max_rows": "limit on rows",
    "max_seconds": "limit on seconds",
    "max_store_loss": "limit on a store's loss",
    "max_stores": "limit on stores of a format",
    "may_close": "list of stores that may close",
    "min_closures": "least number of closures",
    "min_gain": "least gain of a store",
    "min_index": "least sales index",
    "min_spacing_km": "least spacing in km",
    "npv": "NPV",
    "open_in_territories": "list of territories that are open to us",
    "origins": "list of dates to forecast from",
    "outage_probability": "chance of an outage",
    "outage_weeks_max": "longest outage in weeks",
    "outage_weeks_min": "shortest outage in weeks",
    "ramp_up": "ramp-up",
    "rank_by": "measure to rank by",
    "remove": "list of closed stores",
    "remove_competitors": "list of closed competitors",
    "require": "list of required sites",
    "runs": "number of runs",
    "sales_until": "last date of the sales",
    "top_n": "number of best cells",
    "top_percent": "share of best cells",
    "types": "list of formats",
    "weeks": "number of weeks",
    "where": "choice of rows",
    "yearly_budgets": "budgets by year",
}
_SETTINGS = {
    "acs_year": "year of the census survey",
    "assume_beyond": "assumption of competitors beyond the edge",
    "beyond_km": "distance beyond the edge in km",
    "min_confidence": "least confidence",
    "min_km": "shortest trip in km",
    "min_land_km2": "least land area of a cell",
    "min_pop": "least population of a cell",
    "osm_tags": "OpenStreetMap tags",
    "ramp": "ramp-up",
    "reach_km": "longest measured trip in km",
    "reference_size": "floor area of a usual store",
}
_COLUMNS = {
    "dc": "distribution center",
    "geoid": "zone id",
    "lat": "latitude",
    "lead_time_days": "lead time in days",
    "lead_time_weeks": "lead time in weeks",
    "lon": "longitude",
    "opened": "opening date",
    "pop_2019": "population in 2019",
    "land_km2": "land area in km²",
    "share_25_34": "share aged 25-34",
    "pop": "population",
    "radius_km": "radius in km",
    "radius_miles": "radius in miles",
    "rent_per_sqft": "rent per square foot",
    "sum_over": "column to add up over",
    "type": "format",
    "weekly": "weekly capacity",
    "wkt": "shape",
    "zip": "ZIP code",
}
_FILES = {
    "candidates.csv": "list of sites",
    "capacity_options.csv": "list of capacity options",
    "centers.csv": "list of distribution centers",
    "competitors.csv": "list of competitors",
    "corrections.csv": "list of corrections to the competitors",
    "customers.csv": "list of customers",
    "embeddings.parquet": "table of embeddings",
    "history.parquet": "sales history",
    "market.toml": "market's settings",
    "stock.csv": "list of stock",
    "stores.csv": "list of stores",
    "suppliers.csv": "list of suppliers",
    "territories.csv": "list of territories",
    "travel.csv": "travel matrix",
    "travel.parquet": "travel matrix",
    "zones.csv": "list of zones",
}
_OPERATIONS = {
    "capacity_value": "worth of more capacity",
    "compare_scenarios": "comparison of scenarios",
    "compare_trade_areas": "observed trade areas",
    "describe_market": "market summary",
    "find_similar": "look-alikes",
    "forecast_orders": "forecast of orders",
    "get_tract": "zone profile",
    "hex_profile": "cell profile",
    "list_scenarios": "saved scenarios",
    "list_tables": "tables",
    "read_table": "table",
    "segment_markets": "specialty demand",
    "validate": "validation",
    "what_if": "what-if",
}
PLAIN_NAMES = _ASSUMPTIONS | _ARGUMENTS | _SETTINGS | _COLUMNS | _FILES | _OPERATIONS


def plain_name(code: str) -> str:
    """As in the middle of a sentence. A dotted key goes by its last part.

    A category or a column of one is turned around: `capacity:specialty:x` is x specialty capacity.
    """
    if ":" in code:
        return " ".join(map(plain_name, reversed(code.split(":"))))
    last = code.rpartition(".")[2]
    return PLAIN_NAMES.get(code) or PLAIN_NAMES.get(last) or last.replace("_", " ")


def label(code: str) -> str:
    """As beside a control, or over a column."""
    name = plain_name(code)
    return name[:1].upper() + name[1:]
