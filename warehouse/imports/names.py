"""Matching cells to the market's formats, segments, categories, centers and earlier ids."""

import re
from contextlib import suppress
from difflib import get_close_matches

import polars as pl

from candy_engine.errors import InputError
from candy_engine.model.trade import SEGMENTS, SPECIALTY
from warehouse.imports.batch import ImportBatch
from warehouse.readers.column_parser import BLANKS
from warehouse.readers.input_table import quoted_list, short_list
from warehouse.tables.raw import read_raw

_NONE = [*BLANKS, "-", "none"]


def resolve_names(batch: ImportBatch) -> None:
    """Spell names as the market does, and set aside a column that is about something else."""
    trade = batch.trade
    labels = batch.inputs.settings.trade.segments
    segments = {label: id_ for id_, label in labels.items()} | {id_: id_ for id_ in labels}
    if "carries" in batch.mapping:
        _resolve(
            batch, "carries", "categories", {name: name for name in trade.categories} | segments
        )
    if "type" in batch.mapping:
        _resolve(batch, "type", "formats", {name: name for name in trade.formats})
    if "segments" in batch.mapping:
        _resolve(batch, "segments", "segments", segments)
        _check_segments(batch)
    if "dc" in batch.mapping:
        centers = read_raw(batch.inputs, "centers").rows.drop_nulls("id")
        known = dict(centers.drop_nulls("name").select("name", "id").rows())
        known |= {spelling: id_ for id_ in centers["id"] for spelling in (id_.lstrip("0"), id_)}
        _resolve(batch, "dc", "centers", known)


def restore_zeros(batch: ImportBatch) -> None:
    """Saved scenarios and stores refer to ids, so `7` stays the `007` that it replaces."""
    former: list[str] = []
    with suppress(InputError):  # the file that is being replaced may be unreadable
        former = read_raw(batch.inputs, batch.kind).rows["id"].drop_nulls().to_list()
    given = set(batch.rows["id"].drop_nulls())
    padded = {id_.lstrip("0"): id_ for id_ in former if re.fullmatch(r"0\d+", id_)}
    taken = set(former)
    lost = {
        k: id_ for k, id_ in padded.items() if k in given and k not in taken and id_ not in given
    }
    if lost:
        batch.update(id=pl.col("id").replace(lost))
        ids = short_list(sorted(lost.values()))
        batch.remark(
            "leading_zeros", f"Ids got back the leading zeros that they had before: {ids}."
        )


def _resolve(batch: ImportBatch, column: str, what: str, known: dict[str, str]) -> None:
    known = {spelling.casefold(): name for spelling, name in known.items()}

    def parts(cell: str) -> list[str]:
        if cell.casefold() in known or column in ("type", "dc"):
            return [cell]
        return re.split(r"\s*[+,;|/]\s*", cell)

    cells = [
        cell
        for cell in batch.rows[column].drop_nulls().unique(maintain_order=True)
        if cell.casefold() in known or cell.casefold() not in _NONE
    ]
    words = [part.casefold().removeprefix(SPECIALTY) for cell in cells for part in parts(cell)]
    related = any(word in known for word in words) or any(
        get_close_matches(word[:80], known, 1, 0.75) for word in words[:100]
    )
    if cells and not related and not batch.schema.is_chosen(column):
        names = short_list(list(dict.fromkeys(known.values()))) or "it has none"
        is_kept = batch.mapping[column] in batch.attributes.values()
        fate = "is only an attribute" if is_kept else "was left out"
        batch.warn(
            "column_set_aside",
            f"{batch.header(column)!r} {fate}, since it names none of the market's {what}"
            f" ({names}). It holds {quoted_list((cell[:30] for cell in cells), 3)}.",
        )
        del batch.mapping[column]
        cells = []
    spelled = {c: "+".join(known.get(part.casefold(), part) for part in parts(c)) for c in cells}
    tidy = pl.col(column).replace_strict(spelled, default=None, return_dtype=pl.String)
    batch.update(**{column: tidy})


def _check_segments(batch: ImportBatch) -> None:
    formats = batch.trade.formats
    general = [name for name, one in formats.items() if SEGMENTS not in one.carries]
    first = next(iter(formats))
    batch.reject(
        pl.col("segments").is_not_null() & pl.col("type").fill_null(first).is_in(general),
        lambda row: (
            f"a {row['type'] or first} store carries no segments. Drop them, or change type."
        ),
    )
