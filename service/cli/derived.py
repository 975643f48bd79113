"""Commands whose flags derive from an operation's request.

Loading the operations takes a second, so such a command is put together only when it is typed:
cyclopts asks this module for it by name.
"""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from service.cli.app import app
from service.cli.options import NO_OUTPUT, Arguments, Market, Output
from service.cli.running import run_and_show
from service.core.presenters import presenters

_Run = TypeVar("_Run", bound=Callable[..., object])
_COMMANDS: dict[str, Callable[[], Callable[..., object]]] = {}


def command(
    name: str, operation: str, *, positional: tuple[str, ...] = (), omit: tuple[str, ...] = ()
) -> Callable[[_Run], _Run]:
    """Add a command that does more than show one result, such as writing a map as well.

    The function's first parameter gets the operation's arguments, `market` among them. Its other
    parameters are flags of its own, which replace the derived flags of the same names.
    """

    def register(run: _Run) -> _Run:
        *groups, last = name.split()
        key = "_".join((*groups, last))
        _COMMANDS[key] = partial(_with_flags, run, operation, positional, omit)
        summary = (inspect.getdoc(run) or "").split("\n\n")[0]
        (app[groups[0]] if groups else app).command(f"{__name__}:{key}", name=last, help=summary)
        return run

    return register


def add_presenters_commands() -> None:
    """Add each command that a presenter names. It runs the operation and shows the result."""
    for operation, presenter in presenters().items():
        if presenter.command:
            run = _showing(operation)
            run.__doc__ = presenter.help
            command(presenter.command, operation, positional=presenter.positional)(run)


def is_derived(name: str) -> bool:
    return name in _COMMANDS


def _showing(operation: str) -> Callable[..., None]:
    def run(arguments: Arguments, *, output: Output = NO_OUTPUT) -> None:
        run_and_show(operation, arguments, output)

    return run


def _with_flags(
    run: Callable[..., object], operation: str, positional: tuple[str, ...], omit: tuple[str, ...]
) -> Callable[..., object]:
    from service.cli.flags import flags_of, parameters_of
    from service.core.registry import find_operation

    request = find_operation(operation).request
    _, *own = inspect.signature(run, eval_str=True).parameters.values()
    taken = {*omit, *(parameter.name for parameter in own)}
    flags = {name: flag for name, flag in flags_of(request).items() if name not in taken}
    derived = [one for one in parameters_of(request, flags, positional) if one.name not in taken]
    market = inspect.Parameter(
        "market", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Market
    )
    signature = inspect.Signature(sorted([*derived, *own, market], key=lambda one: one.kind))

    def typed(*words: Any, **named: Any) -> object:
        bound = signature.bind(*words, **named)
        bound.apply_defaults()
        given = bound.arguments
        arguments: Arguments = {"market": given["market"]}
        for name, flag in flags.items():
            if given[name] is not None:
                arguments[name] = flag.read(given[name], given)
        leading = [given[one.name] for one in own if one.kind is not one.KEYWORD_ONLY]
        rest = {one.name: given[one.name] for one in own if one.kind is one.KEYWORD_ONLY}
        return run(arguments, *leading, **rest)

    typed.__doc__ = run.__doc__
    typed.__annotations__ = {name: one.annotation for name, one in signature.parameters.items()}
    typed.__signature__ = signature  # type: ignore[attr-defined]
    return typed


def __getattr__(name: str) -> Callable[..., object]:
    if name not in _COMMANDS:
        raise AttributeError(name)
    return _COMMANDS[name]()
