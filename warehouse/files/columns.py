"""The columns of each kind of table, and the headers that people give them."""

import re
from typing import Literal, NamedTuple

from candy_engine.trade import SPECIALTY, Trade


class Column(NamedTuple):
    """`yearly` is dollars a year, and `area` is square feet."""

    name: str
    kind: Literal[
        "text", "number", "count", "area", "dollars", "yearly", "degrees", "share", "date"
    ] = "number"
    aliases: tuple[str, ...] = ()
    guesses: tuple[str, ...] = ()
    """Headers that mean this column only if no other does."""
    blanks: tuple[str, ...] = ()
    """Further words, in lower case, that stand for an empty cell."""

    def spellings(self) -> list[str]:
        return [plain(header) for header in (self.name, *self.aliases)]


def plain(header: str) -> str:
    """A header without case, spaces or punctuation. `Store #` is `storeno`."""
    return re.sub(r"[\W_]", "", re.sub(r"(?<=\w)\W*#", "no", header.casefold()))


def _each(phrases: str) -> tuple[str, ...]:
    return tuple(phrases.split(", "))


POINT = (
    Column("lon", "degrees", _each("longitude, lng, long"), _each("x, point x, x coord, intptlon")),
    Column("lat", "degrees", ("latitude",), _each("y, point y, y coord, intptlat")),
)
WKT = Column("wkt", "text", ("geometry",), _each("geom, the geom"))
_NAME = Column(
    "name",
    "text",
    _each("store name, shop name, site name, center name"),
    _each("property name, location name, business name, property, store, site, shop"),
)
_STORE_ID = Column(
    "id",
    "text",
    _each("store id, store number, storenum, store no, site id"),
    _each("store nbr, store code, site no, site number, location id, property id, feature id"),
)
_FLOOR_AREA = Column(
    "floor_area",
    "area",
    _each("sq ft, square feet, square footage, sf, ft2, ft², floor space, gla, sq m, m2, m²"),
    _each(
        "size sq m, size m2, size m², area, selling area, sales area, store area,"
        " available sf, building sf, total sf"
    ),
)
_SIZE = Column("size", aliases=("store size", "relative size"))

STORES = (
    _STORE_ID,
    _NAME,
    *POINT,
    Column("type", "text", ("format", "store type")),
    _SIZE,
    Column("segments", "text", ("segment",)),
    Column("dc", "text", ("center", "distribution center")),
    Column("sales", "yearly", _each("annual sales, revenue, net sales, total sales, turnover")),
    Column("sales_until", "date"),
    Column("opened", "date", _each("open date, opening date, date opened, opened on, year opened")),
    Column("months", aliases=("months open", "months trading")),
    Column("cost", "dollars", _each("capex, opening cost, cost to open, build out cost")),
    Column("rent", "yearly", _each("annual rent, asking rent, base rent")),
    _FLOOR_AREA,
    Column(
        "address",
        "text",
        _each("street address, street addr, full address, property address, site address"),
        _each("store address, street, addr, address 1, address line 1"),
    ),
)
CANDIDATES = STORES
COMPETITORS = (
    _STORE_ID._replace(aliases=("osm id", *_STORE_ID.aliases)),
    _NAME._replace(guesses=("competitor", "competitor name", *_NAME.guesses)),
    *POINT,
    Column("kind", "text"),
    _SIZE,
    Column("carries", "text"),
    Column("chain", "text", ("is chain",)),
    _FLOOR_AREA,
)


def zone_columns(trade: Trade) -> tuple[Column, ...]:
    return (
        Column("geoid", "text", _each("id, zone, zone id"), _each("geoid20, tract, zcta, zip")),
        *POINT,
        Column("county", "text"),
        Column("place", "text", ("name",)),
        Column("land_km2"),
        Column("pop", "count", _each("population, total population, total pop, residents")),
        Column("households", "count", _each("total households, hh")),
        Column("demand", "yearly"),
        Column("median_income", "dollars", ("income", "median household income")),
        *(Column(f"{name}_share", "share") for name in ("child", "no_vehicle", "foreign_born")),
        Column("share_25_34", "share"),
        Column("jobs", "count"),
        Column("pop_2019", "count"),
        Column("pop_2019_basis", "text"),
        WKT,
        *(Column(SPECIALTY + segment, "share", (segment,)) for segment in trade.segments),
    )


def center_columns(trade: Trade) -> tuple[Column, ...]:
    return (
        Column("id", "text", ("dc", "center", "center id")),
        _NAME,
        *POINT,
        *(
            Column(
                f"capacity:{name}",
                "dollars",
                (name, name.removeprefix(SPECIALTY)),
                ("capacity", "weekly capacity") if name == trade.category else (),
            )
            for name in trade.categories
        ),
    )


def columns_of(kind: str, trade: Trade) -> tuple[Column, ...]:
    """The columns of a market folder's `<kind>.csv`."""
    by_trade = {"zones": zone_columns, "centers": center_columns}
    if kind in by_trade:
        return by_trade[kind](trade)
    return COMPETITORS if kind == "competitors" else STORES
