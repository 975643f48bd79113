"""A market's locks. A thread that holds one may take it again, and it dies with its process."""

from contextlib import suppress
from typing import Self

from filelock import BaseFileLock, FileLock, Timeout

from candy_engine.progress import checkpoint
from warehouse.market.home import MarketFolder, home

_SECONDS_BETWEEN_CHECKS = 0.1


class _Lock(FileLock):
    def __enter__(self) -> Self:
        """Wait for as long as the caller does."""
        while True:
            with suppress(Timeout):
                self.acquire(timeout=_SECONDS_BETWEEN_CHECKS)
                return self
            checkpoint()


def build_lock(folder: MarketFolder) -> BaseFileLock:
    """Lets one build of a market run at a time."""
    return _lock(folder, ".lock")


def edit_lock(folder: MarketFolder) -> BaseFileLock:
    """Held for the moment that files are written, so that saving never waits for a build."""
    return _lock(folder, ".edit-lock")


def names_lock() -> BaseFileLock:
    """Held while a market is renamed, deleted or restored."""
    (folder := home() / "warehouses").mkdir(parents=True, exist_ok=True)
    return _Lock(folder / ".names-lock", is_singleton=True)


def _lock(folder: MarketFolder, suffix: str) -> BaseFileLock:
    folder.warehouse.parent.mkdir(parents=True, exist_ok=True)
    return _Lock(folder.warehouse.with_suffix(suffix), is_singleton=True)
