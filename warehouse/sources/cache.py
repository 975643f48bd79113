"""The folder of downloads that every market shares. Deleting it, or any part of it, is safe."""

import hashlib
import math
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from filelock import FileLock

from warehouse.market.home import home
from warehouse.progress import tell

DAY = 86_400.0
FOREVER = math.inf
UNUSED_DAYS = (
    60  # longer than between two monthly refreshes, and as long as Overture keeps a release
)

_elsewhere: ContextVar[Path | None] = ContextVar("elsewhere", default=None)


def cache_folder() -> Path:
    return _elsewhere.get() or home() / "downloads"


@contextmanager
def empty_cache() -> Iterator[None]:
    """Ask the sources themselves, and keep nothing."""
    with tempfile.TemporaryDirectory(prefix="candy-") as folder:
        token = _elsewhere.set(Path(folder))
        try:
            yield
        finally:
            _elsewhere.reset(token)


@contextmanager
def entry(request: str, name: str) -> Iterator[Path]:
    """Where the reply to a request belongs, in a folder that no other build uses meanwhile."""
    folder = cache_folder() / hashlib.sha256(request.encode()).hexdigest()[:20]
    folder.mkdir(parents=True, exist_ok=True)
    os.utime(folder)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=1)
    except TimeoutError:
        tell(f"Waiting for another build, which is fetching {name}...")
        lock.acquire()
    try:
        yield folder / name
    finally:
        lock.release()


def is_fresh(path: Path, seconds: float) -> bool:
    return path.exists() and time.time() - path.stat().st_mtime < seconds


def forget_unused() -> None:
    for folder in cache_folder().glob("*"):
        with suppress(OSError):  # another build may be deleting it too
            if not is_fresh(folder, UNUSED_DAYS * DAY):
                shutil.rmtree(folder)


def cache_bytes() -> int:
    return sum(file.stat().st_size for file in cache_folder().glob("*/*"))
