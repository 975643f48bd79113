"""ACS cells, as both routes give them: values without sentinels, and labels as whole paths."""

import math
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from candy_engine.wording import by_reader
from warehouse.sources.http import Source

_CONTROLLED = -555555555  # a margin: the estimate has no sampling error


class Figure(NamedTuple):
    estimate: float | None
    margin: float | None


Figures = dict[str, dict[str, Figure]]
"""By GEOID, then by cell, written as `B01003_001`."""
Labels = dict[tuple[str, ...], str]
"""The cell at each path of labels under a table's total."""


def figure(source: Source, estimate: object, margin: object) -> Figure:
    def number(text: object) -> float | None:
        if text is None or str(text).strip() in ("", "."):
            return None
        try:
            if math.isfinite(value := float(str(text))):
                return value
        except ValueError:
            pass
        raise source.error(f"it gave {str(text)[:40]!r} where a number belongs.")

    value, error = number(estimate), number(margin)
    if value is None or value < 0:
        return Figure(None, None)
    if error == _CONTROLLED:
        return Figure(value, 0.0)
    return Figure(value, None if error is None or error < 0 else error)


def label_path(steps: Iterable[str]) -> tuple[str, ...]:
    path = tuple(step.strip().rstrip(":").strip().casefold() for step in steps)
    return path[1:] if path[:1] == ("total",) else path


def has_label(labels: Labels, path: str) -> bool:
    return label_path(path.split(">")) in labels


def cells_at(source: Source, labels: Labels, paths: Sequence[str], what: str) -> list[str]:
    """The cells of paths such as `Asia > Eastern Asia`. Cell numbers move from year to year."""
    known: Mapping[str, str] = {" > ".join(path): cell for path, cell in labels.items()}
    cells = []
    for path in paths:
        if (key := " > ".join(label_path(path.split(">")))) not in known:
            near = "".join(f" The nearest is {one!r}." for one in get_close_matches(key, known, 1))
            raise source.error(
                f"{what} has no label {path!r}.{near} "
                + by_reader(
                    "Correct sources.birthplaces in market.toml.",
                    "Correct the segments' regions of birth in the settings.",
                )
            )
        cells.append(known[key])
    return cells
