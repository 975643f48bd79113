"""What a presenter gives: headings, sentences and tables, with every figure already written.

The terminal, MCP, reports and workbooks lay these blocks out, and add no wording of their own.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from candy_engine.wording import is_plain

_NUMBER = r"[-+]?\$?\d{1,6}([,.]\d+)*(%| ?[a-zA-Z]{0,3})"  # a longer run of digits is an id
_FIGURE = re.compile(rf"(about |up to )?{_NUMBER}( (to|±) {_NUMBER})?")

Row = Mapping[str, str | None]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Hint:
    """A sentence that names a command or a tool. A page gets none of it but `on_page`."""

    for_people: str = ""
    for_assistants: str = ""
    command: str = ""
    """A command to end `for_people` with. The terminal adds the market that it is about."""
    on_page: str = ""


class KeyFigure(NamedTuple):
    """One of the few figures that a page leads with."""

    label: str
    value: str
    detail: str


@dataclass(frozen=True)
class Table:
    """Each row maps headers to cells. A column of `None` is left out, as is an empty table.

    A header in lower case names an argument, such as `id` or `lon`. Only assistants get such a
    column: they need it for their next call, while people are better served by names.
    """

    title: str
    rows: Sequence[Row]
    note: str = ""
    most: int | None = None
    """How many of the rows to show on a screen."""

    def headers(self) -> list[str]:
        filled = {key for row in self.rows for key, cell in row.items() if cell is not None}
        return [
            key for key in dict.fromkeys(key for row in self.rows for key in row) if key in filled
        ]

    def cells(self) -> list[list[str]]:
        headers = self.headers()
        return [[row.get(header) or "" for header in headers] for row in self.rows]

    def holds_figures(self, header: str) -> bool:
        """Whether to align a column on the right. It may hold a word too, such as "never"."""
        cells = [cell for row in self.rows if (cell := row.get(header)) and cell != "-"]
        return 2 * sum(bool(_FIGURE.fullmatch(cell)) for cell in cells) >= len(cells) > 0

    def without(self, *headers: str) -> Self:
        rows = [{key: cell for key, cell in row.items() if key not in headers} for row in self.rows]
        return replace(self, rows=rows)


Block = str | Heading | Hint | Table
Blocks = Iterator[Block]


def for_people(blocks: Iterable[Block], flags: str = "") -> Iterator[str | Heading | Table]:
    """`flags` are added to the commands that hints name."""
    for block in blocks:
        if isinstance(block, Hint):
            if is_plain():
                yield from filter(None, [block.on_page])
            elif block.for_people:
                yield block.for_people + f" {block.command}{flags}" * bool(block.command)
        elif not isinstance(block, Table):
            yield str(block) if isinstance(block, str) else block
        elif block.rows:
            yield _named(block)


def _named(table: Table) -> Table:
    """Without the assistants' columns, except for `id` where names do not tell the rows apart."""
    shown = table.without(*(key for key in table.headers() if key[:1].islower()))
    if "id" in table.headers() and len({cells[0] for cells in shown.cells()}) < len(shown.rows):
        rows = [
            {"Id": whole["id"], **row} for whole, row in zip(table.rows, shown.rows, strict=True)
        ]
        return replace(shown, rows=rows)
    return shown


def for_assistants(blocks: Iterable[Block]) -> Iterator[str | Table]:
    for block in blocks:
        if isinstance(block, Table):
            yield from [block] * bool(block.rows)
        elif isinstance(block, Hint):
            yield from filter(None, [block.for_assistants])
        else:
            yield block.text if isinstance(block, Heading) else block
