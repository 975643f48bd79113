"""What the centers hold and have on order, as the market's stock.csv."""

from contextlib import suppress
from functools import partial

import polars as pl

from candy_engine.errors import InputError
from candy_engine.plain_names import plain_name
from candy_engine.wording import by_reader
from warehouse.imports.batch import ImportBatch
from warehouse.imports.ordering.measures import (
    CASES,
    DOLLARS,
    Measure,
    Unit,
    split_off_units,
    take_as_cases,
)
from warehouse.imports.ordering.names import CATEGORY, CENTER
from warehouse.imports.storing import as_csv
from warehouse.market.edits import Changes
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import STOCK
from warehouse.readers.columns import Column, each, header_key
from warehouse.tables.ordering import SCHEMAS, read_ordering

_AT_RETAIL = each("retail, at retail, retail value, value at retail, sales value")
_AT_COST = each("cost, at cost, cost value, value at cost")


def _measure(name: str, headers: str) -> Measure:
    value, cost = f"{name}_value", f"{name}_cost"
    units = (
        Unit(f"{name}_cases", CASES, f"{name}_cases", headers=("cases",) * (name == "on_hand")),
        Unit(value, DOLLARS + _AT_RETAIL, value, is_money=True),
        Unit(cost, _AT_COST, cost, is_money=True),
    )
    return Measure(name, each(headers), units)


_ON_HAND = _measure(
    "on_hand",
    "on hand, stock, stock on hand, in stock, inventory, inventory on hand, qty on hand,"
    " quantity on hand, on hand qty, on hand quantity, qoh, soh, current stock, qty, quantity",
)
_ON_ORDER = _measure(
    "on_order",
    "on order, stock on order, qty on order, quantity on order, on order qty, ordered, open po,"
    " open orders, in transit, incoming, inbound, due in",
)
COLUMNS = (
    CENTER._replace(guesses=(*CENTER.guesses, "location")),
    CATEGORY,
    *_ON_HAND.columns,
    *_ON_ORDER.columns,
    Column(
        "due",
        "date",
        each("due date, date due, eta, arrival date, delivery date, expected date, due on"),
        each("arrival, arrives, expected, expected delivery, expected arrival"),
    ),
)
NEEDS = [("category", name) for name in _ON_HAND.names]
prepare = partial(split_off_units, (_ON_HAND, _ON_ORDER))


def read_quantities(batch: ImportBatch) -> None:
    for measure in (_ON_HAND, _ON_ORDER):
        take_as_cases(batch, measure)
        _check_valuation(batch, measure)
    if batch.rows["dc"].count():  # a report may name a center only on the first of its rows
        cause = "it names no center, as other rows do. Name it, or write * for all together."
        batch.reject(pl.col("dc").is_null(), cause)
    _reject_repeats(batch)
    ordered = pl.coalesce(unit.stored for unit in _ON_ORDER.units) > 0
    if len(undated := batch.good.filter(ordered, pl.col("due").is_null())):
        message = (
            f"What is on order has no due date on {batch.lines(undated)}, so it is taken to arrive"
            " a whole lead time after the plan begins."
        )
        batch.warn("no_due_date", message)


def _check_valuation(batch: ImportBatch, measure: Measure) -> None:
    """Stock is often valued at cost, so plain dollars are in doubt once a case has two prices."""
    cases, value, cost = (unit.stored for unit in measure.units)
    relied_on = batch.good.filter(pl.col(value) > 0, pl.col(cases).is_null())
    if relied_on.is_empty() or batch.schema.is_chosen(value):
        return
    header = batch.header(next(n for n in (value, measure.name, cases) if n in batch.mapping))
    if header == value or any(word in header_key(header) for word in ("retail", "sales")):
        return
    with_costs = False
    with suppress(InputError):  # the build will name the cause
        with_costs = read_ordering(batch.inputs, "suppliers").rows["case_cost"].count() > 0
    at_cost = by_reader(f'--column "{cost}={header}"')
    if with_costs:
        raise batch.ask_column(
            f"{header!r} may be at cost, or at what the stock sells for.",
            by_reader(
                f'Say which: {at_cost} or --column "{value}={header}".',
                f"Choose it as the {plain_name(cost)} or as the {plain_name(value)}.",
            ),
            f"{cost}={header}",
            f"{value}={header}",
        )
    message = f"{header!r} was read as what the stock sells for. If it is at cost, " + by_reader(
        f"say {at_cost}.", f"choose it as the {plain_name(cost)}."
    )
    batch.warn("taken_as_value", message)


def _reject_repeats(batch: ImportBatch) -> None:
    """Rows add up, so stock that is repeated beside each open order would count several times."""
    table, item = batch.table, [pl.col(name).str.to_lowercase() for name in ("dc", "category")]
    held, ordered = (pl.coalesce(u.stored for u in m.units) for m in (_ON_HAND, _ON_ORDER))
    cells = pl.DataFrame({str(at): table.text(at) for at in range(len(table.headers))})
    is_copy = ~cells.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    beside_orders = (ordered > 0).fill_null(False).all() & (held.n_unique() == 1)
    is_later = pl.col("line") > pl.col("line").min()
    batch.reject(is_copy, "it repeats an earlier row. Rows add up, so delete it or add it in.")
    batch.reject(
        (beside_orders & is_later).over(item) & (held > 0),
        "it repeats the stock on hand of an earlier row. Rows add up, so leave that cell blank"
        " beside each further order.",
    )


def stock_file(batch: ImportBatch, _: MarketFolder) -> Changes:
    rows = batch.good
    if not any(rows[unit.stored].count() for unit in _ON_HAND.units):
        rows = rows.with_columns(on_hand_cases=0.0)  # a build knows the file by that column
    return {STOCK: as_csv(rows, SCHEMAS["stock"].columns)}
