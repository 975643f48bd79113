"""What can be said of a zone from its point alone, where its file does not say."""

import polars as pl

from warehouse.tables.zones.drawing import with_outlines
from warehouse.tables.zones.naming import with_names


def described(zones: pl.DataFrame) -> pl.DataFrame:
    """The rows that sql/tables/tracts.sql reads."""
    return with_outlines(with_names(zones.drop("shares", strict=False)))
