"""Data frames as input: pandas, Polars, and anything else that exports an Arrow stream.

Neither library is imported. A frame becomes an Arrow table, and its rows become plain values.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, fields
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from candy_engine.attributes import Attributes
from candy_engine.errors import InputError, unknown

Frame = Any
"""A pandas or Polars DataFrame, or an Arrow table."""


def to_arrow(frame: Frame, kind: str) -> pa.Table:
    """The frame as an Arrow table, with null for NaN. `kind` is what messages call it."""
    if not _is_frame(frame):
        raise InputError(
            f"The {kind} should be a pandas or Polars DataFrame or an Arrow table,"
            f" not a {type(frame).__name__}."
        )
    table = _from_pandas(frame) if hasattr(frame, "reset_index") else pa.table(frame)
    for name in table.column_names:
        if table.column_names.count(name) > 1:
            raise InputError(f"The column {name!r} is in the {kind} twice.")
    return pa.table(list(map(_plain_column, table.columns)), table.column_names)


def _is_frame(value: object) -> bool:
    return hasattr(value, "__arrow_c_stream__") and hasattr(value, "columns")


def _from_pandas(frame: Frame) -> pa.Table:
    """pandas' own export drops a named index of 1, 2, 3, and adds an unnamed one after a sort."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    names, columns = [], []
    for name, column in (frame.reset_index(named) if named else frame).items():
        names.append(str(name))
        try:
            columns.append(pa.array(column))
        except pa.ArrowException:  # numbers among text, as a spreadsheet gives for ids 7 and 7A
            columns.append(pa.array(column.astype(object).astype("string")))
    return pa.table(columns, names)


def _plain_column(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if (kind := _without_views(column.type)) != column.type:
        column = column.cast(kind)
    if pa.types.is_dictionary(kind):  # a categorical
        return _plain_column(column.cast(kind.value_type))
    if pa.types.is_floating(kind) and np.isnan(values := column.to_numpy()).any():
        return pa.chunked_array([pa.array(values, from_pandas=True)])
    return column


def _without_views(kind: pa.DataType) -> pa.DataType:
    """Arrow cannot reorder the string and binary views that Polars exports."""
    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, _without_views(kind.value_type))
    if pa.types.is_large_list(kind):
        return pa.large_list(_without_views(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    return {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}.get(kind, kind)


def cell(value: Any) -> Any:
    """A frame's value. NaN is missing, and 7.0 is 7: one blank turns pandas' ids into floats."""
    if not isinstance(value, float | Decimal):
        return value
    if math.isnan(value):
        return None
    return int(value) if math.isfinite(value) and value == int(value) else float(value)


def records_in(table: pa.Table) -> list[dict[str, Any]]:
    """Each row's values by column, with None for a missing one."""
    return [{name: cell(value) for name, value in row.items()} for row in table.to_pylist()]


def to_python(value: Any, kind: str) -> Any:
    """A frame as a list of dicts, a Series or an array as a list, and a NumPy scalar as its value.

    Lists and dicts are searched for these. Anything else is returned as it is.
    """
    if isinstance(value, Mapping):
        return {key: to_python(item, kind) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_python(item, kind) for item in value]
    if _is_frame(value):
        return records_in(to_arrow(value, kind))
    for method in ("to_pylist", "to_list", "tolist"):  # Arrow, then Polars, then pandas and NumPy
        if hasattr(value, method):
            found = getattr(value, method)()
            return to_python(list(map(cell, found)), kind) if isinstance(found, list) else found
    return value


def record_of(record: type[Any], row: Mapping[str, Any], kind: str) -> Any:
    """A row as an instance of the dataclass `record`. A missing value takes the field's default."""
    known = {field.name: field for field in fields(record)}
    if extra := [name for name in row if name not in known]:
        raise unknown("column", extra[0], known)
    values: dict[str, Any] = {}
    for name, field in known.items():
        if (value := row.get(name)) is None:
            if field.default is MISSING and field.default_factory is MISSING:
                raise InputError(f"Every row of the {kind} needs a value for {name!r}.")
        elif field.type == Attributes:
            values[name] = value
        elif field.type in (float, float | None):
            values[name] = number(value, name, kind)
        elif field.type == int | None:
            values[name] = _whole(value, name, kind)
        elif field.type == date | None:
            values[name] = _day(value, name, kind)
        else:
            values[name] = str(value) if field.type in (str, str | None) else names_in(value)
    return record(**values)


def number(value: Any, name: str, kind: str) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise InputError(f"{name!r} in the {kind} must be a number, not {value!r:.60}.") from None


def _whole(value: Any, name: str, kind: str) -> int:
    if not (found := number(value, name, kind)).is_integer():
        raise InputError(f"{name!r} in the {kind} must be a whole number, not {value!r:.60}.")
    return int(found)


def _day(value: Any, name: str, kind: str) -> date:
    try:
        return datetime.fromisoformat(str(value)).date()
    except ValueError:
        raise InputError(f"{name!r} in the {kind} must be a date, not {value!r:.60}.") from None


def names_in(value: Any) -> list[str]:
    """A list column's names, or those of text such as `a+b`, as market files hold a list."""
    names = value if isinstance(value, list) else str(value).split("+")
    return [name for one in names if (name := str(one).strip())]


def accept_frames(instance: object, **items: type) -> None:
    """Replace each named field of a frozen dataclass that holds a frame or a Series by a list.

    Each keyword gives the type of the list's items: `str`, or the dataclass that a row stands for.
    """
    for name, item in items.items():
        given, kind = getattr(instance, name), f"table for {name}"
        if given is None or (
            isinstance(given, Sequence) and all(isinstance(v, item) for v in given)
        ):
            continue
        values = to_python(given, kind)
        if item is str:
            values = [str(value) for value in values]
        else:
            values = [record_of(item, v, kind) if isinstance(v, dict) else v for v in values]
        object.__setattr__(instance, name, values)
