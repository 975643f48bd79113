"""Asks questions in turn. They share one MCP server, and one client for each model."""

import asyncio
import signal
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager

from service.agents.providers import connect, list_price
from service.agents.recorder import RunRecorder
from service.agents.settings import ASSUMED_PRICE, Settings
from service.agents.team import Team
from service.agents.tools import open_tools
from service.agents.transcript import Transcript
from warehouse.build.published import Build

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


async def ask_all(
    questions: Sequence[str],
    build: Build,
    settings: Settings,
    say: Callable[[str], None],
    ended: Callable[[Transcript], None],
) -> None:
    """`ended` is called with each run, however it ended. A run that fails is the last."""
    endpoints = dict.fromkeys(settings.endpoints.values())
    async with AsyncExitStack() as stack:
        stack.enter_context(_cancelled_by_signals())
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        for endpoint in endpoints:
            if not settings.price and list_price(endpoint, 1, 1) is None:
                say(
                    f"The price of {endpoint} is unknown; CANDY_MODEL_PRICE sets it. The cost limit"
                    f" counts ${ASSUMED_PRICE.input} in and ${ASSUMED_PRICE.output} out for a"
                    " million tokens."
                )
        tools = await stack.enter_async_context(open_tools(build.folder))
        clients = {one: await stack.enter_async_context(connect(one)) for one in endpoints}
        models = {role: clients[endpoint] for role, endpoint in settings.endpoints.items()}
        for question in questions:
            recorder = RunRecorder(question, build.folder.name, settings, say)
            if len(questions) > 1:
                recorder.say(f"Asking: {question}")
            try:
                await Team(build, models, tools, recorder).answer()
            finally:
                ended(recorder.transcript)
            if recorder.transcript.status == "failed":
                break


@contextmanager
def _cancelled_by_signals() -> Iterator[None]:
    """SIGTERM and SIGHUP end a run as Ctrl-C does."""
    task, loop = asyncio.current_task(), asyncio.get_running_loop()
    assert task

    def cancel(*_: object) -> None:
        loop.call_soon_threadsafe(task.cancel)

    # Under nohup a hang-up is ignored, and must stay so.
    usable = _SIGNALS if threading.current_thread() is threading.main_thread() else []
    taken = [one for one in usable if signal.getsignal(one) == signal.SIG_DFL]
    for one in taken:
        signal.signal(one, cancel)
    try:
        yield
    finally:
        for one in taken:
            signal.signal(one, signal.SIG_DFL)
