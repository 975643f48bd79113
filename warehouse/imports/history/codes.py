"""Numbering the distinct cells of some columns, so that each is read only once."""

import numpy as np
import polars as pl

from candy_engine.errors import InputError
from warehouse.imports.history.columns import WHEN
from warehouse.readers.input_table import InputTable, quoted_list
from warehouse.tables.history.rows import MOST_STORES, Array

_MOST = 2 * MOST_STORES
_TIME = r"[Tt ,]+\d{1,2}:\d\d.*$|^(\d{5})[.,]\d+$"


class Codes:
    """The same cells have the same code in every part of a file."""

    def __init__(self, columns: dict[str, int]) -> None:
        self._columns = columns
        self._by_text: dict[tuple[str, ...], int] = {}
        self._by_cells: dict[tuple[object, ...], int] = {}

    def of(self, part: InputTable) -> Array:
        if not self._columns:
            return np.zeros(len(part.lines), np.int32)
        encoded = [_encoded(name, part.columns[at]) for name, at in self._columns.items()]
        index, columns = encoded[0][1], [encoded[0][0]]
        for cells, other in encoded[1:]:
            pairs, index = _distinct(pl.Series(index.astype(np.int64) * len(cells) + other))
            columns = [one.gather(pairs // len(cells)) for one in columns]
            columns.append(cells.gather(pairs % len(cells)))
        rows = list(zip(*(column.to_list() for column in columns), strict=True))
        new = [at for at, row in enumerate(rows) if row not in self._by_cells]
        if len(self._by_cells) + len(new) > _MOST:
            headers = quoted_list(part.headers[at] for at in self._columns.values())
            raise InputError(f"It has over {_MOST:,} different values under {headers}.")
        if new:
            texts = zip(*(_text(column.gather(new)) for column in columns), strict=True)
            for at, text in zip(new, texts, strict=True):
                self._by_cells[rows[at]] = self._by_text.setdefault(text, len(self._by_text))
        return np.array([self._by_cells[row] for row in rows], np.int32)[index]

    def labels(self) -> pl.DataFrame:
        """A row for each code. With no columns, as in a file without categories, one is blank."""
        if not self._columns:
            return pl.DataFrame({"category": [""]})
        schema = dict.fromkeys(self._columns, pl.String)
        return pl.DataFrame(list(self._by_text), schema, orient="row")


def _encoded(name: str, cells: pl.Series) -> tuple[pl.Series, Array]:
    """Without the time of day, which would make each transaction's label a new one."""
    if cells.dtype == pl.Datetime:
        cells = cells.dt.date()
    elif cells.dtype.is_float():
        cells = (cells.floor() if name in WHEN else cells).fill_nan(None)
    elif not (cells.dtype.is_integer() or cells.dtype == pl.Date):
        cells = cells.cast(pl.String)
    distinct, index = _distinct(cells)
    if name in WHEN and cells.dtype == pl.String:
        distinct, days = _distinct(distinct.str.replace(_TIME, "${1}"))
        index = days[index]
    return distinct, index


def _distinct(cells: pl.Series) -> tuple[pl.Series, Array]:
    """The values, and each cell's place among them."""
    found = cells.rechunk().to_arrow().dictionary_encode(null_encoding="encode")
    return pl.Series(found.dictionary), found.indices.to_numpy()


def _text(cells: pl.Series) -> pl.Series:
    text = InputTable("", [""], [cells], pl.Series()).text(0)
    # The ways that text is kept from being taken for a formula or a number.
    return text.str.replace(r"^'([=+@-]|\d+$)", "${1}").str.replace('^="(.*)"$', "${1}")
