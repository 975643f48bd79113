"""`candy call`, and the path that every readable command takes to its operation."""

import json
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from candy_engine.errors import InputError
from service.cli.app import app
from service.cli.options import Market, Output
from service.cli.output import say, show_caveats, show_json
from service.core.files import Target

if TYPE_CHECKING:
    from service.core.exports.sheets import Sheet
    from service.core.operation import Context


@app.command
def call(
    operation: str,
    arguments: Annotated[str, Parameter(allow_leading_hyphen=True)] = "{}",
    /,
    *,
    market: Market = None,
) -> None:
    """Run any operation, and print its result as JSON.

    Parameters
    ----------
    operation
        Its name, such as find_sites. An unknown name lists them all.
    arguments
        A JSON object, such as '{"budget": 5e6}', or - to read one from standard input.
    """
    from service.core.registry import find_operation

    found = find_operation(operation)
    try:
        given = json.loads(sys.stdin.buffer.read() if arguments == "-" else arguments)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The arguments are not valid JSON: {error}.") from None
    if market and isinstance(given, dict) and given.setdefault("market", market) != market:
        raise InputError(f"--market is {market!r}, but the arguments name {given['market']!r}.")
    show_json(found(given, terminal()).model_dump(mode="json"))


def terminal() -> "Context":
    """The context of someone waiting at a prompt."""
    from candy_engine.jit import on_first_compile
    from service.core.operation import Context

    on_first_compile(_compiling)
    return Context(say=say)


def report(
    operation: str,
    flags: Output,
    view: Callable[[Any], None],
    sheets: Callable[[Any], list["Sheet"]] | None = None,
    /,
    **own: object,
) -> Any:
    """Run an operation, and print its result through `view` or as JSON."""
    from service.core.exports.sheets import sheets_of
    from service.core.registry import find_operation
    from service.core.results import worth_saying

    target = flags.export_target()
    result = find_operation(operation)(flags.arguments() | own, terminal())
    try:
        if flags.json:
            show_json(result.model_dump(mode="json"))
        else:
            view(result)
            show_caveats(worth_saying(result))
    finally:  # also when the reader of the output has gone, as under `| head`
        if target:
            export_to(target, (sheets or sheets_of)(result))
    return result


def export_to(target: Target, sheets: list["Sheet"]) -> None:
    from service.core.exports.formats import export

    export(sheets, target)
    say(f"Wrote {target.path}")


def _compiling() -> None:
    say("Compiling the kernels for this machine. Later runs skip this...")
