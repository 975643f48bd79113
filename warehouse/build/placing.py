"""Putting a finished warehouse in place of one that other programs may have open.

Linux and macOS replace an open file. Windows at best moves it aside, and not even that under
DuckDB 1.4. The new build then waits in the market's standby file, from which we read it.
"""

import secrets
from contextlib import suppress
from pathlib import Path

from warehouse.file_system import replace
from warehouse.market.home import MarketFolder


def put_in_place(file: Path, folder: MarketFolder) -> None:
    """For a caller that holds the market's build lock."""
    with suppress(PermissionError):
        folder.standby.unlink(missing_ok=True)
    if not folder.standby.exists():
        with suppress(PermissionError):
            _swap(file, folder.warehouse)
            return
    with suppress(PermissionError):
        _move_aside(folder.standby)
    replace(file, folder.standby)


def promote_standby(folder: MarketFolder) -> None:
    """Move a waiting build to the usual path, if that has been let go of."""
    if folder.standby.exists():
        with suppress(PermissionError, FileNotFoundError):
            _swap(folder.standby, folder.warehouse)


def _swap(file: Path, warehouse: Path) -> None:
    # An analyst's shell may have left a log of changes to the old file, and DuckDB would
    # refuse to open the new file beside it.
    for log in ("wal", "wal.checkpoint", "wal.recovery"):
        _move_aside(Path(f"{warehouse}.{log}"))
    try:
        file.replace(warehouse)
    except PermissionError:
        _move_aside(warehouse)
        file.replace(warehouse)


def _move_aside(file: Path) -> None:
    """Delete a file and free its name at once. Windows may keep the name until it is closed."""
    with suppress(FileNotFoundError):
        file.replace(file.with_name(f".old-{secrets.token_hex(6)}")).unlink()
