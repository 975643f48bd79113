"""One line on a terminal that says how long work is going. Other output wipes it."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from candy_engine.progress import Progress, Watcher, watched

_QUIET_SECONDS = 0.5  # work that ends sooner shows nothing
_shown = 0  # characters


@contextmanager
def showing_status() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    due: float | None = None

    def listen(progress: Progress) -> None:
        nonlocal due
        due = due or time.monotonic() + _QUIET_SECONDS
        if time.monotonic() >= due:
            from service.core.updates import SECONDS_BETWEEN, line_of  # too slow for --help

            _write(line_of(progress))
            due = time.monotonic() + SECONDS_BETWEEN

    try:
        with watched(Watcher(listen)):
            yield
    finally:
        wipe_status()


def wipe_status() -> None:
    if _shown:
        _write("")


def _write(line: str) -> None:
    """With spaces and carriage returns, which every terminal knows. A wrapped line would stay."""
    global _shown
    line = line[: shutil.get_terminal_size().columns - 1]
    print(f"\r{line:<{_shown}}\r", end="", file=sys.stderr, flush=True)
    _shown = len(line)
