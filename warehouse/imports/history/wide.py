"""A table with a column for each period, turned into one with a row for each."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from candy_engine.errors import InputError
from warehouse.imports.history.labels import ENDING, NoSuchWeek, is_numbered, number_in, read_label
from warehouse.readers.input_table import InputTable
from warehouse.readers.periods import MONTH, YEAR

_OF_SALES = re.compile(
    r"\b((sum of |net |gross |total )?(sales|revenue)|total|actuals?|amount|values?|dollars|usd)\b"
    r"|\([^)]*\)|\$ ?(000s?|k\b)?",
    re.I,
)


class PeriodColumns(NamedTuple):
    labels: dict[int, str]
    """By column, its period."""
    name: str
    """Which of our columns the labels give, such as `week_ending`."""
    sales_header: str
    """What the headers say besides, such as `Sales ($000)`."""


def period_headers(table: InputTable) -> PeriodColumns | None:
    """The columns of the shortest period, since any longer ones beside them are their totals."""
    by_kind: dict[str, dict[int, str]] = {kind: {} for kind in ("date", "week", "month")}
    for at, header in enumerate(table.headers):
        label = _OF_SALES.sub(" ", header.replace("_", " ")).strip(" -:,")
        year = re.search(rf"(?<!\d){YEAR}\b", table.groups.get(at, ""))
        if kind := _kind_of(label):
            by_kind[kind][at] = f"{label} {year[0]}" if year and is_numbered(label) else label
    # One date among many months, such as that of a count of stock, is no period of the table.
    kind = max(by_kind, key=lambda kind: len(by_kind[kind]))
    if not (labels := by_kind[kind]):
        return None
    plain = {at: one for at, one in labels.items() if "total" not in table.headers[at].lower()}
    labels = plain or labels
    if twice := [label for label, count in Counter(labels.values()).items() if count > 1]:
        raise InputError(
            f"It has several columns for {twice[0]!r}. Keep one column of sales for each period,"
            " with the year in its header."
        )
    first = next(iter(labels))
    said = (table.headers[first], table.groups.get(first, ""))
    if kind == "date" and any(re.search(ENDING, words) for words in said):
        kind = "week_ending"
    besides = " ".join(part[0] for part in _OF_SALES.finditer(table.headers[first]))
    return PeriodColumns(
        labels, kind, f"Sales {besides}" if "sales" not in besides.lower() else besides
    )


def with_years(periods: PeriodColumns, table: InputTable, *, has_year: bool) -> PeriodColumns:
    """Give `Jan`, `Feb` and so on the year of the title, unless a column gives each row's."""
    bare = [label for label in periods.labels.values() if is_numbered(label)]
    if not bare:
        return periods
    numbers = list(map(number_in, bare))
    years = set(re.findall(rf"(?<!\d){YEAR}(?!\d)", " ".join(table.titles)))
    if numbers != sorted(numbers) or not (has_year or len(years) == 1):
        raise InputError(
            f"Its columns {bare[0]!r} to {bare[-1]!r} do not say which year each is in. Write the"
            f" year in each header, as in '{bare[0]} 2024'."
        )
    if has_year:
        return periods
    [year] = years
    labels = {at: f"{one} {year}" if one in bare else one for at, one in periods.labels.items()}
    return periods._replace(labels=labels)


def lengthened(table: InputTable, periods: PeriodColumns) -> InputTable:
    """Two columns are added at the end, of periods and of sales. Those they came from are blank."""
    count, first = len(table.lines), next(iter(periods.labels))
    row = pl.Series(np.tile(np.arange(count, dtype=np.uint32), len(periods.labels)))
    blank = pl.repeat(None, len(row), dtype=pl.Null, eager=True)
    columns = [
        blank if at in periods.labels else column.gather(row)
        for at, column in enumerate(table.columns)
    ]
    cells = [table.columns[at] for at in periods.labels]
    kind = pl.Float64 if all(one.dtype.is_numeric() for one in cells) else pl.String
    labels = pl.Series(list(periods.labels.values())).gather(np.arange(len(row)) // max(count, 1))
    headers = ["" if at in periods.labels else name for at, name in enumerate(table.headers)]
    width, numbers = len(headers), {}
    if table.numbers:
        numbers[width + 1] = pl.concat([table.stored_numbers(at) for at in periods.labels])
    return replace(
        table,
        headers=[*headers, "Period", periods.sales_header.strip()],
        columns=[*columns, labels, pl.concat([one.cast(kind) for one in cells], rechunk=True)],
        lines=table.lines.gather(row),
        numbers=numbers,
        groups={width + 1: table.groups.get(first, "")},
        _texts={},
    )


def _kind_of(label: str) -> str | None:
    if is_numbered(label):
        is_month = re.fullmatch(rf"{MONTH}\.?", label, re.I)
        return "month" if is_month else "week" if label[0] in "wW" else None
    try:
        found = read_label(label, day_first=False) or read_label(label, day_first=True)
    except NoSuchWeek:
        return "week"
    return (found.period or "date") if found else None
