"""What a table's columns are called, and how their cells are written."""

from datetime import date
from typing import Literal

from service.core.uploads.labels import column_label
from warehouse.market.settings import Settings
from warehouse.readers.columns import Column, header_key

Value = float | str | None
ColumnType = Literal["text", "number", "date"]
SHAPE = "wkt"
COMPUTED = (SHAPE, "rough_location", "placed_by", "pop_2019_basis")
"""An import works these out, so they are not typed."""


def label_of(kind: str, column: Column, settings: Settings) -> str:
    """As an import calls it, with a segment's own label."""
    name, last = column_label(kind, column.name), column.name.rpartition(":")[2]
    if ":" in column.name and last in settings.trade.segments:
        return f"{name.partition(':')[0]}: {settings.trade.segments[last]}"
    return f"{name} in sq ft" if column.kind == "area" else name


def header_of(label: str, column: Column) -> str:
    """What heads it in a workbook, which must load again as it was: its label, if that is known."""
    if header_key(label) in column.spellings():
        return label
    return column.name.removeprefix("capacity:").replace("_", " ").capitalize()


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
