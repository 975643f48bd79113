"""The Census places under the names that people use, and the town of a tract or a point.

Each state is worked out by itself. So a town holds no tract of another state, and a tract has the
same town in every market.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from candy_engine.jit import Floats
from candy_engine.model.travel import haversine_km
from warehouse.national import tables
from warehouse.national.nearby import nearest_rows
from warehouse.national.residents import NONE, at_their_people, claimed, in_km, radius_km
from warehouse.national.states import PUERTO_RICO

NEAR = "Near "
CREDIT = "US Census Bureau, 2025 Gazetteer (public domain)."
_KIND = (
    r"( (city and borough|city|town|village|borough|municipality|CDP|corporation|comunidad"
    r"|zona urbana|urban county|(unified|consolidated|metro|metropolitan) government))?"
    r"( \(balance\))?$"
)
# Where no rule gives the name in use.
_KNOWN_AS = {
    "Boise City city, ID": "Boise",
    "El Paso de Robles (Paso Robles) city, CA": "Paso Robles",
    "San Buenaventura (Ventura) city, CA": "Ventura",
    "Urban Honolulu CDP, HI": "Honolulu",
}
_MERGED_WITH_COUNTY = ("00", "CG", "MG", "UC", "UG")  # the Gazetteer's codes for a place's kind
_SAME_SIZE = 0.01
_CANDIDATES = 8
_NEAR_KM = 40
_ENOUGH_TRACTS, _SPRAWLING_KM = 3, 4.0


class State(NamedTuple):
    towns: pl.DataFrame
    """Its rows of `towns()`, moved to their people, with the code of their `county`."""
    tracts: pl.DataFrame
    town_of_tract: NDArray[np.intp]


@cache
def towns() -> pl.DataFrame:
    """Every place, with its plain `name` and its `official` one. Its point is the Gazetteer's."""
    name, kind = pl.col("name"), pl.col("lsad")
    plain = name.str.replace(_KIND, "").str.replace(r" \(.*\)$", "")
    return tables.places().with_columns(
        official=name,
        name=(name + ", " + pl.col("state")).replace_strict(
            _KNOWN_AS,
            default=pl.when(kind.is_in(_MERGED_WITH_COUNTY))
            .then(plain.str.replace(r"[-/,].*", ""))
            # Massachusetts has cities that are styled "Town of".
            .when(pl.col("state") == "MA")
            .then(plain.str.strip_suffix(" Town"))
            .otherwise(plain),
        ),
        pop=pl.col("pop").fill_null(0),
    )


@cache
def state(code: str) -> State:
    """The towns and tracts of the state with this FIPS code."""
    own, tracts, counties = (
        rows.filter(pl.first().str.starts_with(code))
        for rows in (towns(), tables.tracts(), tables.counties())
    )
    county_of_tract = tracts["geoid"].str.head(5)
    whole = _whole_counties(own, counties)
    owner = county_of_tract.replace_strict(whole, default=NONE).to_numpy(writable=True)
    free, others = owner == NONE, np.setdiff1d(np.arange(len(own)), list(whole.values()))
    owner[free] = np.append(others, NONE)[claimed(tracts.filter(free), own[others])]
    # A small town's own point is truer than those of one or two tracts that spill out of it.
    count = np.bincount(owner[owner != NONE], minlength=len(own))
    movable = (count >= _ENOUGH_TRACTS) | (radius_km(own) > _SPRAWLING_KM)
    own = at_their_people(own, tracts, owner, movable)
    located = landmarks().filter(pl.col("county").str.starts_with(code))
    nearest = nearest_rows(_points(own), _points(located))[0]
    return State(own.with_columns(county=located["county"][nearest]), tracts, owner)


@cache
def landmarks() -> pl.DataFrame:
    """Points of known `county`: the tracts, and the municipios of Puerto Rico, which has none."""
    island = tables.counties().filter(pl.col("fips").str.starts_with(PUERTO_RICO))
    return pl.concat(
        rows.select("lon", "lat", county=pl.first().str.head(5))
        for rows in (tables.tracts(), island)
    )


def towns_of(zones: pl.DataFrame, code: str) -> pl.DataFrame:
    """For each of these zones of one state, its town's row and whether it lies `within` that.

    A tract is known by its `geoid`, and any other zone by its point. A zone that is near no town
    has a row of nulls.
    """
    from scipy.spatial import KDTree  # slow to load

    own, tracts, town_of_tract = state(code)
    points, centers, radius = in_km(zones), in_km(own), radius_km(own)
    km, near = KDTree(centers).query(points, range(1, min(_CANDIDATES, len(own)) + 1))
    each = np.arange(len(zones))
    tightest = (km / radius[near]).argmin(axis=1)
    town = np.where((km <= radius[near])[each, tightest], near[each, tightest], NONE)
    if len(tracts):
        tract = zones["geoid"].replace_strict(tracts["geoid"], range(len(tracts)), default=NONE)
        is_tract = tract.to_numpy() != NONE
        town[is_tract] = town_of_tract[tract.to_numpy()[is_tract]]
        if not is_tract.all():
            town[~is_tract] = _by_nearest_tract(state(code), points[~is_tract], town[~is_tract])
    # People name a spot after a town that is known, though a hamlet may be a little nearer.
    gap = np.maximum(km - radius[near], 0)
    cost = np.where(gap <= _NEAR_KM, (gap + 1) / (own["pop"].to_numpy()[near] + 1) ** 0.25, np.inf)
    nearby = np.where(np.isfinite(cost.min(axis=1)), near[each, cost.argmin(axis=1)], NONE)
    rows = pl.Series(np.where(town != NONE, town, nearby)).replace(NONE, None)
    return own.select(pl.all().gather(rows), within=pl.Series(town != NONE))


def towns_around(lon: float, lat: float, km: float) -> list[dict[str, Any]]:
    """The `name`, `lon` and `lat` of the towns within `km`, the largest first."""

    def near(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.filter(
            haversine_km(rows["lon"].to_numpy(), rows["lat"].to_numpy(), lon, lat) <= km
        )

    codes = {*near(landmarks())["county"].str.head(2), *near(towns())["geoid"].str.head(2)}
    rows = near(pl.concat(state(code).towns for code in codes)) if codes else towns().clear()
    return rows.sort("pop", "geoid", descending=True).select("name", "lon", "lat").to_dicts()


def is_countryside(place: str) -> bool:
    """Whether a zone's `place` says that it is in no town. `Near North Side` is a name."""
    if place.startswith(NEAR):
        return place.removeprefix(NEAR).partition(",")[0] in _names()
    return place.startswith("Unincorporated ")


def _by_nearest_tract(known: State, points: Floats, on_disc: NDArray[np.intp]) -> NDArray[np.intp]:
    """Each point's town: its nearest tract's, unless it is in one that is too small for a tract."""
    from scipy.spatial import KDTree

    own, tracts, owner = known
    centers, held, reach = in_km(own), owner != NONE, radius_km(own)
    spread = np.linalg.norm(in_km(tracts)[held] - centers[owner[held]], axis=1)
    np.maximum.at(reach, owner[held], spread)
    town = owner[KDTree(in_km(tracts)).query(points)[1]]
    reached = np.linalg.norm(points - centers[town], axis=1) <= 1.2 * reach[town] + 1
    in_small_town = (on_disc != NONE) & ~np.isin(on_disc, owner)
    return np.where((town != NONE) & reached & ~in_small_town, town, on_disc)


def _whole_counties(own: pl.DataFrame, counties: pl.DataFrame) -> dict[str, int]:
    """By county, the row of a town that holds all of it. San Francisco's point is out at sea."""
    both = own.with_row_index().join(counties, on="pop", suffix="_of_county")
    same = (pl.col("land_km2") / pl.col("land_km2_of_county") - 1).abs() < _SAME_SIZE
    whole = dict(both.filter(same).select("fips", "index").rows())
    # New York is five counties, whose people add up to its own exactly.
    largest = int(own["pop"].to_numpy().argmax())
    km = np.linalg.norm(in_km(counties) - in_km(own[largest]), axis=1)
    around = counties[km.argsort()].with_columns(pl.col("pop").cum_sum())
    if own["pop"][largest] in around["pop"]:
        whole |= dict.fromkeys(around.filter(pl.col("pop") <= own["pop"][largest])["fips"], largest)
    return whole


@cache
def _names() -> frozenset[str]:
    return frozenset(towns()["name"])


def _points(rows: pl.DataFrame) -> Floats:
    points: Floats = rows.select("lon", "lat").to_numpy()
    return points
