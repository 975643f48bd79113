"""When a store's lease ends, and what it costs to leave before then."""

import calendar
import re
from collections.abc import Collection
from datetime import date, timedelta

import polars as pl

from candy_engine import limits
from candy_engine.wording import labelled
from warehouse.readers.column_parser import NO_PRICE, ColumnParser
from warehouse.readers.columns import EXIT_COST, LEASE_END
from warehouse.readers.dates import read_date, shows_day_first
from warehouse.readers.input_table import BadRow, Choices, InputTable, NeedsChoice
from warehouse.readers.periods import MONTH, month_end, period_in
from warehouse.readers.rival_details import scratch_copy
from warehouse.readers.target_schema import TargetSchema

AT_WILL = "month to month"
"""What a market's file says of a lease that can be left at any time."""
_AT_WILL = re.compile(
    r"\b(mo(nth)?\W*(to|2)\W*mo(nth)?|m\W?(to?|2)\W?m|monthly|hold\W?over|at will|rolling)\b"
    r"|^expired$"
)
_NO_END = re.compile(
    r"[-\u2013\u2014?0/: ]*|n[/.]?a\.?|#n/a|null|na[nt]|<na>|\\n|tb[acd]|unknown|\(blank\)|none"
    r"|not available|no lease|(n/?a\W+)?(own(ed)?|freehold|fee simple)\)?|.*\b(9999|2999)\b.*"
    r"|2958465|1/0/(19)?00"
)
_LAST_BLANK = date(1970, 1, 1)  # databases write their first day for none
_FIRST_OF_LAST_CENTURY = 1990  # a lease to '45 has not ended
_NO_DAY = re.compile(rf"{MONTH}\W*\d+|\d{{4}}\W*{MONTH}|\d\d?[/.-]\d{{4}}|\d{{4}}[/-]\d\d?")
_PERIOD = re.compile(r"(q[1-4]|h[12]|[fc]ye?)[ '-]*\d\d(\d\d)?|\d{4}[ -]*(q[1-4]|h[12])")
_NUMERIC_DATE = r"^\d\d?[/.-]\d\d?[/.-]\d\d(\d\d)?\b"


def lease_ends(text: pl.Series, *, day_first: bool) -> pl.Series:
    """Each cell as an ISO date, `AT_WILL`, or null for none. One that is not understood stays."""
    cells = text.drop_nulls().unique()
    known = {cell: _lease_end(cell, day_first) for cell in cells}
    return text.replace_strict(known, default=None, return_dtype=pl.String)


def day_comes_first(table: InputTable, at: int) -> bool | None:
    """By the column's own dates, or else by the file's others. None if nothing shows it."""
    text = table.text(at)
    if (shown := shows_day_first(text)) is not None:
        return shown
    others = pl.concat([table.text(other) for other in range(len(table.columns))])
    if (shown := shows_day_first(others.filter(others.str.contains(_NUMERIC_DATE)))) is not None:
        return shown
    return True if table.has_decimal_commas or text.str.contains(r"^\d\d?\.\d\d?\.").any() else None


def is_understood(ends: pl.Series) -> pl.Series:
    return ends.is_null() | (ends == AT_WILL) | _days(ends).is_not_null()


def read_exit_terms(table: InputTable, used: Collection[int]) -> tuple[pl.DataFrame, list[BadRow]]:
    """`exit_cost` and `lease_end` as a build reads them, and the cells that it takes as unknown.

    Folders had such columns before they meant anything, so no cell may stop one from loading.
    """
    found, unread = {}, []
    for column in (EXIT_COST, LEASE_END):
        schema, scratch = TargetSchema([column]), scratch_copy(table)
        scratch.problems.clear()
        try:
            mapping = {name: at for name, at in schema.match(scratch).items() if at not in used}
        except NeedsChoice as error:
            mapping = {}
            unread += [BadRow(line, error.cause) for line in table.lines]
        choices = Choices(decimal_comma=table.has_decimal_commas or None)
        values = ColumnParser(scratch, schema, mapping, choices).rows()[column.name]
        unread += scratch.problems
        table.consulted.update(mapping.values(), scratch.consulted)
        if (at := mapping.get(column.name)) is not None:
            if column.name == LEASE_END.name:
                values = lease_ends(values, day_first=bool(day_comes_first(table, at)))
                odd, wanted = ~is_understood(values), "a date"
            else:
                odd = ~values.is_between(0, limits.DOLLARS).fill_null(True)
                odd |= table.text(at).str.contains(NO_PRICE)
                wanted = f"from 0 to {limits.DOLLARS:,.0f}"
            unread += [
                BadRow(line, labelled(column.name) + f" should be {wanted}, not {cell[:40]!r}.")
                for line, cell in zip(
                    table.lines.filter(odd), table.text(at).filter(odd), strict=True
                )
            ]
            values = values.set(odd, None)
        found[column.name] = values
    ends = found["lease_end"]
    # Such a lease has no date, and the day of the build would give another answer tomorrow.
    cost = found["exit_cost"].set(ends.eq_missing(AT_WILL), 0)
    return pl.DataFrame({"exit_cost": cost, "lease_end": _days(ends)}), unread


def _days(ends: pl.Series) -> pl.Series:
    return ends.str.extract(r"^(\d{4}-\d\d-\d\d)$").str.to_date("%Y-%m-%d", strict=False)


def _lease_end(cell: str, day_first: bool) -> str | None:
    words = cell[:200].casefold()
    if _NO_END.fullmatch(words):
        return None
    if day := _last_day(re.sub(r"^(exp(ire[sd])?|ends?)\b\W*|\*+$", "", words), day_first):
        return day.isoformat() if day > _LAST_BLANK else None
    return AT_WILL if _AT_WILL.search(words) and not re.search(r"\d{4}|\d/\d", words) else cell


def _last_day(words: str, day_first: bool) -> date | None:
    """A lease that ends in a year or a month runs to its last day."""
    if re.fullmatch(r"20\d\d\.\d{3}", words):  # as an attribute was stored
        year = int(words[:4])
        return date(year, 1, 1) + timedelta(round(float(words[4:]) * (365 + calendar.isleap(year))))
    if (day := read_date(words, day_first)) is None:
        period = period_in(words) if _PERIOD.fullmatch(words) else None
        return period.end if period else None
    if day.year < _FIRST_OF_LAST_CENTURY and not re.search(r"\d{4}", words):
        day = day.replace(year=day.year + 100)
    if re.fullmatch(r"\d{4}([.,]0+)?", words):
        return date(day.year, 12, 31)
    return month_end(day.year, day.month) if _NO_DAY.fullmatch(words) else day
