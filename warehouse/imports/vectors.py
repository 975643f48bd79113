"""Embeddings: an H3 cell and a vector in each row."""

import re
from collections import Counter

import h3
import numpy as np
import polars as pl

from candy_engine.errors import InputError
from warehouse.imports.draft import Draft
from warehouse.imports.places import market_zones
from warehouse.market.edits import Changes
from warehouse.market.embeddings import embedding_files
from warehouse.market.home import MarketFolder
from warehouse.readers.columns import POINT, Column, plain
from warehouse.readers.numbers import read_numbers, shows_decimal_comma
from warehouse.readers.sheet import counted, some

COLUMNS = (Column("h3", "text", ("h3 index", "h3 cell", "h3 id"), ("hex id", "hex", "cell")),)
_NOT_DIMENSIONS = {"", "id", "index", "indexlevel0", "unnamed0", "resolution", "res", "year"} | {
    spelling for column in POINT for spelling in column.spellings()
}
_VECTOR = pl.List(pl.Float64)


def read_cells(draft: Draft) -> None:
    names = [_cell(text) for text in draft.rows["h3"]]
    draft.update(cell=pl.Series(names, dtype=pl.String))
    draft.reject(pl.col("cell").is_null(), lambda row: f"{(row['h3'] or '')[:40]!r} is no H3 cell.")
    sizes = pl.Series([name and h3.get_resolution(name) for name in names], dtype=pl.Int64)
    usual = sizes.drop_nulls().mode().max()
    draft.reject(
        sizes != pl.lit(usual), lambda row: f"{row['cell']} is not of resolution {usual!s}."
    )
    draft.reject(~pl.col("cell").is_first_distinct(), lambda row: f"{row['cell']} is given twice.")


def read_vectors(draft: Draft) -> None:
    """From one column of lists, or else from every column of numbers."""
    sheet = draft.sheet
    others = [at for at, name in enumerate(sheet.headers) if plain(name) not in _NOT_DIMENSIONS]
    others = [at for at in others if at != draft.source["h3"]]
    lists = {at: cells for at in others if (cells := _lists(draft, at)) is not None}
    if len(lists) > 1:
        both = some([repr(sheet.headers[at]) for at in lists])
        raise InputError(f"The columns {both} could each be the vector. Keep one.")
    if not (used := lists or _numbers(draft, others)):
        raise InputError("It has no vectors: give a column of lists, or columns of numbers.")
    draft.source |= {f"vector {number}": at for number, at in enumerate(used, 1)}
    parts = pl.DataFrame({str(at): cells for at, cells in used.items()})
    draft.update(vector=parts.select(pl.concat_list(pl.all())).to_series())
    length = pl.col("vector").list.len().fill_null(0)
    usual = draft.rows.select(length.mode().max()).item()
    draft.reject(
        (length != usual) | (length == 0),
        lambda row: f"its vector has {len(row['vector'] or [])} numbers, where most have {usual}.",
    )
    whole = pl.col("vector").list.eval(pl.element().is_finite().fill_null(False)).list.all()
    draft.reject(~whole, lambda _: "its vector has a blank, or something that is not a number.")
    draft.remark("vectors", f"Each vector has {counted(usual, 'number')}.")


def check_coverage(draft: Draft) -> None:
    if (good := draft.good).is_empty():
        return
    lat, lon = np.array([h3.cell_to_latlng(cell) for cell in good["cell"]]).T
    outside = good.filter(~market_zones(draft.inputs).covers(lon, lat))
    if len(outside) == len(good):
        raise InputError("None of its cells lies in the market.")
    if len(outside):
        message = f"Outside the market: {len(outside):,} of {counted(len(good), 'cell')}."
        draft.warn("outside_market", message)


def vector_files(draft: Draft, folder: MarketFolder) -> Changes:
    good = draft.good.sort("cell")
    vectors = good["vector"].explode().to_numpy().reshape(len(good), -1)
    return embedding_files(folder, good["cell"].to_list(), vectors)


def _cell(text: str | None) -> str | None:
    """As h3 spells it, from its hexadecimal or its 64-bit number."""
    try:
        name = f"{int(text or '', 10 if len(text or '') > 17 else 16):x}"
        return name if h3.is_valid_cell(name) else None
    except (ValueError, OverflowError):
        return None


def _lists(draft: Draft, at: int) -> pl.Series | None:
    cells = draft.sheet.columns[at]
    if isinstance(cells.dtype, pl.List | pl.Array):
        return cells.cast(_VECTOR) if cells.dtype.inner.is_numeric() else None
    if cells.dtype != pl.String or not cells.str.contains(r"^\s*\[\s*[-+.\d]").any():
        return None
    return cells.str.extract_all(r"[^\[\]\s,;]+").cast(_VECTOR, strict=False)


def _numbers(draft: Draft, others: list[int]) -> dict[int, pl.Series]:
    """The columns in which most cells are numbers."""
    sheet = draft.sheet
    texts = {at: sheet.text(at) for at in others if sheet.columns[at].dtype == pl.String}
    comma = bool(shows_decimal_comma((text.head(20), "share") for text in texts.values()))
    columns = {at: sheet.stored_numbers(at) for at in others}
    for at, text in texts.items():
        columns[at] = columns[at].fill_null(read_numbers(text, "share", decimal_comma=comma))
    columns = {at: cells for at, cells in columns.items() if 2 * cells.null_count() < len(cells)}
    # Beside e0, e1, e2 and so on, a column such as OBJECTID is no part of the vector.
    stems = {at: re.sub(r"\d+", "#", sheet.headers[at]) for at in columns}
    repeated = {stem for stem, count in Counter(stems.values()).items() if count > 1}
    series = {at: cells for at, cells in columns.items() if stems[at] in repeated}
    return series if 2 * len(series) > len(columns) else columns
