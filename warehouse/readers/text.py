"""Bytes to text, in the encodings that editors and spreadsheets save."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from candy_engine.errors import InputError
from warehouse.file_system import explain

MOST_BYTES = 500_000_000
_SAVED_AS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def read_file(path: Path) -> bytes:
    with reading(path):
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path.name} is larger than the limit of {MOST_BYTES // 10**6} MB.")
        return path.read_bytes()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {explain(error)}.") from None


def decode(content: bytes, encoding: str | None = None) -> str:
    """By default UTF-8, UTF-16, UTF-32 or Windows-1252. Every line ends in a newline."""
    found = encoding or encoding_of(content)
    try:
        text = content.decode(found, "strict" if encoding else "replace")
    except (LookupError, UnicodeError):
        raise InputError(f"This is not text in an encoding named {found!r}.") from None
    if "\0" in text:
        raise InputError("This is not a text file. Save it as CSV.")
    text = unicodedata.normalize("NFC", text)  # macOS may save an accent as a letter of its own
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a")


def encoding_of(content: bytes) -> str:
    if b"\0" not in content and _is_utf_8(content):
        return "utf-8"
    import chardet  # its first guess takes a third of a second

    found = chardet.detect(content, include_encodings=_SAVED_AS, max_bytes=len(content) + 1)
    return found["encoding"] or "utf-8"


def _is_utf_8(content: bytes) -> bool:
    try:
        content.decode("utf-8")
    except UnicodeDecodeError:
        return False
    return True
