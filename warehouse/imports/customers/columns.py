"""The headers that files of customers have."""

from warehouse.readers.columns import POINT, Column, each

_WHOSE = ("customer", "cust", "home", "member", "shopper", "billing", "shipping", "mailing")


def _of_a_customer(*headers: str) -> tuple[str, ...]:
    return tuple(f"{whose} {header}" for header in headers for whose in _WHOSE)


_ZIP = each(
    "zip code, zip5, zip 4, zip plus 4, zipcode5, zcta, zcta5, postal code, postcode, postal"
)
_GEOID = each("tract, census tract, tract id, tract geoid, tract fips, block group, cbg, block")
# A bare `id` or `name` is the customer's, so neither is taken for the store's.
COLUMNS = (
    Column(
        "store_id",
        "text",
        each("store number, storenum, store no, store num, store nbr, store code"),
        each(
            "store, site id, location id, shop id, branch id, outlet id, shop no, branch no,"
            " home store, preferred store, primary store, shop, branch, outlet, site, location"
        ),
    ),
    Column("store_name", "text", each("shop name, site name, location name, branch name")),
    Column("zip", "text", (*_ZIP, *_of_a_customer("zip", *_ZIP))),
    Column(
        "geoid",
        "text",
        ("zone", "zone id", *_of_a_customer("geoid", *_GEOID)),
        further=(*_GEOID, *each("geoid20, geoidfq, census block group, census block, fips")),
    ),
    *(
        point._replace(aliases=(*point.aliases, *_of_a_customer(point.name, *point.aliases)))
        for point in POINT
    ),
    Column(
        "visits",
        "count",
        each("visit count, number of visits, total visits, num visits"),
        each(
            "trips, transactions, transaction count, txns, orders, order count, baskets, visitors,"
            " customers, customer count, number of customers, shoppers, members, count, n"
        ),
    ),
    Column(
        "spend",
        "dollars",
        each("total spend, spending, spent, total spent, annual spend"),
        each(
            "net sales, sales, total sales, revenue, amount, total amount, order total, dollars,"
            " purchase amount, basket value, total"
        ),
    ),
)
PLACES = {"geoid": ("geoid",), "point": ("lon", "lat"), "zip": ("zip",)}
"""The ways to give a home, the most exact first."""
NEEDS = tuple(
    (store, *place)
    for store in ("store_id", "store_name")
    for place in (("zip",), ("geoid",), ("lon", "lat"), ("wkt",), ("coordinates",))
)
