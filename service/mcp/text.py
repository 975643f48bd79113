"""A presenter's blocks as the text of a reply, which is all that some clients show an assistant."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from service.core.presentation import Blocks, Table, for_assistants
from service.core.results import Result, notes_to_show

# A little over the 40 kB that `run_sql` returns by default, so that those rows all fit.
TABLE_CHARACTERS = 48_000


def text_of(result: Result, blocks: Blocks) -> str:
    lines: list[str] = []
    for block in for_assistants(blocks):
        lines += _table(block) if isinstance(block, Table) else [block]
    lines += (f"Note: {note.message}" for note in notes_to_show(result))
    # One line each, so that a name with a line break cannot pass for a line of ours.
    return "\n".join(" ".join(line.splitlines()) for line in lines)


def _table(table: Table) -> Iterator[str]:
    rows = [_row(cells) for cells in table.cells()]
    fitting = bisect_right(list(accumulate(map(len, rows))), TABLE_CHARACTERS)
    yield from filter(None, (table.title and f"{table.title}:", _row(table.headers())))
    yield from rows[:fitting]
    if fitting < len(rows):
        yield f"The last {len(rows) - fitting:,} rows do not fit. Ask for fewer at a time."
    if table.note:
        yield table.note


def _row(cells: Iterable[str]) -> str:
    return "|" + "|".join(cell.replace("|", "\\|") for cell in cells) + "|"
