"""GeoJSON. GDAL is not asked, as it follows the links that such a file may hold."""

import json
from typing import Any

import numpy as np
import polars as pl
import shapely

from candy_engine.errors import InputError
from warehouse.readers.input_table import BadRow, Choices, InputTable, row_numbers
from warehouse.readers.text import decode


def read_geojson(content: bytes, choices: Choices) -> InputTable:
    try:
        whole = json.loads(decode(content, choices.encoding))
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno} is not valid JSON: {error.msg}.") from None
    if not isinstance(whole, dict) or whole.get("type") not in ("Feature", "FeatureCollection"):
        raise InputError("This JSON is not a GeoJSON FeatureCollection.")
    features = whole.get("features", [whole])
    records = [dict(feature.get("properties") or {}) for feature in features]
    headers = list(dict.fromkeys(key for record in records for key in record))
    choices.limits.check_cells(len(headers) * len(records))
    columns: list[list[Any]] = [[record.get(header) for record in records] for header in headers]
    if any("id" in feature for feature in features):
        headers.append("feature id")
        columns.append([feature.get("id") for feature in features])

    table = InputTable("GeoJSON", headers, [], row_numbers(len(features)), "feature")
    for at, cells in enumerate(columns):
        table.columns.append(pl.Series([_text(cell) for cell in cells], dtype=pl.String))
        numbers = [float(cell) if type(cell) in (int, float) else None for cell in cells]
        table.numbers[at] = pl.Series(numbers, dtype=pl.Float64)
    shapes = np.array([json.dumps(feature.get("geometry")) for feature in features], object)
    table.shapes = shapely.from_geojson(shapes, on_invalid="ignore")
    for line in table.lines.filter((shapes != "null") & shapely.is_missing(table.shapes)):
        table.problems.append(BadRow(line, "its geometry is not valid GeoJSON."))
    table.crs = ((whole.get("crs") or {}).get("properties") or {}).get("name")
    return table


def _text(cell: Any) -> str | None:
    if isinstance(cell, list) and all(isinstance(part, str) for part in cell):
        return "+".join(cell)
    return None if cell is None or cell != cell else str(cell)
