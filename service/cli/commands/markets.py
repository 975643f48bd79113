"""`candy market`"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from candy_engine.errors import InputError
from service.cli.app import app
from service.cli.file_flags import NO_FILE_FLAGS, FileFlags, show_outcome
from service.cli.options import Json
from service.cli.output import show, show_blocks, show_json
from service.core.presentation import Table
from warehouse.market.home import (
    SETTINGS_FILE,
    check_new_name,
    copy_market,
    find_market,
    market_names,
    new_market,
)


@app["market"].command(name="list")
def list_markets(*, json: Json = False) -> None:
    """The markets that can be named, and their folders."""
    folders = [find_market(name) for name in market_names()]
    if json:
        show_json([{"name": f.name, "folder": str(f.path), "bundled": f.bundled} for f in folders])
    else:
        rows = [
            {"Market": f.name, "Folder": "bundled" if f.bundled else str(f.path)} for f in folders
        ]
        show_blocks([Table("", rows)])


@app["market"].command
def new(
    name: str,
    /,
    *,
    counties: str | None = None,
    source: Annotated[str | None, Parameter(name="--from")] = None,
    zones: Path | None = None,
    trade: str | None = None,
    flags: FileFlags = NO_FILE_FLAGS,
    json: Json = False,
) -> None:
    """Make a market of your own, from counties, from a file of zones, or as a copy of another.

    Parameters
    ----------
    name
        The new market's name.
    counties
        US counties by FIPS code or by name, such as 08031,08005 or "Denver, Arapahoe, CO".
    source
        The market to copy, by name or folder.
    zones
        A file of the places where demand lives: points or shapes, with demand, households or pop.
    trade
        The settings to start from: blank (the default), candy or coffee.
    """
    if [counties, zones, source].count(None) != 2:
        raise InputError("Give one of --counties LIST, --zones FILE and --from MARKET.")
    check_new_name(name)
    if counties is not None:
        if flags != NO_FILE_FLAGS:
            raise InputError("--counties reads no file, so it takes no file options.")
        _from_counties(name, counties, trade or "blank", json=json)
        return
    if zones is not None:
        _from_zones(name, zones, trade or "blank", flags, json=json)
        return
    if trade or flags != NO_FILE_FLAGS:
        raise InputError("--from copies a market whole, so it takes no --trade or file options.")
    folder = copy_market(find_market(source), name)
    if json:
        show_json({"folder": str(folder.path)})
    else:
        show(f"Made {folder.path}\nEdit its files, then run: candy plan --market {name}")


def _from_counties(name: str, counties: str, trade: str, *, json: bool) -> None:
    from warehouse.market.edits import edited_settings
    from warehouse.market.source_settings import ACS_YEAR
    from warehouse.market.templates import settings_for
    from warehouse.sources.counties import resolve_counties

    settings, codes = settings_for(trade, name), resolve_counties(counties, ACS_YEAR)
    folder = new_market(name, {SETTINGS_FILE: edited_settings(settings, {"area.counties": codes})})
    if json:
        show_json({"folder": str(folder.path), "counties": codes})
    else:
        show(f"Made {folder.path} for the counties {', '.join(codes)}.", "bold", wrap=False)
        show(f"Check [competitors] in its market.toml. Next: candy build --live --market {name}")


def _from_zones(name: str, file: Path, trade: str, flags: FileFlags, *, json: bool) -> None:
    from service.features.market.imports import market_of_zones
    from warehouse.market.inputs import Inputs
    from warehouse.market.templates import settings_for

    batch = flags.read("zones", file, Inputs({SETTINGS_FILE: settings_for(trade, name)}))
    report = flags.reviewed(batch, json=json)
    folder = market_of_zones(name, batch)
    if json:
        show_outcome(report, folder)
    else:
        show(f"\nMade {folder.path} with {report.good_rows:,} zones.", "bold", wrap=False)
        show(f"Put your costs in its market.toml. Next: candy import stores FILE --market {name}")
