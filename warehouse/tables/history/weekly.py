"""A build's tables as the engine's weekly history."""

from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from candy_engine.forecasting.history import History
from candy_engine.model.columns import floats
from warehouse.tables.history.rows import Array, Period, day_number


def history_of(tables: dict[str, pa.Table]) -> History | None:
    """Its stores are those of `store_history`, in that order, so the closed ones are among them."""
    stores, series = tables["store_history"], tables["store_weeks"]
    if not series.num_rows:
        return None
    first, period = series["first_week"][0].as_py(), series["period"][0].as_py()
    sales = pc.list_flatten(series["sales"]).to_numpy().reshape(len(stores), -1)
    history = history_from(stores, first, sales, period)
    weekly, shares = tables["category_history"], tables["store_mix"]
    if not weekly.num_rows:
        return history
    names = weekly["category"].unique()
    by_category, mix = np.zeros((len(names), history.weeks)), np.zeros((len(stores), len(names)))
    week = (weekly["week"].cast(pa.int32()).to_numpy() - day_number(first)) // 7
    by_category[_places(weekly["category"], names), week] = floats(weekly, "sales")
    cells = _places(shares["store_id"], stores["id"]), _places(shares["category"], names)
    mix[cells] = floats(shares, "sales")
    return replace(history, categories=tuple(names.to_pylist()), by_category=by_category, mix=mix)


def history_from(stores: pa.Table, first: date, sales: Array, period: Period) -> History:
    """Only what the stores' file says is stated, so that a backtest sees nothing of later weeks."""
    opened = stores["stated_opened"].to_pylist()
    return History(
        first=first,
        stores=tuple(stores["id"].to_pylist()),
        sales=sales,
        stated_opening=np.array([(day - first).days // 7 if day else np.nan for day in opened]),
        stated_closed=stores["stated_closed"].to_numpy(),
        stated_open=stores["stated_open"].to_numpy(),
        stated_sales=floats(stores, "stated_sales"),
        period=period,
    )


def _places(values: pa.ChunkedArray, among: pa.Array) -> Array:
    return np.asarray(pc.index_in(values, among).to_numpy(), np.int64)
