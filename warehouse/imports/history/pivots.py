"""A spreadsheet's pivot table names each store only on the first of its rows."""

import polars as pl

from warehouse.imports.history.batch import HistoryBatch
from warehouse.imports.history.columns import STORE, TOTAL, WHEN
from warehouse.readers.input_table import InputTable

_LEAST_BLANK = 0.25


def fill_down_stores(batch: HistoryBatch, part: InputTable) -> None:
    """Only if no store is named twice, since a blank may otherwise be a slip or a total."""

    def columns(names: tuple[str, ...]) -> list[int]:
        found = (batch.mapping.get(name, len(part.columns)) for name in names)
        return [at for at in found if at < len(part.columns)]

    stores, inner = columns(STORE), columns(("category", *WHEN))
    if not (inner and len(part.lines)) or (part.text(stores[0]).head(500) != "").all():
        return
    cells = part.text(stores[0])
    labelled = pl.select(pl.any_horizontal(part.text(at) != "" for at in inner)).to_series()
    is_named = (cells != "") & ~cells.str.contains(TOTAL)
    blank, named = (cells == "") & labelled, cells.filter(is_named)
    if len(named) < 2 or named.is_duplicated().any() or blank.sum() < _LEAST_BLANK * len(cells):
        return
    # A blank under a store's total belongs to no store.
    above = pl.select(
        pl.when(cells != "").then(pl.int_range(len(cells))).forward_fill()
    ).to_series()
    blank &= is_named.gather(above).fill_null(False)
    for at in stores:
        text, numbers = part.text(at), part.stored_numbers(at)
        filled = (each.gather(above).zip_with(blank, each) for each in (text, numbers))
        part.rewrite(at, *filled)
    batch.remark("pivot", "Rows with no store belong to the one named above, as in a pivot table.")
