"""Arrow columns as the arrays that kernels read."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from candy_engine.errors import InputError
from candy_engine.frames import cell, number
from candy_engine.jit import Floats


def require(table: pa.Table, kind: str, *names: str) -> None:
    for name in names:
        if name not in table.column_names or table[name].null_count:
            raise InputError(f"Every row of the {kind} needs a value for {name!r}.")


def labels(table: pa.Table, kind: str, name: str) -> list[str]:
    """A required column of ids or names as text, even if it holds numbers."""
    require(table, kind, name)
    return [str(cell(value)) for value in table[name].to_pylist()]


def sorted_by_id(table: pa.Table, kind: str, key: str) -> tuple[pa.Table, list[str]]:
    """The table in id order, which settles ties and makes the order of rows irrelevant."""
    ids = labels(table, kind, key)
    order = sorted(range(len(ids)), key=ids.__getitem__)
    if order != list(range(len(ids))):
        table, ids = table.take(order), [ids[row] for row in order]
    for earlier, later in pairwise(ids):
        if earlier == later:
            raise InputError(f"The id {later!r} is used twice in the {kind}.")
    return table, ids


def floats(table: pa.Table, name: str) -> Floats:
    """A column as float64, with NaN for what is unknown or absent."""
    if name not in table.column_names:
        return np.full(table.num_rows, np.nan)
    values = table[name].to_numpy()
    if values.dtype == object:  # decimals, or numbers held as text
        values = [np.nan if value is None else number(value, name, "table") for value in values]
    # Arrow's buffers are read-only, which to numba is another type to compile every kernel for.
    return np.require(values, np.float64, ["C", "W"])


def amounts(table: pa.Table, kind: str, name: str, most: float = 1e15) -> Floats:
    """A column of values from 0 to `most`, with NaN for what is unknown or absent."""
    values = floats(table, name)
    if len(wrong := values[(values < 0) | (values > most)]):
        raise InputError(f"{name!r} in the {kind} must be from 0 to {most:g}, not {wrong[0]:g}.")
    return values
