"""Catching sales that are in thousands or in cents, though nothing in the file says so."""

import numpy as np
import polars as pl

from warehouse.imports.history.batch import HistoryBatch
from warehouse.tables.history.rows import Array, SalesRows, distinct_days

_A_YEAR = {"day": 365, "week": 52, "month": 12}
_LEAST = 5_000  # dollars a year, at the largest store
_FEWEST_STORES, _FEWEST_DAYS = 4, 56
_FAR = 300  # times


def check_scale(
    batch: HistoryBatch, rows: SalesRows, stored: SalesRows | None, stores: pl.DataFrame
) -> None:
    if batch.chosen_units("sales"):
        return
    yearly, scales = _yearly(rows), ("thousands", "millions", "ones")
    if stored is not None:
        shared = np.isin(stored.categories, rows.categories)
        source, known = "the market's history", stored.where(shared[stored.category])
        others = dict(zip(known.stores, _yearly(known), strict=True)) if len(known) else {}
    else:
        source, others = "the stores' file", dict(stores.select("id", "sales").drop_nulls().rows())
    pairs = [(own, others.get(id_, 0)) for id_, own in zip(rows.stores, yearly, strict=True)]
    if ratios := [own / other for own, other in pairs if own > 0 and other > 0]:
        if not 1 / _FAR < (ratio := float(np.median(ratios))) < _FAR:
            doubt = f"is usually {ratio:,.4g} times what {source} gives the same store"
            raise batch.ask_units("sales", doubt, *scales)
        return
    first, last = rows.span
    is_a_pattern = (yearly > 0).sum() >= _FEWEST_STORES and last - first >= _FEWEST_DAYS
    if is_a_pattern and yearly.max() < _LEAST and not batch.parsed["sales"].stated.units:
        doubt = f"comes to only ${yearly.max():,.0f} a year at the largest store"
        raise batch.ask_units("sales", doubt, *scales)


def _yearly(rows: SalesRows) -> Array:
    """Each store's sales, at the rate of a year."""
    return np.asarray(rows.by_store() * _A_YEAR[rows.period] / len(distinct_days(rows.day)))
