"""`read_table` and `edit_table`"""

from typing import Annotated, Self

import polars as pl
from pydantic import Field, model_validator

from candy_engine.errors import InputError, unknown
from service.core.builds import change_market, loaded_build
from service.core.operation import Context, Effect, operation
from service.core.requests import Request, Text
from service.core.results import Note, Part, Result
from service.features.data import columns
from service.features.data.columns import COMPUTED, SHAPE, ColumnType, Value
from service.features.data.contents import LEFT_OUT, Contents, contents_of, version_of
from service.features.data.editing import (
    Action,
    RowEdit,
    can_edit,
    can_empty,
    emptied,
    is_corrected,
)
from service.features.data.kinds import table_kind
from service.features.data.notes import file_notes
from warehouse.market import history
from warehouse.market.edits import latest
from warehouse.market.history import Change
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import Inputs, read_inputs
from warehouse.market.lock import build_lock
from warehouse.readers.columns import Column
from warehouse.tables.corrections import EDITED

MOST_ROWS = 50_000
_NUMBER = "_number"


class ReadRequest(Request):
    kind: Text
    """As `list_tables` gives it, such as stores."""
    search: Text | None = None
    """Only rows that hold each of these words."""
    sort: Text | None = None
    """A column's key."""
    descending: bool = False
    left_out: bool = False
    """Only the competitors that do not count."""
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(50, ge=1, le=MOST_ROWS)


class EditRequest(Request):
    kind: Text
    action: Action
    """`keep` counts a competitor that was left out. `empty` deletes every row."""
    version: Text
    """As `read_table` gave it. If the table has changed since, the edit is refused."""
    row: int | None = Field(None, ge=1, le=10**9)
    """Its `number` in `read_table`."""
    cells: dict[Text, float | Annotated[str, Field(max_length=2000)] | None] = Field({})
    """New values by column key, as numbers or as typed. Null clears a cell."""

    @model_validator(mode="after")
    def _fits_the_action(self) -> Self:
        if (self.row is None) != (self.action in ("add", "empty")):
            raise InputError(f"To {self.action}, give {'a' if self.row is None else 'no'} row.")
        if bool(self.cells) != (self.action in ("add", "change")):
            raise InputError(f"To {self.action}, give {'no' if self.cells else 'some'} cells.")
        return self


class TableColumn(Part):
    key: str
    label: str
    header: str
    """What an import would know it by."""
    type: ColumnType
    filled: bool
    """Whether any row has a value in it."""
    choices: list[str]
    """The names that the market knows for it, if it takes such a name."""


class TableRow(Part):
    number: int
    values: list[Value]
    texts: list[str]
    """The values as people read them."""
    editable: list[str] | None
    """The keys that can be changed, where those are not the table's."""
    left_out: str | None
    """Why a competitor does not count."""


class TablePage(Result):
    kind: str
    label: str
    noun: str
    """What one row is."""
    version: str
    total: int
    matching: int
    left_out: int
    offset: int
    most: int
    """The largest `limit`."""
    columns: list[TableColumn]
    editable: list[str]
    """The keys that a new row takes. Empty, if the table cannot be changed row by row."""
    can_empty: bool
    records: list[TableRow]


class TableEdited(Result):
    summary: str
    change: int | None
    """Its number for `undo_change`. Null if nothing changed."""
    version: str


@operation(Effect.PRIVATE)
def read_table(request: ReadRequest, context: Context) -> TablePage:
    """A page of the rows of one of the market's tables, as its files hold them."""
    kind, folder = table_kind(request.kind), context.folder(request.market)
    notes = file_notes(request, context)
    inputs = read_inputs(folder)
    contents = contents_of(kind, folder, inputs)
    found = _matching(contents, request)
    matching = int(found.select(pl.len()).collect().item())
    # Past the end, as after the last row of a page was deleted, the last page is given.
    offset = min(request.offset, max(matching - 1, 0) // request.limit * request.limit)
    page = _page(found, contents, request, offset)
    counts = contents.rows.select(pl.col(c.name).count() for c in contents.columns).collect()
    editable = _editable(contents, inputs, None)

    def record(row: dict[str, object]) -> TableRow:
        at = int(str(row[_NUMBER]))
        own = _editable(contents, inputs, at) if contents.shops else editable
        return TableRow(
            number=at + 1,
            values=[columns.value(column, row[column.name]) for column in contents.columns],
            texts=[columns.shown(column, row[column.name]) for column in contents.columns],
            editable=None if own == editable else own,
            left_out=row.get(LEFT_OUT),
        )

    return TablePage(
        **notes,
        kind=kind.name,
        label=kind.label,
        noun=kind.noun,
        version=version_of(kind, folder, inputs),
        total=contents.count(),
        matching=matching,
        left_out=contents.count(pl.col(LEFT_OUT).is_not_null()) if contents.shops else 0,
        offset=offset,
        most=MOST_ROWS,
        columns=[_column(c, contents, inputs, counts[c.name].item()) for c in contents.columns],
        editable=editable,
        can_empty=can_empty(kind, inputs),
        records=[record(row) for row in page.iter_rows(named=True)],
    )


@operation(Effect.WRITES)
def edit_table(request: EditRequest, context: Context) -> TableEdited:
    """Change, add or delete a row of a table, or empty it. It is checked as an import would be."""
    kind, folder = table_kind(request.kind), context.folder(request.market)
    with build_lock(folder):
        inputs = read_inputs(folder := latest(folder))
        if version_of(kind, folder, inputs) != request.version:
            raise InputError(
                f"The {kind.label.lower()} changed after they were shown, so this was not saved."
                " Find the row again."
            )
        change, warnings = _change(request, folder, inputs)
        former, before = _last_change(folder), loaded_build(folder)
        after = change_market(folder, change)
        folder = after.folder
        number = _last_change(folder)
        version = version_of(kind, folder, read_inputs(folder))
    notes = file_notes(request, context)
    notes["caveats"] += [Note("check_the_row", warning) for warning in warnings]
    # Such as a history that has lost its store, whose id was changed.
    known = {one["code"] for one in before.caveats} if before else set()
    notes["caveats"] += [Note(**one) for one in after.caveats if one["code"] not in known]
    if number == former:
        return TableEdited(**notes, summary="Nothing changed", change=None, version=version)
    return TableEdited(**notes, summary=change.summary, change=number, version=version)


def _change(request: EditRequest, folder: MarketFolder, inputs: Inputs) -> tuple[Change, list[str]]:
    kind = table_kind(request.kind)
    if request.action == "empty":
        return emptied(kind, inputs), []
    at = None if request.row is None else request.row - 1
    edit = RowEdit(contents_of(kind, folder, inputs), inputs, request.action, at, request.cells)
    return edit.change(), edit.warnings


def _last_change(folder: MarketFolder) -> int | None:
    return next((entry.number for entry in history.entries(folder.path)), None)


def _matching(contents: Contents, request: ReadRequest) -> pl.LazyFrame:
    rows = contents.rows.with_row_index(_NUMBER)
    if request.left_out:
        rows = rows.filter(pl.col(LEFT_OUT).is_not_null() if contents.shops else False)
    searched = [c.name for c in contents.columns if c.kind in ("text", "date") and c.name != SHAPE]
    for word in (request.search or "").lower().split()[:10]:
        # Each distinct value is looked at once, since a history repeats a few in millions of rows.
        distinct = contents.rows.select(pl.col(searched).unique().implode()).collect()
        wanted = []
        for name in searched:
            values = distinct[name][0]
            has_it = values.cast(pl.String).str.to_lowercase().str.contains(word, literal=True)
            wanted.append(pl.col(name).is_in(values.filter(has_it).implode()))
        rows = rows.filter(pl.any_horizontal(wanted))
    return rows


def _page(
    rows: pl.LazyFrame, contents: Contents, request: ReadRequest, offset: int
) -> pl.DataFrame:
    if request.sort:
        if request.sort not in (names := [column.name for column in contents.columns]):
            raise unknown("column", request.sort, names)
        keys: list[pl.Expr] = [pl.col(request.sort)]
        if contents.grid and rows.collect_schema()[request.sort] == pl.String:
            # Ids and a user's own columns are text, and 9 still comes before 10.
            figure = keys[0].str.replace_all("[$,]", "").cast(pl.Float64, strict=False)
            keys = [figure, keys[0].str.to_lowercase()]
        order = [request.descending] * len(keys)
        rows = rows.sort([*keys, _NUMBER], descending=[*order, False], nulls_last=True)
    return rows.slice(offset, request.limit).collect()


def _editable(contents: Contents, inputs: Inputs, at: int | None) -> list[str]:
    if not can_edit(contents.kind, inputs):
        return []
    if is_corrected(contents, inputs, at):
        return list(EDITED)
    return [column.name for column in contents.columns if column.name not in COMPUTED]


def _column(column: Column, contents: Contents, inputs: Inputs, filled: int) -> TableColumn:
    settings, own = inputs.settings, contents.headers.get(column.name)
    label = columns.label_of(contents.kind.name, column, settings)
    return TableColumn(
        key=column.name,
        label=label if own is None else own or "No heading",
        header=columns.header_of(label, column) if own is None else own,
        type=columns.type_of(column),
        filled=filled > 0,
        choices=list(settings.formats) if column.name == "type" and own is None else [],
    )
