"""Saved scenarios: a JSON file for each, in the market folder's `scenarios/`.

No build reads them. A name is the user's text, so it is kept inside the file and never
becomes a path.
"""

import json
import re
import unicodedata
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from candy_engine.errors import InputError, unknown
from candy_engine.wording import by_reader
from warehouse.file_system import WINDOWS_DEVICE
from warehouse.market.checked import Checked
from warehouse.market.edits import latest, write_files
from warehouse.market.history import Change
from warehouse.market.home import MarketFolder
from warehouse.market.lock import edit_lock
from warehouse.readers.text import decode, read_file

FORMAT = 1
FOLDER = "scenarios"
NAME_CHARACTERS = 100
MOST_SCENARIOS = 500


class _Content(Checked):
    format: int
    name: str | None = None
    note: str | None = None
    arguments: dict[str, Any] = {}  # noqa: RUF012 - pydantic copies it


@dataclass(frozen=True)
class SavedScenario:
    name: str
    file: str
    """Its path within the market folder."""
    note: str | None
    arguments: dict[str, Any]
    damage: str | None = None
    """Why the file cannot be read. It then goes by its file's name."""


def read_scenarios(folder: MarketFolder) -> list[SavedScenario]:
    """All of them, by name. A damaged file hides no other."""
    files = [
        path
        for path in sorted((folder.path / FOLDER).glob("[!.]*"))
        if path.suffix.lower() == ".json" and path.is_file()
    ]
    return sorted(map(_read, files), key=lambda one: _key(one.name))


def find_scenario(folder: MarketFolder, name: str) -> SavedScenario:
    """The scenario of that name, in whatever letter case it was typed."""
    saved = read_scenarios(folder)
    if found := _named(saved, name):
        return found
    raise unknown("scenario", name, [one.name for one in saved])


def replaced_by(folder: MarketFolder, name: str, *, overwrite: bool) -> SavedScenario | None:
    """The scenario that this name would replace. A name that cannot be used is refused."""
    if not 0 < len(_tidy(name)) <= NAME_CHARACTERS:
        raise InputError(f"A scenario's name takes 1 to {NAME_CHARACTERS} characters.")
    saved = read_scenarios(folder)
    if (before := _named(saved, name)) and not overwrite:
        raise InputError(
            f"The scenario {before.name!r} exists already. Choose another name, or "
            + by_reader(
                "replace it with --overwrite (in an operation, overwrite: true).", "replace it."
            )
        )
    if not before and len(saved) >= MOST_SCENARIOS:
        raise InputError(f"A market keeps at most {MOST_SCENARIOS} scenarios. Delete one.")
    return before


def write_scenario(
    folder: MarketFolder, name: str, note: str | None, arguments: dict[str, Any], *, overwrite: bool
) -> SavedScenario:
    name = _tidy(name)
    with edit_lock(folder):
        folder = latest(folder)
        before = replaced_by(folder, name, overwrite=overwrite)
        file = before.file if before else _free_file(folder, name)
        note = before.note if before and note is None else note or None
        content = {"format": FORMAT, "name": name, "note": note, "arguments": arguments}
        text = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
        summary = f"{'Replaced' if before else 'Saved'} the scenario {name!r}"
        write_files(folder, Change({file: text.encode()}, summary))
    return SavedScenario(name, file, note, arguments)


def erase_scenario(folder: MarketFolder, name: str) -> SavedScenario:
    with edit_lock(folder):
        folder = latest(folder)
        saved = find_scenario(folder, name)
        write_files(folder, Change({saved.file: None}, f"Deleted the scenario {saved.name!r}"))
    return saved


def _read(path: Path) -> SavedScenario:
    file = f"{FOLDER}/{path.name}"
    try:
        content = _parse(decode(read_file(path)))
    except InputError as error:
        return SavedScenario(path.stem, file, None, {}, damage=str(error))
    name = _tidy(content.name or "") or path.stem
    return SavedScenario(name, file, content.note, content.arguments)


def _parse(text: str) -> _Content:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not valid JSON: {error}.") from None
    if not isinstance(found, dict):
        raise InputError("It should hold a JSON object.")
    if found.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"It has format {found['format']!r:.20}, and this release reads format {FORMAT}."
        )
    return _Content.parse(found)


def _named(saved: list[SavedScenario], name: str) -> SavedScenario | None:
    found = [one for one in saved if _key(one.name) == _key(name)]
    if len(found) > 1:
        raise InputError(
            by_reader(f"{found[0].file} and {found[1].file} both", "Two of the market's files")
            + f" hold a scenario named {found[0].name!r}. Change the name in one of them."
        )
    return found[0] if found else None


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _key(name: str) -> str:
    return _tidy(name).casefold()


def _free_file(folder: MarketFolder, name: str) -> str:
    """A file name that recalls the scenario's, and that every file system takes."""
    unaccented = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    stem = "-".join(re.findall("[a-z0-9]+", unaccented))[:48]
    if not stem or WINDOWS_DEVICE.fullmatch(stem):
        stem = f"scenario-{stem}".rstrip("-")
    taken = {path.name.lower() for path in (folder.path / FOLDER).glob("*")}
    names = (f"{stem}{f'-{n}' * (n > 1)}.json" for n in count(1))
    return f"{FOLDER}/{next(one for one in names if one not in taken)}"
