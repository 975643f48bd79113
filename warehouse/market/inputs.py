"""The files that a build reads, taken from the market folder all at once."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache
from pathlib import Path

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.market.edits import Changes, finish_edit
from warehouse.market.home import IDS, SETTINGS_FILE, MarketFolder, check_still_there
from warehouse.market.settings import Settings, parse_settings
from warehouse.market.travel_settings import TravelSettings, map_identity
from warehouse.readers.text import read_file
from warehouse.sql_files import SQL

# Raise this when a change outside sql/ alters what a build writes; older warehouses then rebuild.
SCHEMA = 5
CAPACITY_OPTIONS = "capacity_options.csv"
CATALOG = "snapshot/snapshot.json"
CORRECTIONS = "corrections.csv"
CUSTOMERS = "customers.csv"
HISTORY = "history.parquet"
MATRIX = "travel.csv"
STOCK = "stock.csv"
SUPPLIERS = "suppliers.csv"
TERRITORIES = "territories.csv"
READY_MADE_CELLS = "snapshot/hexes.parquet"  # lets a market be screened without zones
EXTRACTS = ("blocks", "other_places", "margins")  # only a live build gives these
KINDS = ("zones", "competitors", "stores", "centers", "candidates")
_TABLE_ENDINGS = ("csv", "tsv", "txt", "xls", "xlsx", "parquet", "geojson")
_FILES = (
    SETTINGS_FILE,
    IDS,
    CAPACITY_OPTIONS,
    CATALOG,
    CORRECTIONS,
    CUSTOMERS,
    HISTORY,
    MATRIX,
    STOCK,
    SUPPLIERS,
    TERRITORIES,
    READY_MADE_CELLS,
    *(f"{kind}.csv" for kind in KINDS),
    *(f"snapshot/{kind}.parquet" for kind in ("zones", "competitors", "corrected", *EXTRACTS)),
)


@dataclass(frozen=True)
class Inputs:
    """File contents by name. A build works from these, so edits made meanwhile cannot mix in."""

    files: dict[str, bytes]
    road_map: bytes = b""
    """Tells one `.osm.pbf` from another, where trips are routed on one. It is too big to hold."""

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(_schema_and_sql() + self.road_map)
        for name, content in sorted(self.files.items()):
            digest.update(f"{name}:{len(content)}:".encode())
            digest.update(content)
        return digest.hexdigest()

    @cached_property
    def settings(self) -> Settings:
        return parse_settings(self.files.get(SETTINGS_FILE, b""))

    def changed(self, changes: Changes) -> "Inputs":
        """What a build would read once the changes were written."""
        files = {**self.files, **{name: changes[name] for name in changes if name in _FILES}}
        kept = {name: content for name, content in files.items() if content is not None}
        return Inputs(kept, self.road_map)

    def snapshot(self, kind: str) -> tuple[bytes, list[dict[str, str]]] | None:
        """A source extract that matches its checksum, with the credits for it."""
        name = f"{kind}.parquet"
        content = self.files.get(f"snapshot/{name}")
        try:
            entry = json.loads(self.files.get(CATALOG, b"{}")).get(name)
            if entry is None and content is None:
                return None
            if entry and content and hashlib.sha256(content).hexdigest() == entry["sha256"]:
                keys = ("code", "vintage", "credit")
                return content, [{key: str(one[key]) for key in keys} for one in entry["sources"]]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(
                by_reader(
                    f"{CATALOG} is damaged.", "The record of the fetched public data is damaged."
                )
                + " Restore it from a copy."
            ) from None
        own = (
            by_reader(f"; to use figures of your own, put them in {kind}.csv")
            if kind in KINDS
            else ""
        )
        raise InputError(
            by_reader(
                f"snapshot/{name} is missing or does not match its checksum in {CATALOG}. Restore"
                f" it from a copy, or fetch it with `candy build --live`{own}.",
                "The fetched public data is missing or damaged. Restore it from a copy, or fetch"
                " it again.",
            )
        )


def read_inputs(folder: MarketFolder) -> Inputs:
    files = {name: read_file(path) for name, path in _present(folder)}
    return Inputs(files, b"".join(repr(map_identity(file)).encode() for file in _road_maps(folder)))


def is_market_file(path: Path) -> bool:
    """Whether a market reads this file."""
    for root in path.parents[:2]:
        if path.relative_to(root).as_posix().lower() in _FILES:
            return (root / SETTINGS_FILE).is_file()
    return False


def change_stamp(folder: MarketFolder) -> tuple[object, ...]:
    """A value that is cheap to get, and changes whenever an input or the warehouse does."""
    stats = [path.stat() for path in (*(path for _, path in _present(folder)), *_road_maps(folder))]
    with suppress(FileNotFoundError):
        stats.append(folder.latest_warehouse.stat())
    return folder.path, *((s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in stats)


def _road_maps(folder: MarketFolder) -> list[Path]:
    """The `.osm.pbf` that trips are routed on, if there is one."""
    with suppress(InputError, OSError):  # the build says what is wrong with the settings
        travel = _travel_settings((folder.path / SETTINGS_FILE).read_bytes())
        if (
            travel.chosen(has_matrix=False) == "pbf"
            and (file := travel.map_in(folder.path)).is_file()
        ):
            return [file]
    return []


@lru_cache(maxsize=16)  # every request asks
def _travel_settings(content: bytes) -> TravelSettings:
    return parse_settings(content).travel


def _present(folder: MarketFolder) -> list[tuple[str, Path]]:
    check_still_there(folder)
    finish_edit(folder)
    # `Stores.CSV` is found on Windows and macOS, so it must be on Linux too.
    found = {name.lower(): name for name in sorted(os.listdir(folder.path))}  # noqa: PTH208
    for name, stored in found.items():
        if (meant := _table_meant_by(name)) and f"{meant}.csv" not in found:
            raise InputError(
                f"{stored} would not be read. "
                + by_reader(
                    f"Save it as CSV named {meant}.csv, or move it out of the market's folder and"
                    " load it with `candy import`.",
                    "Move it out of the market's folder, and load it as any other file.",
                )
            )
    # Every request comes here, so the system is not asked about files that the listing lacks.
    listed = (name for name in _FILES if name.partition("/")[0] in found)
    paths = ((name, folder.path / found.get(name, name)) for name in listed)
    return [(name, path) for name, path in paths if path.is_file()]


@lru_cache(maxsize=1024)
def _table_meant_by(file_name: str) -> str | None:
    stem, _, ending = file_name.partition(".")
    known = (*KINDS, "corrections", "travel") if ending.endswith(_TABLE_ENDINGS) else ()
    return next(iter(get_close_matches(stem, known, 1, 0.85)), None)


@cache
def _schema_and_sql() -> bytes:
    files = sorted(file for file in SQL.glob("*/*.sql") if file.parent.name != "queries")
    return f"schema {SCHEMA}\n".encode() + b"".join(file.read_bytes() for file in files)
