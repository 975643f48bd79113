"""Writing an output file atomically, and over an existing file only when asked to."""

import os
import secrets
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from candy_engine.errors import InputError
from warehouse.file_system import check_replaceable, explain, is_reserved, replace

_in_use: ContextVar[tuple[list[Path], list[Path]] | None] = ContextVar("in_use", default=None)


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """In this block, refuse a `Target` that is also an input, whichever of them is named first."""
    token = _in_use.set(([], []))
    try:
        yield
    finally:
        _in_use.reset(token)


def note_input(path: Path) -> Path:
    _note(read=[path := path.expanduser()])
    return path


def text_of(path: Path) -> str:
    """A text file that a command was given, in any encoding that an editor or a shell saves."""
    from warehouse.readers.text import decode, read_file  # too slow to load for `candy --help`

    return decode(read_file(note_input(path)))


def is_same_file(one: Path, other: Path) -> bool:
    """Whether two paths name one file, even through links or in another letter case."""
    return one.exists() and other.exists() and one.samefile(other)


def _note(*, read: Sequence[Path] = (), written: Sequence[Path] = ()) -> None:
    inputs, outputs = _in_use.get() or ([], [])
    inputs += read
    outputs += written
    for path in outputs:
        if any(is_same_file(path, other) for other in inputs):
            raise InputError(
                f"{path} is this command's input, so it is not written over."
                " Give the output another name."
            )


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
        # Without `overwrite`, exclusive creation stops two writers from both taking the name.
        scratch = self.path.with_name(f".candy-{secrets.token_hex(6)}")
        first = scratch if self.overwrite else self.path
        try:
            file = first.open("xb")
            try:
                with file:
                    file.write(content)
                if self.overwrite:
                    replace(scratch, self.path)
            except BaseException:
                first.unlink()
                raise
        except FileExistsError:
            raise self._taken() from None
        except OSError as error:
            raise InputError(f"Cannot write {self.path}: {explain(error)}.") from None

    def _check(self, suffixes: Collection[str]) -> None:
        path = self.path
        if path.suffix.lower() not in suffixes:
            raise InputError(f"{path.name[:80]!r} should end in {' or '.join(suffixes)}.")
        if is_reserved(path.name):
            raise InputError(f"Windows allows no file named {path.name[:80]!r}.")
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
        from warehouse.market.inputs import is_market_file  # too slow to load for `candy --help`

        if is_market_file(path.resolve()):
            raise InputError(
                f"{path} is one of a market's own files, so it is not written over."
                " Give the output another name, or change the market with `candy import`."
            )
        _note(written=[path])
        if not self.overwrite:
            raise self._taken()
        try:
            check_replaceable(path)
        except PermissionError as error:
            raise InputError(f"Cannot write {path}: {explain(error)}.") from None

    def _taken(self) -> InputError:
        return InputError(
            f"{self.path} exists already. Choose another name, or replace it with --overwrite"
            " (in an operation, overwrite: true)."
        )


def page_target(path: str | None, prefix: str, *, overwrite: bool) -> Target:
    """The file for an HTML page. Given no path or a folder, it gets a new, timestamped name."""
    folder = Path(path or ".")
    if not path or _is_folder(folder):
        stem = f"{prefix}-{datetime.now():%Y%m%d-%H%M%S}"
        names = (folder / f"{stem}{f'-{n}' * (n > 1)}.html" for n in count(1))
        path = str(next(name for name in names if not name.expanduser().exists()))
    # Only these endings, so that an assistant's `overwrite` can replace no other kind of file.
    return Target.checked(path, (".html", ".htm"), overwrite=overwrite)


def _is_folder(path: Path) -> bool:
    try:
        return path.expanduser().is_dir()
    except (OSError, RuntimeError):
        return False
