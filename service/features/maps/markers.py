"""A map's markers, as plain data for its script."""

from typing import Any

# A point with a name, and `rows` of a label and a text for its tooltip.
Marker = dict[str, Any]


def marker(name: str, lon: float, lat: float, rows: dict[str, str | None] | None = None) -> Marker:
    shown = [[label, text] for label, text in (rows or {}).items() if text]
    return {"name": name, "lon": lon, "lat": lat, "rows": shown}
