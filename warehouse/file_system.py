"""Renaming and naming files, where Windows differs from Linux and macOS."""

import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)
_WAITS = (0.01, 0.05, 0.1, 0.3, 0.5, 1.0)


def replace(source: Path, target: Path) -> None:
    """Rename a file or a folder, over any file of that name."""
    _once_free(lambda: source.replace(target))


def check_replaceable(path: Path) -> None:
    """Raise `PermissionError` if Windows would not replace this file, as while Excel has it."""

    def probe() -> None:
        path.open("rb+").close()
        path.replace(path)

    if sys.platform == "win32" and path.is_file():
        _once_free(probe)


def is_reserved(name: str) -> bool:
    """Whether this system would take the name for a device, a hidden stream or another name."""
    is_device = WINDOWS_DEVICE.fullmatch(name.partition(".")[0].rstrip())
    return sys.platform == "win32" and bool(is_device or re.search(r'[<>:"|?*]|[. ]$', name))


def explain(error: OSError) -> str:
    """The system's reason. Windows says only "Access is denied" of a file that is open."""
    reason = str(error.strerror).rstrip(".")
    if sys.platform == "win32" and isinstance(error, PermissionError):
        return f"{reason}. If Excel or another program has it open, close it there"
    return reason


def _once_free(action: Callable[[], object]) -> None:
    """Windows renames no open file. Another request or a virus scanner holds one only briefly."""
    for wait in _WAITS if sys.platform == "win32" else ():
        try:
            action()
        except PermissionError:
            time.sleep(wait)
        else:
            return
    action()
