"""Before there is a market: the areas that a name may mean, and a map for a file's rows."""

from functools import cache
from typing import Annotated, Any, Literal

import numpy as np
import polars as pl
import shapely
from pydantic import Field

from service.core.operation import Context
from service.core.requests import Request
from service.core.results import Part
from warehouse.national import outlines, tables, towns
from warehouse.national.names import name_key
from warehouse.national.places import Place, places_like, places_named, places_spelt_like
from warehouse.national.states import PUERTO_RICO, STATES

_MOST_AREAS = 7
_MOST_TOWNS = 80
_STATES_WITH_COUNTIES = 9
_STEPS_ACROSS = 700  # an outline keeps the detail that a small map can show


class AreaQuery(Request):
    query: str = Field(max_length=200)


class NamedArea(Part):
    name: str
    kind: Literal["state", "county", "place", "zip", "point"]
    argument: Literal["states", "counties", "around"]
    """The argument of `create_market` that takes this name."""


class NamedAreas(Part):
    areas: list[NamedArea]


class BackdropRequest(Request):
    bounds: Annotated[
        list[Annotated[float, Field(ge=-360, le=360)]], Field(min_length=4, max_length=4)
    ]
    """West, south, east and north."""


class Town(Part):
    name: str
    lon: float
    lat: float


class Backdrop(Part):
    states: list[list[list[float]]]
    """Rings of longitudes and latitudes."""
    counties: list[list[list[float]]]
    towns: list[Town]
    """The largest first."""


def named_areas(request: AreaQuery, _: Context) -> NamedAreas:
    """The US states, counties, towns and ZIP codes that have a name, or whose names begin so."""
    if not (key := name_key(query := request.query.strip())):
        return NamedAreas(areas=[])
    states = [
        NamedArea(name=state.name, kind="state", argument="states")
        for code, state in STATES.items()
        if code != PUERTO_RICO
        and (name_key(state.name).startswith(key) or name_key(state.postal) == key)
    ]
    places = [*places_named(query), *places_like(query, _MOST_AREAS)]
    places = places or ([] if states else places_spelt_like(query, _MOST_AREAS))
    found = (_area(place) for place in dict.fromkeys(places) if place.state != PUERTO_RICO)
    return NamedAreas(areas=[*states[:3], *found][:_MOST_AREAS])


def backdrop(request: BackdropRequest, _: Context) -> Backdrop:
    """The borders and the largest towns within some bounds, from the bundled national data."""
    west, south, east, north = request.bounds
    rows = outlines.tracts_meeting((west, south, east, north))
    codes = tables.tracts()["geoid"].gather(rows).str.head(2).unique().sort().to_list()
    counties = [_counties(code) for code in codes] if len(codes) <= _STATES_WITH_COUNTIES else []
    inside = pl.col("lon").is_between(west, east), pl.col("lat").is_between(south, north)
    largest = towns.towns().filter(inside).sort("pop", "geoid", descending=True).head(_MOST_TOWNS)
    return Backdrop(
        states=_rings([_state(code) for code in codes], request.bounds),
        counties=_rings([one for state in counties for one in state], request.bounds),
        towns=largest.select("name", "lon", "lat").to_dicts(),
    )


def _area(place: Place) -> NamedArea:
    argument = "counties" if place.kind == "county" else "around"
    return NamedArea(name=place.name, kind=place.kind, argument=argument)


@cache
def _state(code: str) -> Any:
    return _land(tables.tracts()["geoid"].str.starts_with(code).arg_true())


@cache
def _counties(state: str) -> list[Any]:
    own = tables.tracts().with_row_index().filter(pl.col("geoid").str.starts_with(state))
    groups = own.group_by(pl.col("geoid").str.head(5), maintain_order=True).agg("index")
    return [_land(rows) for rows in groups["index"]]


def _land(rows: pl.Series) -> Any:
    return outlines.dissolved(outlines.tract_outlines(rows.to_numpy()), np.ones(len(rows), bool))


def _rings(shapes: list[Any], bounds: list[float]) -> list[list[list[float]]]:
    west, south, east, north = bounds
    step = max(east - west, north - south) / _STEPS_ACROSS
    parts = shapely.get_parts(np.array(shapes, object))
    parts = parts[shapely.intersects(parts, shapely.box(west, south, east, north))]
    parts = shapely.simplify(parts[shapely.area(parts) > 4 * step**2], step)
    return [shapely.get_coordinates(part.exterior).round(4).tolist() for part in parts]
