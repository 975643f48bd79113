"""Filters the operations by what a server's callers may do, and queues them, for HTTP and MCP."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

from candy_engine.errors import InputError, unknown
from service.core.operation import Context, Effect, Operation
from service.core.paths import without_paths
from service.core.queues import QUEUE, Lanes
from service.core.registry import OPERATIONS
from warehouse.market.home import find_market, market_names

FAILED = "The server failed on this request. Its log has the cause."
log = logging.getLogger("candy")
_T = TypeVar("_T")


class Dispatcher:
    """`local` callers share this machine's files. `public` ones run no SQL and write nothing."""

    def __init__(
        self, *, local: bool = False, public: bool = False, writes: bool = True, queue: int = QUEUE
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
        self.context = Context(local=local, say=log.info)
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
                f"{name} uses the caller's files, so only `candy call` and `candy mcp` offer it."
            )
        kind = "public" if self._writes else "read-only"
        raise InputError(f"A {kind} server does not offer {name}.")

    async def run(self, job: Callable[[], _T], effects: Effect = Effect.NONE) -> _T:
        """Run `job` in the lane for its effects. Raises `Busy` if that lane is full."""

        def guarded() -> _T:
            try:
                return job()
            except InputError as error:
                if self.context.local:
                    raise
                raise InputError(without_paths(str(error))) from None

        return await self.lanes.of(effects).run(guarded)

    def markets(self) -> dict[str, object]:
        default = find_market().name
        names = sorted({default, *market_names()})
        listed = [{"name": name} for name in names]
        return {"default": default, "markets": listed, "operations": list(self.operations)}
