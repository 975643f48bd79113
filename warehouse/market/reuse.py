"""Keeping the slow geometry of a build, so that the next build works out only what has changed.

A result is filed under a digest of the function's arguments and of the code that made it. So it
can only be what the function would give again, and any market may use it.
"""

import hashlib
import os
import pickle
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, wraps
from importlib.util import find_spec
from pathlib import Path
from typing import ParamSpec

import pyarrow as pa

from warehouse.market.home import home

MOST_BYTES = 200_000_000
MOST_FILES = 500
_OURS = ("candy_engine", "warehouse")
_LIBRARIES = ("h3", "numpy", "polars", "pyarrow", "scipy", "shapely")
_P = ParamSpec("_P")
_folder: ContextVar[Path | None] = ContextVar("reused", default=None)


@contextmanager
def reusing() -> Iterator[None]:
    """Outside this block, functions marked `@reused` just run."""
    token = _folder.set(folder := home() / "reused")
    try:
        yield
    finally:
        _folder.reset(token)
        with suppress(OSError):
            _delete_oldest(folder)


def reused(compute: Callable[_P, pa.Table]) -> Callable[_P, pa.Table]:
    """For a function whose table depends on nothing but its arguments and the bundled data."""

    @wraps(compute)
    def recall(*args: _P.args, **named: _P.kwargs) -> pa.Table:
        if (folder := _folder.get()) is None:
            return compute(*args, **named)
        call = _code_stamp(), compute.__module__, compute.__name__, [*map(_plain, args)], named
        file = folder / hashlib.sha256(pickle.dumps(call)).hexdigest()[:32]
        if (table := _read(file)) is None:
            _write(file, table := compute(*args, **named))
        return table

    return recall


def _plain(value: object) -> object:
    """Equal tables may differ in how they are chunked, and in the bytes behind their nulls."""
    if not isinstance(value, pa.Table):
        return value
    columns = [column.combine_chunks() for column in value.columns]
    return str(value.schema), [
        (column.is_null().to_numpy(False), _ipc(pa.table({"": column.drop_null()})))
        for column in columns
    ]


def _ipc(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def _read(file: Path) -> pa.Table | None:
    """None for a file that is absent, damaged, or still being written by another process."""
    try:
        content = file.read_bytes()
        os.utime(file)
    except OSError:
        return None
    stream = memoryview(content)[:-4]
    if not stream or _checksum(stream) != content[-4:]:
        return None
    return pa.ipc.open_stream(stream).read_all()


def _write(file: Path, table: pa.Table) -> None:
    if table.nbytes < MOST_BYTES // 2:
        with suppress(OSError):  # the build can do without
            file.parent.mkdir(exist_ok=True)
            file.write_bytes((stream := _ipc(table)) + _checksum(stream))


def _checksum(stream: bytes | memoryview) -> bytes:
    return zlib.crc32(stream).to_bytes(4)


def _delete_oldest(folder: Path) -> None:
    files = [(file, file.stat()) for file in folder.iterdir()]
    total = 0
    for at, (file, facts) in enumerate(sorted(files, key=lambda one: -one[1].st_mtime_ns)):
        if (total := total + facts.st_size) > MOST_BYTES or at >= MOST_FILES:
            file.unlink()


@cache
def _code_stamp() -> bytes:
    """Changes with any of our files, the bundled data among them, and with any library's."""
    starts = {name: spec.origin for name in (*_OURS, *_LIBRARIES) if (spec := find_spec(name))}
    files = [str(starts[name]) for name in _LIBRARIES]
    for name in _OURS:
        for root, folders, names in os.walk(Path(str(starts[name])).parent):
            folders[:] = [one for one in folders if one != "__pycache__"]
            files += (f"{root}/{one}" for one in names)
    stats = ((file, Path(file).stat()) for file in sorted(files))
    return hashlib.sha256(repr([(f, s.st_size, s.st_mtime_ns) for f, s in stats]).encode()).digest()
