"""A list of suppliers and their terms, as the market's suppliers.csv."""

from functools import partial

import polars as pl

from candy_engine.wording import by_reader
from warehouse.imports.batch import ImportBatch
from warehouse.imports.ordering.measures import (
    CASES,
    DOLLARS,
    Measure,
    Unit,
    resolve,
    split_off_units,
    take_as_cases,
)
from warehouse.imports.ordering.names import CATEGORY, CENTER
from warehouse.imports.storing import as_csv
from warehouse.market.edits import Changes
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import SUPPLIERS
from warehouse.readers.columns import Column, each
from warehouse.tables.ordering import AS_SHARE, SCHEMAS

_DAYS = "lead_time_days"
_LEAD_TIME = Measure(
    "lead_time",
    each("lead time, lead, lt, delivery time, supplier lead time, vendor lead time"),
    (
        Unit(_DAYS, each("days, day, d, calendar days"), _DAYS),
        Unit("lead_time_weeks", each("weeks, week, wks, wk, w"), _DAYS, 7),
        Unit("lead_time_working_days", each("working days, business days, workdays"), _DAYS, 7 / 5),
    ),
)
_MINIMUM = Measure(
    "min_order",
    each(
        "min order, minimum order, minimum, min, order minimum, order min, moq, min qty,"
        " min order qty, minimum order qty, min order quantity, minimum order quantity"
    ),
    (
        Unit("min_cases", CASES, "min_cases"),
        Unit("min_dollars", DOLLARS, "min_dollars", is_money=True, headers=("mov",)),
    ),
)
_SUPPLIER_MINIMUM = Measure(
    "supplier_min",
    tuple(
        f"{whose} {minimum}"
        for whose in ("supplier", "vendor", "po", "total", "whole order")
        for minimum in ("min", "minimum", "min order", "minimum order", "order minimum")
    ),
    (
        Unit("supplier_min_cases", CASES, "supplier_min_cases"),
        Unit("supplier_min_dollars", DOLLARS, "supplier_min_dollars", is_money=True),
    ),
)
_MEASURES = (_LEAD_TIME, _MINIMUM, _SUPPLIER_MINIMUM)
COLUMNS = (
    Column("supplier", "text", each("supplier name, vendor, vendor name"), each("name, company")),
    CATEGORY,
    CENTER,
    *_LEAD_TIME.columns,
    Column(
        "case_value",
        "dollars",
        each(
            "value per case, case retail, retail per case, case retail value, retail value,"
            " retail value per case, sales value per case, sales per case, case sales value,"
            " selling price per case, case selling price, retail price per case, case retail price"
        ),
    ),
    Column("case_cost", "dollars", each("cost per case, purchase price per case"), ("cost",)),
    Column("case_price", "dollars", ("price per case",), ("price",)),
    *_MINIMUM.columns,
    *_SUPPLIER_MINIMUM.columns,
    Column(
        "service_level",
        "share",
        each(
            "service, target service level, service level target, service target, target service,"
            " cycle service level, service level pct, service level percent, sl"
        ),
    ),
)
NEEDS = [
    ("supplier", "category", lead_time, value)
    for value in ("case_value", "case_cost", "case_price")
    for lead_time in _LEAD_TIME.names
]
prepare = partial(split_off_units, _MEASURES)


def read_terms(batch: ImportBatch) -> None:
    _resolve_prices(batch)
    if resolve(batch, _LEAD_TIME).fill_null(0).ne(0).any():
        header = batch.header("lead_time")
        raise batch.ask_column(
            f"{header!r} does not say whether it is days or weeks.",
            by_reader(
                f'Say which: --column "{_DAYS}={header}" or --column "lead_time_weeks={header}".',
                "Choose it as the lead time in days, or in weeks.",
            ),
            f"{_DAYS}={header}",
            f"lead_time_weeks={header}",
        )
    batch.update(lead_time_days=pl.coalesce(_DAYS, "lead_time"), service_level=AS_SHARE)
    take_as_cases(batch, _MINIMUM)
    take_as_cases(batch, _SUPPLIER_MINIMUM)
    if len(dearer := batch.good.filter(pl.col("case_cost") > pl.col("case_value"))):
        message = f"A case costs more than it sells for on {batch.lines(dearer)}."
        batch.warn("cost_above_value", message)


def _resolve_prices(batch: ImportBatch) -> None:
    """A case's price is whichever of its value and its cost the file does not give."""
    mapping = batch.mapping
    given = [name for name in ("case_value", "case_cost") if name in mapping]
    if "case_price" in mapping and len(given) == 1:
        other = "case_cost" if "case_value" in given else "case_value"
        mapping[other] = mapping["case_price"]
        batch.update(**{other: pl.col("case_price")})
    if "case_value" not in mapping:
        header = batch.header("case_cost" if given else "case_price")
        raise batch.ask_column(
            "The forecast is in dollars of sales, so the plan needs what a case sells for, and"
            f" {header!r} may be what it costs.",
            by_reader(
                "Add a column case_value. If your sales are counted at those prices, say"
                f' --column "case_value={header}".',
                "Add a column of case values. If your sales are counted at those prices, choose"
                " that column as the case value.",
            ),
            f"case_value={header}",
        )
    mapping.pop("case_price", None)


def suppliers_file(batch: ImportBatch, _: MarketFolder) -> Changes:
    return {SUPPLIERS: as_csv(batch.good, SCHEMAS["suppliers"].columns)}
