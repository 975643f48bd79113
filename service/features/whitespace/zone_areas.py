"""Which county and which town each zone counts with, for the dashboard's map of whitespace."""

from candy_engine.errors import InputError
from service.core.results import Part
from service.features.planning.requests import By
from service.features.whitespace.areas import Areas
from warehouse.build.published import Build


class Grouping(Part):
    names: list[str]
    """As in the `areas` of `whitespace`."""
    of_zone: list[int]
    """For each zone in geoid order, its place in `names`."""


class ZoneAreas(Part):
    """Null where no zone has one."""

    county: Grouping | None
    town: Grouping | None


def zone_areas(build: Build) -> ZoneAreas:
    return ZoneAreas(county=_grouping(build, "county"), town=_grouping(build, "town"))


def _grouping(build: Build, by: By) -> Grouping | None:
    try:
        areas = Areas(build.published, by)
    except InputError:
        return None
    return Grouping(names=areas.names, of_zone=areas.of_zone.tolist())
