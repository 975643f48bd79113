"""Long work says how far it is, and stops when its caller has gone.

A caller runs the work inside `watched`. The work calls `checkpoint` several times a second, and
`report` when it has news. Neither changes a result, and without a watcher both do nothing.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from threading import Event
from typing import NamedTuple


class Stopped(BaseException):
    """The caller gave the work up. Like `KeyboardInterrupt`, it passes `except Exception`."""


class Progress(NamedTuple):
    """`done` runs from 0 to 1 within a `stage`, which may end early. The rest is a plan's."""

    stage: str
    done: float
    gain: float | None = None  # of the best plan so far
    bound: float | None = None
    sites: tuple[str, ...] = ()  # what that plan opens, as `require` names them


@dataclass
class Watcher:
    listen: Callable[[Progress], None] = lambda _: None
    stop: Event = field(default_factory=Event)
    give_way: Callable[[], None] = lambda: None
    """Called at each checkpoint. It may block a moment, to let more urgent work go first."""


_WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    token = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(token)


def checkpoint() -> None:
    """Raise `Stopped` if the watcher has asked for that."""
    if watcher := _WATCHER.get():
        watcher.give_way()
        if watcher.stop.is_set():
            raise Stopped


def stop_event() -> Event:
    """What `checkpoint` looks at, for another thread to watch while this one is blocked."""
    return watcher.stop if (watcher := _WATCHER.get()) else Event()


def report(progress: Callable[[], Progress]) -> None:
    """A checkpoint that also tells the watcher. `progress` is called only if there is one."""
    checkpoint()
    if watcher := _WATCHER.get():
        watcher.listen(progress())


@contextmanager
def retold(tell: Callable[[Progress], Progress | None]) -> Iterator[None]:
    """The watcher hears each report from inside as `tell` gives it, and not at all if as None."""
    if not (outer := _WATCHER.get()):
        yield
        return

    def listen(progress: Progress) -> None:
        if told := tell(progress):
            outer.listen(told)

    with watched(replace(outer, listen=listen)):
        yield


@contextmanager
def step(stage: str, done: int, steps: int) -> Iterator[None]:
    """One of a stage's equal steps, after `done` others. Its own reports would only confuse."""
    report(lambda: Progress(stage, done / steps))
    with retold(lambda _: None):
        yield
