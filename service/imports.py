"""Putting an imported table into a market, or making a market of one: wholly, or not at all."""

import shutil
import tempfile
from pathlib import Path

from candy_engine.errors import InputError
from service.builds import change_market
from warehouse.edits import Changes, write_files
from warehouse.home import MarketFolder, lay_out, new_market
from warehouse.imports.draft import Draft
from warehouse.imports.storing import table_file
from warehouse.lock import build_lock


def save_import(draft: Draft, folder: MarketFolder, changes: Changes) -> MarketFolder:
    """Write the changes if the market builds with them, and return where it now lives."""
    if draft.inputs.changed(changes).files == draft.inputs.files:
        return write_files(folder, changes)  # nothing that a build reads
    try:
        return change_market(folder, changes).folder
    except InputError as error:
        advice = ""
        if draft.kind == "centers" and "unknown center" in str(error):
            advice = "\nImport those rows without their centers first, with --column dc=."
        raise InputError(
            f"Nothing was changed, since the market does not build with these {draft.kind}:"
            f"\n{error}{advice}"
        ) from None


def market_of_zones(name: str, zones: Draft) -> MarketFolder:
    """A new market, from the settings that the zones were read with. It appears once it builds."""
    files = zones.inputs.files | table_file(zones)
    with tempfile.TemporaryDirectory() as scratch:
        trial = MarketFolder(name, Path(scratch) / "market", Path(scratch) / "trial.duckdb")
        lay_out(trial.path, files)
        change_market(trial, {})
        folder = new_market(name, files)
        with build_lock(folder):  # the trial's warehouse saves the first command a build
            shutil.move(trial.warehouse, folder.warehouse)
    return folder
