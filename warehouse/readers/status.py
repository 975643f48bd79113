"""Which of a table's shops are closed or only planned, and which of its sites are gone."""

import re
from collections.abc import Callable, Collection
from datetime import date
from functools import partial
from typing import NamedTuple

import polars as pl

from warehouse.readers.columns import header_key
from warehouse.readers.dates import read_dates, shows_day_first
from warehouse.readers.input_table import SECTION, InputTable
from warehouse.readers.periods import period_in, words_of
from warehouse.readers.status_words import (
    ANY_PLAIN,
    CLOSED,
    GONE,
    OPEN,
    PLANNED,
    SILENT,
    TAKEN,
    UNCLEAR,
    maybe,
    remarked_state,
    state_of,
)

LEFT_OUT = {
    "stores": [CLOSED, PLANNED, GONE],
    "competitors": [CLOSED, PLANNED, GONE],
    "candidates": [GONE, TAKEN],
}
_DOUBTS = {state: maybe(state) for state in (CLOSED, PLANNED, GONE, TAKEN)}
_CODES = {"o": OPEN, "op": OPEN, "a": OPEN, "c": CLOSED, "cl": CLOSED, "i": CLOSED, "p": PLANNED}
_YES = ("y", "yes", "true", "t", "1", "x", "✓", "✔")
_NO = ("n", "no", "false", "f", "0")
_NOTHING = ("", "-", "na", "n/a", "null", "none", "unknown", "tbd")
_OF = (
    "(store|shop|site|location|branch|outlet|comp|competitor|business|operating|operational"
    "|trading|current|listing|deal)?"
)
_STATUS = re.compile(
    rf"{_OF}(open)?(stat(us)?|stage|lifecycle)(code|desc\w*)?|open(or)?closed|availability"
)
_FLAG = rf"{_OF}(is|currently)?(%s)(flag|yn|ind)?"
_FLAGS = {
    _FLAG % "open|active|operating|operational|trading": (OPEN, CLOSED),
    _FLAG % "available": (OPEN, TAKEN),
    _FLAG % "(permanently)?closed(permanently)?|inactive|disused|outofbusiness": (CLOSED, SILENT),
    _FLAG % "planned|proposed|comingsoon|pipeline": (PLANNED, SILENT),
}
_DATED = rf"{_OF}(date|year)?(of)?(%s)(on|at|date|dt|year|yr)?"
_CLOSED_ON = re.compile(_DATED % "closed?|closure|ceased|outofbusiness|lasttrading(day)?")
# A purchase has a closing too, and a lease an end.
_ENDED_ON = re.compile(_DATED % "closing|lastday|(store|site|location|business)end")
_OPENED_ON = re.compile(_DATED % "(planned|expected|target|est|projected|grand)?open(ed|ing)?")
_REMARKS = re.compile(rf"{_OF}(notes?|comments?|remarks?)")
# A part of a shop, a neighbour, a project, a contract or a day has a status of its own.
_OF_ANOTHER = re.compile(
    r"\b(pharmacy|fuel|gas|drive|deli|patio|dining|atm|delivery|pickup|anchor"
    r"|\w*tenants?|center|mall|remodel\w*|renovat\w*|refresh|expansion|upgrade|rollout|lease|loan"
    r"|audit|ticket|hours|holidays?|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(days?)?)\b"
)
_IN_NAME = (
    r"(?i)(?:[(\[*]|\s[-\u2013]\s?)\s*((?:(?:permanently )?closed|coming soon|proposed)\b[^)\]]*)"
)
_FIRST_WORD = r"(?i)^\W*(closed|coming soon)\s*[-:\u2013*)\]]"
_YEARS_AHEAD = 6  # a later date is a mistake, such as 1935 written as '35
_LAST_BLANK = date(1970, 1, 1)  # databases write their first day for none: 1753, 1900 or this


class StatusColumn(NamedTuple):
    """What one column says of each row: a state, or null."""

    at: int
    states: pl.Series
    is_dated: bool = False


def status_columns(
    table: InputTable,
    day_first: bool | None = None,
    settled: Collection[int] = (),
    *,
    plainly: bool = False,
) -> list[StatusColumn]:
    """The columns, other than the `settled` ones, whose headers say that they give a status.

    With `plainly`, as where nobody can be asked, codes, notes and jargon do not count.
    """
    found = []
    for at, header in enumerate(table.headers):
        if at in settled:
            continue
        if header == SECTION:
            found.append(StatusColumn(at, _read(table.text(at), partial(state_of, plainly=True))))
        elif _STATUS.fullmatch(header_key(header)):
            found.append(StatusColumn(at, _worded(table.text(at), plainly=plainly)))
        elif _REMARKS.fullmatch(header_key(header)) and not plainly:
            found.append(StatusColumn(at, _read(table.text(at), remarked_state)))
        else:
            found += _flags_and_dates(table, at, day_first, maybe(CLOSED))
    return [one for one in found if one.states.is_not_null().any()]


def may_give_status(header: str) -> bool:
    """Whether a build would look for closed shops under this header."""
    dated = (one.pattern for one in (_CLOSED_ON, _ENDED_ON, _OPENED_ON))
    patterns = (_STATUS.pattern, *_FLAGS, *dated, header_key(SECTION))
    return any(re.fullmatch(pattern, header_key(header)) for pattern in patterns)


def chosen_status(table: InputTable, at: int, day_first: bool | None) -> list[StatusColumn]:
    """The states in the column that the user says is the status."""
    worded = StatusColumn(at, _worded(table.text(at), plainly=False))
    return _flags_and_dates(table, at, day_first, CLOSED) or [worded]


def unlabelled_statuses(table: InputTable, settled: Collection[int]) -> list[StatusColumn]:
    """Columns that hold mostly statuses under another header. They only raise a question."""
    found = []
    for at, header in enumerate(table.headers):
        if at in settled or _OF_ANOTHER.search(words_of(header)):
            continue
        text = table.text(at)
        if _REMARKS.fullmatch(header_key(header)) or not text.str.contains(ANY_PLAIN).any():
            continue
        states = _worded(text, plainly=False)
        is_mostly = 2 * states.is_in([OPEN, SILENT, *_DOUBTS]).sum() >= states.count()
        if is_mostly and _worded(text, plainly=True).is_in(list(_DOUBTS)).any():
            doubts = states.replace_strict(_DOUBTS | {UNCLEAR: UNCLEAR}, default=None)
            found.append(StatusColumn(at, doubts))
    return found


def said_open(found: list[StatusColumn], rows: int) -> pl.Series:
    """The rows that some column calls open, whatever the others say."""
    is_open = pl.repeat(False, rows, eager=True)
    for evidence in found:
        is_open |= evidence.states.eq_missing(OPEN)
    return is_open


def future_openings(
    table: InputTable, day_first: bool | None, settled: Collection[int]
) -> list[StatusColumn]:
    today, found = date.today(), []
    for at in set(_opening_columns(table)).difference(settled):
        text = table.text(at)
        days = _days(text, day_first)
        soon = (days > today) & (days.dt.year() <= today.year + _YEARS_AHEAD)
        worded = _read(text, state_of) == PLANNED
        found.append(StatusColumn(at, _where(soon | worded, PLANNED), is_dated=True))
    return found


def status_in_names(table: InputTable, at: int) -> StatusColumn:
    """The states that names such as `Oak Street (closed)` give."""
    names = table.text(at)
    marks = names.str.extract(_IN_NAME).fill_null(names.str.extract(_FIRST_WORD)).fill_null("")
    hours = marks.str.to_lowercase().str.contains(_OF_ANOTHER.pattern)  # `(closed Sundays)`
    return StatusColumn(at, _read(marks.set(hours, ""), state_of))


def _flags_and_dates(
    table: InputTable, at: int, day_first: bool | None, ended: str
) -> list[StatusColumn]:
    """`ended` is the state for a past date that may end a lease or a purchase, and not the shop."""
    key = header_key(table.headers[at])
    found = [
        StatusColumn(at, _flagged(table.text(at), *states))
        for pattern, states in _FLAGS.items()
        if re.fullmatch(pattern, key)
    ]
    for dated, state in ((_CLOSED_ON, CLOSED), (_ENDED_ON, ended)):
        if dated.fullmatch(key) and not _is_closing_time(key, table.text(at)):
            states = _closed_by_now(table, at, day_first).replace(CLOSED, state)
            found.append(StatusColumn(at, states, is_dated=True))
    return found


def _worded(text: pl.Series, *, plainly: bool) -> pl.Series:
    """Each cell's state. In a column of known statuses, an unknown word is `UNCLEAR`."""
    cells = [cell for cell in text.unique() if cell.lower() not in _NOTHING]
    states = {cell: state_of(cell, plainly=plainly) for cell in cells}
    if plainly:
        is_tenure = OPEN not in states.values()  # `Leased`, with no `Available` beside it
        return _read(text, states.get).replace(TAKEN, SILENT if is_tenure else TAKEN)
    states = {cell: _CODES.get(cell.lower(), state) for cell, state in states.items()}
    if all(len(cell) == 1 for cell in cells) and not all(states.values()):
        states = dict.fromkeys(cells)  # grades such as A, B and C
    is_coded = len(cells) > 1 and all(cell.lower() in (*_YES, *_NO) for cell in cells)
    if is_coded or set(states.values()) - {None, SILENT, TAKEN}:
        states = {cell: state or UNCLEAR for cell, state in states.items()}
    return _read(text, states.get)


def _flagged(text: pl.Series, yes: str, no: str) -> pl.Series:
    cells = text.str.to_lowercase()
    states = {cell: state_of(cell, plainly=True) for cell in cells.unique() if cell.isalpha()}
    if not cells.str.contains(r"^([2-9]|\d{2,3})$").any():  # or else it counts something
        states |= dict.fromkeys(_YES, yes) | dict.fromkeys(_NO, no)
    if set(cells) - {""} <= {"x", "✓", "✔"} and (cells != "").any():
        states[""] = no  # a column of ticks
    return _read(cells, states.get)


def _is_closing_time(key: str, text: pl.Series) -> bool:
    return key in ("close", "closing") and bool((text.str.len_chars() <= len("2100")).all())


def _closed_by_now(table: InputTable, at: int, day_first: bool | None) -> pl.Series:
    today, text = date.today(), table.text(at)
    days = _days(text, day_first)
    closed = (days <= today) & (days > _LAST_BLANK)
    for other in _opening_columns(table):
        closed &= ~(_days(table.text(other), day_first) > days).fill_null(False)  # it reopened
    states = _where(closed, CLOSED)
    if day_first is None and shows_day_first(text) is None:
        either = (read_dates(text, day_first=True) <= today) != (days <= today)
        states = _where(either, UNCLEAR).fill_null(states)
    return states


def _opening_columns(table: InputTable) -> list[int]:
    return [
        at for at, header in enumerate(table.headers) if _OPENED_ON.fullmatch(header_key(header))
    ]


def _days(text: pl.Series, day_first: bool | None) -> pl.Series:
    first = bool(shows_day_first(text)) if day_first is None else day_first
    days = read_dates(text, day_first=first)
    vague = {cell: period_in(cell) for cell in text.filter(days.is_null()).unique()}  # `Q3 2027`
    ends = {cell: period.end for cell, period in vague.items() if period}
    return days.fill_null(text.replace_strict(ends, default=None, return_dtype=pl.Date))


def _read(text: pl.Series, state: Callable[[str], str | None]) -> pl.Series:
    known = {cell: state(cell) for cell in text.unique()}
    return pl.Series([known[cell] for cell in text], dtype=pl.String)


def _where(rows: pl.Series, state: str) -> pl.Series:
    return pl.select(pl.when(rows).then(pl.lit(state))).to_series()
