"""Bytes to text, in the encodings that editors and spreadsheets save."""

import codecs
import unicodedata
from pathlib import Path

from candy_engine.errors import InputError

MOST_BYTES = 500_000_000


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path.name} is larger than the limit of {MOST_BYTES // 10**6} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def decode(content: bytes, encoding: str | None = None) -> str:
    """By default UTF-8, UTF-16, UTF-32 or Windows-1252. Every line ends in a newline."""
    try:
        text = content.decode(encoding or encoding_of(content), "strict" if encoding else "replace")
    except (LookupError, UnicodeError):
        raise InputError(f"This is not text in an encoding named {encoding!r}.") from None
    if "\0" in text:
        raise InputError("This is not a text file. Save it as CSV.")
    text = unicodedata.normalize("NFC", text)  # macOS may save an accent as a letter of its own
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a")


def encoding_of(content: bytes) -> str:
    try:
        content.decode(encoding := _unicode_form(content))
    except UnicodeDecodeError:
        return "windows-1252"
    return encoding


def _unicode_form(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if content[1:6:2] == b"\0\0\0":
        return "utf-16-le"
    return "utf-16-be" if content[0:6:2] == b"\0\0\0" else "utf-8"
