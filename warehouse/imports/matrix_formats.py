"""Matrices that are not a plain number for each trip: grids, and lengths such as `0:03:45`."""

import polars as pl

from warehouse.imports.batch import ImportBatch
from warehouse.readers.column_parser import ColumnParser
from warehouse.readers.input_table import InputTable
from warehouse.travel.matrix import spellings_of
from warehouse.travel.units import UNITS, units_of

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


def unfold_grid(batch: ImportBatch, ids: list[str], length: str) -> None:
    """Make a row of each cell, where the headers are ids. `length` is the column that they give."""
    table, known = batch.table, spellings_of(ids)
    ends = [at for at, header in enumerate(table.headers) if header in known]
    if not ends or batch.mapping.get(length, ends[0]) not in ends:
        raise batch.schema.not_found([table.headers])
    others = [at for at in range(len(table.headers)) if at not in ends]
    batch.table = InputTable(
        table.form,
        [*(table.headers[at] for at in others), "The headers", table.headers[ends[0]]],
        [
            *(pl.concat([table.text(at)] * len(ends)) for at in others),
            pl.concat(pl.repeat(table.headers[at], len(table.lines), eager=True) for at in ends),
            pl.concat(table.text(at) for at in ends),
        ],
        pl.concat([table.lines] * len(ends)),
        table.unit,
        problems=table.problems,
        remarks=table.remarks,
        titles=table.titles,
        notes=table.notes,
    )
    zone = others.index(batch.mapping["zone"])
    batch.mapping = {"zone": zone, "to": len(others), length: len(others) + 1}
    batch.rows = ColumnParser(batch.table, batch.schema, batch.mapping, batch.choices).rows()


def written_lengths(text: pl.Series, kept_as: str) -> pl.Series:
    """Minutes or km, from cells such as `0:03:45`, `1 hour 5 mins` and `1.9 km`, or else null."""
    cell = pl.col("cell")
    parts, rest = [], cell
    for name in units_of(kept_as):
        words = "|".join((f"{name}?", *SHORT_FORMS[name]))
        amount = rf"(\d+(?:\.\d+)?) ?(?:{words})\b"
        parts.append(cell.str.extract(amount).cast(pl.Float64) * UNITS[name].factor)
        rest = rest.str.replace(amount, "")
    length = pl.when((rest.str.strip_chars() == "") & (cell != "")).then(pl.sum_horizontal(parts))
    hours, minutes, seconds = (cell.str.extract(_CLOCK, at).cast(pl.Float64) for at in (1, 2, 3))
    clock = 60 * hours + minutes + seconds / 60 if kept_as == "minutes" else None
    cells = text.str.to_lowercase().to_frame("cell")
    return cells.select(length.otherwise(clock)).to_series()
