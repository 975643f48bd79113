"""A file's visits and spend: which rows count, and their sums by store and zone."""

import re

import polars as pl

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.imports.batch import ImportBatch
from warehouse.imports.coordinates import raw_zones
from warehouse.imports.storing import as_csv
from warehouse.market.edits import Changes
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import CUSTOMERS
from warehouse.readers.columns import header_key
from warehouse.readers.delimited import header_row
from warehouse.readers.input_table import BadRow, counted
from warehouse.readers.market_csv import unused
from warehouse.readers.numbers import read_numbers
from warehouse.tables.customers.stored import BY_ZIP, COLUMNS, SCHEMA

FIGURES = ("visits", "spend")
# A header that only a row for one person, or for one purchase, would have.
_PERSONAL = re.compile(
    r"(customer|cust|client|member|loyalty|card|loyaltycard|shopper|account|household|guest|user"
    r"|order|transaction|txn|receipt|invoice)(id|no|num|number|name|key)?"
    r"|(first|last|full)name|.*(email|phone).*"
)
_NAMING = ("name", "address", "lon", "lat", "longitude", "latitude")
_TOTAL = r"(?i)^((grand|sub) ?)?totals?\b|\btotal$|^all( stores| zips| zip codes)?$"


def hide_cells(batch: ImportBatch) -> None:
    """Reword the errors that quote a cell. An unreadable place is counted later, with the rest."""
    problems = []
    for line, cause in batch.table.problems:
        if (name := cause.partition(" ")[0]) in FIGURES:
            problems.append(BadRow(line, f"{name} should be a number."))
        elif cause.startswith("it has"):
            problems.append(BadRow(line, cause))
    batch.table.problems[:] = problems


def skip_totals(batch: ImportBatch) -> None:
    """Drop a store's subtotal, whose label stands where a place would."""
    total = batch.rows.select(pl.any_horizontal(pl.col("zip", "geoid").str.contains(_TOTAL)))
    if (rows := total.to_series().fill_null(False)).any():
        batch.table.note_skipped(batch.table.lines.filter(rows).to_list(), "a total")
        batch.keep(~rows)


def count_visits(batch: ImportBatch) -> None:
    """Where a row is one customer, and no column counts visits, each row counts as one."""
    for name in FIGURES:
        if name in batch.mapping and len(batch.parsed[name].unread) > batch.rows[name].count():
            raise batch.ask_column(
                f"Most of {batch.header(name)!r} cannot be read as {name}.",
                by_reader(
                    f"Name another column with --column {name}=HEADER, or none with --column"
                    f" {name}=.",
                    "Choose another column for it, or none.",
                ),
                name,
                f"{name}=",
            )
    has_visits, has_spend = (batch.rows[name].count() > 0 for name in FIGURES)
    others = unused(batch.table, batch.mapping)
    personal = any(_PERSONAL.fullmatch(header_key(header)) for header in others)
    if not has_visits and (personal or not has_spend):
        if not (personal or batch.schema.is_chosen("visits") or batch.rows["lon"].count()):
            _ask_about_counts(batch, others)
        batch.update(visits=(pl.col("spend").fill_null(0) >= 0).cast(pl.Float64))
        batch.remark("rows_counted", "No column gives visits, so each row counts as one.")
    if refunds := int((batch.good["spend"] < 0).sum()):
        message = (
            f"Refunds, taken off their store's spend in their zone: {counted(refunds, 'row')}."
        )
        batch.remark("refunds", message)
    batch.reject(pl.col("visits") < 0, "visits cannot be negative.")


def _ask_about_counts(batch: ImportBatch, headers: list[str]) -> None:
    """Sums under a header that we do not know must not be counted as one customer each."""
    for header in headers:
        cells = batch.table.text(batch.table.headers.index(header)).head(1000)
        if 2 * read_numbers(cells, "count", decimal_comma=False).count() > len(cells):
            raise batch.ask_column(
                f"No column is known to give visits or spend, but {header!r} holds numbers.",
                by_reader(
                    f'Pass --column "visits={header}" or --column "spend={header}"; or, if each'
                    " row is one customer, --column visits=.",
                    "Choose it as visits or as spend; or, if each row is one customer, choose"
                    " none.",
                ),
                f"visits={header}",
                f"spend={header}",
                "visits=",
            )


def sums_file(batch: ImportBatch, _: MarketFolder) -> Changes:
    """customers.csv. A ZIP code's sums are shared among its zones by their households."""
    from warehouse.tables.customers.zip_codes import zip_links
    from warehouse.tables.customers.zone_map import ZoneMap

    if (former := batch.inputs.files.get(CUSTOMERS)) and _may_name_people(former):
        raise InputError(
            "The market's folder "
            + by_reader(f"has a {CUSTOMERS} that", "has a list of customers that")
            + " is not sums by store and zone. Move it out first, so that it is neither replaced"
            " nor copied to the market's history."
        )
    rows = batch.good.with_columns(geoid="place", share=1.0)
    if (by_zip := rows["placed_by"].eq_missing(BY_ZIP)).any():
        links = zip_links(ZoneMap(raw_zones(batch.inputs)))
        codes = _summed(rows.filter(by_zip)).rename({"geoid": "zip"})
        shared = codes.join(links, on="zip", maintain_order="left_right")
        rows = pl.concat([rows.filter(~by_zip), shared], how="diagonal")
    sums = _summed(rows.with_columns(pl.col(FIGURES) * pl.col("share")))
    sums = sums.with_columns(pl.col(FIGURES).clip(0).round(6))
    return {CUSTOMERS: as_csv(sums, COLUMNS)}


def _may_name_people(content: bytes) -> bool:
    headers = header_row(content, SCHEMA)
    personal = (_PERSONAL.fullmatch(key) or key in _NAMING for key in map(header_key, headers))
    return not headers or any(personal)


def _summed(rows: pl.DataFrame) -> pl.DataFrame:
    keys = ("store_id", "geoid", "placed_by")
    known = (pl.when(pl.col(name).count() > 0).then(pl.col(name).sum()) for name in FIGURES)
    return rows.group_by(keys).agg(known).sort(keys)
