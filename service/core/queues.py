"""Bounded queues that run operations off the event loop.

Each kind of work has its own threads and its own queue, so a crowd of plans or of slow
queries leaves the threads of `what_if` and `save_scenario` free.
"""

import asyncio
import math
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from candy_engine.progress import Stopped, Watcher, checkpoint, watched
from service.core.operation import Effect
from service.core.threads import lower_priority

QUEUE = 32
_LONGEST_RETRY = 60
_PAUSE_PER_SECOND, _SHORTEST_PAUSE, _LONGEST_PAUSE = 3, 0.03, 0.25
_T = TypeVar("_T")
# An operation waits in the lane of the first of these that it has, and otherwise in `quick`.
_LANE_OF = {
    Effect.RUNS_SQL: "sql",
    Effect.DOWNLOADS: "download",
    Effect.SLOW: "slow",
    Effect.BULK: "bulk",
    Effect.WRITES: "write",
    Effect.CALLS_OUT: "lookup",
}


class Busy(Exception):
    """A lane's queue is full."""

    def __init__(self, lane: str, retry_after: int) -> None:
        super().__init__(f"The server's {lane} queue is full. Try again in {retry_after} s.")
        self.retry_after = retry_after


class GivingWay:
    """Pauses one long job at its checkpoints while a quick call runs.

    Threads share the cores and the GIL. A job earns its pauses by running, so under any load it
    runs for a quarter of the time or more.
    """

    def __init__(self, idle: threading.Event) -> None:
        self._idle, self._earned, self._since = idle, _LONGEST_PAUSE, time.monotonic()

    def __call__(self) -> None:
        if self._idle.is_set():
            return
        now = time.monotonic()
        earned = min(self._earned + _PAUSE_PER_SECOND * (now - self._since), _LONGEST_PAUSE)
        if earned >= _SHORTEST_PAUSE:
            self._idle.wait(earned)
            self._since = time.monotonic()
            self._earned = earned - (self._since - now)


class Lane:
    """A thread pool with a bounded queue: `threads` jobs run at once, and `queue` more may wait."""

    def __init__(self, name: str, threads: int, queue: int, after: "Lane | None" = None) -> None:
        """Its jobs give way to those of the lane `after`."""
        self._after, self.idle = after, threading.Event()
        self.idle.set()
        self.name, self.threads, self.queue = name, threads, queue
        self.running = self.waiting = self.stopped = 0
        self._free = asyncio.Semaphore(threads)
        self._pool = ThreadPoolExecutor(threads, name, lower_priority if after else None)
        self._usual_seconds = 0.0

    @property
    def has_free_thread(self) -> bool:
        return not self._free.locked()

    async def run(self, job: Callable[[], _T], watcher: Watcher | None = None) -> _T:
        """A caller who gives up leaves the queue, or stops the job at its next checkpoint."""
        if self.running + self.waiting >= self.threads + self.queue:
            turn = math.ceil(self._usual_seconds / self.threads)
            raise Busy(self.name, min(max(turn, 1), _LONGEST_RETRY))
        self.waiting += 1
        try:
            await self._free.acquire()
        finally:
            self.waiting -= 1
            if not self.running + self.waiting:  # in case this one has left
                self.idle.set()
        self.running += 1
        self.idle.clear()
        began, watcher = time.monotonic(), watcher or Watcher()
        if self._after:
            watcher.give_way = GivingWay(self._after.idle)
        # The caller's context says who will read the job's messages.
        loop, in_context = asyncio.get_running_loop(), copy_context().run
        work = loop.run_in_executor(self._pool, lambda: in_context(_watching, job, watcher))
        work.add_done_callback(lambda _: self._finish(work.exception(), time.monotonic() - began))
        # Awaiting `work` itself would cancel it with the caller, and free a thread that still runs.
        try:
            await asyncio.wait([work])
        except asyncio.CancelledError:
            watcher.stop.set()
            raise
        return work.result()

    def _finish(self, error: BaseException | None, seconds: float) -> None:
        self._usual_seconds += (seconds - self._usual_seconds) / 4
        self.stopped += isinstance(error, Stopped)
        self.running -= 1
        if not self.running + self.waiting:
            self.idle.set()
        self._free.release()


def _watching(job: Callable[[], _T], watcher: Watcher) -> _T:
    try:
        with watched(watcher):
            checkpoint()
            return job()
    except Stopped:
        pass
    # Raised afresh, since the first one's traceback holds all the arrays of the work.
    raise Stopped


class Lanes:
    def __init__(self, queue: int = QUEUE) -> None:
        threads = min(max((os.cpu_count() or 1) // 2, 2), 4)
        quick = Lane("quick", threads, queue)
        self.all = {"quick": quick}
        for name in _LANE_OF.values():
            self.all[name] = Lane(name, threads, queue, quick if name in ("slow", "bulk") else None)

    def of(self, effects: Effect) -> Lane:
        return self.all[next((_LANE_OF[one] for one in _LANE_OF if one in effects), "quick")]
