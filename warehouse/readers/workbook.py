"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from functools import lru_cache, partial
from itertools import islice
from typing import Any, NamedTuple

import openpyxl
import polars as pl
from openpyxl.utils import column_index_from_string

from candy_engine.errors import InputError
from candy_engine.progress import Progress, report
from warehouse.readers.data_rows import table_rows
from warehouse.readers.heading import read_heading
from warehouse.readers.input_table import TITLE_LINES, Choices, FileLimits, InputTable, pick_part
from warehouse.readers.target_schema import TargetSchema
from warehouse.readers.units import units_alone

_LAST_ROW = 1_048_576
_HEADER_ROWS = 4
_ROWS_BETWEEN_REPORTS = 1000
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):([A-Z]{1,3})(\d+)"')
# Rows that are folded into a group are hidden only to tidy the view.
_HIDDEN = re.compile(
    rb'<(?:\w+:)?row r="(\d+)"(?![^<>]* outlineLevel="[1-9])[^<>]* hidden="(?:1|true)"'
)


class _Cell(NamedTuple):
    text: str = ""
    number: float | None = None
    struck: bool = False


_EMPTY = _Cell()


def read_workbook(content: bytes, schema: TargetSchema, choices: Choices) -> InputTable:
    _check_unpacked(content, choices.limits)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which are not read
        with closing(_open(content, results=False)) as book:
            name, start = _find_table(book, schema, choices)
            with closing(_open(content, results=True)) as results:
                grid = list(_rows(book[name], results[name], choices.limits))
            # openpyxl's streaming reader tells of neither merged cells nor hidden rows.
            with book[name]._get_source() as source:
                markup = source.read()
    merges = [
        (int(top) - 1, _index(left), int(bottom), _index(right))
        for left, top, right, bottom in _MERGED.findall(markup)
    ]
    top = [[cell.text for cell in row] for row in grid[: start + _HEADER_ROWS]]
    spans = {(row, left): right for row, left, _, right in merges if row < len(top)}
    heading = read_heading(top, start, schema, spans)
    _fill_merged(grid, merges, heading.end, choices.limits)
    texts = [(n, [cell.text for cell in row]) for n, row in enumerate(grid, 1) if n > heading.end]
    body = table_rows(texts, heading.headers, top[: heading.end], schema)
    choices.limits.check_cells(len(body.rows) * len(heading.headers))
    kept = {line: grid[line - 1] for line, _ in body.rows}
    table = body.table(f"sheet {name!r} of an Excel workbook", heading)
    table.titles.insert(0, name)
    for at in range(len(heading.headers)):
        numbers = [row[at].number if at < len(row) else None for row in kept.values()]
        table.numbers[at] = pl.Series(numbers, dtype=pl.Float64)
    hidden = set(map(int, _HIDDEN.findall(markup)))
    table.hidden = [line for line, row in kept.items() if line in hidden or _is_struck(row)]
    return table


def _check_unpacked(content: bytes, limits: FileLimits) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_size(sum(member.file_size for member in archive.infolist()), workbook=True)


def sheet_starts(content: bytes, rows: int, limits: FileLimits) -> dict[str, list[list[str]]]:
    """By name, the first rows of each visible sheet."""
    _check_unpacked(content, limits)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with closing(_open(content, results=True)) as book:
            starts, cells, letters = {}, 0, 0
            for sheet in (one for one in book.worksheets if one.sheet_state == "visible"):
                starts[sheet.title] = start = list[list[str]]()
                for row in islice(sheet.rows, rows):
                    start.append([_cell(cell).text for cell in row])
                    limits.check_cells(cells := cells + len(row))
                    limits.check_size(letters := letters + sum(map(len, start[-1])), workbook=True)
            return starts


def _index(letters: bytes) -> int:
    return int(column_index_from_string(letters.decode())) - 1


def _is_struck(row: list[_Cell]) -> bool:
    return any(cell.struck for cell in [cell for cell in row if cell.text][:2])


def _fill_merged(
    grid: list[list[_Cell]], merges: list[tuple[int, int, int, int]], start: int, limits: FileLimits
) -> None:
    """Text that is merged down a column belongs to each of its rows. A figure may be their sum."""
    filled = 0
    for first, at, last, _ in merges:
        rows = grid[first:last]
        limits.check_cells(filled := filled + len(rows) * (at + 1))
        if first >= start and rows and at < len(rows[0]) and rows[0][at].number is None:
            for row in rows[1:]:
                if any(cell.text for cell in row):
                    row += [_EMPTY] * (at + 1 - len(row))
                    row[at] = rows[0][at]


def _open(content: bytes, *, results: bool) -> Any:
    """With `results`, a formula's cell holds its saved result in place of the formula."""
    book = openpyxl.load_workbook(
        io.BytesIO(content), read_only=True, data_only=results, keep_links=False
    )
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
    return book


def _find_table(book: Any, schema: TargetSchema, choices: Choices) -> tuple[str, int]:
    """The sheet that holds the table, and how many rows lie above its header."""
    sheets = [one for one in book.worksheets if choices.sheet or one.sheet_state == "visible"]
    if choices.sheet:
        sheets = [book[pick_part([one.title for one in sheets], choices.sheet, "", "sheet")]]
    tops = {
        sheet.title: [[_cell(c).text for c in row] for row in islice(sheet.rows, TITLE_LINES)]
        for sheet in sheets
    }
    starts = {name: schema.header_among(rows) for name, rows in tops.items()}
    if not (found := {name: start for name, start in starts.items() if start is not None}):
        raise schema.not_found([row for rows in tops.values() for row in rows])
    name = pick_part(list(found), choices.sheet, schema.title, "sheet")
    return name, found[name]


def _rows(sheet: Any, results: Any, limits: FileLimits) -> Iterator[list[_Cell]]:
    saved, read, cells, letters = results.rows, 0, 0, 0
    for number, row in enumerate(sheet.rows, 1):
        if number > _LAST_ROW:
            raise InputError("It has more rows than a workbook can hold.")
        if number % _ROWS_BETWEEN_REPORTS == 0:
            report(partial(Progress, f"Reading row {number:,}", 0))
        shown = [_cell(cell) for cell in row]
        if formulas := [at for at, cell in enumerate(row) if cell.data_type == "f"]:
            result_row, read = next(islice(saved, number - read - 1, None)), number
            for at in formulas:
                result = result_row[at]
                never_run = result.value is None and result.data_type == "n"
                shown[at] = _Cell("(a formula with no result)") if never_run else _cell(result)
        # A small file can repeat one long text, or put a cell far to the right in every row.
        limits.check_cells(cells := cells + len(row))
        limits.check_size(letters := letters + sum(len(c.text) for c in shown), workbook=True)
        yield shown


def _cell(cell: Any) -> _Cell:
    value = cell.value
    if value is None:
        return _EMPTY
    struck = bool(cell.font and cell.font.strike)
    if isinstance(value, date):
        return _Cell(value.isoformat()[:10], None, struck)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return _Cell(" ".join(str(value).replace("_x000D_", " ").split()), None, struck)
    text, form = repr(value).removesuffix(".0"), cell.number_format or ""
    if re.fullmatch("0+", form):  # how a sheet keeps leading zeros
        text = text.zfill(len(form))
    return _Cell(text + _shown_units(form), float(value), struck)


@lru_cache(maxsize=256)
def _shown_units(form: str) -> str:
    """The units that a number format, such as `0.00"/SF"`, writes after the figure."""
    form = form.partition(";")[0]
    if re.search(r"[0#],+(?![0#,])", form):  # it shows thousands, and stores the whole figure
        return " as written"
    after = re.sub(r'_.|["\\]', "", re.sub(r"^[^0#]*[0#][0#,.]*", "", form)).strip()
    return f" {after}" if any(units_alone(after, kind) for kind in ("yearly", "area")) else ""
