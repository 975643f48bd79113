"""What a cell's words say of a shop or a site."""

import re

from warehouse.readers.periods import words_of

OPEN, CLOSED, PLANNED, GONE = "open", "closed", "planned", "gone"
TAKEN = "taken"  # a leased site is another's, but a leased store is ours
SILENT = "silent"  # a shop's age or tenure, which is understood and settles nothing
UNCLEAR = "unclear"

_WORKS = r"(remodel|renovat|refurb)\w*"
_TEMPORARY = r"temp(orar(y|ily))?"
# These mean the same wherever they stand. The rest need a header to say that they are a status.
_PLAIN = {
    CLOSED: "closed|inactive|out of business|ceased trading",
    PLANNED: "proposed|planned|coming soon|opening( soon)?|under construction|pipeline",
    GONE: "withdrawn|off market|no longer available",
    TAKEN: "leased",
}
_NOT_OPEN = {
    CLOSED: "shut(tered| down)?|in active|terminated|ceased|defunct|dark|former|vacated"
    r"|deactivated|closures?|(not|non|no longer) ?(active|operat\w+|trading)|no longer open",
    PLANNED: "not (yet )?(open|built)|pre ?open(ing)?|opens|to open|to be opened|planning|upcoming"
    r"|construction|future|approved|(under )?development|prospect(s|ive)?|loi|(lease )?signed"
    r"|committed|candidate|announced|negotiat\w+|potential",
    GONE: "dead|rejected|declined|passed|lost|sold|cancell?ed|dropped",
    TAKEN: "let|taken|unavailable|not available",
}
_STATES = {
    OPEN: r"(re ?)?open(ed)?|active|operat(ing|ional)|trading|existing|current|live|available"
    rf"|business|closing( soon)?|to close|(closed for |under )?{_WORKS}"
    rf"|{_TEMPORARY}( closed| closure)?|closed {_TEMPORARY}",
    SILENT: r"(non ?)?comp|mature|new|ramp(ing)?( up)?|owned|franchised?|corporate|vacant",
    **{state: f"{_PLAIN[state]}|{words}" for state, words in _NOT_OPEN.items()},
}
ANY_PLAIN = "(?i)" + "|".join(_PLAIN.values()).replace(" ", ".?")
_WHEN = (
    r"\b(\d\d?[/.-]\d\d?[/.-]\d\d(\d\d)?|\d{4}(-\d\d){1,2}"
    r"|((jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? (\d\d?,? )?"
    r"|(spring|summer|fall|autumn|winter|q[1-4]) |\d\d?/|fy ?)?(19|20)\d\d)\b"
)
_FILLER = r"\b((store|shop|site|location)s?|perm(anent(ly)?)?|currently|in(?! active)|on|since)\b"
_BREAK = r"\s[-\u2013\u2014]|[-\u2013\u2014]\s|[(\[,;:/]"


def maybe(state: str) -> str:
    """A state that is worth a question, and is no ground for leaving a row out."""
    return f"{state}?"


def state_of(cell: str, *, plainly: bool = False) -> str | None:
    """The state that a cell's first clause names on its own: `Open (former Gap)` is open.

    Without `plainly`, the cell is known to be a status, so that `Dark` and `Prospect` count.
    """
    first, *rest = clauses = _clauses(cell)
    state = _whole(first, _STATES)
    if state in (None, SILENT) or (plainly and state != OPEN and not _whole(first, _PLAIN)):
        mentioned = _mentioned(" ".join(clauses), plainly=plainly)
        return mentioned or (state if state == SILENT else None)
    if state == OPEN:
        other = next(filter(None, (_whole(clause, _PLAIN) for clause in rest)), None)
        return maybe(other) if other in (CLOSED, PLANNED) and "temp" not in first else OPEN
    if state == CLOSED and any(re.search(rf"\b{_TEMPORARY}\b", clause) for clause in rest):
        return OPEN
    lasts = state != CLOSED or not re.search(rf"{_WORKS}|re ?open|season", " ".join(rest))
    return state if lasts and OPEN not in [_whole(one, _STATES) for one in rest] else maybe(state)


def remarked_state(cell: str) -> str | None:
    """The state in a note, where `Closed Sundays` gives none and `Planned` is only a doubt."""
    first, *rest = _clauses(cell)
    state = _whole(first, _PLAIN)
    return state and (state if state == CLOSED and not rest else maybe(state))


def _clauses(cell: str) -> list[str]:
    parts = re.split(_BREAK, re.sub(_WHEN, " ", words_of(cell)))
    bare = (" ".join(re.sub(_FILLER, " ", re.sub(r"\W", " ", part)).split()) for part in parts)
    return list(filter(None, bare)) or [""]


def _whole(clause: str, states: dict[str, str]) -> str | None:
    return next((state for state, words in states.items() if re.fullmatch(words, clause)), None)


def _mentioned(text: str, *, plainly: bool) -> str | None:
    words = _PLAIN if plainly else _STATES
    return next((maybe(one) for one in _PLAIN if re.search(rf"\b({words[one]})\b", text)), None)
