"""Bounded queues that run operations off the event loop.

Each kind of work has its own threads and its own queue, so a crowd of plans or of slow
queries leaves the threads of `what_if` free.
"""

import asyncio
import math
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from service.core.operation import Effect

QUEUE = 32
_LONGEST_RETRY = 60
_T = TypeVar("_T")


class Busy(Exception):
    """A lane's queue is full."""

    def __init__(self, lane: str, retry_after: int) -> None:
        super().__init__(f"The server's {lane} queue is full. Try again in {retry_after} s.")
        self.retry_after = retry_after


class Lane:
    """A thread pool with a bounded queue: `threads` jobs run at once, and `queue` more may wait."""

    def __init__(self, name: str, threads: int, queue: int) -> None:
        self.name, self.threads, self.queue = name, threads, queue
        self.running = self.waiting = 0
        self._free = asyncio.Semaphore(threads)
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._usual_seconds = 0.0

    async def run(self, job: Callable[[], _T]) -> _T:
        """A caller who gives up leaves the queue. A job that has begun runs to its end."""
        if self.running + self.waiting >= self.threads + self.queue:
            turn = math.ceil(self._usual_seconds / self.threads)
            raise Busy(self.name, min(max(turn, 1), _LONGEST_RETRY))
        self.waiting += 1
        try:
            await self._free.acquire()
        finally:
            self.waiting -= 1
        self.running += 1
        began = time.monotonic()
        work = asyncio.get_running_loop().run_in_executor(self._pool, job)
        work.add_done_callback(lambda _: self._finish(time.monotonic() - began))
        # Awaiting `work` itself would cancel it with the caller, and free a thread that still runs.
        try:
            await asyncio.wait([work])
        except asyncio.CancelledError:
            work.add_done_callback(asyncio.Future.exception)  # no one is left to read its error
            raise
        return work.result()

    def _finish(self, seconds: float) -> None:
        self._usual_seconds += (seconds - self._usual_seconds) / 4
        self.running -= 1
        self._free.release()


class Lanes:
    def __init__(self, queue: int = QUEUE) -> None:
        threads = min(max((os.cpu_count() or 1) // 2, 2), 4)
        self.all = {name: Lane(name, threads, queue) for name in ("quick", "slow", "sql", "lookup")}

    def of(self, effects: Effect) -> Lane:
        if Effect.RUNS_SQL in effects:
            return self.all["sql"]
        if effects & (Effect.SLOW | Effect.WRITES):
            return self.all["slow"]
        return self.all["lookup" if Effect.CALLS_OUT in effects else "quick"]
