"""The current build of a market: from memory, from its warehouse, or made on the spot."""

import threading
from collections.abc import Callable
from pathlib import Path

from candy_engine.errors import InputError
from warehouse.build.placing import promote_standby
from warehouse.build.published import Build, read_build
from warehouse.market.edits import Changes, latest
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import Inputs, change_stamp, read_inputs
from warehouse.market.lock import build_lock

_MOST_KEPT = 8
_ATTEMPTS = 3
_kept: dict[Path, tuple[object, Build]] = {}
_loading: dict[Path, threading.Lock] = {}
_keeping = threading.Lock()


def current_build(folder: MarketFolder, say: Callable[[str], None]) -> Build:
    """The build of the market's files as they are now. `say` hears of any wait."""
    if build := loaded_build(folder):
        return build
    with _loading.setdefault(folder.warehouse, threading.Lock()):
        # The threads that waited here share what the first of them loaded.
        stamp: object = change_stamp(folder)
        if build := _still_current(folder, stamp):
            return build
        if not (build := _published(folder)):
            reason = "its files changed" if folder.warehouse.exists() else "first use"
            say(f"Building the {folder.name} warehouse from its files, offline ({reason})...")
            stamp, build = _build(folder, outdated=stamp)
        return _keep(stamp, build)


def loaded_build(folder: MarketFolder) -> Build | None:
    """The current build, if it is in memory."""
    promote_standby(folder)
    return _still_current(folder, change_stamp(folder))


def rebuild(folder: MarketFolder) -> Build:
    """The quick rebuild, whether or not anything changed."""
    return change_market(folder, {})


def build_with_dagster(
    folder: MarketFolder, *, live: bool = False, accept_drop: bool = False
) -> Build:
    """Build as a run in Dagster's history. If `live`, first fetch from the public sources."""
    from dagster_project.build import run_job  # Dagster takes seconds to load

    run_job(folder, live=live, accept_drop=accept_drop)
    return _build(latest(folder))[1]


def change_market(folder: MarketFolder, changes: Changes | Callable[[Inputs], Changes]) -> Build:
    """Build the market with the changes, and write them only if it passes every check.

    A function is given the files as they are, at a time when no other change can come between.
    """
    with build_lock(folder):
        folder = latest(folder)
        _quick_rebuild(folder, changes(read_inputs(folder)) if callable(changes) else changes)
        return _build(latest(folder))[1]


def _still_current(folder: MarketFolder, stamp: object) -> Build | None:
    kept_stamp, kept = _kept.get(folder.warehouse, (None, None))
    if kept and kept_stamp == stamp and not kept.router_may_be_back:
        return kept
    return None


def _keep(stamp: object, build: Build) -> Build:
    file = build.folder.warehouse
    with _keeping:
        _kept.pop(file, None)
        _kept[file] = stamp, build
        if len(_kept) > _MOST_KEPT:
            del _kept[next(iter(_kept))]
    return build


def _published(folder: MarketFolder) -> Build | None:
    return read_build(folder, read_inputs(folder).fingerprint)


def _stamped(folder: MarketFolder) -> tuple[object, Build] | None:
    stamp = change_stamp(folder)  # first, so that an edit during the reading is noticed later
    return (stamp, build) if (build := _published(folder)) else None


def _build(folder: MarketFolder, outdated: object = None) -> tuple[object, Build]:
    """`outdated` is a stamp at which the warehouse was found not to match the files."""
    for _ in range(_ATTEMPTS):
        with build_lock(folder):
            # Another process may have built it while we waited for the lock.
            if change_stamp(latest(folder)) != outdated and (found := _stamped(latest(folder))):
                return found
            _quick_rebuild(folder, {})
            if found := _stamped(latest(folder)):
                return found
    raise InputError(f"The files of {folder.name!r} keep changing while it builds. Try again.")


def _quick_rebuild(folder: MarketFolder, changes: Changes) -> None:
    from warehouse.build.steps import quick_rebuild  # slow to load, and most calls build nothing

    quick_rebuild(folder, changes)
