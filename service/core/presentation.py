"""What a presenter gives: headings, sentences and tables, with every figure already written.

The terminal, MCP, reports and workbooks lay these blocks out, and add no wording of their own.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

_FIGURE = re.compile(r"[-+]?\$?\d[\d,.]*(%| ?[a-zA-Z]{0,3})")

Row = Mapping[str, str | None]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Hint:
    """A sentence that depends on the reader, as when it names a command or a tool."""

    for_people: str = ""
    for_assistants: str = ""


@dataclass(frozen=True)
class Table:
    """Each row maps headers to cells. A column of `None` is left out, as is an empty table."""

    title: str
    rows: Sequence[Row]
    for_assistants: Sequence[str] = ()
    """Columns that people are spared, such as the ids and coordinates that a next call needs."""
    most: int | None = None
    """How many rows fit a screen, where the table can be long."""

    def headers(self) -> list[str]:
        filled = {key for row in self.rows for key, cell in row.items() if cell is not None}
        every = dict.fromkeys(key for row in self.rows for key in row)
        return [key for key in every if key in filled]

    def cells(self) -> list[list[str]]:
        headers = self.headers()
        return [[row.get(header) or "" for header in headers] for row in self.rows]

    def holds_figures(self, header: str) -> bool:
        """Whether to align a column on the right. It may hold a word too, such as "never"."""
        cells = [cell for row in self.rows if (cell := row.get(header))]
        return 2 * sum(bool(_FIGURE.fullmatch(cell)) for cell in cells) >= len(cells) > 0


Block = str | Heading | Hint | Table
Blocks = Iterator[Block]


def for_reader(
    blocks: Iterable[Block], *, assistant: bool = False
) -> Iterator[str | Heading | Table]:
    """The blocks as one kind of reader gets them."""
    for block in blocks:
        if isinstance(block, Hint):
            if text := block.for_assistants if assistant else block.for_people:
                yield text
        elif not isinstance(block, Table):
            yield block
        elif block.rows:
            spared = () if assistant else block.for_assistants
            rows = [{k: cell for k, cell in row.items() if k not in spared} for row in block.rows]
            yield Table(block.title, rows, most=block.most)
