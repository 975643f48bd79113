"""The town and the county of the zones whose file names none."""

import h3
import polars as pl
import pyarrow as pa

from warehouse.national.area import county_labels
from warehouse.national.counties import counties_by_code
from warehouse.national.coverage import county_codes, on_us_land
from warehouse.national.nearby import nearest_rows
from warehouse.national.states import STATES
from warehouse.national.towns import NEAR, landmarks, towns_of

_MOSTLY = 0.8
_OFFSHORE_KM = 30


def with_names(zones: pl.DataFrame) -> pl.DataFrame:
    """The zones, with `place` and `county` wherever those were null and can be known."""
    if not (zones["place"].has_nulls() or zones["county"].has_nulls()):
        return zones
    rows = zones.select("geoid", "lon", "lat", "place", "county", "in_area")
    rows = rows.with_columns(code=county_codes(rows))
    return zones.with_columns(place=_places(rows), county=_counties(rows))


def towns_of_cells(cells: list[str]) -> pa.Array:
    """For H3 cells that came ready-made, with no zones to take their towns from."""
    points = pl.DataFrame(list(map(h3.cell_to_latlng, cells)), ["lat", "lon"], orient="row")
    unknown = dict.fromkeys(("geoid", "place", "code"), pl.lit(None, pl.String))
    return pa.array(_places(points.with_columns(**unknown)).to_list(), pa.string())


def _counties(rows: pl.DataFrame) -> pl.Series:
    """A county's zones, the buffer's too, take one name, so that it is not split in two."""
    county, code = pl.col("county"), pl.col("code")
    codes = rows.filter(county.is_null())["code"].drop_nulls().unique().to_list()
    labels = county_labels([one for one in codes if one in counties_by_code()])
    own = pl.when("in_area").then(county)
    named = pl.when(code.is_in(codes)).then(own.drop_nulls().first().over("code"))
    official = code.replace_strict(labels, default=None, return_dtype=pl.String)
    return rows.select(pl.coalesce(own, named, official, county)).to_series()


def _places(rows: pl.DataFrame) -> pl.Series:
    if not rows["place"].has_nulls():
        return rows["place"]
    located = _located(rows.with_row_index("row"))
    by_state = located.filter(pl.col("place").is_null()).partition_by("in_state", as_dict=True)
    if not by_state:
        return rows["place"]
    found = pl.concat(
        towns_of(zones, str(code)).with_columns(zones["row"], zones["in_state"], zones["code"])
        for (code,), zones in by_state.items()
    )
    given = located.drop_nulls("place").select("in_state", name="place").unique()
    name = pl.col("name")
    # Namesakes are told apart by their state, or in one state by their county.
    states = pl.concat([found.select(given.columns), given]).unique()
    in_two_states = name.is_in(states.filter(name.is_duplicated())["name"].implode())
    twice_in_state = pl.col("county").n_unique().over("name", "in_state") > 1
    counties = {code: county.full_name for code, county in counties_by_code().items()}
    label = pl.concat_str(
        name,
        pl.when(twice_in_state).then(pl.col("county").replace(counties)),
        pl.when(in_two_states).then("state"),
        separator=", ",
        ignore_nulls=True,
    )
    rest_of_county = "Unincorporated " + pl.col("code").replace_strict(counties, default=None)
    place = (
        pl.when(name.is_null())
        .then(rest_of_county + _postal() if len(by_state) > 1 else rest_of_county)
        .when("within")
        .then(label)
        .otherwise(NEAR + label)
    )
    return rows["place"].clone().scatter(found["row"], found.select(place).to_series())


def _postal() -> pl.Expr:
    codes = {code: f", {state.postal}" for code, state in STATES.items()}
    return pl.col("in_state").replace_strict(codes)


def _located(rows: pl.DataFrame) -> pl.DataFrame:
    """The zones in the US, with the code of their state: by their id, or by the nearest tract."""
    rows = rows.filter(pl.col("lon").abs() <= 180, pl.col("lat").abs() <= 90)
    coded, rest = rows.drop_nulls("code"), rows.filter(pl.col("code").is_null())
    if len(rest):
        points, tracts = rest.select("lon", "lat").to_numpy(), landmarks()
        tract, km = nearest_rows(points, tracts.select("lon", "lat").to_numpy())
        # No border is bundled, so single points beside one are judged by the company they keep.
        in_us = on_us_land(points)
        if in_us.mean() >= _MOSTLY:
            in_us |= km < _OFFSHORE_KM
        elif in_us.mean() <= 1 - _MOSTLY:
            in_us[:] = False
        rest = rest.with_columns(code=tracts["county"][tract]).filter(in_us)
    return pl.concat([coded, rest]).with_columns(in_state=pl.col("code").str.head(2))
