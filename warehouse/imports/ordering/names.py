"""The columns that both files have, and early word of names that the market does not know."""

from contextlib import suppress

import polars as pl

from candy_engine.model.trade import SPECIALTY
from warehouse.imports.batch import ImportBatch
from warehouse.market.inputs import HISTORY
from warehouse.readers.columns import Column, each
from warehouse.readers.input_table import quoted_list, short_list
from warehouse.tables.raw import read_raw

_TOTAL = r"(?i)(^|\s)(sub-?)?totals?:?$"
CATEGORY = Column(
    "category",
    "text",
    each("category name, product category, item category"),
    each("categories, product group, product line, department, dept, segment, product, item"),
)
CENTER = Column(
    "dc",
    "text",
    each("center, centre, distribution center, distribution centre, dc id, center id, warehouse"),
    each("dc name, center name, depot, deliver to, ship to"),
)


def skip_totals(batch: ImportBatch) -> None:
    """A total has that word as its category, or has it elsewhere and no category."""
    others = pl.any_horizontal(pl.col(pl.String).str.contains(_TOTAL))
    is_total = pl.col("category").str.contains(_TOTAL).fill_null(others).fill_null(False)
    totals = batch.rows.select(is_total).to_series()
    batch.table.note_skipped(batch.rows["line"].filter(totals).to_list())
    batch.keep(~totals)


def check_categories(batch: ImportBatch) -> None:
    """The history may be imported later, so an unknown category is no error."""
    names = [name.removeprefix(SPECIALTY) for name in batch.trade.categories]
    if HISTORY in batch.inputs.files:
        with suppress(pl.exceptions.PolarsError):  # it need not have categories
            column = pl.scan_parquet(batch.inputs.files[HISTORY]).select("category").unique()
            names = sorted(column.drop_nulls().cast(pl.String).collect()["category"]) + names
    labels = batch.inputs.settings.trade.segments.values()
    known = {name.casefold() for name in (*names, *labels, "*")}
    given = batch.good["category"].unique(maintain_order=True)
    if odd := [name for name in given if name.casefold().removeprefix(SPECIALTY) not in known]:
        batch.warn(
            "unknown_categories",
            f"The market has no category {quoted_list(odd)}, so an order plan leaves out those rows"
            f" until a history has them. It has {short_list(names, 12)}.",
        )


def check_centers(batch: ImportBatch) -> None:
    """The centers may be imported later, so an unknown one is no error."""
    centers = read_raw(batch.inputs, "centers").rows
    known = {name.casefold() for name in (*centers["id"], *centers["name"]) if name}
    known |= {name.lstrip("0") for name in known}
    given = batch.good["dc"].drop_nulls().unique(maintain_order=True)
    if known and (odd := [name for name in given if name.casefold() not in {*known, "*"}]):
        batch.warn(
            "unknown_centers",
            f"The market has no center {quoted_list(odd)}, so an order plan will leave out those"
            f" rows. It has {short_list(centers['id'].to_list())}.",
        )
