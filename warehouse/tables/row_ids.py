"""Ids for rows that have none. Scenarios, links and travel matrices name rows by id.

A market remembers the ids that it made up in `.ids.csv`, and knows a row again by its name and
its point. So an id survives new rows, another order, a corrected pin and a new name.
"""

import hashlib
import io
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count
from operator import attrgetter
from typing import Any, NamedTuple

import polars as pl

from candy_engine.errors import InputError
from warehouse.market.home import IDS
from warehouse.market.inputs import Inputs
from warehouse.national.names import normalize_name
from warehouse.national.nearby import nearest

PREFIXES = {"zones": "zone", "stores": "store", "competitors": "competitor", "candidates": "site"}
_SAME_NAME_METRES = 250  # two geocoders' pins for one shop
_SAME_SPOT_METRES = 10
_CORRECTED_METRES = 1_000
_SCHEMA = pl.Schema(
    dict.fromkeys(("table", "id", "name"), pl.String())
    | {"lon": pl.Float64(), "lat": pl.Float64(), "detail": pl.String()}
)


class Place(NamedTuple):
    """What a row is known by. `detail` tells apart two suites that share a name and a point."""

    id: str | None
    name: str
    lon: float | None
    lat: float | None
    detail: str


def id_column(kind: str) -> str:
    return "geoid" if kind == "zones" else "id"


def places_of(rows: pl.DataFrame, kind: str) -> list[Place]:
    name = "place" if kind == "zones" else "name"
    details = [pl.col(c).cast(pl.String) for c in ("address", "floor_area") if c in rows.columns]
    detail = pl.concat_str(pl.lit(""), *details, separator=" ", ignore_nulls=True)
    picked = rows.select(id_column(kind), name, pl.col("lon", "lat").round(5), detail=detail)
    return [
        Place(id_, normalize_name(called), lon, lat, normalize_name(more))
        for id_, called, lon, lat, more in picked.iter_rows()
    ]


def stored_ids(inputs: Inputs, kind: str) -> list[Place]:
    rows = _read_ids_file(inputs).filter(pl.col("table") == kind).drop("table").fill_null("")
    return [Place(*row) for row in rows.iter_rows()]


def ids_file_with(inputs: Inputs, kind: str, places: Iterable[Place]) -> dict[str, bytes]:
    """`.ids.csv` with the made-up ids among these places, if it changes. No id is ever removed."""
    known = {place.id: place for place in stored_ids(inputs, kind)}
    made_up = re.compile(rf"{PREFIXES[kind]}-[0-9a-f-]+")
    updated = known | {place.id: place for place in places if made_up.fullmatch(place.id or "")}
    if updated == known:
        return {}
    rows = pl.DataFrame([(kind, *place) for place in updated.values()], _SCHEMA, orient="row")
    others = _read_ids_file(inputs).filter(pl.col("table") != kind)
    return {IDS: pl.concat([others, rows]).sort("table", maintain_order=True).write_csv().encode()}


def with_ids(rows: pl.DataFrame, kind: str, known: Sequence[Place]) -> pl.DataFrame:
    """Give each row without an id that of the known place which it is, or else a new one."""
    column = id_column(kind)
    if not rows[column].null_count():
        return rows
    places, known = places_of(rows, kind), list({place.id: place for place in known}.values())
    ids, taken = [place.id for place in places], {place.id for place in places}
    for row, former in _likely_pairs(places, known, kind):
        if ids[row] is None and known[former].id not in taken:
            ids[row] = known[former].id
            taken.add(ids[row])
    taken.update(place.id for place in known)
    new = [row for row in _by_position(rows) if ids[row] is None]
    if kind == "candidates":
        fresh = _from_content([places[row] for row in new], taken)
    else:
        fresh = _numbered(PREFIXES[kind], taken)
    for row, id_ in zip(new, fresh, strict=False):
        ids[row] = id_
    return rows.with_columns(pl.Series(column, ids, pl.String))


def with_first_ids(rows: pl.DataFrame, kind: str, counted: pl.DataFrame) -> pl.DataFrame:
    """Number a folder's file that has no remembered ids, by rank among the `counted` rows.

    Stored scenarios, links and matrices hold these numbers, so this rule may never change.
    """
    column, prefix = id_column(kind), PREFIXES[kind]
    ranked = (counted.row(at, named=True) for at in _by_position(counted))
    taken = set(rows[column])
    ids = {
        row["line"]: f"{prefix}-{rank}"
        for rank, row in enumerate(ranked, 1)
        if row[column] is None and f"{prefix}-{rank}" not in taken
    }
    first = pl.Series([ids.get(line) for line in rows["line"]], dtype=pl.String)
    return with_ids(rows.with_columns(pl.coalesce(column, first)), kind, [])


def _by_position(rows: pl.DataFrame) -> list[int]:
    keys = [name for name in ("lon", "lat", "name") if name in rows.columns]
    return rows.with_row_index().sort(keys, nulls_last=True, maintain_order=True)["index"].to_list()


def _likely_pairs(
    places: Sequence[Place], known: Sequence[Place], kind: str
) -> Iterator[tuple[int, int]]:
    """Rows and the known places that they may be, the surest first."""

    def sharing(*fields: str) -> Iterator[tuple[list[int], list[int]]]:
        rows, former = _grouped(places, fields), _grouped(known, fields)
        return ((rows[key], former[key]) for key in rows)

    def alone_in(*fields: str) -> Iterator[tuple[int, int]]:
        return ((new[0], old[0]) for new, old in sharing(*fields) if len(new) == len(old) == 1)

    for new, old in sharing("name", "lon", "lat", "detail"):
        yield from zip(new, old, strict=False)
    yield from alone_in("name", "lon", "lat")

    here, there = ([(one.lon, one.lat) for one in some] for some in (places, known))
    back = {at: row for at, row, _ in nearest(there, here, _CORRECTED_METRES)}
    close = {
        (row, at): metres
        for row, at, metres in nearest(here, there, _CORRECTED_METRES)
        if back.get(at) == row
    }
    for (row, at), metres in close.items():
        if places[row].name == known[at].name and metres <= _SAME_NAME_METRES:
            yield row, at
    # A chain's own names tell its stores apart. Two brokers may each have a "Site 1".
    for row, at in alone_in("name"):
        if places[row].name and (kind == "stores" or (row, at) in close):
            yield row, at
    # A new name at one spot is the same store, but it is another suite or another rival.
    for (row, at), metres in close.items():
        renamed = kind in ("stores", "zones") or not (places[row].name and known[at].name)
        if metres <= _SAME_SPOT_METRES and renamed:
            yield row, at


def _grouped(places: Sequence[Place], fields: Sequence[str]) -> dict[Any, list[int]]:
    groups, key = defaultdict(list), attrgetter(*fields)
    for row, place in enumerate(places):
        groups[key(place)].append(row)
    return groups


def _numbered(prefix: str, taken: Collection[str | None]) -> Iterator[str]:
    """Numbers above any that has been used, so that none comes to mean another row."""
    used = (re.fullmatch(rf"{prefix}-(\d{{1,9}})", id_ or "") for id_ in taken)
    first = max((int(match[1]) for match in used if match), default=0) + 1
    return (f"{prefix}-{number}" for number in count(first))


def _from_content(places: Sequence[Place], taken: Collection[str | None]) -> Iterator[str]:
    """A list of sites is also read without being kept, so its ids cannot rest on memory."""
    stems = [f"site-{_digest(place[1:4])}" for place in places]
    shared, used = Counter(stems), Counter[str]()
    for stem, place in zip(stems, places, strict=True):
        id_ = base = stem if shared[stem] == 1 else f"{stem}-{_digest(place[1:])}"
        while id_ in taken or (used[base] and id_ == base):
            used[base] += 1
            id_ = f"{base}-{used[base]}"
        used[base] = used[base] or 1
        yield id_


def _digest(parts: tuple[object, ...]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:6]


def _read_ids_file(inputs: Inputs) -> pl.DataFrame:
    if IDS not in inputs.files:
        return _SCHEMA.to_frame()
    try:
        return pl.read_csv(io.BytesIO(inputs.files[IDS]), schema=_SCHEMA).drop_nulls("id")
    except pl.exceptions.PolarsError:
        raise InputError(
            f"{IDS}, which holds the ids of rows that have none, is damaged. Restore it from a"
            " copy. If you delete it, check which stores your saved scenarios close."
        ) from None
