"""CSV and TSV, whatever the encoding, separator and title rows."""

import csv
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from candy_engine.errors import InputError
from warehouse.readers.data_rows import Row, table_rows
from warehouse.readers.heading import Heading, read_heading
from warehouse.readers.input_table import TITLE_LINES, BadRow, Choices, InputTable
from warehouse.readers.target_schema import TargetSchema
from warehouse.readers.text import decode, encoding_of

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_HEADER_LINES = 20  # a header's cells may hold line breaks
_MOST_COLUMNS = 16_384

csv.field_size_limit(2**31 - 1)  # a zone's outline can pass the default of 128 KB


class Layout(NamedTuple):
    """What a file's first lines show, with which later ones can be read."""

    form: str
    separator: str
    heading: Heading
    top: list[list[str]]
    """The rows above the data."""


def read_delimited(content: bytes, schema: TargetSchema, choices: Choices) -> InputTable:
    """The csv module splits the cells, as Polars neither numbers lines nor takes a stray quote."""
    return read_start(content, schema, choices)[0]


def read_further(text: str, before: int, layout: Layout, schema: TargetSchema) -> InputTable:
    """Later lines of a file, which has `before` lines above them."""
    split = _split([line + "\n" for line in text.split("\n")], 0, layout.separator, before)
    body = table_rows(list(split), layout.heading.headers, layout.top, schema)
    table = body.table(layout.form, layout.heading, "line")
    _check_widths(table, layout.heading.headers, body.rows, layout.separator)
    return table


def read_start(content: bytes, schema: TargetSchema, choices: Choices) -> tuple[InputTable, Layout]:
    text = decode(content, choices.encoding)
    if not text.strip():
        raise InputError("The file is empty. Give it a header row, or delete it.")
    choices.limits.check_lines(text.count("\n"))
    choices.limits.check_cells(text.count("\n") + max(map(text.count, _SEPARATORS)))
    lines = [line + "\n" for line in text.split("\n")]
    start, separator = _find_header(lines, schema)
    split = list(_split(lines, start, separator))
    if len(split[0][1]) == 1:  # a plain list, such as of addresses, has nothing to separate
        split = [(line, [", ".join(filter(None, cells))]) for line, cells in split]
    titles = [_title(line, separator, len(split[0][1])) for line in lines[:start]]
    top = titles + [cells for _, cells in split[:_HEADER_LINES]]
    heading = read_heading(top, start, schema)
    body = table_rows(split[heading.end - start :], heading.headers, top[: heading.end], schema)
    choices.limits.check_cells(len(heading.headers) * len(body.rows))
    encoding = (choices.encoding or encoding_of(content)).upper().removesuffix("-SIG")
    form = f"{encoding.replace('WINDOWS', 'Windows')} text separated by {_SEPARATORS[separator]}"
    table = body.table(form, heading, "line")
    _check_widths(table, heading.headers, body.rows, separator)
    return table, Layout(form, separator, heading, top[: heading.end])


def header_row(content: bytes, schema: TargetSchema) -> list[str]:
    """The row that names what the schema needs. Empty if the text has none."""
    try:
        lines = decode(content).split("\n")
        start, separator = _find_header(lines, schema)
        return _trimmed(next(csv.reader(lines[start:], delimiter=separator)))
    except (InputError, csv.Error):
        return []


def _find_header(lines: list[str], schema: TargetSchema) -> tuple[int, str]:
    """The line and the separator that name the most columns."""
    tried = {}
    for at, line in enumerate(lines[:TITLE_LINES]):
        for separator in _SEPARATORS:
            if separator in line or separator == ",":
                some_lines = lines[at : at + _HEADER_LINES]
                cells = next(csv.reader(some_lines, delimiter=separator, skipinitialspace=True), [])
                tried[at, separator] = _trimmed(cells[:_MOST_COLUMNS])
    best = schema.header_among(list(tried.values()))
    if best is None:
        raise schema.not_found(list(tried.values()))
    return list(tried)[best]


def _split(lines: list[str], start: int, separator: str, before: int = 0) -> Iterator[Row]:
    end = "\0"  # no text holds this, so a cell that does has run off the end
    reader = csv.reader([*lines[start:], end], delimiter=separator, skipinitialspace=True)
    start += before
    number, width = start + 1, 0
    for cells in reader:
        width = width or len(cells)
        if reader.line_num + start > number:
            _check_quotes(cells, separator, width, number)
        if cells != [end]:
            yield number, _trimmed(cells)
        number = reader.line_num + start + 1


def _title(line: str, separator: str, width: int) -> list[str]:
    """A line above the header. One that was typed, and not saved by a sheet, is a single cell."""
    cells = _trimmed(next(csv.reader([line.rstrip("\n")], delimiter=separator), []))
    is_typed = len(cells) < width and all(cells)
    return [f"{separator} ".join(cells)] if is_typed else cells


def _trimmed(cells: list[str]) -> list[str]:
    return [" ".join(cell.split()) for cell in cells]


def _check_quotes(row: list[str], separator: str, width: int, number: int) -> None:
    """A cell may span lines, but one that holds whole rows comes from a quote left open."""
    for cell in row:
        later = cell.split("\n")[1:]
        if "\0" in cell or any(line.count(separator) >= max(width - 1, 2) for line in later):
            raise InputError(f"line {number} opens a quote and does not close it.")


def _check_widths(table: InputTable, headers: list[str], rows: list[Row], separator: str) -> None:
    width = len(headers)
    named = max(at for at, header in enumerate(headers) if header) + 1
    usual = next(iter(Counter(len(cells) for _, cells in rows).most_common(1)), (0, 0))[0]
    for line, cells in rows:
        if any(cells[width:]) or (len(cells) > usual and any(cells[named:])):
            cause = (
                f"it has {len(cells)} cells, but the header has {named}."
                f" Put quotes around a value that holds {separator!r}."
            )
            table.problems.append(BadRow(line, cause))
        elif len(cells) < named:
            table.short[line] = len(cells)
