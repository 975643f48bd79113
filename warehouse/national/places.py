"""Finding a US town, county, ZIP code or point by what a user typed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from candy_engine.errors import InputError
from warehouse.national import tables, towns
from warehouse.national.counties import counties_by_code
from warehouse.national.names import normalize_name
from warehouse.national.nearby import nearest_rows
from warehouse.national.residents import at_their_people
from warehouse.national.states import STATE_CODES, STATES
from warehouse.national.zip_codes import zip_code, zip_points, zip_states

_DEGREES = r"([-+]?[0-9]{1,3}(?:\.[0-9]+)?) ?°? ?"
_POINT = re.compile(rf"[(\[]?{_DEGREES}([NS])?(?: ?[,;] ?| ){_DEGREES}([EW])?[)\]]?", re.IGNORECASE)
_COUNTRY = re.compile(r"(?i)[, ]+(US|U\.?S\.?A\.?|United States( of America)?)$")
_SHORT = {"saint": "st", "sainte": "ste", "fort": "ft", "mount": "mt"}
_COMPASS = {"n": "north", "s": "south", "e": "east", "w": "west"}
_DOMINANT = 20  # times the people of any namesake, as St. Louis, MO has
_BIG_CITY = 100_000  # New York is a city, but Iowa is not the village in Louisiana
# Boroughs are no Census places, but each is a county.
_BOROUGHS = {"36047": "Brooklyn", "36061": "Manhattan", "36085": "Staten Island"}
_BOROUGHS |= {"36005": "Bronx", "36081": "Queens"}
_FARTHEST_KM = 150
_MOST_CHOICES = 8
_LONGEST = 200


class UnknownPlace(InputError):
    """No place has the name, which may yet be an address."""


class Place(NamedTuple):
    name: str
    """With its state, in a form that `find_place` takes."""
    lon: float
    lat: float
    kind: Literal["place", "county", "zip", "point"] = "point"
    state: str = ""
    """Its FIPS code."""
    pop: int = 0


class _Named(NamedTuple):
    """A town or a county under one of its names."""

    rank: int
    """0 for the name in use, 1 for another, and 2 for a county's without the word County."""
    code: str
    """A place's or a county's. A borough has its county's, followed by `b`."""
    pop: int


def find_place(text: str) -> Place:
    """The one place that is meant by `Boise, ID`, `Ada County`, `83702` or `43.6,-116.2`."""
    if point := read_point(text):
        return _checked_point(*point)
    found = places_named(text)
    is_state = place_key(_tidy(text)) in STATE_CODES
    if not found or (is_state and (found[0].kind != "place" or found[0].pop < _BIG_CITY)):
        raise UnknownPlace(why_unknown(text))
    if not (place := dominant(found)):
        raise InputError(could_be(text, found))
    return place


def is_explicit(text: str) -> bool:
    """Whether it is a point, a ZIP code or a name with its state, and so the same in any market."""
    text = _tidy(text)
    return bool(read_point(text) or zip_code(text) or any(state for _, state in _readings(text)))


def dominant(found: list[Place]) -> Place | None:
    """The first, if it is alone or dwarfs its namesakes."""
    return None if found[1:] and found[0].pop < _DOMINANT * max(found[1].pop, 1) else found[0]


def places_named(text: str) -> list[Place]:
    """The places that have this name or ZIP code, the largest first."""
    text = _tidy(text)
    if code := zip_code(text):
        return [_zip_place(code)] if code in zip_states() else []
    if ending := re.fullmatch(r"(\D+?)[, ]+([0-9]{5}(?:-[0-9]{4})?)", text):  # Boise, ID 83702
        named, coded = places_named(ending[1]), places_named(ending[2])
        state = STATE_CODES.get(place_key(ending[1]))
        agrees = coded and coded[0].state in {state, *(place.state for place in named)}
        return coded if agrees else named
    index = _index()
    found = [
        one
        for key, state in _readings(text)
        for one in index.get(key, [])
        if one.code.startswith(state)
    ]
    best = min((one.rank for one in found), default=0)
    return _places([one for one in found if one.rank == best]) or _in_county(text)


def places_like(text: str, limit: int, first: frozenset[str] = frozenset()) -> list[Place]:
    """Places whose name or ZIP code begins so. Those of the states in `first` lead."""
    text = _tidy(text)
    if re.fullmatch(r"[0-9]{3,4}", text):
        return list(map(_zip_place, sorted(c for c in zip_states() if c.startswith(text))[:limit]))
    found = [
        one
        for start, state in _readings(text)
        for key, named in _index().items()
        if key.startswith(start)
        for one in named
        if one.code.startswith(state) and one.rank < 2
    ]
    found.sort(key=lambda one: (one.code[:2] not in first, -one.pop))
    return [_place(code) for code in list(dict.fromkeys(one.code for one in found))[:limit]]


def places_spelt_like(text: str, limit: int) -> list[Place]:
    """The places whose names are nearest to a misspelt one."""
    if re.search(r"\d", text) or not (readings := list(_readings(_tidy(text)))):
        return []
    key, state = readings[-1]
    close = get_close_matches(key, _keys(state), 3, cutoff=0.8)
    found = [[one for one in _index()[name] if one.code.startswith(state)] for name in close]
    ranked = (sorted(named, key=lambda one: (one.rank, -one.pop)) for named in found)
    codes = dict.fromkeys(one.code for named in ranked for one in named[:2])
    return [_place(code) for code in list(codes)[:limit]]


def could_be(text: str, found: list[Place]) -> str:
    more = f"; and {len(found) - _MOST_CHOICES} more" * (len(found) > _MOST_CHOICES)
    choices = "; ".join(place.name for place in found[:_MOST_CHOICES])
    return f"{_tidy(text)!r} could be {choices}{more}. Say which."


def why_unknown(text: str, *, suggest: bool = True) -> str:
    text = _tidy(text)
    if code := zip_code(text):
        return f"The ZIP code {code} has no area. It may be a PO box's, so give its town instead."
    if state := STATE_CODES.get(place_key(text)):
        return f"{STATES[state].name} is a state. Give a town, a county or a ZIP code in it."
    readings = list(_readings(text))
    near = []
    if suggest and readings:  # a misspelling, the start of a name, or the wrong state
        near = places_spelt_like(text, 3) or places_like(text, 3)
        near = near or _places(_index().get(readings[-1][0], []))[:3]
    hint = f" Did you mean {' or '.join(place.name for place in near)}?" * bool(near)
    return f"No US town, county or ZIP code is called {text[:80]!r}.{hint}"


def read_point(text: str) -> tuple[float, float] | None:
    """The two figures in `43.6,-116.2` or `43.6 N, 116.2 W`, in the order written."""
    if not (found := _POINT.fullmatch(_tidy(text).replace("\u2212", "-"))):
        return None
    first, north, second, east = found.groups("")
    return (
        -abs(float(first)) if north.upper() == "S" else float(first),
        -abs(float(second)) if east.upper() == "W" else float(second),
    )


def place_key(name: str) -> str:
    """The same for `Ft. Saint John` and `fort st john`, and for `De Kalb` and `DeKalb`."""
    words = [_SHORT.get(word, word) for word in normalize_name(name).split()]
    if words[1:]:
        words[0] = _COMPASS.get(words[0], words[0])
    return "".join(words)


def _checked_point(lat: float, lon: float) -> Place:
    readings = {
        "": (lat, lon),
        "has its longitude first": (lon, lat),
        "lacks the minus sign of a western longitude": (lat, -lon),
        "has its longitude first, and without its minus sign": (lon, -lat),
    }
    known = pl.concat(rows.select("lon", "lat") for rows in (tables.tracts(), tables.zctas()))
    points = np.array([(east, north) for north, east in readings.values()])
    is_near = nearest_rows(points, known.to_numpy())[1] < _FARTHEST_KM
    for (mistake, (north, east)), near in zip(readings.items(), is_near, strict=True):
        if near and abs(north) <= 90 and abs(east) <= 180:
            if mistake:
                raise InputError(f"{lat},{lon} {mistake}. Did you mean {north},{east}?")
            return Place(f"{lat}, {lon}", lon, lat)
    raise InputError(f"Latitude {lat}, longitude {lon} is not in the United States.")


def _tidy(text: str) -> str:
    return _COUNTRY.sub("", " ".join(text[:_LONGEST].split())).strip(" ,")


def _readings(text: str) -> Iterator[tuple[str, str]]:
    """The ways to read the text as a name's key and a state's code, which may be blank."""
    words = normalize_name(text).split()
    if words and not (
        text.rpartition(",")[0] and place_key(text.rpartition(",")[2]) in STATE_CODES
    ):
        yield place_key(text), ""
    for cut in range(len(words) - 1, 0, -1):
        if state := STATE_CODES.get("".join(words[cut:])):
            yield place_key(" ".join(words[:cut])), state


def _in_county(text: str) -> list[Place]:
    """The towns that are meant by `Franklin, Venango County, PA`."""
    name, _, rest = text.partition(",")
    index = _index()
    counties = {
        one.code
        for key, state in _readings(rest)
        for one in index.get(key, [])
        if len(one.code) == 5 and one.code.startswith(state)
    }
    states = {code[:2] for code in counties}
    named = (one for one in index.get(place_key(name), []) if one.code[:2] in states)
    return _places([one for one in named if _county_of(one.code) in counties])


def _county_of(code: str) -> str | None:
    return _towns(code[:2])[code][1] if len(code) == 7 else None


@cache
def _index() -> dict[str, list[_Named]]:
    index = defaultdict(list)
    for code, name, official, pop in (
        towns.towns().select("geoid", "name", "official", "pop").rows()
    ):
        index[key := place_key(name)].append(_Named(0, code, pop))
        others = {f"{key}city", key.removesuffix("city")}
        if not (official.startswith(name) and official[len(name) + 1 :].isalpha()):
            bare = re.sub(r"( [a-z]+| CDP| \(balance\))+$", "", official)
            others |= set(map(place_key, [official, bare, *re.split(r"[()]", bare)]))
        for other in sorted(others - {key, ""}):
            index[other].append(_Named(1, code, pop))
    for code, pop in tables.counties().select("fips", pl.col("pop").fill_null(0)).rows():
        county = counties_by_code()[code]
        is_city = county.full_name.lower().endswith(" city")  # which is among the towns too
        index[place_key(county.full_name)].append(_Named(2 * is_city, code, pop))
        for other in (county.name, f"{county.name} Co"):
            index[place_key(other)].append(_Named(2, code, pop))
        if borough := _BOROUGHS.get(code):
            for name in (borough, f"The {borough}"):
                index[place_key(name)].append(_Named(0, f"{code}b", pop))
    return dict(index)


@cache
def _keys(state: str) -> list[str]:
    """The keys of the names in use in a state, or everywhere if it is blank."""
    return [
        key
        for key, named in _index().items()
        if any(one.rank == 0 and one.code.startswith(state) for one in named)
    ]


def _places(named: list[_Named]) -> list[Place]:
    codes = dict.fromkeys(one.code for one in sorted(named, key=lambda one: -one.pop))
    found: dict[str, Place] = {}
    for place in map(_place, codes):  # the Census lists Louisville's old city beside the new
        found.setdefault(place.name, place)
    return list(found.values())


def _place(code: str) -> Place:
    if code.endswith("b"):
        return _county(code[:5])._replace(name=f"{_BOROUGHS[code[:5]]}, NY", kind="place")
    return _county(code) if len(code) == 5 else _towns(code[:2])[code][0]


@cache
def _towns(state: str) -> dict[str, tuple[Place, str]]:
    """By its code, each town of a state and its county."""
    twice = pl.col("county").n_unique().over("name") > 1
    rows = towns.state(state).towns.with_columns(twice=twice)
    found = {}
    for row in rows.iter_rows(named=True):
        within = f", {counties_by_code()[row['county']].full_name}" * row["twice"]
        name = f"{row['name']}{within}, {row['state']}"
        place = Place(name, row["lon"], row["lat"], "place", state, row["pop"])
        found[row["geoid"]] = place, row["county"]
    return found


@cache
def _county(code: str) -> Place:
    own = tables.counties().filter(fips=code)
    tracts = tables.tracts().filter(pl.col("geoid").str.starts_with(code))
    moved = at_their_people(own, tracts, np.zeros(len(tracts), np.intp), np.ones(1, np.bool_))
    name, lon, lat, pop = moved.select("name", "lon", "lat", pl.col("pop").fill_null(0)).row(0)
    return Place(f"{name}, {STATES[code[:2]].postal}", lon, lat, "county", code[:2], pop)


def _zip_place(code: str) -> Place:
    state = zip_states()[code]
    return Place(f"ZIP {code}", *zip_points(state)[code], "zip", state)
