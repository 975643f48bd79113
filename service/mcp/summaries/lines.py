"""How a result becomes lines of text."""

import json
from collections.abc import Iterable, Iterator
from functools import singledispatch

from service.core.results import Result, worth_saying

ROWS = 12
_LINE = 600


def summary(result: Result) -> str:
    lines = [*lines_of(result), *(f"Note: {note.message}" for note in worth_saying(result))]
    # One line each, so that a name with a line break cannot pass for a line of ours.
    flat = (" ".join(line.splitlines()) for line in lines)
    return "\n".join(line if len(line) <= _LINE else f"{line[: _LINE - 3]}..." for line in flat)


@singledispatch
def lines_of(result: Result) -> Iterator[str]:
    """A result with no wording of its own is listed key by key."""
    for key, value in result.model_dump(mode="json", exclude=set(Result.model_fields)).items():
        if isinstance(value, list) and value:
            yield from listed(key, (json.dumps(item, ensure_ascii=False) for item in value))
        else:
            yield f"{key}: {json.dumps(value, ensure_ascii=False)}"


def listed(title: str, rows: Iterable[str]) -> Iterator[str]:
    if found := list(rows):
        yield f"{title}:"
        yield from (f"- {row}" for row in found[:ROWS])
    if len(found) > ROWS:
        yield f"- and {len(found) - ROWS:,} more in the structured result"
