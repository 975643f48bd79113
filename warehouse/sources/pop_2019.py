"""The population of 2019, moved from the tracts of 2010 to today's by land area."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import polars as pl

from warehouse.national.counties import CONNECTICUT
from warehouse.national.states import STATES
from warehouse.sources.acs import POPULATION, acs_route
from warehouse.sources.boundaries import states_of
from warehouse.sources.connecticut import current_ids
from warehouse.sources.downloads import download
from warehouse.sources.gaps import Gaps
from warehouse.sources.hosts import RELATIONSHIPS as SOURCE
from warehouse.sources.http import SourceError
from warehouse.sources.replies import as_rows, lacking

YEAR = 2019
COLUMNS = (
    "GEOID_TRACT_20",
    "GEOID_TRACT_10",
    "AREALAND_TRACT_20",
    "AREALAND_TRACT_10",
    "AREALAND_PART",
)
_TITLE = "the population of 2019"
_UNCHANGED = 0.999
_SLIVER = 0.001
_RECODED = {"02270": "02158", "46113": "46102", "51515": "51019"}  # counties, from 2010 to 2019
_SCHEMA = pl.Schema({"geoid": pl.String(), "pop_2019": pl.Float64(), "pop_2019_basis": pl.String()})


class Overlap(NamedTuple):
    tract: str
    former: str
    of_tract: float
    of_former: float


def relationship_path(state: str) -> str:
    return f"geo/docs/maps-data/data/rel2020/tract/tab20_tract20_tract10_st{state}.txt"


def population_2019(tracts: Collection[str], gaps: Gaps) -> pl.DataFrame:
    """No rows, if the ACS of 2019 is not published for tracts where we look for it."""
    overlaps: list[Overlap] = []
    for state in states_of(tracts):
        with gaps.attempt(SOURCE, f"{_TITLE} in {STATES[state].name}"):
            overlaps += _of_state(state, tracts)
    route, found = acs_route(YEAR), {}
    if formers := {one.former for one in overlaps if one.of_former >= _SLIVER}:
        with gaps.attempt(route.source, _TITLE):
            try:
                found = route.figures([POPULATION], formers)
            except SourceError as error:
                if error.status != 404:
                    raise
    people = {geoid: row[POPULATION].estimate for geoid, row in found.items()}
    return moved_forward(overlaps, people) if people else _SCHEMA.to_frame()


def read_overlaps(content: bytes, name: str) -> list[Overlap]:
    overlaps = []
    for row in as_rows(SOURCE, content, name, COLUMNS):
        tract, former, *areas = (row[column] for column in COLUMNS)
        try:
            land, former_land, part = (int(area or 0) for area in areas)
        except ValueError:
            raise SOURCE.error(f"{name} gives tract {tract} an area that is no number.") from None
        shares = (part / whole if whole else 0.0 for whole in (land, former_land))
        overlaps.append(Overlap(tract, _RECODED.get(former[:5], former[:5]) + former[5:], *shares))
    return overlaps


def moved_forward(overlaps: Iterable[Overlap], people: Mapping[str, float | None]) -> pl.DataFrame:
    parts = defaultdict(list)
    for one in overlaps:
        parts[one.tract].append(one)
    rows: list[tuple[str, float | None, str | None]] = []
    for tract, own in sorted(parts.items()):
        same = [one for one in own if min(one.of_tract, one.of_former) >= _UNCHANGED]
        if any(people.get(one.former) is None for one in own if one.of_former >= _SLIVER):
            rows.append((tract, None, None))
        elif same:
            rows.append((tract, people[same[0].former], "direct"))
        else:
            moved = sum(one.of_former * (people.get(one.former) or 0) for one in own)
            rows.append((tract, float(round(moved)), "apportioned"))
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def _of_state(state: str, tracts: Collection[str]) -> list[Overlap]:
    own = [geoid for geoid in tracts if geoid.startswith(state)]

    def read(file: Path) -> list[Overlap]:
        overlaps = read_overlaps(file.read_bytes(), file.name)
        now = current_ids((one.tract for one in overlaps), own)
        # A few tracts are renumbered between censuses; a file that ends early lacks the last ones.
        absent = sorted(set(own) - set(now.values()))
        last = max(one.tract for one in overlaps)
        beyond = [geoid for geoid in absent if geoid > last and geoid[5:7] != "99"]
        # Connecticut's new codes all sort after the file's, and there one stray tract says nothing.
        if len(beyond) > (state == CONNECTICUT):
            raise SOURCE.cut_short(file.name, f"it lacks {lacking(beyond)}")
        return [one._replace(tract=now[one.tract]) for one in overlaps if one.tract in now]

    return download(SOURCE, relationship_path(state), read)
