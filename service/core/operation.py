"""What an operation is: a typed request, a typed result, a function, and its side effects."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any, Generic, TypeVar, get_type_hints

from candy_engine.errors import InputError
from service.core.builds import current_build
from service.core.requests import Request
from service.core.results import Result
from service.core.workload import Workload
from warehouse.build.published import Build
from warehouse.market.home import MarketFolder, find_market

RequestT = TypeVar("RequestT", bound=Request)
ResultT = TypeVar("ResultT", bound=Result)


class Effect(Flag):
    """What an operation does besides reading a market."""

    NONE = 0
    WRITES = auto()
    LOCAL_FILES = auto()
    """Touches the caller's own files, so only a caller on this machine is offered it."""
    RUNS_SQL = auto()
    PRIVATE = auto()
    """Shows what only the market's owners should see, so a public server does not offer it."""
    CALLS_OUT = auto()
    SLOW = auto()
    """Searches or fits, which can take minutes."""
    BULK = auto()
    """Works through many sites, runs or zones, which usually takes seconds."""
    DOWNLOADS = auto()
    """Waits on public sources for minutes, so it has a queue of its own."""


def _ignore(_: object) -> None:
    pass


@dataclass(frozen=True)
class Context:
    """Who is calling, and how to keep them informed."""

    local: bool = True
    """Whether the caller may name paths on this machine."""
    say: Callable[[str], None] = _ignore
    """Receives progress messages during a wait."""
    preview: Callable[[Any], None] = _ignore
    """Receives a partial result early, such as a plan before its proof."""
    expect: Callable[[Workload], None] = _ignore
    """Receives an estimate before work that may be long, and may refuse it."""

    def folder(self, market: str | None) -> MarketFolder:
        # A server's default market may be a folder, which its callers know only by name.
        with suppress(InputError):
            if not self.local and market == (default := find_market()).name:
                return default
        return find_market(market, allow_path=self.local)

    def build(self, request: Request) -> Build:
        return request.within_reach(current_build(self.folder(request.market), self.say))


@dataclass(frozen=True)
class PinnedContext(Context):
    """Always gives the same build, since an import may finish while a report is being written."""

    pinned: Build = field(kw_only=True)

    def build(self, request: Request) -> Build:
        return self.pinned


@dataclass(frozen=True)
class Operation(Generic[RequestT, ResultT]):
    name: str
    description: str
    request: type[RequestT]
    result: type[ResultT]
    effects: Effect
    run: Callable[[RequestT, Context], ResultT]
    is_small: Callable[[dict[str, Any]], bool] | None = None
    """Whether arguments, which are not yet checked, ask for too little to count as `BULK`."""

    def effects_of(self, arguments: object) -> Effect:
        small = self.is_small and isinstance(arguments, dict) and self.is_small(arguments)
        return self.effects & ~Effect.BULK if small else self.effects

    def __call__(self, arguments: object, context: Context) -> ResultT:
        return self.run(self.request.parse(arguments), context)


def operation(
    effects: Effect = Effect.NONE,
    is_small: Callable[[dict[str, Any]], bool] | None = None,
) -> Callable[[Callable[[RequestT, Context], ResultT]], Operation[RequestT, ResultT]]:
    """Make an operation of a function, from its name, its docstring and its annotations."""

    def define(run: Callable[[RequestT, Context], ResultT]) -> Operation[RequestT, ResultT]:
        hints = get_type_hints(run)
        description = inspect.getdoc(run) or ""
        models = hints["request"], hints["return"]
        return Operation(run.__name__, description, *models, effects, run, is_small)

    return define
