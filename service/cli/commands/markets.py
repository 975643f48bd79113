"""`candy market`"""

from functools import partial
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
    check_new_name,
    copy_market,
    find_market,
    market_names,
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
    stores: Path | None = None,
    counties: str | None = None,
    states: str | None = None,
    around: str | None = None,
    km: float | None = None,
    us: Annotated[bool, Parameter(negative="")] = False,
    source: Annotated[str | None, Parameter(name="--from")] = None,
    zones: Path | None = None,
    trade: str | None = None,
    flags: FileFlags = NO_FILE_FLAGS,
    json: Json = False,
) -> None:
    """Make a market: around your stores, of any US area, from zones of your own, or as a copy.

    None of these needs a network.

    Parameters
    ----------
    name
        The new market's name.
    stores
        A file of your stores, which are imported. Alone, it makes the area the counties among them.
    counties
        US counties by FIPS code or by name, such as 08031,08005 or "Denver, Arapahoe, CO".
    states
        US states by name or postal code, such as "Iowa, NE".
    around
        A town, a ZIP code or LAT,LON, such as "Boise, ID".
    km
        How far the area runs from --around (default 50), or past your stores (default 20).
    us
        The whole country.
    source
        The market to copy, by name or folder.
    zones
        A file of the places where demand lives: points or shapes, with demand, households or pop.
    trade
        The settings to start from: blank (the default), candy or coffee.
    """
    from service.features.market import creation
    from service.features.market.presenter import market_as_made

    wanted = creation.Area(counties=counties, states=states, around=around, km=km, us=us)
    if [bool(stores) or wanted.is_named, zones is not None, source is not None].count(True) != 1:
        raise InputError(
            "Give --stores FILE, an area (--counties, --states, --around or --us) or both;"
            " or else one of --zones FILE and --from MARKET."
        )
    if km is not None and around is None and (wanted.is_named or not stores):
        raise InputError("--km goes with --around, or with --stores where no area is named.")
    if flags != NO_FILE_FLAGS and not (stores or zones):
        raise InputError("File options go with --stores or --zones, as nothing else reads a file.")
    check_new_name(name)
    if source is not None:
        _copy(source, name, trade, json=json)
        return

    report = None
    blank = creation.starting_files(name, trade or "blank")
    if zones:
        report = flags.reviewed(batch := flags.read("zones", zones, blank), json=json)
        files = creation.files_of_zones(batch)
    elif stores:
        batch = creation.read_stores(partial(flags.read, "stores", stores), blank, wanted)
        report = flags.reviewed(batch, json=json)
        files = creation.files_of_stores(batch)
    else:
        files = creation.in_area(blank, wanted).files
    made = creation.make_market(name, files)
    if json and report:
        show_outcome(report, made.folder, counties=made.counties)
    elif json:
        show_json({"folder": str(made.folder.path), "counties": made.counties})
    else:
        show("\n" * bool(report) + f"Made {made.folder.path}", "bold", wrap=False)
        show_blocks(market_as_made(made))


def _copy(source: str, name: str, trade: str | None, *, json: bool) -> None:
    if trade:
        raise InputError("--from copies a market whole, so it takes no --trade or file options.")
    folder = copy_market(find_market(source), name)
    if json:
        show_json({"folder": str(folder.path)})
    else:
        show(f"Made {folder.path}\nEdit its files, then run: candy plan --market {name}")
