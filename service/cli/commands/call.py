"""`candy call`"""

import json
import sys
from typing import Annotated

from cyclopts import Parameter

from candy_engine.errors import InputError
from service.cli.app import app
from service.cli.options import Market
from service.cli.output import show_json
from service.cli.running import terminal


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
