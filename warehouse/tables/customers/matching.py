"""Matching a file's cells to the market's stores and zones, however a spreadsheet saved them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

import polars as pl

from warehouse.national.names import normalize_name

TRACT, BLOCK_GROUP, _BLOCK = 11, 12, 15
"""The digits of a GEOID. A longer one starts with those of the areas that hold it."""
_LEVEL = re.compile(r"^\d{3}[0-9A-Z]{2,4}US|^ZCTA5 ")
_GROUPED = re.compile(r"\d{1,3}([,. ]\d{3})+")
_STORE_WORD = re.compile(r"^(store|shop|no\.?|[# ])+(?=\d+$)")


def matched_stores(cells: pl.Series, stores: pl.DataFrame) -> pl.Series:
    """The id of the store that each cell gives by id or by name, or null."""
    ids = stores["id"].to_list()
    exact, loose = set(ids), _by_key(map(_loose, ids), ids)
    named = _by_key(map(normalize_name, stores["name"]), ids)

    def store(cell: str) -> str | None:
        if cell in exact:
            return cell
        number = _STORE_WORD.sub("", cell.casefold())
        return (
            loose.get(_loose(cell)) or named.get(normalize_name(cell)) or loose.get(_loose(number))
        )

    return _each(cells, store)


def matched_zones(cells: pl.Series, ids: pl.Series) -> pl.Series:
    """The zone that each cell names or lies in; or the tract or block group that holds several."""
    exact, loose = set(ids), _by_key(map(_loose, ids), ids)
    larger = set(larger_areas(ids)["within"])

    def zone(cell: str) -> str | None:
        if cell in exact:
            return cell
        if (cell := _loose(cell)) in loose or not cell.isdecimal():
            return loose.get(cell)
        for geoid in (cell, f"0{cell}"):
            if geoid in larger:
                return geoid
            if len(geoid) in (BLOCK_GROUP, _BLOCK):
                for digits in (BLOCK_GROUP, TRACT):
                    if found := loose.get(_loose(geoid[:digits])):
                        return found
        return None

    return _each(cells, zone)


def larger_areas(ids: pl.Series) -> pl.DataFrame:
    """Each `geoid` of a block or a block group, with each larger area that it lies `within`."""
    small = ids.filter(ids.str.contains(r"^\d{12}(\d{3})?$")).to_frame("geoid")
    both = (small.with_columns(within=pl.col("geoid").str.head(n)) for n in (TRACT, BLOCK_GROUP))
    return pl.concat(both).filter(pl.col("within") != pl.col("geoid"))


def zip_codes(cells: pl.Series) -> pl.Series:
    """Five digits from `50010-1234`, `500101234`, `IA 50010`, `2134` or `50010.0`; else null."""
    text = cells.str.replace(r"^(?i:zcta5|zip|[a-z]{2}),? ", "").str.replace(r"[.,]0{1,2}$", "")
    text = text.str.replace_all(r"[,.']", "")
    five = text.str.extract(r"^(\d{3,5})(?: ?[-\u2013+ ] ?\d{0,4})?$")
    return five.fill_null(text.str.extract(r"^(\d{3,5})\d{4}$")).str.zfill(5)


def _loose(id_: str) -> str:
    bare = re.sub(r"^(\d[\d,]*)\.0{1,2}$", r"\1", _LEVEL.sub("", id_))
    if _GROUPED.fullmatch(bare):
        bare = re.sub(r"\D", "", bare)
    return bare.casefold().lstrip("0") or "0"


def _by_key(keys: Iterable[str], ids: Iterable[str]) -> dict[str, str]:
    """Without the keys that two rows share, which name neither."""
    counts = Counter(keys := list(keys))
    return {key: id_ for key, id_ in zip(keys, ids, strict=True) if key and counts[key] == 1}


def _each(cells: pl.Series, match: Callable[[str], str | None]) -> pl.Series:
    found = {cell: match(cell) for cell in cells.drop_nulls().unique()}
    return cells.replace_strict(found, default=None, return_dtype=pl.String)
