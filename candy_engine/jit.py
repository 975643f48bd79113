"""How kernels are compiled and spread over threads."""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache, partial, wraps
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from candy_engine.errors import InputError
from candy_engine.progress import checkpoint
from candy_engine.wording import by_reader

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Ids = NDArray[np.int32]
Flags = NDArray[np.bool_]

_CHUNK = 4096
_PART, _MOST_PARTS = 200_000, 8
_T = TypeVar("_T")
_OPTIONS: dict[str, object] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_F = TypeVar("_F", bound=Callable[..., object])
_declared: dict[Callable[..., object], tuple[Callable[..., object], dict[str, object]]] = {}
_registering = threading.Lock()
_waiting_for_compile: list[Callable[[], None]] = []
used_kernels: list[Callable[..., object]] = []
"""Those that Python has called, in order of first use."""


def kernel(function: _F) -> _F:
    """Compile on first use, and keep the machine code on disk.

    numba refreshes that cache only when a kernel's own file changes, so a kernel calls
    other kernels only within its file. Kernels allocate nothing and write into arrays that
    they are given, which lets us turn off reference counting: it would dominate short loops.

    A user's first plan waits for the compiler, so:
    - Give a kernel only the arrays that it reads. Each one in a NamedTuple costs, used or not.
    - Pass an index as one type everywhere. A kernel is compiled again for each set of types.
    - Choose between a usual and a rare kernel in Python. Both arms of an `if` are compiled.
    - Do not import numba. Most of a short command would go to that.
    - After changing what a plan calls, run `pytest tests/service/cli/test_precompile.py --record`.

    `dispatcher_of(kernel)` is numba's own object, with `signatures` and `inspect_asm`.
    """
    return _declare(function, _OPTIONS)


def _declare(function: _F, options: dict[str, object]) -> _F:
    @wraps(function)
    def call(*args: object, **named: object) -> object:
        return dispatcher_of(call)(*args, **named)

    _declared[call] = function, options
    return cast(_F, call)


@cache
def dispatcher_of(called: Callable[..., object]) -> Any:
    """What compiles and runs a kernel when Python calls it."""
    import numba

    function, options = _declared[called]
    with _registering:
        used_kernels.append(called)
        _listen_to_compiler()
        for other in [*_declared]:
            _allow_inlining(other)
    return numba.njit(cache=True, nogil=True, **options)(function)


@cache
def _allow_inlining(called: Callable[..., object]) -> None:
    """Let kernels call this one, without the code that unpacks Python's objects for it.

    That code takes longer to compile than most kernels do.
    """
    from numba.extending import overload

    function, options = _declared[called]
    inlined = options | {"forceinline": True, "no_cpython_wrapper": True}
    overload(called, jit_options=inlined, strict=False)(lambda *args, **named: function)


@cache
def on_first_compile(tell: Callable[[], None]) -> None:
    """Call `tell` if a kernel turns out not to be on disk, since compiling takes a while."""
    _waiting_for_compile.append(tell)


@cache
def _listen_to_compiler() -> None:
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            while _waiting_for_compile:
                _waiting_for_compile.pop(0)()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Listener())


def thread_count() -> int:
    """`CANDY_THREADS`, or else the machine's cores, up to eight."""
    setting = os.environ.get("CANDY_THREADS")
    if not setting:
        return min(os.cpu_count() or 1, 8)
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(
            by_reader("CANDY_THREADS must", "This server's number of threads must")
            + f" be a whole number above 0, not {setting!r}."
        )
    return int(setting)


def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    # A thread takes its starter's priority, so a server's plans get a pool of their own.
    return _pool_at(threads, process, os.nice(0) if sys.platform == "linux" else 0)


@cache
def _pool_at(threads: int, process: int, niceness: int) -> ThreadPoolExecutor:
    # Keyed by process too, because a forked child inherits the pool without its threads.
    return ThreadPoolExecutor(threads, thread_name_prefix=f"kernel-{process}")


def in_chunks(count: int, work: Callable[..., object], *args: object) -> None:
    """Call `work(low, high, *args)` over `range(count)`. The threads never change a result."""
    checkpoint()
    if count <= _CHUNK or thread_count() == 1:
        work(0, count, *args)
        return
    lows = range(0, count, _CHUNK)
    in_parallel([partial(work, low, min(low + _CHUNK, count), *args) for low in lows])


def in_parts(rows: Ints, start: Ints, work: Callable[[Ints], _T]) -> list[_T]:
    """Call `work` on parts of these rows of a CSR matrix, each with about as many entries.

    The parts do not depend on the number of threads, so neither does a sum of their results.
    """
    checkpoint()
    ends = (start[rows + 1] - start[rows]).cumsum() if start[-1] >= 2 * _PART else rows[:0]
    if not len(ends) or ends[-1] < 2 * _PART:
        return [work(rows)]
    parts = min(int(ends[-1]) // (2 * _PART) * 2, _MOST_PARTS)
    cuts = np.searchsorted(ends, np.arange(1, parts) * ends[-1] / parts)
    return in_parallel([partial(work, part) for part in np.split(rows, cuts)])


def in_parallel(jobs: list[Callable[[], _T]]) -> list[_T]:
    """Their results, in order. A job may not start others: it would wait for its own thread."""
    chunks = list(map(_pool(thread_count(), os.getpid()).submit, jobs))
    try:
        for chunk in chunks:
            chunk.result()
            checkpoint()  # here, because the pool's threads do not know the caller's watcher
    except BaseException:
        wait([chunk for chunk in chunks if not chunk.cancel()])
        raise
    return [chunk.result() for chunk in chunks]


def starts_of(counts: Ints) -> Ints:
    """The CSR row pointers for rows of these lengths: each row's start, and then the total."""
    starts = np.zeros(len(counts) + 1, np.int64)
    np.add.accumulate(counts, out=starts[1:])
    return starts


def entry_rows(start: Ints) -> Ints:
    """The row of each entry of a CSR matrix with these row pointers."""
    return np.repeat(np.arange(len(start) - 1), np.diff(start))
