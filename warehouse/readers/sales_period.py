"""The period that a table's titles and footnotes give its sales."""

import re
from typing import NamedTuple

from warehouse.readers.input_table import InputTable
from warehouse.readers.periods import (
    ENDED,
    MONTH,
    PART_OF_YEAR,
    SO_FAR,
    YEAR,
    Period,
    months_in,
    period_in,
)
from warehouse.readers.titles import SUBJECTS, Statement, is_plain, statements, subjects

A_YEAR_TO = r"\b(year(?![ -]to[ -]date)|y/?e|fye|[tl]tm|as (of|at))\b"
_SALES = rf"\b({SUBJECTS['sales']}|results)\b"
_WHEN_SAVED = (
    r"(\b(generated|exported|printed|prepared|updated|created|run|source|copyright)\b|©).*"
)
_LIST = r"\b(list(ing)?s?|directory|master|roster)\b"
_ITS_YEAR = rf"\bfye? ?'?\d+\b|\b{YEAR}(?= (\w+ )?{_SALES})|{_SALES} (for )?{YEAR}\b(?![-/.]\d)"


class SalesPeriod(NamedTuple):
    period: Period | None
    months: float | None
    """How long it is, if that is plainly said."""
    doubt: str
    """Words that may or may not mean part of a year."""


def sales_period_of(table: InputTable, at: int | None = None) -> SalesPeriod:
    """`at` is the column of sales, if there is just one."""
    said = list(statements(table, at, "sales"))
    of_sales = any(one.is_title and re.search(_SALES, one.words) for one in said)
    dates, lengths, doubts = [], [], []
    for one in said:
        one = one._replace(words=re.sub(_WHEN_SAVED, "", one.words))
        if not _may_date_sales(one):
            continue
        is_named = one.is_pinned or of_sales or re.search(_SALES, one.words)
        for words in [one.words] if one.is_plain else one.phrases:
            period, months = period_in(words), months_in(words)
            is_apart = one.is_plain or (one.is_title and is_plain(words))
            if not (is_apart or one.is_pinned or re.search(f"{_SALES}|{ENDED}", words)):
                dates += [year[0] for year in re.finditer(_ITS_YEAR, words) if one.is_title]
                continue
            # A month or a day alone only dates the file.
            is_stretch = months or re.search(f"{PART_OF_YEAR}|{ENDED}|fy", words)
            if not (is_named or is_stretch or (one.is_plain and period and period.months == 12)):
                continue
            if is_apart or (one.is_title and is_stretch):
                dates.append(words)
            elif one.is_title:
                dates += [year[0] for year in re.finditer(_ITS_YEAR, words)]
            if months and (one.is_plain or months >= 12):
                lengths.append(months)
            elif months or _may_be_part(words, period, is_apart=is_apart):
                doubts.append(words)
    if len(set(lengths)) > 1:
        return SalesPeriod(period_in(" ; ".join(dates)), None, f"{min(lengths):g} months")
    return SalesPeriod(period_in(" ; ".join(dates)), max(lengths, default=None), " ; ".join(doubts))


def _may_date_sales(one: Statement) -> bool:
    if re.search(_SALES, one.words):
        # A footnote is about one store as often as not, unless it begins with the sales.
        before = re.split(_SALES, one.words)[0]
        return one.is_title or one.is_pinned or (is_plain(before) and not one.follows_prose)
    if subjects(one.words) or re.search(_LIST, one.source, re.I):
        return bool(re.search(f"{ENDED}|{SO_FAR}|fy", one.words)) and not subjects(one.words)
    is_general = one.is_plain and re.search(f"figures|amounts|{ENDED}", one.words)
    return one.is_title or one.is_pinned or bool(is_general)


def _may_be_part(words: str, period: Period | None, *, is_apart: bool) -> bool:
    if re.search(SO_FAR, words):
        return True
    if re.search(A_YEAR_TO, words) and not re.search(PART_OF_YEAR, words):
        return False
    if re.search(f"{PART_OF_YEAR}|{ENDED}", words):
        return True
    return period.months == 1 if period else is_apart and bool(re.search(rf"\b{MONTH}\b", words))
