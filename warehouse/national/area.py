"""The counties and tracts of an area, and the area around a chain's stores."""

from collections import Counter

import numpy as np
import polars as pl
import shapely

from candy_engine.errors import InputError
from candy_engine.jit import Floats
from candy_engine.model.travel import haversine_km
from candy_engine.wording import by_reader
from warehouse.market.area_settings import AreaSettings, Circle
from warehouse.national import tables
from warehouse.national.counties import counties_by_code, county_code
from warehouse.national.nearby import nearest_rows
from warehouse.national.states import PUERTO_RICO, STATES, state_code

AROUND_STORES_KM = 20.0
COUNTY = pl.col("geoid").str.head(5)
_KM_A_DEGREE = 111.195
_FARTHEST_FROM_A_TRACT_KM = 150


def area_counties(area: AreaSettings) -> list[str]:
    """The FIPS codes of the counties that lie in the area, wholly or in part."""
    found = set(_whole_counties(area))
    if area.around:
        found |= set(_in_circle(tables.tracts(), area.around).select(COUNTY).to_series())
        island = tables.counties().filter(pl.col("fips").str.starts_with(PUERTO_RICO))
        found |= set(_in_circle(island, area.around)["fips"])
    return sorted(found)


def in_area(tracts: pl.DataFrame, area: AreaSettings) -> pl.DataFrame:
    """Those of the tracts that lie in the area. They need `geoid`, `lon` and `lat`."""
    circled = _in_circle(tracts, area.around)["geoid"].to_list() if area.around else []
    return tracts.filter(COUNTY.is_in(_whole_counties(area)) | pl.col("geoid").is_in(circled))


def county_labels(codes: list[str]) -> dict[str, str]:
    """Each county's short name, with more of it where another of these counties shares that."""
    named = [counties_by_code()[code] for code in codes]
    uses = Counter(county.name for county in named)
    in_state = Counter((county.name, county.fips[:2]) for county in named)
    labels = {}
    for county in named:
        name = county.full_name if in_state[county.name, county.fips[:2]] > 1 else county.name
        shared = uses[county.name] > in_state[county.name, county.fips[:2]]
        labels[county.fips] = f"{name}, {STATES[county.fips[:2]].postal}" if shared else name
    return labels


def counties_around(points: Floats, km: float = AROUND_STORES_KM) -> list[str]:
    """The counties that hold one of the stores at these points, or lie among them.

    A county is among them if its center of population is within `km` of the convex hull of
    those in its state. A store that is far from any US county counts for nothing.
    """
    located = _located_counties()
    rows, away = nearest_rows(points, located.select("lon", "lat").to_numpy())
    if not (in_us := away < _FARTHEST_FROM_A_TRACT_KM).any():
        raise InputError(
            "None of the stores is in the United States. Check their longitudes and latitudes, or"
            " make the market from zones of your own" + by_reader(" with --zones.", ".")
        )
    homes = located["fips"][rows[in_us]]
    weight = pl.col("pop") + 1
    centers = located.group_by("fips").agg((pl.col("lon", "lat") * weight).sum() / weight.sum())
    found = set(homes)
    for state in set(homes.str.head(2)):
        own = points[in_us][homes.str.starts_with(state).to_numpy()]
        counties = centers.filter(pl.col("fips").str.starts_with(state))
        to_km = _KM_A_DEGREE * np.array([np.cos(np.radians(own[:, 1].mean())), 1])
        middles = shapely.points(counties.select("lon", "lat").to_numpy() * to_km)
        near = shapely.dwithin(shapely.multipoints(own * to_km).convex_hull, middles, km)
        found |= set(counties.filter(near)["fips"])
    return sorted(found)


def _located_counties() -> pl.DataFrame:
    """Points of known county: the inhabited tracts, and the municipios of Puerto Rico."""
    tracts = tables.tracts().filter(pl.col("pop") > 0).with_columns(fips=COUNTY)
    island = tables.counties().filter(pl.col("fips").str.starts_with(PUERTO_RICO))
    return pl.concat(rows.select("fips", "lon", "lat", "pop") for rows in (tracts, island))


def _whole_counties(area: AreaSettings) -> list[str]:
    try:
        states = {state_code(state) for state in area.states}
        named = [county_code(code) for code in area.counties]
    except InputError as error:
        raise InputError(
            by_reader("market.toml: [area]:", "The market's area:") + f" {error}"
        ) from None
    if area.us:
        states |= set(STATES) - {PUERTO_RICO}
    return named + [code for code in counties_by_code() if code[:2] in states]


def _in_circle(rows: pl.DataFrame, circle: Circle) -> pl.DataFrame:
    km = haversine_km(rows["lon"].to_numpy(), rows["lat"].to_numpy(), circle.lon, circle.lat)
    return rows.filter(km <= circle.km)
