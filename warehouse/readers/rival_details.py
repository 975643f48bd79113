"""A competitor's brand and sales. Both are optional, so neither may stop a file from loading."""

from collections.abc import Collection
from dataclasses import replace

import polars as pl

from warehouse.readers.column_parser import ColumnParser
from warehouse.readers.columns import COMPETITORS, STORES
from warehouse.readers.input_table import Choices, InputTable, NeedsChoice
from warehouse.readers.target_schema import TargetSchema

BRAND = [column._replace(apart=False) for column in COMPETITORS if column.name == "brand"]
SALES = [column for column in STORES if column.name in ("sales", "months", "sales_until")]
_WITH_MONTHS = [column for column in SALES if column.kind != "date"]


def scratch_copy(table: InputTable) -> InputTable:
    """The same cells, on which bad rows and remarks can be noted without counting."""
    return replace(table, problems=list(table.problems), remarks=[], consulted=set(table.consulted))


def yearly_sales() -> pl.Expr:
    """Sales for part of a year are scaled up, as they stand for a shop's strength."""
    months = pl.col("months")
    scale = pl.when(months.is_between(0, 12, closed="none")).then(12 / months).otherwise(1)
    return pl.when(pl.col("sales") > 0).then((pl.col("sales") * scale).round(2))


def read_rival_details(table: InputTable, used: Collection[int]) -> pl.DataFrame:
    """`brand` and `sales` as a build reads them. What cannot be read is null."""
    details, comma = [], table.has_decimal_commas
    for columns, value in ((BRAND, pl.col("brand")), (_WITH_MONTHS, yearly_sales())):
        schema, scratch = TargetSchema(columns), scratch_copy(table)
        try:
            mapping = {name: at for name, at in schema.match(scratch).items() if at not in used}
        except NeedsChoice:
            mapping = {}
        if columns[0].name not in mapping:
            mapping = {}
        rows = ColumnParser(scratch, schema, mapping, Choices(decimal_comma=comma)).rows()
        details.append(rows.select(value.alias(columns[0].name)).to_series())
        if details[-1].is_not_null().any():
            table.consulted.update(mapping.values(), scratch.consulted)
    return pl.DataFrame(details)
