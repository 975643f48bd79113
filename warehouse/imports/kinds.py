"""The kinds of table that can be imported. A new kind is one more entry in `KINDS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from candy_engine.errors import InputError, unknown
from candy_engine.model.trade import Trade
from warehouse.imports import (
    cells,
    extras,
    figures,
    money,
    names,
    places,
    repeats,
    sales,
    shapes,
    trading,
    trips,
    vectors,
    zones,
)
from warehouse.imports.addresses import ADDRESS_PARTS, geocode
from warehouse.imports.draft import Draft
from warehouse.imports.rules import check_rules
from warehouse.imports.storing import table_files
from warehouse.market.edits import Changes
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import Inputs
from warehouse.readers.columns import STORES, WKT, Column, columns_of
from warehouse.readers.filters import keep_where
from warehouse.readers.formats import UserFile, read_sheet
from warehouse.readers.layout import Layout
from warehouse.readers.sheet import Choices, Sheet
from warehouse.readers.typist import Typist


@dataclass(frozen=True)
class Kind:
    columns: Callable[[Trade], Sequence[Column]]
    """What is looked for in the file."""
    needs: Sequence[Sequence[str]]
    """The file must have every column of one of these, or shapes in place of lon and lat."""
    steps: Sequence[Callable[[Draft], None]]
    """Each in turn fills in columns, rejects rows, or remarks on them."""
    files: Callable[[Draft, MarketFolder], Changes]
    """What is written to the market's folder, from the draft's good rows."""
    prepare: Callable[[Sheet, dict[int, Column]], None] = lambda sheet, columns: None
    """Rewrites the matched columns' cells before they are read."""


_PAIR = Column(
    "coordinates",
    "text",
    ("lat lon", "lat lng", "lat long", "lon lat", "lng lat", "latitude longitude", "coords"),
)
_ADDRESS = (
    *(column for column in STORES if column.name == "address"),
    *(part._replace(further=("region",) * (part.name == "state")) for part in ADDRESS_PARTS),
)
_POINT_NEEDS = (("lon", "lat"), ("wkt",), ("coordinates",))
_PLACING = (cells.check_short_rows, shapes.split_pairs, shapes.to_degrees)
_CHECKING = (places.check_points, check_rules, places.check_against_market)


def _columns(kind: str, *more: Column) -> Callable[[Trade], Sequence[Column]]:
    def of(trade: Trade) -> Sequence[Column]:
        return list({c.name: c for c in (*columns_of(kind, trade), *more, WKT, _PAIR)}.values())

    return of


def _places(kind: str, *steps: Callable[[Draft], None], more: Sequence[Column] = ()) -> Kind:
    """A table of things that have a point or an address."""
    return Kind(
        _columns(kind, *_ADDRESS, *more),
        (("lon", "lat"), ("address",), *_POINT_NEEDS[1:]),
        (
            *_PLACING,
            places.forget_null_island,
            *steps,
            geocode,
            *_CHECKING,
            figures.explain_sizes,
            places.warn_of_shared_points,
        ),
        table_files,
    )


_STATUS = Column(trading.STATUS, "text")
_SHOP = (trading.leave_out_closed, cells.check_readable, names.restore_zeros)
_DESCRIBING = (repeats.merge_repeats, names.settle_names, figures.settle_sizes)
_MONEY = (money.RENT_BY_AREA, *extras.COLUMNS)
_PAYING = (
    cells.check_stated_units,
    money.check_units,
    money.settle_rents,
    extras.add_extras,
    money.check_dollars,
    extras.check_unused_money,
)
KINDS = {
    "stores": _places(
        "stores",
        *(*_SHOP, sales.sum_columns, *_DESCRIBING, sales.date_sales, *_PAYING),
        more=[_STATUS, repeats.SUM_OVER, *_MONEY],
    ),
    "competitors": _places(
        "competitors", *_SHOP, *_DESCRIBING, cells.check_stated_units, more=[_STATUS]
    ),
    "centers": _places(
        "centers", cells.check_readable, names.restore_zeros, figures.warn_of_no_capacity
    ),
    "candidates": _places("candidates", *_SHOP, *_DESCRIBING, *_PAYING, more=[_STATUS, *_MONEY]),
    "zones": Kind(
        _columns("zones", *zones.CENSUS_FIELDS, repeats.SUM_OVER),
        _POINT_NEEDS,
        (
            *_PLACING,
            cells.check_readable,
            zones.leave_out_non_zones,
            zones.settle_ids,
            repeats.merge_repeats,
            cells.check_stated_units,
            zones.settle_zones,
            places.check_points,
            check_rules,
            places.check_zone_points,
        ),
        table_files,
        zones.read_census_codes,
    ),
    "travel": Kind(
        lambda _: trips.COLUMNS,
        trips.NEEDS,
        trips.STEPS,
        trips.matrix_files,
    ),
    "embeddings": Kind(
        lambda _: vectors.COLUMNS,
        (("h3",),),
        (vectors.read_cells, vectors.read_vectors, vectors.check_coverage),
        vectors.vector_files,
    ),
}


def draft_of(kind: str, file: UserFile, inputs: Inputs, choices: Choices) -> Draft:
    """Read a file as that kind of table for the market of these inputs. Nothing is written."""
    if (kind := kind.lower()) not in KINDS:
        raise unknown("kind of table", kind, KINDS)
    way = KINDS[kind]
    layout = Layout(way.columns(inputs.settings.to_trade()), way.needs, choices.columns, kind)
    try:
        sheet = read_sheet(file, layout, choices)
        asked = keep_where(sheet, choices.where, layout) if len(sheet.lines) else set()
        cells.settle_hidden_rows(sheet, choices.read_hidden)
        if sheet.lines.is_empty():
            raise InputError("It has no rows.")
        if (count := len(sheet.lines)) > (most := choices.limits.rows):
            raise InputError(f"It has {count:,} rows, and the limit is {most:,}.")
        layout = extras.with_extras(layout, sheet.headers)
        source = layout.match(sheet)
        given = {*source, *(("lon", "lat") if sheet.shapes is not None else ())}
        if not any(given.issuperset(needed) for needed in way.needs):
            raise layout.not_found([sheet.headers])
        way.prepare(sheet, {at: layout.column(name) for name, at in source.items()})
        typist = Typist(sheet, layout, source, choices)
        draft = Draft(kind, file.name, inputs, choices, layout, sheet, source, typist.rows())
        draft.readings, draft.asked = typist.readings, asked
        for step in way.steps:
            step(draft)
    except InputError as error:
        error.args = (f"{file.name}: {error}",)
        raise
    return draft
