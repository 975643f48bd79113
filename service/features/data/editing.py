"""One change to a table, as the files that make it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import polars as pl

from candy_engine.errors import InputError, unknown
from service.core.formatting import listed
from service.features.data.checking import Row, checked, parsed_cells
from service.features.data.columns import COMPUTED, label_of
from service.features.data.contents import HISTORY_COLUMNS, LEFT_OUT, Contents, own_file
from service.features.data.corrections import with_correction
from service.features.data.grid import LINE, Grid, read_grid
from service.features.data.history_rows import history_with
from service.features.data.kinds import TableKind
from warehouse.imports.storing import as_text
from warehouse.market.history import Change
from warehouse.market.inputs import CATALOG, CORRECTIONS, Inputs
from warehouse.readers.market_csv import read_market_csv
from warehouse.tables.corrections import EDITED, Correction
from warehouse.tables.extracts import catalog_of

Action = Literal["change", "add", "delete", "keep", "empty"]
_VERBS = {"change": "Corrected", "add": "Added", "delete": "Deleted", "keep": "Kept"}


def can_edit(kind: TableKind, inputs: Inputs) -> bool:
    """Whether its rows can be changed one by one."""
    if kind.name in ("zones", "history", "travel", "customers"):
        return kind.file in inputs.files
    return kind.name != "embeddings"


def can_empty(kind: TableKind, inputs: Inputs) -> bool:
    return kind.name != "zones" or (kind.file in inputs.files and inputs.settings.area.is_named)


def is_corrected(contents: Contents, inputs: Inputs, at: int | None) -> bool:
    """Whether the row, or a new one, is kept in the corrections and not in the user's file."""
    if contents.kind.name != "competitors" or not contents.grid:
        return False
    if at is None:
        return contents.kind.file not in inputs.files
    return at >= len(contents.grid.rows)


def emptied(kind: TableKind, inputs: Inputs) -> Change:
    if not can_empty(kind, inputs):
        raise InputError("A market cannot be without zones. Replace them with others.")
    files: dict[str, bytes | None] = {kind.file: None}
    if kind.name == "competitors":  # or else an earlier fetch would come back into use
        catalog, extracts = catalog_of(inputs), ("competitors.parquet", "corrected.parquet")
        files |= dict.fromkeys([CORRECTIONS, *(f"snapshot/{name}" for name in extracts)])
        if kept := {name: one for name, one in catalog.items() if name not in extracts}:
            text = json.dumps(kept, indent=2, ensure_ascii=False, sort_keys=True)
            files |= {CATALOG: f"{text}\n".encode()} if kept != catalog else {}
        else:
            files[CATALOG] = None
    return Change(files, f"Emptied the {kind.label.lower()}")


@dataclass
class RowEdit:
    contents: Contents
    inputs: Inputs
    action: Action
    at: int | None
    """The row's place in the table, from 0. None for a new one."""
    typed: Mapping[str, object]
    warnings: list[str] = field(default_factory=list)

    def change(self) -> Change:
        kind = self.contents.kind
        if not can_edit(kind, self.inputs):
            raise InputError(f"The {kind.label.lower()} can be replaced, but not row by row.")
        if self.action == "keep" and kind.name != "competitors":
            raise InputError("Only a competitor that was left out can be kept.")
        before = self._row()
        cells = self._cells(before)
        if kind.name == "history":
            after = None if self.action == "delete" else before | cells
            files = {kind.file: history_with(self.contents, self.inputs, self.at, after)}
        elif self.action == "keep" or is_corrected(self.contents, self.inputs, self.at):
            files = self._corrections(before, cells)
        else:
            files = self._file(cells)
        return Change(files, self._summary(before, cells))

    @property
    def _grid(self) -> Grid:
        assert self.contents.grid
        return self.contents.grid

    def _row(self) -> Row:
        if self.at is None:
            return dict.fromkeys(self.contents.rows.collect_schema().names())
        if (rows := self.contents.rows.slice(self.at, 1).collect()).is_empty():
            raise InputError(f"The table has no row {self.at + 1:,}.")
        return rows.row(0, named=True)

    def _cells(self, row: Row) -> Row:
        """The typed cells that differ from the row's."""
        names = [column.name for column in self.contents.columns if column.name not in COMPUTED]
        if strange := [name for name in self.typed if name not in names]:
            raise unknown("column", strange[0], names)
        if not self.typed:
            return {}
        grid = self.contents.grid
        cells = parsed_cells(grid.parsed if grid else HISTORY_COLUMNS, row, self.typed)
        for name in self.typed.keys() - cells.keys():
            cell = self.typed[name]
            text = f"{cell:.15g}" if isinstance(cell, float) else str("" if cell is None else cell)
            cells[name] = " ".join(text.split()) or None
        return {name: cells[name] for name in names if name in cells and cells[name] != row[name]}

    def _checked(self, row: Row, cells: Row) -> Row:
        row, self.warnings = checked(self.contents.kind, self._grid, row, [*cells], self.inputs)
        return row

    def _corrections(self, row: Row, cells: Row) -> dict[str, bytes]:
        if self.action in ("keep", "delete"):
            if self.action == "keep" and not self._can_keep():
                raise InputError("Your list marks it as closed. Change that cell to count it.")
            if self.action == "delete" and row[LEFT_OUT]:
                raise InputError("It is left out already.")
            one = Correction(action="keep" if self.action == "keep" else "drop", id=row["id"])
            return {CORRECTIONS: with_correction(self.inputs, one)}
        if not cells and self.at is not None:
            return {}
        if fixed := [name for name in cells if name not in EDITED]:
            raise InputError(f"The {self._labels(fixed)} of this competitor cannot be changed.")
        if cleared := [name for name, cell in cells.items() if cell is None]:
            raise InputError(
                f"The {self._labels(cleared)} of this competitor cannot be left empty."
            )
        # What the source says of its brand is not the user's to answer for.
        row = self._checked(row | cells | {"brand": None}, cells)
        given = {name: row[name] for name in [*cells, *["lon", "lat"] * _moves(cells)]}
        one = Correction(action="add" if self.at is None else "edit", id=row["id"], **given)
        return {CORRECTIONS: with_correction(self.inputs, one)}

    def _can_keep(self) -> bool:
        shop = self.contents.shops[self.at] if self.contents.shops and self.at is not None else None
        return bool(shop and (shop.file, shop.dropped) != (self.contents.kind.file, "closed"))

    def _file(self, cells: Row) -> dict[str, bytes]:
        grid, kind = self._grid, self.contents.kind
        at = len(grid.rows) if self.at is None else self.at
        old = grid.rows.slice(at, 1)
        if others := [one for one in grid.problems if one.line not in old[LINE]]:
            raise InputError(
                f"Another row cannot be read, so load the table again. On {min(others).worded()}"
            )
        if self.action == "change" and not cells and not grid.problems:
            return {}
        new, files = grid.rows.clear(), {}
        if self.action != "delete":
            was = old.row(0, named=True) if len(old) else dict.fromkeys(old.columns)
            moved = {"rough_location": None} if _moves(cells) and "rough_location" in was else {}
            row = self._checked(was | cells | moved, cells)
            own = [name for name in cells if name in grid.others]
            new = pl.DataFrame([row], grid.rows.schema)
            new = new.with_columns(as_text(new.select(own)))
            files = self._over_corrections(was, row, cells)
        rows = pl.concat([grid.rows.head(at), new, grid.rows.slice(at + 1)])
        content = replace(grid, rows=rows).to_csv()
        if kind.name != "travel":
            self._check_others_stay(content, rows, old[LINE].to_list(), at if len(new) else None)
        return {kind.file: content} | files

    def _over_corrections(self, was: Row, row: Row, cells: Row) -> dict[str, bytes]:
        """A correction of the same cell would otherwise go on hiding what was just typed."""
        if not self.contents.shops or self.at is None:
            return {}
        shown = self._row()
        hidden = [name for name in EDITED if name in cells and shown[name] != was[name]]
        if not hidden:
            return {}
        given = {
            name: (shown | cells)[name] for name in [*hidden, *["lon", "lat"] * _moves(hidden)]
        }
        one = Correction(action="edit", id=row["id"], **given)
        return {CORRECTIONS: with_correction(self.inputs, one)}

    def _check_others_stay(
        self, content: bytes, rows: pl.DataFrame, lines: list[int], at: int | None
    ) -> None:
        """A file that was laid out by hand may state its units where they would now be lost."""
        kind, schema = self.contents.kind, self._grid.schema
        read = read_grid(content, kind.file, schema)
        if read.problems:
            raise InputError(min(read.problems).cause)
        ours = [column.name for column in read.parsed]
        is_same = read.rows.select(ours).equals(rows.select(ours))
        if is_same and not self._grid.problems and (former := own_file(kind, self.inputs)):
            old, new = (
                read_market_csv(one, kind.file, schema.columns, schema.needs).rows
                for one in (former, content)
            )
            edited = [] if at is None else [read.rows[LINE][at]]
            apart = [
                column.name for column in schema.columns if column.apart and column.name in old
            ]
            # A typed cell may rightly change how its own column is read.
            if "attributes" in old and not self.typed.keys() & self.contents.headers.keys():
                apart.append("attributes")
            is_same = not apart or (
                old.filter(~pl.col(LINE).is_in(lines))
                .select(apart)
                .equals(new.filter(~pl.col(LINE).is_in(edited)).select(apart))
            )
        if not is_same:
            raise InputError(
                "This table was laid out by hand, and saving it would change other cells too, so"
                " nothing was changed. Load it as a file first, and then correct the row."
            )

    def _labels(self, names: list[str]) -> str:
        kind = self.contents.kind.name
        headers, settings = self.contents.headers, self.inputs.settings
        columns = (column for column in self.contents.columns if column.name in names)
        return listed([headers.get(c.name) or label_of(kind, c, settings).lower() for c in columns])

    def _summary(self, row: Row, cells: Row) -> str:
        kind, whole = self.contents.kind, row | cells
        what = f"a row of the {kind.label.lower()}"
        if kind.noun not in ("row", "trip"):
            called = whole.get("name") or whole.get("id") or whole.get("geoid")
            what = f"the {kind.noun} {called}" if called else what
        if self.action == "delete" and is_corrected(self.contents, self.inputs, self.at):
            return f"Dropped {what}"
        if self.action != "change":
            return f"{_VERBS[self.action]} {what}"
        if cells and cells.keys() <= {"lon", "lat"}:
            return f"Moved {what}"
        return f"Corrected the {self._labels([*cells]) or 'cells'} of {what}"


def _moves(names: Mapping[str, object] | list[str]) -> bool:
    return "lon" in names or "lat" in names
