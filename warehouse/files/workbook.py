"""Excel workbooks."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from itertools import islice
from typing import Any, NamedTuple

import openpyxl
import polars as pl
from openpyxl.utils import column_index_from_string

from candy_engine.errors import InputError
from warehouse.files.grid import table_rows
from warehouse.files.layout import Layout
from warehouse.files.sheet import TITLE_LINES, Choices, Limits, Remark, Sheet, pick_part

_LAST_ROW = 1_048_576
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)"')
_HIDDEN = re.compile(rb'<(?:\w+:)?row r="(\d+)"[^<>]* hidden="(?:1|true)"')


class _Cell(NamedTuple):
    text: str = ""
    number: float | None = None


_EMPTY = _Cell()


def read_workbook(content: bytes, layout: Layout, choices: Choices) -> Sheet:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which are not read
        with closing(_open(content, results=False)) as book:
            name, start = _find_table(book, layout, choices)
            with closing(_open(content, results=True)) as results:
                grid = list(_rows(book[name], results[name], choices.limits))
            # openpyxl's streaming reader tells of neither merged cells nor hidden rows.
            with book[name]._get_source() as source:
                markup = source.read()
    _fill_merged(grid, markup, start + 1, choices.limits)
    titles = [" ".join(cell.text for cell in row) for row in grid[:start]]
    grid = grid[start:]
    headers = [cell.text for cell in grid[0]]
    texts = [(n, [cell.text for cell in row]) for n, row in enumerate(grid[1:], start + 2)]
    rows, skipped = table_rows(texts, headers, layout)
    choices.limits.check_cells(len(rows) * len(headers))
    kept = [grid[line - start - 1] for line, _ in rows]
    lines = pl.Series([line for line, _ in rows], dtype=pl.Int64)
    sheet = Sheet(f"sheet {name!r} of an Excel workbook", headers, [], lines, titles=titles)
    for at in range(len(headers)):
        cells = [row[at] if at < len(row) else _EMPTY for row in kept]
        sheet.columns.append(pl.Series([cell.text for cell in cells], dtype=pl.String))
        sheet.numbers[at] = pl.Series([cell.number for cell in cells], dtype=pl.Float64)
    sheet.note_skipped(skipped)
    if hidden := sorted(set(map(int, _HIDDEN.findall(markup))) & set(lines)):
        message = f"Hidden or filtered out in the sheet, but read: {sheet.name_lines(hidden)}."
        sheet.remarks.append(Remark("hidden_rows", message, warning=True))
    return sheet


def _fill_merged(grid: list[list[_Cell]], markup: bytes, header: int, limits: Limits) -> None:
    """Text that is merged down a column belongs to each of its rows. A figure may be their sum."""
    filled = 0
    for letters, first, last in _MERGED.findall(markup):
        at, rows = column_index_from_string(letters.decode()) - 1, grid[int(first) - 1 : int(last)]
        limits.check_cells(filled := filled + len(rows) * (at + 1))
        if int(first) > header and rows and at < len(rows[0]) and rows[0][at].number is None:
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


def _find_table(book: Any, layout: Layout, choices: Choices) -> tuple[str, int]:
    """The sheet that holds the table, and how many rows lie above its header."""
    sheets = [one for one in book.worksheets if choices.sheet or one.sheet_state == "visible"]
    if choices.sheet:
        sheets = [book[pick_part([one.title for one in sheets], choices.sheet, "", "sheet")]]
    tops = {
        sheet.title: [[_cell(c).text for c in row] for row in islice(sheet.rows, TITLE_LINES)]
        for sheet in sheets
    }
    starts = {name: layout.header_among(rows) for name, rows in tops.items()}
    if not (found := {name: start for name, start in starts.items() if start is not None}):
        raise layout.not_found([row for rows in tops.values() for row in rows])
    name = pick_part(list(found), choices.sheet, layout.title, "sheet")
    return name, found[name]


def _rows(sheet: Any, results: Any, limits: Limits) -> Iterator[list[_Cell]]:
    saved, read, cells, letters = results.rows, 0, 0, 0
    for number, row in enumerate(sheet.rows, 1):
        if number > _LAST_ROW:
            raise InputError("It has more rows than a workbook can hold.")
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
    if isinstance(value, date):
        return _Cell(value.isoformat()[:10])
    if isinstance(value, bool) or not isinstance(value, int | float):
        return _Cell(" ".join(str(value).replace("_x000D_", " ").split()))
    text = repr(value).removesuffix(".0")
    if re.fullmatch("0+", cell.number_format or ""):  # how a sheet keeps leading zeros
        text = text.zfill(len(cell.number_format))
    return _Cell(text, float(value))
