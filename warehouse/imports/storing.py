"""Writing the good rows as the plain CSV file that a market's folder keeps."""

from collections.abc import Sequence
from contextlib import suppress

import polars as pl

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.imports.attributes import attributes_of
from warehouse.imports.batch import ImportBatch
from warehouse.imports.closures import STATUS
from warehouse.market.edits import Changes, edited_settings
from warehouse.market.examples import CENTERS
from warehouse.market.home import SETTINGS_FILE, MarketFolder
from warehouse.market.inputs import CAPACITY_OPTIONS, SUPPLIERS
from warehouse.readers.attributes import header_for
from warehouse.readers.columns import Column, columns_of
from warehouse.tables.capacity_options import leaves_out_options
from warehouse.tables.ordering import leaves_out_suppliers
from warehouse.tables.raw import leaves_out_centers, read_raw
from warehouse.tables.row_ids import (
    PREFIXES,
    Place,
    id_column,
    ids_file_with,
    places_of,
    stored_ids,
    with_ids,
)
from warehouse.tables.zones.buffer import can_have_buffer

_FORMULA = r"^([=+@]|-(?:$|[^\d]|.*[^\d.]))"  # a negative number is none


def table_file(batch: ImportBatch) -> dict[str, bytes]:
    """The table, with an id in every row, and the record of the ids that were made up."""
    rows, ids = batch.good, {}
    if batch.kind in PREFIXES:
        rows = rows_with_ids(batch)
        seen = [*known_places(batch), *places_of(rows, batch.kind)]
        ids = ids_file_with(batch.inputs, batch.kind, seen)
    further = {header_for(key): values for key, values in attributes_of(batch, rows).items()}
    columns = [*columns_of(batch.kind, batch.trade), *map(Column, further)]
    if batch.kind == "stores":  # no silence in a history closes a store that is said to be open
        columns.append(Column(STATUS))
    return {f"{batch.kind}.csv": as_csv(rows.with_columns(**further), columns)} | ids


def table_files(batch: ImportBatch, _: MarketFolder) -> Changes:
    files = table_file(batch)
    if batch.kind == "zones":
        return files | _with_a_buffer(batch)
    return files | _without_the_example(batch, files) if batch.kind == "stores" else files


def _with_a_buffer(batch: ImportBatch) -> dict[str, bytes]:
    """New tracts get their buffer, also in a market that was made without one."""
    inputs = batch.inputs
    if inputs.settings.area.buffer is not None or not can_have_buffer(batch.good):
        return {}
    batch.remark("buffer", "These are Census tracts, so the people within reach of them count too.")
    return {SETTINGS_FILE: edited_settings(inputs.files[SETTINGS_FILE], {"area.buffer": True})}


def rows_with_ids(batch: ImportBatch) -> pl.DataFrame:
    """The good rows. One with no id takes that of the row which it replaces, or a new one."""
    rows = batch.good
    if not rows[id_column(batch.kind)].null_count():
        return rows
    return with_ids(rows, batch.kind, known_places(batch))


def known_places(batch: ImportBatch) -> list[Place]:
    known = stored_ids(batch.inputs, batch.kind)
    with suppress(InputError):  # the file that is being replaced may be unreadable
        known += places_of(read_raw(batch.inputs, batch.kind).rows, batch.kind)
    return known


def as_csv(rows: pl.DataFrame, columns: Sequence[Column]) -> bytes:
    """The columns that hold anything. Text that a spreadsheet would run is marked as text."""
    rows = rows.select(c.name for c in columns if rows[c.name].is_not_null().any())
    return as_text(rows).rename(lambda name: name.removeprefix("capacity:")).write_csv().encode()


def as_text(rows: pl.DataFrame) -> pl.DataFrame:
    """The cells as a market's CSV file holds them."""
    return rows.with_columns(
        pl.col(pl.String).str.replace(_FORMULA, "'${1}"),
        pl.col(pl.Float64).cast(pl.String).str.strip_suffix(".0"),
    )


def _without_the_example(batch: ImportBatch, stores: Changes) -> dict[str, bytes | None]:
    """Once the stores are the user's own, the example's other tables and its caveat go."""
    inputs, changes = batch.inputs, dict[str, bytes | None]()
    if "chain" in (examples := inputs.settings.examples):
        message = (
            "The formats' costs"
            + by_reader(" in market.toml are still", " in the settings are still")
            + " those of the example chain."
        )
        batch.warn("example_settings", message)
        kept = [word for word in examples if word != "chain"]
        changes[SETTINGS_FILE] = edited_settings(inputs.files[SETTINGS_FILE], {"examples": kept})
    if leaves_out_centers(inputs.changed({**stores, **changes})):
        changes[CENTERS] = None
        batch.remark(
            "example_centers",
            "The example's centers go with its stores, so nothing caps your sales. "
            + by_reader(
                "Load your own with `candy import centers FILE`.",
                "Load your own centers to cap them.",
            ),
        )
    if leaves_out_suppliers(inputs.changed({**stores, **changes})):
        changes[SUPPLIERS] = None
    if leaves_out_options(inputs.changed({**stores, **changes})):
        changes[CAPACITY_OPTIONS] = None
    return changes
