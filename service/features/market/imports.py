"""Saving an imported table in a market, atomically."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from candy_engine.errors import InputError
from candy_engine.wording import by_reader, labelled
from service.core.builds import change_market
from service.core.files import is_same_file
from warehouse.imports.batch import ImportBatch
from warehouse.imports.kinds import KINDS
from warehouse.market.edits import Changes, latest, path_of, write_files
from warehouse.market.history import Change
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import KINDS as TABLES
from warehouse.market.inputs import Inputs, read_inputs
from warehouse.market.lock import build_lock
from warehouse.readers.input_table import counted, short_list
from warehouse.tables.competitors import review
from warehouse.tables.own_stores import OWN_STORE
from warehouse.tables.raw import read_raw


@dataclass(frozen=True)
class Import:
    """A file that has been read, and what saving it would do to the market."""

    batch: ImportBatch
    change: Change
    replaces: str | None
    """Such as "42 stores"; None where the market has no such table yet."""


@contextmanager
def importing(
    folder: MarketFolder, file: Path | None, read: Callable[[Inputs], ImportBatch]
) -> Iterator[Import]:
    """Read a file for a market, and keep the market locked until the block ends.

    `file` is where it lies, unless it was sent.
    """
    # A question or a geocoder can take minutes, so the first reading is done without the lock.
    batch = read(read_inputs(folder))
    with build_lock(folder):
        if (inputs := read_inputs(folder := latest(folder))) != batch.inputs:
            batch = read(inputs)
        files = KINDS[batch.kind].files(batch, folder) if len(batch.good) else {}
        if file and any(is_same_file(file, path_of(folder, name)) for name in files):
            raise InputError(
                f"{file.name} is the market's own file, which is read as it stands, and an import"
                " would write over it. Edit it in place, or import a copy from another folder."
            )
        replaces = _replaced(batch, folder, files)
        _report_dropped_competitors(batch, files)
        verb = "Added" if batch.choices.append else "Imported"
        summary = f"{verb} {rows_in_words(batch.kind, batch.counts[1])} from {batch.file}"
        if replaces:
            summary += ", in place of " + replaces
        yield Import(batch, Change(files, summary), replaces)


def save_import(one: Import, folder: MarketFolder) -> MarketFolder:
    """Write the change if the market builds with it, and return where the market now lives."""
    batch = one.batch
    if batch.inputs.changed(one.change) == batch.inputs:
        return write_files(folder, one.change)  # nothing that a build reads
    try:
        return change_market(folder, one.change).folder
    except InputError as error:
        advice = ""
        if batch.kind == "centers" and "unknown center" in str(error):
            advice = "\nImport those rows without their centers first, " + by_reader(
                "with --column dc=.", "by choosing no column for the center."
            )
        raise InputError(
            f"Nothing was changed, since the market does not build with {batch.file}:"
            f"\n{error}{advice}"
        ) from None


def rows_in_words(kind: str, count: int) -> str:
    if kind == "customers":
        return f"the sums of {counted(count, 'row')} of customers"
    if kind == "history":
        return f"{counted(count, 'row')} of sales history"
    if kind in ("suppliers", "stock", "territories"):
        return f"{counted(count, 'row')} of {kind}"
    return counted(count, "trip" if kind == "travel" else kind.removesuffix("s").replace("-", " "))


def _replaced(batch: ImportBatch, folder: MarketFolder, files: Changes) -> str | None:
    if not files or batch.choices.append:
        return None
    name = next(iter(files))
    whole_file = "the earlier " + labelled(name) if path_of(folder, name).exists() else None
    if batch.kind not in TABLES:
        return whole_file
    try:
        rows = read_raw(batch.inputs, batch.kind).rows
    except InputError:
        return whole_file
    if rows.is_empty():
        return None
    words = rows_in_words(batch.kind, len(rows))
    if batch.kind == "stores" and rows["sales"].count() and not batch.good["sales"].count():
        words += " and their sales"
    return words


def _report_dropped_competitors(batch: ImportBatch, files: Changes) -> None:
    """Stores and competitors may come in either order, so both imports say what they drop."""
    if batch.kind not in ("stores", "competitors") or not files:
        return
    inputs = batch.inputs.changed(files)
    try:
        shops = review(read_raw(inputs, "competitors").rows, inputs).shops
    except InputError:
        return  # the build will name the cause
    reasons = {OWN_STORE: "our own stores"}
    if batch.kind == "competitors":
        reasons["excluded_name"] = by_reader(
            "in excluded_names", "excluded by name in the settings"
        )
    for reason, words in reasons.items():
        if names := [shop.name or shop.id or "" for shop in shops if shop.dropped == reason]:
            batch.remark(
                reason,
                f"Left out of the competitors as {words}: {short_list(names)}."
                + by_reader(
                    " `candy competitors --dropped` lists them, and `candy competitors keep ID`"
                    " counts one after all."
                ),
            )
