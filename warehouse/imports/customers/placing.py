"""Giving each row its store and its zone, and saying what was left out and why."""

import numpy as np
import polars as pl

from candy_engine.errors import InputError
from candy_engine.wording import by_reader, labelled
from warehouse.imports.batch import ImportBatch
from warehouse.imports.coordinates import likely_mistake, raw_zones
from warehouse.imports.customers.columns import PLACES
from warehouse.readers.column_parser import BLANKS
from warehouse.readers.input_table import counted, quoted_list
from warehouse.tables.customers.matching import matched_stores, matched_zones, zip_codes
from warehouse.tables.customers.stored import BY_ZIP
from warehouse.tables.raw import read_raw

_NO_STORE, _UNKNOWN_STORE = "no store", "a store that the market lacks"
_NO_FIGURE, _NO_PLACE = "no visits or spend", "no place that can be read"
_OUTSIDE, _NO_ZONE = (
    "a home outside the market",
    f"a {labelled('geoid')} that is none of the market's zones",
)
_NO_AREA = "a ZIP code with no area, such as a PO box's"
_ROUNDED = r"^\d([.,]\d+)?[eE]\+?\d\d$"
_ENOUGH_ROWS = 5  # a store, to tell that a place is the store's own
_MANY_LEFT_OUT = 0.1
_CAUSE = pl.col("cause")


def check_places(batch: ImportBatch) -> None:
    """Ask about ids that a spreadsheet rounded, and set aside a place that is the store's own."""
    if (rounded := batch.rows["geoid"].str.contains(_ROUNDED)).any():
        raise batch.ask_column(
            f"A spreadsheet has rounded the ids under {batch.header('geoid')!r} to the form"
            f" 1.9E+10: {batch.lines(batch.rows.filter(rounded))}.",
            "Export it again with that column as text, or leave it out"
            + by_reader(" with --column geoid=.", "."),
            "geoid=",
        )
    store = pl.coalesce("store_id", "store_name")
    for names in PLACES.values():
        rows = batch.rows.drop_nulls(names).select(*names, store=store)
        stores = rows["store"].n_unique()
        repeats = len(rows) >= _ENOUGH_ROWS * stores > 0 and rows.n_unique() == stores
        if not repeats or names[0] not in batch.mapping or batch.schema.is_chosen(names[0]):
            continue
        header = batch.header(names[0])
        cause = f"{header!r} is the same for all of a store's rows, so it looks like the store's."
        batch.update(**{name: pl.lit(None, batch.rows[name].dtype) for name in names})
        if not any(batch.rows[other[0]].count() for other in PLACES.values()):
            advice = by_reader(
                f"Name the customers' own with --column {names[0]}=HEADER.",
                "Choose the column of the customers' own.",
            )
            raise batch.ask_column(cause, advice, *names)
        batch.table.consulted.update(batch.mapping.pop(n) for n in names if n in batch.mapping)
        batch.remark("place_of_store", f"{cause} It was not used.")


def place_rows(batch: ImportBatch) -> None:
    """Keep the rows that have a store and a zone. No later step sees any other cell."""
    rows = _with_stores(batch, _with_places(batch)).with_columns(
        cause=pl.when(pl.coalesce("visits", "spend").is_null())
        .then(pl.coalesce(_CAUSE, pl.lit(_NO_FIGURE)))
        .otherwise(_CAUSE)
    )
    valid = batch.valid
    if valid.any():
        _account(batch, rows.filter(valid))
    kept = ("line", "place", "placed_by", "visits", "spend")
    batch.rows = rows.select(*kept, store_id="store")
    batch.keep(rows["cause"].is_null() | ~valid)


def _with_places(batch: ImportBatch) -> pl.DataFrame:
    """Add each row's `place` and `placed_by`, or else the `cause` that it has none."""
    # These load SciPy, which other imports do not need.
    from warehouse.tables.customers.zip_codes import CREDIT, zip_areas, zip_links, zones_are_postal
    from warehouse.tables.customers.zone_map import OUTSIDE, ZoneMap

    rows, zones = batch.rows, ZoneMap(raw_zones(batch.inputs))
    lon, lat = pl.col("lon"), pl.col("lat")
    known = (lon.abs() <= 180) & (lat.abs() <= 90) & ((lon != 0) | (lat != 0))
    has_point = rows.select(known.fill_null(False)).to_series()
    at = np.full(len(rows), OUTSIDE)
    at[has_point.to_numpy()] = zones.locate(rows.filter(has_point).select(lon, lat).to_numpy())
    by_point = zones.ids.gather(pl.Series(at).replace(OUTSIDE, None))
    exact = matched_zones(rows["geoid"], zones.ids).fill_null(by_point)
    # A point says more than the ZIP code beside it, even that a home is outside the market.
    cells = rows["zip"].set(exact.is_not_null() | has_point, None)
    codes = zip_codes(cells)
    linked: list[str] = []
    if cells.count() and zones_are_postal(zones):
        exact = exact.fill_null(matched_zones(cells, zones.ids))
        exact = exact.fill_null(matched_zones(codes, zones.ids))
    elif cells.count():
        linked = zip_links(zones)["zip"].unique().to_list()
        message = (
            f"{CREDIT[0]['credit']} Each code's sums are shared among its zones by households."
        )
        batch.remark("zip_codes", message)
    by_zip = codes.is_in(linked).fill_null(False)
    place = exact.fill_null(codes.set(~by_zip, None))
    cause = (
        pl.when(place.is_not_null())
        .then(None)
        .when(has_point | codes.is_in(zip_areas()["zcta"].to_list()))
        .then(pl.lit(_OUTSIDE))
        .when(codes.is_not_null())
        .then(pl.lit(_NO_AREA))
        .when(~pl.col("geoid").str.to_lowercase().is_in(BLANKS))
        .then(pl.lit(_NO_ZONE))
        .otherwise(pl.lit(_NO_PLACE))
    )
    return rows.with_columns(
        place=place, placed_by=pl.when(by_zip).then(pl.lit(BY_ZIP)), cause=cause
    )


def _with_stores(batch: ImportBatch, rows: pl.DataFrame) -> pl.DataFrame:
    stores = read_raw(batch.inputs, "stores").rows
    if stores.is_empty():
        raise InputError(
            "The market has no stores yet. "
            + by_reader("Load them with `candy import stores FILE`.", "Load your stores first.")
        )
    by_id, by_name = (matched_stores(rows[name], stores) for name in ("store_id", "store_name"))
    rows = rows.with_columns(
        store=by_id.fill_null(by_name), given=pl.coalesce("store_id", "store_name")
    )
    unknown = pl.col("store").is_null() & pl.col("given").is_not_null()
    return rows.with_columns(
        elsewhere=(unknown & _CAUSE.is_in([_OUTSIDE, _NO_ZONE])).fill_null(False),
        cause=pl.when(unknown)
        .then(pl.lit(_UNKNOWN_STORE))
        .when(pl.col("given").is_null())
        .then(pl.lit(_NO_STORE))
        .otherwise(_CAUSE),
    )


def _account(batch: ImportBatch, rows: pl.DataFrame) -> None:
    """Say what share was placed, and refuse a file of which most was not."""
    measure = "visits" if rows["visits"].sum() else "spend"
    rows = rows.with_columns(weight=pl.col(measure).abs().fill_null(0))
    if not (whole := float(rows["weight"].sum())):
        raise InputError("It has no visits and no spend.")
    placed = rows.filter(_CAUSE.is_null())
    share = float(placed["weight"].sum()) / whole
    groups = rows.filter(_CAUSE.is_not_null()).partition_by("cause")
    groups.sort(key=lambda group: (-group["weight"].sum(), group["line"][0]))
    causes = [
        f"{counted(len(group), 'row')} with {group['cause'][0]}"
        f" ({_percent(float(group['weight'].sum()) / whole)} of the {measure};"
        f" {batch.lines(group)}).{_advice(batch, group, len(rows))}"
        for group in groups
    ]
    # A whole chain's export also holds the stores of its other markets, with their customers.
    ours = float(rows.filter(~pl.col("elsewhere"))["weight"].sum()) / whole
    if not share or 2 * share < ours:
        head = f"Only {_percent(share)} of its {measure} can be placed, so nothing was changed."
        raise InputError("\n  ".join([f"{head} It has:", *causes]))
    summary = (
        f"Placed {_percent(share)} of the {measure}: {len(placed):,} of"
        f" {counted(len(rows), 'row')}, at {counted(placed['store'].n_unique(), 'store')}."
        " Only sums by store and zone are kept."
    )
    if 1 - share > _MANY_LEFT_OUT:
        batch.warn("customers_left_out", summary)
    else:
        batch.remark("customers_placed", summary)
    for cause in causes:
        batch.remark("left_out", f"Left out: {cause}")


def _advice(batch: ImportBatch, group: pl.DataFrame, of: int) -> str:
    cause, is_most = group["cause"][0], 2 * len(group) > of
    if cause == _UNKNOWN_STORE:
        # A cell that few rows share may be a person's, in the wrong column.
        counts = group["given"].value_counts().filter(pl.col("count") >= _ENOUGH_ROWS)
        names = counts.sort("count", "given", descending=[True, False])["given"].str.head(40)
        listed = f" They name {quoted_list(names)}." if len(names) else ""
        return (
            listed
            + (
                " Check the column, or "
                + by_reader("choose rows with --where.", "choose which rows to keep.")
            )
            * is_most
        )
    points = group.select("lon", "lat").drop_nulls().to_numpy()
    if is_most and len(points) and (mistake := likely_mistake(batch.inputs, points)):
        return f" They would be inside it with {mistake}."
    if is_most and len(points) and cause == _NO_PLACE:
        return " If the points are not in degrees, name their system, " + by_reader(
            "as in --crs EPSG:26916.", "such as EPSG:26916."
        )
    if cause == _NO_ZONE and is_most:
        return f" The market's look like {raw_zones(batch.inputs)['geoid'][0]!r}."
    return ""


def _percent(share: float) -> str:
    """Never 0% of something, nor 100% of less than all."""
    if 0 < share < 0.0005:
        return "under 0.1%"
    return f"{min(share, 0.999) if share < 1 - 1e-9 else 1:.1%}".replace(".0%", "%")
