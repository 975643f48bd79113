"""A result as flat tables. They follow from its type, so a new operation needs nothing here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args, get_origin

from pydantic import BaseModel

from candy_engine.wording import plain_words
from service.core.presentation import Blocks, Heading, Table, for_people
from service.core.results import Result

_NOTES = {"caveats": "caveat", "checks": "check", "sources": "source"}
_IN_WORDS = "in_words"


@dataclass(frozen=True)
class Cell:
    """A figure of a workbook that calculates. Only such a cell can hold a formula."""

    value: float | str
    """With a formula, what a viewer shows until it recalculates."""
    number_format: str
    formula: str | None = None
    is_input: bool = False


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: list[str]
    rows: list[list[Any]]
    """Values as JSON has them, or dates. Sheets that are only for a workbook may have cells."""
    geometry: int | None = None
    """The column that holds shapes as WKT."""
    to_the_cent: tuple[int, ...] = ()
    """The columns whose dollars a workbook shows with their cents."""
    named_by_user: bool = False
    """Whether its name is a user's text, which gives way where another sheet has the same."""
    headings: tuple[int, ...] | None = None
    """The rows to set in bold, if it is a text to read and not one table to filter."""

    def with_columns(self, **added: Sequence[Any]) -> "Sheet":
        """They go last, so that the others keep their places."""
        rows = [[*row, *more] for row, *more in zip(self.rows, *added.values(), strict=True)]
        return replace(self, columns=[*self.columns, *added], rows=rows)


@plain_words()
def sheets_of(result: Result, prefix: str = "") -> list[Sheet]:
    """A sheet for each list of records, the main one first, then the other figures and notes."""
    data, sheets = result.for_people(), []
    notes = [[kind, *note.values()] for key, kind in _NOTES.items() for note in data.pop(key)]
    for name, field in type(result).model_fields.items():
        if name in data and (record := _record_type(field.annotation)):
            sheets.append(sheet_of(prefix + name, data.pop(name), list(record.model_fields)))
    summary = [list(pair) for pair in _flat(data)]
    return [
        *sheets,
        Sheet(f"{prefix}summary", ["name", "value"], summary),
        Sheet(f"{prefix}notes", ["kind", "code", "message"], notes),
    ]


def sheet_of(name: str, records: list[dict[str, Any]], columns_if_empty: list[str]) -> Sheet:
    flat = [dict(_flat(record)) for record in records]
    columns = list(dict.fromkeys(key for record in flat for key in record)) or columns_if_empty
    return Sheet(name, columns, [[record.get(key) for key in columns] for record in flat])


@plain_words()
def sheet_in_words(blocks: Blocks) -> Sheet:
    """The presenter's text as a sheet, for a reader who gets only the workbook."""
    rows: list[list[Any]] = []
    headings: list[int] = []
    for block in for_people(blocks):
        if isinstance(block, Table):
            rows += [[], [block.title]] if block.title else [[]]
            headings += [len(rows) - 1, len(rows)]
            rows += [block.headers(), *block.cells(), [block.note]]
        else:
            headings += [len(rows)] * isinstance(block, Heading)
            text = block.text if isinstance(block, Heading) else block
            rows += ([line] for line in text.splitlines())
    width = max(map(len, rows), default=1)
    columns = ["In words", *[""] * (width - 1)]
    rows = [row + [None] * (width - len(row)) for row in rows]
    return Sheet(_IN_WORDS, columns, rows, headings=tuple(headings))


def readable_first(sheets: list[Sheet]) -> list[Sheet]:
    """Where the first sheet has a program's headers, the words and the caveats go before it."""
    ours = {sheet.name: sheet for sheet in sheets if not sheet.named_by_user}
    if _IN_WORDS not in ours or not all(name[:1].islower() for name in sheets[0].columns):
        return sheets
    words = ours[_IN_WORDS]
    rest = [sheet for sheet in sheets if sheet is not words]
    notes = ours["notes"].rows if "notes" in ours else []
    if caveats := [message for kind, _, message in notes if kind == "caveat"]:
        blanks = [None] * (len(words.columns) - 1)
        rows = [*words.rows, *([text, *blanks] for text in (None, "Caveats", *caveats))]
        words = replace(words, rows=rows, headings=(*(words.headings or ()), len(words.rows) + 1))
    return [words, *rest]


def _record_type(annotation: Any) -> type[BaseModel] | None:
    item = get_args(annotation)[0] if get_origin(annotation) is list else None
    return item if isinstance(item, type) and issubclass(item, BaseModel) else None


def _flat(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """`{"a": {"b": 1}}` as `a.b`, and a list of names as `a+b`, the way market files hold one."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        elif isinstance(value, list) and all(isinstance(one, str) for one in value):
            yield prefix + key, "+".join(value)
        else:
            yield prefix + key, value
