"""A market's locks. A thread that holds one may take it again, and it dies with its process."""

from filelock import BaseFileLock, FileLock

from warehouse.market.home import MarketFolder


def build_lock(folder: MarketFolder) -> BaseFileLock:
    """Lets one build of a market run at a time."""
    return _lock(folder, ".lock")


def edit_lock(folder: MarketFolder) -> BaseFileLock:
    """Held for the moment that files are written, so that saving never waits for a build."""
    return _lock(folder, ".edit-lock")


def _lock(folder: MarketFolder, suffix: str) -> BaseFileLock:
    folder.warehouse.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(folder.warehouse.with_suffix(suffix), is_singleton=True)
