"""The kinds of table that can be imported. A new kind is one more entry in `KINDS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from candy_engine import limits
from candy_engine.errors import InputError, unknown
from candy_engine.model.trade import Trade
from candy_engine.progress import checkpoint
from candy_engine.wording import by_reader
from warehouse.imports import (
    attributes,
    capacity_options,
    charges,
    closures,
    coordinates,
    embeddings,
    leases,
    money,
    names,
    repeats,
    rivals,
    sales,
    shapes,
    sizes,
    table_checks,
    territories,
    trips,
    zones,
)
from warehouse.imports.addresses import geocode
from warehouse.imports.batch import ImportBatch
from warehouse.imports.customers import columns as customers
from warehouse.imports.customers import figures, placing
from warehouse.imports.history import columns as history
from warehouse.imports.history.reading import history_files, read_history
from warehouse.imports.ordering import stock, suppliers
from warehouse.imports.ordering.names import check_categories, check_centers, skip_totals
from warehouse.imports.rough import OFFER
from warehouse.imports.sql_checks import run_sql_checks
from warehouse.imports.storing import table_files
from warehouse.market.edits import Changes
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import Inputs
from warehouse.readers.column_parser import ColumnParser
from warehouse.readers.columns import ADDRESS_PARTS, PAIR, STORES, WKT, Column, columns_of
from warehouse.readers.filters import keep_where
from warehouse.readers.formats import UserFile, read_any_format
from warehouse.readers.input_table import Choices, InputTable, NeedsChoice
from warehouse.readers.target_schema import NO_HEADER, TargetSchema


@dataclass(frozen=True)
class Kind:
    columns: Callable[[Trade], Sequence[Column]]
    """The columns to look for in the file."""
    needs: Sequence[Sequence[str]]
    """The file must have every column of one of these, or shapes in place of lon and lat."""
    steps: Sequence[Callable[[ImportBatch], None]]
    """Each in turn fills in columns, rejects rows, or remarks on them."""
    files: Callable[[ImportBatch, MarketFolder], Changes]
    """What is written to the market's folder, from the batch's good rows."""
    prepare: Callable[[InputTable, dict[int, Column]], None] = lambda table, columns: None
    """Rewrites the matched columns' cells before they are read."""
    private: bool = False
    """Whether the rows are about people, so that no message may quote one."""
    most_rows: int | None = None
    """A limit below that of every file."""
    read: Callable[[UserFile, Inputs, TargetSchema, Choices], ImportBatch] | None = None
    """For a kind that is too large to hold as text, this takes the place of the steps."""


_ADDRESS = (
    *(column for column in STORES if column.name == "address"),
    *(part._replace(further=("region",) * (part.name == "state")) for part in ADDRESS_PARTS),
)
_POINT_NEEDS = (("lon", "lat"), ("wkt",), ("coordinates",))
_ROUGH_NEEDS = (("zip",), ("city",))
_LOCATE = (table_checks.check_short_rows, shapes.split_pairs, shapes.to_degrees)
_VALIDATE = (coordinates.check_points, run_sql_checks, coordinates.check_against_market)


def _columns(kind: str, *more: Column) -> Callable[[Trade], Sequence[Column]]:
    def of(trade: Trade) -> Sequence[Column]:
        return list({c.name: c for c in (*columns_of(kind, trade), *more, WKT, PAIR)}.values())

    return of


def _places(
    kind: str,
    *steps: Callable[[ImportBatch], None],
    more: Sequence[Column] = (),
    last: Sequence[Callable[[ImportBatch], None]] = (),
) -> Kind:
    """A table of things that have a point or an address."""
    return Kind(
        _columns(kind, *_ADDRESS, *more),
        (("lon", "lat"), ("address",), *_POINT_NEEDS[1:]),
        (
            *_LOCATE,
            coordinates.blank_null_island,
            *steps,
            geocode,
            *_VALIDATE,
            sizes.explain_sizes,
            coordinates.warn_of_shared_points,
            *last,
        ),
        table_files,
    )


_STATUS = Column(closures.STATUS, "text")
_FILTER_ROWS = (closures.leave_out_closed, table_checks.check_readable, names.restore_zeros)
_CLEAN_VALUES = (repeats.merge_repeats, names.resolve_names, sizes.resolve_sizes)
_MONEY = (money.RENT_BY_AREA, *charges.COLUMNS)
_RESOLVE_MONEY = (
    table_checks.check_stated_units,
    money.check_units,
    money.resolve_rents,
    charges.add_charges,
    money.check_dollars,
    charges.check_unused_money,
)
_READABLE = (
    skip_totals,
    table_checks.check_short_rows,
    table_checks.check_readable,
    table_checks.check_stated_units,
)
_MATCH = (run_sql_checks, check_categories, check_centers)
KINDS = {
    "stores": _places(
        "stores",
        *(*_FILTER_ROWS, sales.sum_columns, attributes.read_further, leases.read_lease_ends),
        *(*_CLEAN_VALUES, sales.date_sales, *_RESOLVE_MONEY, leases.check_exit_costs),
        more=[_STATUS, repeats.SUM_OVER, *_MONEY, *leases.COLUMNS, attributes.CHOICE],
        last=[attributes.keep_further],
    ),
    "competitors": _places(
        "competitors",
        *_FILTER_ROWS,
        rivals.read_details,
        *_CLEAN_VALUES,
        table_checks.check_stated_units,
        more=[_STATUS],
        last=[rivals.report_details],
    ),
    "centers": _places(
        "centers", table_checks.check_readable, names.restore_zeros, sizes.warn_of_no_capacity
    ),
    "candidates": _places(
        "candidates",
        *(*_FILTER_ROWS, attributes.read_further, *_CLEAN_VALUES, *_RESOLVE_MONEY),
        more=[_STATUS, *_MONEY, attributes.CHOICE],
        last=[attributes.keep_further],
    ),
    "zones": Kind(
        _columns("zones", *zones.CENSUS_FIELDS, repeats.SUM_OVER),
        _POINT_NEEDS,
        (
            *_LOCATE,
            table_checks.check_readable,
            zones.leave_out_non_zones,
            zones.resolve_ids,
            repeats.merge_repeats,
            table_checks.check_stated_units,
            zones.resolve_figures,
            coordinates.check_points,
            run_sql_checks,
            coordinates.check_zone_points,
        ),
        table_files,
        zones.read_census_codes,
    ),
    "travel": Kind(lambda _: trips.COLUMNS, trips.NEEDS, [trips.resolve_trips], trips.matrix_files),
    "customers": Kind(
        lambda _: (*customers.COLUMNS, WKT, PAIR),
        customers.NEEDS,
        (
            *_LOCATE,
            figures.hide_cells,
            figures.skip_totals,
            table_checks.check_stated_units,
            placing.check_places,
            figures.count_visits,
            placing.place_rows,
        ),
        figures.sums_file,
        private=True,
        most_rows=2_000_000,
    ),
    "suppliers": Kind(
        lambda _: suppliers.COLUMNS,
        suppliers.NEEDS,
        (*_READABLE, suppliers.read_terms, *_MATCH),
        suppliers.suppliers_file,
        suppliers.prepare,
        most_rows=100_000,
    ),
    "stock": Kind(
        lambda _: stock.COLUMNS,
        stock.NEEDS,
        (*_READABLE, stock.read_quantities, *_MATCH),
        stock.stock_file,
        stock.prepare,
        most_rows=100_000,
    ),
    "capacity-options": Kind(
        lambda _: capacity_options.COLUMNS,
        capacity_options.NEEDS,
        (
            *_READABLE,
            capacity_options.to_weekly,
            capacity_options.check_costs,
            capacity_options.match_market,
        ),
        capacity_options.options_file,
        most_rows=10_000,
    ),
    "territories": Kind(
        lambda _: territories.COLUMNS,
        territories.NEEDS,
        (
            *_LOCATE,
            table_checks.check_readable,
            territories.read_radii,
            territories.outline_zip_codes,
            territories.match_stores,
            territories.check_rows,
        ),
        territories.territories_file,
        territories.prepare,
        most_rows=limits.TERRITORIES,
    ),
    "history": Kind(lambda _: history.COLUMNS, history.NEEDS, (), history_files, read=read_history),
    "embeddings": Kind(
        lambda _: embeddings.COLUMNS,
        (("h3",),),
        (embeddings.read_cells, embeddings.read_vectors, embeddings.check_coverage),
        embeddings.vector_files,
    ),
}


def read_batch(kind: str, file: UserFile, inputs: Inputs, choices: Choices) -> ImportBatch:
    """Read a file as that kind of table for the market of these inputs. Nothing is written."""
    if (kind := kind.lower().replace("_", "-")) not in KINDS:
        raise unknown("kind of table", kind, KINDS)
    spec = KINDS[kind]
    if spec.most_rows:
        most = min(spec.most_rows, choices.limits.rows)
        choices = replace(choices, limits=replace(choices.limits, rows=most, lines=most))
    can_be_rough = geocode in spec.steps
    if can_be_rough and choices.rough:
        spec = replace(spec, needs=(*spec.needs, *_ROUGH_NEEDS))
    schema = TargetSchema(
        spec.columns(inputs.settings.to_trade()), spec.needs, choices.columns, kind, spec.private
    )
    if (choices.append or choices.duplicates) and kind != "history":
        raise InputError(
            by_reader(
                "--append and --duplicates are",
                "Adding rows to those that are loaded, and dropping copies, are",
            )
            + f" for a history, and not for {kind}."
        )
    try:
        if spec.read:
            return spec.read(file, inputs, schema, choices)
        table = read_any_format(file.loaded(), schema, choices)
        asked = keep_where(table, choices.where, schema) if len(table.lines) else set()
        table_checks.resolve_hidden_rows(table, choices.read_hidden)
        if table.lines.is_empty():
            raise InputError("It has no rows.")
        if (count := len(table.lines)) > (most := choices.limits.rows):
            raise InputError(f"It has {count:,} rows, and the limit is {most:,}.")
        schema = charges.with_charge_columns(schema, table.headers)
        mapping = schema.match(table)
        given = {*mapping, *(("lon", "lat") if table.shapes is not None else ())}
        if not any(given.issuperset(needed) for needed in spec.needs):
            raise schema.not_found([table.headers])
        spec.prepare(table, {at: schema.column(name) for name, at in mapping.items()})
        parser = ColumnParser(table, schema, mapping, choices)
        batch = ImportBatch(kind, file.name, inputs, choices, schema, table, mapping, parser.rows())
        batch.parsed, batch.asked = parser.parsed, asked
        for step in spec.steps:
            checkpoint()
            step(batch)
    except InputError as error:
        if can_be_rough and isinstance(error, NeedsChoice):
            _offer_rough(error, schema)
        error.args = (f"{file.name}: {error}",)
        raise
    return batch


def _offer_rough(error: NeedsChoice, schema: TargetSchema) -> None:
    """A file that lacks a location may well have ZIP codes or towns."""
    rough = replace(schema, needs=_ROUGH_NEEDS)
    if error.cause.startswith(NO_HEADER) and any(map(rough.names_a_need, error.options)):
        error.cause += f" {OFFER}"
        error.can_be_rough = True
        error.args = (f"{error} {OFFER}",)
