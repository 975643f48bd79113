"""Running callers' SQL in worker processes, which can be killed and are kept warm."""

import atexit
import json
import math
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from candy_engine.errors import InputError
from candy_engine.progress import checkpoint, stop_event
from warehouse.build.published import Build

MEMORY_BYTES = 1_000_000_000
MOST_WORKERS = 4
_LOADING_SECONDS = 120
_SECONDS_BETWEEN_CHECKS = 0.1
_DEEPEST = 32
# DuckDB writes NaN and infinity as bare words, in any case. Group 1 steps over strings.
_NOT_FINITE = re.compile(rb'("(?:[^"\\]++|\\.)*+")|-?(?:nan|inf(?:inity)?)', re.IGNORECASE)
_INHERITED = ("SYSTEMROOT", "PYTHONHOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")


class QueryLimits(NamedTuple):
    seconds: float
    rows: int
    size: int
    """Bytes after which rows are left out. The first row is always given."""
    most_size: int
    """Bytes past which even one row is refused."""


class Unavailable(InputError):
    """The warehouse file is locked or gone, or holds another build by now."""


@dataclass(frozen=True)
class Reply:
    columns: list[str]
    types: list[str]
    truncated: bool
    body: bytes
    """A JSON list of rows, or an Arrow stream if that was asked for."""

    def rows(self) -> list[list[Any]]:
        """The rows, holding only what every JSON reader takes."""
        try:
            finite = _NOT_FINITE.sub(lambda found: found[1] or b"null", self.body)
            rows = json.loads(finite, parse_int=_integer, parse_float=_number)
            if _nests_past(rows, _DEEPEST + 2):
                raise RecursionError
        except RecursionError:
            raise InputError(f"A value is nested more than {_DEEPEST} levels deep.") from None
        except ValueError:
            raise InputError("A value cannot be written as JSON. Cast it to VARCHAR.") from None
        return cast("list[list[Any]]", rows)


def run_query(build: Build, query: str, limits: QueryLimits, *, arrow: bool = False) -> Reply:
    """Run one read-only query on exactly this build, or raise `Unavailable`."""
    request = {"query": query, "arrow": arrow} | limits._asdict()
    del request["seconds"]  # a stuck worker could not keep time
    with _turns:
        worker = _take(build)
        try:
            head, body = worker.ask(request, limits.seconds)
        except BaseException:
            worker.stop()
            raise
        if head["spent"]:
            worker.stop()
        else:
            _keep(worker)
    if head.get("out_of_memory"):
        raise InputError(f"The query was stopped at {_MEMORY_LIMIT}.")
    if "error" in head:
        raise InputError(head["error"])
    return Reply(head["columns"], head["types"], head["truncated"], body)


class _Worker:
    def __init__(self, file: Path, version: tuple[object, ...]) -> None:
        self.file, self.version = file, version
        # It gets none of our secrets, and stands in no folder that a message could name.
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
            "PYTHONPATH": os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path),
            # These two would reserve more address space than the memory limit allows.
            "ARROW_DEFAULT_MEMORY_POOL": "system",
            "OPENBLAS_NUM_THREADS": "1",
        }
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "warehouse.query.worker", file, str(MEMORY_BYTES)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=file.anchor,
            env=environment,
        )
        self._in = cast("IO[bytes]", self.process.stdin)
        self._out = cast("IO[bytes]", self.process.stdout)

    def ask(self, request: dict[str, Any] | None, seconds: float) -> tuple[dict[str, Any], bytes]:
        """The reply to a request, or with none, the greeting of a new worker."""
        late, answered, stop = threading.Event(), threading.Event(), stop_event()

        def watch() -> None:
            deadline = time.monotonic() + seconds
            while not answered.wait(min(deadline - time.monotonic(), _SECONDS_BETWEEN_CHECKS)):
                if stop.is_set() or time.monotonic() >= deadline:
                    late.set()
                    self.process.kill()
                    return

        watching = threading.Thread(target=watch)
        watching.start()
        try:
            with suppress(OSError, ValueError):  # a closed pipe, or half a line
                if request:
                    self._in.write(json.dumps(request).encode() + b"\n")
                    self._in.flush()
                head = json.loads(self._out.readline())
                body = self._out.read(head["size"])
                answered.set()
                watching.join()
                if len(body) == head["size"] and not late.is_set():
                    return head, body
        finally:
            answered.set()
        checkpoint()
        if not request:
            raise OSError("The process that runs SQL did not start.")
        if late.is_set():
            raise InputError(f"The query was stopped at the time limit of {seconds:g} s.")
        raise InputError(
            f"The query ended the process that ran it, most likely at {_MEMORY_LIMIT}."
        )

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError):
            self._in.close()
        self._out.close()
        self.process.wait()


_MEMORY_LIMIT = f"the memory limit of {MEMORY_BYTES / 1e9:g} GB"
_turns = threading.BoundedSemaphore(MOST_WORKERS)
_idle: list[_Worker] = []
_idling = threading.Lock()


def _take(build: Build) -> _Worker:
    """An idle worker that holds this build, or else a new one."""
    file = build.folder.latest_warehouse
    try:
        version = (build.id, file.stat().st_mtime_ns)
    except FileNotFoundError:
        raise Unavailable("The warehouse was removed. Try again.") from None
    with _idling:
        for worker in [worker for worker in reversed(_idle) if worker.file == file]:
            _idle.remove(worker)
            if worker.version == version and worker.process.poll() is None:
                return worker
            worker.stop()
    worker = _Worker(file, version)
    try:
        if worker.ask(None, _LOADING_SECONDS)[0]["build"] != build.id:
            raise Unavailable("The warehouse keeps changing, or cannot be opened. Try again.")
    except BaseException:
        worker.stop()
        raise
    return worker


def _keep(worker: _Worker) -> None:
    with _idling:
        _idle.append(worker)
        if len(_idle) > MOST_WORKERS:
            _idle.pop(0).stop()


@atexit.register
def stop_idle_workers() -> None:
    with _idling:
        while _idle:
            _idle.pop().stop()


def _integer(text: str) -> int | str:
    return int(text) if len(text) <= 20 and -(2**63) <= int(text) < 2**63 else text


def _number(text: str) -> float | None:
    return number if math.isfinite(number := float(text)) else None


def _nests_past(value: Any, depth: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value
    return not depth or any(
        _nests_past(one, depth - 1) for one in inner if isinstance(one, list | dict)
    )
