"""Writing to the terminal. Results go to stdout; everything else goes to stderr."""

import codecs
import errno
import io
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import rich.table
from rich import box
from rich.console import Console, JustifyMethod
from rich.padding import Padding

from service.cli.status import wipe_status
from service.core.presentation import Block, Heading, Table, for_people

if TYPE_CHECKING:
    from service.core.results import Note

_ID = re.compile(r"\d\w{10,14}|")  # a GEOID or an H3 cell, which is copied and so must stay whole
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _plain(text: str) -> str:
    """Users' text must not reach the terminal as escape codes, or fail to encode."""
    encoding = sys.stdout.encoding or "utf-8"
    return _CONTROLS.sub("?", text).encode(encoding, "replace").decode(encoding)


def prepare_streams() -> None:
    """Write to a pipe or a file in the encoding that its reader expects, and never fail to."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.encoding.lower() != "utf-8":
            stream.reconfigure(encoding=_shell_encoding() or stream.encoding, errors="replace")


def _shell_encoding() -> str | None:
    """Windows shells read a pipe in the console's code page, where Python writes Windows-1252."""
    if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING"):
        import ctypes

        page = ctypes.windll.kernel32.GetConsoleOutputCP()
        with suppress(LookupError):
            return codecs.lookup(f"cp{page}" if page else "utf-8").name
    return None


def reader_has_gone(error: OSError) -> bool:
    """Whether this came of writing to a closed pipe, which Windows calls an invalid argument."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or on_windows


@contextmanager
def _even_if_unread() -> Iterator[None]:
    wipe_status()
    try:
        yield
    except OSError as error:
        if not reader_has_gone(error):
            raise
        drop_output()


def drop_output() -> None:
    """Carry on in silence once the reader has gone, as under `| head`: files may be unwritten."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Console(Console):
    def on_broken_pipe(self) -> None:
        drop_output()


def _console() -> Console:
    # A pipe has no width, and a figure that is cut short or wrapped is no use in one.
    width = None if sys.stdout.isatty() else 200
    return _Console(markup=False, emoji=False, highlight=False, width=width)


def say(message: str) -> None:
    wipe_status()
    print(_plain(message), file=sys.stderr, flush=True)


def complain(message: str) -> None:
    say(f"Error: {message}")


def show(text: str = "", style: str = "", *, wrap: bool = True) -> None:
    with _even_if_unread():
        _console().print(_plain(text), style=style, soft_wrap=not wrap)


def show_json(data: object) -> None:
    with _even_if_unread():
        print(json.dumps(data, indent=2, allow_nan=False), flush=True)


def show_blocks(blocks: Iterable[Block], market: str | None = None) -> None:
    """Lay out what a presenter gives. `market` is the one that was named, for hints to repeat."""
    for at, block in enumerate(for_people(blocks, f" --market {market}" * bool(market))):
        if isinstance(block, str):
            # A path, and anything in a pipe, stays on one line, where it can be copied or found.
            wrap = sys.stdout.isatty() and os.sep not in block
            show(block, "yellow" * block.startswith("Warning:"), wrap=wrap)
            continue
        if title := block.text if isinstance(block, Heading) else block.title:
            show("\n" * bool(at) + title, "bold", wrap=False)
        if isinstance(block, Table):
            _show_table(block)


def _show_table(table: Table) -> None:
    grid = rich.table.Table(
        box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False
    )
    for header in table.headers():
        figures = table.holds_figures(header)
        side: JustifyMethod = "right" if figures else "left"
        ids = all(_ID.fullmatch(row.get(header) or "") for row in table.rows)
        grid.add_column(_plain(header), justify=side, no_wrap=figures or ids, overflow="fold")
    for row in table.cells()[: table.most]:
        grid.add_row(*map(_plain, row))
    with _even_if_unread():
        _console().print(Padding.indent(grid, 1))
    if more := len(table.rows) - grid.row_count:
        show(f" and {more:,} more, which --json lists.")
    if table.note:
        show(table.note)


def show_caveats(caveats: Iterable["Note"]) -> None:
    if messages := [caveat.message for caveat in caveats]:
        show()
        show("\n".join(f"Note: {message}" for message in messages), "dim")
