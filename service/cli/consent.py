"""Asking, in the terminal, whether addresses may leave this machine."""

import sys
from collections.abc import Callable
from typing import TypeVar

_T = TypeVar("_T")


def with_consent(read: Callable[[], _T]) -> _T:
    """Read a file. If that needs the geocoder and someone is there to ask, ask and read again."""
    from warehouse.market.consent import remember_geocoding
    from warehouse.readers.input_table import NeedsChoice

    try:
        return read()
    except NeedsChoice as question:
        if question.about != "geocode" or not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise
        print(question.cause, file=sys.stderr)
        print("Send addresses there, now and from now on? [y/n] ", end="", file=sys.stderr)
        sys.stderr.flush()
        if (answer := sys.stdin.readline().strip().lower()) not in ("y", "yes", "n", "no"):
            raise
    remember_geocoding(answer.startswith("y"))
    return read()
