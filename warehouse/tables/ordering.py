"""A market's suppliers.csv and stock.csv.

Categories and centers stay as the files spell them. The files and the history may come in any
order, so only an order plan matches them, and a name that matches nothing breaks no build.
"""

from typing import NamedTuple

import polars as pl

from candy_engine.errors import InputError
from candy_engine.wording import by_reader, joined, labelled
from warehouse.market.examples import has_example_suppliers, is_real_chain
from warehouse.market.inputs import Inputs
from warehouse.readers.column_parser import conform
from warehouse.readers.columns import Column
from warehouse.readers.delimited import header_row
from warehouse.readers.market_csv import read_market_csv
from warehouse.readers.target_schema import TargetSchema
from warehouse.tables.extracts import Caveat
from warehouse.tables.raw import read_raw

_DC = Column("dc", "text", ("center",))
SUPPLIERS = (
    Column("supplier", "text"),
    Column("category", "text"),
    _DC,
    Column("lead_time_days", "count"),
    Column("case_value", "dollars"),
    Column("case_cost", "dollars"),
    Column("min_cases", "count"),
    Column("min_dollars", "dollars"),
    Column("supplier_min_cases", "count"),
    Column("supplier_min_dollars", "dollars"),
    Column("service_level", "share"),
)
STOCK = (
    _DC,
    Column("category", "text"),
    Column("on_hand_cases", "count"),
    Column("on_hand_value", "dollars"),
    Column("on_hand_cost", "dollars"),
    Column("on_order_cases", "count"),
    Column("on_order_value", "dollars"),
    Column("on_order_cost", "dollars"),
    Column("due", "date"),
)
SCHEMAS = {
    "suppliers": TargetSchema(
        SUPPLIERS, [("supplier", "category", "lead_time_days", "case_value")]
    ),
    "stock": TargetSchema(
        STOCK, [("category", f"on_hand_{unit}") for unit in ("cases", "value", "cost")]
    ),
}
_NOT_READ = {"suppliers": {"code": "suppliers_not_read"}, "stock": {"code": "stock_not_read"}}
AS_SHARE = (
    pl.when(pl.col("service_level") > 1)
    .then((pl.col("service_level") / 100).round(9))
    .otherwise(pl.col("service_level").round(9))
)
"""A service level may be written 95 as well as 0.95."""


class OrderingFile(NamedTuple):
    """`rows` has `file`, `line` and the kind's columns; `ignored` lists the other headers."""

    rows: pl.DataFrame
    ignored: list[str]
    caveats: list[Caveat]


def read_ordering(inputs: Inputs, kind: str) -> OrderingFile:
    """`kind` is suppliers or stock."""
    file, schema = f"{kind}.csv", SCHEMAS[kind]
    if file not in inputs.files or (kind == "suppliers" and leaves_out_suppliers(inputs)):
        return _empty(kind, [])
    headers = header_row(inputs.files[file], schema)
    if not headers:  # a folder may hold a list of its own under that name
        wanted = joined(", ", map(labelled, schema.needs[0]))
        return set_aside(kind, "it does not have all of the columns " + wanted)
    try:
        found = read_market_csv(inputs.files[file], file, schema.columns, schema.needs)
    except InputError:
        if all(map(schema.knows, filter(None, headers))):
            raise
        return set_aside(kind)
    rows = found.rows.with_columns(file=pl.lit(file))
    if kind == "suppliers":
        rows = rows.with_columns(service_level=AS_SHARE, is_example=has_example_suppliers(inputs))
    return OrderingFile(rows, found.ignored, [])


def set_aside(kind: str, cause: str = "some of its rows cannot be used") -> OrderingFile:
    """A file with columns of its own may have been kept for another purpose, and stops no build."""
    message = (
        by_reader(f"{kind}.csv is not used", f"The list of {kind} is not used")
        + ", as "
        + cause
        + ". Move it out of the market's folder, and load it "
        + by_reader(f"with `candy import {kind}`.", "as any other file.")
    )
    return _empty(kind, [_NOT_READ[kind] | {"message": message}])


def leaves_out_suppliers(inputs: Inputs) -> bool:
    """Whether suppliers.csv is an example's, and the example's chain is gone."""
    return has_example_suppliers(inputs) and is_real_chain(inputs, read_raw(inputs, "stores").rows)


def _empty(kind: str, caveats: list[Caveat]) -> OrderingFile:
    rows = conform(pl.DataFrame(), SCHEMAS[kind].columns)
    return OrderingFile(
        rows.with_columns(file=pl.lit(f"{kind}.csv"), is_example=False), [], caveats
    )
