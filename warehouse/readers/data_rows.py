"""The rows under a header, without the notes and totals that people put around a table."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from warehouse.readers.columns import header_key
from warehouse.readers.heading import Heading
from warehouse.readers.input_table import SECTION, InputTable
from warehouse.readers.status_words import state_of
from warehouse.readers.target_schema import TargetSchema

Row = tuple[int, list[str]]
"""A line's number, and its trimmed cells."""

_TOTAL = re.compile(
    r"^\W*((grand |sub[ -]?)?totals?|sum|average|avg|median|count)\b"
    r"|\b((sub[ -]?)?totals?|average|avg)\W*(\d+ \w+\W*)?$|^all (stores|regions|sites|shops)$",
    re.I,
)
_BARE_TOTAL = re.compile(r"(grand|sub)?totals?(\d+\w*|all\w*)?|sum|average")
_NOTE = re.compile(
    r"#(?!\d)|[*©†]|\(.*\)$|\(\d\) |page \d"
    r"|(source|note|generated|exported|printed|confidential)s?\b"
    r"|(all )?(figures|amounts|dollars) ",
    re.I,
)
_MOST_SUMMED = 500  # rows; each check adds them all up again
_RULE = re.compile(r"[-=_+`]+")
_COUNT = re.compile(r"\(?\d+ (store|shop|site|location)s?\)?", re.I)
_GROUP = re.compile(r"\b(region|district|division|territory|stores|locations|sites)\b", re.I)


class Body(NamedTuple):
    rows: list[Row]
    skipped: list[Row]
    """The other lines that are not empty."""
    sections: dict[int, str]
    """By line, the subheadings within the table, such as `Closed stores`."""

    def table(self, form: str, heading: Heading, unit: str = "row") -> InputTable:
        lines = pl.Series([line for line, _ in self.rows], dtype=pl.Int64)
        table = InputTable(form, list(heading.headers), [], lines, unit)
        for at in range(len(table.headers)):
            cells = [row[at] if at < len(row) else "" for _, row in self.rows]
            table.columns.append(pl.Series(cells, dtype=pl.String))
        if self.sections:
            labels = pl.Series(["", *self.sections.values()])
            table.headers.append(SECTION)
            table.columns.append(labels.gather(pl.Series(list(self.sections)).search_sorted(lines)))
        table.groups = dict(enumerate(heading.groups))
        lone = (list(filter(None, cells)) for _, cells in self.skipped)
        table.titles = list(heading.titles)
        table.notes = [cells[0] for cells in lone if len(cells) == 1]
        table.note_skipped([line for line, _ in self.skipped])
        return table


def table_rows(
    rows: Sequence[Row], headers: list[str], top: Sequence[Sequence[str]], schema: TargetSchema
) -> Body:
    """Tell the data from the rest. `top` is the rows above it, which a new page may repeat."""
    places = [at for at, header in enumerate(headers) if schema.names_a_need(header)]
    repeated = {tuple(filter(None, cells)) for cells in top}
    kept: list[Row] = []
    skipped: list[Row] = []
    closing: list[Row] = []
    lone, after_gap, group = {}, False, 0
    for line, cells in rows:
        filled = tuple(filter(None, cells))
        if not filled:
            after_gap = True
            continue
        first = filled[0]
        alone = len(filled) == 1 and len(headers) > 1
        if (
            (alone and _NOTE.match(first))
            or filled in repeated
            or (_RULE.fullmatch(first) and all(map(_RULE.fullmatch, filled)))
            or _is_total(cells, first, places)
            or _sums_unlabelled(kept, group, (line, cells), places)
        ):
            skipped.append((line, cells))
            group = len(kept)
            continue
        if alone := alone and not _could_be_a_place(first, cells.index(first), places):
            lone[line] = first
        if alone and after_gap and kept:
            closing.append((line, cells))  # a footnote, unless the table goes on
        else:
            kept += [*closing, (line, cells)]
            after_gap, closing = False, []
    if len(kept) > 1 and _sums_coordinates(kept, places):
        skipped.append(kept.pop())
    sections = _sections(kept, lone)
    skipped += [row for row in kept if row[0] in sections] + closing
    return Body([row for row in kept if row[0] not in sections], sorted(skipped), sections)


def _sections(rows: list[Row], lone: dict[int, str]) -> dict[int, str]:
    """Of the rows with a single cell, those that are subheadings and not unfinished data."""
    lines = [line for line, _ in rows]
    heads = {line: lone[line] for line in lines[:-1] if line in lone}
    if len(heads) > 1 and lines[0] in heads:
        return heads
    return {line: cell for line, cell in heads.items() if state_of(cell) or _GROUP.search(cell)}


def _could_be_a_place(cell: str, at: int, places: list[int]) -> bool:
    return at in places and any(map(str.isdigit, cell))


def _is_label(cell: str) -> bool:
    return len(cell) < 30 and bool(_BARE_TOTAL.fullmatch(header_key(cell)))


def _is_total(cells: list[str], first: str, places: list[int]) -> bool:
    """Whether a row is a total. A total has no location, while a shop named Total has one."""
    placed = [cells[at] for at in places if at < len(cells) and cells[at].strip("-")]
    if not all(cell[0] not in "-0123456789" and _TOTAL.search(cell[:80]) for cell in placed):
        return False
    # `Total Wine` with no location is a row to correct, unless figures are all else it has.
    words = [cell for cell in cells if any(map(str.isalpha, cell)) and not _COUNT.fullmatch(cell)]
    if _is_label(first) or any(map(_is_label, words[:2])):
        return True
    return words == [first] and len(first.split()) <= 5 and bool(_TOTAL.search(first[:80]))


def _sums_coordinates(rows: list[Row], places: list[int]) -> bool:
    """Whether the last row is a total that was dragged across every column of figures."""
    cells = list(filter(None, rows[-1][1]))
    if header_key(cells[0]) == "average":
        return True
    return any(map(_is_label, cells)) and any(_is_sum(rows, at) for at in places)


def _sums_unlabelled(rows: list[Row], group: int, row: Row, places: list[int]) -> bool:
    """Whether a row has no location, and sums the rows since `group`, or all of them."""
    cells = row[1]
    if any(cells[at] for at in places if at < len(cells)) or len(rows) > _MOST_SUMMED:
        return False
    figures = [at for at, cell in enumerate(cells) if re.fullmatch(r"[$\d,. ]{4,}", cell)]
    # Any words are its group's, such as `North`, and not a store's own name.
    if not rows or not {cell for cell in cells if re.search(r"[^\W\d]", cell)} <= set(rows[-1][1]):
        return False
    return any(_is_sum([*rows[start:], row], at) for start in {group, 0} for at in figures[:3])


def _is_sum(rows: list[Row], at: int) -> bool:
    for drop, point in ((r"[$ ]", ","), (r"[$ ,]", ".")):
        try:
            figures = [float(re.sub(drop, "", row[at]).replace(point, ".") or 0) for _, row in rows]
        except (ValueError, IndexError):
            continue
        if sum(map(bool, figures)) > 2 and abs(2 * figures[-1] - sum(figures)) < 0.01:
            return True
    return False
