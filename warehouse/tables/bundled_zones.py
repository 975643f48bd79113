"""The zones of an area that come from the bundled national tracts."""

from collections.abc import Sequence

import polars as pl

from candy_engine.wording import by_reader
from warehouse.market.area_settings import AreaSettings
from warehouse.market.inputs import READY_MADE_CELLS, Inputs
from warehouse.national import tables
from warehouse.national.area import COUNTY, area_counties, county_labels, in_area
from warehouse.national.states import PUERTO_RICO
from warehouse.readers.column_parser import conform
from warehouse.readers.columns import Column

Credits = list[dict[str, str]]
NO_PUERTO_RICO = "The bundled tracts do not cover Puerto Rico. Fetch its tracts " + by_reader(
    "with `candy build --live`.", "from public sources."
)


def with_bundled_tracts(
    inputs: Inputs, fetched: pl.DataFrame, columns: Sequence[Column], sources: Credits
) -> tuple[pl.DataFrame, Credits]:
    """The snapshot's tracts in the area, and the bundled ones for the counties that it lacks.

    The snapshot of a market with no buffer stays as it is, so that its figures do.
    """
    area = inputs.settings.area
    has_snapshot = bool(sources) or READY_MADE_CELLS in inputs.files
    if not area.is_named or (has_snapshot and area.is_plain):
        return fetched, sources
    fetched = in_area(fetched, area)
    bundled = in_area(tables.tracts(), area).filter(
        ~COUNTY.is_in(fetched.select(COUNTY).to_series().implode()),
        ~pl.col("geoid").is_in(inputs.settings.sources.skip_tracts),
    )
    if bundled.is_empty():
        return fetched, sources
    named = bundled.with_columns(county=COUNTY.replace_strict(county_labels(area_counties(area))))
    rows = conform(named, columns).with_columns(file=pl.lit(tables.TRACTS_FILE))
    credits = [*(sources if len(fetched) else []), tables.TRACTS_CREDIT]
    return pl.concat([fetched, rows], how="diagonal"), credits


def lacks_puerto_rico(area: AreaSettings, zones: pl.DataFrame) -> bool:
    wanted = any(code.startswith(PUERTO_RICO) for code in area_counties(area))
    return wanted and not zones["geoid"].str.starts_with(PUERTO_RICO).any()


def why_no_zones(area: AreaSettings) -> str:
    if any(code.startswith(PUERTO_RICO) for code in area_counties(area)):
        return NO_PUERTO_RICO
    return "No tract's center of population lies in this market's area. Widen it."
