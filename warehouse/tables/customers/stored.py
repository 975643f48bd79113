"""A market's customers.csv, matched to the stores and zones that it has today."""

from typing import NamedTuple

import numpy as np
import polars as pl

from candy_engine.wording import by_reader, named
from warehouse.market.inputs import CUSTOMERS, Inputs
from warehouse.readers.column_parser import conform
from warehouse.readers.columns import Column
from warehouse.readers.delimited import header_row
from warehouse.readers.input_table import counted, short_list
from warehouse.readers.market_csv import read_market_csv
from warehouse.readers.target_schema import TargetSchema
from warehouse.tables.customers.matching import larger_areas, matched_stores, matched_zones
from warehouse.tables.extracts import Caveat, credit

COLUMNS = (
    Column("store_id", "text", ("store",)),
    Column("geoid", "text", ("zone",)),
    Column("visits", "count"),
    Column("spend", "dollars"),
    Column("placed_by", "text"),
)
BY_ZIP = "zip"
"""In `placed_by`, this marks a row as its zone's share of what was counted by ZIP code."""
_NEEDS = (("store_id", "geoid", "visits"), ("store_id", "geoid", "spend"))
SCHEMA = TargetSchema(COLUMNS, _NEEDS)
_NO_AREAS = pl.DataFrame(schema={"geoid": pl.String, "area": pl.String})


class Customers(NamedTuple):
    rows: pl.DataFrame
    """`file`, `line`, `store_id`, `geoid`, `visits` and `spend`. A store and a zone may repeat."""
    areas: pl.DataFrame
    """Each zone's `geoid` and `area`."""
    sources: list[dict[str, str]]
    caveats: list[Caveat]


def read_customers(inputs: Inputs, zones: pl.DataFrame, stores: pl.DataFrame) -> Customers:
    content, caveats = inputs.files.get(CUSTOMERS), list[Caveat]()
    rows = conform(pl.DataFrame(), COLUMNS)
    if content is not None and header_row(content, SCHEMA):
        rows = read_market_csv(content, CUSTOMERS, COLUMNS, _NEEDS).rows
    elif content is not None:  # a folder may hold a list of people under that name
        message = (
            named(CUSTOMERS, first=True)
            + " is not used, as it lacks "
            + by_reader(
                "store_id, geoid, and visits or spend. Move it out of the market's folder, and"
                " load it with `candy import customers`.",
                "stores, zones, and visits or spend. Move it out of the market's folder, and"
                " load it as any other file.",
            )
        )
        caveats.append({"code": "customers_not_read", "message": message})
    rows = rows.with_columns(
        file=pl.lit(CUSTOMERS),
        store=matched_stores(rows["store_id"], stores),
        place=matched_zones(rows["geoid"], zones["geoid"]),
    )
    caveats += _unmatched(rows)
    rows = rows.drop_nulls(["store", "place"]).with_columns(store_id="store", geoid="place")
    if rows.is_empty():
        return Customers(rows, _NO_AREAS, [], caveats)
    sources = credit("own_customers", "", f"The customers come from {CUSTOMERS}.")
    return _by_zone(rows, zones, sources)._replace(caveats=caveats)


def _unmatched(rows: pl.DataFrame) -> list[Caveat]:
    causes = [
        f"no {what} {short_list(cells.fill_null('(blank)').unique().sort().to_list(), 3)}"
        for what, given, found in (("store", "store_id", "store"), ("zone", "geoid", "place"))
        if len(cells := rows.filter(pl.col(found).is_null())[given])
    ]
    if not causes:
        return []
    left_out = len(rows) - len(rows.drop_nulls(["store", "place"]))
    message = (
        "Left out of "
        + named(CUSTOMERS)
        + f": {left_out:,} of {counted(len(rows), 'row')}, as the market has"
        f" {' and '.join(causes)}. If its stores or zones changed, import the customers again."
    )
    return [{"code": "customers_unmatched", "message": message}]


def _by_zone(rows: pl.DataFrame, raw: pl.DataFrame, sources: list[dict[str, str]]) -> Customers:
    """Share a larger area's figures among its zones, and group zones counted as one."""
    # These load SciPy, which a market without customers does not need.
    from warehouse.tables.customers.zip_codes import CREDIT, zip_links
    from warehouse.tables.customers.zone_map import ZoneMap

    zones = ZoneMap(raw)
    digits = rows.filter(~pl.col("place").is_in(zones.ids.to_list()))["place"].str.len_chars()
    larger = larger_areas(zones.ids).filter(
        pl.col("within").str.len_chars().is_in(digits.unique().to_list())
    )
    weights = pl.DataFrame({"geoid": zones.ids, "share": zones.weights})
    shares = larger.join(weights, on="geoid").select(
        pl.col("share") / pl.col("share").sum().over("within"), place="within", zone="geoid"
    )
    rows = rows.join(shares, on="place", how="left", maintain_order="left_right").with_columns(
        pl.col("visits", "spend") * pl.col("share").fill_null(1), geoid=pl.coalesce("zone", "geoid")
    )
    links = larger.select("geoid", area="within")
    if (rows["placed_by"].str.to_lowercase() == BY_ZIP).any():
        links = pl.concat([links, zip_links(zones).select("geoid", area="ZIP " + pl.col("zip"))])
        sources = [*sources, *CREDIT]
    return Customers(rows, _areas(zones.ids, links), sources, [])


def _areas(ids: pl.Series, links: pl.DataFrame) -> pl.DataFrame:
    """Zones that links join, at any remove, share the first of their labels."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    zones = ids.to_frame("geoid").with_row_index("row")
    links = links.join(zones, on="geoid").with_columns(first=pl.col("row").min().over("area"))
    edges = coo_array((np.ones(len(links)), (links["row"], links["first"])), (len(ids), len(ids)))
    zones = zones.with_columns(group=connected_components(edges, directed=False)[1])
    labels = links.join(zones, on="geoid").group_by("group").agg(pl.col("area").min())
    named = zones.join(labels, on="group", how="left")
    return named.select("geoid", area=pl.coalesce("area", "geoid"))
