"""A travel matrix of the user's own: its columns, and what its ids refer to."""

import io
from collections.abc import Collection, Mapping
from contextlib import suppress

import polars as pl

from warehouse.market.inputs import MATRIX, Inputs
from warehouse.readers.column_parser import conform
from warehouse.readers.columns import Column
from warehouse.readers.market_csv import read_market_csv

OUTLETS = ("store", "competitor", "candidate")
ENDS = (*OUTLETS, "zone")
NO_ROUTE = ("inf", "infinity", "nan", "none", "unreachable", "no route")
NAMES = (
    Column(
        "zone",
        "text",
        ("from", "origin", "zone id", "from id", "origin id", "from zone", "origin zone"),
        ("geoid", "tract", "source", "src", "source id", "origin name", "input id", "orig id"),
    ),
    Column(
        "to",
        "text",
        ("destination", "to id", "destination id", "dest", "dest id", "to zone"),
        ("outlet", "store", "store id", "site", "target", "dst", "target id", "destination name"),
    ),
    Column("kind", "text", ("to kind", "to type", "destination type")),
)
POSITIONS = tuple(
    Column(f"{end}_{axis}", "degrees") for end in ("zone", "to") for axis in ("lon", "lat")
)
COLUMNS = (
    *NAMES,
    Column(
        "minutes",
        aliases=("min", "mins", "time min", "time minutes", "drive minutes", "travel minutes"),
        guesses=("drive time", "travel time", "drive time min", "travel time min", "duration min"),
        blanks=NO_ROUTE,
    ),
    Column(
        "km",
        aliases=("kilometres", "kilometers", "distance km", "dist km", "road km"),
        blanks=NO_ROUTE,
    ),
    *POSITIONS,
)
NEEDS = (("zone", "to", "minutes"), ("zone", "to", "km"))


def is_as_written(content: bytes) -> bool:
    """Whether travel.csv has the form that an import gives it."""
    positions = "".join(f",{column.name}" for column in POSITIONS).encode()
    header = content.partition(b"\n")[0].removesuffix(positions)
    return header in (b"zone,to,kind,minutes", b"zone,to,kind,km") and b"'" not in content


def read_matrix(content: bytes) -> pl.DataFrame:
    """The rows of travel.csv. It may hold millions, so the form that we write is read directly."""
    if is_as_written(content):
        schema = {c.name: pl.String() if c.kind == "text" else pl.Float64() for c in COLUMNS}
        with suppress(pl.exceptions.PolarsError):
            rows = pl.read_csv(io.BytesIO(content), schema_overrides=schema)
            return conform(rows.with_row_index("line", offset=2), COLUMNS).drop_nulls("zone")
    return read_market_csv(content, MATRIX, COLUMNS, NEEDS).rows


def origins_of(inputs: Inputs) -> pl.Series | None:
    """The ids that the market's matrix has trips from, where that bears on its buffer."""
    has_matrix, settings = MATRIX in inputs.files, inputs.settings
    if not (settings.area.buffer and has_matrix and settings.travel.chosen(True) == "matrix"):
        return None
    return read_matrix(inputs.files[MATRIX])["zone"].unique()


def ids_of(points: pl.DataFrame) -> dict[str, list[str]]:
    return {kind: points.filter(kind=kind)["id"].to_list() for kind in ENDS}


def resolved(
    rows: pl.DataFrame, zones: Collection[str], ids: Mapping[str, Collection[str]]
) -> pl.DataFrame:
    """The rows with ids as the market spells them, each `kind` settled, and any `problem`.

    Trips may start at `zones`, and end at the `ids` of each kind. `unknown` marks the rows whose
    only fault is an id that the market does not have.
    """
    spellings = {kind: spellings_of(ids[kind]) for kind in ENDS}
    stated = pl.col("kind").str.to_lowercase().str.strip_suffix("s")
    rows = rows.with_columns(kind=stated, typed_zone="zone", typed_to="to")
    ends = rows.select("to", "kind").unique().rows()
    fits = {
        (to, kind): [one for one in ENDS if kind in (None, one) and to in spellings[one]]
        for to, kind in ends
    }
    # Zones and stores often both count from 1. A file of trips to one kind alone is clear even so.
    whole = [kind for kind in ENDS if all(kind in found for found in fits.values())][:1]
    settled = []
    for (to, kind), found in fits.items():
        found = whole or found
        own = spellings[found[0]][to] if found else None
        settled.append((to, kind, own, " or a ".join(found)))
    names = dict.fromkeys(("to", "kind", "id", "found"), pl.String())
    rows = rows.join(
        pl.DataFrame(settled, names, orient="row"),
        ["to", "kind"],
        nulls_equal=True,
        maintain_order="left",
    ).with_columns(
        zone=pl.col("zone").replace_strict(
            spellings_of(zones), default=None, return_dtype=pl.String
        ),
        to="id",
        kind="found",
    )
    trip, length = pl.struct("zone", "to", "kind"), pl.coalesce("minutes", "km")
    problem = (
        pl.when(pl.col("typed_zone").is_null() | pl.col("typed_to").is_null())
        .then(pl.lit("zone and to are both needed."))
        .when(pl.col("zone").is_null())
        .then(pl.format("the market has no zone '{}'.", "typed_zone"))
        .when(pl.col("to").is_null())
        .then(pl.format("the market has no store, competitor, candidate or zone '{}'.", "typed_to"))
        .when(~pl.col("kind").is_in(ENDS))
        .then(pl.format("'{}' could be a {}. Say which in a column named kind.", "to", "kind"))
        .when((length < 0) | length.is_nan())
        .then(pl.lit("a trip cannot be under 0. Leave it blank where there is no route."))
        .when(length.ne_missing(length.first().over(trip)))
        .then(pl.format("the trip from '{}' to '{}' has two different lengths.", "zone", "to"))
    )
    unknown = pl.any_horizontal(pl.col("zone", "to").is_null())
    marked = rows.with_columns(problem=problem, unknown=unknown)
    return marked.drop("id", "found", "typed_zone", "typed_to")


def spellings_of(ids: Collection[str]) -> dict[str, str]:
    """Each id by its spellings, since a spreadsheet drops the leading zeros of a number."""
    bare = {one.lstrip("0") or "0": one for one in ids if one.isdigit()}
    return bare | {one: one for one in ids}
