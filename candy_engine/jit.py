"""How kernels are compiled and spread over threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

from candy_engine.errors import InputError
from candy_engine.progress import checkpoint

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Ids = NDArray[np.int32]
Flags = NDArray[np.bool_]

_CHUNK = 4096
_F = TypeVar("_F", bound=Callable[..., object])


def kernel(function: _F) -> _F:
    """Compile on first use, and keep the machine code on disk.

    numba refreshes that cache only when a kernel's own file changes, so a kernel calls
    other kernels only within its file. Kernels allocate nothing and write into arrays that
    they are given, which lets us turn off reference counting: it would dominate short loops.
    """
    compile_ = numba.njit(cache=True, nogil=True, error_model="numpy", forceinline=True, _nrt=False)
    return cast(_F, compile_(function))


@cache
def on_first_compile(tell: Callable[[], None]) -> None:
    """Call `tell` if a kernel turns out not to be on disk, since compiling takes a while."""
    tell_once = cache(tell)

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            tell_once()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Listener())


def thread_count() -> int:
    """`CANDY_THREADS`, or else the machine's cores, up to eight."""
    setting = os.environ.get("CANDY_THREADS")
    if not setting:
        return min(os.cpu_count() or 1, 8)
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(f"CANDY_THREADS must be a whole number above 0, not {setting!r}.")
    return int(setting)


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    # Keyed by process too, because a forked child inherits the pool without its threads.
    return ThreadPoolExecutor(threads, thread_name_prefix=f"kernel-{process}")


def in_chunks(count: int, work: Callable[..., object], *args: object) -> None:
    """Call `work(low, high, *args)` over `range(count)`. The threads never change a result."""
    checkpoint()
    if count <= _CHUNK or (threads := thread_count()) == 1:
        work(0, count, *args)
        return
    pool = _pool(threads, os.getpid())
    lows = range(0, count, _CHUNK)
    chunks = [pool.submit(work, low, min(low + _CHUNK, count), *args) for low in lows]
    try:
        for chunk in chunks:
            chunk.result()
            checkpoint()  # here, because the pool's threads do not know the caller's watcher
    except BaseException:
        wait([chunk for chunk in chunks if not chunk.cancel()])
        raise


def starts_of(counts: Ints) -> Ints:
    """The CSR row pointers for rows of these lengths: each row's start, and then the total."""
    starts = np.zeros(len(counts) + 1, np.int64)
    np.add.accumulate(counts, out=starts[1:])
    return starts


def entry_rows(start: Ints) -> Ints:
    """The row of each entry of a CSR matrix with these row pointers."""
    return np.repeat(np.arange(len(start) - 1), np.diff(start))
