"""The columns of each kind of table, and the headers that people give them."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from candy_engine.model.trade import SPECIALTY, Trade


class Column(NamedTuple):
    """`yearly` is dollars a year, `rate` is that for a square foot, and `area` is square feet."""

    name: str
    kind: Literal[
        "text", "number", "count", "area", "dollars", "yearly", "rate", "degrees", "share", "date"
    ] = "number"
    aliases: tuple[str, ...] = ()
    guesses: tuple[str, ...] = ()
    """Headers that mean this column only if no other does."""
    blanks: tuple[str, ...] = ()
    """Further words, in lower case, that stand for an empty cell."""
    further: tuple[str, ...] = ()
    """The weakest guesses. Only an import makes them, since it reports its mapping and can ask."""
    apart: bool = False
    """Whether it is read apart from the others, and so is neither matched nor parsed with them."""

    def spellings(self) -> list[str]:
        return [header_key(header) for header in (self.name, *self.aliases)]


@lru_cache(maxsize=16384)
def header_key(header: str) -> str:
    """A header without case, spaces or punctuation. `Store #` is `storeno`."""
    return re.sub(r"[\W_]", "", re.sub(r"(?<=\w)\W*#", "no", header.casefold()))


def each(phrases: str) -> tuple[str, ...]:
    return tuple(phrases.split(", "))


POINT = (
    Column(
        "lon",
        "degrees",
        each("longitude, lng, long"),
        each("x, point x, x coord, intptlon"),
        further=each(
            "intptlong, intptlon10, intptlon20, centlon, centroid lon, centroid longitude,"
            " gps longitude, geo lon, geo longitude, property longitude, x coordinate"
        ),
    ),
    Column(
        "lat",
        "degrees",
        ("latitude",),
        each("y, point y, y coord, intptlat"),
        further=each(
            "intptlat10, intptlat20, centlat, centroid lat, centroid latitude, gps latitude,"
            " geo lat, geo latitude, property latitude, y coordinate"
        ),
    ),
)
WKT = Column("wkt", "text", ("geometry",), each("geom, the geom"))
PAIR = Column(
    "coordinates",
    "text",
    ("lat lon", "lat lng", "lat long", "lon lat", "lng lat", "latitude longitude", "coords"),
)
_OTHER_ZIPS = each("zip postal code, postal, zip4, zip9, store zip, property zip, site zip")
ADDRESS_PARTS = (
    Column("city", "text", ("town",), ("str city", "store city", "property city")),
    Column("state", "text", (), ("str state", "store state", "state code", "province", "st")),
    Column("zip", "text", ("zip code", "postal code", "postcode", "zip5"), further=_OTHER_ZIPS),
)
ROUGH = Column("rough_location", "text")
"""The ZIP code or town at whose middle a row was placed, for want of anything better."""
_NAME = Column(
    "name",
    "text",
    each("store name, shop name, site name, center name"),
    each("property name, location name, business name, property, store, site, shop"),
    further=each(
        "branch, branch name, outlet, outlet name, shopping center, building name, dba, dba name,"
        " trade name"
    ),
)
_STORE_ID = Column(
    "id",
    "text",
    each("store id, store number, storenum, store no, site id"),
    each("store nbr, store code, site no, site number, location id, property id, feature id"),
    further=each("store num, shop no, shop id, branch no, branch id, location no, listing id"),
)
_FLOOR_AREA = Column(
    "floor_area",
    "area",
    each("sq ft, square feet, square footage, sf, ft2, ft², floor space, gla, sq m, m2, m²"),
    each(
        "size sq m, size m2, size m², area, selling area, sales area, store area,"
        " available sf, building sf, total sf"
    ),
    further=each(
        "rsf, gsf, sf available, available, available space, space available, available area,"
        " rentable area, leasable area, gross leasable area, suite size, unit size, space size,"
        " total available space, selling space, selling, floorspace, gross area, net area, space"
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
    Column(
        "sales",
        "yearly",
        each("annual sales, revenue, net sales, total sales, turnover"),
        further=each(
            "revenues, net revenue, total revenue, gross sales, sales volume, store sales, auv,"
            " average unit volume, takings"
        ),
    ),
    Column("sales_until", "date"),
    Column(
        "opened",
        "date",
        each("open date, opening date, date opened, opened on, year opened"),
        further=each("opening, open dt, open year, opening year, grand opening, open since"),
    ),
    Column("months", aliases=("months open", "months trading")),
    Column(
        "cost",
        "dollars",
        each("capex, opening cost, cost to open, build out cost"),
        further=each(
            "build cost, build out, fit out, fit out cost, construction cost, capital cost,"
            " total cost to open, investment, total investment, initial investment, startup cost,"
            " project cost, development cost, total capex, cost psf, build cost psf,"
            " build out psf, build out cost psf, fit out psf, capex psf"
        ),
    ),
    Column(
        "rent",
        "yearly",
        each("annual rent, asking rent, base rent"),
        further=each(
            "total rent, gross rent, net rent, quoted rent, rent expense, lease cost, lease rate,"
            " rental rate, asking rate, occupancy cost"
        ),
        blanks=("owned", "own", "freehold"),
    ),
    _FLOOR_AREA,
    Column(
        "address",
        "text",
        each("street address, street addr, full address, property address, site address"),
        each("store address, street, addr, address 1, address line 1"),
    ),
    ROUGH,
)
EXIT_COST = Column(
    "exit_cost",
    "dollars",
    each(
        "exit costs, exit fee, exit penalty, lease exit cost, cost to exit, termination fee,"
        " termination cost, termination penalty, early termination fee, early termination cost,"
        " early termination penalty, lease termination fee, lease termination cost,"
        " lease termination penalty, lease buyout, lease buyout cost, buyout cost, buyout fee,"
        " break fee, break cost, break penalty, lease break fee, lease break cost, kick out fee,"
        " closing cost, closing costs, closure cost, closure costs, store closing cost,"
        " store closure cost, cost to close, shutdown cost, total exit cost"
    ),
    each("buyout, cancellation fee, surrender premium"),
    blanks=("none", "no fee", "owned", "-", "\u2013", "\u2014", "$-", "$ -"),
)
LEASE_END = Column(
    "lease_end",
    "text",  # it may hold words, such as `month to month`
    tuple(
        f"{lease} {end}{date}"
        for lease in ("lease", "current lease", "lease term")
        for end in each("end, ends, expiry, expiration, expires, expire, exp, termination")
        for date in ("", " date", " dt", " year", " on")
        if (lease, end, date) != ("lease", "termination", "")  # that may be the fee
    ),
    each("end of lease, lease until, lease through, lease thru, leased until, lxd"),
    further=each(
        "term end, term end date, term expiration, expiration date, expiry date, expiration, expiry"
    ),
)
OPEN_STORES = (*STORES, EXIT_COST, LEASE_END)
COMPETITORS = (
    _STORE_ID._replace(aliases=("osm id", *_STORE_ID.aliases)),
    _NAME._replace(guesses=("competitor", "competitor name", *_NAME.guesses)),
    *POINT,
    Column("kind", "text"),
    _SIZE,
    Column("carries", "text"),
    Column("chain", "text", ("is chain",)),
    _FLOOR_AREA,
    Column("brand", "text", each("banner, brand name, chain name, fascia"), apart=True),
    Column("sales", "yearly", apart=True),
    ROUGH,
)


def zone_columns(trade: Trade) -> tuple[Column, ...]:
    return (
        Column(
            "geoid",
            "text",
            each("id, zone, zone id"),
            each("geoid20, tract, zcta, zip"),
            further=each(
                "geoid10, geoidfq, affgeoid, zcta5, zcta5ce20, zcta5ce10, zip code, census tract,"
                " tract id, tract fips, fips, block group"
            ),
        ),
        *POINT,
        Column("county", "text"),
        Column("place", "text", ("name",)),
        Column("land_km2"),
        Column(
            "pop",
            "count",
            each("population, total population, total pop, residents"),
            further=each(
                "pop20, pop10, pop100, tot pop, B01003_001E, B01001_001E, P1_001N, DP05_0001E,"
                " S0101_C01_001E"
            ),
        ),
        Column(
            "households",
            "count",
            each("total households, hh"),
            further=each("hhs, tot hh, B11001_001E, DP02_0001E, S1101_C01_001E, S1901_C01_001E"),
        ),
        Column("demand", "yearly"),
        Column(
            "median_income",
            "dollars",
            ("income", "median household income"),
            further=each(
                "median hh income, med hh inc, mhi, B19013_001E, DP03_0062E, S1901_C01_012E"
            ),
        ),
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
        ROUGH,
    )


def columns_of(kind: str, trade: Trade) -> tuple[Column, ...]:
    """The columns of a market folder's `<kind>.csv`."""
    by_trade = {"zones": zone_columns, "centers": center_columns}
    if kind in by_trade:
        return by_trade[kind](trade)
    if kind == "stores":
        return (*STORES, EXIT_COST._replace(apart=True), LEASE_END._replace(apart=True))
    return COMPETITORS if kind == "competitors" else STORES
