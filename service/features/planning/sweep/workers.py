"""Running cases in this process, on this machine's cores, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

from candy_engine.errors import InputError
from candy_engine.progress import checkpoint
from service.features.planning.sweep.solve import Case, solve

_SECONDS_BETWEEN_CHECKS = 0.2


class _Workers(NamedTuple):
    executor: Executor
    width: int
    markets: Mapping[str, Any]  # each packed, or a handle that the executor turns into that


def solved(
    cases: list[Case], markets: Mapping[str, bytes], workers: int, scheduler: str | None
) -> Iterator[dict[str, Any]]:
    """Each case's result, in whatever order they finish."""
    workers = min(workers, len(cases))
    if not cases or (workers == 1 and not scheduler):
        yield from (solve(case, markets[case.market]) for case in cases)
        return
    with _cluster(scheduler, markets) if scheduler else _cores(workers, markets) as pool:
        waiting = iter(cases)
        running: set[Future[dict[str, Any]]] = set()
        # A few at a time, since a sweep may have very many.
        while running := running | {
            pool.executor.submit(solve, case, pool.markets[case.market])
            for case in islice(waiting, 2 * pool.width - len(running))
        }:
            done, running = wait(running, _SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED)
            checkpoint()
            yield from (future.result() for future in done)


@contextmanager
def _cores(workers: int, markets: Mapping[str, bytes]) -> Iterator[_Workers]:
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield _Workers(pool, workers, markets)
    except BaseException:
        # Otherwise Python would wait, on its way out, for cases that no one will save.
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _start_worker() -> None:
    os.environ["CANDY_THREADS"] = "1"  # the other workers have the other cores
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


@contextmanager
def _cluster(scheduler: str, markets: Mapping[str, bytes]) -> Iterator[_Workers]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install Candy Engine with its `cluster` extra, here and on"
            " every worker."
        ) from None
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        # A market goes once, as a task. Scattered data would be lost with the workers that held it.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            sent = {name: client.submit(bytes, data, pure=False) for name, data in markets.items()}
        width = max(sum(client.nthreads().values()), 4)
        yield _Workers(client.get_executor(pure=False), width, sent)
