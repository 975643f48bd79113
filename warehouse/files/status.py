"""Which of a table's shops are closed or only planned, and which of its sites are gone."""

import re
from collections.abc import Collection
from datetime import date
from typing import NamedTuple

import polars as pl

from warehouse.files.columns import plain
from warehouse.files.dates import read_dates, shows_day_first
from warehouse.files.periods import period_in, words_of
from warehouse.files.sheet import SECTION, Sheet

OPEN, CLOSED, PLANNED, UNCLEAR = "open", "closed", "planned", "unclear"
GONE, LEASED = "gone", "leased"  # a leased site is another's, but a leased store is ours
LEFT_OUT = {
    "stores": [CLOSED, PLANNED, GONE],
    "competitors": [CLOSED, PLANNED, GONE],
    "candidates": [GONE, LEASED],
}
# The first that a cell matches: `Temporarily closed` is open, and `Opening soon` is not.
_STATES = {
    r"\btemp(orar(y|ily))?\b|\bre ?opened|\b(remodel|renovat|refurb)\w*"
    r"|\bclosing\b|\bto close": OPEN,
    r"\bnot (yet )?(open|trading|built)|\bpre ?open|\b(opening|opens|to open|to be opened)\b"
    r"|\b(propos|plann|pipeline|coming|upcoming|construct|future|approv|develop|prospect)\w*"
    r"|\b(loi|signed|pending|committed|candidate|announced|negotiat\w*|potential)\b": PLANNED,
    r"\b(taken|withdrawn|off market|dead|rejected|declined|passed|unavailable|lost)\b"
    r"|\b(not|no longer) available|\b(sold|cancell?ed|dropped|expired)\b": GONE,
    r"\b(closed|shut\w*|in ?active|terminated|ceased|defunct|dark|former|vacated|deactivated)\b"
    r"|\bout of business|\b(not|non|no longer) ?(active|operat\w*|open|trading)"
    r"|\bclosures?\b": CLOSED,
    r"\b(open(ed)?|active|operat\w*|trading|existing|current|live|(non ?)?comp|mature)\b"
    r"|\b(available|in business|owned)\b": OPEN,
    r"\b(leased|let)\b": LEASED,
}
_CODES = {"o": OPEN, "a": OPEN, "c": CLOSED, "i": CLOSED, "p": PLANNED}
_YES = ("y", "yes", "true", "t", "1", "x", "✓", "✔")
_NO = ("n", "no", "false", "f", "0")
_NOTHING = ("", "-", "na", "n/a", "null", "none", "unknown", "tbd")
_OF = r"(store|shop|site|location|business|operating|operational|trading|current|listing|deal)?"
_STATUS = re.compile(rf"{_OF}(open)?(status|stage)(code|desc\w*)?|open(or)?closed|availability")
_FLAG = rf"{_OF}(is|currently)?(%s)(flag|yn|ind)?"
_IS_OPEN = re.compile(_FLAG % "open|active|operating|operational|trading")
_IS_AVAILABLE = re.compile(_FLAG % "available")
_IS_CLOSED = re.compile(_FLAG % "(permanently)?closed(permanently)?|inactive")
_IS_PLANNED = re.compile(_FLAG % "planned|proposed|comingsoon|pipeline")
_DATED = rf"{_OF}(date|year)?(of)?(%s)(on|at|date|dt|year|yr)?"
_CLOSED_ON = re.compile(_DATED % "close|closed|closing|closure|ceased|lasttrading(day)?|lastday")
_OPENED_ON = re.compile(_DATED % "(planned|expected|target|est|projected|grand)?open(ed|ing)?")
# Under these, only a cell that is a status and no more counts: not `Closed Sundays`.
_REMARKS = re.compile(
    rf"{_OF}(notes?|comments?|remarks?|state|phase|lifecycle|condition)|\w+status"
)
_A_STATE = (
    r"(?i)^((?:permanently )?closed|proposed|planned|coming soon|under construction|leased"
    r"|inactive)"
    r"(?: permanently)?(?:\W*$|\W+(?:in |on |since )?(?:[a-z]{3,9}\.? )?[\d/.,' -]{4,}$)"
)
_IN_NAME = r"(?i)(?:[(\[*]|\s[-\u2013]\s?)\s*((?:permanently )?closed|coming soon|proposed)\b"
_FIRST_WORD = r"(?i)^\W*(closed|coming soon)\s*[-:\u2013*)\]]"
_YEARS_AHEAD = 6  # a later date is a mistake, such as 1935 written as '35


class Evidence(NamedTuple):
    """What one column says of each row: a state, or null."""

    at: int
    states: pl.Series
    is_dated: bool = False


def state_of(cell: str) -> str | None:
    words = re.sub(r"[\W_]+", " ", words_of(cell))
    return next((state for pattern, state in _STATES.items() if re.search(pattern, words)), None)


def evidence_in(
    sheet: Sheet,
    day_first: bool | None = None,
    settled: Collection[int] = (),
    chosen: int | None = None,
) -> list[Evidence]:
    """From status words, flags and closing dates, in any column but the `settled` ones."""
    found = []
    for at, header in enumerate(sheet.headers):
        key = plain(header)
        if at in settled:
            continue
        if _STATUS.fullmatch(key) or at == chosen:
            found.append(Evidence(at, _worded(sheet.text(at), strictly=True)))
        elif header == SECTION:
            found.append(Evidence(at, _worded(sheet.text(at), strictly=False)))
        elif _REMARKS.fullmatch(key):
            bare = sheet.text(at).str.extract(_A_STATE).fill_null("")
            found.append(Evidence(at, _worded(bare, strictly=False)))
        for pattern, yes, no in (
            (_IS_OPEN, OPEN, CLOSED),
            (_IS_AVAILABLE, OPEN, GONE),
            (_IS_CLOSED, CLOSED, OPEN),
            (_IS_PLANNED, PLANNED, None),
        ):
            if pattern.fullmatch(key):
                found.append(Evidence(at, _flagged(sheet.text(at), yes, no)))
        if _CLOSED_ON.fullmatch(key) and not _is_closing_time(key, sheet.text(at)):
            found.append(Evidence(at, _closed_by_now(sheet, at, day_first), is_dated=True))
    return [one for one in found if one.states.is_not_null().any()]


def future_openings(
    sheet: Sheet, day_first: bool | None, settled: Collection[int]
) -> list[Evidence]:
    today, found = date.today(), []
    for at in set(_opening_columns(sheet)).difference(settled):
        text = sheet.text(at)
        days = _days(text, day_first)
        soon = (days > today) & (days.dt.year() <= today.year + _YEARS_AHEAD)
        worded = _each(text, {cell: state_of(cell) for cell in text.unique()}) == PLANNED
        found.append(Evidence(at, _where(soon | worded, PLANNED), is_dated=True))
    return found


def named_states(sheet: Sheet, at: int) -> Evidence:
    """From names such as `Oak Street (closed)`."""
    names = sheet.text(at)
    marks = names.str.extract(_IN_NAME).fill_null(names.str.extract(_FIRST_WORD)).fill_null("")
    return Evidence(at, _each(marks, {mark: state_of(mark) for mark in marks.unique()}))


def _worded(text: pl.Series, *, strictly: bool) -> pl.Series:
    """With `strictly`, other words among those of a status are unclear."""
    cells = [cell for cell in text.unique() if cell.lower() not in _NOTHING]
    states = {cell: _CODES.get(cell.lower()) or state_of(cell) for cell in cells}
    if all(len(cell) == 1 for cell in cells) and not all(states.values()):
        states = dict.fromkeys(cells)  # grades such as A, B and C
    is_coded = len(cells) > 1 and all(cell.lower() in (*_YES, *_NO) for cell in cells)
    if strictly and (any(states.values()) or is_coded):
        states = {cell: state or UNCLEAR for cell, state in states.items()}
    return _each(text, states)


def _flagged(text: pl.Series, yes: str, no: str | None) -> pl.Series:
    cells = text.str.to_lowercase()
    states = {cell: state_of(cell) for cell in cells.unique() if cell.isalpha()}
    states |= dict.fromkeys(_YES, yes) | dict.fromkeys(_NO, no)
    if set(cells) - {""} <= {"x", "✓", "✔"} and (cells != "").any():
        states[""] = no  # a column of ticks
    return _each(cells, states)


def _is_closing_time(key: str, text: pl.Series) -> bool:
    return key in ("close", "closing") and bool((text.str.len_chars() <= len("2100")).all())


def _closed_by_now(sheet: Sheet, at: int, day_first: bool | None) -> pl.Series:
    today, text = date.today(), sheet.text(at)
    days = _days(text, day_first)
    closed = days <= today
    for other in _opening_columns(sheet):
        opened = _days(sheet.text(other), day_first)
        reopened = (opened > days) & (days.dt.year() > 1900)  # 1900 stands for "at some time"
        closed &= ~reopened.fill_null(False)
    states = _where(closed, CLOSED)
    if day_first is None and shows_day_first(text) is None:
        either = (read_dates(text, day_first=True) <= today) != (days <= today)
        states = _where(either, UNCLEAR).fill_null(states)
    return states


def _opening_columns(sheet: Sheet) -> list[int]:
    return [at for at, header in enumerate(sheet.headers) if _OPENED_ON.fullmatch(plain(header))]


def _days(text: pl.Series, day_first: bool | None) -> pl.Series:
    first = bool(shows_day_first(text)) if day_first is None else day_first
    days = read_dates(text, day_first=first)
    vague = {cell: period_in(cell) for cell in text.filter(days.is_null()).unique()}  # `Q3 2027`
    ends = {cell: period.end for cell, period in vague.items() if period}
    return days.fill_null(text.replace_strict(ends, default=None, return_dtype=pl.Date))


def _each(text: pl.Series, states: dict[str, str | None]) -> pl.Series:
    known = {cell: state for cell, state in states.items() if state}
    return pl.Series([known.get(cell) for cell in text], dtype=pl.String)


def _where(rows: pl.Series, state: str) -> pl.Series:
    return pl.select(pl.when(rows).then(pl.lit(state))).to_series()
