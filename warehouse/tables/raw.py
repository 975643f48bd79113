"""The market folder's files as raw tables: typed, but not yet checked or joined."""

import io
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from candy_engine.errors import InputError
from candy_engine.model.trade import SPECIALTY
from candy_engine.wording import by_reader, for_both, named
from warehouse.market.examples import has_example_centers, outgrew_example_centers
from warehouse.market.inputs import READY_MADE_CELLS, Inputs
from warehouse.readers import columns
from warehouse.readers.attributes import as_pairs
from warehouse.readers.column_parser import conform
from warehouse.readers.columns import Column
from warehouse.readers.input_table import BadRow, short_list
from warehouse.readers.market_csv import SITE_KINDS, read_market_csv
from warehouse.tables import row_ids
from warehouse.tables.bundled_zones import why_no_zones, with_bundled_tracts
from warehouse.tables.corrections import correct, former_shops, read_corrections
from warehouse.tables.shops import Shop


class RawTable(NamedTuple):
    """Rows with their `file` and `line`, who to credit, and the headers that were not used."""

    rows: pl.DataFrame
    sources: list[dict[str, str]]
    ignored: list[str]
    closed: pl.DataFrame
    """The rows that the file marks as closed. They keep their ids, which no other row may take."""
    attributes: dict[str, str]
    """By key, the header of each attribute."""
    made_up_ids: bool = False
    said_open: Sequence[int] = ()
    """The lines that the file plainly marks as open."""
    unread: Sequence[BadRow] = ()
    """The stores' exit costs and lease ends that were taken as unknown."""

    @property
    def caveats(self) -> list[dict[str, str]]:
        if not self.unread:
            return []
        lines = short_list([str(line) for line in sorted({one.line for one in self.unread})])
        message = for_both(
            lambda: (
                f"Lines of {named('stores.csv')} whose exit cost or lease end is taken as"
                f" unknown: {lines}. An unknown cost is 0, and an unknown lease still runs. On"
                f" {self.unread[0].worded()}"
            )
        )
        return [{"code": "exit_terms_unknown", "message": message}]


def read_raw(inputs: Inputs, kind: str) -> RawTable:
    """The user's `<kind>.csv` if there is one, else the snapshot's extract, else no rows.

    Zones that neither gives come from the national tracts.
    """
    raw = _read(inputs, kind, columns.columns_of(kind, inputs.settings.to_trade()))
    if kind == "zones" and raw.rows.is_empty() and READY_MADE_CELLS not in inputs.files:
        if inputs.settings.area.is_named and "zones.csv" not in inputs.files:
            raise InputError(why_no_zones(inputs.settings.area))
        raise InputError(
            "This market has no zones. "
            + by_reader("Put them in zones.csv.", "Load its zones first.")
        )
    rows = raw.rows
    if kind == "centers" and leaves_out_centers(inputs):
        rows = rows.clear()
    elif kind != "centers" and rows[row_ids.id_column(kind)].null_count():
        every = _identified(pl.concat([rows, raw.closed]).sort("line"), kind, inputs)
        is_closed = pl.col("line").is_in(raw.closed["line"].to_list())
        rows = every.filter(~is_closed)
        raw = raw._replace(closed=every.filter(is_closed), made_up_ids=True)
    rows = for_sql(rows, kind)
    return raw._replace(rows=with_sizes(rows, inputs) if "floor_area" in rows.columns else rows)


def ignored_columns(raws: Mapping[str, RawTable], fitted: Iterable[str]) -> dict[str, list[str]]:
    """By file, the headers that had no use.

    An attribute has one if both kinds of site have it, or if it is among those `fitted`.
    """
    shared = set.intersection(*(set(raws[kind].attributes) for kind in SITE_KINDS)) | {*fitted}
    found = {}
    for kind, raw in sorted(raws.items()):
        used = {raw.attributes.get(key) for key in shared}
        if headers := [header for header in raw.ignored if header not in used]:
            found[f"{kind}.csv"] = headers
    return found


def leaves_out_centers(inputs: Inputs) -> bool:
    """Whether centers.csv is an example's, and the example's chain is gone."""
    return has_example_centers(inputs) and outgrew_example_centers(
        inputs, *(_read(inputs, kind, columns.STORES).rows for kind in ("stores", "candidates"))
    )


def for_sql(rows: pl.DataFrame, kind: str) -> pl.DataFrame:
    """A file's columns in the shape that SQL expects."""
    if kind == "zones":
        return _folded(rows, SPECIALTY, "shares")
    return _folded(rows, "capacity:", "capacities") if kind == "centers" else rows


def with_sizes(rows: pl.DataFrame, inputs: Inputs) -> pl.DataFrame:
    """Give a relative size to the rows that have only a floor area."""
    if rows["floor_area"].is_null().all():
        return rows
    usual = reference_size(inputs) or median_area(rows) or 1
    return rows.with_columns(size=pl.coalesce("size", pl.col("floor_area") / usual))


def reference_size(inputs: Inputs) -> float | None:
    """The floor area of size 1: the market's setting, or else the median of our stores."""
    stated = inputs.settings.trade.reference_size
    return stated or median_area(_read(inputs, "stores", columns.STORES).rows)


def median_area(rows: pl.DataFrame) -> float | None:
    area = pl.col("floor_area")
    median: float | None = rows.select(area.filter(area > 0).median()).item()
    return median


def setting_names(inputs: Inputs) -> pl.DataFrame:
    """The formats, segments and categories that rows may name, for SQL to look up."""
    trade = inputs.settings.to_trade()
    known = {"format": trade.formats, "segment": trade.segments, "category": trade.categories}
    rows = [(kind, name, at) for kind, names in known.items() for at, name in enumerate(names)]
    return pl.DataFrame(rows, ["kind", "name", "position"], orient="row")


def _read(inputs: Inputs, kind: str, wanted: Sequence[Column]) -> RawTable:
    file = f"{kind}.csv"
    said_open: Sequence[int] = ()
    unread: Sequence[BadRow] = ()
    if file in inputs.files:
        found = read_market_csv(inputs.files[file], file, wanted)
        rows, ignored, closed, attributes, said_open, unread = found
        sources = [
            {"code": f"own_{kind}", "vintage": "", "credit": f"The {kind} come from {file}."}
        ]
    else:
        rows, sources = pl.DataFrame(), []
        if extract := inputs.snapshot(kind):
            file = f"snapshot/{kind}.parquet"
            rows, sources = pl.read_parquet(io.BytesIO(extract[0])), extract[1]
        rows = conform(rows, wanted)
        if kind == "zones":
            rows, sources = with_bundled_tracts(inputs, rows, wanted, sources)
        if kind in SITE_KINDS:
            rows = rows.with_columns(as_pairs({}, len(rows)))
        ignored, closed, attributes = [], rows.clear(), {}
    named = pl.coalesce("^file$", pl.lit(file))
    rows, closed = (some.with_columns(file=named) for some in (rows, closed))
    return RawTable(rows, sources, ignored, closed, attributes, said_open=said_open, unread=unread)


def _identified(rows: pl.DataFrame, kind: str, inputs: Inputs) -> pl.DataFrame:
    if known := row_ids.stored_ids(inputs, kind):
        return row_ids.with_ids(rows, kind, known)
    counted = rows
    if kind == "competitors":  # their first numbers count the shops that corrections leave
        fields = ("file", "line", "id", "name", "lon", "lat")
        shops = [Shop(**row) for row in rows.select(fields).iter_rows(named=True)]
        correct(shops, read_corrections(inputs)[0], former_shops(inputs))
        left = [[getattr(shop, name) for name in fields] for shop in shops if not shop.dropped]
        counted = pl.DataFrame(left, rows.select(fields).schema, orient="row")
    return row_ids.with_first_ids(rows, kind, counted)


def _folded(rows: pl.DataFrame, prefix: str, name: str) -> pl.DataFrame:
    """Fold the columns that depend on the trade into one list, so that SQL sees a fixed shape."""
    wide = [column for column in rows.columns if column.startswith(prefix)]
    pairs = [pl.struct(name=pl.lit(c.removeprefix(prefix)), value=pl.col(c)) for c in wide]
    empty = pl.lit([], pl.List(pl.Struct({"name": pl.String, "value": pl.Float64})))
    return rows.with_columns((pl.concat_list(pairs) if pairs else empty).alias(name)).drop(wide)
