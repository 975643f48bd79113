"""Doubts about a table as a whole, which skipping its bad rows would not settle."""

import polars as pl

from warehouse.imports.draft import Draft
from warehouse.readers.sheet import Sheet, Unsettled


def settle_hidden_rows(sheet: Sheet, read_hidden: bool | None) -> None:
    """A filter may have been left on by chance, or be how the list was narrowed."""
    hidden = sheet.lines.is_in(sheet.hidden)
    if not hidden.any() or read_hidden:
        return
    lines = sheet.name_lines(sheet.lines.filter(hidden))
    if read_hidden is None:
        raise Unsettled(
            f"Some rows are hidden, filtered out or struck out, and may not be meant: {lines}.",
            "Say what to do with them: --hidden skip or --hidden read.",
            "hidden",
            ("skip", "read"),
        )
    sheet.note_skipped(sheet.lines.filter(hidden).to_list(), "hidden or struck out")
    sheet.keep(~hidden)


def check_readable(draft: Draft) -> None:
    """Where most of a column cannot be read, the few cells that can are no sample to keep."""
    for name, reading in draft.readings.items():
        unread = draft.rows.filter(pl.col("line").is_in(reading.unread))["line"]
        if name in draft.source and len(unread) > max(1, draft.rows[name].count()):
            cell = draft.sheet.text(draft.source[name]).filter(draft.rows["line"] == unread[0])[0]
            raise Unsettled(
                f"Most of {draft.header(name)!r} cannot be read as {name}, such as {cell[:40]!r} on"
                f" {draft.sheet.unit} {unread[0]}.",
                f"Correct it, name another column with --column {name}=HEADER, or leave it out"
                f" with --column {name}=.",
                "columns",
                draft.sheet.headers,
            )


def check_stated_units(draft: Draft) -> None:
    """Ask about units that a title, a footnote or another column may or may not give a column."""
    for name, reading in draft.readings.items():
        if name not in draft.source or draft.rows[name].is_null().all():
            continue
        for unit, source in reading.stated.doubts:
            if unit.aspect != "period" or name not in draft.settled:
                why = f"may or may not be {unit.words}, going by {source}"
                raise draft.ask_units(name, why, *unit.answers)


def check_short_rows(draft: Draft) -> None:
    """A row may just leave off its blank cells. Refuse one whose last cell may have slid left."""
    sheet = draft.sheet
    whole = ~sheet.lines.is_in(list(sheet.short))
    widths = sheet.lines.replace_strict(sheet.short, default=0, return_dtype=pl.Int64)
    places = [draft.source.get(name) for name in ("lon", "lat")]
    for width in set(sheet.short.values()):
        last, missing = sheet.text(width - 1), sheet.text(width).filter(whole)
        if len(missing) < 2 or (missing == "").any() or width - 1 in places:
            continue
        if not {width - 1, width} & set(draft.source.values()):
            continue
        alike = _is_figure(last) == _is_figure(missing).all()
        cause = (
            f"it has {width} cells, where other rows have more, so one may have slid under the"
            " wrong header. Give it a cell, if only an empty one, for each column."
        )
        draft.reject((widths == width) & alike & (last != ""), lambda _, cause=cause: cause)  # type: ignore[misc]


def _is_figure(cells: pl.Series) -> pl.Series:
    return cells.str.contains(r"^[-$(\d][\d,. ]*[kKM)]?$")
