"""The current build of a market: from memory, from its warehouse, or made on the spot."""

import threading
from collections.abc import Callable
from pathlib import Path

from candy_engine.errors import InputError
from warehouse.home import MarketFolder
from warehouse.inputs import change_stamp, read_inputs
from warehouse.lock import build_lock
from warehouse.published import Build, read_build

_MOST_KEPT = 8
_ATTEMPTS = 3
_kept: dict[Path, tuple[object, Build]] = {}
_keeping = threading.Lock()


def current_build(folder: MarketFolder, say: Callable[[str], None]) -> Build:
    """The build of the market's files as they are now. `say` hears of any wait."""
    stamp = change_stamp(folder)
    kept_stamp, kept = _kept.get(folder.warehouse, (None, None))
    if kept and kept_stamp == stamp:
        return kept
    build = _published(folder) or _build_once(folder, say)
    with _keeping:
        _, kept = _kept.pop(folder.warehouse, (None, None))
        if kept and _same(kept, build):
            build = kept  # with its cached trips, and as one copy for all the threads that read it
        _kept[folder.warehouse] = stamp, build
        if len(_kept) > _MOST_KEPT:
            del _kept[next(iter(_kept))]
    return build


def rebuild(folder: MarketFolder) -> Build:
    """Build and publish through Dagster, whether or not anything changed."""
    from dagster_project.build import build_market  # Dagster takes seconds to load

    with build_lock(folder):
        for _ in range(_ATTEMPTS):
            build_market(folder)
            if build := _published(folder):
                return build
    raise InputError(f"The files of {folder.name!r} keep changing while it builds. Try again.")


def _same(one: Build, other: Build) -> bool:
    return (one.folder, one.id, one.fingerprint) == (other.folder, other.id, other.fingerprint)


def _published(folder: MarketFolder) -> Build | None:
    return read_build(folder, read_inputs(folder).fingerprint)


def _build_once(folder: MarketFolder, say: Callable[[str], None]) -> Build:
    reason = "its files changed" if folder.warehouse.exists() else "first use"
    say(f"Building the {folder.name} warehouse from its files, offline ({reason})...")
    with build_lock(folder):
        # Another process may have built it while we waited for the lock.
        return _published(folder) or rebuild(folder)
