"""Progress of slow work: a bar on a terminal, and else lines for a log and reports for a watcher.

Each amount done is also a checkpoint, at which the work stops if its caller has gone.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from candy_engine.progress import Progress, checkpoint, report, retold

Advance = Callable[[float], None]

_SECONDS_BETWEEN_LINES = 10
_logs: ContextVar[tuple[Callable[[str], None], ...]] = ContextVar("logs", default=())
_draws: ContextVar[bool] = ContextVar("draws", default=True)


@contextmanager
def progress_to(log: Callable[[str], None]) -> Iterator[None]:
    """Away from a terminal, tell `log` how the work inside is going, as well as any outer log."""
    token = _logs.set((*_logs.get(), log))
    try:
        yield
    finally:
        _logs.reset(token)


@contextmanager
def without_bars() -> Iterator[None]:
    """For a server, whose terminal is not its caller's."""
    token = _draws.set(False)
    try:
        yield
    finally:
        _draws.reset(token)


def tell(line: str) -> None:
    """Give a line of progress, such as why the work is waiting."""
    if sys.stderr.isatty():
        print(line, file=sys.stderr)
    else:
        for log in _logs.get():
            log(line)


@contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Advance]:
    """Gives a function to call with each amount done. `total` is None where it is unknown."""
    if _draws.get() and sys.stderr.isatty():
        with _bar(label, total) as advance, retold(lambda _: None):
            yield advance
        return
    write, now = _lines(label, total), Progress(label, 0)

    def advance_both(amount: float) -> None:
        nonlocal now
        write(amount)
        now = Progress(label, now.done + amount / total if total else 0)
        report(lambda: now)

    report(lambda: now)
    with retold(lambda _: now):  # the work inside has stages of its own
        yield advance_both


@contextmanager
def _bar(label: str, total: float | None) -> Iterator[Advance]:
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
    )
    with bars.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as shown:
        task = shown.add_task(label, total=total)

        def advance(amount: float) -> None:
            checkpoint()
            shown.advance(task, amount)

        yield advance
        shown.update(task, total=1, completed=1)


def _lines(label: str, total: float | None) -> Advance:
    tell(f"{label}...")
    done, last = 0.0, time.monotonic()

    def advance(amount: float) -> None:
        nonlocal done, last
        done += amount
        if (now := time.monotonic()) - last >= _SECONDS_BETWEEN_LINES:
            last = now
            tell(f"{label}: {done / total:.0%}" if total else f"{label}: {done:,.0f}")

    return advance
