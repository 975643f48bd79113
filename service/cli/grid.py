"""A query's rows on a screen, as they are and not in a presenter's words."""

import math
import shutil
import sys
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

if TYPE_CHECKING:
    from service.core.exports.sheets import Sheet

_LONGEST_TEXT = 120


def show_grid(sheet: "Sheet") -> None:
    """A table, or where a terminal is too narrow for one, a block for each row."""
    names = [_text(name) for name in sheet.columns]
    values = [[row[at] for row in sheet.rows] for at in range(len(names))]
    numeric = [all(one is None or type(one) in (int, float) for one in own) for own in values]
    columns = [
        [name, *(_figures(own) if figures else map(_text, own))]
        for name, own, figures in zip(names, values, numeric, strict=True)
    ]
    widths = [max(map(cell_len, column)) for column in columns]
    header, *body = zip(*columns, strict=True)
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else math.inf
    if body and len(names) > 1 and sum(widths) + 2 * (len(widths) - 1) > room:
        widest = max(map(cell_len, names))
        labels = [_padded(name, widest, right=False) for name in names]
        blocks = ("\n".join(map("  ".join, zip(labels, row, strict=True))) for row in body)
        text = "\n\n".join(blocks)
    else:
        table = (header, ["-" * width for width in widths], *body)
        text = "\n".join("  ".join(map(_padded, row, widths, numeric)).rstrip() for row in table)
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))


def _padded(text: str, width: int, right: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if right else text + padding


def _figures(values: list[float | None]) -> list[str]:
    """A column with as many decimals in each row, and none that its figures do not need."""
    known = [value for value in values if isinstance(value, float)]
    most = 2 if any(abs(value) >= 1000 for value in known) else 5
    places = next((n for n in range(most) if all(round(one, n) == one for one in known)), most)

    def written(value: float) -> str:
        if isinstance(value, int):
            return str(value)
        fits = not value or 0.1**most <= abs(value) < 1e15
        return f"{value:,.{places}f}" if fits else f"{value:g}"

    return ["NULL" if value is None else written(value) for value in values]


def _text(value: Any) -> str:
    """On one line, with control characters spelled out so that none reaches the terminal."""
    from service.core.exports.formats import cell_text

    text = "NULL" if value is None else cell_text(value)
    text = text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 3] + "..."
    return "".join(one if one.isprintable() else repr(one)[1:-1] for one in text)
