"""Which of the national tracts a set of zones stands for."""

import numpy as np
import polars as pl
import shapely

from candy_engine.jit import Flags, Floats
from warehouse.national import tables
from warehouse.national.counties import CONNECTICUT
from warehouse.national.nearby import in_space, nearest_rows
from warehouse.national.towns import landmarks

_CENSUS_ID = r"^(\d{11}|\d{12}|\d{15})$"  # a tract, a block group or a block
_SAME_PLACE_KM = 400  # between two points of one tract or county, which in Alaska can be far
_SAME_ZIP_KM = 50
_MOST = 0.9
_NEIGHBOURS = 8
# In units of the spacing between zones: how far one reaches, and how far a redrawn tract may.
_OWN_LAND, _REDRAWN_LAND = 0.75, 3.0
_SMALLEST_SPACING_METRES = 600


def are_census_zones(zones: pl.DataFrame) -> bool:
    """Whether they are tracts or parts of tracts, of any year, by their ids and their points."""
    ids = zones["geoid"]
    census = zones.filter(ids.str.contains(_CENSUS_ID))
    if len(census) < _MOST * len(zones) or census.is_empty():
        return False
    counties = tables.counties().with_columns(key=_county(pl.col("fips"))).unique("key")
    found = _matching(census.with_columns(key=_county(pl.col("geoid"))), counties, _SAME_PLACE_KM)
    return len(found) >= _MOST * len(zones)


def covered_tracts(zones: pl.DataFrame) -> Flags:
    """For each national tract, whether its people are among the zones'.

    Census ids, county codes and ZIP codes say so themselves. Other zones are judged by their
    outlines or, failing those, by their points.
    """
    zones, tracts = zones.drop_nulls(["lon", "lat"]), tables.tracts()
    if zones.is_empty():
        return np.zeros(len(tracts), np.bool_)
    if are_census_zones(zones):
        return _by_tract(zones)
    keyed = zones.with_columns(key="geoid")
    counties = _matching(keyed, tables.counties().rename({"fips": "key"}), _SAME_PLACE_KM)
    codes = _matching(keyed, tables.zctas().rename({"zcta": "key"}), _SAME_ZIP_KM)
    if len(codes) >= _MOST * len(zones):
        code = tables.zctas()["zcta"][nearest_rows(_points(tracts), _points(tables.zctas()))[0]]
        return code.is_in(codes["key"].implode()).to_numpy()
    if len(counties) >= _MOST * len(zones):
        return tracts["geoid"].str.head(5).is_in(counties["key"].implode()).to_numpy()
    return _by_position(zones, _OWN_LAND)


def county_codes(zones: pl.DataFrame) -> pl.Series:
    """Each zone's county, where the ids are the Census's: of tracts, their parts, or counties."""
    ids, counties = zones["geoid"], tables.counties().rename({"fips": "key"})
    keyed = zones.select("lon", "lat", key="geoid")
    are_counties = len(_matching(keyed, counties, _SAME_PLACE_KM)) >= _MOST * len(zones)
    known = ids.str.contains(_CENSUS_ID) & are_census_zones(zones)
    known |= ids.is_in(counties["key"].implode()) & are_counties
    known &= ids.str.head(2).is_in(counties["key"].str.head(2).implode())
    return pl.select(pl.when(known).then(ids.str.head(5))).to_series()


def on_us_land(points: Floats) -> Flags:
    """Whether each point lies among the national tracts. At a border or a shore it is a guess."""
    tracts = _points(landmarks())
    boxed = (tracts >= points.min(axis=0) - 3) & (tracts <= points.max(axis=0) + 3)
    if not (near := boxed.all(axis=1)).any():
        return np.zeros(len(points), np.bool_)
    return _among(points, tracts[near], _OWN_LAND)


def _by_tract(zones: pl.DataFrame) -> Flags:
    tracts = tables.tracts()
    own = zones["geoid"].str.head(11)
    covered = tracts["geoid"].is_in(own.implode()).to_numpy()
    redrawn = zones.filter(~own.is_in(tracts["geoid"].implode()))
    if redrawn.is_empty():
        return covered
    # Tracts of another year have other ids, and their people must not be counted twice.
    county = _county(pl.col("geoid"))
    alike = tracts.select(county.is_in(redrawn.select(county).to_series().implode())).to_series()
    near = zones.filter(county.is_in(redrawn.select(county).to_series().implode()))
    found: Flags = covered | (alike.to_numpy() & _by_position(near, _REDRAWN_LAND))
    return found


def _by_position(zones: pl.DataFrame, land: float) -> Flags:
    points = _points(tables.tracts())
    shapes = shapely.from_wkt(zones["wkt"].to_numpy(), on_invalid="ignore")
    outlined = shapely.get_dimensions(shapes) == 2
    covered = np.zeros(len(points), np.bool_)
    if outlined.any():
        tree = shapely.STRtree(shapely.points(points))
        covered[tree.query(shapely.make_valid(shapes[outlined]), "intersects")[1]] = True
    if not outlined.all():
        covered |= _among(points, np.unique(_points(zones)[~outlined], axis=0), land)
    return covered


def _among(points: Floats, zones: Floats, land: float) -> Flags:
    """Whether each point is on its nearest zone's land, or has near zones on every side."""
    from scipy.spatial import KDTree  # slow to load

    tree, found = KDTree(in_space(zones)[1]), np.zeros(len(points), np.bool_)
    spacing = np.full(len(zones), float(_SMALLEST_SPACING_METRES))
    if len(zones) > 1:
        apart = tree.query(tree.data, range(2, min(4, len(zones)) + 1))[0]
        spacing = np.maximum(spacing, apart.mean(axis=1))
    margin = np.degrees(land * spacing.max() / 6e6) * np.array([3, 1])
    boxed = (points >= zones.min(axis=0) - margin) & (points <= zones.max(axis=0) + margin)
    rows = np.flatnonzero(boxed.all(axis=1))
    away, near = tree.query(in_space(points[rows])[1], range(1, min(_NEIGHBOURS, len(zones)) + 1))
    east, north = np.moveaxis(zones[near] - points[rows, None], -1, 0)
    bearings = np.sort(np.arctan2(north, east), axis=1)
    gaps = np.diff(bearings, append=bearings[:, :1] + 2 * np.pi)
    found[rows] = (away[:, 0] <= land * spacing[near[:, 0]]) | (gaps.max(axis=1) < np.pi)
    return found


def _county(geoid: pl.Expr) -> pl.Expr:
    """Connecticut's counties changed their codes in 2022, so it counts as one."""
    whole = geoid.str.starts_with(CONNECTICUT)
    return pl.when(whole).then(pl.lit(CONNECTICUT)).otherwise(geoid.str.head(5))


def _matching(zones: pl.DataFrame, known: pl.DataFrame, km: float) -> pl.DataFrame:
    """The zones whose `key` is that of a known place near them."""
    both = zones.join(known.select("key", to_lon="lon", to_lat="lat"), "key")
    both = both.drop_nulls(["lon", "lat"])
    here, there = (in_space(both.select(f"{p}lon", f"{p}lat").to_numpy())[1] for p in ("", "to_"))
    return both.filter(np.linalg.norm(here - there, axis=1) < km * 1000)


def _points(rows: pl.DataFrame) -> Floats:
    points: Floats = rows.select("lon", "lat").to_numpy()
    return points
