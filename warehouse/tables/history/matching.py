"""Which of a history's ids are our stores, open or closed."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from candy_engine.wording import by_reader
from warehouse.readers.input_table import counted, short_list
from warehouse.tables.customers.matching import matched_stores
from warehouse.tables.history.rows import SalesRows
from warehouse.tables.raw import RawTable

_COLUMNS = ("id", "name", "type", "size", "lon", "lat", "opened", "sales", "months", "sales_until")


def listed_stores(raw: RawTable) -> pl.DataFrame:
    """Every store in stores.csv, by id, with whether it says that the store is closed or open."""
    said_open = pl.col("line").is_in(raw.said_open)
    both = [
        raw.rows.select(*_COLUMNS, stated_closed=False, stated_open=said_open),
        raw.closed.select(*_COLUMNS, stated_closed=True, stated_open=False),
    ]
    listed = pl.concat([part for part in both if len(part)] or both[:1]).drop_nulls("id")
    return listed.unique("id", keep="first").sort("id")


def our_ids(names: Sequence[str], stores: pl.DataFrame) -> list[str | None]:
    """For each id or name in a history, the id of the store that it means."""
    cells = pl.Series(names, dtype=pl.String).replace("", None)
    return matched_stores(cells, stores).to_list()


def unknown_stores(rows: SalesRows, ids: Sequence[str | None]) -> str | None:
    """A sentence on the ids that are none of ours, the largest first."""
    sales = rows.by_store()
    unknown = [at for at in np.argsort(-sales, kind="stable") if ids[at] is None]
    if not unknown:
        return None
    share = abs(sales[unknown]).sum() / (abs(sales).sum() or 1)
    percent = "under 0.1%" if share < 0.001 else f"{min(share, 0.999):.1%}"
    named = short_list([rows.stores[at][:40] or "(blank)" for at in unknown])
    return (
        f"The history has {counted(len(unknown), 'store')} that the market lacks, with {percent}"
        f" of its sales: {named}. Those rows are kept, but count in nothing until "
        + by_reader("`candy import stores` lists their stores.", "their stores are loaded.")
    )
