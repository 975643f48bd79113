"""The wording of drive-time trade areas."""

from collections.abc import Iterator

from service.core.formatting import short_dollars as short
from service.features.sites.drive_times import DriveTimeArea, DriveTimeAreas
from service.mcp.summaries.lines import lines_of, listed


@lines_of.register
def _areas(result: DriveTimeAreas) -> Iterator[str]:
    place = result.name or f"lon {result.lon:.5f}, lat {result.lat:.5f}"
    yield from listed(f"Trade areas of {place}", map(_area, result.areas))


def _area(area: DriveTimeArea) -> str:
    people = "" if area.population is None else f", {area.population:,.0f} people"
    ours = "" if area.captured is None else f", of which it takes {short(area.captured)}"
    return (
        f"within {area.minutes:g} minutes: {len(area.zones):,} zones{people},"
        f" {short(area.demand)} of demand a year{ours}"
    )
