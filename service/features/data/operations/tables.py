"""`list_tables`"""

from collections.abc import Sequence
from datetime import date

import polars as pl

from candy_engine.errors import InputError
from service.core.formatting import counted
from service.core.operation import Context, Effect, operation
from service.core.requests import Request
from service.core.results import Part, Result
from service.features.data.contents import LEFT_OUT, Contents, contents_of
from service.features.data.kinds import TABLE_KINDS, TableKind
from service.features.data.notes import file_notes
from service.features.data.origins import Source, origin_of
from warehouse.market.edits import current_content
from warehouse.market.history import Entry
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import HISTORY, Inputs, read_inputs
from warehouse.market.undo import changes_of


class ListedTable(Part):
    kind: str
    label: str
    purpose: str
    basic: bool
    """Whether every chain should load it."""
    loaded: bool = False
    row_count: int = 0
    """Of competitors, those that count."""
    holds: str = ""
    """Such as "42 stores"."""
    source: Source | None = None
    origin: str = ""
    """Where it came from, in words."""
    file: str | None = None
    """The name of the file that it was imported from."""
    day: date | None = None
    """When it was imported or fetched."""
    missing: str | None = None
    """What the market lacks without it, what its rows lack, or why it cannot be read."""
    can_append: bool
    """Whether an import can add to it."""


class Tables(Result):
    market: str
    tables: list[ListedTable]


@operation(Effect.PRIVATE)
def list_tables(request: Request, context: Context) -> Tables:
    """Every kind of table: whether the market has it, where it came from, and what is missing."""
    folder, notes = context.folder(request.market), file_notes(request, context)
    inputs = read_inputs(folder)
    entries = [entry for entry, _ in changes_of(folder)]
    tables = [_listed(kind, folder, inputs, entries) for kind in TABLE_KINDS.values()]
    return Tables(**notes, market=folder.name, tables=tables)


def _listed(
    kind: TableKind, folder: MarketFolder, inputs: Inputs, entries: Sequence[Entry]
) -> ListedTable:
    known = ListedTable.of(
        kind, kind=kind.name, basic=kind.is_basic, file=None, can_append=kind.file == HISTORY
    )
    try:
        contents = contents_of(kind, folder, inputs)
        if not (every := contents.count()):
            return known.model_copy(update={"missing": kind.without})
        origin = origin_of(kind, inputs, current_content(folder, kind.file), entries)
    except InputError as error:
        problem = {"loaded": kind.file in inputs.files, "missing": (str(error))}
        return known.model_copy(update=problem)
    rows = contents.count(pl.col(LEFT_OUT).is_null()) if contents.shops else every
    holds = counted(rows, kind.noun) + f", and {every - rows:,} left out" * (rows < every)
    found = {
        "source": origin.source,
        "origin": origin.words,
        "file": origin.file,
        "day": origin.day,
    }
    lacks = _lacks(contents, inputs)
    return known.model_copy(
        update={"loaded": True, "row_count": rows, "holds": holds, "missing": lacks, **found}
    )


def _lacks(contents: Contents, inputs: Inputs) -> str | None:
    grid = contents.grid
    if grid and grid.problems:
        return f"On {min(grid.problems).worded()}"
    if not grid or contents.kind.name != "stores" or HISTORY in inputs.files:
        return None
    if not (without := grid.rows["sales"].null_count()):
        return None
    if without == len(grid.rows):
        return "No store has sales, so the model cannot be fitted."
    return f"Sales are missing for {counted(without, 'store')}."
