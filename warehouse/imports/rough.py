"""Placing a row at the middle of its ZIP code or town, where nothing better is known of it."""

import re
from collections.abc import Mapping
from functools import cache, cached_property
from typing import NamedTuple

import polars as pl
from h3 import great_circle_distance

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.imports.batch import ImportBatch, Row
from warehouse.imports.coordinates import market_zones
from warehouse.national import towns
from warehouse.national.coverage import on_us_land
from warehouse.national.places import (
    Place,
    could_be,
    dominant,
    place_key,
    places_named,
    why_unknown,
)
from warehouse.national.states import STATE_CODES, STATES
from warehouse.national.zip_codes import zip_code
from warehouse.readers.columns import ROUGH
from warehouse.readers.input_table import counted

OFFER = by_reader(
    "--rough (in an operation, rough: true) places a row by its ZIP code or town.",
    "A row can be placed roughly, by its ZIP code or town.",
)
_PARTS = ("city", "state", "zip")
_ZIP_AT_END = re.compile(r"(?:^|(.*[A-Za-z.])[, ]+)([0-9]{5})(?:-[0-9]{4})?(?:[, ]+USA?)?")
_NOT_A_ZIP = re.compile(r"(?i)\b(box|suite|ste|unit|apt|no)\.?$")
_ZIP_FROM_TOWN_KM = 80
_MOST_SUGGESTIONS = 20
_MOST_WORDS = 7  # in a town and its state
_ENOUGH_TO_TELL_STATES = 3


class Locality(NamedTuple):
    """What a row says of where it is, short of a street."""

    town: str
    state: str
    zip: str


def could_place_more(batch: ImportBatch) -> bool:
    """Whether a bad row with no point has a ZIP code or a town, and that was not tried."""
    if batch.choices.rough or not {"lon", "address", *_PARTS} <= set(batch.rows.columns):
        return False
    unplaced = batch.rows.filter(~batch.valid, pl.col("lon").is_null(), pl.col("lat").is_null())
    return any(any(_locality(row)) for row in unplaced.iter_rows(named=True))


def place_roughly(batch: ImportBatch, causes: Mapping[int, str]) -> None:
    """Place the rows that have no point, if that was asked for, and reject those that are left.

    `causes` says by line why the geocoder did not place a row's address.
    """
    unplaced = batch.rows.with_row_index("at").filter(
        batch.valid, pl.col("lon").is_null(), pl.col("lat").is_null()
    )
    rows = {row["line"]: row for row in unplaced.iter_rows(named=True)}
    known = {line: at for line, row in rows.items() if any(at := _locality(row))}
    if batch.choices.rough and known:
        found = _Finder(batch).find_all(set(known.values()))
        placed = {line: to for line, one in known.items() if isinstance(to := found[one], Place)}
        _mark(batch, {rows[line]["at"]: place for line, place in placed.items()})
        _tell(batch, placed, causes)
        left = {line: f"{found[one]}" for line, one in known.items() if line not in placed}
        lacks = "it has no " + by_reader("lon and lat.", "coordinates.")
        problems = dict(causes) | {
            line: f"{causes.get(line, lacks)} {why}" for line, why in left.items()
        }
        problems = {line: why for line, why in problems.items() if line not in placed}
    else:
        lacks = (
            by_reader("it has no lon and lat, and no", "it has no coordinates, and no")
            + " street address."
        )
        problems = dict(causes) | {line: f"{causes.get(line, lacks)} {OFFER}" for line in known}
    batch.reject(pl.col("line").is_in(list(problems)), lambda row: problems[row["line"]])
    if "address" not in batch.mapping and not (batch.choices.rough and known):
        batch.mapping = {name: at for name, at in batch.mapping.items() if name not in _PARTS}


def _locality(row: Row) -> Locality:
    town, state, code = (row[part] or "" for part in _PARTS)
    if town or code:
        return Locality(town.partition(" (")[0], state, code)  # as in Savannah (South)
    address = (row["address"] or "")[-200:]
    if (ending := _ZIP_AT_END.fullmatch(address)) and not _NOT_A_ZIP.search(ending[1] or ""):
        address, code = ending[1] or "", ending[2]
    # A street is often named after a town, so only a state shows that an ending is one.
    if state:
        return Locality("", state * bool(code), code)
    words = address.split()
    if any(place_key(" ".join(words[-count:])) in STATE_CODES for count in (1, 2, 3)):
        for start in range(max(len(words) - _MOST_WORDS, 0), len(words) - 1):
            if places_named(ending_words := " ".join(words[start:])):
                return Locality(ending_words, "", code)
    return Locality("", "", code)


class _Finder:
    def __init__(self, batch: ImportBatch) -> None:
        self._zones, self._suggestions = market_zones(batch.inputs), 0
        self._states: set[str] = set()
        self._named = cache(places_named)

    def find_all(self, localities: set[Locality]) -> dict[Locality, Place | InputError]:
        """A town with no state is sought in the market, and then in the other rows' states."""
        found = {one: self._try(one) for one in sorted(localities)}
        sure = [place.state for place in found.values() if isinstance(place, Place)]
        if len(sure) >= _ENOUGH_TO_TELL_STATES:
            self._states, self._suggestions = set(sure), 0
            found |= {one: self._try(one) for one, at in found.items() if not isinstance(at, Place)}
        return found

    @cached_property
    def _is_in_us(self) -> bool:
        """Other countries have postal codes of five digits too."""
        zones, step = self._zones, len(self._zones) // 100 + 1
        points = pl.DataFrame({"lon": zones.lon[::step], "lat": zones.lat[::step]}).to_numpy()
        return bool(on_us_land(points).mean() > 0.2)

    def _try(self, locality: Locality) -> Place | InputError:
        try:
            return self._find(*locality)
        except InputError as error:
            return error

    def _find(self, town: str, state: str, code: str) -> Place:
        if not self._is_in_us:
            raise InputError("Only in the US can a row be placed by its postal code or town.")
        fips = STATE_CODES.get(place_key(state), "")
        if state and not fips:
            raise InputError(f"{state[:40]!r} is no US state.")
        text = f"{town}, {STATES[fips].postal}" if fips else town
        named = [at for at in self._named(text) if at.kind != "county"] if town else []
        for area in self._named(digits) if (digits := zip_code(code)) else []:
            km = (great_circle_distance((at.lat, at.lon), (area.lat, area.lon)) for at in named)
            if min(km, default=_ZIP_FROM_TOWN_KM) < _ZIP_FROM_TOWN_KM:
                return area
            # With no state, the post office's town may be no Census place, and these its namesakes.
            if fips and (named or fips != area.state):
                where = text if named else STATES[fips].name
                raise InputError(f"{area.name} is not in {where}. Correct or clear one of them.")
            return area
        if not town:
            raise InputError(why_unknown(code) if digits else f"{code[:40]!r} is no ZIP code.")
        return self._town(text, named)

    def _town(self, text: str, named: list[Place]) -> Place:
        if not named:
            if self._named(text):
                raise InputError(f"{text!r} is a county, which is too large. Give a ZIP code.")
            self._suggestions += 1
            raise InputError(why_unknown(text, suggest=self._suggestions <= _MOST_SUGGESTIONS))
        likely = [at for at in named if self._zones.covers(at.lon, at.lat)] or named
        likely = [at for at in likely if at.state in self._states] or likely
        if len({at.state for at in likely}) == 1 and (place := dominant(likely)):
            return place
        raise InputError(could_be(text, likely))


def _mark(batch: ImportBatch, places: Mapping[int, Place]) -> None:
    """`places` are by the position of their row."""
    fields = {"lon": "lon", "lat": "lat", ROUGH.name: "name"}
    for column, field in fields.items() if places else ():
        values = [getattr(place, field) for place in places.values()]
        batch.update(**{column: batch.rows[column].clone().scatter(list(places), values)})


def _tell(batch: ImportBatch, places: Mapping[int, Place], causes: Mapping[int, str]) -> None:
    ways = {"zip": "their ZIP code", "place": "their town"}
    parts = [
        f"{counted(len(lines), 'row')} at the middle of {way} ({batch.table.name_lines(lines)})"
        for kind, way in ways.items()
        if (lines := [line for line, place in places.items() if place.kind == kind])
    ]
    if not parts:
        return
    message = (
        "Placed roughly"
        + by_reader(f", and marked so in {ROUGH.name}", ", and marked so")
        + f": {' and '.join(parts)}."
    )
    if failed := [line for line in places if line in causes]:
        message += f" The geocoder placed no address for {batch.table.name_lines(failed)}."
    batch.warn("rough_locations", f"{message} Each may be a few km off. Source: {towns.CREDIT}")
