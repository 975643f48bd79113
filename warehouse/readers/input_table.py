"""A table as its file holds it: headers and cells, with the line that each row came from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import polars as pl

from candy_engine.errors import InputError
from candy_engine.wording import by_reader, for_both

TITLE_LINES = 50
SECTION = "Subheading"
"""The header of the column that is made of a table's subheadings."""
About = Literal[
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
_MOST_NAMED = 5
_UNSEEN = r"\x1b\[[\d;]*m|[\x00\u200b\ufeff]"


class NeedsChoice(InputError):
    """The file is ambiguous. `advice` names the flag that decides; a form can offer `options`.

    Each of `columns` would settle it too: `NAME=HEADER`, `NAME=` for none, or a bare `NAME` whose
    header the user has to pick.
    """

    can_be_rough = False
    """Whether placing the rows by their ZIP code or town would settle it."""

    def __init__(
        self,
        cause: str,
        advice: str,
        about: About,
        options: Sequence[str],
        columns: Sequence[str] = (),
    ) -> None:
        super().__init__(for_both(lambda: f"{cause} {advice}".strip()))
        self.cause, self.about, self.options = cause, about, [one for one in options if one]
        self.columns = list(columns)


class BadRow(NamedTuple):
    line: int
    cause: str

    def worded(self, unit: str = "line") -> str:
        return f"{unit} {self.line}: {self.cause}".replace(
            f"{self.line}: it has", f"{self.line} has", 1
        )


class Remark(NamedTuple):
    """Something that was decided or noticed. A warning is one that the user should check."""

    code: str
    message: str
    warning: bool = False


@dataclass(frozen=True)
class FileLimits:
    unpacked: int = 500_000_000
    workbook: int = 100_000_000
    """Unpacked too, and lower because a workbook is slow to read."""
    cells: int = 30_000_000
    rows: int = 10_000_000
    lines: int | None = None
    """Of a text file. They are counted before it is read, which takes the time and the memory."""

    def check_size(self, size: float, *, workbook: bool = False) -> None:
        if size > (most := self.workbook if workbook else self.unpacked):
            advice = " Save the sheet as CSV." if workbook else ""
            raise InputError(
                f"Unpacked, it is larger than the limit of {most // 10**6} MB.{advice}"
            )

    def check_lines(self, count: int) -> None:
        if self.lines and count > self.lines + TITLE_LINES:
            raise InputError(
                f"It has {count:,} lines, and the limit is {self.lines:,}. Add up its rows first."
            )

    def check_cells(self, count: int) -> None:
        if count > self.cells:
            raise InputError(f"It has more cells than the limit of {self.cells:,}.")


@dataclass(frozen=True)
class Choices:
    """The user's options for reading a file: the flags of `candy import`."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """The header for a column's name. An empty one leaves the column out."""
    sheet: str | None = None
    crs: str | None = None
    encoding: str | None = None
    decimal_comma: bool | None = None
    day_first: bool | None = None
    limits: FileLimits = FileLimits()
    geocode: bool | None = None
    """Whether addresses may go to the geocoder. None leaves it to the market and its user."""
    reuse_matches: bool = False
    """Whether the geocoder's last answers may serve again, as when a file is read at each click."""
    rough: bool = False
    """Whether a row with no better location is placed at the middle of its ZIP code or town."""
    where: Sequence[str] = ()
    """Conditions on the rows to read, such as `Year=2024`."""
    units: Mapping[str, str] = field(default_factory=dict)
    """By a column's name, its units in words, such as `thousands` or `monthly`."""
    read_hidden: bool | None = None
    """Whether a sheet's hidden and struck-out rows are data."""
    append: bool = False
    """Whether a history is added to the market's, and does not replace it."""
    duplicates: Literal["add", "drop"] | None = None
    """What to do with a history's rows that are exact copies of others."""


@dataclass
class InputTable:
    form: str
    """The file's format, in words for the report."""
    headers: list[str]
    columns: list[pl.Series]
    """Text, or whatever type the file gave the column."""
    lines: pl.Series
    unit: str = "row"
    numbers: dict[int, pl.Series] = field(default_factory=dict)
    """By column, the cells that were stored as numbers among others that were not."""
    shapes: Any = None
    """An array of shapely geometries, if the file has them."""
    crs: str | None = None
    problems: list[BadRow] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    """The lines above the header, and the name of a workbook's sheet."""
    notes: list[str] = field(default_factory=list)
    """The lines of text within the table and under it."""
    groups: dict[int, str] = field(default_factory=dict)
    """By column, what the upper headers say of it."""
    hidden: list[int] = field(default_factory=list)
    """The lines that are hidden or struck out."""
    short: dict[int, int] = field(default_factory=dict)
    """By line, how many cells a row has, if that is fewer than the others have."""
    consulted: set[int] = field(default_factory=set)
    """The columns that map to none of ours but were still used, such as `Status`."""
    unit_words: dict[int, dict[int, str | None]] = field(default_factory=dict)
    """By column and line, the unit that was split off a cell before it was parsed."""
    _texts: dict[int, pl.Series] = field(default_factory=dict)

    @property
    def has_decimal_commas(self) -> bool:
        """Known once its figures have been parsed."""
        return any(remark.code == "decimal_commas" for remark in self.remarks)

    def keep(self, rows: pl.Series) -> None:
        """Drop the other rows, with their errors."""
        if rows.all():
            return
        self._texts = {at: column.filter(rows) for at, column in self._texts.items()}
        self.columns = [column.filter(rows) for column in self.columns]
        self.numbers = {at: column.filter(rows) for at, column in self.numbers.items()}
        self.lines = self.lines.filter(rows)
        if self.shapes is not None:
            self.shapes = self.shapes[rows.to_numpy()]
        kept = set(self.lines) if self.problems else set()
        self.problems = [problem for problem in self.problems if problem.line in kept]

    def text(self, at: int) -> pl.Series:
        """A column's cells, trimmed. A blank one is ""."""
        if at not in self._texts:
            self._texts[at] = self._text_of(self.columns[at])
        return self._texts[at]

    def rewrite(self, at: int, text: pl.Series, numbers: pl.Series) -> None:
        self.columns[at], self._texts[at], self.numbers[at] = text, text, numbers

    @staticmethod
    def _text_of(cells: pl.Series) -> pl.Series:
        if cells.dtype.is_float():
            cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        elif isinstance(cells.dtype, pl.List) and cells.dtype.inner == pl.String:
            cells = cells.list.join("+")
        elif cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration):
            shown = [None if cell is None else str(cell) for cell in cells.to_list()]
            cells = pl.Series(shown, dtype=pl.String)
        cells = cells.cast(pl.String).fill_null("").str.normalize("NFC")
        return cells.str.replace_all(_UNSEEN, "").str.replace_all(r"\s+", " ").str.strip_chars()

    def stored_numbers(self, at: int) -> pl.Series:
        """The cells that the file holds as numbers, which no decimal mark can confuse."""
        if (cells := self.columns[at]).dtype.is_numeric():
            return cells.cast(pl.Float64).fill_nan(None)
        return self.numbers.get(at, pl.repeat(None, len(cells), dtype=pl.Float64, eager=True))

    def note_skipped(
        self, lines: Sequence[int], what: str = "a total, a note or a heading"
    ) -> None:
        if lines:
            message = f"Skipped as {what}: {self.name_lines(lines)}."
            self.remarks.append(Remark("not_data", message))

    def name_lines(self, lines: Iterable[int]) -> str:
        """Such as "lines 4, 9 and 2 more"."""
        numbers = [str(line) for line in lines]
        return f"{self.unit}{'s' * (len(numbers) > 1)} {short_list(numbers)}"


def row_numbers(count: int) -> pl.Series:
    return pl.int_range(1, count + 1, eager=True)


def short_list(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    """The first few names, as in "a, b, c and 4 more"."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def quoted_list(names: Iterable[str], most: int = _MOST_NAMED) -> str:
    return short_list([repr(name) for name in names], most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def named_values(pairs: Sequence[str], option: str, form: str) -> dict[str, str]:
    """From an option's `NAME=VALUE` pairs."""
    if bare := [pair for pair in pairs if "=" not in pair]:
        raise InputError(f"{option} takes {form}, not {bare[0]!r}.")
    return dict(pair.split("=", 1) for pair in pairs)


def pick_part(names: Sequence[str], wanted: str | None, hint: str, what: str) -> str:
    """Which of a file's sheets or layers to read. `hint` is the kind of table that is sought."""
    if wanted is None and len(names) == 1:
        return names[0]
    for name in names:
        if name.strip().casefold() == (wanted or hint).strip().casefold():
            return name
    listed = quoted_list(names, 20)
    if wanted is not None:
        raise InputError(f"It has no {what} {wanted!r}, only {listed}.")
    cause = f"Several {what}s could be the table: {listed}."
    raise NeedsChoice(cause, by_reader("Choose with --sheet NAME.", "Choose one."), "sheet", names)
