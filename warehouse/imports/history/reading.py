"""The steps from a user's file to the market's history.parquet."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from candy_engine.errors import InputError
from candy_engine.wording import by_reader, labelled
from warehouse.imports.batch import ImportBatch
from warehouse.imports.history import cleaning
from warehouse.imports.history.appending import appended
from warehouse.imports.history.batch import HistoryBatch
from warehouse.imports.history.columns import WHEN
from warehouse.imports.history.dating import read_dates
from warehouse.imports.history.gathering import gather
from warehouse.imports.history.periods import first_days, weekday_of
from warehouse.imports.history.scale import check_scale
from warehouse.market.edits import Changes
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import HISTORY, Inputs
from warehouse.readers.formats import UserFile
from warehouse.readers.input_table import Choices, FileLimits, InputTable, counted, short_list
from warehouse.readers.parts import read_in_parts
from warehouse.readers.target_schema import TargetSchema
from warehouse.tables.history.matching import listed_stores, our_ids
from warehouse.tables.history.rows import (
    MOST_ROWS,
    SalesRows,
    day_of,
    distinct_days,
    last_days,
)
from warehouse.tables.history.stored import NotAHistory, history_file, past_a_limit, stored_rows
from warehouse.tables.history.tables import history_tables
from warehouse.tables.raw import read_raw

LIMITS = FileLimits(unpacked=2_000_000_000, cells=300_000_000, rows=MOST_ROWS, lines=MOST_ROWS)


def read_history(
    file: UserFile, inputs: Inputs, schema: TargetSchema, choices: Choices
) -> ImportBatch:
    raw = read_raw(inputs, "stores")
    if (stores := listed_stores(raw)).is_empty():
        raise InputError(
            "The market has no stores yet. "
            + by_reader("Load them with `candy import stores FILE`.", "Load your stores first.")
        )
    parts = read_in_parts(file, schema, replace(choices, limits=LIMITS))
    if (first := next(parts, None)) is None:
        raise InputError("It has no rows.")
    batch = HistoryBatch("history", file.name, inputs, choices, schema, first, {}, pl.DataFrame())
    del first
    rows = _rows_of_history(batch, parts, stores)
    if rows is None:
        return batch
    rows = rows.summed()
    if cause := past_a_limit(rows):
        raise InputError(f"{'With it, the history' if choices.append else 'It'} {cause}.")
    _warn_of_holes(batch, rows)
    for caveat in history_tables(rows, raw).caveats:
        batch.warn(caveat["code"], caveat["message"])
    batch.content = history_file(rows)
    return batch


def history_files(batch: ImportBatch, _: MarketFolder) -> Changes:
    assert isinstance(batch, HistoryBatch)
    return {HISTORY: batch.content}


def _rows_of_history(
    batch: HistoryBatch, parts: Iterator[InputTable], stores: pl.DataFrame
) -> SalesRows | None:
    """The file's rows, with those that it adds to. None if it has only bad rows."""
    found = gather(batch, parts)
    stored = _stored(batch, stores) if batch.choices.append else None
    names = cleaning.store_names(batch, stores)
    cleaning.skip_totals(batch, found, names, set(stores["id"]))
    cleaning.check_rows(batch, found, names)
    if len(found.line):
        dates = read_dates(batch, found, stored)
        days, period = first_days(batch, found, dates, stored)
    if not len(found.line):
        if batch.refused:
            return None
        raise InputError("It has no sales.")
    batch.taken, categories = len(found.line), cleaning.category_names(batch, found)
    units = found.units if len(found.units) and not np.isnan(found.units).all() else None
    rows = SalesRows(
        names, categories, found.who, found.what, days[found.when], found.sales, units, period
    )
    lines, digests = found.line, found.digest
    del found
    rows = rows.renamed(names, categories)
    if stored is None or not set(stored.stores).intersection(rows.stores):
        cleaning.check_some_are_ours(batch, rows, stores)
    _set_examples(batch, rows)
    rows = cleaning.without_copies(batch, rows, lines, digests)
    del lines, digests
    if refunds := int((rows.sales < 0).sum()):
        batch.remark(
            "refunds", f"Refunds, taken off their period's sales: {counted(refunds, 'row')}."
        )
    count, rows = len(rows), rows.summed()
    if stored is None and not (rows.sales > 0).any():
        raise InputError("None of its sales are above zero. If it is a ledger, reverse their sign.")
    _describe(batch, rows, count)
    check_scale(batch, rows, stored, stores)
    if stored is not None:
        return appended(batch, stored, rows, dates.header)
    _warn_of_loss(batch, rows)
    return rows


def _stored(batch: HistoryBatch, stores: pl.DataFrame) -> SalesRows | None:
    if (content := batch.inputs.files.get(HISTORY)) is None:
        return None
    try:
        rows = stored_rows(content)
    except NotAHistory as error:
        raise InputError(
            f"Nothing can be added to the market's {labelled(HISTORY)}, as {error}."
        ) from None
    ids = zip(our_ids(rows.stores, stores), rows.stores, strict=True)
    return rows.renamed([id_ or own for id_, own in ids], rows.categories) if len(rows) else None


def _set_examples(batch: HistoryBatch, rows: SalesRows) -> None:
    first = {
        "store_id": rows.stores[rows.store[0]],
        "category": rows.categories[rows.category[0]] or None,
        "sales": float(rows.sales[0]),
        "units": None if rows.units is None or np.isnan(rows.units[0]) else float(rows.units[0]),
    }
    dated = {name: day_of(rows.day[0]) for name in batch.mapping if name in WHEN}
    if "week_ending" in dated:
        dated["week_ending"] = day_of(int(last_days(rows.day[0], rows.period)))
    batch.rows = pl.DataFrame([first | dated])


def _describe(batch: HistoryBatch, rows: SalesRows, count: int) -> None:
    first, last = rows.span
    named = [name for name in rows.categories if name]
    categories = f" in {len(named):,} categor{'y' if len(named) == 1 else 'ies'}" * bool(named)
    weeks = f" Weeks run from {weekday_of(first)} to {weekday_of(last)}." * (rows.period == "week")
    summed = f" Its rows add up to {len(rows):,}, one for each store and {rows.period}"
    summed += " and category." if named else "."
    batch.remark(
        "history",
        f"It has ${rows.sales.sum():,.0f} of sales at {counted(len(rows.stores), 'store')}"
        f"{categories}, by {rows.period}, from {day_of(first)} to {day_of(last)}.{weeks}"
        f"{summed * (len(rows) < count)}",
    )


def _warn_of_loss(batch: HistoryBatch, rows: SalesRows) -> None:
    """This week's file, without --append, takes the place of years."""
    with suppress(KeyError, TypeError, pl.exceptions.PolarsError):
        dates = pl.scan_parquet(io.BytesIO(batch.inputs.files[HISTORY]))
        if (since := dates.select(pl.min("date")).collect().item()) < day_of(rows.span[0]):
            batch.warn(
                "history_replaced",
                f"The history that it replaces goes back to {since}. To keep that and add this"
                " file, import it "
                + by_reader("with --append instead.", "as an addition to the history."),
            )


def _warn_of_holes(batch: HistoryBatch, rows: SalesRows) -> None:
    days = distinct_days(rows.day)
    starts, ends = last_days(days[:-1], rows.period) + 1, days[1:] - 1
    holes = [
        f"{day_of(start)} to {day_of(end)}"
        for start, end in zip(starts, ends, strict=True)
        if end - start >= 6
    ]
    if holes:
        batch.warn(
            "history_holes",
            f"The history has no rows for any store from {short_list(holes)}. That is taken for a"
            " gap, unless it comes every year.",
        )
