"""Compiling a first plan's kernels on two cores.

numba compiles one kernel at a time in a process. So while the command compiles those that it needs
first, a second process starts from the other end, and each finds the other's work on disk.
"""

import gc
import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Any

from service.cli.optional_imports import skip_optional_imports

SIGNATURES = Path(__file__).with_name("plan_kernels.jsonl")
"""Each kernel that a plan calls, with its arguments' types. A test keeps it up to date."""
_SECONDS_TO_FINISH = 60


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """If a plan's kernels are not on disk, compile them during this block and at its end."""
    from candy_engine.jit import on_first_compile, thread_count

    lines, started = _lines(), []
    is_probing = thread_count() > 1
    with ExitStack() as cleanup:

        def start() -> None:
            if is_probing:
                with suppress(OSError):  # the command can compile everything by itself
                    scratch = TemporaryDirectory(ignore_cleanup_errors=True)
                    claims = Path(cleanup.enter_context(scratch))
                    process = cleanup.enter_context(_start(claims))
                    cleanup.callback(process.kill)
                    started.append((process, claims))

        on_first_compile(start)
        # One of the model's and one of the planner's, since another command may have come first.
        for line in (lines[0], lines[len(lines) // 2]):
            if not started:
                _try(line)
        is_probing = False
        yield
        for process, claims in started:
            _compile_unclaimed(enumerate(lines), claims)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_FINISH)


def _start(claims: Path) -> subprocess.Popen[bytes]:
    path = os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, claims],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": path},
    )


def _compile_unclaimed(numbered: Iterable[tuple[int, str]], claims: Path) -> None:
    """Only one process can make a folder of a given name, so no kernel is compiled twice."""
    for number, line in numbered:
        with suppress(OSError):
            (claims / str(number)).mkdir()
            _try(line)


def signatures_used() -> str:
    """What `SIGNATURES` should hold, if this process has run a plan and nothing else."""
    from candy_engine.jit import dispatcher_of, used_kernels

    return "".join(
        json.dumps([_name(called), *map(_described, signature)]) + "\n"
        for called in dict.fromkeys(used_kernels)
        for signature in sorted(dispatcher_of(called).signatures, key=str)
    )


def load_or_compile(line: str) -> None:
    """Make ready the kernel of one line of `SIGNATURES`."""
    from candy_engine.jit import dispatcher_of

    name, *arguments = json.loads(line)
    dispatcher_of(resolve_name(name)).compile(tuple(map(_numba_type, arguments)))


def _try(line: str) -> None:
    with suppress(Exception):  # a line that is out of date must cost no more than time
        load_or_compile(line)


def _lines() -> list[str]:
    return SIGNATURES.read_text(encoding="utf-8").splitlines()


def _name(named: Any) -> str:
    return f"{named.__module__}:{named.__qualname__}"


def _described(kind: Any) -> object:
    """A type of numba's as JSON: "int64", "float64 2 C" for an array, or a list for a tuple."""
    from numba import types

    if isinstance(kind, types.BaseTuple):
        record = getattr(kind, "instance_class", None)
        return [record and _name(record), *map(_described, kind)]
    if isinstance(kind, types.Array):
        return f"{kind.dtype} {kind.ndim} {kind.layout}" + " readonly" * (not kind.mutable)
    return str(kind)


def _numba_type(described: Any) -> object:
    from numba import types

    if isinstance(described, list):
        record, *fields = described
        kinds = [*map(_numba_type, fields)]
        return types.BaseTuple.from_types(kinds, record and resolve_name(record))
    name, *array = described.split()
    kind = getattr(types, name)
    return types.Array(kind, int(array[0]), array[1], "readonly" in array) if array else kind


if __name__ == "__main__":
    gc.disable()
    skip_optional_imports()
    _compile_unclaimed(reversed([*enumerate(_lines())]), Path(sys.argv[1]))
    gc.freeze()
