"""Matrices that are not a plain number for each trip: grids, and lengths such as `0:03:45`."""

import polars as pl

from warehouse.imports.draft import Draft
from warehouse.readers.sheet import Sheet
from warehouse.readers.typist import Typist
from warehouse.travel.lengths import UNITS
from warehouse.travel.matrix import spellings_of

SHORT_FORMS = {
    "minutes": ("min", "mins"),
    "seconds": ("sec", "secs", "s"),
    "hours": ("hr", "hrs", "h"),
    "km": ("kilometres", "kilometers", "kms"),
    "miles": ("mi",),
    "metres": ("meters", "m"),
    "feet": ("ft",),
}
_CLOCK = r"^(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$"


def unfold_grid(draft: Draft, ids: list[str], length: str) -> None:
    """Make a row of each cell, where the headers are ids. `length` is the column that they give."""
    sheet, known = draft.sheet, spellings_of(ids)
    ends = [at for at, header in enumerate(sheet.headers) if header in known]
    if not ends or draft.source.get(length, ends[0]) not in ends:
        raise draft.layout.not_found([sheet.headers])
    others = [at for at in range(len(sheet.headers)) if at not in ends]
    draft.sheet = Sheet(
        sheet.form,
        [*(sheet.headers[at] for at in others), "The headers", sheet.headers[ends[0]]],
        [
            *(pl.concat([sheet.text(at)] * len(ends)) for at in others),
            pl.concat(pl.repeat(sheet.headers[at], len(sheet.lines), eager=True) for at in ends),
            pl.concat(sheet.text(at) for at in ends),
        ],
        pl.concat([sheet.lines] * len(ends)),
        sheet.unit,
        problems=sheet.problems,
        remarks=sheet.remarks,
        titles=sheet.titles,
        notes=sheet.notes,
    )
    zone = others.index(draft.source["zone"])
    draft.source = {"zone": zone, "to": len(others), length: len(others) + 1}
    draft.rows = Typist(draft.sheet, draft.layout, draft.source, draft.choices).rows()


def written_lengths(text: pl.Series, kept_as: str) -> pl.Series:
    """Minutes or km, from cells such as `0:03:45`, `1 hour 5 mins` and `1.9 km`, or else null."""
    cell = pl.col("cell")
    parts, rest = [], cell
    for name in (name for name, unit in UNITS.items() if unit.kept_as == kept_as):
        words = "|".join((f"{name}?", *SHORT_FORMS[name]))
        amount = rf"(\d+(?:\.\d+)?) ?(?:{words})\b"
        parts.append(cell.str.extract(amount).cast(pl.Float64) * UNITS[name].factor)
        rest = rest.str.replace(amount, "")
    length = pl.when((rest.str.strip_chars() == "") & (cell != "")).then(pl.sum_horizontal(parts))
    hours, minutes, seconds = (cell.str.extract(_CLOCK, at).cast(pl.Float64) for at in (1, 2, 3))
    clock = 60 * hours + minutes + seconds / 60 if kept_as == "minutes" else None
    cells = text.str.to_lowercase().to_frame("cell")
    return cells.select(length.otherwise(clock)).to_series()
