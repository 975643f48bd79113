"""`search_place` and `geocode`"""

from typing import Literal

import h3
from pydantic import Field

from candy_engine.errors import InputError
from service.core.formatting import listed
from service.core.notes import Notes, notes
from service.core.operation import Context, Effect, operation
from service.core.requests import Request
from service.core.results import Note, Part, Result
from service.features.places.gazetteer import Entry, gazetteer
from warehouse.build.published import Build
from warehouse.market.consent import may_geocode
from warehouse.sources.geocoders import Unavailable, geocoders

_MARGIN_DEGREES = 0.1


class PlaceRequest(Request):
    query: str = Field(min_length=1, max_length=200)
    """A place, county, GEOID, store, `lat, lon`, or a street address with its city or ZIP code."""
    limit: int = Field(5, ge=1, le=100)
    offline: bool = False
    """Ask no outside geocoder. Set this when searching as someone types."""
    geocode: bool | None = None
    """Whether the query may go to an outside geocoder. Ask the user first."""


class Match(Part):
    name: str
    kind: Literal["place", "county", "zone", "store", "center", "point", "address"]
    lon: float
    lat: float
    geoid: str | None
    """The zone at this point; null outside the market."""
    h3: str
    """The H3 cell at this point, at the resolution of the market's hexagons."""
    source: Literal["market", "census", "nominatim"]


class Places(Result):
    matches: list[Match]
    """The best first. With none, the caveats say whether a geocoder failed."""


@operation(Effect.CALLS_OUT)
def search_place(request: PlaceRequest, context: Context) -> Places:
    """Find a place, county, zone or store by name, even a partial or misspelt one.

    A query that resembles no name in the market goes to the Census geocoder as an address, if
    `geocode` allows it.
    """
    return _find(request, context.build(request), fuzzy=True)


@operation(Effect.CALLS_OUT)
def geocode(request: PlaceRequest, context: Context) -> Places:
    """The point of a street address or of an exact name, with its zone and H3 cell.

    A query that is not a name in the market goes to the Census geocoder.
    """
    return _find(request, context.build(request), fuzzy=False)


def _find(request: PlaceRequest, build: Build, *, fuzzy: bool) -> Places:
    if not (query := " ".join(request.query.split())):
        raise InputError("query is blank.")
    names, found = gazetteer(build), notes(build)
    source, entries = "market", names.exact(query)
    if fuzzy:
        entries = list(dict.fromkeys(entries + names.similar(query, request.limit)))
    # Calling `geocode` counts as consent, unless the market or its user has refused.
    allowed = may_geocode(build.settings, request.geocode)
    asks = not request.offline and (allowed or (allowed is None and not fuzzy))
    if not entries and not asks and not request.offline and allowed is None and geocoders():
        titles = " and ".join(geocoder.title for geocoder in geocoders())
        message = f"{titles} may know it as an address. To send it there, pass geocode: true."
        found["caveats"].append(Note("geocoder_not_asked", message))
    if not entries and asks:
        source, entries = _ask_geocoders(query, build, found)
    resolution = h3.get_resolution(build.tables["hexes"]["h3"][0].as_py())
    matches = [
        Match.of(
            entry,
            geoid=entry.geoid or names.zone_at(entry.lon, entry.lat),
            h3=h3.latlng_to_cell(entry.lat, entry.lon, resolution),
            source=source,
        )
        for entry in entries
    ]
    matches = sorted(matches, key=lambda m: m.kind == "address" and not m.geoid)[: request.limit]
    if outside := [match.name for match in matches if not match.geoid]:
        found["caveats"].append(Note("outside_market", f"Outside the market: {listed(outside)}."))
    if not matches and not any(note.code == "geocoder_unavailable" for note in found["caveats"]):
        near = [entry.name for entry in names.similar(query, 3)]
        hint = f"Similar: {listed(near)}." if near else "An address needs its city or ZIP code."
        if not asks or not geocoders():
            hint = f"No geocoder was asked. {hint if near else ''}".strip()
        found["caveats"].append(Note("no_match", f"Nothing matches. {hint}"))
    return Places(**found, matches=matches)


def _ask_geocoders(query: str, build: Build, found: Notes) -> tuple[str, list[Entry]]:
    """The matches of the first geocoder that has any. Its credit and any failures go in `found`."""
    west, south, east, north = map(float, build.zones.box)
    edge = _MARGIN_DEGREES
    for geocoder in geocoders():
        try:
            located = geocoder.find(query, (west - edge, south - edge, east + edge, north + edge))
        except Unavailable as reason:
            message = f"{geocoder.title} gave no answer: {reason}. The address may still exist."
            found["caveats"].append(Note("geocoder_unavailable", message))
            continue
        if located:
            found["sources"].append(Note(f"{geocoder.code}_geocoder", geocoder.credit))
            return geocoder.code, [Entry(one.name, "address", one.lon, one.lat) for one in located]
    return "market", []
