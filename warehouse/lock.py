"""The lock that lets one build of a market run at a time."""

from filelock import BaseFileLock, FileLock

from warehouse.home import MarketFolder


def build_lock(folder: MarketFolder) -> BaseFileLock:
    """A thread that holds it may take it again. It is freed when its process dies."""
    folder.warehouse.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(folder.warehouse.with_suffix(".lock"), is_singleton=True)
