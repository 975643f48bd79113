"""What a file leaves open, with each answer in plain words."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field

from service.core.results import Part
from service.core.uploads.labels import column_label
from service.core.uploads.requests import FileRequest

if TYPE_CHECKING:
    from warehouse.readers.input_table import NeedsChoice

_WORDS = {
    ("decimal", "point"): "1,200.50: the point marks decimals",
    ("decimal", "comma"): "1.200,50: the comma marks decimals",
    ("dates", "month-first"): "The month comes first",
    ("dates", "day-first"): "The day comes first",
    ("hidden", "skip"): "Leave those rows out",
    ("hidden", "read"): "Read those rows too",
    ("crs", "EPSG:4326"): "The coordinates are right",
    ("duplicates", "add"): "They are further sales",
    ("duplicates", "drop"): "Count each only once",
}
_UNITS = {
    "ones": "as written",
    "thousands": "in thousands",
    "millions": "in millions",
    "yearly": "for a year",
    "quarterly": "for a quarter",
    "monthly": "for a month",
    "weekly": "for a week",
    "daily": "for a day",
}
_TESTS = {
    "=": "Only rows whose {} is “{}”",
    "~": "Only rows whose {} holds “{}”",
    "!=": "Leave out rows whose {} is “{}”",
    "!~": "Leave out rows whose {} holds “{}”",
}


class BadRow(Part):
    line: int
    cause: str


class Geocoded(Part):
    line: int
    address: str
    quality: Literal["exact", "inexact", "tie", "no match"]
    matched: str | None
    """The address that the geocoder placed."""


class FileAnswer(Part):
    label: str
    arguments: dict[str, Any]
    """Call again with these in place of those that were given."""


class Question(Part):
    """A choice that is needed to read the file. Call again with the argument in `about`.

    For `where` and `units`, add one of the `options` to that list.
    """

    about: Literal[
        "columns",
        "sheet",
        "decimal",
        "dates",
        "units",
        "where",
        "hidden",
        "crs",
        "geocode",
        "duplicates",
    ]
    message: str
    options: list[str]
    answers: list[FileAnswer] = Field([])
    pick: list[str] = Field([])
    """The columns for which one of the headers in `options` may be named."""

    @classmethod
    def asking(cls, doubt: "NeedsChoice", kind: str, request: FileRequest) -> Self:
        return cls.of(
            doubt,
            message=str(doubt.cause),
            answers=list(_answers(doubt, kind, request)),
            pick=[name for name in doubt.columns if "=" not in name],
        )


def _answers(doubt: "NeedsChoice", kind: str, request: FileRequest) -> Iterator[FileAnswer]:
    def answer(label: str, **arguments: object) -> FileAnswer:
        return FileAnswer(label=label, arguments=arguments)

    if doubt.about == "geocode":
        yield answer("Send the addresses", geocode=True)
        yield answer("Do not send them", geocode=False)
    elif doubt.about == "units":
        yield from (answer(_units(one), units=[*request.units, one]) for one in doubt.options)
    elif doubt.about == "where":
        yield from (answer(_test(one), where=[*request.where, one]) for one in doubt.options)
    elif doubt.about != "columns":
        for one in doubt.options:
            yield answer(_WORDS.get((doubt.about, one), one), **{doubt.about: one})
    for name, is_set, header in (one.partition("=") for one in doubt.columns):
        if is_set:
            yield answer(_column(kind, name, header), columns=request.columns | {name: header})
    if doubt.can_be_rough:
        yield answer("Place each row at the middle of its ZIP code or town", rough=True)


def _units(option: str) -> str:
    """`sales=thousands 9 months` is "In thousands, for 9 months"."""
    said = option.partition("=")[2]
    parts = re.findall(r"[\d.]+ \w+|(?:per )?sq \w+|\S+", said)
    words = ", ".join(_UNITS.get(one) or "for " * one[0].isdigit() + one for one in parts)
    return words[:1].upper() + words[1:]


def _test(option: str) -> str:
    header, test, value = re.split(r"(!?[=~])", option, maxsplit=1)
    return _TESTS[test].format(header, value)


def _column(kind: str, name: str, header: str) -> str:
    if (name, header) == ("status", ""):
        return "Keep every row"
    return f"{column_label(kind, name)}: " + (f"use “{header}”" if header else "leave it out")
