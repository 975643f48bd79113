"""Connecticut's county codes became planning regions in ACS 2022. Files of 2020 keep the old ones.

Its tracts kept their six-digit numbers, so those join the two.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

from warehouse.national.counties import CONNECTICUT, PLANNING_REGIONS
from warehouse.sources.http import Source

_FIRST_YEAR = 2022


def code_problem(county: str, year: int) -> str | None:
    """Why that year's ACS has no such county, if Connecticut's change is the reason."""
    if not county.startswith(CONNECTICUT) or (county >= "09100") == (year >= _FIRST_YEAR):
        return None
    if year < _FIRST_YEAR:
        return f"{county} is a Connecticut planning region, which the ACS uses from {_FIRST_YEAR}."
    return f"{county} is a former county. {PLANNING_REGIONS}"


def current_ids(source: Source, listed: Iterable[str], tracts: Collection[str]) -> dict[str, str]:
    """For each tract id in a file of 2020 that is one of the market's `tracts`, its id now."""
    listed = set(listed)
    known = {geoid: geoid for geoid in tracts if geoid in listed}
    by_number = defaultdict(list)
    for geoid in listed - set(known):
        if geoid.startswith(CONNECTICUT):
            by_number[geoid[5:]].append(geoid)
    for geoid in tracts:
        # Tracts numbered from 99 are water, and each coastal county has one.
        if geoid.startswith(CONNECTICUT) and geoid not in known and not geoid[5:].startswith("99"):
            if len(former := by_number[geoid[5:]]) != 1:
                raise source.error(
                    f"Connecticut's county codes changed in {_FIRST_YEAR}, and tract {geoid}"
                    f" matches {len(former)} of the former tracts by number, not one. To build"
                    " without it, list it under sources.skip_tracts in market.toml."
                )
            known[former[0]] = geoid
    return known
