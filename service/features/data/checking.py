"""Reading typed cells, and checking their row as an import would."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from candy_engine.errors import InputError
from service.features.data.grid import LINE, Grid
from service.features.data.kinds import TableKind
from warehouse.imports.batch import ImportBatch
from warehouse.imports.kinds import read_batch
from warehouse.market.inputs import KINDS, Inputs
from warehouse.readers.column_parser import LARGEST_SIZE, ColumnParser
from warehouse.readers.columns import Column
from warehouse.readers.formats import UserFile
from warehouse.readers.input_table import Choices, InputTable, NeedsChoice
from warehouse.readers.target_schema import TargetSchema

Row = dict[str, Any]
_AS_TYPED = Choices(decimal_comma=False, day_first=False, geocode=False)
_NAME = "row.csv"
_SPELLED_BY_THE_MARKET = ("type", "dc", "segments", "carries")


def parsed_cells(columns: Sequence[Column], row: Row, typed: Mapping[str, object]) -> Row:
    """The values of the typed cells. The rest of the row is read too, as rent may be by area."""
    texts = {c.name: typed.get(c.name, row.get(c.name)) for c in columns}
    cells = [
        pl.Series([" ".join(("" if one is None else str(one)).split())]) for one in texts.values()
    ]
    table = InputTable("", list(texts), cells, pl.Series([1]))
    mapping = {name: at for at, name in enumerate(texts)}
    found = ColumnParser(table, TargetSchema(columns), mapping, _AS_TYPED).rows().row(0, named=True)
    if table.problems:
        raise _refusal([one.cause for one in table.problems])
    return {name: found[name] for name in texts if name in typed}


def checked(
    kind: TableKind, grid: Grid, row: Row, changed: Sequence[str], inputs: Inputs
) -> tuple[Row, list[str]]:
    """The row with names as the market spells them, and what an import would have warned of."""
    if kind.name == "travel":  # an import judges a matrix whole, and so does the build
        return row, []
    ours = {column.name: column for column in grid.schema.columns}
    if "size" in changed and "size" in ours and (row["size"] or 0) > LARGEST_SIZE:
        raise InputError("Give a relative size, where a usual store is 1, and not a floor area.")
    warnings = []
    try:
        batch = _imported(kind, grid, {name: row[name] for name in ours}, inputs)
    except NeedsChoice as question:
        if question.about == "crs":
            raise _refusal([question.cause]) from None
        # An import would ask what a figure means. Here its column has said so.
        warnings.append(f"Check the figures, as they look unusual. {_bare(question.cause)}")
        if kind.name not in KINDS or kind.name == "zones":
            return row, warnings
        words = (name for name, column in ours.items() if column.kind in ("text", "degrees"))
        batch = _imported(kind, grid, {name: row[name] for name in words}, inputs)
    if batch.table.problems:
        raise _refusal([problem.cause for problem in batch.table.problems])
    if any(one.code == "outside_market" for one in batch.table.remarks):
        warnings.append("It lies outside the market, and counts only where a zone is in reach.")
    if kind.name in KINDS and len(batch.good):
        read = batch.good.row(0, named=True)
        names = [name for name in _SPELLED_BY_THE_MARKET if name in changed]
        row = row | {name: read[name] for name in names if name in ours}
    return row, warnings


def _imported(kind: TableKind, grid: Grid, row: Row, inputs: Inputs) -> ImportBatch:
    rows = pl.DataFrame([row | {LINE: 2}], grid.rows.schema)
    is_place = kind.name in KINDS
    alone = replace(grid, rows=rows, present=("lon", "lat") if is_place else ())
    if not any(cell is not None for cell in row.values()):
        raise InputError("The row is empty.")
    if not is_place:
        needed = min(grid.schema.needs, key=lambda names: sum(row[n] is None for n in names))
        alone = replace(alone, present=needed)
    # Or else an import would take a column of unknown names to be about something else.
    meant = {name: name for name in _SPELLED_BY_THE_MARKET if is_place and row.get(name)}
    choices = replace(_AS_TYPED, columns=meant)
    try:
        return read_batch(kind.name, UserFile(_NAME, alone.to_csv()), inputs, choices)
    except NeedsChoice:
        raise
    except InputError as error:
        raise _refusal([str(error)]) from None


def _bare(cause: str) -> str:
    cause = re.sub(rf"^({re.escape(_NAME)}: )?((line|row) \d+: )?", "", cause)
    return cause[:1].upper() + cause[1:]


def _refusal(causes: Sequence[str]) -> InputError:
    return InputError("\n".join(dict.fromkeys(map(_bare, causes))))
