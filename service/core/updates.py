"""What a caller hears while its work runs, and how that is worded."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from pydantic import BaseModel

from candy_engine.progress import Progress
from service.core.formatting import counted, short_dollars
from service.core.results import Part

SECONDS_BETWEEN = 0.25
WORKING = Progress("Working", 0)
"""Until the work names a stage of its own."""


class Update(Part):
    """How far a call is."""

    stage: str
    done: float
    """From 0 to 1 within the stage, which may end early."""
    seconds: float
    """Since the call came."""
    gain: float | None
    """Of the best plan so far. Null where the result's `unit` is index."""
    bound: float | None
    """No plan gains more."""
    sites: list[str]
    """What the best plan so far opens, as `require` names them."""
    expected_seconds: float | None
    """A rough estimate for the whole call, given only if it is long."""
    notice: str | None
    """Says that the call is long, and what would shorten it."""
    message: str
    """The stage and the best plan so far, as one line."""


def line_of(progress: Progress) -> str:
    line = progress.stage[:1].upper() + progress.stage[1:]
    if progress.done > 0:
        line += f": {min(progress.done, 1):.0%}"
    best = [counted(len(progress.sites), "site")] * bool(progress.sites)
    if (gain := progress.gain) is not None:
        best.append(f"a gain of {short_dollars(gain)}")
        if progress.bound is not None and 0 < gain <= progress.bound < 100 * gain:
            best.append(f"a gap of {progress.bound / gain - 1:.1%}")
    return f"{line}. Best so far: {', '.join(best)}" if best else line


Listener = Callable[[Update], Awaitable[None]]
PreviewListener = Callable[[BaseModel], Awaitable[None]]


class Relay:
    """Carries news from a worker thread to a caller on the event loop, a few times a second.

    Only the latest news is kept, so a caller who reads slowly holds up nothing.
    """

    def __init__(self, listen: Listener, on_preview: PreviewListener | None = None) -> None:
        self._listen, self._on_preview = listen, on_preview
        self._loop, self._changed = asyncio.get_running_loop(), asyncio.Event()
        self._began = time.monotonic()
        self._latest = WORKING
        self._long: tuple[float, str] | tuple[None, None] = None, None
        self._preview: BaseModel | None = None

    def hear(self, progress: Progress) -> None:
        self._latest = progress
        self._wake()

    def expect(self, seconds: float, notice: str) -> None:
        self._long = seconds, notice
        self._wake()

    def preview(self, result: BaseModel) -> None:
        self._preview = result
        self._wake()

    async def run(self) -> None:
        """Pass the news on until cancelled."""
        previewed = None
        while await self._changed.wait():
            self._changed.clear()
            await self._listen(self._update())
            if self._on_preview and (preview := self._preview) and preview is not previewed:
                await self._on_preview(previewed := preview)
            await asyncio.sleep(SECONDS_BETWEEN)

    def _wake(self) -> None:
        if not self._changed.is_set():
            with suppress(RuntimeError):  # the server has stopped, and its loop is closed
                self._loop.call_soon_threadsafe(self._changed.set)

    def _update(self) -> Update:
        now, (expected, notice) = self._latest, self._long
        return Update(
            stage=now.stage,
            done=min(max(now.done, 0), 1),
            seconds=round(time.monotonic() - self._began, 2),
            gain=now.gain,
            bound=now.bound if now.bound != math.inf else None,
            sites=list(now.sites),
            expected_seconds=expected,
            notice=notice,
            message=line_of(now),
        )
