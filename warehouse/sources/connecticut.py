"""Connecticut's county codes became planning regions in ACS 2022. Files of 2020 keep the old ones.

Its tracts kept their six-digit numbers, so those join the two.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

from warehouse.national.counties import CONNECTICUT, PLANNING_REGIONS, County

_FIRST_YEAR = 2022
_FORMER_NAMES = {
    "09001": "Fairfield",
    "09003": "Hartford",
    "09005": "Litchfield",
    "09007": "Middlesex",
    "09009": "New Haven",
    "09011": "New London",
    "09013": "Tolland",
    "09015": "Windham",
}
FORMER_COUNTIES = {
    fips: County(fips, name, f"{name} County") for fips, name in _FORMER_NAMES.items()
}


def code_problem(county: str, year: int) -> str | None:
    """Why that year's ACS has no such county, if Connecticut's change is the reason."""
    if not county.startswith(CONNECTICUT) or (county >= "09100") == (year >= _FIRST_YEAR):
        return None
    if year < _FIRST_YEAR:
        return f"{county} is a Connecticut planning region, which the ACS uses from {_FIRST_YEAR}."
    return f"{county} is a former county. {PLANNING_REGIONS}"


def current_ids(listed: Iterable[str], tracts: Collection[str]) -> dict[str, str]:
    """For each tract id in a file of 2020 that is one of the market's `tracts`, its id now.

    A tract whose number does not match exactly one of the file's is left out.
    """
    listed = set(listed)
    known = {geoid: geoid for geoid in tracts if geoid in listed}
    by_number = defaultdict(list)
    for geoid in listed - set(known):
        if geoid.startswith(CONNECTICUT):
            by_number[geoid[5:]].append(geoid)
    for geoid in set(tracts) - set(known):
        # Tracts numbered from 99 are water, and each coastal county has one.
        renumbered = geoid.startswith(CONNECTICUT) and not geoid[5:].startswith("99")
        if renumbered and len(former := by_number[geoid[5:]]) == 1:
            known[former[0]] = geoid
    return known
