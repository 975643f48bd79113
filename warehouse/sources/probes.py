"""One small request to each source, read by the same code as a build, so that drift shows."""

from collections.abc import Callable
from functools import partial

from candy_engine.errors import InputError
from warehouse.market.source_settings import SourceSettings
from warehouse.sources import blocks, hosts, lodes, overpass, overture, pop_2019
from warehouse.sources.acs import POPULATION
from warehouse.sources.acs_api import DataApi
from warehouse.sources.acs_summary import SummaryFile, checked_header
from warehouse.sources.boundaries import boundary_path
from warehouse.sources.downloads import download
from warehouse.sources.geocoders import Unavailable, geocoders
from warehouse.sources.http import census_key, name_of
from warehouse.sources.replies import as_features

# The District of Columbia has the smallest files.
_STATE, _COUNTY = "11", "11001"
_DOWNTOWN = (-77.035, 38.895, -77.025, 38.905)

Probe = Callable[[], str | None]
"""Says what it found, or None if it was not asked. Raises `InputError` at a failure or drift."""


def probes(settings: SourceSettings) -> dict[str, Probe]:
    year = settings.acs_year
    return {
        "ACS Summary File": partial(_summary_file, year),
        "ACS Summary File, 2019": partial(_summary_file, pop_2019.YEAR),
        "Census Data API": partial(_data_api, year),
        "Boundaries": partial(_boundaries, year),
        "Tract relationships": _relationships,
        "Blocks": partial(_blocks, year),
        "LODES": partial(_jobs, settings.jobs_year),
        "Overture Places": _overture,
        "Overpass": _overpass,
        "Geocoders": _geocoders,
    }


def _summary_file(year: int) -> str:
    path = SummaryFile(year).path(POPULATION.partition("_")[0])

    with hosts.SUMMARY_FILE.request(path) as reply:
        header = checked_header(next(reply.iter_bytes(4096), b""), name_of(path), [POPULATION])
    return f"{name_of(path)} has {', '.join(header[:3])}"


def _data_api(year: int) -> str | None:
    return f"{len(DataApi(year).of_county(_COUNTY, [POPULATION]))} tracts" if census_key() else None


def _boundaries(year: int) -> str:
    read = partial(as_features, hosts.BOUNDARIES, columns=("GEOID", "ALAND"))
    return f"{len(download(hosts.BOUNDARIES, boundary_path(year, _STATE, 'tract'), read))} tracts"


def _relationships() -> str:
    path = pop_2019.relationship_path(_STATE)
    rows = download(
        hosts.RELATIONSHIPS, path, lambda file: pop_2019.read_overlaps(file.read_bytes(), file.name)
    )
    return f"{len(rows)} overlaps"


def _blocks(year: int) -> str:
    read = partial(as_features, hosts.BLOCKS, columns=blocks.COLUMNS, shapes=False)
    return f"{len(download(hosts.BLOCKS, blocks.blocks_path(year, _STATE), read))} blocks"


def _jobs(year: int) -> str:
    path = lodes.jobs_path(_STATE, year)
    download(hosts.LODES, path, lodes.read_jobs)
    return f"{name_of(path)} has {', '.join(lodes.COLUMNS)}"


def _overture() -> str:
    release = overture.newest_release()
    files = overture.release_files(release)
    overture.open_places(*next(iter(files.items())))
    return f"release {release}, {len(files)} files in the known schema"


def _overpass() -> str:
    return f"{overpass.tagged_shops([_DOWNTOWN], ['amenity=cafe']).shops.height} cafes"


def _geocoders() -> str | None:
    found = []
    for geocoder in geocoders():
        try:
            matches = geocoder.find("1401 Constitution Ave NW, Washington, DC", _DOWNTOWN)
        except Unavailable as error:
            raise InputError(f"{geocoder.title}: {error}.") from None
        found.append(f"{geocoder.code} gave {len(matches)}")
    return ", ".join(found) or None
