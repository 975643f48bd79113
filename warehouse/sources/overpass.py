"""Shops from OpenStreetMap, through an Overpass server."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl

from warehouse.progress import progress
from warehouse.sources.cache import DAY
from warehouse.sources.hosts import OVERPASS as SOURCE
from warehouse.sources.remote_parquet import Box
from warehouse.sources.replies import as_json
from warehouse.tables.extracts import SHOPS


class Tagged(NamedTuple):
    shops: pl.DataFrame
    day: str
    """When the server's copy of the map was made."""


def tagged_shops(boxes: Sequence[Box], tags: Sequence[str]) -> Tagged:
    wanted = "".join(
        'nwr["{}"="{}"]'.format(*tag.split("="))
        + f"({south:.5f},{west:.5f},{north:.5f},{east:.5f});"
        for west, south, east, north in boxes
        for tag in tags
    )
    form = {"data": f"[out:json][timeout:180];({wanted});out center;"}
    with progress("Overpass"):
        return SOURCE.fetch("", lambda content: read_shops(content, tags), form=form, keep=DAY)


def read_shops(content: bytes, tags: Sequence[str]) -> Tagged:
    reply = as_json(SOURCE, content, "its reply")
    try:
        # A query that ran out of time or memory ends as good JSON, with some shops or none.
        if remark := str(reply.get("remark", "")):
            cause = f"its answer is incomplete, with the remark {remark[:200]!r}."
            raise SOURCE.error(cause, transient=remark.startswith("runtime error"))
        rows = [row for element in reply["elements"] if (row := _shop(element, tags))]
        day = str(reply.get("osm3s", {}).get("timestamp_osm_base", ""))[:10]
    except (KeyError, TypeError, AttributeError):
        raise SOURCE.error("its reply is not a list of elements.") from None
    return Tagged(pl.DataFrame(rows, SHOPS).unique("id", maintain_order=True), day)


def _shop(element: dict[str, Any], wanted: Sequence[str]) -> dict[str, Any] | None:
    tags, point = element.get("tags", {}), element.get("center", element)
    matched = [tag for tag in wanted if tags.get(tag.partition("=")[0]) == tag.partition("=")[2]]
    if not matched or "lon" not in point:
        return None
    return {
        "id": f"{element['type'][0]}{element['id']}",
        "name": tags.get("name") or tags.get("brand"),
        "kind": matched[0].partition("=")[2],
        "lon": float(point["lon"]),
        "lat": float(point["lat"]),
        "brand": tags.get("brand"),
        "confidence": None,
        "closed": tags.get("disused") == "yes" or tags.get("opening_hours") in ("closed", "off"),
        "categories": [tag.partition("=")[2] for tag in matched] + matched,
    }
