"""Finding a US town, ZIP code or point by what a user typed."""

import re
from functools import cache
from typing import NamedTuple

import polars as pl

from candy_engine.errors import InputError
from warehouse.national import tables
from warehouse.national.names import name_key
from warehouse.national.states import STATES, state_code

_POINT = re.compile(r"\s*(-?\d+(?:\.\d+)?)\s*,\s*(-?\d+(?:\.\d+)?)\s*")


class Place(NamedTuple):
    name: str
    lon: float
    lat: float


def find_place(text: str) -> Place:
    """The one place that is meant by `Boise, ID`, `83702` or `43.6,-116.2`."""
    if point := _POINT.fullmatch(text):
        return Place(text.strip(), float(point[2]), float(point[1]))
    if len(codes := tables.zctas().filter(zcta=text.strip())):
        return Place(*codes.select("zcta", "lon", "lat").row(0))
    name, _, state = text.partition(",")
    found = _towns().filter(pl.col("key").is_in([name_key(name), name_key(f"{name} City")]))
    if state.strip():
        found = found.filter(state=STATES[state_code(state.strip())].postal)
    if len(found) != 1:
        raise InputError(f"{text!r} names {len(found)} places. Give a town with its state.")
    return Place(*found.select("name", "lon", "lat").row(0))


@cache
def _towns() -> pl.DataFrame:
    towns = tables.places().with_columns(pl.col("name").str.replace(r" ([a-z]+|CDP)$", ""))
    return towns.with_columns(key=pl.Series([name_key(name) for name in towns["name"]]))
