"""A market's territories.csv: who owns each protected circle or area."""

import polars as pl

from candy_engine import limits
from candy_engine.attributes import attribute_value
from candy_engine.errors import InputError
from candy_engine.wording import by_reader, for_both, labelled, named
from warehouse.market.inputs import TERRITORIES, Inputs
from warehouse.readers.column_parser import conform
from warehouse.readers.columns import POINT, WKT, Column
from warehouse.readers.input_table import BadRow, short_list
from warehouse.readers.market_csv import first_line, read_market_csv
from warehouse.tables.customers.matching import matched_stores
from warehouse.tables.extracts import Caveat

KM_A_MILE = 1.609344
COLUMNS = (
    Column("owner", "text"),
    Column("name", "text"),
    Column("store_id", "text", ("store",)),
    *POINT,
    Column("radius_km", "count"),
    WKT,
)
_MILES = Column("radius_miles", "count")
FILE_COLUMNS = (*COLUMNS, _MILES)
NEEDS = [("owner", shape) for shape in ("radius_km", "radius_miles", "wkt")]


def read_territories(inputs: Inputs, stores: pl.DataFrame) -> tuple[pl.DataFrame, list[Caveat]]:
    """A folder may have held a file of this name for another purpose, so none stops a build."""
    none = conform(pl.DataFrame(), COLUMNS)
    if TERRITORIES not in inputs.files:
        return none, []
    try:
        found = read_market_csv(inputs.files[TERRITORIES], TERRITORIES, FILE_COLUMNS, NEEDS)
    except InputError as error:
        return none, _left_out(
            "No territory is protected, as "
            + named(TERRITORIES)
            + " cannot be read. Move it out of the market's folder, and load it "
            + by_reader("with `candy import territories`. ", "as any other file. ")
            + first_line(error)
        )
    rows = found.rows.with_columns(
        radius_km=pl.coalesce("radius_km", pl.col(_MILES.name) * KM_A_MILE),
        store_id=matched_stores(found.rows["store_id"], stores).fill_null(found.rows["store_id"]),
    )
    rows = around_stores(rows.drop(_MILES.name), stores).head(limits.TERRITORIES + 1)
    if not (bad := problems(rows)):
        return rows, []
    lines = sorted({one.line for one in bad})
    return rows.filter(~pl.col("line").is_in(lines)), _left_out(
        for_both(
            lambda: (
                f"Lines of {named(TERRITORIES)} that protect nothing:"
                f" {short_list(list(map(str, lines)))}. On {bad[0].worded()}"
            )
        )
    )


def around_stores(rows: pl.DataFrame, stores: pl.DataFrame) -> pl.DataFrame:
    """A circle with no point of its own takes its store's. An area needs no radius."""
    is_circle = pl.col("wkt").is_null()
    takes = is_circle & pl.col("lon").is_null() & pl.col("lat").is_null()
    stores = stores.unique("id", keep="first")
    return rows.with_columns(
        *(
            pl.when(takes)
            .then(
                pl.col("store_id").replace_strict(
                    stores["id"], stores[name], default=None, return_dtype=pl.Float64
                )
            )
            .otherwise(name)
            .alias(name)
            for name in ("lon", "lat")
        ),
        radius_km=pl.when(is_circle).then("radius_km"),
    )


def problems(rows: pl.DataFrame) -> list[BadRow]:
    import shapely  # slow to load

    shapes = shapely.from_wkt(rows["wkt"].to_numpy(), on_invalid="ignore")
    on_earth = (abs(shapely.bounds(shapes)) <= [180, 90, 180, 90]).all(axis=1)
    is_area = (shapely.area(shapely.make_valid(shapes)) > 0) & on_earth
    found: list[BadRow] = []
    owner_of: dict[str, tuple[float | str | None, int]] = {}
    for at, row in enumerate(rows.iter_rows(named=True)):
        owner, store, km = attribute_value(row["owner"]), row["store_id"], row["radius_km"]
        cause = None
        if at >= limits.TERRITORIES:
            cause = f"this row and the rest are past the limit of {limits.TERRITORIES:,}."
        elif owner is None:
            cause = "it names no owner."
        elif row["wkt"] is not None:
            cause = None if is_area[at] else "its shape is not an area in degrees."
        elif km is None:
            cause = "it needs a radius, or a shape that is an area."
        elif not 0 <= km <= limits.TERRITORY_KM:
            cause = f"its radius is {km:,g} km; it must be from 0 to {limits.TERRITORY_KM:,}."
        elif row["lon"] is None or row["lat"] is None:
            cause = (
                "its radius needs an open store of ours, "
                + by_reader("or lon and lat, to", "or coordinates, to")
                + " be around."
            )
        elif abs(row["lon"]) > 180 or abs(row["lat"]) > 90:
            cause = (
                labelled("lon")
                + f" {row['lon']:g}, "
                + labelled("lat")
                + f" {row['lat']:g} is not in degrees."
            )
        if store and not cause:
            first, line = owner_of.setdefault(store, (owner, row["line"]))
            if first != owner:
                cause = f"line {line} gives the store {store!r} another owner."
        if cause:
            found.append(BadRow(row["line"], cause))
    return found


def _left_out(message: str) -> list[Caveat]:
    return [{"code": "territories_left_out", "message": message}]
