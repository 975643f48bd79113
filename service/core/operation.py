"""What an operation is: a typed request, a typed result, a function, and its side effects."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, Generic, TypeVar, get_type_hints

from candy_engine.errors import InputError
from service.core.builds import current_build
from service.core.requests import Request
from service.core.results import Result
from warehouse.build.published import Build
from warehouse.market.home import MarketFolder, find_market

Asked = TypeVar("Asked", bound=Request)
Answer = TypeVar("Answer", bound=Result)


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


def _ignore(_: object) -> None:
    pass


@dataclass(frozen=True)
class Context:
    """Who is calling, and how to keep them informed."""

    local: bool = True
    """Whether the caller may name paths on this machine."""
    say: Callable[[str], None] = _ignore
    """Hears what is going on during a wait."""
    preview: Callable[[Any], None] = _ignore
    """Gets an early form of a slow result."""

    def folder(self, market: str | None) -> MarketFolder:
        # A server's default market may be a folder, which its callers know only by name.
        with suppress(InputError):
            if not self.local and market == (default := find_market()).name:
                return default
        return find_market(market, allow_path=self.local)

    def build(self, request: Request) -> Build:
        return current_build(self.folder(request.market), self.say)


@dataclass(frozen=True)
class Operation(Generic[Asked, Answer]):
    name: str
    description: str
    request: type[Asked]
    result: type[Answer]
    effects: Effect
    run: Callable[[Asked, Context], Answer]

    def __call__(self, arguments: object, context: Context) -> Answer:
        return self.run(self.request.parse(arguments), context)


def operation(
    effects: Effect = Effect.NONE,
) -> Callable[[Callable[[Asked, Context], Answer]], Operation[Asked, Answer]]:
    """Make an operation of a function, from its name, its docstring and its annotations."""

    def define(run: Callable[[Asked, Context], Answer]) -> Operation[Asked, Answer]:
        hints = get_type_hints(run)
        description = inspect.getdoc(run) or ""
        return Operation(run.__name__, description, hints["request"], hints["return"], effects, run)

    return define
