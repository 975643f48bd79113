"""A sales history in memory: a row for each store, category and period, held as codes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Period = Literal["day", "week", "month"]
Array = NDArray[Any]

MOST_ROWS = 12_000_000
MOST_STORES = 100_000
MOST_CATEGORIES = 200
MOST_YEARS = 30
NO_CATEGORY = ""
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True, eq=False)
class SalesRows:
    """`store` and `category` index the lists of names, and `day` is a period's first, from 1970.

    `units` is NaN where unknown, and None where no row has any.
    """

    stores: Sequence[str]
    categories: Sequence[str]
    store: Array
    category: Array
    day: Array
    sales: Array
    units: Array | None
    period: Period

    def __len__(self) -> int:
        return len(self.day)

    @property
    def has_categories(self) -> bool:
        return any(self.categories)

    @property
    def span(self) -> tuple[int, int]:
        """The first day and the last that the rows cover."""
        return int(self.day.min()), int(last_days(self.day.max(), self.period))

    def where(self, keep: Array) -> "SalesRows":
        return self if keep.all() else self._taken(keep)

    def renamed(self, stores: Sequence[str], categories: Sequence[str]) -> "SalesRows":
        """With new names in place of those in the lists. Equal names become one, in order."""
        stores, store = _recoded(stores, self.store)
        categories, category = _recoded(categories, self.category)
        return replace(self, stores=stores, store=store, categories=categories, category=category)

    def keys(self, *, by_category: bool = True) -> Array:
        """A number that sorts by store, category and date, and is equal where all three are."""
        keys = self.store.astype(np.int64)
        if by_category:
            keys *= len(self.categories)
            keys += self.category
        keys <<= 20
        keys += self.day
        return keys

    def summed(self) -> "SalesRows":
        """One row for each store, category and period, in that order."""
        keys = self.keys()
        if (keys[1:] > keys[:-1]).all():
            return self
        order = np.argsort(keys, kind="stable")
        keys.sort()
        is_first = np.concatenate([[True], keys[1:] != keys[:-1]])
        del keys
        if is_first.all():
            return self._taken(order)
        starts = np.flatnonzero(is_first)
        units = None
        if self.units is not None:
            units = np.add.reduceat(np.nan_to_num(self.units[order], copy=False), starts).round(6)
            units[np.logical_and.reduceat(np.isnan(self.units)[order], starts)] = np.nan
        sales = np.add.reduceat(self.sales[order], starts).round(6)
        first = order[starts]
        codes = {name: getattr(self, name)[first] for name in ("store", "category", "day")}
        return replace(self, **codes, sales=sales, units=units)

    def by_store(self) -> Array:
        """Each store's sales over the whole history."""
        return np.bincount(self.store, self.sales, len(self.stores))

    def to_arrow(self) -> pa.Table:
        def named(codes: Array, names: Sequence[str]) -> pa.Array:
            blank = np.array([not name for name in names], np.bool_)[codes]
            indices = pa.array(codes, mask=blank if blank.any() else None)
            return pa.DictionaryArray.from_arrays(indices, pa.array(names, pa.string()))

        units = pa.nulls(len(self), pa.float64()) if self.units is None else self.units
        return pa.table(
            {
                "store_id": named(self.store, self.stores),
                "date": pa.array(self.day, pa.int32()).view(pa.date32()),
                "category": named(self.category, self.categories),
                "sales": self.sales,
                "units": pa.array(units, from_pandas=True) if self.units is not None else units,
                "period": named(np.zeros(len(self), np.int8), [self.period]),
            }
        )

    def _taken(self, rows: Array) -> "SalesRows":
        names = ("store", "category", "day", "sales")
        units = None if self.units is None else self.units[rows]
        return replace(self, **{name: getattr(self, name)[rows] for name in names}, units=units)


def no_rows() -> SalesRows:
    codes = np.zeros(0, np.int32)
    return SalesRows([], [], codes, codes, codes, np.zeros(0), None, "week")


def day_number(day: date) -> int:
    return (day - _EPOCH).days


def day_of(number: float) -> date:
    return _EPOCH + timedelta(days=int(number))


def month_numbers(days: Array | int) -> Array:
    """Months from January 1970."""
    return np.asarray(days).astype("datetime64[D]").astype("datetime64[M]").astype(np.int32)


def month_starts(months: Array | int) -> Array:
    return np.asarray(months).astype("datetime64[M]").astype("datetime64[D]").astype(np.int32)


def last_days(days: Array | int, period: Period) -> Array:
    """The last day of each period that begins on one of these."""
    if period == "month":
        return month_starts(month_numbers(days) + 1) - 1
    return np.asarray(days + (6 if period == "week" else 0))


def distinct_days(days: Array) -> Array:
    """As np.unique, without sorting millions of rows."""
    first = days.min()
    seen = np.zeros(days.max() - first + 1, np.bool_)
    seen[days - first] = True
    return np.asarray(np.flatnonzero(seen) + first)


def period_of(days: Array) -> Period | None:
    """What distinct first days, in order, are the periods of. None if they are not plainly any."""
    steps = np.diff(days)
    if len(days) > 1 and (month_starts(month_numbers(days)) == days).all():
        return "month"
    if not (steps % 7).any():
        return "week"
    return "day" if np.median(steps) < 6 else None


def _recoded(names: Sequence[str], codes: Array) -> tuple[list[str], Array]:
    used = np.zeros(len(names), np.bool_)
    used[codes] = True
    kept = sorted({name for name, is_used in zip(names, used, strict=True) if is_used})
    if kept == list(names):
        return kept, codes
    place = {name: at for at, name in enumerate(kept)}
    return kept, np.array([place.get(name, 0) for name in names], codes.dtype)[codes]
