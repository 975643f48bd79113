"""A market's history.parquet."""

import io

import polars as pl

from warehouse.market.inputs import HISTORY, Inputs

_COLUMNS = {"store_id": pl.String, "date": pl.Date, "sales": pl.Float64}


def read_history(inputs: Inputs) -> pl.DataFrame:
    if HISTORY not in inputs.files:
        return pl.DataFrame(schema=_COLUMNS)
    rows = pl.read_parquet(io.BytesIO(inputs.files[HISTORY]))
    return rows.select(pl.col(name).cast(kind) for name, kind in _COLUMNS.items())
