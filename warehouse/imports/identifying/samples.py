"""The start of each table in a file, read without knowing its kind."""

import csv
import io
from collections.abc import Sequence
from contextlib import suppress

from candy_engine.errors import InputError
from candy_engine.progress import checkpoint
from warehouse.readers.delimited import read_delimited
from warehouse.readers.formats import (
    UserFile,
    damage_explained,
    is_delimited,
    is_workbook,
    read_any_format,
)
from warehouse.readers.input_table import Choices, FileLimits, InputTable, NeedsChoice
from warehouse.readers.parts import read_in_parts, unpacking
from warehouse.readers.target_schema import TargetSchema
from warehouse.readers.text import decode, encoding_of

_ROWS = 600
_BYTES = 200_000
_MOST_SHEETS = 20


def samples(file: UserFile, schemas: Sequence[TargetSchema]) -> dict[str | None, InputTable]:
    """By its sheet, each table whose header one of the schemas knows. They are tried in order."""
    if not file.content.strip():
        raise InputError("It is empty.")
    # Anyone may send a file to be identified, so a small one may not unpack into a large one.
    most = min(max(20_000_000, 15 * len(file.content)), FileLimits.unpacked)
    limits = FileLimits(most, min(most, FileLimits.workbook), cells=most // 10)
    with damage_explained():
        texts = _first_lines(file, limits)
    if texts is None:
        choices = Choices(limits=limits)
        if file.content.startswith(b"PAR1"):
            table = next(read_in_parts(file, schemas[0], choices), None)
        else:
            table = read_any_format(file, schemas[0], choices)
        return {None: _shortened(table)} if table else {}
    found: dict[str | None, InputTable] = {}
    for sheet, text in texts.items():
        for schema in schemas:
            checkpoint()
            with suppress(NeedsChoice), damage_explained():
                found[sheet] = read_delimited(text.encode(), schema, Choices(encoding="utf-8"))
                break
    return found


def _first_lines(file: UserFile, limits: FileLimits) -> dict[str | None, str] | None:
    """As CSV, by sheet. None for a file that has to be read whole."""
    if is_workbook(file.content):
        from warehouse.readers.workbook import sheet_starts

        starts = list(sheet_starts(file.content, _ROWS, limits).items())[:_MOST_SHEETS]
        return {name: _as_csv(rows) for name, rows in starts if any(map(any, rows))}
    with unpacking(file, None)() as stream:
        start = stream.read(_BYTES)
    if not is_delimited(file.name, start):
        return None
    if len(start) < _BYTES:
        return {None: decode(start)}
    # The cut may fall within a character, or within a cell that is in quotes.
    lines = start.decode(encoding_of(start) if b"\0" in start else "utf-8", "replace").splitlines()
    text = "\n".join(lines[:-1][:_ROWS]).lstrip("\ufeff")
    return {None: text + '"' * (text.count('"') % 2)} if text.strip() else {}


def _as_csv(rows: list[list[str]]) -> str:
    text, width = io.StringIO(), max(map(len, rows))
    csv.writer(text, lineterminator="\n").writerows(row + [""] * (width - len(row)) for row in rows)
    return text.getvalue()


def _shortened(table: InputTable) -> InputTable:
    table.keep(table.lines.rank("ordinal") <= _ROWS)
    return table
