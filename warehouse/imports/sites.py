"""A list of candidate sites that is used for one request, and not kept."""

from typing import Any

import polars as pl

from warehouse.imports.draft import Draft
from warehouse.imports.storing import identified
from warehouse.tables.raw import with_sizes

_FIELDS = ("name", "type", "lon", "lat", "size", "dc", "cost", "rent", "address", "floor_area")


def sites_of(draft: Draft) -> list[dict[str, Any]]:
    """The good rows as operations take them, with the ids that an import would give."""
    rows = identified(draft)
    segments = pl.col("segments").str.split("+").fill_null([])
    return with_sizes(rows, draft.inputs).select("id", *_FIELDS, segments).to_dicts()
