"""Keeping this machine's folders out of the messages that remote callers get."""

import os
import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from candy_engine.errors import InputError
from warehouse.market.home import BUNDLED, find_market, home, market_names


def without_paths(message: str) -> str:
    """The message with this machine's folders left out: `.../markets/metro/x` is `metro/x`."""
    roots = {home(), BUNDLED.parent.parent, Path(sys.prefix), Path(tempfile.gettempdir())}
    roots |= {home() / "markets", BUNDLED, Path(os.path.expanduser("~"))}  # noqa: PTH111
    for name in (None, *market_names()):
        with suppress(InputError):
            roots.add(find_market(name).path.parent)
    folders = {str(form) for root in roots for form in (root, root.resolve()) if form.name}
    # A Windows path is also written with its backslashes doubled, as by repr, or with slashes.
    folders |= {one.replace("\\", mark) for one in folders for mark in ("\\\\", "/")}
    if setting := os.environ.get("CANDY_MARKET"):
        message = message.replace(setting, Path(setting).name) if os.sep in setting else message
    longest_first = "|".join(map(re.escape, sorted(folders, key=len, reverse=True)))
    found = rf"(?<![\w.])(?:{longest_first})(?:(/|\\+)|(?![\w-]))"
    return re.sub(found, lambda match: "" if match[1] else "...", message)
