"""A delimited text file as typed columns, with the line that each row came from."""

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from candy_engine.errors import InputError
from warehouse.files.columns import Column, plain
from warehouse.files.dates import read_dates, shows_day_first
from warehouse.files.text import decode

_SEPARATORS = (",", ";", "\t", "|")
_TITLE_LINES = 50
_BLANKS = ["", "na", "n/a", "#n/a", "null"]  # not "-" or "none", which may mean 0
_TOTALS = {"total", "totals", "grandtotal"}
_IDS = ("id", "geoid", "dc")
_MOST_REPORTED = 10
_TYPES = {"text": pl.String, "date": pl.Date}

csv.field_size_limit(2**31 - 1)  # a zone's outline can pass the default of 128 KB


class Table(NamedTuple):
    """`rows` has `line` and every column asked for; `ignored` lists the file's other headers."""

    rows: pl.DataFrame
    ignored: list[str]


def read_table(content: bytes, name: str, columns: Sequence[Column]) -> Table:
    """Read CSV whatever its encoding, separator, title rows and number style.

    Blank cells are null. `name` is the file's name, for messages.
    """
    try:
        text = decode(content)
        if not text.strip():
            raise InputError("The file is empty. Give it a header row, or delete it.")
        cells, headers = _cells(text, columns)
        source = _match(headers, columns)
        if _ends_in_total(cells, str(source["lon"])):
            cells = cells.head(-1)
        rows = cells.select("line", *(pl.col(str(at)).alias(key) for key, at in source.items()))
        rows = _typed(rows, [column for column in columns if column.name in source])
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    ignored = [header for at, header in enumerate(headers) if header and at not in source.values()]
    return Table(conform(rows, columns), ignored)


def conform(rows: pl.DataFrame, columns: Sequence[Column]) -> pl.DataFrame:
    """`line` and exactly these columns, with nulls for those that are absent."""
    if "line" not in rows.columns:
        rows = rows.with_row_index("line", offset=1)
    present = {plain(header): header for header in rows.columns}

    def of(column: Column) -> pl.Expr:
        found = next((present[key] for key in column.spellings() if key in present), None)
        values = pl.col(found) if found else pl.repeat(None, pl.len())
        return values.cast(_TYPES.get(column.kind, pl.Float64)).alias(column.name)

    return rows.select(pl.col("line").cast(pl.Int64), *map(of, columns))


def _find_header(lines: list[str], columns: Sequence[Column]) -> tuple[int, str, list[str]]:
    """The first line that names both coordinates, its separator and its headers."""
    needed = [set(column.spellings()) for column in columns if column.kind == "degrees"]
    for number, line in enumerate(lines):
        for separator in _SEPARATORS:
            headers = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if all(spellings.intersection(map(plain, headers)) for spellings in needed):
                return number, separator, [header.strip() for header in headers]
    first = next((line for line in lines if line.strip()), "")
    raise InputError(
        f"No header row names the columns lon and lat. The file begins {first[:100]!r}."
    )


def _cells(text: str, columns: Sequence[Column]) -> tuple[pl.DataFrame, list[str]]:
    """The rows under the header as trimmed text, in columns named "0", "1", ...

    The csv module splits the cells, since Polars neither numbers lines nor takes a stray quote.
    """
    lines = text.split("\n")
    header_at, separator, headers = _find_header(lines[:_TITLE_LINES], columns)
    body = (line + "\n" for line in [*lines[header_at + 1 :], "#\0"])  # a note that marks the end
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True)
    rows, numbers, number = [], [], header_at + 2
    for row in reader:
        if reader.line_num + header_at + 1 > number:
            _check_quotes(row, separator, len(headers), number)
        row = [cell.replace("\xa0", " ").strip() for cell in row]
        if any(row[len(headers) :]):
            raise InputError(
                f"line {number} has {len(row)} cells, but the header has {len(headers)}."
                f" Put quotes around a value that holds {separator!r}."
            )
        is_note = not any(row[1:]) and row[:1] and row[0].startswith("#")
        if any(row) and not is_note and row != headers:
            rows.append((row + [""] * len(headers))[: len(headers)])
            numbers.append(number)
        number = reader.line_num + header_at + 2
    schema = {str(at): pl.String for at in range(len(headers))}
    cells = pl.DataFrame(rows, schema, orient="row")
    return cells.with_columns(pl.Series("line", numbers, pl.Int64)), headers


def _check_quotes(row: list[str], separator: str, width: int, number: int) -> None:
    """A cell may span lines, but one that holds whole rows comes from a quote left open."""
    for cell in row:
        later = cell.split("\n")[1:]
        if "\0" in cell or any(line.count(separator) >= width - 1 for line in later):
            raise InputError(f"line {number} opens a quote and does not close it.")


def _ends_in_total(cells: pl.DataFrame, lon_column: str) -> bool:
    """Whether the last row is a spreadsheet's sum, and not a place that is named Total."""
    if len(cells) < 2 or not _TOTALS.intersection(map(plain, cells.drop("line").row(-1))):
        return False
    lon = _numbers(cells[lon_column].str.replace(",", "."), "degrees", decimal_comma=False)
    return lon[-1] is None or bool(abs(2 * lon[-1] - lon.sum()) < 0.01)


def _match(headers: list[str], columns: Sequence[Column]) -> dict[str, int]:
    """Which header gives each column. A column's own name wins over its other spellings."""
    keys, source = [plain(header) for header in headers], {}
    for column in columns:
        found = [at for at, key in enumerate(keys) if key == plain(column.name)]
        found = found or [at for at, key in enumerate(keys) if key in column.spellings()]
        if len(found) > 1:
            both = " and ".join(repr(headers[at]) for at in found)
            raise InputError(f"The columns {both} could each be {column.name}. Rename one.")
        if found:
            source[column.name] = found[0]
    return source


def _typed(rows: pl.DataFrame, columns: Sequence[Column]) -> pl.DataFrame:
    # No coordinate has thousands, so a comma in one shows how the whole file writes decimals.
    comma = any(rows[name].str.contains(",").any() for name in ("lon", "lat"))
    problems: list[tuple[int, str]] = []
    for column in columns:
        text = rows[column.name]
        if column.kind == "text":
            if column.name in _IDS:  # which a spreadsheet may have taken for numbers
                text = text.str.replace(r"^(\d+)\.0$", "${1}")
            rows = rows.with_columns(text.replace("", None))
            continue
        if column.kind == "date":
            values = read_dates(text, day_first=bool(shows_day_first(text)))
        else:
            values = _numbers(text, column.kind, decimal_comma=comma)
        unread = values.is_null() & ~text.str.to_lowercase().is_in(_BLANKS)
        for line, cell in (
            rows.filter(unread).select("line", column.name).head(_MOST_REPORTED).rows()
        ):
            name = column.name.removeprefix("capacity:")
            problems.append((line, f"line {line}: {name} should be a number, not {cell[:40]!r}"))
        rows = rows.with_columns(values)
    if problems:
        listed = "; ".join(problem for _, problem in sorted(problems)[:_MOST_REPORTED])
        mark = "commas" if comma else "points"
        raise InputError(f"{listed}. The file's coordinates use decimal {mark}.")
    return rows


def _numbers(text: pl.Series, kind: str, *, decimal_comma: bool) -> pl.Series:
    """Numbers such as `$1,200.50`, `1.200,5` or `8%`, and null for anything else."""
    group, point = (".", ",") if decimal_comma else (",", ".")
    bare = text.str.replace_all(r"[$°]|^'|^=|\"|USD", "").str.replace("\u2212", "-")
    bare = bare.str.strip_chars()
    percent = bare.str.ends_with("%") & (kind == "share")
    if kind == "share":
        bare = bare.str.strip_suffix("%").str.strip_chars()
    marks = rf"[{re.escape(group)}\s'\u2019]"
    grouped = bare.str.contains(rf"^[-+]?[1-9]\d{{0,2}}({marks}\d{{3}})+({re.escape(point)}\d*)?$")
    if kind == "dollars":
        for letter, power in (("k", "e3"), ("m", "e6")):
            bare = bare.str.replace(rf"(?i)\s*{letter}$", power)
    if kind in ("number", "dollars"):
        bare = bare.str.replace_all(marks, "").zip_with(grouped, bare)
    values = bare.str.replace(point, ".", literal=True).cast(pl.Float64, strict=False)
    values = (values / 100).zip_with(percent, values)
    return values.set(~values.is_finite().fill_null(True), None)
