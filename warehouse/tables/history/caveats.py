"""What a user should know of how the history was applied to the stores."""

from collections.abc import Iterator

import polars as pl

from candy_engine.wording import by_reader
from warehouse.readers.input_table import counted, short_list
from warehouse.tables.extracts import Caveat
from warehouse.tables.history.rows import SalesRows, day_of

_A_YEAR = 364
_AGREE = (0.75, 1.33)
_LONG_SILENT = 56  # days


def store_caveats(stores: pl.DataFrame, rows: SalesRows) -> list[Caveat]:
    """`stores` is the table store_history."""
    return [{"code": code, "message": text} for code, text in _found(stores, rows)]


def _found(stores: pl.DataFrame, rows: SalesRows) -> Iterator[tuple[str, str]]:
    first, last = rows.span
    if last + 1 - first < _A_YEAR:
        yield (
            "history_short",
            f"The history covers only {counted((last + 1 - first) // 7, 'week')}, from"
            f" {day_of(first)} to {day_of(last)}. It takes a year to show the season, or to give"
            " the stores the sales that " + by_reader("`candy calibrate`", "a fit") + " needs.",
        )
    if len(closed := stores.filter(~pl.col("is_open") & ~pl.col("stated_closed"))):
        closed = closed.sort("closed", descending=True, maintain_order=True)
        named = short_list([f"{id_} ({day})" for id_, day in closed["id", "closed"].rows()], 10)
        yield (
            "history_closed_stores",
            f"Left out as closed, since their sales in the history stop: {named}. To keep one,"
            " give it the status " + by_reader("`open`", '"open"') + " in the stores' file.",
        )
    stores = stores.filter("is_open")
    if len(
        silent := stores.filter("stated_open", pl.col("last_sale") < day_of(last - _LONG_SILENT))
    ):
        yield (
            "history_silent_stores",
            f"The history has had no sales for eight weeks or more from {_named(silent)}. That is"
            " taken for a gap and not a closing, going by the stores' file.",
        )
    if len(absent := stores.filter(pl.col("first_sale").is_null())):
        yield "history_missing_stores", f"The history has no sales for {_named(absent)}."
    filled = stores.filter(pl.col("stated_sales").is_null(), pl.col("estimated_sales") > 0)
    if len(filled):
        share = filled.select((pl.col("estimated_sales") / pl.col("sales")).max()).item()
        yield (
            "history_gaps",
            f"The history's last twelve months have gaps for {_named(filled)}. Each was filled"
            " from the store's own level and the other stores' sales at the time, which makes up"
            f" at most {max(share, 0.001):.1%} of a store's year.",
        )
    both = stores.filter(pl.col("months") == 12, pl.col("stated_sales") > 0)
    ratio = both.select((pl.col("sales") / pl.col("stated_sales")).median()).item()
    if ratio is not None and not _AGREE[0] < ratio < _AGREE[1]:
        yield (
            "history_disagrees",
            f"A store's last twelve months in the history are usually {ratio:,.3g} times its sales"
            " in the stores' file. The fit uses the file's, and forecasts use the history's. Check"
            " that both count the same goods, in dollars.",
        )


def _named(stores: pl.DataFrame) -> str:
    return f"{counted(len(stores), 'store')}: {short_list(stores['id'].to_list())}"
