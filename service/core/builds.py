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
from warehouse.build.published import Build, read_build
from warehouse.market.edits import Changes, latest
from warehouse.market.history import Change
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import Inputs, change_stamp, read_inputs
from warehouse.market.lock import build_lock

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
            build = _build(folder)
        return _keep(stamp, build)


def rebuild(folder: MarketFolder) -> Build:
    """Build and publish through Dagster, whether or not anything changed."""
    return change_market(folder, {})


def refresh(folder: MarketFolder, *, accept_drop: bool = False) -> Build:
    """Fetch the market from the public sources, then build and publish it."""
    from dagster_project.build import refresh_market

    refresh_market(folder, accept_drop=accept_drop)
    return _build(latest(folder))


def change_market(folder: MarketFolder, changes: Changes | Callable[[Inputs], Changes]) -> Build:
    """Build the market with the changes, and write them only if it passes every check.

    A function is given the files as they are, at a time when no other change can come between.
    """
    with build_lock(folder):
        folder = latest(folder)
        _run(folder, changes(read_inputs(folder)) if callable(changes) else changes)
        return _build(latest(folder))


def _still_current(folder: MarketFolder, stamp: object) -> Build | None:
    kept_stamp, kept = _kept.get(folder.warehouse, (None, None))
    if kept and kept_stamp == stamp and not kept.router_may_be_back:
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


def _build(folder: MarketFolder) -> Build:
    for _ in range(_ATTEMPTS):
        with build_lock(folder):
            # Another process may have built it while we waited for the lock.
            if build := _published(latest(folder)):
                return build
            stamp = change_stamp(folder)
            try:
                _run(folder, {})
            except InputError as error:
                if _apart:  # until a file changes, no call need start a process to hear it again
                    _refused[folder.warehouse] = stamp, str(error)
                raise
            if build := _published(latest(folder)):
                return build
    raise InputError(f"The files of {folder.name!r} keep changing while it builds. Try again.")


def _run(folder: MarketFolder, changes: Changes) -> None:
    """Run the build, for a caller that holds the lock."""
    if not _apart:
        from dagster_project.build import build_market  # Dagster takes seconds to load

        return build_market(folder, changes)
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps((folder, Change.of(changes))),
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        check=True,
    )
    if child.stdout:
        raise pickle.loads(child.stdout)
    return None


def _as_child() -> None:
    """Build what standard input names. Standard output gets only the error that stops it."""
    refusal = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with refusal, suppress(KeyboardInterrupt):
        try:
            _run(*pickle.load(sys.stdin.buffer))
        except (InputError, OSError) as error:
            plain = error if isinstance(error, OSError) else InputError(str(error))
            refusal.write(pickle.dumps(plain))


if __name__ == "__main__":
    _as_child()
