"""A list of candidate sites that is used for one request, and not kept."""

from typing import Any

import polars as pl

from candy_engine.attributes import attributes_in
from warehouse.imports.attributes import attributes_of
from warehouse.imports.batch import ImportBatch
from warehouse.imports.storing import rows_with_ids
from warehouse.readers.attributes import as_pairs
from warehouse.readers.columns import ROUGH
from warehouse.tables.raw import with_sizes

_FIELDS = ("name", "type", "lon", "lat", "size", "dc", "cost", "rent", "address", "floor_area")


def sites_of(batch: ImportBatch) -> list[dict[str, Any]]:
    """The good rows as operations take them, with the ids that an import would give."""
    rows = rows_with_ids(batch)
    segments = pl.col("segments").str.split("+").fill_null([])
    further = as_pairs(attributes_of(batch, rows), len(rows))
    sites = with_sizes(rows, batch.inputs).select("id", *_FIELDS, ROUGH.name, segments, further)
    return [site | {"attributes": attributes_in(site["attributes"])} for site in sites.to_dicts()]
