"""Changing the files of a market folder, all of them or none.

The new files are laid out in a hidden folder, and one rename makes that the journal. From then on
the change counts as made: if the process dies, the next reader moves the rest into place.
"""

import shutil
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from candy_engine.errors import InputError
from candy_engine.wording import named
from warehouse.file_system import check_replaceable, explain, replace
from warehouse.market import history
from warehouse.market.history import Change
from warehouse.market.home import (
    IDS,
    MarketFolder,
    check_still_there,
    copy_market,
    find_market,
    lay_out,
)
from warehouse.market.lock import edit_lock
from warehouse.readers.text import decode

Changes = Mapping[str, bytes | None]
"""New contents by name within the folder, such as `snapshot/zones.parquet`. None deletes."""

_PENDING, _JOURNAL = ".draft", ".journal"


def write_files(folder: MarketFolder, changes: Changes) -> MarketFolder:
    """Make the changes and record them. A bundled market is first copied to `CANDY_HOME`."""
    try:
        with edit_lock(folder):
            check_still_there(folder := latest(folder))
            finish_edit(folder)
            # The ids that were given out stay given out, whatever is undone.
            before = {name: current_content(folder, name) for name in changes if name != IDS}
            changes = {**changes, **history.record_of(folder.path, Change.of(changes), before)}
            if folder.bundled:
                return copy_market(folder, folder.name, changes)
            _check_not_held(folder, changes)
            pending = folder.path / _PENDING
            shutil.rmtree(pending, ignore_errors=True)
            try:
                lay_out(pending / "new", {k: v for k, v in changes.items() if v is not None})
                lay_out(pending / "gone", {k: b"" for k, v in changes.items() if v is None})
                replace(pending, folder.path / _JOURNAL)
            finally:
                shutil.rmtree(pending, ignore_errors=True)
            finish_edit(folder)
            history.prune(folder.path)
    except OSError as error:
        raise InputError(f"Cannot write to {folder.path}: {explain(error)}.") from None
    return folder


def _check_not_held(folder: MarketFolder, changes: Changes) -> None:
    """A change left waiting for Excel to close would then wipe out what was saved in Excel."""
    for path in (path_of(folder, name) for name in changes):
        try:
            check_replaceable(path)
        except PermissionError as error:
            raise InputError(
                f"Cannot replace {path}: {explain(error)}. Nothing was changed."
            ) from None


def current_content(folder: MarketFolder, name: str) -> bytes | None:
    path = path_of(folder, name)
    return path.read_bytes() if path.is_file() else None


def latest(folder: MarketFolder) -> MarketFolder:
    """The folder itself, or the copy that a write has since made of a bundled one."""
    return find_market(folder.name) if folder.bundled else folder


def finish_edit(folder: MarketFolder) -> None:
    """Put in place whatever the journal still holds."""
    journal = folder.path / _JOURNAL
    if not journal.exists():
        return
    with edit_lock(folder):
        for part in ("new", "gone"):
            for file in sorted(path for path in (journal / part).rglob("*") if path.is_file()):
                target = path_of(folder, str(file.relative_to(journal / part)))
                try:
                    if part == "new":
                        target.parent.mkdir(parents=True, exist_ok=True)
                        replace(file, target)
                    else:
                        target.unlink(missing_ok=True)
                except OSError as error:
                    raise InputError(
                        f"Cannot replace {target}: {error.strerror}. If a spreadsheet has it"
                        " open, close it; the next command finishes the change."
                    ) from None
        shutil.rmtree(journal, ignore_errors=True)


def edited_settings(content: bytes, values: Mapping[str, object]) -> bytes:
    """market.toml with values set by dotted key, or removed by None. Comments are kept."""
    import tomlkit

    text = decode(content)
    document = tomlkit.parse(text)
    for key, value in values.items():
        *path, last = key.split(".")
        table: Any = document
        for step in path:
            if step not in table:
                inline = isinstance(table, tomlkit.items.InlineTable)
                table[step] = tomlkit.inline_table() if inline else tomlkit.table()
            if not isinstance(table := table[step], dict):
                raise InputError(
                    f"{step!r} is a value in {named('market.toml')}, so {key!r} cannot be set."
                )
        if value is None:
            table.pop(last, None)
        else:
            table[last] = _one_line_each(value)
    edited = tomlkit.dumps(document)
    tomllib.loads(edited)  # what could not be read back must not be written
    return edited.encode()


def _one_line_each(value: object) -> object:
    """A list of tables takes a line for each table, and not one for each key."""
    import tomlkit

    if isinstance(value, dict):
        return {key: _one_line_each(item) for key, item in value.items()}
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        lines = tomlkit.array().multiline(True)
        for item in value:
            (line := tomlkit.inline_table()).update(item)
            lines.append(line)
        return lines
    return value


def path_of(folder: MarketFolder, name: str) -> Path:
    """The file of that name in any letter case, since `Stores.CSV` is read as `stores.csv`."""
    path = folder.path / name
    if not path.parent.is_dir():
        return path
    # Names are compared as text, since Windows finds either spelling and would save the new one.
    same = [other for other in path.parent.iterdir() if other.name.lower() == path.name.lower()]
    return min(same, key=lambda other: other.name != path.name, default=path)
