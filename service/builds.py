"""The current build of a market: from memory, from its warehouse, or made on the spot."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from candy_engine.errors import InputError
from warehouse.home import MarketFolder
from warehouse.inputs import change_stamp, read_inputs
from warehouse.lock import build_lock
from warehouse.published import Build, read_build

_MOST_KEPT = 8
_ATTEMPTS = 3
_kept: dict[Path, tuple[object, Build]] = {}
_refused: dict[Path, tuple[object, str]] = {}
_loading: dict[Path, threading.Lock] = {}
_keeping = threading.Lock()
_apart = False


def build_apart() -> None:
    """From now on, build in child processes.

    A server would otherwise keep Dagster's memory for good, and share its interpreter with it.
    """
    global _apart
    _apart = True


def current_build(folder: MarketFolder, say: Callable[[str], None]) -> Build:
    """The build of the market's files as they are now. `say` hears of any wait."""
    if build := _still_current(folder, change_stamp(folder)):
        return build
    with _loading.setdefault(folder.warehouse, threading.Lock()):
        # The threads that waited here share what the first of them loaded.
        stamp = change_stamp(folder)
        if build := _still_current(folder, stamp):
            return build
        if not (build := _published(folder)):
            reason = "its files changed" if folder.warehouse.exists() else "first use"
            say(f"Building the {folder.name} warehouse from its files, offline ({reason})...")
            build = _build(folder, always=False)
        return _keep(stamp, build)


def rebuild(folder: MarketFolder) -> Build:
    """Build and publish through Dagster, whether or not anything changed."""
    return _build(folder, always=True)


def _still_current(folder: MarketFolder, stamp: object) -> Build | None:
    kept_stamp, kept = _kept.get(folder.warehouse, (None, None))
    if kept_stamp == stamp:
        return kept
    refused_stamp, reason = _refused.get(folder.warehouse, (None, ""))
    if refused_stamp == stamp:
        raise InputError(reason)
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


def _build(folder: MarketFolder, *, always: bool) -> Build:
    for _ in range(_ATTEMPTS):
        if build := (_build_in_child if _apart else _build_here)(folder, always):
            return build
    raise InputError(f"The files of {folder.name!r} keep changing while it builds. Try again.")


def _build_here(folder: MarketFolder, always: bool) -> Build | None:
    with build_lock(folder):
        # Another process may have built it while we waited for the lock.
        if not always and (build := _published(folder)):
            return build
        from dagster_project.build import build_market  # Dagster takes seconds to load

        build_market(folder)
        return _published(folder)


def _build_in_child(folder: MarketFolder, always: bool) -> Build | None:
    stamp = change_stamp(folder)
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps((folder, always)),
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        check=True,
    )
    if reason := child.stdout.decode(errors="replace"):
        # Until a file changes, no call need start a process to hear the same again.
        _refused[folder.warehouse] = stamp, reason
        raise InputError(reason)
    return _published(folder)


def _as_child() -> None:
    """Build what standard input names. Standard output gets only a reason for refusing it."""
    refusal = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with refusal, suppress(KeyboardInterrupt):
        try:
            _build_here(*pickle.load(sys.stdin.buffer))
        except InputError as error:
            refusal.write(str(error).encode(errors="replace"))


if __name__ == "__main__":
    _as_child()
