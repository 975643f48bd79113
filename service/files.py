"""Writing a file that a user named: whole or not at all, and over another only when asked."""

import os
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from candy_engine.errors import InputError


def note_input(path: Path) -> Path:
    return path.expanduser()


@dataclass(frozen=True)
class Target:
    path: Path
    overwrite: bool

    @classmethod
    def checked(cls, name: str | Path, suffixes: Collection[str], *, overwrite: bool) -> "Target":
        """Find out now whether the file can be written, before any slow work."""
        try:
            target = cls(Path(name).expanduser().absolute(), overwrite)
            target._check(suffixes)
        except InputError:
            raise
        except (OSError, RuntimeError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"{str(name)[:80]!r} cannot name a file: {reason}.") from None
        return target

    def write(self, content: bytes) -> None:
        # Where nothing may be replaced, creating the file itself is what settles a race.
        scratch = self.path.with_name(f".candy-{secrets.token_hex(6)}")
        first = scratch if self.overwrite else self.path
        try:
            file = first.open("xb")
            try:
                with file:
                    file.write(content)
                if self.overwrite:
                    scratch.replace(self.path)
            except BaseException:
                first.unlink()
                raise
        except FileExistsError:
            raise self._taken() from None
        except OSError as error:
            raise InputError(f"Cannot write {self.path}: {error.strerror}.") from None

    def _check(self, suffixes: Collection[str]) -> None:
        path = self.path
        if path.suffix.lower() not in suffixes:
            raise InputError(f"{path.name[:80]!r} should end in {' or '.join(suffixes)}.")
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
        if not os.access(path.parent, os.W_OK):
            raise InputError(f"Cannot write {path}: its folder is read-only.")
        try:
            path.lstat()
        except FileNotFoundError:
            return
        if path.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder.")
        if not self.overwrite:
            raise self._taken()

    def _taken(self) -> InputError:
        return InputError(
            f"{self.path} exists already. Choose another name, or replace it with --overwrite"
            " (in an operation, overwrite: true)."
        )


def page_target(path: str | None, prefix: str, *, overwrite: bool) -> Target:
    """Where a page goes. With no name, or a folder's, it takes a new name from the time."""
    folder = Path(path or ".")
    if not path or _is_folder(folder):
        stem = f"{prefix}-{datetime.now():%Y%m%d-%H%M%S}"
        names = (folder / f"{stem}{f'-{n}' * (n > 1)}.html" for n in count(1))
        path = str(next(name for name in names if not name.expanduser().exists()))
    # Held to these endings, so that an assistant's `overwrite` can replace no other kind of file.
    return Target.checked(path, (".html", ".htm"), overwrite=overwrite)


def _is_folder(path: Path) -> bool:
    try:
        return path.expanduser().is_dir()
    except (OSError, RuntimeError):
        return False
