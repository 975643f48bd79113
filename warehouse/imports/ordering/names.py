"""The columns that both files have, and early word of names that the market does not know."""

from warehouse.imports.batch import ImportBatch
from warehouse.readers.columns import Column, each
from warehouse.readers.input_table import quoted_list, short_list
from warehouse.tables.raw import read_raw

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


def check_centers(batch: ImportBatch) -> None:
    """The centers may be imported later, so an unknown one is no error."""
    centers = read_raw(batch.inputs, "centers").rows
    known = {name.casefold() for name in (*centers["id"], *centers["name"]) if name}
    known |= {name.lstrip("0") for name in known}
    given = batch.good["dc"].drop_nulls().unique(maintain_order=True)
    if known and (odd := [name for name in given if name.casefold() not in known]):
        batch.warn(
            "unknown_centers",
            f"The market has no center {quoted_list(odd)}, so an order plan will leave out those"
            f" rows. It has {short_list(centers['id'].to_list())}.",
        )
