"""Filters the operations by what a server's callers may do, and queues them, for HTTP and MCP."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from candy_engine.errors import InputError, unknown
from candy_engine.progress import Progress, Watcher, report
from candy_engine.wording import by_reader
from service.core.operation import Context, Effect, Operation
from service.core.paths import without_paths
from service.core.queues import QUEUE, Lanes
from service.core.registry import OPERATIONS
from service.core.served_context import ServedContext
from service.core.updates import WORKING, Relay
from service.core.uploads.labels import KIND_LABELS
from service.core.uploads.requests import SITE_FILE_BYTES, UPLOAD_BYTES
from service.core.workload import MAX_MINUTES, Workload
from warehouse.market.home import BUNDLED, SETTINGS_FILE, MarketFolder, find_market, known_markets
from warehouse.market.settings import parse_settings
from warehouse.market.templates import trades
from warehouse.progress import without_bars

FAILED = "The server failed on this request. Its log has the cause."
_ASK_FOR_PROGRESS = by_reader(
    "Or ask for progress, which lifts the limit: send `Accept: text/event-stream`, or over"
    " MCP a progress token."
)
log = logging.getLogger("candy")
_T = TypeVar("_T")


class Dispatcher:
    """`local` callers share this machine's files. `public` ones run no SQL and write nothing.

    Work that is estimated at over `max_minutes` is refused. A public server always has that limit.
    Without one, only a caller who would wait in silence is refused, and never `one_caller`, who
    started the server and keeps no one else waiting. `chosen` means that the server was started
    for its default market.
    """

    def __init__(
        self,
        *,
        local: bool = False,
        public: bool = False,
        writes: bool = True,
        queue: int = QUEUE,
        max_minutes: float | None = None,
        one_caller: bool = False,
        chosen: bool = False,
    ) -> None:
        withheld = Effect.NONE if local else Effect.LOCAL_FILES
        if public:
            withheld |= Effect.RUNS_SQL | Effect.WRITES | Effect.PRIVATE
        if not writes:
            withheld |= Effect.WRITES
        self._writes, self._withheld = writes, withheld
        self.operations = {
            name: one for name, one in OPERATIONS.items() if not one.effects & withheld
        }
        self.context = ServedContext(local=local, say=log.info)
        self._max_minutes = MAX_MINUTES if public and max_minutes is None else max_minutes
        self._has_one_caller, self._is_chosen = one_caller, chosen
        self.lanes = Lanes(queue)

    def offer_only(self, names: list[str]) -> None:
        self.operations = {name: self.find(name) for name in names}

    def find(self, name: str) -> Operation[Any, Any]:
        if name in self.operations:
            return self.operations[name]
        if name not in OPERATIONS or not OPERATIONS[name].effects & self._withheld:
            raise unknown("operation", name, self.operations)
        if Effect.LOCAL_FILES in OPERATIONS[name].effects and self._writes:
            raise InputError(
                by_reader(
                    f"{name} uses the caller's files, so only `candy call` and `candy mcp` offer"
                    " it.",
                    "That uses files on the caller's machine, so a server does not offer it.",
                )
            )
        kind = "public" if self._writes else "read-only"
        raise InputError(
            f"A {kind} server " + by_reader(f"does not offer {name}.", "does not offer that.")
        )

    async def run(
        self,
        job: Callable[[Context], _T],
        effects: Effect = Effect.NONE,
        relay: Relay | None = None,
    ) -> _T:
        """Run `job` in the lane for its effects, and stop it if this is cancelled.

        Raises `Busy` if that lane is full. `relay` tells the caller how the job is going.
        """
        context = replace(self.context, expect=lambda work: self._admit(work, relay))
        lane = self.lanes.of(effects)
        has_to_wait = not lane.has_free_thread

        def guarded() -> _T:
            if has_to_wait:
                report(lambda: WORKING)
            try:
                with without_bars():
                    return job(context)
            except InputError as error:
                if context.local:
                    raise
                raise InputError(without_paths(str(error))) from None

        if not relay:
            return await lane.run(guarded)
        context = replace(context, preview=relay.preview)
        if has_to_wait:
            relay.hear(Progress("Waiting for other work to finish", 0))
        relaying = asyncio.ensure_future(relay.run())
        try:
            return await lane.run(guarded, Watcher(relay.hear))
        finally:
            relaying.cancel()

    def _admit(self, work: Workload, relay: Relay | None) -> None:
        """Refuse long work, or show it as long."""
        if self._max_minutes is not None and work.seconds > 60 * self._max_minutes:
            raise work.refusal(
                self._max_minutes,
                by_reader(
                    "Or run it with `candy`, which has no limit.",
                    "Or run it on your own computer, which has no limit.",
                ),
            )
        in_silence = not (relay or self._has_one_caller or self._max_minutes)
        if in_silence and work.seconds > 60 * MAX_MINUTES:
            raise work.refusal(MAX_MINUTES, _ASK_FOR_PROGRESS)
        if work.is_long and relay:
            relay.expect(round(work.seconds), work.notice())
        elif work.is_long:
            log.info(work.notice())

    def markets(self) -> dict[str, object]:
        folders = known_markets()
        default = min(
            folders
        )  # if the default was renamed or deleted elsewhere, the rest still open
        with suppress(InputError):
            default = find_market().name
        imports = "import_table" in self.operations
        return {
            "default": default,
            "markets": [{"name": name} for name in sorted(folders)],
            "operations": list(self.operations),
            "chosen": self._is_chosen,
            "titles": {name: _title(folder) for name, folder in folders.items()},
            "examples": [
                name for name in sorted(folders) if (BUNDLED / name / SETTINGS_FILE).is_file()
            ],
            "trades": trades(),
            "kinds": KIND_LABELS,
            "upload_bytes": UPLOAD_BYTES if imports else SITE_FILE_BYTES,
        }


def _title(folder: MarketFolder) -> str:
    """A market whose settings are broken is still listed, by its name."""
    with suppress(InputError, OSError):
        return parse_settings((folder.path / SETTINGS_FILE).read_bytes()).title or folder.name
    return folder.name
