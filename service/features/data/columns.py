"""What a table's columns are called, and how their cells are written."""

from datetime import date
from typing import Literal

from candy_engine.plain_names import label
from warehouse.market.settings import Settings
from warehouse.readers.columns import Column

Value = float | str | None
ColumnType = Literal["text", "number", "date"]
SHAPE = "wkt"
COMPUTED = (SHAPE, "rough_location", "placed_by", "pop_2019_basis")
"""An import works these out, so they are not typed."""
_LABELS = {
    "id": "Id",
    "store_id": "Store",
    "h3": "Hexagon",
    "size": "Relative size",
    "floor_area": "Floor area, sq ft",
    "land_km2": "Land, sq km",
    "months": "Months behind the sales",
    "cost": "Cost",
    "chain": "Part of a chain",
    "rough_location": "Placed at the middle of",
    "share_25_34": "Share aged 25 to 34",
    "pop_2019": "Population in 2019",
    "pop_2019_basis": "Basis for 2019",
    "case_value": "Sales value of a case",
    "case_cost": "Cost of a case",
    "min_cases": "Least order, cases",
    "min_dollars": "Least order, dollars",
    "supplier_min_cases": "Supplier's least order, cases",
    "supplier_min_dollars": "Supplier's least order, dollars",
    "zone": "From zone",
    "km": "Distance in km",
    "zone_lon": "Zone's longitude",
    "zone_lat": "Zone's latitude",
    "to_lon": "Destination's longitude",
    "to_lat": "Destination's latitude",
}


def label_of(column: Column, settings: Settings) -> str:
    name, segments = column.name, settings.trade.segments
    if ":" in name:
        last = name.rpartition(":")[2]
        what = "Weekly capacity" if name.startswith("capacity:") else "Share"
        return f"{what}, {segments.get(last, last)}"
    is_yearly = column.kind == "yearly" or (name == "sales" and column.kind == "text")
    return (_LABELS.get(name) or label(name)) + " a year" * is_yearly


def type_of(column: Column) -> ColumnType:
    return "text" if column.kind == "text" else "date" if column.kind == "date" else "number"


def shown(column: Column, cell: object) -> str:
    if cell is None:
        return ""
    if column.name == SHAPE:
        return "Outline"
    if not isinstance(cell, float):
        return cell.isoformat() if isinstance(cell, date) else str(cell)
    if column.kind in ("dollars", "yearly"):
        return f"{'-' * (cell < 0)}${abs(cell):,.{2 * (abs(cell) < 1000 and cell % 1 > 0)}f}"
    if column.kind == "share" and cell <= 1:
        return f"{100 * cell:.3g}%"
    if column.kind == "degrees":
        return f"{cell:.5f}"
    return f"{cell:,.3f}".rstrip("0").rstrip(".")


def value(column: Column, cell: object) -> Value:
    """As JSON holds it. An outline may be megabytes long, so it is only named."""
    if isinstance(cell, float):
        return cell if abs(cell) < float("inf") else None
    return shown(column, cell) or None
