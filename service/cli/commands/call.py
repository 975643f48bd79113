"""`candy call`"""

import json
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from candy_engine.errors import InputError
from service.cli.app import app
from service.cli.options import Market
from service.cli.output import show_json
from service.cli.running import terminal
from service.core.files import text_of

if TYPE_CHECKING:
    from service.core.requests import Request

_PAIR = re.compile(r"[A-Za-z][\w-]*=")


@app.command
def call(
    operation: str,
    /,
    *arguments: Annotated[str, Parameter(allow_leading_hyphen=True)],
    file: Path | None = None,
    market: Market = None,
) -> None:
    """Run any operation, and print its result as JSON.

    Parameters
    ----------
    operation
        Its name, such as find_sites. An unknown name lists them all.
    arguments
        NAME=VALUE pairs, such as budget=5M remove=s3, with each value as its flag takes it.
        Or one JSON object, or - to read one from standard input.
    file
        A file that holds the arguments as a JSON object. Pairs override it.
    """
    from service.core.registry import find_operation

    found = find_operation(operation)
    pairs = [text for text in arguments if _PAIR.match(text)]
    given = _object([text for text in arguments if not _PAIR.match(text)], file)
    if pairs and isinstance(given, dict):
        given |= _values(found.request, pairs, market or given.get("market"))
    if market and isinstance(given, dict) and given.setdefault("market", market) != market:
        raise InputError(f"--market is {market!r}, but the arguments name {given['market']!r}.")
    show_json(found(given, terminal()).model_dump(mode="json"))


def _object(texts: list[str], file: Path | None) -> Any:
    """The one JSON object, from wherever it was given."""
    if unknown := [text for text in texts if text.startswith("--")]:
        raise InputError(f"Unknown option {unknown[0][:80]!r}. Give arguments as NAME=VALUE.")
    if file and texts:
        raise InputError("Give a JSON object or --file, and not both.")
    if file:
        return _parsed(text_of(file), f"{file.name} is")
    if texts == ["-"]:
        return _parsed(sys.stdin.buffer.read(), "The arguments are")
    try:
        return _parsed(" ".join(texts) if texts else "{}", "The arguments are")
    except InputError as error:
        raise InputError(
            f"{error} If your shell strips quotes, as PowerShell does, give NAME=VALUE pairs or"
            " --file FILE."
        ) from None


def _parsed(text: str | bytes, subject: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{subject} not valid JSON: {error}.") from None


def _values(request: "type[Request]", pairs: list[str], market: str | None) -> dict[str, Any]:
    """Each value is read as its flag would be. A list or an object may also be given as JSON."""
    from service.cli.file_flags import NO_FILE_FLAGS
    from service.cli.flags import Flag, flags_of

    texts: dict[str, list[str]] = {}
    for name, _, text in (pair.partition("=") for pair in pairs):
        texts.setdefault(name.replace("-", "_"), []).append(text)
    flags, values = flags_of(request), dict[str, Any]()
    context = {"market": texts.get("market", [market])[0], "reading": NO_FILE_FLAGS}
    for name, (text, *more) in texts.items():
        flag = flags.get(name, Flag(bool if name == "overwrite" else object))
        if flag.kind is not str and text.startswith(("[", "{")) and not more:
            values[name] = _parsed(text, f"The value of {name} is")
        elif flag.kind == list[str]:
            values[name] = flag.read([text, *more], context)
        elif more:
            raise InputError(f"{name} is given twice.")
        elif flag.kind in (bool, int, float):
            values[name] = text  # the request says what is wrong with it
            with suppress(ValueError):
                values[name] = json.loads(text.lower())
        else:
            values[name] = flag.read(Path(text) if flag.kind is Path else text, context)
    return {name: value for name, value in values.items() if value is not None}
