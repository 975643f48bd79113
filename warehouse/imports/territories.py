"""Polygons, radii or lists of ZIP codes with their owners, as the market's territories.csv."""

import re
from functools import partial

import polars as pl
import shapely

from candy_engine.wording import by_reader
from warehouse.imports.batch import ImportBatch
from warehouse.imports.coordinates import check_against_market, raw_zones
from warehouse.imports.ordering.measures import Measure, Unit, resolve, split_off_units
from warehouse.imports.storing import as_csv
from warehouse.market.edits import Changes
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import TERRITORIES
from warehouse.national.zip_codes import zip_code
from warehouse.readers.columns import PAIR, POINT, WKT, Column, each, header_key
from warehouse.readers.input_table import BadRow
from warehouse.tables import territories
from warehouse.tables.customers.matching import matched_stores
from warehouse.tables.customers.zip_codes import zip_links, zones_are_postal
from warehouse.tables.customers.zone_map import ZoneMap
from warehouse.tables.raw import read_raw
from warehouse.tables.zones.drawing import with_outlines

_KM = "radius_km"
_RADIUS = Measure(
    "radius",
    each(
        "radius, protected radius, protection radius, territory radius, exclusive radius,"
        " exclusivity radius, distance, buffer, protection, exclusivity"
    ),
    (
        Unit(_KM, each("km, kms, kilometers, kilometres"), _KM, headers=("km",)),
        Unit(
            "radius_miles", each("miles, mile, mi"), _KM, territories.KM_A_MILE, headers=("miles",)
        ),
        Unit("radius_meters", each("meters, metres"), _KM, 0.001),
        Unit("radius_feet", each("feet, ft"), _KM, 0.0003048),
    ),
)
_ONE_ZIP = each("zip code, zip5, postal code, zcta")
COLUMNS = (
    Column(
        "owner",
        "text",
        each("owner name, franchisee, franchisee name, franchise owner, territory owner"),
        each("operator, licensee, developer, area developer, franchise, dealer, partner, holder"),
    ),
    Column("name", "text", each("territory, territory name"), each("territory id, area, label")),
    Column(
        "store_id",
        "text",
        each("store, stores, store ids, store number, storenum, store no, store code"),
        each("store name, location id, site id, unit no, id"),
    ),
    *POINT,
    *_RADIUS.columns,
    Column("zip", "text", (*_ONE_ZIP, *each("zips, zip codes, zip list, postal codes"))),
    WKT,
    PAIR,
)
NEEDS = [
    ("owner", *place) for place in (["store_id"], ["lon", "lat"], ["wkt"], ["coordinates"], ["zip"])
]
prepare = partial(split_off_units, [_RADIUS])
_LIST = r"\s*[+,;|]\s*"


def read_radii(batch: ImportBatch) -> None:
    # An area is kept whole, whatever the step before has said of its middle.
    batch.table.remarks = [one for one in batch.table.remarks if one.code != "inner_points"]
    bare = resolve(batch, _RADIUS)
    if (bare.filter(batch.rows["wkt"].is_null()) != 0).any():
        header = batch.header("radius")
        raise batch.ask_column(
            f"{header!r} does not say whether it is miles or km.",
            by_reader(
                f'Say which: --column "radius_miles={header}" or --column "radius_km={header}".',
                "Choose it as the radius in miles, or in km.",
            ),
            f"radius_miles={header}",
            f"radius_km={header}",
        )
    batch.update(radius_km=batch.rows[_KM].fill_null(bare))


def outline_zip_codes(batch: ImportBatch) -> None:
    """ZIP codes have no outlines here, so each takes those of the zones that mostly lie in it."""
    if "zip" not in batch.mapping:
        return
    is_address = header_key(batch.header("zip")) in map(header_key, ("zip", *_ONE_ZIP))
    if is_address and set(_RADIUS.names) & set(batch.mapping):
        del batch.mapping["zip"]
        return
    listed = batch.rows.filter(pl.col("wkt").is_null(), pl.col(_KM).is_null()).drop_nulls("zip")
    if listed.is_empty():
        return
    zones = raw_zones(batch.inputs)
    zone_map, outlined = ZoneMap(zones), with_outlines(zones)
    shapes = shapely.from_wkb(outlined["drawn_wkb"].to_numpy())
    own = shapely.is_missing(shapes)
    shapes[own] = shapely.make_valid(shapely.from_wkt(zones["wkt"].to_numpy()[own]))
    outline_of = dict(zip(zones["geoid"], shapes, strict=True))
    if is_postal := zones_are_postal(zone_map):
        zones_of = {geoid.zfill(5): [geoid] for geoid in zone_map.ids}
    else:
        zones_of = dict(zip_links(zone_map).group_by("zip").agg("geoid").rows())
    areas = {}
    for line, cell in listed["line", "zip"].rows():
        parts = [cell] if zip_code(cell) else re.split(r"[\s+,;|/]+", cell.strip(" ,;"))
        codes = [zip_code(part) or part for part in parts]
        if odd := [code for code in codes if code not in zones_of]:
            cause = f"{odd[0][:20]!r} is no ZIP code with residents in this market."
            batch.table.problems.append(BadRow(line, cause))
        else:
            whole = shapely.union_all(
                [outline_of[z] for code in codes for z in sorted(zones_of[code])]
            )
            areas[line] = shapely.to_wkt(whole, rounding_precision=7)
    drawn = pl.col("line").replace_strict(areas, default=None, return_dtype=pl.String)
    batch.update(wkt=pl.coalesce("wkt", drawn))
    if areas and not (is_postal and own.all()):
        batch.warn(
            "zip_codes_estimated",
            "Each ZIP code is drawn as the zones that mostly lie in it, so its border is an"
            " estimate. Where a site is near the line, import the territory's polygon.",
        )


def match_stores(batch: ImportBatch) -> None:
    """Each row's `stores`, by id or by name. A cell may list several."""
    has_place = batch.rows.select(
        pl.any_horizontal(pl.col("lon", "wkt").is_not_null()).all()
    ).item()
    is_guess = "store_id" in batch.mapping and not batch.schema.is_chosen("store_id")
    if is_guess and has_place and header_key(batch.header("store_id")) == "id":
        del batch.mapping["store_id"]  # it is as likely to be the territory's own number
        batch.update(store_id=pl.lit(None, pl.String))
    stores, cells = read_raw(batch.inputs, "stores").rows, batch.rows["store_id"]
    words = pl.Series(
        sorted({part for cell in cells.drop_nulls() for part in (cell, *re.split(_LIST, cell))}),
        dtype=pl.String,
    )
    id_of = dict(zip(words, matched_stores(words, stores), strict=True))
    named = [
        [] if cell is None else [cell] if id_of[cell] else list(filter(None, re.split(_LIST, cell)))
        for cell in cells
    ]
    batch.update(
        stores=pl.Series([[id_of[one] for one in row] for row in named], dtype=pl.List(pl.String)),
        odd=pl.Series(
            [next((s for s in row if not id_of[s]), None) for row in named], dtype=pl.String
        ),
    )
    batch.reject(
        pl.col("odd").is_not_null(), lambda row: f"no open store of ours is {row['odd'][:40]!r}."
    )


def check_rows(batch: ImportBatch) -> None:
    rows = _one_for_each_store(batch)
    batch.table.problems += {one.line: one for one in territories.problems(rows)}.values()
    first = rows.unique("line", keep="first")
    middles = shapely.bounds(shapely.centroid(shapely.from_wkt(first["wkt"].to_numpy(), "ignore")))
    points = {
        name: first[name].fill_null(pl.Series(middles[:, at]))
        for at, name in enumerate(("lon", "lat"))
    }
    given = batch.rows
    batch.update(
        **{
            name: pl.col("line").replace_strict(
                first["line"], values, default=None, return_dtype=pl.Float64
            )
            for name, values in points.items()
        }
    )
    check_against_market(batch)
    batch.rows = given


def territories_file(batch: ImportBatch, _: MarketFolder) -> Changes:
    """A circle keeps its point, so that it still protects if its store leaves stores.csv."""
    rows = _one_for_each_store(batch)
    rows = rows.with_columns(pl.when(pl.col("wkt").is_null()).then(pl.col("lon", "lat")))
    return {TERRITORIES: as_csv(rows, territories.COLUMNS)}


def _one_for_each_store(batch: ImportBatch) -> pl.DataFrame:
    listed = pl.col("stores")
    listed = (
        pl.when(listed.list.len() > 0).then(listed).otherwise(pl.lit([None], pl.List(pl.String)))
    )
    rows = batch.good.with_columns(store_id=listed).explode("store_id")
    return territories.around_stores(rows, read_raw(batch.inputs, "stores").rows)
