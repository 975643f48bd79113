"""Making a new market: of a US area, around a chain's stores, or from a file of zones."""

import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from candy_engine.errors import InputError, check_range
from candy_engine.wording import by_reader
from service.core.builds import change_market
from warehouse.build.published import Build
from warehouse.imports.batch import ImportBatch
from warehouse.imports.storing import table_file
from warehouse.market.area_settings import MOST_KM
from warehouse.market.edits import edited_settings
from warehouse.market.home import (
    SETTINGS_FILE,
    MarketFolder,
    check_new_name,
    folder_name,
    lay_out,
    market_names,
    new_market,
)
from warehouse.market.inputs import Inputs
from warehouse.market.lock import build_lock
from warehouse.market.templates import settings_for
from warehouse.national import tables
from warehouse.national.area import AROUND_STORES_KM, area_counties, counties_around
from warehouse.national.counties import resolve_counties
from warehouse.national.places import find_place
from warehouse.national.states import PUERTO_RICO, resolve_states
from warehouse.tables.zones.buffer import has_buffer

_AROUND_KM = 50.0


@dataclass(frozen=True, kw_only=True)
class Area:
    """An area as the user typed it."""

    counties: str | None = None
    states: str | None = None
    around: str | None = None
    km: float | None = None
    us: bool = False

    @property
    def is_named(self) -> bool:
        return self.us or any(
            text is not None for text in (self.counties, self.states, self.around)
        )

    def radius(self, default: float) -> float:
        km = default if self.km is None else self.km
        check_range(by_reader("--km", "The radius in km"), km, 0.1, MOST_KM)
        return km


class NewMarket(NamedTuple):
    folder: MarketFolder
    counties: list[str]
    build: Build | None
    """None where only a live build can give it zones."""


def free_name(typed: str) -> str:
    """The folder's name for a new market that a person has named.

    No two markets differ only in case, and none takes the place of a bundled example.
    """
    name = folder_name(typed)
    if name.casefold() in map(str.casefold, market_names()):
        raise InputError(f"A market named {typed.strip()!r} exists already. Choose another name.")
    check_new_name(name)
    return name


def starting_files(title: str, trade: str) -> Inputs:
    return Inputs({SETTINGS_FILE: settings_for(trade, title)})


def in_area(inputs: Inputs, area: Area) -> Inputs:
    values: dict[str, object] = {"area.us": area.us or None}
    if area.counties is not None:
        values["area.counties"] = resolve_counties(area.counties)
    if area.states is not None:
        values["area.states"] = resolve_states(area.states)
    if area.around is not None:
        place = find_place(area.around)
        circle = {"lon": place.lon, "lat": place.lat, "km": area.radius(_AROUND_KM)}
        values |= {f"area.around.{key}": value for key, value in circle.items()}
    return _with_settings(inputs, values | _national_references())


def read_stores(read: Callable[[Inputs], ImportBatch], blank: Inputs, area: Area) -> ImportBatch:
    """The stores, read for a market of the area, or else for one that is made around them."""
    if area.is_named and _has_bundled_tracts(named := in_area(blank, area)):
        return read(named)
    # Against the whole country, a lost minus sign or a swapped pair shows.
    batch = read(in_area(blank, Area(us=True)))
    if batch.good.is_empty():
        return batch
    if not area.is_named:
        points = batch.good.select("lon", "lat").to_numpy()
        area = Area(counties=",".join(counties_around(points, area.radius(AROUND_STORES_KM))))
    return replace(batch, inputs=in_area(blank, area))


def files_of_stores(stores: ImportBatch) -> dict[str, bytes]:
    return stores.inputs.files | table_file(stores)


def files_of_zones(zones: ImportBatch) -> dict[str, bytes]:
    inputs = zones.inputs
    if has_buffer(inputs.settings, zones.good):
        inputs = _with_settings(inputs, _national_references())
    return inputs.files | table_file(zones)


def make_market(name: str, files: Mapping[str, bytes]) -> NewMarket:
    """The market appears only once it builds, unless all its tracts are yet to be fetched."""
    inputs = Inputs(dict(files))
    counties = area_counties(inputs.settings.area)
    if counties and not _has_bundled_tracts(inputs):
        return NewMarket(new_market(name, files), counties, None)
    with tempfile.TemporaryDirectory() as scratch:
        trial = MarketFolder(name, Path(scratch) / "market", Path(scratch) / "trial.duckdb")
        lay_out(trial.path, files)
        build = change_market(trial, {})
        folder = new_market(name, files)
        with build_lock(folder):  # the trial's warehouse saves the first command a build
            shutil.move(trial.warehouse, folder.warehouse)
    return NewMarket(folder, counties, build)


def _has_bundled_tracts(inputs: Inputs) -> bool:
    return not all(code.startswith(PUERTO_RICO) for code in area_counties(inputs.settings.area))


def _national_references() -> dict[str, object]:
    """They are written out, so that a zone's demand depends on no market's extent or bundle."""
    figures = pl.col("median_income").median(), pl.col("child_share").mean()
    typical = tables.tracts().select(figures).row(0, named=True)
    return {
        "trade.reference_income": round(typical["median_income"]),
        "trade.reference_child_share": round(typical["child_share"], 4),
    }


def _with_settings(inputs: Inputs, values: Mapping[str, object]) -> Inputs:
    return inputs.changed({SETTINGS_FILE: edited_settings(inputs.files[SETTINGS_FILE], values)})
