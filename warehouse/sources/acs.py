"""The tracts' figures from the ACS 5-year estimates, each with its margin of error."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from candy_engine.errors import InputError
from candy_engine.model.trade import SPECIALTY
from warehouse.sources.acs_api import DataApi
from warehouse.sources.acs_cells import Figure, cells_at
from warehouse.sources.acs_summary import SummaryFile
from warehouse.sources.hosts import BOUNDARIES
from warehouse.sources.http import census_key
from warehouse.sources.replies import lacking
from warehouse.tables.extracts import SCHEMAS

POPULATION = "B01003_001"
BIRTHPLACES = "B05006"
_HOUSEHOLDS = "B08201_001"


class Measure(NamedTuple):
    """A sum of cells, as a share of `of` if that is given."""

    cells: Sequence[str]
    of: str | None = None


MEASURES = {
    "pop": Measure([POPULATION]),
    "households": Measure([_HOUSEHOLDS]),
    "median_income": Measure(["B19013_001"]),
    "child_share": Measure(["B09001_001"], POPULATION),
    "no_vehicle_share": Measure(["B08201_002"], _HOUSEHOLDS),
    "foreign_born_share": Measure(["B05002_013"], POPULATION),
    "share_25_34": Measure(["B01001_011", "B01001_012", "B01001_035", "B01001_036"], POPULATION),
}


def acs_route(year: int) -> DataApi | SummaryFile:
    return DataApi(year) if census_key() else SummaryFile(year)


def birthplace_cells(year: int, birthplaces: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Each segment's cells of B05006 in that year."""
    if not birthplaces:
        return {}
    route = acs_route(year)
    labels, what = route.labels(BIRTHPLACES), f"{BIRTHPLACES} of {year}"
    paths = {cell: path for path, cell in labels.items()}
    found = {}
    for segment, named in birthplaces.items():
        found[segment] = cells = cells_at(route.source, labels, named, what)
        for at, one in enumerate(ordered := sorted(paths[cell] for cell in cells)):
            if at and one[: len(ordered[at - 1])] == ordered[at - 1]:
                raise InputError(
                    f"market.toml: sources.birthplaces.{segment} counts {' > '.join(one)} twice."
                )
    return found


def tract_figures(
    year: int,
    tracts: Collection[str],
    birthplaces: Mapping[str, Sequence[str]],
    skip: Collection[str] = (),
) -> pl.DataFrame:
    """One row for each tract and measure, as the `margins` extract holds them."""
    segments = birthplace_cells(year, birthplaces)
    measures = MEASURES | {
        SPECIALTY + segment: Measure(cells, POPULATION) for segment, cells in segments.items()
    }
    cells = sorted({cell for measure in measures.values() for cell in measure.cells})
    route = acs_route(year)
    found = route.figures(cells, tracts)
    if absent := [geoid for geoid in tracts if len(found.get(geoid, ())) < len(cells)]:
        raise route.source.error(
            f"ACS {year} has no row for {lacking(absent)}. To build without them, list them"
            " under sources.skip_tracts in market.toml."
        )
    for geoid in sorted(set(found) - set(tracts) - set(skip)):
        # Tracts that are all water have no shape, and nobody in them.
        if people := found[geoid].get(POPULATION, Figure(0, 0)).estimate:
            raise BOUNDARIES.error(
                f"tract {geoid} has {people:,.0f} residents in the ACS, but no shape. To build"
                " without it, list it under sources.skip_tracts in market.toml."
            )
    rows = [
        (geoid, name, *measured(measure, found[geoid]))
        for geoid in sorted(tracts)
        for name, measure in measures.items()
    ]
    return pl.DataFrame(rows, SCHEMAS["margins"], orient="row")


def measured(measure: Measure, row: Mapping[str, Figure]) -> Figure:
    """Margins combine as the Census Bureau's handbook has it for sums and proportions."""
    estimates = [row[cell].estimate for cell in measure.cells]
    margins = [row[cell].margin for cell in measure.cells]
    if None in estimates:
        return Figure(None, None)
    total = sum(filter(None, estimates), 0.0)
    margin = None if None in margins else math.hypot(*filter(None, margins))
    if measure.of is None:
        return Figure(total, margin)
    whole, whole_margin = row[measure.of]
    if not whole:
        return Figure(None, None)
    share = total / whole
    if margin is None or whole_margin is None:
        return Figure(share, None)
    part = (share * whole_margin) ** 2
    squared = margin**2 - part if margin**2 >= part else margin**2 + part
    return Figure(share, math.sqrt(squared) / whole)
