"""The tracts' figures from the ACS 5-year estimates, each with its margin of error."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from candy_engine.errors import InputError
from candy_engine.model.trade import SPECIALTY
from candy_engine.wording import by_reader
from warehouse.national.states import PUERTO_RICO
from warehouse.sources.acs_api import DataApi
from warehouse.sources.acs_cells import Figure, Figures, cells_at, has_label
from warehouse.sources.acs_summary import SummaryFile
from warehouse.sources.gaps import Gaps
from warehouse.sources.http import census_key
from warehouse.tables.extracts import SCHEMAS

POPULATION = "B01003_001"
BIRTHPLACES = "B05006"
ISLAND_BIRTHPLACES = "B05006PR"  # Puerto Rico's, which has fewer regions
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


Birthplaces = Mapping[str, Sequence[str]]
_SEGMENTS = "heritage segments"
_TITLES = {
    "pop": "people",
    "households": "households",
    "median_income": "incomes",
    "child_share": "children",
    "no_vehicle_share": "vehicles",
    "foreign_born_share": "the foreign-born",
    "share_25_34": "ages",
}


class TractFigures(NamedTuple):
    rows: pl.DataFrame
    """One for each tract and measure that was fetched, as the `margins` extract holds them."""
    omitted: list[str]
    """The tracts that the ACS did not publish."""
    undercounted: list[str]
    """The segments with a region that Puerto Rico's table lacks."""


def acs_route(year: int) -> DataApi | SummaryFile:
    return DataApi(year) if census_key() else SummaryFile(year)


def birthplace_cells(
    year: int, birthplaces: Birthplaces, table: str = BIRTHPLACES
) -> dict[str, list[str]]:
    """Each segment's cells in that year. Puerto Rico's table may lack some of its regions."""
    route = acs_route(year)
    labels, what = route.labels(table), f"{table} of {year}"
    paths = {cell: path for path, cell in labels.items()}
    found = {}
    for segment, named in birthplaces.items():
        if table == ISLAND_BIRTHPLACES:
            named = [path for path in named if has_label(labels, path)]
        found[segment] = cells = cells_at(route.source, labels, named, what)
        for at, one in enumerate(ordered := sorted(paths[cell] for cell in cells)):
            if at and one[: len(ordered[at - 1])] == ordered[at - 1]:
                raise InputError(
                    by_reader(
                        f"market.toml: sources.birthplaces.{segment}",
                        f"In the settings, the segment {segment!r}",
                    )
                    + f" counts {' > '.join(one)} twice."
                )
    return found


def tract_figures(
    year: int, tracts: Collection[str], birthplaces: Birthplaces, gaps: Gaps
) -> TractFigures:
    """The figures of every tract in the counties of `tracts`. A table that fails is a gap."""
    route = acs_route(year)
    found: Figures = {}

    def fetch(measures: Mapping[str, Measure], among: Collection[str]) -> None:
        for batch in route.batches(sorted({cell for m in measures.values() for cell in m.cells})):
            needing = [name for name, m in measures.items() if {*m.cells, m.of}.intersection(batch)]
            with gaps.attempt(route.source, *(_TITLES.get(name, _SEGMENTS) for name in needing)):
                for geoid, row in route.figures(batch, among).items():
                    found.setdefault(geoid, {}).update(row)

    fetch(MEASURES, tracts)
    omitted = {geoid for geoid in tracts if found and _is_unpublished(found.get(geoid, {}))}
    segments: dict[str, dict[str, Measure]] = {BIRTHPLACES: {}, ISLAND_BIRTHPLACES: {}}
    undercounted = []
    for table, measures in segments.items():
        among = [geoid for geoid in tracts if _birthplace_table(geoid) == table]
        if among and birthplaces:
            with gaps.attempt(route.source, _SEGMENTS):
                for segment, cells in birthplace_cells(year, birthplaces, table).items():
                    if cells:
                        measures[SPECIALTY + segment] = Measure(cells, POPULATION)
                    undercounted += [segment] * (len(cells) < len(birthplaces[segment]))
            fetch(measures, among)
    rows = [
        (geoid, name, *measured(measure, row))
        for geoid, row in sorted(found.items())
        if not _is_unpublished(row)
        for name, measure in (MEASURES | segments[_birthplace_table(geoid)]).items()
        if all(cell in row for cell in (*measure.cells, measure.of) if cell)
    ]
    frame = pl.DataFrame(rows, SCHEMAS["margins"], orient="row")
    return TractFigures(frame, sorted(omitted), undercounted)


def _is_unpublished(row: Mapping[str, Figure]) -> bool:
    return not row or (POPULATION in row and row[POPULATION].estimate is None)


def _birthplace_table(geoid: str) -> str:
    return ISLAND_BIRTHPLACES if geoid.startswith(PUERTO_RICO) else BIRTHPLACES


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
