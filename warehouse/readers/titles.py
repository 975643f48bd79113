"""What a table's titles and footnotes say of one of its columns.

They are prose, and mostly about something else. So a statement counts only if it is plain: it
holds names of figures, units and dates, and nothing more. One that holds more, and may yet be about
the column, is a doubt for the user to settle.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from warehouse.readers.columns import Column, header_key
from warehouse.readers.input_table import InputTable
from warehouse.readers.periods import MONTH, PART_OF_YEAR, without_periods, words_of
from warehouse.readers.units import IN_PROSE, LEASE_TERMS, MARK, PossibleUnit, Unit, Units

SUBJECTS = {
    "sales": r"sales|revenues?|turnover",
    "rent": r"rents?|rates?",
    "cost": r"costs?|capex",
    "pop": r"pop(ulation)?|people|persons",
    "households": r"households(?! income)",
    "median_income": r"((median|household) )*incomes?",
    "demand": r"demand|spend(ing)?",
}
ANY_FIGURE = r"\b(figures|amounts|values|averages|numbers|results|financials)\b"
_SUBJECT = rf"\b({'|'.join(SUBJECTS.values())})\b"
_DOLLARS = r"\$|usd|dollars"
_AREAS = r"\b(floor|areas?|sizes?|spaces?|gla)\b"
_FILLERS = (
    rf"{ANY_FIGURE}|{_AREAS}|{LEASE_TERMS}|\bby \w+( and \w+)?|\b(the|a|an|all|and|are|is|in|of|for"
    r"|per|to|from|on|as|at|notes?|units?|scale|currency|us|u\.s|usd|dollars?|stores?|data|total"
    r"|average|avg|actuals?|asking|base|unaudited|shown|stated|quoted|expressed|omitted|covers?"
    r"|basis|fiscal|calendar|year|period|last|trailing)\b"
)
# `$75 per month` has a figure of its own, and `updated weekly` says how often a thing is done.
_OF_SOMETHING_ELSE = (
    r"\$ ?(?!0|1,?000\b)\d[\d,.]* ?(k|mm?|million)?\b( ?(per |/ ?)(sq\w*\.? )?\w+| \w+ly\b)*"
    r"|\b(?!averaged)(\w+ed|paid|due|payable) \w+ly\b"
)
_NOTE = re.compile(rf"\s*(?:(?P<mark>{MARK})|notes?\b)", re.I)
_DASH = rf"\||\s[-\u2013\u2014]\s(?!\d\d?\b|{MONTH}\b)"  # and not one within a range of dates
_PHRASE_END = r"[():]|,(?! ?\d{3,4}\b(?!'?s))"


class Statement(NamedTuple):
    """A sentence, or as much of one as has a subject of its own."""

    source: str
    """The line that it is in, as written."""
    words: str
    is_title: bool
    is_plain: bool
    follows_prose: bool
    """As in `Oak opened in June; 7 months of sales`, where the subject came before."""
    is_pinned: bool = False
    """Whether it stands over the column, or has its header's footnote mark."""

    @property
    def phrases(self) -> list[str]:
        return [one.strip() for one in re.split(_PHRASE_END, self.words) if one.strip()]


def statements(table: InputTable, at: int | None, name: str) -> Iterator[Statement]:
    """The statements that could bear on the column at `at`, which gives `name`."""
    header, group = ("", "") if at is None else (table.headers[at], table.groups.get(at, ""))
    lines = dict.fromkeys(table.notes, False) | dict.fromkeys([*table.titles, group], True)
    marked_rows: dict[str, bool] = {}
    for line, is_title in lines.items():
        note = _NOTE.match(line)
        mark = note["mark"] if note else None
        is_pinned = line == group or mark in re.findall(MARK, header)
        if mark and not is_pinned:
            if any(mark in re.findall(MARK, other) for other in table.headers):
                continue
            if mark not in marked_rows:
                cells = map(table.text, range(len(table.columns)))
                marked_rows[mark] = any(one.str.ends_with(mark).any() for one in cells)
        for one in _statements(line, name, is_title=is_title and not note):
            is_of_all_rows = not marked_rows.get(mark or "")
            yield one._replace(is_pinned=is_pinned, is_plain=one.is_plain and is_of_all_rows)


def titled_units(
    table: InputTable, at: int, column: Column
) -> tuple[Units, dict[str, str], list[PossibleUnit]]:
    """The units that are plainly the column's, what gave each aspect, and those that may be."""
    name = column.name.removesuffix("_per_sqft")
    kinds = [unit for unit in IN_PROSE if _could_have(column, unit)]
    units: Units = {}
    sources: dict[str, str] = {}
    doubts = []
    said = statements(table, at, name) if kinds else ()
    # The nearer a statement is to the column, the later it comes, and the more it counts.
    for one in sorted(said, key=lambda one: (one.is_pinned, name in subjects(one.words))):
        for unit in kinds:
            if not re.search(IN_PROSE[unit], one.words) or not _may_mean(one, unit, column):
                continue
            if _is_sure(one, unit):
                units[unit.aspect], sources[unit.aspect] = unit, repr(one.source[:60])
            elif unit.changes and _is_in_doubt(one, unit):
                doubts.append(PossibleUnit(unit, repr(one.source[:60])))
    return units, sources, doubts


def subjects(words: str) -> set[str]:
    return {name for name, names in SUBJECTS.items() if re.search(rf"\b({names})\b", words)}


@lru_cache(maxsize=4096)
def is_plain(words: str) -> bool:
    aspects = [unit.aspect for unit, pattern in IN_PROSE.items() if re.search(pattern, words)]
    rest = re.sub("|".join(IN_PROSE.values()), " ¤ ", words)
    # In `Sales and monthly rent`, the units are not those of both.
    if len(set(aspects)) < len(aspects) or re.search(f"{_SUBJECT}.*¤.*{_SUBJECT}", rest):
        return False
    rest = without_periods(re.sub(PART_OF_YEAR, " ", rest))
    return not header_key(re.sub(f"{_SUBJECT}|{_FILLERS}", " ", rest))


@lru_cache(maxsize=4096)
def _statements(line: str, name: str, *, is_title: bool) -> tuple[Statement, ...]:
    found = []
    text = words_of(re.sub(rf"^\s*(?:{MARK})", "", line))
    for part in re.split(_DASH, text) if is_title else [text]:
        follows_prose = False
        for sentence in re.split(r";|(?<=\w{3}|..\))\. (?!\d)", part):
            said, _, excepted = sentence.partition("except")
            spared = subjects(re.sub(r"\w+ per sq.*", "", excepted))
            # `except Oak` leaves some rows in other units.
            is_whole = not excepted or spared or re.search(r"\b(per|noted|stated)\b", excepted)
            for words in _clauses(said) if name not in spared else ():
                is_sure = bool(is_whole) and is_plain(words) and not follows_prose
                found.append(Statement(line, words, is_title, is_sure, follows_prose))
                follows_prose = not is_sure
    return tuple(found)


def _clauses(sentence: str) -> list[str]:
    """`Sales in thousands, rent per month` is two. `Monthly sales and rent` is one."""
    parts = re.split(r"(?=, | and )", sentence)
    clauses = parts[:1]
    for part in parts[1:]:
        last = clauses[-1]
        is_list = part.startswith(" and ") and re.search(f"{_SUBJECT}$", last)
        has_units = any(re.search(pattern, last) for pattern in IN_PROSE.values())
        if subjects(part) and subjects(last) and has_units and not is_list:
            clauses.append(part)
        else:
            clauses[-1] += part
    return clauses


def _could_have(column: Column, unit: Unit) -> bool:
    if column.kind not in unit.kinds:
        return False
    if unit.aspect == "area":
        return column.name in ("floor_area", "size")
    if unit.aspect == "per area":
        return column.name.startswith("rent")
    return unit.aspect != "scale" or column.kind not in ("area", "rate")


def _may_mean(one: Statement, unit: Unit, column: Column) -> bool:
    """Whether the statement could be about the column: it names that one, or names none."""
    if unit.aspect == "area":
        return True
    named, of_money = subjects(one.words), re.search(_DOLLARS, one.words)
    # In `Sales by store ($000)`, the first words name the table, and the units are all its money's.
    if named and not (unit.aspect == "scale" and of_money and re.search(r"\bby \w", one.words)):
        return column.name.removesuffix("_per_sqft") in named
    if unit.aspect == "per area":
        return one.is_pinned
    return column.kind != "count" or not of_money


def _is_sure(one: Statement, unit: Unit) -> bool:
    has_subject = one.is_pinned or re.search(f"{_SUBJECT}|{ANY_FIGURE}|{_DOLLARS}", one.words)
    if one.is_plain:
        return bool(has_subject) or unit.aspect != "period"  # `Monthly` may be how often it is sent
    # A title names its table freely, and sets the scale apart: `Acme Candy ($ in thousands)`.
    if not (one.is_title and has_subject and unit.aspect == "scale") or "except" in one.source:
        return False
    apart = [phrase for phrase in one.phrases if re.search(IN_PROSE[unit], phrase)]
    return len(subjects(one.words)) < 2 and all(map(is_plain, apart))


def _is_in_doubt(one: Statement, unit: Unit) -> bool:
    subject = _AREAS if unit.aspect == "area" else f"{_SUBJECT}|{ANY_FIGURE}"
    if unit.aspect == "scale" and one.is_title:
        subject += f"|{_DOLLARS}|000"
    is_named = re.search(subject, one.words)
    for phrase in one.phrases:
        if not re.search(IN_PROSE[unit], rest := re.sub(_OF_SOMETHING_ELSE, " ", phrase)):
            continue
        if one.is_pinned or one.is_plain or re.search(subject, rest):
            return True
        if is_plain(phrase) and (is_named or (one.is_title and unit.aspect != "period")):
            return True
    return False
