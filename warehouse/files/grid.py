"""The rows under a header, without the notes and totals that people put around a table."""

import re
from collections.abc import Sequence

from warehouse.files.columns import plain
from warehouse.files.layout import Layout

Row = tuple[int, list[str]]
"""A line's number, and its trimmed cells."""

_TOTAL = re.compile(r"(grand|sub)?totals?(\d+\w*|all\w*)?|sum|average")
_NOTE = re.compile(r"#(?!\d)|[*©]|(source|note|generated|exported|printed|confidential)s?\b", re.I)


def table_rows(
    rows: Sequence[Row], headers: list[str], layout: Layout
) -> tuple[list[Row], list[int]]:
    """The rows of data, and the lines of those others that are not empty."""
    places = [at for at, header in enumerate(headers) if layout.names_a_need(header)]
    kept: list[Row] = []
    skipped, after_gap, closing = [], False, []
    for line, cells in rows:
        filled = [at for at, cell in enumerate(cells) if cell]
        if not filled:
            after_gap = True
            continue
        first, alone = cells[filled[0]], len(filled) == 1 and len(headers) > 1
        is_note = alone and _NOTE.match(first)
        if is_note or cells[: len(headers)] == headers or _is_total(cells, places):
            skipped.append(line)
        elif alone and after_gap and kept and not _could_be_a_place(first, filled[0], places):
            closing.append((line, cells))  # a footnote, unless the table goes on
        else:
            kept += [*closing, (line, cells)]
            after_gap, closing = False, []
    if len(kept) > 1 and _sums_coordinates(kept, places):
        skipped.append(kept.pop()[0])
    return kept, sorted([*skipped, *(line for line, _ in closing)])


def _could_be_a_place(cell: str, at: int, places: list[int]) -> bool:
    return at in places and any(map(str.isdigit, cell))


def _is_label(cell: str) -> bool:
    return len(cell) < 30 and bool(_TOTAL.fullmatch(plain(cell)))


def _is_total(cells: list[str], places: list[int]) -> bool:
    """A spreadsheet's sum is nowhere; a shop named Total is somewhere."""
    if any(cells[at] and not _is_label(cells[at]) for at in places if at < len(cells)):
        return False
    return _is_label(next(cell for cell in cells if cell))


def _sums_coordinates(rows: list[Row], places: list[int]) -> bool:
    """Whether the last row is a total that was dragged across every column of figures."""
    if not any(map(_is_label, rows[-1][1])):
        return False
    for at in places:
        try:
            figures = [float(cells[at].replace(",", ".") or 0) for _, cells in rows]
        except (ValueError, IndexError):
            continue
        if len(figures) > 2 and abs(2 * figures[-1] - sum(figures)) < 0.01:
            return True
    return False
