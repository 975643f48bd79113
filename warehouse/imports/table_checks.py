"""Checks on a table as a whole, for problems that skipping its bad rows would not solve."""

import polars as pl

from candy_engine.wording import by_reader, labelled
from warehouse.imports.batch import ImportBatch
from warehouse.readers.input_table import InputTable, NeedsChoice


def resolve_hidden_rows(table: InputTable, read_hidden: bool | None) -> None:
    """Ask about hidden rows: a filter may be left on by chance, or narrow the list on purpose."""
    hidden = table.lines.is_in(table.hidden)
    if not hidden.any() or read_hidden:
        return
    lines = table.name_lines(table.lines.filter(hidden))
    if read_hidden is None:
        raise NeedsChoice(
            f"Some rows are hidden, filtered out or struck out, and may not be meant: {lines}.",
            by_reader(
                "Say what to do with them: --hidden skip or --hidden read.",
                "Say whether to skip them or read them.",
            ),
            "hidden",
            ("skip", "read"),
        )
    table.note_skipped(table.lines.filter(hidden).to_list(), "hidden or struck out")
    table.keep(~hidden)


def check_readable(batch: ImportBatch) -> None:
    """Ask about a column that is mostly unreadable, rather than keep the few rows that parse."""
    for name, reading in batch.parsed.items():
        unread = batch.rows.filter(pl.col("line").is_in(reading.unread))["line"]
        if name in batch.mapping and len(unread) > max(1, batch.rows[name].count()):
            cell = batch.table.text(batch.mapping[name]).filter(batch.rows["line"] == unread[0])[0]
            raise batch.ask_column(
                f"Most of {batch.header(name)!r} cannot be read as {labelled(name)}, such as"
                f" {cell[:40]!r} on {batch.table.unit} {unread[0]}.",
                by_reader(
                    f"Correct it, name another column with --column {name}=HEADER, or leave it"
                    f" out with --column {name}=.",
                    "Correct it, choose another column, or leave it out.",
                ),
                name,
                f"{name}=",
            )


def check_stated_units(batch: ImportBatch) -> None:
    """Ask about units that a title, a footnote or another column may or may not give a column."""
    for name, reading in batch.parsed.items():
        if name not in batch.mapping or batch.rows[name].is_null().all():
            continue
        for unit, source in reading.stated.doubts:
            if unit.aspect != "period" or name not in batch.settled:
                why = f"may or may not be {unit.words}, going by {source}"
                raise batch.ask_units(name, why, *unit.answers)


def check_short_rows(batch: ImportBatch) -> None:
    """A row may just leave off its blank cells. Refuse one whose last cell may have slid left."""
    table = batch.table
    whole = ~table.lines.is_in(list(table.short))
    widths = table.lines.replace_strict(table.short, default=0, return_dtype=pl.Int64)
    places = [batch.mapping.get(name) for name in ("lon", "lat")]
    for width in set(table.short.values()):
        last, missing = table.text(width - 1), table.text(width).filter(whole)
        if len(missing) < 2 or (missing == "").any() or width - 1 in places:
            continue
        if not {width - 1, width} & set(batch.mapping.values()):
            continue
        alike = _is_figure(last) == _is_figure(missing).all()
        cause = (
            f"it has {width} cells, where other rows have more, so one may have slid under the"
            " wrong header. Give it a cell, if only an empty one, for each column."
        )
        batch.reject((widths == width) & alike & (last != ""), cause)


def _is_figure(cells: pl.Series) -> pl.Series:
    return cells.str.contains(r"^[-$(\d][\d,. ]*[kKM)]?$")
