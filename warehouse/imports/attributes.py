"""Keeping the further columns of stores and candidates as attributes."""

import polars as pl

from candy_engine import limits
from candy_engine.wording import by_reader
from warehouse.imports.batch import ImportBatch
from warehouse.readers.attributes import PREFIX, further_columns, read_attributes
from warehouse.readers.columns import Column, header_key
from warehouse.readers.input_table import quoted_list, short_list
from warehouse.readers.timeline import timeline_of

CHOICE = Column("attributes", "text", apart=True)
"""The name under which `--column` chooses the attributes, or turns them off."""
# One of these that names nothing of the market's, as a `Format` of `Mall`, still describes a site.
_MAY_BE_SET_ASIDE = ("type", "segments")


def read_further(batch: ImportBatch) -> None:
    """Read them before repeated rows are merged, so that each store takes its latest values."""
    table, schema = batch.table, batch.schema
    free = [name for name in _MAY_BE_SET_ASIDE if not schema.is_chosen(name)]
    used = [at for name, at in batch.mapping.items() if name not in free]
    columns = further_columns(table, used, [c for c in schema.columns if c.name not in free])
    if schema.is_chosen(CHOICE.name):
        columns = _chosen(batch)
    found = read_attributes(table, columns, batch.choices)
    batch.attributes = {one.key: one.at for one in found}
    batch.update(**{PREFIX + one.key: one.values for one in found})
    if len(found) == limits.ATTRIBUTES and (rest := columns[columns.index(found[-1].at) + 1 :]):
        batch.warn(
            "too_many_attributes",
            f"At most {limits.ATTRIBUTES} further columns are kept, so these are not:"
            f" {quoted_list(table.headers[at] for at in rest)}. "
            + by_reader(
                'Choose with --column "attributes=HEADER+HEADER".',
                "Put those that matter first, or take the others out of the file.",
            ),
        )


def keep_further(batch: ImportBatch) -> None:
    """Keep those that no other step has used."""
    table = batch.table
    used = {*batch.mapping.values(), *table.consulted}
    if (period := timeline_of(table, used)) and period.ends.n_unique() == 1:
        used.update(period.columns)  # it dates the file
    if batch.schema.is_chosen(CHOICE.name):
        used = set()
    good = batch.good
    batch.attributes = {
        key: at
        for key, at in batch.attributes.items()
        if at not in used and good[PREFIX + key].is_not_null().any()
    }
    table.consulted.update(batch.attributes.values())
    if batch.attributes:
        kept = [by_reader(key, repr(table.headers[at])) for key, at in batch.attributes.items()]
        batch.remark("attributes", f"Kept as attributes: {short_list(kept, 30)}.")


def attributes_of(batch: ImportBatch, rows: pl.DataFrame) -> dict[str, pl.Series]:
    return {key: rows[PREFIX + key] for key in batch.attributes}


def _chosen(batch: ImportBatch) -> list[int]:
    at_of = {header_key(header): at for at, header in enumerate(batch.table.headers) if header}
    pick = batch.schema.pick(CHOICE.name)
    headers = [pick] if header_key(pick) in at_of else list(filter(header_key, pick.split("+")))
    for header in headers:
        if header_key(header) not in at_of:
            listed = quoted_list(filter(None, batch.table.headers), 30)
            raise batch.ask_column(f"It has no column {header!r}, only {listed}.", "")
    return sorted({at_of[header_key(header)] for header in headers})
