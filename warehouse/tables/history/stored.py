"""A market's history.parquet."""

import io
from typing import get_args

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.tables.history.rows import (
    MOST_CATEGORIES,
    MOST_ROWS,
    MOST_STORES,
    MOST_YEARS,
    NO_CATEGORY,
    Array,
    Period,
    SalesRows,
    day_of,
    distinct_days,
    no_rows,
    period_of,
)

_NEEDED = ("store_id", "date", "sales")
_ROW_GROUP = 500_000


class NotAHistory(InputError):
    """The folder's file is damaged, or is something else under the same name."""


def history_file(rows: SalesRows) -> bytes:
    file = io.BytesIO()
    pq.write_table(
        rows.to_arrow(),
        file,
        row_group_size=_ROW_GROUP,
        compression="zstd",
        store_schema=False,  # so that other programs read plain text, and not codes
    )
    return file.getvalue()


def stored_rows(content: bytes) -> SalesRows:
    """The file's rows. Another program may have written it, so nothing is taken on trust."""
    try:
        rows = _read(content)
    except (pa.ArrowException, pl.exceptions.PolarsError, OSError):
        raise NotAHistory("it is damaged, or its dates or sales are stored as text") from None
    if len(rows) and (cause := past_a_limit(rows)):
        raise NotAHistory(f"it {cause}")
    return rows


def past_a_limit(rows: SalesRows) -> str | None:
    """Such as "has 300 categories, and the limit is 200"."""
    first, last = rows.span
    if last - first > MOST_YEARS * 366:
        return f"runs from {day_of(first)} to {day_of(last)}, and the limit is {MOST_YEARS} years"
    for count, what, most in (
        (len(rows), "rows", MOST_ROWS),
        (len(rows.stores), "stores", MOST_STORES),
        (len(rows.categories), "categories", MOST_CATEGORIES),
    ):
        if count > most:
            return f"has {count:,} {what}, and the limit is {most:,}"
    return None


def _read(content: bytes) -> SalesRows:
    facts = pq.read_metadata(pa.BufferReader(content))
    names = facts.schema.names
    if not set(names).issuperset(_NEEDED):
        raise NotAHistory(
            by_reader("it lacks store_id, date or sales", "it lacks stores, dates or sales")
        )
    if facts.num_rows > MOST_ROWS:
        raise NotAHistory(f"it has {facts.num_rows:,} rows, and the limit is {MOST_ROWS:,}")
    if not facts.num_rows:
        return no_rows()
    texts = [name for name in ("store_id", "category", "period") if name in names]
    file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=texts)

    def values(name: str, kind: pa.DataType, dtype: type, blank: float = np.nan) -> Array:
        found, at = np.empty(facts.num_rows, dtype), 0
        for batch in file.iter_batches(_ROW_GROUP, columns=[name], use_threads=False):
            part = pl.Series(batch[0].cast(kind, safe=False)).to_physical().fill_null(blank)
            found[at : (at := at + len(part))] = part.to_numpy()
        return found

    def coded(name: str) -> tuple[list[str], Array]:
        if name not in names:
            return [NO_CATEGORY], np.zeros(facts.num_rows, np.int32)
        known: dict[str, int] = {}
        found, at = np.empty(facts.num_rows, np.int32), 0
        for batch in file.iter_batches(_ROW_GROUP, columns=[name], use_threads=False):
            part = batch[0].dictionary_encode()
            words = [*part.dictionary.cast(pa.string()).fill_null("").to_pylist(), ""]
            codes = np.array([known.setdefault(word, len(known)) for word in words], np.int32)
            found[at : (at := at + len(part))] = codes[part.indices.fill_null(-1).to_numpy()]
        return list(known), found

    day = values("date", pa.date32(), np.int32, -1)
    if not 0 <= day.min() <= day.max() < 365 * 200:
        raise NotAHistory("a row has no date, or one before 1970")
    periods, period = coded("period")
    stated = periods[period[0]] if period.min() == period.max() else ""
    del period
    (stores, store), (categories, category) = coded("store_id"), coded("category")
    sales = values("sales", pa.float64(), np.float64)
    units = values("units", pa.float64(), np.float64) if "units" in names else None
    units = None if units is None or np.isnan(units).all() else units
    rows = SalesRows(stores, categories, store, category, day, sales, units, _period(stated, day))
    return rows.where(~np.isnan(sales)).renamed(stores, categories)


def _period(stated: str, day: Array) -> Period:
    days = distinct_days(day)
    shown = period_of(days)
    for period in get_args(Period):
        if period == stated and (period in ("day", shown) or len(days) == 1):
            return period  # type: ignore[no-any-return]
    if stated == "week" and not (np.diff(days) % 7).any():
        return "week"
    if shown is None or stated:
        raise NotAHistory("its dates are not the first days of weeks or of months")
    return shown
