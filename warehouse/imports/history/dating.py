"""Each row's day, from whichever columns give it."""

import re
from typing import NamedTuple

import numpy as np

from candy_engine.errors import InputError
from candy_engine.wording import by_reader, labelled
from warehouse.imports.history.batch import FileRows, HistoryBatch
from warehouse.imports.history.columns import WHEN
from warehouse.imports.history.labels import (
    ENDING,
    Label,
    NoSuchWeek,
    is_numbered,
    number_in,
    read_label,
)
from warehouse.readers.input_table import NeedsChoice
from warehouse.readers.periods import YEAR, words_of
from warehouse.tables.history.rows import Array, Period, SalesRows, day_number, period_of

_WRITE_DATES = "Give each row a date, such as that of its week's end."


class Dates(NamedTuple):
    days: Array
    """For each label, as written. It is 0 for a label that no row has."""
    header: str
    period: Period | None
    """What the header or the labels themselves say."""
    are_ends: bool
    """Whether the date of a week is its last day."""


def read_dates(batch: HistoryBatch, rows: FileRows, stored: SalesRows | None) -> Dates:
    """Rows with no date that can be read are refused."""
    used = np.bincount(rows.when, minlength=len(batch.labels["when"])) > 0
    name, cells = _finest_column(batch, used)
    header = batch.header(name)
    words = words_of(header)
    is_chosen_start = name == "week" and batch.schema.is_chosen(name)
    says_ending = (
        re.search(ENDING, text) for text in (words, cells[used.argmax()], *batch.table.titles)
    )
    are_ends = name == "week_ending" or (
        not is_chosen_start
        and not re.search("start|begin|commenc", words)
        and (any(says_ending) or words.startswith("end"))
    )
    of_weeks = name.startswith("week") or bool(re.search(r"\b(week|wk)\b", words))
    distinct = sorted({cell for cell, is_used in zip(cells, used, strict=True) if is_used})
    try:
        month_first, day_first = (
            {cell: read_label(cell, day_first=first, of_weeks=of_weeks) for cell in distinct}
            for first in (False, True)
        )
    except NoSuchWeek as error:
        raise InputError(
            f"{error} in the ISO calendar, so the weeks under {header!r} are numbered some other"
            f" way, and their days are not known. {_WRITE_DATES}"
        ) from None
    is_day_first = _is_day_first(batch, header, month_first, day_first, stored, are_ends=are_ends)
    found = day_first if is_day_first else month_first
    labels = [found.get(cell) for cell in cells]
    days = np.array([day_number(one.day) if one else 0 for one in labels], np.int32).clip(0)

    def cause(row: int) -> str:
        if not (cell := cells[rows.when[row]]):
            return "it has sales, but no date."
        if label := labels[rows.when[row]]:
            return f"its date is in {label.day.year}. Write the year with four digits."
        return (
            f"{labelled(name)} should be a day, a week or a month, with its year, not"
            f" {cell[:40]!r}."
        )

    batch.refuse(rows, (days == 0)[rows.when], cause)
    periods = {one.period for one in found.values() if one}
    if len(periods) > 1:
        one, other, *_ = {label.period: cell for cell, label in found.items() if label}.values()
        raise InputError(
            f"{header!r} mixes periods of different kinds, such as {one!r} and {other!r}. A history"
            " is all by day, all by week or all by month."
        )
    if named := next(iter(periods), None):
        return Dates(days, header, named, are_ends=False)
    by_column: dict[str, Period] = {"month": "month", "day": "day"}
    return Dates(days, header, "week" if of_weeks else by_column.get(name), are_ends)


def _finest_column(batch: HistoryBatch, used: Array) -> tuple[str, list[str]]:
    """A file of days may label each with its week and month too. Returns whole labels."""
    table, found = batch.labels["when"], {}
    columns = {name: table[name].to_list() for name in table.columns}
    for name in (name for name in WHEN if name in columns):
        cells = columns[name]
        shown = [cell for cell, is_used in zip(cells, used, strict=True) if is_used and cell]
        if 2 * sum(map(is_numbered, shown)) > len(shown):
            found[name] = _with_year(name, columns), True
        elif any(re.search(r"\d", cell) for cell in shown):  # and not `Monday`
            found[name] = cells, False
    if not found:
        name = next(name for name in WHEN if name in columns)
        return name, columns[name]

    def fineness(name: str) -> tuple[float, bool]:
        cells, numbered = found[name]
        count = len({cell for cell, is_used in zip(cells, used, strict=True) if is_used})
        return count / (1.2 if numbered else 1), not numbered  # a year's end may split a week

    name = max(found, key=fineness)
    cells, numbered = found[name]
    sources = [name, *["year"] * numbered, *["month"] * (numbered and name == "day")]
    if numbered:
        _check_calendar(batch, name, sources, columns)
    for other in set(columns).difference(sources):
        del batch.mapping[other]
    return name, cells


def _check_calendar(
    batch: HistoryBatch, name: str, sources: list[str], columns: dict[str, list[str]]
) -> None:
    header = batch.header(name)
    if missing := [source for source in sources if source not in columns]:
        raise batch.ask_column(
            f"{header!r} does not say which {missing[0]} each row is in.",
            by_reader(f"Name that column with --column {missing[0]}=HEADER", "Choose that column")
            + ", or give each row a date.",
            missing[0],
        )
    said = " ".join([*map(batch.header, sources), *columns["year"][:50]])
    is_period = name == "date" or any(cell[:1] in ("p", "P") for cell in columns[name])
    if is_period or re.search(r"(?i)fiscal|\bfy", said):
        raise InputError(
            f"{header!r} counts the periods of a fiscal year, whose first day is not known."
            f" {_WRITE_DATES}"
        )
    if name.startswith("week"):
        batch.remark("iso_weeks", "Weeks are numbered as in ISO 8601, and begin on Mondays.")


def _with_year(name: str, columns: dict[str, list[str]]) -> list[str]:
    blank = [""] * len(columns[name])

    def whole(cell: str, year: str, month: str) -> str:
        year = f"20{year}" if re.fullmatch(r"\d\d", year) else year.replace(",", "")
        if not is_numbered(cell) or not (found := re.search(YEAR, year)):
            return cell
        if name == "day":
            return f"{found[0]}-{number_in(month)}-{cell}" if is_numbered(month) else cell
        return f"{found[0]}-{'W' * name.startswith('week')}{number_in(cell):02}"

    return list(map(whole, columns[name], columns.get("year", blank), columns.get("month", blank)))


def _is_day_first(
    batch: HistoryBatch,
    header: str,
    month_first: dict[str, Label | None],
    day_first: dict[str, Label | None],
    stored: SalesRows | None,
    *,
    are_ends: bool,
) -> bool:
    if batch.choices.day_first is not None or month_first == day_first:
        return bool(batch.choices.day_first)
    only_month = [cell for cell in month_first if month_first[cell] and not day_first[cell]]
    only_day = [cell for cell in day_first if day_first[cell] and not month_first[cell]]
    if only_month and only_day:
        raise InputError(
            f"{header!r} has the month first in {only_month[0]!r}, and the day first in"
            f" {only_day[0]!r}. Write all of its dates one way."
        )
    if only_month or only_day:
        return bool(only_day)
    readings = [
        np.unique([day_number(one.day) for one in labels.values() if one])
        for labels in (month_first, day_first)
    ]
    fits = [_could_be(days, stored, are_ends=are_ends) for days in readings]
    if stored is None and min(fits):  # twelve firsts of months, or the first twelve of January
        fits = [period_of(days) != "day" for days in readings]
    if fits[0] != fits[1]:
        return fits[1]
    cell = next(cell for cell in month_first if month_first[cell] != day_first[cell])
    raise NeedsChoice(
        f"{header!r} has {cell!r}, and no date shows whether the day or the month comes first.",
        by_reader("Say which: --dates month-first or --dates day-first.", "Say which comes first."),
        "dates",
        ("month-first", "day-first"),
    )


def _could_be(days: Array, stored: SalesRows | None, *, are_ends: bool) -> bool:
    """Whether these days follow one another as a history's do, and suit the one they add to."""
    if stored is not None and stored.period == "week":
        return not ((days - 6 * are_ends - stored.day[0]) % 7).any()
    if stored is not None and stored.period == "month":
        return bool(
            (
                days.astype("datetime64[D]") == days.astype("datetime64[D]").astype("datetime64[M]")
            ).all()
        )
    if stored is not None and len(days) < 3:
        return bool(abs(days - stored.span[1]).max() <= 14)
    steps = np.diff(days)
    return len(days) > 2 and (steps.max() <= 7 or (period_of(days) == "month" and steps.max() < 63))
