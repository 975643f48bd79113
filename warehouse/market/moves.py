"""Renaming, deleting and restoring a market. Each is one rename of its folder.

A deleted market waits in `CANDY_HOME/deleted/`, under a number that is never given out again.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from pydantic import BaseModel, ValidationError

from candy_engine.errors import InputError, unknown
from warehouse.file_system import explain, replace
from warehouse.market.edits import (
    current_content,
    edited_settings,
    finish_edit,
    latest,
    write_files,
)
from warehouse.market.history import Change
from warehouse.market.home import (
    BUNDLED,
    SETTINGS_FILE,
    MarketFolder,
    check_new_name,
    choose_market,
    find_market,
    folder_name,
    forget_choice,
    home,
    lay_out,
    market_names,
    saved_choice,
)
from warehouse.market.lock import build_lock, edit_lock, names_lock
from warehouse.market.settings import parse_settings

_RECORD, _MARKET = "deleted.json", "market"
_DEFAULT = "CANDY_MARKET"


class Deleted(BaseModel):
    number: int
    name: str
    time: datetime
    was_default: bool


def rename(folder: MarketFolder, name: str, title: str) -> MarketFolder:
    with _held(folder, "renamed") as folder:
        if name == folder.name:
            return folder
        _check_free(name, but=folder.name)
        is_saved, is_set = _defaults_naming(folder)
        _move(_place_of(folder.name), _place_of(name))
        _forget_warehouse(folder)
        renamed = find_market(name)
        if is_saved:
            choose_market(renamed)
        if is_set:  # a server fixes its default there when it starts
            os.environ[_DEFAULT] = name
    _retitle(renamed, folder.name, title)
    return renamed


def delete(folder: MarketFolder) -> Deleted:
    with _held(folder, "deleted") as folder:
        is_saved, is_set = _defaults_naming(folder)
        number = max((int(path.name) for path in _numbered()), default=0) + 1
        now = datetime.now(UTC).replace(microsecond=0)
        record = Deleted(number=number, name=folder.name, time=now, was_default=is_saved)
        lay_out(_bin_of(number), {_RECORD: record.model_dump_json(indent=2).encode()})
        _move(_place_of(folder.name), _bin_of(number) / _MARKET)
        _forget_warehouse(folder)
        if folder.name not in market_names():  # or else the example of that name takes over
            if is_saved:
                forget_choice()
            if is_set:
                del os.environ[_DEFAULT]
    return record


def deleted() -> list[Deleted]:
    """The last first. One whose record is damaged is still listed."""
    found = []
    for path in _numbered():
        if not (path / _MARKET).is_dir():
            continue
        try:
            record = Deleted.model_validate_json((path / _RECORD).read_bytes())
        except (OSError, ValidationError):
            time = datetime.fromtimestamp(path.stat().st_mtime, UTC)
            record = Deleted(number=0, name="unnamed", time=time, was_default=False)
        found.append(record.model_copy(update={"number": int(path.name)}))
    return sorted(found, key=lambda one: -one.number)


def restore(former: str, number: int | None, name: str | None) -> MarketFolder:
    with names_lock():
        waiting = deleted()
        namesakes = [one for one in waiting if one.name == former]
        record = next((one for one in namesakes if number in (None, one.number)), None)
        if not record and (number or not waiting):
            raise InputError(f"{former} is not among the deleted markets. It may be back already.")
        if not record:
            raise unknown("deleted market", former, dict.fromkeys(one.name for one in waiting))
        if name and name != former:
            _check_free(name)
        check_new_name(name := name or _free_name(former))
        _move(_bin_of(record.number) / _MARKET, _place_of(name))
        folder = find_market(name)
        if record.was_default and not saved_choice():
            choose_market(folder)
    return folder


@contextmanager
def _held(folder: MarketFolder, done: str) -> Iterator[MarketFolder]:
    with build_lock(folder), names_lock(), edit_lock(folder):
        if (folder := latest(folder)).bundled:
            raise InputError(f"{folder.name} is an example, which cannot be {done}.")
        if _place_of(folder.name).resolve() != folder.path:
            raise InputError(f"{folder.name} is a folder of your own, so it is {done} like one.")
        finish_edit(folder)
        yield folder


def _check_free(name: str, but: str = "") -> None:
    """Whatever the letter case, as the folder may be copied to a system that ignores it."""
    for other in market_names():
        if other.casefold() == name.casefold() and other != but:
            what = "an example" if (BUNDLED / other).is_dir() else "a market"
            raise InputError(f"There is {what} named {other} already. Choose another name.")
    if name.casefold() != but.casefold() or not but:
        check_new_name(name)


def _free_name(name: str) -> str:
    taken = {path.name.casefold() for path in (home() / "markets").glob("*")}
    others = (f"{name[:48]}-restored{f'-{n}' * (n > 1)}" for n in count(1))
    return (
        next(one for one in others if one.casefold() not in taken)
        if name.casefold() in taken
        else name
    )


def _defaults_naming(folder: MarketFolder) -> tuple[bool, bool]:
    def names_it(choice: str | None) -> bool:
        with suppress(InputError):
            return bool(choice) and find_market(choice).path == folder.path
        return False

    return names_it(saved_choice()), names_it(os.environ.get(_DEFAULT))


def _move(source: Path, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        replace(source, target)
    except OSError as error:
        raise InputError(
            f"The market cannot be moved: {explain(error)}. Nothing was changed."
        ) from None


def _forget_warehouse(folder: MarketFolder) -> None:
    """It holds the market's name, so the next use builds another. An open one does no harm."""
    for file in (folder.warehouse, folder.standby):
        with suppress(OSError):
            file.unlink()


def _retitle(folder: MarketFolder, former: str, title: str) -> None:
    """A new market's title is its name, which reports would otherwise go on showing."""
    with suppress(InputError), build_lock(folder):
        content = current_content(folder, SETTINGS_FILE) or b""
        if folder_name(parse_settings(content).title) == former:
            titled = {SETTINGS_FILE: edited_settings(content, {"title": title})}
            write_files(folder, Change(titled, f"Set the title to {title}"))


def _place_of(name: str) -> Path:
    return home() / "markets" / name


def _bin_of(number: int) -> Path:
    return home() / "deleted" / f"{number:06}"


def _numbered() -> list[Path]:
    return [path for path in (home() / "deleted").glob("*") if path.name.isdecimal()]
