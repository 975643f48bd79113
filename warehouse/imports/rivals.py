"""Competitors' brands and sales. A doubt about either leaves it out, and stops no import."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import polars as pl

from candy_engine import limits
from warehouse.imports import money, repeats, sales, table_checks
from warehouse.imports.batch import ImportBatch
from warehouse.readers.column_parser import ColumnParser, conform
from warehouse.readers.columns import STORES, Column
from warehouse.readers.input_table import NeedsChoice, counted
from warehouse.readers.rival_details import BRAND, SALES, scratch_copy, yearly_sales

_AS_FOR_STORES = (
    table_checks.check_readable,
    sales.sum_columns,
    repeats.merge_repeats,
    sales.date_sales,
    table_checks.check_stated_units,
    money.check_units,
)
_OF_SALES = ("units", "cell_units", "columns_summed")


def read_details(batch: ImportBatch) -> None:
    if brands := _trial(batch, "brand", BRAND, ()):
        _take(batch, brands, "brand", pl.col("brand"))
    if sold := _trial(batch, "sales", SALES, _AS_FOR_STORES):
        sold.reject(~pl.col("sales").is_between(0, limits.DOLLARS), "they are out of range.")
        _take(batch, sold, "sales", yearly_sales())
        batch.table.remarks += [one for one in sold.table.remarks if one.code in _OF_SALES]
        if len(unread := sold.rows.filter(~sold.valid).join(batch.good, "line", "semi")):
            batch.warn("sales_unread", f"Sales cannot be read on {batch.lines(unread)}.")
        if part := len(sold.good.filter(pl.col("months") < 12, pl.col("sales") > 0)):
            message = f"Sales for part of a year were scaled to a year in {counted(part, 'row')}."
            batch.remark("part_year", message)


def report_details(batch: ImportBatch) -> None:
    """They join the mapping last, so that no check of the rows turns on them."""
    batch.mapping |= batch.apart
    batch.table.consulted |= batch.consulted_apart


def _trial(
    batch: ImportBatch,
    name: str,
    columns: Sequence[Column],
    steps: Sequence[Callable[[ImportBatch], None]],
) -> ImportBatch | None:
    """A copy of the batch that has read these columns too, or None if that raised a question."""
    names, table = [column.name for column in columns], scratch_copy(batch.table)
    usual = [column for column in batch.schema.columns if column.name not in names]
    whole = replace(batch.schema, columns=[*usual, *columns])
    chosen = {one: whole.pick(one) for one in names if whole.is_chosen(one)}
    units = {one: to for one in names if (to := replace(batch, schema=whole).chosen_units(one))}
    comma = batch.table.has_decimal_commas or None
    choices = replace(
        batch.choices, units=units, decimal_comma=comma or batch.choices.decimal_comma
    )
    try:
        schema = replace(whole, columns=columns, chosen=chosen)
        mapping = schema.match(table)
        parser = ColumnParser(table, schema, mapping, choices)
        read = conform(parser.rows(), [*STORES, *BRAND]).select(*names, "cost", "rent")
        trial = replace(
            batch,
            schema=whole,
            table=table,
            mapping=batch.mapping | mapping,
            rows=batch.rows.with_columns(read),
            parsed=parser.parsed,
            settled=set(),
        )
        for step in steps:
            step(trial)
    except NeedsChoice as question:
        if chosen or units:
            raise
        batch.warn("column_set_aside", f"The competitors' {name} column is left out. {question}")
        return None
    return trial if trial.rows[name].is_not_null().any() else None


def _take(batch: ImportBatch, trial: ImportBatch, name: str, value: pl.Expr) -> None:
    values = trial.good.select("line", value.alias(name))
    batch.update(
        **{
            name: batch.rows.select("line").join(values, "line", "left", maintain_order="left")[
                name
            ]
        }
    )
    if name in trial.mapping:
        batch.apart[name] = trial.mapping[name]
    batch.consulted_apart |= {*trial.mapping.values(), *trial.table.consulted} - {
        *batch.mapping.values()
    }
