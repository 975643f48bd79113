"""A table's heading: its titles, and a header that may take several rows."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from warehouse.readers.columns import header_key
from warehouse.readers.target_schema import TargetSchema
from warehouse.readers.units import is_qualifier

_MOST_LAYERS = 2  # on each side of the row that names the columns
_CENSUS_LABELS = {"geography", "geographicareaname", "id", "id2"}

Spans = dict[tuple[int, int], int]
"""By the row and column of each merged cell, its last column."""


class Heading(NamedTuple):
    headers: list[str]
    groups: list[str]
    """What the upper headers say of each column, such as `Monthly average`."""
    titles: list[str]
    end: int
    """How many rows lie above the data."""


def read_heading(
    rows: Sequence[Sequence[str]], start: int, schema: TargetSchema, merged: Spans | None = None
) -> Heading:
    """`rows` are the file's first, and the one at `start` names the columns."""
    headers, end = list(rows[start]), start + 1
    above = _spread(rows, start, len(max(rows[start : end + 1], key=len)), merged or {})
    for row in rows[end : end + _MOST_LAYERS]:
        lower = [cell if cell.strip("-") else "" for cell in row]
        if _is_census_labels(lower, headers):
            end += 1
        elif _is_lower_header(lower, headers, schema):
            headers = above = _joined_below(headers, above, lower, schema)
            end += 1
        else:
            break
    top, groups = start, [""] * len(headers)
    while top and start - top < _MOST_LAYERS and _is_upper_header(rows[top - 1]):
        top -= 1
        upper = _spread(rows, top, len(headers), merged or {})
        own = _padded(rows[top], len(headers))
        headers = _joined_above(headers, upper, own, schema)
        groups = [f"{one} {group}".strip() for one, group in zip(upper, groups, strict=True)]
    titles = [" ".join(filter(None, row)) for row in rows[:top]]
    return Heading(headers, groups, [title for title in titles if title], end)


def _padded(cells: Sequence[str], width: int) -> list[str]:
    return [*cells[:width], *[""] * (width - len(cells))]


def _spread(rows: Sequence[Sequence[str]], row: int, width: int, merged: Spans) -> list[str]:
    """Each cell over the columns that it is merged across; with no merges, up to the next cell."""
    cells = _padded(rows[row], width)
    has_merges = any(at == row for at, _ in merged)
    reach = 0
    for at, cell in enumerate(cells):
        if cell:
            reach = merged.get((row, at), at if has_merges else width)
        elif 0 < at <= reach:
            cells[at] = cells[at - 1]
    return cells


def _is_census_labels(cells: Sequence[str], headers: list[str]) -> bool:
    """data.census.gov puts a row of labels under its row of codes."""
    labelled = zip(headers, cells, strict=False)
    return any("!!" in cell for cell in cells) or any(
        header_key(header) == "geoid" and header_key(cell) in _CENSUS_LABELS
        for header, cell in labelled
    )


def _is_lower_header(cells: Sequence[str], headers: list[str], schema: TargetSchema) -> bool:
    pairs = list(zip(_padded(headers, len(cells)), cells, strict=True))
    filled = [(header, cell) for header, cell in pairs if cell]
    words = [(header, cell) for header, cell in filled if not is_qualifier(cell)]
    if any(re.search(r"\d", cell) or schema.names_a_need(header) for header, cell in words):
        return False
    if any(schema.names_a_need(header) and cell[0].isdigit() for header, cell in filled):
        return False
    if any(not header for header, _ in filled[1:]):
        return True
    return 2 * len(words) < len(filled) and not header_key(filled[0][1]).startswith("total")


def _is_upper_header(cells: Sequence[str]) -> bool:
    """Whether a row is a header, not a title, which stands alone at the left or is a sentence."""
    filled = [cell for cell in cells if cell]
    if len(filled) != 1:
        return bool(filled) and not filled[0].endswith(":")
    return not cells[0] and not re.search(r"\b(in|all)\b", filled[0], re.I)


def _joined_below(
    headers: list[str], spread: list[str], lower: Sequence[str], schema: TargetSchema
) -> list[str]:
    width = max(len(headers), len(lower))
    joined = []
    for own, upper, cell in zip(
        *(_padded(r, width) for r in (headers, spread, lower)), strict=True
    ):
        both = f"{upper} {cell}".strip()
        if not cell or schema.knows(both):
            joined.append(both if cell else own)
        elif schema.knows(cell) and not is_qualifier(cell):
            joined.append(cell)
        else:
            # `Opened` over `mm/dd/yy` is still `Opened`; `Sales` over `Budget` is not `Sales`.
            alone = spread.count(upper) == 1 and schema.knows(own) and not re.search(r"\d", cell)
            joined.append(own if alone and header_key(cell) not in ("budget", "plan") else both)
    return joined


def _joined_above(
    headers: list[str], spread: list[str], own: list[str], schema: TargetSchema
) -> list[str]:
    counts = Counter(headers)
    joined = []
    for header, upper, cell in zip(headers, spread, own, strict=True):
        both = f"{upper} {header}".strip()
        if not header:
            joined.append(cell)
        elif counts[header] > 1 or (schema.knows(both) and not schema.knows(header)):
            joined.append(both)
        else:
            says_little = is_qualifier(header) and not schema.knows(header)
            joined.append(both if says_little else header)
    return joined
