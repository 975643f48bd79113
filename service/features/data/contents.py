"""The rows of each kind of table, as the market's files hold them. The market need not build."""

import hashlib
import io
from dataclasses import dataclass

import polars as pl

from candy_engine.errors import InputError
from service.features.data.grid import LINE, Grid, read_grid
from service.features.data.kinds import TableKind
from warehouse.market.edits import current_content
from warehouse.market.home import SETTINGS_FILE, MarketFolder
from warehouse.market.inputs import CORRECTIONS, KINDS, READY_MADE_CELLS, Inputs
from warehouse.readers.column_parser import conform
from warehouse.readers.columns import Column, columns_of
from warehouse.readers.target_schema import TargetSchema
from warehouse.tables import capacity_options, ordering, territories
from warehouse.tables.competitors import review
from warehouse.tables.customers import stored as customers
from warehouse.tables.raw import leaves_out_centers, read_raw
from warehouse.tables.row_ids import PREFIXES, id_column
from warehouse.tables.shops import Shop
from warehouse.travel import matrix

LEFT_OUT = "_left_out"
"""The column that says why a competitor does not count. No header of a user's gives this name."""
HISTORY_COLUMNS = (
    Column("store_id", "text"),
    Column("date", "date"),
    Column("category", "text"),
    Column("sales", "dollars"),
    Column("units", "number"),
)
_SCHEMAS = {
    **ordering.SCHEMAS,
    "capacity-options": TargetSchema(capacity_options.COLUMNS, [("weekly", "cost")]),
    "territories": TargetSchema(territories.FILE_COLUMNS, territories.NEEDS),
    "customers": customers.SCHEMA,
    "travel": TargetSchema(matrix.COLUMNS, matrix.NEEDS),
}
_LEFT_OVER = {
    "centers": leaves_out_centers,
    "suppliers": ordering.leaves_out_suppliers,
    "capacity-options": capacity_options.leaves_out_options,
}
_CORRECTED = ("id", "name", "lon", "lat", "kind", "size", "carries")
_REASONS = {
    "closed": "The source says that it has closed",
    "low_confidence": "The source is not sure of it",
    "excluded_category": "Its category is excluded",
    "excluded_name": "Its name is excluded",
    "no_name": "It has no name",
    "duplicate": "It is listed twice",
    "own_store": "It is one of our stores",
    "correction": "You dropped it",
}


@dataclass(frozen=True)
class Contents:
    kind: TableKind
    rows: pl.LazyFrame
    columns: list[Column]
    headers: dict[str, str]
    """By name, the headers of the user's own columns."""
    grid: Grid | None = None
    """The file that the first rows come from, if it is a CSV file."""
    shops: list[Shop] | None = None
    """Of competitors, each row as the build takes it."""

    def count(self, where: pl.Expr | None = None) -> int:
        rows = self.rows if where is None else self.rows.filter(where)
        return int(rows.select(pl.len()).collect().item())


def version_of(kind: TableKind, folder: MarketFolder, inputs: Inputs) -> str:
    """Changes whenever a row's number might come to mean another row."""
    names = [kind.file, f"snapshot/{kind.name}.parquet"]
    names += {"competitors": [CORRECTIONS], "zones": [SETTINGS_FILE]}.get(kind.name, [])
    contents = [inputs.files.get(name) for name in names]
    if kind.name == "embeddings":  # no build reads them
        contents.append(current_content(folder, kind.file))
    digests = (hashlib.sha256(content or b"").digest() for content in contents)
    return hashlib.sha256(kind.name.encode() + b"".join(digests)).hexdigest()[:16]


def own_file(kind: TableKind, inputs: Inputs) -> bytes | None:
    """The table's file, unless it is left over from an example whose chain is gone."""
    is_left_over = _LEFT_OVER.get(kind.name)
    return None if is_left_over and is_left_over(inputs) else inputs.files.get(kind.file)


def schema_of(kind: TableKind, inputs: Inputs) -> TargetSchema:
    if kind.name in KINDS:
        return TargetSchema(columns_of(kind.name, inputs.settings.to_trade()))
    return _SCHEMAS[kind.name]


def contents_of(kind: TableKind, folder: MarketFolder, inputs: Inputs) -> Contents:
    try:
        if kind.name == "history":
            return _history(kind, inputs.files.get(kind.file))
        if kind.name == "embeddings":
            return _embeddings(kind, current_content(folder, kind.file))
    except (pl.exceptions.PolarsError, OSError):
        raise InputError(f"{kind.label}: the table is damaged. Load it again.") from None
    if kind.name == "zones" and kind.file not in inputs.files:
        return _census_zones(kind, inputs)
    grid = _grid(kind, inputs)
    columns = grid.parsed + [Column(key, "text") for key in grid.others]
    apart = {column.name for column in grid.schema.columns if column.apart}
    headers = {key: header for key, header in grid.others.items() if key not in apart}
    if kind.name == "competitors" and not grid.problems:
        rows, shops = _competitors(grid, inputs)
        return Contents(kind, rows.lazy(), columns, headers, grid, shops)
    return Contents(kind, grid.rows.lazy(), columns, headers, grid)


def _grid(kind: TableKind, inputs: Inputs) -> Grid:
    content, schema = own_file(kind, inputs), schema_of(kind, inputs)
    if kind.name == "travel" and content and matrix.is_as_written(content):
        rows = matrix.read_matrix(content)  # it may have millions of rows
        return Grid(schema, rows, present=[name for name in rows.columns if rows[name].count()])
    grid = read_grid(content, kind.file, schema)
    if kind.name not in PREFIXES or grid.problems:
        return grid
    if not grid.rows[name := id_column(kind.name)].null_count():
        return grid
    # The ids that the market gave are written out, so that a row keeps its id when it moves.
    raw = read_raw(inputs, kind.name)
    ids = pl.concat([some.select(LINE, name) for some in (raw.rows, raw.closed)])
    given = pl.col(LINE).replace_strict(ids[LINE], ids[name], default=None, return_dtype=pl.String)
    rows = grid.rows.with_columns(pl.coalesce(name, given))
    return Grid(schema, rows, grid.others, grid.present)


def _competitors(grid: Grid, inputs: Inputs) -> tuple[pl.DataFrame, list[Shop]]:
    """The file's rows or the source's, and then those that were added, all as corrected."""
    shops = review(read_raw(inputs, "competitors").rows, inputs).shops
    by_line = {shop.line: shop for shop in shops if shop.file == "competitors.csv"}
    listed = [
        by_line.get(row[LINE]) or Shop("competitors.csv", dropped="closed", **row)
        for row in grid.rows.select(LINE, "id", "name", "lon", "lat").iter_rows(named=True)
    ]
    further = [shop for shop in shops if shop.file != "competitors.csv"]
    brands = pl.DataFrame({"brand": [shop.brand for shop in further]}, {"brand": pl.String})
    every = listed + further
    rows = pl.concat([grid.rows, brands], how="diagonal").with_columns(
        pl.Series(name, [getattr(shop, name) for shop in every], grid.rows.schema[name])
        for name in _CORRECTED
    )
    reasons = [shop.dropped and _REASONS.get(shop.dropped, "It does not count") for shop in every]
    return rows.with_columns(pl.Series(LEFT_OUT, reasons, pl.String)), every


def _census_zones(kind: TableKind, inputs: Inputs) -> Contents:
    trade = inputs.settings.to_trade()
    columns = [c for c in columns_of("zones", trade) if ":" not in c.name and c.name != "wkt"]
    has_cells_only = READY_MADE_CELLS in inputs.files and not inputs.snapshot("zones")
    rows = pl.DataFrame() if has_cells_only else read_raw(inputs, "zones").rows
    return Contents(kind, conform(rows, columns).lazy(), columns, {})


def _history(kind: TableKind, content: bytes | None) -> Contents:
    """It is scanned and not read, so that a page costs little however long the history is."""
    rows = pl.scan_parquet(io.BytesIO(content)) if content else pl.LazyFrame()
    types = conform(pl.DataFrame(), HISTORY_COLUMNS).drop(LINE).schema
    has = rows.collect_schema().names()
    if content and not {"store_id", "date", "sales"}.issubset(has):
        raise pl.exceptions.ColumnNotFoundError
    if not content:
        return Contents(kind, types.to_frame().lazy(), list(HISTORY_COLUMNS), {})
    cells = ((pl.col(n) if n in has else pl.lit(None)).cast(t).alias(n) for n, t in types.items())
    return Contents(kind, rows.select(cells), list(HISTORY_COLUMNS), {})


def _embeddings(kind: TableKind, content: bytes | None) -> Contents:
    """The vectors are licensed, so only the hexagons that have one are shown."""
    rows = pl.DataFrame(schema={"h3": pl.String})
    if content:
        rows = pl.read_parquet(io.BytesIO(content), columns=["h3"])
    return Contents(kind, rows.lazy(), [Column("h3", "text")], {})
