"""The columns of each kind of table, and the headers that people give them."""

import re
from typing import Literal, NamedTuple

from candy_engine.trade import SPECIALTY, Trade


class Column(NamedTuple):
    name: str
    kind: Literal["text", "number", "dollars", "degrees", "share", "date"] = "number"
    aliases: tuple[str, ...] = ()

    def spellings(self) -> list[str]:
        return [plain(header) for header in (self.name, *self.aliases)]


def plain(header: str) -> str:
    """A header without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", header.casefold())


_POINT = (
    Column("lon", "degrees", ("longitude", "lng", "long", "x")),
    Column("lat", "degrees", ("latitude", "y")),
)
_NAME = Column("name", "text", ("store name", "shop name", "site name", "center name"))
_STORE_ID = Column("id", "text", ("store id", "store number", "storenum", "store no", "site id"))

STORES = (
    _STORE_ID,
    _NAME,
    *_POINT,
    Column("type", "text", ("format", "store type")),
    Column("size"),
    Column("segments", "text", ("segment",)),
    Column("dc", "text", ("center", "distribution center")),
    Column("sales", "dollars"),
    Column("opened", "date"),
    Column("months"),
    Column("cost", "dollars"),
    Column("rent", "dollars"),
    Column("floor_area"),
    Column("address", "text"),
)
CANDIDATES = STORES
COMPETITORS = (
    Column("id", "text", ("osm id", *_STORE_ID.aliases)),
    _NAME,
    *_POINT,
    Column("kind", "text"),
    Column("size"),
    Column("carries", "text"),
    Column("chain", "text", ("is chain",)),
    Column("floor_area"),
)


def zone_columns(trade: Trade) -> tuple[Column, ...]:
    return (
        Column("geoid", "text", ("id", "zone", "zone id", "tract")),
        *_POINT,
        Column("county", "text"),
        Column("place", "text", ("name",)),
        Column("land_km2"),
        Column("pop", aliases=("population",)),
        Column("households"),
        Column("demand"),
        Column("median_income", aliases=("income", "median household income")),
        *(Column(f"{name}_share", "share") for name in ("child", "no_vehicle", "foreign_born")),
        Column("share_25_34", "share"),
        Column("jobs"),
        Column("pop_2019"),
        Column("pop_2019_basis", "text"),
        Column("wkt", "text", ("geometry",)),
        *(Column(SPECIALTY + segment, "share", (segment,)) for segment in trade.segments),
    )


def center_columns(trade: Trade) -> tuple[Column, ...]:
    return (
        Column("id", "text", ("dc", "center", "center id")),
        _NAME,
        *_POINT,
        *(
            Column(f"capacity:{name}", "dollars", (name, name.removeprefix(SPECIALTY)))
            for name in trade.categories
        ),
    )
