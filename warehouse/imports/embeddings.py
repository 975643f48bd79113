"""Embeddings: an H3 cell and a vector in each row."""

import re
from collections import Counter

import h3
import numpy as np
import polars as pl

from candy_engine.errors import InputError
from warehouse.imports.batch import ImportBatch
from warehouse.imports.coordinates import market_zones
from warehouse.market.edits import Changes
from warehouse.market.embeddings import embedding_files
from warehouse.market.home import MarketFolder
from warehouse.readers.columns import POINT, Column, header_key
from warehouse.readers.input_table import counted, quoted_list
from warehouse.readers.numbers import read_numbers, shows_decimal_comma

COLUMNS = (Column("h3", "text", ("h3 index", "h3 cell", "h3 id"), ("hex id", "hex", "cell")),)
_NOT_DIMENSIONS = {"", "id", "index", "indexlevel0", "unnamed0", "resolution", "res", "year"} | {
    spelling for column in POINT for spelling in column.spellings()
}
_VECTOR = pl.List(pl.Float64)


def read_cells(batch: ImportBatch) -> None:
    names = [_cell(text) for text in batch.rows["h3"]]
    batch.update(cell=pl.Series(names, dtype=pl.String))
    batch.reject(pl.col("cell").is_null(), lambda row: f"{(row['h3'] or '')[:40]!r} is no H3 cell.")
    sizes = pl.Series([name and h3.get_resolution(name) for name in names], dtype=pl.Int64)
    usual = sizes.drop_nulls().mode().max()
    batch.reject(
        sizes != pl.lit(usual), lambda row: f"{row['cell']} is not of resolution {usual!s}."
    )
    batch.reject(~pl.col("cell").is_first_distinct(), lambda row: f"{row['cell']} is given twice.")


def read_vectors(batch: ImportBatch) -> None:
    """From one column of lists, or else from every column of numbers."""
    table = batch.table
    others = [
        at for at, name in enumerate(table.headers) if header_key(name) not in _NOT_DIMENSIONS
    ]
    others = [at for at in others if at != batch.mapping["h3"]]
    lists = {at: cells for at in others if (cells := _lists(batch, at)) is not None}
    if len(lists) > 1:
        both = quoted_list(table.headers[at] for at in lists)
        raise InputError(f"The columns {both} could each be the vector. Keep one.")
    if not (used := lists or _numbers(batch, others)):
        raise InputError("It has no vectors: give a column of lists, or columns of numbers.")
    batch.mapping |= {f"vector {number}": at for number, at in enumerate(used, 1)}
    parts = pl.DataFrame({str(at): cells for at, cells in used.items()})
    batch.update(vector=parts.select(pl.concat_list(pl.all())).to_series())
    length = pl.col("vector").list.len().fill_null(0)
    usual = batch.rows.select(length.mode().max()).item()
    batch.reject(
        (length != usual) | (length == 0),
        lambda row: f"its vector has {len(row['vector'] or [])} numbers, where most have {usual}.",
    )
    whole = pl.col("vector").list.eval(pl.element().is_finite().fill_null(False)).list.all()
    batch.reject(~whole, "its vector has a blank, or something that is not a number.")
    batch.remark("vectors", f"Each vector has {counted(usual, 'number')}.")


def check_coverage(batch: ImportBatch) -> None:
    if (good := batch.good).is_empty():
        return
    lat, lon = np.array([h3.cell_to_latlng(cell) for cell in good["cell"]]).T
    outside = good.filter(~market_zones(batch.inputs).covers(lon, lat))
    if len(outside) == len(good):
        raise InputError("None of its cells lies in the market.")
    if len(outside):
        message = f"Outside the market: {len(outside):,} of {counted(len(good), 'cell')}."
        batch.warn("outside_market", message)


def vector_files(batch: ImportBatch, folder: MarketFolder) -> Changes:
    good = batch.good.sort("cell")
    vectors = good["vector"].explode().to_numpy().reshape(len(good), -1)
    return embedding_files(folder, good["cell"].to_list(), vectors)


def _cell(text: str | None) -> str | None:
    """As h3 spells it, from its hexadecimal or its 64-bit number."""
    try:
        name = f"{int(text or '', 10 if len(text or '') > 17 else 16):x}"
        return name if h3.is_valid_cell(name) else None
    except (ValueError, OverflowError):
        return None


def _lists(batch: ImportBatch, at: int) -> pl.Series | None:
    cells = batch.table.columns[at]
    if isinstance(cells.dtype, pl.List | pl.Array):
        return cells.cast(_VECTOR) if cells.dtype.inner.is_numeric() else None
    if cells.dtype != pl.String or not cells.str.contains(r"^\s*\[\s*[-+.\d]").any():
        return None
    return cells.str.extract_all(r"[^\[\]\s,;]+").cast(_VECTOR, strict=False)


def _numbers(batch: ImportBatch, others: list[int]) -> dict[int, pl.Series]:
    """The columns in which most cells are numbers."""
    table = batch.table
    texts = {at: table.text(at) for at in others if table.columns[at].dtype == pl.String}
    comma = bool(shows_decimal_comma((text.head(20), "share") for text in texts.values()))
    columns = {at: table.stored_numbers(at) for at in others}
    for at, text in texts.items():
        columns[at] = columns[at].fill_null(read_numbers(text, "share", decimal_comma=comma))
    columns = {at: cells for at, cells in columns.items() if 2 * cells.null_count() < len(cells)}
    # Beside e0, e1, e2 and so on, a column such as OBJECTID is no part of the vector.
    stems = {at: re.sub(r"\d+", "#", table.headers[at]) for at in columns}
    repeated = {stem for stem, count in Counter(stems.values()).items() if count > 1}
    series = {at: cells for at, cells in columns.items() if stems[at] in repeated}
    return series if 2 * len(series) > len(columns) else columns
