"""The counties of one year's boundary file."""

from collections.abc import Sequence
from functools import partial

from warehouse.national.counties import County
from warehouse.national.states import STATES
from warehouse.sources import connecticut
from warehouse.sources.hosts import BOUNDARIES
from warehouse.sources.replies import as_features


def boundary_path(year: int, area: str, level: str) -> str:
    return f"geo/tiger/GENZ{year}/shp/cb_{year}_{area}_{level}_500k.zip"


def all_counties(year: int) -> dict[str, County]:
    columns = ("GEOID", "NAME", "NAMELSAD")
    read = partial(as_features, BOUNDARIES, columns=columns, shapes=False)
    rows = BOUNDARIES.download(boundary_path(year, "us", "county"), read).to_pylist()
    counties = (County(*(row[column] for column in columns)) for row in rows)
    return {county.fips: county for county in counties if county.fips[:2] in STATES}


def named_counties(codes: Sequence[str], year: int) -> dict[str, County]:
    for code in codes:
        if problem := connecticut.code_problem(code, year):
            raise BOUNDARIES.error(problem)
    known = all_counties(year)
    if absent := [code for code in codes if code not in known]:
        raise BOUNDARIES.error(
            f"there is no county {', '.join(absent)} in {year}. Correct area.counties in"
            " market.toml."
        )
    return {code: known[code] for code in codes}
