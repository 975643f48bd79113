"""The record of a market's changes, each with the files as they were before it.

It lies in the market's `.history/`, so that one rename makes a change and its record together.
"""

import hashlib
import shutil
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from candy_engine.wording import by_reader, exact, joined, named, plain

FOLDER = ".history"
MOST_CHANGES = 100
MOST_BYTES = 1_000_000_000
_RECORD = "change.json"
# Earlier files may hold sales or licensed vectors, and git keeps a history of its own.
_IGNORED = {f"{FOLDER}/.gitignore": b"*\n"}


class Change(dict[str, bytes | None]):
    """New contents by name within the folder, None to delete, and what to call the change."""

    def __init__(
        self, files: Mapping[str, bytes | None], summary: str = "", undoes: int | None = None
    ) -> None:
        super().__init__(files)
        self.summary, self.undoes = summary, undoes

    @classmethod
    def of(cls, files: Mapping[str, bytes | None]) -> "Change":
        return cls(files, files.summary, files.undoes) if isinstance(files, cls) else cls(files)


class Entry(BaseModel):
    number: int
    time: datetime
    summary: str
    undoes: int | None
    before: dict[str, str | None]
    """Each file's digest, or None where there was no such file."""
    after: dict[str, str | None]
    plain_summary: str | None = None
    """The summary as a page words it."""

    @property
    def said(self) -> str:
        return by_reader(self.summary, self.plain_summary or self.summary)

    def saved_copy(self, name: str) -> str:
        """Where the market's folder keeps that file as it was."""
        return f"{_folder_of(self.number)}/before/{name}"


def digest(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


def record_of(root: Path, change: Change, before: Mapping[str, bytes | None]) -> dict[str, bytes]:
    """The files that record a change, given what it replaces. Empty, if it alters nothing."""
    altered = [name for name in before if change[name] != before[name]]
    if not altered and change.undoes is None:
        return {}
    summary = change.summary or "Changed " + joined(", ", map(named, altered))
    entry = Entry(
        number=max((int(path.name) for path in _folders(root)), default=0) + 1,
        time=datetime.now(UTC).replace(microsecond=0),
        summary=exact(summary),
        plain_summary=plain(summary),
        undoes=change.undoes,
        before={name: digest(before[name]) for name in altered},
        after={name: digest(change[name]) for name in altered},
    )
    copies = {entry.saved_copy(name): old for name in altered if (old := before[name]) is not None}
    record = {f"{_folder_of(entry.number)}/{_RECORD}": entry.model_dump_json(indent=2).encode()}
    return _IGNORED | copies | record


def entries(root: Path) -> Iterator[Entry]:
    """The newest first. A damaged record hides no other."""
    for folder in _folders(root):
        try:
            yield Entry.model_validate_json((folder / _RECORD).read_bytes())
        except (OSError, ValidationError):
            continue


def prune(root: Path) -> None:
    """Forget the oldest changes past the limits. The last one is always kept."""
    size = 0
    for position, folder in enumerate(_folders(root)):
        size += sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
        if position and (position >= MOST_CHANGES or size > MOST_BYTES):
            shutil.rmtree(folder, ignore_errors=True)


def _folder_of(number: int) -> str:
    return f"{FOLDER}/{number:06}"


def _folders(root: Path) -> list[Path]:
    numbered = (path for path in (root / FOLDER).glob("*") if path.name.isdecimal())
    return sorted(numbered, key=lambda path: -int(path.name))
