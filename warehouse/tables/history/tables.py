"""The raw tables that a build makes of a history, and what it says of our stores."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from candy_engine.forecasting.history import History
from candy_engine.wording import by_reader, message_of, named
from warehouse.market.inputs import HISTORY
from warehouse.tables.extracts import Caveat
from warehouse.tables.history.caveats import store_caveats
from warehouse.tables.history.ends import latest_weeks, whole_periods
from warehouse.tables.history.last_year import last_year
from warehouse.tables.history.matching import listed_stores, our_ids, unknown_stores
from warehouse.tables.history.rows import (
    Array,
    SalesRows,
    day_of,
    last_days,
    no_rows,
)
from warehouse.tables.history.stored import NotAHistory, stored_rows
from warehouse.tables.history.weekly import history_from
from warehouse.tables.history.weeks import week_grid, weeks_of
from warehouse.tables.raw import RawTable

UNCATEGORIZED = "Uncategorized"
_TEXT, _NUMBER, _DATE = pa.string(), pa.float64(), pa.date32()
_EMPTY = {
    "store_history": dict.fromkeys(("id", "name", "type"), _TEXT)
    | dict.fromkeys(("size", "lon", "lat", "sales", "estimated_sales", "months"), _NUMBER)
    | dict.fromkeys(("opened", "closed", "first_sale", "last_sale", "sales_until"), _DATE)
    | dict.fromkeys(("is_open", "stated_closed", "stated_open"), pa.bool_())
    | {"gap_weeks": pa.int64(), "stated_opened": _DATE, "stated_sales": _NUMBER},
    "store_weeks": {
        "store_id": _TEXT,
        "first_week": _DATE,
        "period": _TEXT,
        "sales": pa.list_(_NUMBER),
    },
    "category_history": {"category": _TEXT, "week": _DATE, "sales": _NUMBER},
    "store_mix": {"store_id": _TEXT, "category": _TEXT, "sales": _NUMBER},
}


class HistoryTables(NamedTuple):
    tables: dict[str, pa.Table]
    caveats: list[Caveat]


def read_history(content: bytes | None, stores: RawTable) -> HistoryTables:
    """From history.parquet. A folder may hold something else by that name, and must still open."""
    try:
        return history_tables(no_rows() if content is None else stored_rows(content), stores)
    except NotAHistory as error:
        message = (
            named(HISTORY, first=True)
            + " is not used, as "
            + message_of(error)
            + ". Move it out of the market's folder, and load it "
            + by_reader("with `candy import history`.", "as any other file.")
        )
        found = history_tables(no_rows(), stores)
        return found._replace(caveats=[{"code": "history_not_read", "message": message}])


def history_tables(rows: SalesRows, raw: RawTable) -> HistoryTables:
    tables = {name: pa.schema(columns).empty_table() for name, columns in _EMPTY.items()}
    caveats: list[Caveat] = []
    if len(rows):
        stores = listed_stores(raw)
        ids = our_ids(rows.stores, stores)
        if message := unknown_stores(rows, ids):
            caveats.append({"code": "history_unknown_stores", "message": message})
        # A planned store is left out of the model as a closed one is, but has nothing to tell.
        stores = stores.filter(~pl.col("stated_closed") | pl.col("id").is_in([*filter(None, ids)]))
        rows = _of_our_stores(rows, ids, stores["id"].to_list())
    tables["history"] = rows.to_arrow()
    if len(rows) and np.isfinite(rows.sales).all():  # the build's check names the other rows
        rows, part = whole_periods(rows)
        caveats += part
        if len(rows) and week_grid(rows)[1]:
            first_sale, last_sale = _first_and_last_sales(rows)
            rows, cut = latest_weeks(rows)
            caveats += cut
            tables |= _by_week(rows, stores, first_sale, last_sale)
            caveats += store_caveats(pl.DataFrame(tables["store_history"]), rows)
        else:
            message = "The history has no whole week of sales yet, so nothing is learned from it."
            caveats.append({"code": "history_short", "message": message})
    return HistoryTables(tables, caveats)


def _of_our_stores(rows: SalesRows, ids: list[str | None], ours: list[str]) -> SalesRows:
    place = {id_: at for at, id_ in enumerate(ours)}
    store = np.array([place.get(id_ or "", -1) for id_ in ids], np.int32)[rows.store]
    rows = replace(rows, stores=ours, store=store).where(store >= 0)
    used = np.bincount(rows.category, minlength=len(rows.categories)) > 0
    if used.all():
        return rows
    names = [name for name, is_used in zip(rows.categories, used, strict=True) if is_used]
    category = (np.cumsum(used) - 1).astype(np.int32)[rows.category]
    return replace(rows, categories=names, category=category)


def _by_week(
    rows: SalesRows, stores: pl.DataFrame, first_sale: Array, last_sale: Array
) -> dict[str, pa.Table]:
    weeks = weeks_of(rows)
    is_a_year = pl.col("months").fill_null(12) >= 12
    stores = stores.with_columns(
        first_sale=_dates(first_sale),
        last_sale=_dates(last_sale),
        stated_opened="opened",
        stated_sales=pl.when(is_a_year).then("sales"),
    )
    stores = stores.with_columns(stated_open=_is_known_to_be_open(rows))
    history = history_from(stores.to_arrow(), day_of(weeks.first), weeks.sales, rows.period)
    year = last_year(rows, history, np.nan_to_num(first_sale), np.nan_to_num(last_sale))
    # One whose sales all lie before the weeks that the engine holds closed long ago.
    long_gone = (pl.col("last_sale") < day_of(rows.span[0])) & ~pl.col("stated_open")
    closed = pl.lit(pl.Series(history.closed)) | long_gone.fill_null(False)
    has_sales = pl.Series(~np.isnan(year.sales))
    stores = stores.with_columns(
        opened=pl.coalesce("opened", pl.when(pl.Series(history.opened > 0)).then("first_sale")),
        closed=pl.when(closed).then("last_sale"),
        is_open=~pl.col("stated_closed") & ~closed,
        sales=pl.Series(year.sales).fill_nan(None),
        estimated_sales=pl.when(has_sales).then(pl.Series(year.estimated)),
        months=pl.when(has_sales).then(pl.Series(year.months, dtype=pl.Float64)),
        sales_until=pl.when(has_sales).then(day_of(rows.span[1])),
        gap_weeks=pl.Series(history.gaps.sum(axis=1)),
    )
    tables = {
        "store_history": stores.select(*_EMPTY["store_history"]).to_arrow(),
        "store_weeks": _store_weeks(history),
    }
    if rows.has_categories:
        names = pa.array([name or UNCATEGORIZED for name in rows.categories])
        category, week = np.indices(weeks.by_category.shape).reshape(2, -1)
        tables["category_history"] = pa.table(
            {
                "category": names.take(category),
                "week": _dates(weeks.first + 7.0 * week).to_arrow(),
                "sales": weeks.by_category.ravel(),
            }
        )
        store, category = np.nonzero(year.mix)
        tables["store_mix"] = pa.table(
            {
                "store_id": pa.array(rows.stores).take(store),
                "category": names.take(category),
                "sales": year.mix[store, category],
            }
        )
    return tables


def _is_known_to_be_open(rows: SalesRows) -> pl.Expr:
    """The stores' file says so, or tells of trade after the history last saw any."""
    last_sale, until = pl.col("last_sale"), pl.col("sales_until")
    since = until - pl.duration(days=pl.col("months").fill_null(12).clip(0, 12) * 30.5)
    sold_later = (pl.col("sales") > 0) & ((since > last_sale) | (until > day_of(rows.span[1])))
    newer = (sold_later | (pl.col("opened") > last_sale)).fill_null(False)
    return (pl.col("stated_open") | newer) & ~pl.col("stated_closed")


def _first_and_last_sales(rows: SalesRows) -> tuple[Array, Array]:
    """By store, as days, or NaN."""
    never = np.iinfo(np.int32).max
    first, last = (np.full(len(rows.stores), start, np.int32) for start in (never, 0))
    np.minimum.at(first, rows.store, np.where(rows.sales > 0, rows.day, never))
    np.maximum.at(last, rows.store, np.where(rows.sales > 0, rows.day, 0))
    sold = first < never
    return np.where(sold, first, np.nan), np.where(sold, last_days(last, rows.period), np.nan)


def _dates(days: Array) -> pl.Series:
    return pl.Series(days).fill_nan(None).cast(pl.Int32).cast(pl.Date)


def _store_weeks(history: History) -> pa.Table:
    count = len(history.stores)
    offsets = pa.array(np.arange(count + 1) * history.weeks, pa.int32())
    sales = pa.ListArray.from_arrays(offsets, pa.array(history.sales.ravel(), from_pandas=True))
    return pa.table(
        {
            "store_id": history.stores,
            "first_week": [history.first] * count,
            "period": [history.period] * count,
            "sales": sales,
        }
    )
