"""The counties that a live build fetches: all that lie in the area, wholly or in part."""

from candy_engine.errors import InputError
from candy_engine.wording import by_reader, named
from warehouse.market.settings import Settings
from warehouse.national import tables
from warehouse.national.area import COUNTY, area_counties
from warehouse.national.counties import County, counties_by_code
from warehouse.sources.connecticut import FORMER_COUNTIES, code_problem

MOST_TRACTS = 10_000  # California has 9,129


def counties_to_fetch(settings: Settings) -> dict[str, County]:
    area = settings.area
    former = [code for code in area.counties if code in FORMER_COUNTIES]
    current = [code for code in area.counties if code not in former]
    codes = sorted(former + area_counties(area.model_copy(update={"counties": current})))
    if not codes:
        raise InputError(
            "This market names no counties to fetch. "
            + by_reader(
                "List their FIPS codes under area.counties in market.toml.",
                "Name its counties in the settings.",
            )
        )
    for code in codes:
        if problem := code_problem(code, settings.sources.acs_year):
            raise InputError(f"{named('market.toml', first=True)}: {problem}")
    if (count := tables.tracts().filter(COUNTY.is_in(codes)).height) > MOST_TRACTS:
        raise InputError(
            f"A live build takes up to {MOST_TRACTS:,} tracts, and this market's counties have"
            f" {count:,}. It works without one: "
            + by_reader(
                "add its rivals with `candy import competitors FILE`.",
                "load its competitors from a file.",
            )
            + " Or make a market for each region."
        )
    known = counties_by_code() | FORMER_COUNTIES
    return {code: known[code] for code in codes}
