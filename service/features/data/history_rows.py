"""Changing one row of a sales history."""

import io

import polars as pl

from candy_engine.errors import InputError, unknown
from service.features.data.checking import Row
from service.features.data.contents import Contents
from warehouse.market.inputs import HISTORY, Inputs
from warehouse.tables.history.stored import NotAHistory, history_file, stored_rows
from warehouse.tables.raw import read_raw

_KEYS = ("store_id", "date", "category")


def history_with(contents: Contents, inputs: Inputs, at: int | None, row: Row | None) -> bytes:
    """The file with `row` in place of the one at `at`. Either may be None."""
    rows = contents.rows
    before, after = (rows, rows.clear()) if at is None else (rows.head(at), rows.slice(at + 1))
    if row:
        _check(row, pl.concat([before, after]), rows, inputs)
    new = pl.LazyFrame([row] if row else [], rows.collect_schema())
    file = io.BytesIO()
    try:
        period = stored_rows(inputs.files[HISTORY]).period
        pl.concat([before, new, after]).with_columns(period=pl.lit(period)).sink_parquet(file)
    except NotAHistory as error:
        raise InputError(f"The sales history cannot be read, as {error}.") from None
    try:
        return history_file(stored_rows(file.getvalue()))
    except NotAHistory as error:
        raise InputError(f"The sales history is by {period}. With that row, {error}.") from None


def _check(row: Row, others: pl.LazyFrame, every: pl.LazyFrame, inputs: Inputs) -> None:
    if any(row[name] is None for name in ("store_id", "date", "sales")):
        raise InputError("A row of the sales history needs a store, a date and its sales.")
    known = every.select(pl.col("store_id", "category").unique().implode()).collect()
    stores = {*known["store_id"][0], *read_raw(inputs, "stores").rows["id"]}
    if row["store_id"] not in stores:
        raise unknown("store", row["store_id"], sorted(filter(None, stores)))
    if row["category"] not in (categories := known["category"][0].to_list()) and categories:
        raise unknown("category", row["category"] or "", sorted(filter(None, categories)))
    same = others.filter(pl.col(name).eq_missing(row[name]) for name in _KEYS)
    if not same.head(1).collect().is_empty():
        raise InputError("Another row has that store, date and category. Correct that one.")
