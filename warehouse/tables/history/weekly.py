"""A build's tables as the engine's weekly history."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from candy_engine.forecasting.history import History
from candy_engine.model.columns import floats


def history_of(tables: dict[str, pa.Table]) -> History | None:
    rows, stores = tables["weekly_history"], tables["stores"]
    if not rows.num_rows:
        return None
    first, days = pc.min(rows["week"]).as_py(), rows["week"].cast(pa.int32()).to_numpy()
    week, store = (days - days.min()) // 7, pc.index_in(rows["store_id"], stores["id"]).to_numpy()
    sales = np.full((len(stores), week.max() + 1), np.nan)
    sales[store, week] = floats(rows, "sales")
    opened = [(day - first).days // 7 if day else np.nan for day in stores["opened"].to_pylist()]
    return History(
        first=first,
        stores=tuple(stores["id"].to_pylist()),
        sales=sales,
        stated_opening=np.array(opened, np.float64),
        stated_closed=np.zeros(len(stores), np.bool_),
        stated_sales=floats(stores, "sales"),
    )
