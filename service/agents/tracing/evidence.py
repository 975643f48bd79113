"""What a run's tool results hold: each number with its field and its row, each id and name."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from candy_engine.screening.study import METHOD_NAMES
from service.agents.tracing import vocabulary
from service.agents.tracing.figures import Figure, Unit, figures_in
from service.agents.tracing.vocabulary import words_of
from service.agents.transcript import LEFT_OUT, ToolCall

_GLOBAL_IDS = ("h3", "geoid")
_IDS = (*_GLOBAL_IDS, "id", "store_id", "site", "name", "place")
_NOTES = ("sources", "checks", "caveats")
_LONGEST_NAME = 120


class Source(NamedTuple):
    call: int
    path: str
    value: float | str


class Name(NamedTuple):
    """What a sentence may call a row."""

    text: str
    kind: str
    """The id field that it comes from. Empty if it describes many rows, as a county does."""


@dataclass(frozen=True)
class Fact:
    source: Source
    value: float = 0
    words: frozenset[str] = frozenset()
    """The words of its field's name, or those around it in a message."""
    column: str = ""
    names: frozenset[Name] = frozenset()
    row: int | None = None
    """Its row number in its table, if it is in one."""
    unit: Unit | None = None
    """Known only where it was written out, or counted."""
    method: str | None = None
    """The screening method that it belongs to."""


class Evidence:
    def __init__(self, calls: Iterable[ToolCall]) -> None:
        self.facts: list[Fact] = []
        self.ids: dict[str, Source] = {}
        self.texts: dict[str, Source] = {}
        """Names, in which digits may stand: "Store 12", "901 Bagby"."""
        self.terms: dict[float, Source] = {}
        """Numbers in the names of fields: `share_25_34`."""
        calls = list(calls)
        self._given_names = {name for call in calls for name in _users_names(call.result)}
        for call in calls:
            if call.result is not None:  # an error may only repeat what a model made up
                self._read(call, call.result)
        self.names = {name for fact in self.facts for name in fact.names}

    def _read(self, call: ToolCall, result: dict[str, Any]) -> None:
        self._typed: list[Figure] = []
        self._is_sql = call.tool == "run_sql"
        self._left_out = result.get(LEFT_OUT, {})
        if self._is_sql:
            # SELECT 1234 proves nothing about 1234.
            self._typed = figures_in(re.sub(r"(?<=\d),", ", ", str(call.arguments.get("query"))))
            columns = result.get("columns", [])
            rows = [dict(zip(columns, row, strict=False)) for row in result.get("rows", [])]
            result = result | {"rows": rows, "columns": [], "types": []}
        self._walk(result, "", Fact(Source(call.number, "", "")))

    def _walk(self, value: object, key: str, at: Fact) -> None:
        if isinstance(value, dict):
            self._record(value, key, at)
        elif isinstance(value, list):
            self._table(value, key, at)
        elif isinstance(value, str):
            self._text(value, key, at)
        elif isinstance(value, int | float) and not isinstance(value, bool):
            self._number(value, at)

    def _record(self, record: dict[str, Any], parent: str, at: Fact) -> None:
        names = at.names | set(_names(record, at))
        # In {"field": "pop", "value": 3} or {"percentiles": {"pop": 3}}, two keys say what 3 is.
        shared = words_of(str(record.get("field") or record.get("criterion") or ""))
        if not at.source.path.endswith("]"):
            shared |= words_of(parent)
        for key, value in record.items():
            source = at.source._replace(path=f"{at.source.path}.{key}".lstrip("."))
            column = f"{at.column}.{key}"
            self._terms(key, source)
            inner = Fact(source, 0, words_of(key) | shared, column, names, at.row)
            own = _method(key if key != "population" else "", str(record.get("method")))
            inner = replace(inner, method=own or at.method)
            self._walk(value, key, inner)

    def _table(self, rows: list[Any], key: str, at: Fact) -> None:
        is_table = key not in _NOTES and any(isinstance(row, dict) for row in rows)
        for number, row in enumerate(rows):
            source = at.source._replace(path=f"{at.source.path}[{number}]")
            place = number if is_table and at.row is None else at.row
            self._walk(row, key, replace(at, source=source, row=place))
        if key in _NOTES or (at.row is not None and not rows):
            return
        left_out = self._left_out.get(at.source.path, 0)
        self._count(len(rows) + left_out, "count", at.words, at)
        if is_table and at.row is None and not left_out:
            cells = Counter(
                (field, value)
                for row in rows
                if isinstance(row, dict)
                for field, value in row.items()
                if field not in _IDS and (isinstance(value, str | bool) or field == "week")
            )
            for field, distinct in Counter(field for field, _ in cells).items():
                if field == "week":
                    self._count(distinct, "count of weeks", words_of(field), at)
                elif distinct <= 4:  # "4 general stores", "7 are significant"
                    for value in (value for other, value in cells if other == field and value):
                        words = words_of(field if value is True else value)
                        self._count(cells[field, value], f"count of {field} {value}", words, at)

    def _count(self, count: int, what: str, words: frozenset[str], at: Fact) -> None:
        source = Source(at.source.call, f"{at.source.path} ({what})", count)
        column = f"{at.column} {what}"
        self.facts.append(Fact(source, count, words, column, at.names, at.row, unit=""))

    def _number(self, value: float, at: Fact) -> None:
        if abs(value) > 1e300 or math.isnan(value):
            return
        if any(abs(value) == one.size or str(value) == one.text for one in self._typed):
            return
        source = at.source._replace(value=value)
        self.facts.append(replace(at, source=source, value=value))
        if isinstance(value, int) and value >= 10**9:
            self.ids.setdefault(str(value), source)
        if at.column.endswith("week"):
            self.texts.setdefault(f"week {value}", source)

    def _text(self, text: str, key: str, at: Fact) -> None:
        source = at.source._replace(value=text)
        figures = figures_in(text)
        if any(one.text.lower() == typed.text.lower() for one in figures for typed in self._typed):
            return
        for part in _parts(text):
            self.texts.setdefault(part, source)
        # Anyone can name a shop, so a number in a name is no evidence.
        users = (
            bool(words_of(key) & vocabulary.USERS_TEXT)
            or ".attributes." in at.source.path
            or (self._is_sql and at.source.path.startswith("rows"))
        )
        if key in ("field", "criterion"):
            self._terms(text, source)
        for one in figures:
            if one.is_id and (not users or one.text == text):
                self.ids.setdefault(one.text.lower(), source)
            elif not users and not self._in_a_name(one, text):
                around = text[: one.start].split()[-3:] + text[one.end :].split()[:3]
                value, words = one.size * (one.sign or 1), words_of(" ".join(around))
                column = f"{at.column} {sorted(words)}"
                method = _named_method(text) or _method(text.split()[0]) or at.method
                self.facts.append(
                    Fact(source, value, words, column, at.names, at.row, one.unit, method)
                )

    def _in_a_name(self, figure: Figure, message: str) -> bool:
        """Caveats list users' names after a colon, and those may appear in no other field."""
        if figure.unit in ("dollars", "monthly") and ": " in message[: figure.start]:
            return True
        quoted = (name for name in self._given_names if name in message)
        spans = (found.span() for name in quoted for found in re.finditer(re.escape(name), message))
        return any(start <= figure.start and figure.end <= end for start, end in spans)

    def _terms(self, key: str, source: Source) -> None:
        for digits in re.findall(r"(?<=_)\d{2,4}(?![^\W_])", key):
            self.terms.setdefault(float(digits), source._replace(value=key))


def _names(record: dict[str, Any], at: Fact) -> Iterable[Name]:
    for key, value in record.items():
        if key == "week" and at.row is not None:
            yield Name(f"week {value}", "")
        elif isinstance(value, str) and 1 < len(value) <= _LONGEST_NAME:
            if key in _IDS:
                yield Name(value.lower(), key if key in _GLOBAL_IDS else f"{at.column}.{key}")
            elif at.row is not None:
                yield Name(value.lower(), "")


def _users_names(value: object, key: str = "") -> Iterable[str]:
    """Names with both letters and digits, which could pass for a figure in a message."""
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _users_names(inner, inner_key)
    elif isinstance(value, list):
        for inner in value:
            yield from _users_names(inner, key)
    elif (
        isinstance(value, str)
        and key == "name"
        and re.search(r"\d", value)
        and re.search(r"[^\W\d]", value)
    ):
        yield value


def _method(*texts: str) -> str | None:
    """The method that the first of these starts with: `population_auc`, `overlay`."""
    starts = (text.partition("_")[0] for text in texts)
    return next((start for start in starts if start in vocabulary.METHODS), None)


def _named_method(sentence: str) -> str | None:
    """The method whose name starts a sentence. Older saved runs start with its argument."""
    return next((one for one, name in METHOD_NAMES.items() if sentence.startswith(name)), None)


def _parts(name: str) -> list[str]:
    """An address is quoted in pieces: its number and street, or its ZIP code."""
    if len(name) > _LONGEST_NAME or not re.search(r"\d", name):
        return []
    parts = [name.lower(), *re.findall(r"^\d+ \w+|(?<=, )\d{5}$", name.lower())]
    return [part for part in parts if re.search(r"[^\W\d]|^\d{5,}$", part)]
